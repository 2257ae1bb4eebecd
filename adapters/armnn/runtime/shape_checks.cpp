#include "runtime/shape_checks.hpp"

#include <vector>

#include "basics/conversions.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

/// Nothing if the layer alone does not settle them.
std::vector<TensorShape> inferred_shapes(const Layer& layer) try {
  switch (layer.GetType()) {
    case LayerType::Constant:
    case LayerType::DetectionPostProcess:
    case LayerType::Fill:
    case LayerType::Input:
    case LayerType::Output:
    case LayerType::TransposeConvolution2d: return {};
    default: break;
  }
  std::vector<TensorShape> shapes;
  for (const InputSlot& input : layer.inputs) {
    if (!is_specified(shapes.emplace_back(input.GetTensorInfo().GetShape()))) return {};
  }
  return layer.InferOutputShapes(shapes);
} catch (const Exception&) {
  return {};
}

/// A scalar is [1] as well.
bool has_same_sizes(const TensorShape& a, const TensorShape& b) { return text(a) == text(b); }

}  // namespace

void check_shapes_are_given(const Network& network, const ShapeRules& rules) {
  for (const Layer& layer : network.layers()) {
    for (const OutputSlot& output : layer.outputs) {
      const TensorShape& shape = output.GetTensorInfo().GetShape();
      if (layer.GetType() == LayerType::Input && !has_rank(shape)) {
        fail<LayerValidationException>(layer.describe(), " needs a TensorInfo with a rank");
      }
      if (rules.infer || output.readers().empty() || is_specified(shape)) continue;
      fail<LayerValidationException>(
          "the shape of output ", output.CalculateIndexOnOwner(), " of ", layer.describe(),
          " is not specified; set its TensorInfo, or use ShapeInferenceMethod::InferAndValidate");
    }
  }
}

void check_shapes_are_exact(const Network& network) {
  for (const Layer& layer : network.layers()) {
    const std::vector<TensorShape> inferred = inferred_shapes(layer);
    for (std::size_t slot = 0; slot < inferred.size(); ++slot) {
      const TensorShape& declared = layer.outputs[slot].GetTensorInfo().GetShape();
      if (!is_specified(declared) || !is_specified(inferred[slot]) ||
          has_same_sizes(declared, inferred[slot]))
        continue;
      fail<LayerValidationException>("output ", slot, " of ", layer.describe(), " has the shape ",
                                     inferred[slot], ", but is declared as ", declared,
                                     ", which needs AllowExpandedDims");
    }
  }
}

}  // namespace armnn::adapter
