// Shows a layer to the ILayerVisitor of release 20.08.
#include "armnn/ILayerVisitor.hpp"
#include "network/layer.hpp"
#include "network/lstm_tensors.hpp"

namespace armnn::adapter {
namespace {

/// Points each of `members` at the layer's constant, whose views are returned.
std::vector<ConstTensor> point_at_constants(const Layer& layer, const auto& members) {
  std::vector<ConstTensor> views(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (layer.spec.constants[i]) *members[i] = &(views[i] = layer.spec.constants[i]->view());
  }
  return views;
}

Optional<ConstTensor> held_constant(const Layer& layer, std::size_t index) {
  const auto& constant = layer.spec.constants[index];
  return constant ? Optional<ConstTensor>(constant->view()) : EmptyOptional();
}

Optional<ConstTensor> constant_input(const Layer& layer, std::size_t slot) {
  const OutputSlot* source = slot < layer.inputs.size() ? layer.inputs[slot].source() : nullptr;
  if (!source || source->layer().GetType() != LayerType::Constant) return {};
  return held_constant(source->layer(), 0);
}

template <class Descriptor>
void visit_weighted(const Layer& layer, ILayerVisitor& visitor, auto visit) {
  const Optional<ConstTensor> weights = constant_input(layer, 1), bias = constant_input(layer, 2);
  if (!weights || bias.has_value() != layer.descriptor<Descriptor>().m_BiasEnabled) {
    return visitor.VisitOtherLayer(&layer, layer.GetName());
  }
  (visitor.*visit)(&layer, layer.descriptor<Descriptor>(), weights.value(), bias, layer.GetName());
}

template <class Descriptor>
void visit_lstm(const Layer& layer, ILayerVisitor& visitor, auto visit) {
  LstmInputParams params;
  const auto views = point_at_constants(layer, lstm_tensors(params));
  (visitor.*visit)(&layer, layer.descriptor<Descriptor>(), params, layer.GetName());
}

}  // namespace

void Layer::Accept(ILayerVisitor& visitor) const {
  const char* name = GetName();
  const auto held = [&](std::size_t index) { return spec.constants[index]->view(); };
  // clang-format off
  switch (spec.type) {
#define PLAIN(Type) \
  case LayerType::Type: return visitor.Visit##Type##Layer(this, name);
#define DESCRIBED(Type) \
  case LayerType::Type: \
    return visitor.Visit##Type##Layer(this, descriptor<Type##Descriptor>(), name);
// NOLINTBEGIN(bugprone-macro-parentheses)
#define THROUGH(visit, Type) \
  case LayerType::Type:      \
    return visit<Type##Descriptor>(*this, visitor, &ILayerVisitor::Visit##Type##Layer);
// NOLINTEND(bugprone-macro-parentheses)
    PLAIN(Addition) PLAIN(Dequantize) PLAIN(Division) PLAIN(Floor) PLAIN(Maximum) PLAIN(Merge)
    PLAIN(Minimum) PLAIN(Multiplication) PLAIN(Prelu) PLAIN(Quantize) PLAIN(Rank) PLAIN(Subtraction)
    PLAIN(Switch)
    DESCRIBED(Activation) DESCRIBED(ArgMinMax) DESCRIBED(BatchToSpaceNd) DESCRIBED(Comparison)
    DESCRIBED(Concat) DESCRIBED(DepthToSpace) DESCRIBED(ElementwiseUnary) DESCRIBED(Fill)
    DESCRIBED(Gather) DESCRIBED(InstanceNormalization) DESCRIBED(L2Normalization)
    DESCRIBED(LogSoftmax) DESCRIBED(Mean) DESCRIBED(Normalization) DESCRIBED(Pad) DESCRIBED(Permute)
    DESCRIBED(Pooling2d) DESCRIBED(Reshape) DESCRIBED(Resize) DESCRIBED(Slice) DESCRIBED(Softmax)
    DESCRIBED(SpaceToBatchNd) DESCRIBED(SpaceToDepth) DESCRIBED(Splitter) DESCRIBED(Stack)
    DESCRIBED(StandIn) DESCRIBED(StridedSlice) DESCRIBED(Transpose)
    THROUGH(visit_weighted, Convolution2d) THROUGH(visit_weighted, DepthwiseConvolution2d)
    THROUGH(visit_weighted, FullyConnected) THROUGH(visit_lstm, Lstm) THROUGH(visit_lstm, QLstm)
#undef PLAIN
#undef DESCRIBED
#undef THROUGH
    default: break;
  }
  // clang-format on
  switch (spec.type) {
    case LayerType::Input: return visitor.VisitInputLayer(this, spec.binding, name);
    case LayerType::Output: return visitor.VisitOutputLayer(this, spec.binding, name);
    case LayerType::Constant: return visitor.VisitConstantLayer(this, held(0), name);
    case LayerType::BatchNormalization:
      return visitor.VisitBatchNormalizationLayer(this, descriptor<BatchNormalizationDescriptor>(),
                                                  held(0), held(1), held(2), held(3), name);
    case LayerType::DetectionPostProcess:
      return visitor.VisitDetectionPostProcessLayer(
          this, descriptor<DetectionPostProcessDescriptor>(), held(0), name);
    case LayerType::TransposeConvolution2d:
      return visitor.VisitTransposeConvolution2dLayer(
          this, descriptor<TransposeConvolution2dDescriptor>(), held(0), held_constant(*this, 1),
          name);
    case LayerType::QuantizedLstm: {
      QuantizedLstmInputParams params;
      const auto views = point_at_constants(*this, gate_tensors(params));
      return visitor.VisitQuantizedLstmLayer(this, params, name);
    }
    default: return visitor.VisitOtherLayer(this, name);
  }
}

}  // namespace armnn::adapter
