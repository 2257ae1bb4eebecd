#pragma once
#include <optional>
#include <string>
#include <vector>
#include "pinnace/attribute.hpp"
#include "pinnace/export.hpp"
#include "pinnace/program.hpp"
#include "pinnace/types.hpp"
namespace pinnace {
struct NodeQuery {
  struct Input {
    TensorType type;
    const void* constant = nullptr;
  };
  std::string op;
  std::vector<std::optional<Input>> inputs;
  std::vector<Attribute> attributes;
  std::vector<Quantization> output_quantization;
};
PINNACE_API std::optional<std::string> why_unsupported(const std::string& backend,
                                                       const NodeQuery& node,
                                                       const CompileOptions& options = {});
}  // namespace pinnace
