#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "armnn/BackendOptions.hpp"
#include "armnn/backends/ILayerSupport.hpp"

#define ARMNN_UNWRAP(...) __VA_ARGS__

namespace armnn {

namespace detail {
std::vector<TensorInfo> Joined(std::vector<const TensorInfo*> first,
                               const std::vector<const TensorInfo*>& second);
std::vector<TensorInfo> Split(const TensorInfo& whole, std::vector<TensorInfo> parts);
std::vector<TensorInfo> PartsOf(const TensorInfo& whole, const ViewsDescriptor& views);
TensorInfo Reshaped(TensorInfo info, const TensorShape& shape);
ResizeDescriptor BilinearResize(const TensorShape& from, const TensorShape& to);
}  // namespace detail

/// Asks a backend about layers. It also serves as the pointer that older releases give in its
/// place.
class LayerSupportHandle final : public ILayerSupport {
 public:
  explicit LayerSupportHandle(std::shared_ptr<ILayerSupport> support, BackendId backend = {})
      : support_(std::move(support)), backend_(std::move(backend)) {}

  bool IsBackendRegistered() const { return support_ != nullptr; }

  explicit operator bool() const { return IsBackendRegistered(); }
  const LayerSupportHandle* operator->() const { return this; }
  operator std::shared_ptr<ILayerSupport>() const {
    return support_ ? std::make_shared<LayerSupportHandle>(*this) : nullptr;
  }

  bool IsLayerSupported(
      const LayerType& type, const std::vector<TensorInfo>& infos, const BaseDescriptor& descriptor,
      const Optional<LstmInputParamsInfo>& lstmParams = EmptyOptional(),
      const Optional<QuantizedLstmInputParamsInfo>& quantizedLstmParams = EmptyOptional(),
      Optional<std::string&> reason = EmptyOptional()) const final;

  bool Ask(Optional<std::string&> reason, LayerType type, const BaseDescriptor& descriptor,
           const std::vector<TensorInfo>& infos,
           const Optional<LstmInputParamsInfo>& lstmParams = {},
           const Optional<QuantizedLstmInputParamsInfo>& quantizedLstmParams = {}) const {
    return IsLayerSupported(type, infos, descriptor, lstmParams, quantizedLstmParams, reason);
  }

  // Most of these override a function, but not all.
#define ARMNN_QUESTION(Name, parameters, ...)                                       \
  bool Is##Name##Supported(ARMNN_UNWRAP parameters,                                 \
                           Optional<std::string&> reason = EmptyOptional()) const { \
    return Ask(reason, __VA_ARGS__);                                                \
  }
#include "armnn/LayerQuestions.inc"
#undef ARMNN_QUESTION

 private:
  std::shared_ptr<ILayerSupport> support_;
  BackendId backend_;
};

/// It knows the backends of BackendRegistryInstance, and the plugins that Pinnace finds by default.
LayerSupportHandle GetILayerSupportByBackendId(const BackendId& backend);

Optional<const BackendOptions::BackendOption> GetCapability(
    const std::string& name, const BackendCapabilities& capabilities);
Optional<const BackendOptions::BackendOption> GetCapability(const std::string& name,
                                                            const BackendId& backend);

/// Whether it is listed, whatever its value.
bool HasCapability(const std::string& name, const BackendCapabilities& capabilities);
bool HasCapability(const std::string& name, const BackendId& backend);

/// Whether it is listed with this value.
bool HasMatchingCapability(const BackendOptions::BackendOption& capability,
                           const BackendCapabilities& capabilities);
bool HasMatchingCapability(const BackendOptions::BackendOption& capability,
                           const BackendId& backend);
bool HasCapability(const BackendOptions::BackendOption& capability,
                   const BackendCapabilities& capabilities);
bool HasCapability(const BackendOptions::BackendOption& capability, const BackendId& backend);

unsigned int GetNumberOfCacheFiles(const BackendId& backend);

}  // namespace armnn
