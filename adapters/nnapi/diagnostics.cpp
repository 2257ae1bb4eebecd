#include "diagnostics.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>
#include <string>

#include "device.hpp"

namespace pinnace::nnapi {
namespace {

struct Callbacks {
  ReportCallback on_compilation = nullptr;
  ReportCallback on_execution = nullptr;
  void* context = nullptr;
};

std::mutex callbacks_mutex;
Callbacks registered_callbacks;

void call_back(ReportCallback Callbacks::* which, const Report& report) {
  std::unique_lock lock(callbacks_mutex);
  const Callbacks callbacks = registered_callbacks;
  lock.unlock();
  if (callbacks.*which != nullptr) (callbacks.*which)(callbacks.context, &report);
}

DataClass data_class_of(const OperandType& type) {
  if (type.dtype() == DataType::float32) return DataClass::float32;
  if (type.dtype() == DataType::float16) return DataClass::float16;
  return type.quantization().empty() ? DataClass::other : DataClass::quantized;
}

DataClass data_class_of(const ClientModel& model, const OperandIds& ids) {
  const auto class_at = [&](std::uint32_t id) { return data_class_of(model.operands()[id].type); };
  const DataClass first = class_at(ids.front());
  return std::ranges::count(ids, first, class_at) == std::ssize(ids) ? first : DataClass::mixed;
}

/// Of the operations and their operands' types, but of no value. It is not cryptographic.
std::array<std::uint8_t, 32> hash_architecture(const ClientModel& model) {
  std::string words;
  for (const Operation& operation : model.operations()) {
    words += operation.name;
    for (const OperandIds* ids : {&operation.inputs, &operation.outputs}) {
      for (const std::uint32_t id : *ids) {
        const OperandType& type = model.operands()[id].type;
        words += ' ' + std::to_string(id) + ':' + std::to_string(static_cast<int>(type.code));
        for (const auto size : type.dimensions.value_or(Ints{}))
          words += ',' + std::to_string(size);
      }
    }
  }
  std::array<std::uint8_t, 32> hash{};
  for (std::size_t start = 0; start < hash.size(); start += sizeof(std::size_t)) {
    const std::size_t part = std::hash<std::string>{}(words += '.');
    std::memcpy(&hash[start], &part, sizeof part);
  }
  return hash;
}

}  // namespace

Report Report::about(const ClientModel& model) {
  static const std::string& device =
      *new std::string(the_device().name + '=' + the_device().version);
  const auto is_control_flow = [](const Operand& operand) {
    return operand.source == Operand::Source::model;
  };
  const auto is_dynamic = [](const Operand& operand) {
    return operand.source != Operand::Source::omitted && !operand.type.is_fully_specified();
  };
  return {.session = ::getpid(),
          .architecture_hash = hash_architecture(model),
          .devices = device.c_str(),
          .input_class = data_class_of(model, model.inputs()),
          .output_class = data_class_of(model, model.outputs()),
          .has_control_flow = std::ranges::any_of(model.operands(), is_control_flow),
          .has_dynamic_tensors = std::ranges::any_of(model.operands(), is_dynamic)};
}

void register_callbacks(ReportCallback on_compilation, ReportCallback on_execution, void* context) {
  const std::scoped_lock lock(callbacks_mutex);
  registered_callbacks = {on_compilation, on_execution, context};
}

void report_compilation(const Report& report) { call_back(&Callbacks::on_compilation, report); }

void report_execution(const Report& report) { call_back(&Callbacks::on_execution, report); }

}  // namespace pinnace::nnapi
