// A layer's constants, as backends see them.
#include <algorithm>
#include <utility>

#include "armnn/backends/TensorHandle.hpp"
#include "network/layer.hpp"

namespace armnn::adapter {
namespace {

/// A backend may keep it for longer than the layer lasts.
class SharedConstantHandle final : public ConstPassthroughTensorHandle {
 public:
  explicit SharedConstantHandle(std::shared_ptr<const Constant> constant)
      : ConstPassthroughTensorHandle(constant->info, constant->bytes.data()),
        constant_(std::move(constant)) {}

 private:
  std::shared_ptr<const Constant> constant_;
};

}  // namespace

std::vector<std::shared_ptr<ConstTensorHandle>>& Layer::constant_handles() const {
  while (constant_handles_.size() < spec.constants.size()) {
    const auto& constant = spec.constants[constant_handles_.size()];
    constant_handles_.push_back(constant ? std::make_shared<SharedConstantHandle>(constant)
                                         : nullptr);
  }
  return constant_handles_;
}

IConnectableLayer::ConstantTensors Layer::GetConstantTensorsByRef() {
  ConstantTensors handles(constant_handles().begin(), constant_handles().end());
  // Here, unlike for an IStrategy, an LSTM's projection comes before its peepholes.
  constexpr int kPeepholes = 12, kProjection = 15, kLayerNorms = 17;
  if (handles.size() > kLayerNorms) {
    std::rotate(handles.begin() + kPeepholes, handles.begin() + kProjection,
                handles.begin() + kLayerNorms);
  }
  return handles;
}

IConnectableLayer::ImmutableConstantTensors Layer::GetConstantTensorsByRef() const {
  const ConstantTensors handles = const_cast<Layer&>(*this).GetConstantTensorsByRef();
  return {handles.begin(), handles.end()};
}

}  // namespace armnn::adapter
