#include "client_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <set>
#include <utility>

namespace pinnace::nnapi {
namespace {

/// Of those that are ready, the one that was added first comes first, which keeps a client's order.
std::vector<Operation> in_running_order(const std::vector<Operation>& operations,
                                        const std::vector<Operand>& operands) {
  std::vector<std::vector<std::size_t>> readers(operands.size());
  std::vector<std::size_t> missing(operations.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    for (const std::uint32_t id : operations[i].inputs) {
      if (operands[id].source != Operand::Source::operation) continue;
      readers[id].push_back(i);
      ++missing[i];
    }
    if (missing[i] == 0) ready.push(i);
  }
  std::vector<Operation> ordered;
  while (!ready.empty()) {
    ordered.push_back(operations[ready.top()]);
    ready.pop();
    for (const std::uint32_t id : ordered.back().outputs) {
      for (const std::size_t reader : readers[id]) {
        if (--missing[reader] == 0) ready.push(reader);
      }
    }
  }
  require(ordered.size() == operations.size(),
          "an operation is in a cycle, or reads an operand that has no value");
  return ordered;
}

OperandIds ids_at(const std::uint32_t* first, std::uint32_t count) {
  const std::span ids = array_at(first, count);
  return {ids.begin(), ids.end()};
}

int refuse_extension(ANeuralNetworksModel* model, const char* name, std::int32_t* code) {
  return guarded([&] {
    object_of(model);
    not_null(code);
    fail(Result::bad_data, "there is no extension '", &not_null(name), "'");
  });
}

}  // namespace

void ClientModel::add_operand(const ANeuralNetworksOperandType& type) {
  require_open();
  operands_.push_back({OperandType::read(type)});
}

void ClientModel::set_value(std::int32_t index, std::span<const std::byte> value,
                            std::shared_ptr<const void> owner) {
  Operand& operand = operand_to_change(index);
  require(operand.type.code != OperandCode::model, "operand ", index, " refers to a model");
  require(operand.type.is_fully_specified(), "the dimensions of constant ", index,
          " are not known");
  require(value.size() == operand.type.byte_size(), "operand ", index, " takes ",
          operand.type.byte_size(), " bytes, not ", value.size());
  operand = {operand.type, Operand::Source::constant, value, std::move(owner)};
}

void ClientModel::omit(std::int32_t index) {
  Operand& operand = operand_to_change(index);
  operand = {operand.type, Operand::Source::omitted};
}

// Only IF and WHILE take a model, and neither is supported, so it need not be kept.
void ClientModel::set_model(std::int32_t index, const ClientModel& referenced) {
  Operand& operand = operand_to_change(index);
  referenced.require_finished();
  require(operand.type.code == OperandCode::model, "operand ", index, " cannot refer to a model");
  operand.source = Operand::Source::model;
}

void ClientModel::set_channel_scales(std::int32_t index, std::size_t axis,
                                     std::span<const float> scales) {
  OperandType& type = operand_to_change(index).type;
  require(type.code == OperandCode::tensor_quant8_symm_per_channel, "operand ", index,
          " has no scale for each channel");
  require(type.dimensions && axis < type.dimensions->size() &&
              (*type.dimensions)[axis] == std::ssize(scales),
          "operand ", index, " does not have ", scales.size(), " channels along axis ", axis);
  for (const float scale : scales) {
    require(std::isfinite(scale) && scale > 0, "a channel cannot have the scale ", scale);
  }
  type.channel_scales.assign(scales.begin(), scales.end());
  type.channel_axis = axis;
}

void ClientModel::add_operation(std::int32_t code, OperandIds inputs, OperandIds outputs) {
  require_open();
  require_operands(inputs);
  require_operands(outputs);
  operations_.push_back(Operation::checked(operations_.size(), code, std::move(inputs),
                                           std::move(outputs), operands_));
}

void ClientModel::identify(OperandIds inputs, OperandIds outputs) {
  require_open();
  std::set<std::uint32_t> seen;
  for (const OperandIds* ids : {&inputs, &outputs}) {
    require_operands(*ids);
    for (const std::uint32_t id : *ids) {
      require(seen.insert(id).second, "operand ", id, " is listed twice");
      require(operands_[id].source == Operand::Source::operation &&
                  operands_[id].type.code != OperandCode::model,
              "operand ", id, " is a constant, a model or an input already");
    }
  }
  for (const std::uint32_t id : inputs_) operands_[id].source = Operand::Source::operation;
  for (const std::uint32_t id : inputs) operands_[id].source = Operand::Source::input;
  inputs_ = std::move(inputs);
  outputs_ = std::move(outputs);
}

void ClientModel::relax(bool is_relaxed) {
  require_open();
  is_relaxed_ = is_relaxed;
}

void ClientModel::finish() {
  require_open();
  require(!inputs_.empty() && !outputs_.empty(), "a model needs an input and an output");
  check_sources();
  std::set<std::uint32_t> parameters;
  for (const Operation& operation : operations_) {
    parameters.insert(operation.parameters.begin(), operation.parameters.end());
  }
  is_parameter_.clear();
  for (const std::uint32_t id : inputs_) is_parameter_.push_back(parameters.contains(id));
  operations_ = in_running_order(operations_, operands_);
  is_finished_ = true;
}

void ClientModel::require_open() const { require_state(!is_finished_, "the model is finished"); }

void ClientModel::require_finished() const {
  require_state(is_finished_, "the model is not finished");
}

const OperandType& ClientModel::type_of(Direction direction, std::size_t index) const {
  const bool is_input = direction == Direction::input;
  const OperandIds& ids = is_input ? inputs_ : outputs_;
  require(index < ids.size(), "the model has only ", ids.size(), is_input ? " inputs" : " outputs");
  return operands_[ids[index]].type;
}

Operand& ClientModel::operand_to_change(std::int32_t index) {
  require_open();
  require(0 <= index && index < std::ssize(operands_), "there is no operand ", index);
  return operands_[index];
}

void ClientModel::require_operands(const OperandIds& ids) const {
  for (const std::uint32_t id : ids) require(id < operands_.size(), "there is no operand ", id);
}

void ClientModel::check_sources() const {
  std::vector<bool> is_written(operands_.size());
  for (const Operation& operation : operations_) {
    for (const std::uint32_t id : operation.outputs) {
      require(operands_[id].source == Operand::Source::operation && !is_written[id], "operand ", id,
              " has more than one source");
      is_written[id] = true;
    }
  }
  for (const std::uint32_t id : outputs_) require(is_written[id], "nothing writes operand ", id);
  for (const std::uint32_t id : inputs_) {
    require(operands_[id].source == Operand::Source::input, "the input ", id, " is a constant too");
  }
  for (std::size_t id = 0; id < operands_.size(); ++id) {
    const OperandType& type = operands_[id].type;
    require(
        type.code != OperandCode::tensor_quant8_symm_per_channel || !type.channel_scales.empty(),
        "the channels of operand ", id, " have no scales");
  }
}

}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

int ANeuralNetworksModel_create(ANeuralNetworksModel** model) {
  return guarded([&] {
    auto*& made = cleared(model);
    made = new ANeuralNetworksModel{{std::make_shared<ClientModel>()}};
  });
}

int ANeuralNetworksModel_addOperand(ANeuralNetworksModel* model,
                                    const ANeuralNetworksOperandType* type) {
  return guarded([&] { object_of(model)->add_operand(not_null(type)); });
}

int ANeuralNetworksModel_setOperandValue(ANeuralNetworksModel* model, std::int32_t index,
                                         const void* buffer, std::size_t length) {
  return guarded([&] {
    constexpr std::size_t kMostCopied = 128;  // The client must keep a longer value alive.
    const std::span value = array_at(static_cast<const std::byte*>(buffer), length);
    if (buffer == nullptr) return object_of(model)->omit(index);
    if (length > kMostCopied) return object_of(model)->set_value(index, value, nullptr);
    const auto copy = std::make_shared<std::vector<std::byte>>(value.begin(), value.end());
    object_of(model)->set_value(index, *copy, copy);
  });
}

int ANeuralNetworksModel_setOperandValueFromMemory(ANeuralNetworksModel* model, std::int32_t index,
                                                   const ANeuralNetworksMemory* memory,
                                                   std::size_t offset, std::size_t length) {
  return guarded([&] {
    const auto* mapped = std::get_if<MappedMemory>(object_of(memory).get());
    object_of(model)->require_open();
    require(mapped != nullptr, "memory from a description cannot hold a constant");
    model->object->set_value(index, mapped->range(offset, length, Direction::input),
                             memory->object);
  });
}

int ANeuralNetworksModel_setOperandValueFromModel(ANeuralNetworksModel* model, std::int32_t index,
                                                  const ANeuralNetworksModel* value) {
  return guarded([&] { object_of(model)->set_model(index, *object_of(value)); });
}

int ANeuralNetworksModel_setOperandSymmPerChannelQuantParams(
    ANeuralNetworksModel* model, std::int32_t index,
    const ANeuralNetworksSymmPerChannelQuantParams* channels) {
  return guarded([&] {
    const auto& [axis, count, scales] = not_null(channels);
    object_of(model)->set_channel_scales(index, axis, array_at(scales, count));
  });
}

int ANeuralNetworksModel_setOperandExtensionData(ANeuralNetworksModel* model, std::int32_t index,
                                                 const void* /*data*/, std::size_t /*length*/) {
  return guarded([&] {
    object_of(model)->require_open();
    fail(Result::bad_data, "operand ", index, " is not of an extension's type");
  });
}

int ANeuralNetworksModel_getExtensionOperandType(ANeuralNetworksModel* model, const char* name,
                                                 std::uint16_t /*within_extension*/,
                                                 std::int32_t* code) {
  return refuse_extension(model, name, code);
}

int ANeuralNetworksModel_getExtensionOperationType(ANeuralNetworksModel* model, const char* name,
                                                   std::uint16_t /*within_extension*/,
                                                   std::int32_t* code) {
  return refuse_extension(model, name, code);
}

int ANeuralNetworksModel_addOperation(ANeuralNetworksModel* model, std::int32_t code,
                                      std::uint32_t input_count, const std::uint32_t* inputs,
                                      std::uint32_t output_count, const std::uint32_t* outputs) {
  return guarded([&] {
    object_of(model)->add_operation(code, ids_at(inputs, input_count),
                                    ids_at(outputs, output_count));
  });
}

int ANeuralNetworksModel_identifyInputsAndOutputs(ANeuralNetworksModel* model,
                                                  std::uint32_t input_count,
                                                  const std::uint32_t* inputs,
                                                  std::uint32_t output_count,
                                                  const std::uint32_t* outputs) {
  return guarded([&] {
    object_of(model)->identify(ids_at(inputs, input_count), ids_at(outputs, output_count));
  });
}

int ANeuralNetworksModel_relaxComputationFloat32toFloat16(ANeuralNetworksModel* model, bool allow) {
  return guarded([&] { object_of(model)->relax(allow); });
}

int ANeuralNetworksModel_finish(ANeuralNetworksModel* model) {
  return guarded([&] { object_of(model)->finish(); });
}

void ANeuralNetworksModel_free(ANeuralNetworksModel* model) { delete model; }
