#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/attribute.hpp"
#include "pinnace/export.hpp"
#include "pinnace/model.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace {

/// Builds a Model in code. Each call checks what it adds; one that throws adds nothing.
///
///     ModelBuilder builder;
///     auto x = builder.input("x", {DataType::float32, {kUnknown, 4}});
///     auto y = builder.add("Unary", {x}, {{"kind", "tanh"}});
///     builder.output("y", y);
///     Model model = builder.build();
class PINNACE_API ModelBuilder {
 public:
  /// A tensor of the model being built. The default stands for an omitted optional input.
  class Value {
   public:
    Value() = default;

   private:
    friend class ModelBuilder;
    std::uint64_t builder_ = 0;
    std::uint32_t index_ = 0;
  };

  /// A node in full. docs/operators/ lists the operators, their inputs and their attributes.
  struct Node {
    std::string op;
    std::vector<Value> inputs;
    std::vector<Attribute> attributes;
    std::vector<Quantization> output_quantization;  ///< For operators that rescale their result.
    std::vector<Model> bodies;                      ///< For control flow.
    std::string name;                               ///< For reports; the default is made up.
  };

  ModelBuilder();
  ModelBuilder(ModelBuilder&& other) noexcept;
  ModelBuilder& operator=(ModelBuilder&& other) noexcept;
  ~ModelBuilder();

  Value input(std::string name, const TensorType& type);

  /// Adds a copy of `tensor`.
  Value constant(const TensorView& tensor, const Quantization& quantization = {});

  /// Declares state that lasts between runs, which ReadVariable and AssignVariable name.
  void variable(std::string name, const TensorView& initial, const Quantization& quantization = {});

  /// Adds a node that has one output.
  Value add(std::string_view op, std::vector<Value> inputs, std::vector<Attribute> attributes = {},
            const Quantization& output_quantization = {});

  /// Adds a node and returns all its outputs.
  std::vector<Value> add(const Node& node);

  void output(std::string name, Value value);

  /// The type that was inferred for `value`.
  TensorType type(Value value) const;

  /// The model so far. The builder stays usable.
  Model build(const Limits& limits = {}) const;

 private:
  class PINNACE_HIDDEN Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pinnace
