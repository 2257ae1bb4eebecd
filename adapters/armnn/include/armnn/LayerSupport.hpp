#pragma once

// The oldest way to ask about a layer. Any reason is cut to fit the caller's buffer.

#include <cstddef>
#include <cstdio>
#include <string>

#include "armnn/BackendHelper.hpp"

namespace armnn {

#define ARMNN_QUESTION(Name, parameters, ...)                                              \
  inline bool Is##Name##Supported(const BackendId& backend, ARMNN_UNWRAP parameters,       \
                                  char* reason = nullptr, std::size_t reasonSize = 1024) { \
    std::string whole;                                                                     \
    const bool answer = GetILayerSupportByBackendId(backend).Ask(whole, __VA_ARGS__);      \
    if (reason) std::snprintf(reason, reasonSize, "%s", whole.c_str());                    \
    return answer;                                                                         \
  }
#include "armnn/LayerQuestions.inc"
#undef ARMNN_QUESTION

}  // namespace armnn
