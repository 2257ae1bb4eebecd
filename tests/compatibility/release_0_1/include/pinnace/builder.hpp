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
class PINNACE_API ModelBuilder {
 public:
  class Value {
   public:
    Value() = default;

   private:
    friend class ModelBuilder;
    std::uint64_t builder_ = 0;
    std::uint32_t index_ = 0;
  };
  struct Node {
    std::string op;
    std::vector<Value> inputs;
    std::vector<Attribute> attributes;
    std::vector<Quantization> output_quantization;
    std::vector<Model> bodies;
    std::string name;
  };
  ModelBuilder();
  ModelBuilder(ModelBuilder&& other) noexcept;
  ModelBuilder& operator=(ModelBuilder&& other) noexcept;
  ~ModelBuilder();
  Value input(std::string name, const TensorType& type);
  Value constant(const TensorView& tensor, const Quantization& quantization = {});
  void variable(std::string name, const TensorView& initial, const Quantization& quantization = {});
  Value add(std::string_view op, std::vector<Value> inputs, std::vector<Attribute> attributes = {},
            const Quantization& output_quantization = {});
  std::vector<Value> add(const Node& node);
  void output(std::string name, Value value);
  TensorType type(Value value) const;
  Model build(const Limits& limits = {}) const;

 private:
  class PINNACE_HIDDEN Impl;
  std::unique_ptr<Impl> impl_;
};
}  // namespace pinnace
