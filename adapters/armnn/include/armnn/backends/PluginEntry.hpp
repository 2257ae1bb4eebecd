// Makes a Pinnace plugin of each shared library that includes it and has the three functions of a
// dynamic backend: GetBackendId, GetVersion and BackendFactory.
#pragma once

#include <cstdint>

struct pn_backend;

namespace armnn {
namespace detail {

/// The plugin for the library that holds `function`, or null if that is no dynamic backend.
const pn_backend* BridgeLibraryOf(void (*function)()) noexcept;

/// Hidden, so that each library has one of its own.
[[gnu::visibility("hidden")]] inline void InThisLibrary() {}

}  // namespace detail
}  // namespace armnn

extern "C" [[gnu::used, gnu::visibility("default")]] inline const pn_backend* pn_backend_entry(
    std::uint32_t /*major*/, std::uint32_t /*minor*/) {
  return armnn::detail::BridgeLibraryOf(armnn::detail::InThisLibrary);
}
