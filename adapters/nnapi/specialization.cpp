#include "specialization.hpp"

#include <algorithm>
#include <utility>

namespace pinnace::nnapi {
namespace {

std::vector<Operand> operands_for(const ClientModel& model, const std::vector<InputForm>& forms) {
  std::vector<Operand> operands = model.operands();
  for (std::size_t i = 0; i < forms.size(); ++i) {
    Operand& input = operands[model.inputs()[i]];
    input.type.narrow(forms[i].dimensions);
    input.value = forms[i].parameter;
    if (!forms[i].dimensions) {
      input.source = Operand::Source::omitted;
    } else if (model.is_parameter(i)) {
      input.source = Operand::Source::constant;
    }
  }
  return operands;
}

/// Where the operands of one execution lie.
class Buffers {
 public:
  void add_input(std::uint32_t id, const std::byte* data) { sources_[id] = data; }
  void add_output(std::uint32_t id, std::byte* data) { destinations_[id] = data; }

  std::vector<TensorView> inputs_of(const Part& part) {
    std::vector<TensorView> views;
    for (const std::uint32_t id : part.inputs) {
      const TensorType& type = part.program.model().inputs()[views.size()].type;
      const std::byte* data = sources_.at(id);
      if (type.dtype == DataType::boolean) {
        const auto count = static_cast<std::size_t>(type.shape.element_count());
        data = booleans_.emplace_back(as_zeros_and_ones({data, count})).data();
      }
      views.push_back({type.dtype, type.shape, data});
    }
    return views;
  }

  /// One for which the client has no buffer gets one here.
  std::vector<MutableTensorView> outputs_of(const Part& part) {
    std::vector<MutableTensorView> views;
    for (const std::uint32_t id : part.outputs) {
      const TensorType& type = part.program.model().outputs()[views.size()].type;
      std::byte* data = destinations_[id];
      if (data == nullptr) data = own_.emplace_back(type.dtype, type.shape).bytes().data();
      sources_[id] = data;
      views.push_back({type.dtype, type.shape, data});
    }
    return views;
  }

 private:
  std::map<std::uint32_t, const std::byte*> sources_;
  std::map<std::uint32_t, std::byte*> destinations_;
  std::vector<std::vector<std::byte>> booleans_;
  std::vector<Tensor> own_;
};

}  // namespace

Specialization::Specialization(const ClientModel& model, std::vector<InputForm> forms,
                               const CompileOptions& options, Clock::time_point deadline)
    : forms_(std::move(forms)),
      inputs_(model.inputs()),
      outputs_(model.outputs()),
      parts_(compile_placed(model, operands_for(model, forms_), options, deadline)) {
  for (const Part& part : parts_) {
    for (std::size_t i = 0; i < part.outputs.size(); ++i) {
      result_shapes_[part.outputs[i]] = part.program.model().outputs()[i].type.shape;
    }
  }
  idle_runners_.push_back(make_runners());
}

Ints Specialization::output_dimensions(std::size_t index) const {
  const Shape& shape = result_shapes_.at(outputs_[index]);
  return {shape.begin(), shape.end()};
}

void Specialization::run(std::span<const std::byte* const> inputs,
                         std::span<std::byte* const> outputs, Clock::time_point deadline) {
  // A runner would allow this, but a later part may still need the input.
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool is_shared = outputs[i] != nullptr && std::ranges::count(inputs, outputs[i]) != 0;
    if (is_shared && result_shapes_.at(outputs_[i]).element_count() != 0) {
      fail(Result::bad_data, "an output overlaps an input");
    }
  }
  Buffers buffers;
  for (std::size_t i = 0; i < inputs.size(); ++i) buffers.add_input(inputs_[i], inputs[i]);
  for (std::size_t i = 0; i < outputs.size(); ++i) buffers.add_output(outputs_[i], outputs[i]);

  RunOptions options;
  if (deadline != kNoDeadline) options.deadline = deadline;
  Runners runners = take_runners();
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    runners[i].run(buffers.inputs_of(parts_[i]), buffers.outputs_of(parts_[i]), options);
  }
  const std::scoped_lock lock(mutex_);
  idle_runners_.push_back(std::move(runners));
}

Specialization::Runners Specialization::make_runners() const {
  Runners runners;
  runners.reserve(parts_.size());
  for (const Part& part : parts_) runners.emplace_back(part.program);
  return runners;
}

Specialization::Runners Specialization::take_runners() {
  const std::scoped_lock lock(mutex_);
  if (idle_runners_.empty()) return make_runners();
  Runners runners = std::move(idle_runners_.back());
  idle_runners_.pop_back();
  return runners;
}

}  // namespace pinnace::nnapi
