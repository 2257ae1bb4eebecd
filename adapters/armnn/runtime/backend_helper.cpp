#include "armnn/BackendHelper.hpp"

#include "armnn/BackendRegistry.hpp"
#include "armnn/backends/IBackendInternal.hpp"
#include "basics/errors.hpp"
#include "runtime/placed_support.hpp"
#include "runtime/registry.hpp"

namespace armnn {
namespace {

using Option = BackendOptions::BackendOption;

IBackendInternalUniquePtr make_if_registered(const BackendId& backend) {
  const BackendRegistry& registry = BackendRegistryInstance();
  return registry.IsBackendRegistered(backend) ? registry.GetFactory(backend)() : nullptr;
}

BackendCapabilities capabilities_of(const BackendId& backend) {
  const auto made = make_if_registered(backend);
  return made ? made->GetCapabilities() : BackendCapabilities(backend);
}

bool are_equal(const BackendOptions::Var& a, const BackendOptions::Var& b) {
  if (a.IsFloat() && b.IsFloat()) return a.AsFloat() == b.AsFloat();
  return a.IsBool() == b.IsBool() && a.IsInt() == b.IsInt() &&
         a.IsUnsignedInt() == b.IsUnsignedInt() && a.IsString() == b.IsString() &&
         a.ToString() == b.ToString();
}

}  // namespace

namespace detail {

std::vector<TensorInfo> Joined(std::vector<const TensorInfo*> first,
                               const std::vector<const TensorInfo*>& second) {
  first.insert(first.end(), second.begin(), second.end());
  std::vector<TensorInfo> infos;
  for (const TensorInfo* info : first) {
    if (!info) adapter::fail<NullPointerException>("a TensorInfo is null");
    infos.push_back(*info);
  }
  return infos;
}

std::vector<TensorInfo> Split(const TensorInfo& whole, std::vector<TensorInfo> parts) {
  parts.insert(parts.begin(), whole);
  return parts;
}

std::vector<TensorInfo> PartsOf(const TensorInfo& whole, const ViewsDescriptor& views) {
  std::vector<TensorInfo> parts(views.GetNumViews(), whole);
  for (unsigned view = 0; view < parts.size(); ++view)
    parts[view].SetShape({views.GetNumDimensions(), views.GetViewSizes(view)});
  return parts;
}

TensorInfo Reshaped(TensorInfo info, const TensorShape& shape) {
  info.SetShape(shape);
  return info;
}

ResizeDescriptor BilinearResize(const TensorShape& from, const TensorShape& to) {
  ResizeDescriptor resize;
  resize.m_Method = ResizeMethod::Bilinear;
  const bool has_channels_last = from[1] != to[1];
  resize.m_DataLayout = has_channels_last ? DataLayout::NHWC : DataLayout::NCHW;
  resize.m_TargetHeight = to[has_channels_last ? 1 : 2];
  resize.m_TargetWidth = to[has_channels_last ? 2 : 3];
  return resize;
}

}  // namespace detail

bool LayerSupportHandle::IsLayerSupported(
    const LayerType& type, const std::vector<TensorInfo>& infos, const BaseDescriptor& descriptor,
    const Optional<LstmInputParamsInfo>& lstmParams,
    const Optional<QuantizedLstmInputParamsInfo>& quantizedLstmParams,
    Optional<std::string&> reason) const {
  if (!support_) {
    if (reason) reason.value() = adapter::text("there is no backend '", backend_, "'");
    return false;
  }
  std::string unwanted;  // Backends write to it without looking.
  return support_->IsLayerSupported(type, infos, descriptor, lstmParams, quantizedLstmParams,
                                    reason ? reason.value() : unwanted);
}

LayerSupportHandle GetILayerSupportByBackendId(const BackendId& backend) {
  if (const auto made = make_if_registered(backend))
    return LayerSupportHandle(made->GetLayerSupport(), backend);
  const bool is_plugin = pinnace::BackendRegistry::global().find(backend.Get()).has_value();
  return LayerSupportHandle(is_plugin ? adapter::placed_support(backend) : nullptr, backend);
}

Optional<const Option> GetCapability(const std::string& name,
                                     const BackendCapabilities& capabilities) {
  for (std::size_t i = 0; i < capabilities.GetOptionCount(); ++i) {
    if (capabilities.GetOption(i).GetName() == name) return capabilities.GetOption(i);
  }
  return {};
}

Optional<const Option> GetCapability(const std::string& name, const BackendId& backend) {
  return GetCapability(name, capabilities_of(backend));
}

bool HasCapability(const std::string& name, const BackendCapabilities& capabilities) {
  return GetCapability(name, capabilities).has_value();
}

bool HasCapability(const std::string& name, const BackendId& backend) {
  return HasCapability(name, capabilities_of(backend));
}

bool HasMatchingCapability(const Option& capability, const BackendCapabilities& capabilities) {
  const auto found = GetCapability(capability.GetName(), capabilities);
  return found && are_equal(found.value().GetValue(), capability.GetValue());
}

bool HasMatchingCapability(const Option& capability, const BackendId& backend) {
  return HasMatchingCapability(capability, capabilities_of(backend));
}

bool HasCapability(const Option& capability, const BackendCapabilities& capabilities) {
  return HasMatchingCapability(capability, capabilities);
}

bool HasCapability(const Option& capability, const BackendId& backend) {
  return HasMatchingCapability(capability, backend);
}

unsigned GetNumberOfCacheFiles(const BackendId& backend) {
  const auto made = make_if_registered(backend);
  return made ? made->GetNumberOfCacheFiles() : 0;
}

}  // namespace armnn
