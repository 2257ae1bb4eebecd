#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "armnn/BackendOptions.hpp"
#include "armnn/Descriptors.hpp"
#include "armnn/IConnectableLayer.hpp"
#include "armnn/ILayerVisitor.hpp"
#include "armnn/IProfiler.hpp"
#include "armnn/IStrategy.hpp"
#include "armnn/Logging.hpp"
#include "armnn/LstmParams.hpp"
#include "armnn/OptimizerOptions.hpp"
#include "armnn/Optional.hpp"
#include "armnn/Tensor.hpp"

namespace armnn {

class INetwork;
class IOptimizedNetwork;
using INetworkPtr = std::unique_ptr<INetwork, void (*)(INetwork*)>;
using IOptimizedNetworkPtr = std::unique_ptr<IOptimizedNetwork, void (*)(IOptimizedNetwork*)>;
using CompiledBlobDeleter = std::function<void(const void*)>;
using CompiledBlobPtr = std::unique_ptr<void, CompiledBlobDeleter>;

/// Layers, and the connections between their slots. It copies the tensors that it is given.
class INetwork {
 public:
  static INetwork* CreateRaw(const NetworkOptions& options = {});
  static INetworkPtr Create(const NetworkOptions& options = {});
  static void Destroy(INetwork* network);

  INetwork(const INetwork&) = delete;
  INetwork& operator=(const INetwork&) = delete;

  Status PrintGraph();
  void ExecuteStrategy(IStrategy& strategy) const;
  void Accept(ILayerVisitor& visitor) const;

  IConnectableLayer* AddInputLayer(LayerBindingId id, const char* name = nullptr);
  IConnectableLayer* AddOutputLayer(LayerBindingId id, const char* name = nullptr);
  IConnectableLayer* AddConstantLayer(const ConstTensor& value, const char* name = nullptr);

#define ARMNN_PLAIN_LAYER(Type)                                            \
  IConnectableLayer* Add##Type##Layer(const char* name = nullptr) {        \
    return Add(LayerType::Type, std::make_shared<NullDescriptor>(), name); \
  }
  ARMNN_PLAIN_LAYER(Addition)
  ARMNN_PLAIN_LAYER(Cast)
  ARMNN_PLAIN_LAYER(Dequantize)
  ARMNN_PLAIN_LAYER(Division)
  ARMNN_PLAIN_LAYER(Floor)
  ARMNN_PLAIN_LAYER(GatherNd)
  ARMNN_PLAIN_LAYER(Maximum)
  ARMNN_PLAIN_LAYER(Merge)
  ARMNN_PLAIN_LAYER(Minimum)
  ARMNN_PLAIN_LAYER(Multiplication)
  ARMNN_PLAIN_LAYER(Prelu)
  ARMNN_PLAIN_LAYER(Quantize)
  ARMNN_PLAIN_LAYER(Rank)
  ARMNN_PLAIN_LAYER(ReverseV2)
  ARMNN_PLAIN_LAYER(Shape)
  ARMNN_PLAIN_LAYER(Subtraction)
  ARMNN_PLAIN_LAYER(Switch)
#undef ARMNN_PLAIN_LAYER

  // A convolution or a fully connected layer reads weights on slot 1, and any bias on slot 2.
#define ARMNN_DESCRIBED_LAYER(Type)                                                    \
  IConnectableLayer* Add##Type##Layer(const Type##Descriptor& descriptor,              \
                                      const char* name = nullptr) {                    \
    return Add(LayerType::Type, std::make_shared<Type##Descriptor>(descriptor), name); \
  }
  ARMNN_DESCRIBED_LAYER(Activation)
  ARMNN_DESCRIBED_LAYER(ArgMinMax)
  ARMNN_DESCRIBED_LAYER(BatchMatMul)
  ARMNN_DESCRIBED_LAYER(BatchToSpaceNd)
  ARMNN_DESCRIBED_LAYER(BroadcastTo)
  ARMNN_DESCRIBED_LAYER(ChannelShuffle)
  ARMNN_DESCRIBED_LAYER(Comparison)
  ARMNN_DESCRIBED_LAYER(Concat)
  ARMNN_DESCRIBED_LAYER(Convolution2d)
  ARMNN_DESCRIBED_LAYER(Convolution3d)
  ARMNN_DESCRIBED_LAYER(DepthToSpace)
  ARMNN_DESCRIBED_LAYER(DepthwiseConvolution2d)
  ARMNN_DESCRIBED_LAYER(ElementwiseBinary)
  ARMNN_DESCRIBED_LAYER(ElementwiseUnary)
  ARMNN_DESCRIBED_LAYER(Fill)
  ARMNN_DESCRIBED_LAYER(FullyConnected)
  ARMNN_DESCRIBED_LAYER(Fused)
  ARMNN_DESCRIBED_LAYER(Gather)
  ARMNN_DESCRIBED_LAYER(InstanceNormalization)
  ARMNN_DESCRIBED_LAYER(L2Normalization)
  ARMNN_DESCRIBED_LAYER(LogicalBinary)
  ARMNN_DESCRIBED_LAYER(LogSoftmax)
  ARMNN_DESCRIBED_LAYER(Mean)
  ARMNN_DESCRIBED_LAYER(Normalization)
  ARMNN_DESCRIBED_LAYER(Pad)
  ARMNN_DESCRIBED_LAYER(Permute)
  ARMNN_DESCRIBED_LAYER(Pooling2d)
  ARMNN_DESCRIBED_LAYER(Pooling3d)
  ARMNN_DESCRIBED_LAYER(Reduce)
  ARMNN_DESCRIBED_LAYER(Reshape)
  ARMNN_DESCRIBED_LAYER(Resize)
  ARMNN_DESCRIBED_LAYER(ScatterNd)
  ARMNN_DESCRIBED_LAYER(Slice)
  ARMNN_DESCRIBED_LAYER(Softmax)
  ARMNN_DESCRIBED_LAYER(SpaceToBatchNd)
  ARMNN_DESCRIBED_LAYER(SpaceToDepth)
  ARMNN_DESCRIBED_LAYER(Splitter)
  ARMNN_DESCRIBED_LAYER(Stack)
  ARMNN_DESCRIBED_LAYER(StandIn)
  ARMNN_DESCRIBED_LAYER(StridedSlice)
  ARMNN_DESCRIBED_LAYER(Tile)
  ARMNN_DESCRIBED_LAYER(Transpose)
#undef ARMNN_DESCRIBED_LAYER

  IConnectableLayer* AddBatchNormalizationLayer(const BatchNormalizationDescriptor& descriptor,
                                                const ConstTensor& mean,
                                                const ConstTensor& variance,
                                                const ConstTensor& beta, const ConstTensor& gamma,
                                                const char* name = nullptr);
  IConnectableLayer* AddDetectionPostProcessLayer(const DetectionPostProcessDescriptor& descriptor,
                                                  const ConstTensor& anchors,
                                                  const char* name = nullptr);
  IConnectableLayer* AddTransposeConvolution2dLayer(
      const TransposeConvolution2dDescriptor& descriptor, const ConstTensor& weights,
      const Optional<ConstTensor>& bias, const char* name = nullptr);
  IConnectableLayer* AddLstmLayer(const LstmDescriptor& descriptor, const LstmInputParams& params,
                                  const char* name = nullptr);
  IConnectableLayer* AddUnidirectionalSequenceLstmLayer(const LstmDescriptor& descriptor,
                                                        const LstmInputParams& params,
                                                        const char* name = nullptr);
  IConnectableLayer* AddQLstmLayer(const QLstmDescriptor& descriptor, const LstmInputParams& params,
                                   const char* name = nullptr);
  IConnectableLayer* AddQuantizedLstmLayer(const QuantizedLstmInputParams& params,
                                           const char* name = nullptr);
  IConnectableLayer* AddPrecompiledLayer(const PreCompiledDescriptor& descriptor,
                                         CompiledBlobPtr blob, const Optional<BackendId>& backend,
                                         const char* name = nullptr);

  // The rest are spellings of older releases.

  // These add Constant layers for the weights and the bias. Depthwise weights are [1, height,
  // width, outputs] if their TensorInfo is marked constant, and else [multiplier, channels, height,
  // width].
#define ARMNN_WEIGHTED_LAYER(Type)                                                              \
  IConnectableLayer* Add##Type##Layer(                                                          \
      const Type##Descriptor& descriptor, const ConstTensor& weights,                           \
      const Optional<ConstTensor>& bias, const char* name = nullptr);                           \
  IConnectableLayer* Add##Type##Layer(const Type##Descriptor& descriptor,                       \
                                      const ConstTensor& weights, const char* name = nullptr) { \
    return Add##Type##Layer(descriptor, weights, EmptyOptional(), name);                        \
  }
  ARMNN_WEIGHTED_LAYER(Convolution2d)
  ARMNN_WEIGHTED_LAYER(DepthwiseConvolution2d)
  ARMNN_WEIGHTED_LAYER(FullyConnected)
#undef ARMNN_WEIGHTED_LAYER

  IConnectableLayer* AddAbsLayer(const char* name = nullptr);
  IConnectableLayer* AddEqualLayer(const char* name = nullptr);
  IConnectableLayer* AddGatherLayer(const char* name = nullptr);
  IConnectableLayer* AddGreaterLayer(const char* name = nullptr);
  IConnectableLayer* AddMergerLayer(const MergerDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddResizeBilinearLayer(const ResizeBilinearDescriptor& descriptor,
                                            const char* name = nullptr);
  IConnectableLayer* AddRsqrtLayer(const char* name = nullptr);

 protected:
  INetwork() = default;
  ~INetwork() = default;

 private:
  IConnectableLayer* Add(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                         const char* name);
};

/// A compiled network, which needs nothing more of its INetwork.
class IOptimizedNetwork {
 public:
  static void Destroy(IOptimizedNetwork* network);
  virtual ~IOptimizedNetwork() = default;

  /// These two give Pinnace's nodes, each with its backend.
  virtual Status PrintGraph() = 0;
  virtual Status SerializeToDot(std::ostream& stream) const = 0;

  /// Shows the layers as they were given to Optimize.
  virtual void ExecuteStrategy(IStrategy& strategy) const = 0;

  virtual arm::pipe::ProfilingGuid GetGuid() const = 0;
  virtual std::size_t GetNumInputs() const = 0;
  virtual std::size_t GetNumOutputs() const = 0;
  virtual const std::shared_ptr<IProfiler>& GetProfiler() const = 0;
};

/// Gives each layer to the first of `backends` that can run it, and throws if there is none.
/// `messages` gets the warnings and the errors.
IOptimizedNetworkPtr Optimize(const INetwork& network, const std::vector<BackendId>& backends,
                              const IDeviceSpec& device, const OptimizerOptionsOpaque& options = {},
                              Optional<std::vector<std::string>&> messages = EmptyOptional());

}  // namespace armnn
