// A model as the client describes it. Once it is finished, it is valid as a graph and immutable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "failure.hpp"
#include "memory.hpp"
#include "operand.hpp"
#include "operations/operation.hpp"

namespace pinnace::nnapi {

class ClientModel {
 public:
  void add_operand(const ANeuralNetworksOperandType& type);
  void set_value(std::int32_t index, std::span<const std::byte> value,
                 std::shared_ptr<const void> owner);
  void omit(std::int32_t index);
  void set_model(std::int32_t index, const ClientModel& referenced);
  void set_channel_scales(std::int32_t index, std::size_t axis, std::span<const float> scales);
  void add_operation(std::int32_t code, OperandIds inputs, OperandIds outputs);
  void identify(OperandIds inputs, OperandIds outputs);
  void relax(bool is_relaxed);
  void finish();

  void require_open() const;
  void require_finished() const;

  const std::vector<Operand>& operands() const { return operands_; }
  const OperandIds& inputs() const { return inputs_; }
  const OperandIds& outputs() const { return outputs_; }
  bool is_relaxed() const { return is_relaxed_; }

  /// In an order in which they can run.
  const std::vector<Operation>& operations() const { return operations_; }

  /// Of an input or output. Fails if there is none at `index`.
  const OperandType& type_of(Direction direction, std::size_t index) const;

  /// Whether an operation needs the value of this input to be compiled, as it does of a stride.
  bool is_parameter(std::size_t input) const { return is_parameter_[input]; }

 private:
  Operand& operand_to_change(std::int32_t index);
  void require_operands(const OperandIds& ids) const;
  void check_sources() const;

  std::vector<Operand> operands_;
  std::vector<Operation> operations_;
  OperandIds inputs_;
  OperandIds outputs_;
  std::vector<bool> is_parameter_;
  bool is_relaxed_ = false;
  bool is_finished_ = false;
};

}  // namespace pinnace::nnapi

struct ANeuralNetworksModel : pinnace::nnapi::Handle<pinnace::nnapi::ClientModel> {};
