#include "network/layer.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

/// No layer needs more, and a descriptor's count may be anything.
constexpr unsigned kMostSlots = 1 << 16;

/// Of inputs and of outputs.
std::pair<unsigned, unsigned> slot_counts(const Layer& layer) {
  switch (layer.GetType()) {
    using enum LayerType;
    case Constant:
    case Input: return {0, 1};
    case Output: return {1, 0};
    case Addition:
    case BatchMatMul:
    case Comparison:
    case Division:
    case ElementwiseBinary:
    case Gather:
    case GatherNd:
    case LogicalBinary:
    case Maximum:
    case Merge:
    case Minimum:
    case Multiplication:
    case Prelu:
    case ReverseV2:
    case Subtraction: return {2, 1};
    case ScatterNd: return {3, 1};
    case Switch: return {2, 2};
    case DetectionPostProcess: return {2, 4};
    case Lstm: return {3, 4};
    case QLstm:
    case UnidirectionalSequenceLstm: return {3, 3};
    case QuantizedLstm: return {3, 2};
    case Convolution2d: return {layer.descriptor<Convolution2dDescriptor>().GetNumInputs(), 1};
    case Convolution3d: return {layer.descriptor<Convolution3dDescriptor>().GetNumInputs(), 1};
    case DepthwiseConvolution2d:
      return {layer.descriptor<DepthwiseConvolution2dDescriptor>().GetNumInputs(), 1};
    case FullyConnected: return {layer.descriptor<FullyConnectedDescriptor>().GetNumInputs(), 1};
    case Concat: return {layer.descriptor<OriginsDescriptor>().GetNumViews(), 1};
    case Splitter: return {1, layer.descriptor<ViewsDescriptor>().GetNumViews()};
    case Stack: return {layer.descriptor<StackDescriptor>().m_NumInputs, 1};
    case StandIn: {
      const auto& counts = layer.descriptor<StandInDescriptor>();
      return {counts.m_NumInputs, counts.m_NumOutputs};
    }
    case Fused: {
      const auto& counts = layer.descriptor<FusedDescriptor>();
      return {counts.m_NumInputSlots, counts.m_NumOutputSlots};
    }
    case PreCompiled: {
      const auto& counts = layer.descriptor<PreCompiledDescriptor>();
      return {counts.m_NumInputSlots, counts.m_NumOutputSlots};
    }
    default: return {1, 1};
  }
}

auto& checked_item(const Layer& layer, auto& items, unsigned index, const char* kind) {
  if (index >= items.size())
    fail(layer.describe(), " has no ", kind, ' ', index, ": it has ", items.size());
  return items[index];
}

}  // namespace

const IOutputSlot* InputSlot::GetConnection() const { return source_; }
IOutputSlot* InputSlot::GetConnection() { return source_; }
const IConnectableLayer& InputSlot::GetOwningIConnectableLayer() const { return owner_; }
IConnectableLayer& InputSlot::GetOwningIConnectableLayer() { return owner_; }

OutputSlot& InputSlot::connected_source() const {
  if (source_) return *source_;
  fail<LayerValidationException>("input slot ", index_, " of ", owner_.describe(),
                                 " is not connected");
}

const TensorInfo& InputSlot::GetTensorInfo() const {
  return seen_as_ ? *seen_as_ : connected_source().GetTensorInfo();
}

bool InputSlot::IsTensorInfoSet() const {
  return seen_as_ || (source_ && source_->IsTensorInfoSet());
}

const IInputSlot* OutputSlot::GetConnection(unsigned index) const {
  return checked_item(owner_, readers_, index, "connection");
}
IInputSlot* OutputSlot::GetConnection(unsigned index) {
  return checked_item(owner_, readers_, index, "connection");
}
LayerGuid OutputSlot::GetOwningLayerGuid() const { return owner_.GetGuid(); }
const IConnectableLayer& OutputSlot::GetOwningIConnectableLayer() const { return owner_; }
IConnectableLayer& OutputSlot::GetOwningIConnectableLayer() { return owner_; }

int OutputSlot::Connect(IInputSlot& destination) {
  auto& reader = static_cast<InputSlot&>(destination);
  if (reader.source_)
    fail("input slot ", reader.index_, " of ", reader.owner_.describe(), " is already connected");
  readers_.push_back(&reader);
  reader.source_ = this;
  return static_cast<int>(readers_.size() - 1);
}

void OutputSlot::Disconnect(IInputSlot& destination) {
  auto& reader = static_cast<InputSlot&>(destination);
  if (std::erase(readers_, &reader) > 0) reader.source_ = nullptr;
}

void OutputSlot::hand_readers_to(OutputSlot& other) {
  for (InputSlot* reader : std::exchange(readers_, {})) {
    reader->source_ = nullptr;
    other.Connect(*reader);
  }
}

void OutputSlot::SetTensorInfo(const TensorInfo& info) {
  info_ = info;
  is_set_ = true;
}

LayerGuid LayerSpec::new_guid() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Layer::Layer(LayerSpec given) : spec(std::move(given)) {
  const auto [input_count, output_count] = slot_counts(*this);
  if (std::max(input_count, output_count) > kMostSlots)
    fail(describe(), " has more than ", kMostSlots, " slots");
  for (unsigned index = 0; index < input_count; ++index) inputs.emplace_back(*this, index);
  for (unsigned index = 0; index < output_count; ++index) outputs.emplace_back(*this, index);
}

Layer::~Layer() {
  for (InputSlot& input : inputs) {
    if (input.source()) input.source()->Disconnect(input);
  }
  for (OutputSlot& output : outputs) {
    while (!output.readers().empty()) output.Disconnect(*output.readers().back());
  }
}

std::string Layer::describe() const {
  return text(GetLayerTypeAsCString(spec.type), " layer '", spec.name, "'");
}

const IInputSlot& Layer::GetInputSlot(unsigned index) const {
  return checked_item(*this, inputs, index, "input slot");
}
IInputSlot& Layer::GetInputSlot(unsigned index) {
  return checked_item(*this, inputs, index, "input slot");
}
const IOutputSlot& Layer::GetOutputSlot(unsigned index) const {
  return checked_item(*this, outputs, index, "output slot");
}
IOutputSlot& Layer::GetOutputSlot(unsigned index) {
  return checked_item(*this, outputs, index, "output slot");
}

void Layer::ExecuteStrategy(IStrategy& strategy) const {
  std::vector<ConstTensor> constants;
  for (const auto& constant : spec.constants) {
    if (constant) constants.push_back(constant->view());
  }
  strategy.ExecuteStrategy(this, *spec.descriptor, constants, GetName(), spec.binding);
}

const TensorInfo& port_info(const Layer& port) {
  return port.inputs.empty() ? port.outputs[0].GetTensorInfo() : port.inputs[0].GetTensorInfo();
}

}  // namespace armnn::adapter
