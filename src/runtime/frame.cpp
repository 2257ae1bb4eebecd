#include "runtime/frame.hpp"

#include <algorithm>
#include <array>

#include "base/allowance.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "model/model_impl.hpp"
#include "ops/control_flow.hpp"

namespace pinnace {

class Frame::Call {
 public:
  virtual ~Call() = default;
  virtual std::span<const TensorView> run(std::span<const TensorView> inputs,
                                          const RunScope& scope) = 0;
};

namespace {

std::span<const std::byte> bytes_of(const TensorView& tensor) {
  return {static_cast<const std::byte*>(tensor.data), byte_size(tensor.dtype, tensor.shape)};
}

bool holds(const TensorView& condition) {
  if (condition.shape.element_count() != 1) {
    fail(ErrorCode::invalid_argument, "the condition has the shape {}, and is not one bool",
         condition.shape);
  }
  return bytes_of(condition)[0] != std::byte{0};
}

class SegmentCall final : public Frame::Call {
 public:
  SegmentCall(const Segment& segment, WorkingMemory& memory)
      : segment_(segment),
        workspace_(memory.arena()),
        shapes_(segment.graph().inputs.size()),
        input_pointers_(shapes_.size()),
        output_pointers_(segment.graph().outputs.size()),
        outputs_(output_pointers_.size()) {
    for (std::size_t i = 0; i < outputs_.size(); ++i) buffers_.push_back({&memory.add_buffer()});
  }

  std::span<const TensorView> run(std::span<const TensorView> inputs,
                                  const RunScope& scope) override {
    collect_elements(inputs);
    if (!plan_ || elements_ != planned_elements_ ||
        !std::ranges::equal(inputs, shapes_, {}, &TensorView::shape)) {
      switch_plan(inputs);
    }
    std::ranges::transform(inputs, input_pointers_.begin(), &TensorView::data);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      outputs_[i].data = output_pointers_[i] = buffers_[i].buffer->reserve(buffers_[i].bytes);
    }
    scope.run(plan_, threads_,
              {input_pointers_, output_pointers_, workspace_.reserve(plan_->workspace_bytes())});
    return outputs_;
  }

 private:
  struct OutputBuffer {
    GrowingBuffer* buffer;
    std::size_t bytes = 0;
  };

  void collect_elements(std::span<const TensorView> inputs) {
    elements_.clear();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!segment_.sets_shape(i)) continue;
      if (inputs[i].shape.element_count() > kMaxShapeArithmeticElements) {
        fail(ErrorCode::limit_exceeded,
             "a shape depends on '{}', which is past the limit of {} elements",
             segment_.graph().values[segment_.graph().inputs[i]].name, kMaxShapeArithmeticElements);
      }
      const std::span<const std::byte> bytes = bytes_of(inputs[i]);
      elements_.insert(elements_.end(), bytes.begin(), bytes.end());
    }
  }

  /// If this fails there is no plan, and the next run finds one.
  void switch_plan(std::span<const TensorView> inputs) {
    plan_ = nullptr;
    std::ranges::transform(inputs, shapes_.begin(), &TensorView::shape);
    planned_elements_ = elements_;
    auto plan = blaming_inputs([&] { return segment_.plan({shapes_, elements_}); });
    const Graph& graph = segment_.graph();
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const DataType dtype = graph.type(graph.outputs[i]).dtype;
      const Shape& shape = plan->output_shapes()[i];
      buffers_[i].bytes = byte_size(dtype, shape);
      outputs_[i] = {dtype, shape};
    }
    threads_ = segment_.threads_for(*plan);
    plan_ = std::move(plan);
  }

  const Segment& segment_;
  GrowingBuffer& workspace_;
  std::vector<std::byte> elements_;

  std::shared_ptr<const GraphPlan> plan_;
  std::vector<Shape> shapes_;                ///< Those of `plan_`.
  std::vector<std::byte> planned_elements_;  ///< Likewise.
  std::size_t threads_ = 1;

  std::vector<const void*> input_pointers_;
  std::vector<OutputBuffer> buffers_;
  std::vector<void*> output_pointers_;
  std::vector<TensorView> outputs_;
};

class IfCall final : public Frame::Call {
 public:
  IfCall(const StagedGraph::Part& part, WorkingMemory& memory)
      : if_true_(part.bodies[0], memory), if_false_(part.bodies[1], memory) {}

  std::span<const TensorView> run(std::span<const TensorView> inputs,
                                  const RunScope& scope) override {
    return (holds(inputs[0]) ? if_true_ : if_false_).run(inputs.subspan(1), scope);
  }

 private:
  Frame if_true_;
  Frame if_false_;
};

class WhileCall final : public Frame::Call {
 public:
  WhileCall(const StagedGraph::Part& part, WorkingMemory& memory)
      : condition_(part.bodies[0], memory),
        body_(part.bodies[1], memory),
        carried_(part.group.inputs.size()),
        buffers_(carried_.size()) {
    for (auto& pair : buffers_) pair = {&memory.add_buffer(), &memory.add_buffer()};
  }

  std::span<const TensorView> run(std::span<const TensorView> inputs,
                                  const RunScope& scope) override {
    std::ranges::copy(inputs, carried_.begin());
    while (holds(condition_.run(carried_, scope)[0])) {
      check_run_may_go_on(scope.options);  // The bodies may have no step that would ask.
      count_loop_iteration();
      const std::span<const TensorView> results = body_.run(carried_, scope);
      for (std::size_t i = 0; i < carried_.size(); ++i) carry(i, results[i]);
    }
    return carried_;
  }

 private:
  /// The next iteration overwrites the body's memory, so a result is copied out of it. Another
  /// result may be what was carried here, so the copy goes to the buffer that does not hold that.
  void carry(std::size_t index, const TensorView& result) {
    if (result.data == carried_[index].data && result.shape == carried_[index].shape) return;
    const std::array<GrowingBuffer*, 2>& pair = buffers_[index];
    GrowingBuffer& spare = *pair[pair[0]->data() == carried_[index].data ? 1 : 0];
    const std::span<const std::byte> bytes = bytes_of(result);
    std::copy_n(bytes.data(), bytes.size(), spare.reserve(bytes.size()));
    carried_[index] = {result.dtype, result.shape, spare.data()};
  }

  Frame condition_;
  Frame body_;
  std::vector<TensorView> carried_;
  std::vector<std::array<GrowingBuffer*, 2>> buffers_;
};

std::unique_ptr<Frame::Call> make_call(const Graph& graph, const StagedGraph::Part& part,
                                       WorkingMemory& memory) {
  if (part.segment) return std::make_unique<SegmentCall>(*part.segment, memory);
  if (graph.nodes[part.group.nodes.front()].op.as<ops::While>()) {
    return std::make_unique<WhileCall>(part, memory);
  }
  return std::make_unique<IfCall>(part, memory);
}

}  // namespace

Frame::Frame(const StagedGraph& staged, WorkingMemory& memory) : staged_(staged) {
  const Graph& graph = staged.graph();
  for (const StagedGraph::Part& part : staged.parts()) {
    calls_.push_back(make_call(graph, part, memory));
  }
  for (const Value& value : graph.values) values_.push_back({value.type.dtype, value.type.shape});
  // The other constants are the segments' own business, and may never be made.
  const auto bind_constants = [&](const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) values_[id].data = graph.values[id].constant.data();
  };
  bind_constants(graph.outputs);
  for (const StagedGraph::Part& part : staged.parts()) bind_constants(part.group.inputs);
}

Frame::~Frame() = default;

std::span<const TensorView> Frame::run(std::span<const TensorView> inputs, const RunScope& scope) {
  const Graph& graph = staged_.graph();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Value& declared = graph.values[graph.inputs[i]];
    if (!fits(inputs[i].shape, declared.type.shape)) {
      fail(ErrorCode::invalid_argument, "'{}' of a body is {}, but is given the shape {}",
           declared.name, declared.type, inputs[i].shape);
    }
    values_[graph.inputs[i]] = inputs[i];
  }
  const auto collect = [&](const std::vector<ValueId>& ids) {
    operands_.clear();
    for (const ValueId id : ids) operands_.push_back(values_[id]);
    return std::span<const TensorView>(operands_);
  };
  for (std::size_t index = 0; index < calls_.size(); ++index) {
    const Group& group = staged_.parts()[index].group;
    const std::span<const TensorView> results = calls_[index]->run(collect(group.inputs), scope);
    for (std::size_t i = 0; i < results.size(); ++i) values_[group.outputs[i]] = results[i];
  }
  return collect(graph.outputs);
}

}  // namespace pinnace
