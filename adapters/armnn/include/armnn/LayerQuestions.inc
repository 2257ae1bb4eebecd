// Each function that asks about one kind of layer, for BackendHelper.hpp and LayerSupport.hpp:
// ARMNN_QUESTION(Name, (its parameters), the arguments of LayerSupportHandle::Ask).

#define ARMNN_T const TensorInfo&
#define ARMNN_PLAIN_2(Type) \
  ARMNN_QUESTION(Type, (ARMNN_T x, ARMNN_T y), LayerType::Type, NullDescriptor(), {x, y})
#define ARMNN_PLAIN_3(Type)                                                                  \
  ARMNN_QUESTION(Type, (ARMNN_T a, ARMNN_T b, ARMNN_T y), LayerType::Type, NullDescriptor(), \
                 {a, b, y})
#define ARMNN_DESCRIBED_2(Type)                                                               \
  ARMNN_QUESTION(Type, (ARMNN_T x, ARMNN_T y, const Type##Descriptor& d), LayerType::Type, d, \
                 {x, y})
#define ARMNN_DESCRIBED_3(Type)                                                      \
  ARMNN_QUESTION(Type, (ARMNN_T a, ARMNN_T b, ARMNN_T y, const Type##Descriptor& d), \
                 LayerType::Type, d, {a, b, y})
#define ARMNN_WEIGHTED(Name, Type)                                                        \
  ARMNN_QUESTION(Name, (ARMNN_T x, ARMNN_T y, const Type##Descriptor& d, ARMNN_T weights, \
                        const Optional<TensorInfo>& bias),                                \
                 LayerType::Type, d, {x, y, weights, bias ? bias.value() : TensorInfo()})
#define ARMNN_CONCAT(Name)                                                                   \
  ARMNN_QUESTION(Name, (std::vector<const TensorInfo*> parts, ARMNN_T y,                     \
                        const OriginsDescriptor& d),                                         \
                 LayerType::Concat, d, detail::Joined(std::move(parts), {&y}))
#define ARMNN_SEQUENCE(Type)                                                                     \
  ARMNN_QUESTION(Type, (ARMNN_T x, ARMNN_T h, ARMNN_T c, ARMNN_T nextH, ARMNN_T nextC, ARMNN_T y, \
                        const Type##Descriptor& d, const LstmInputParamsInfo& weights),          \
                 LayerType::Type, d, {x, h, c, nextH, nextC, y}, weights)

ARMNN_ASKED_BY_2_TENSORS(ARMNN_PLAIN_2)
ARMNN_ASKED_BY_3_TENSORS(ARMNN_PLAIN_3)
ARMNN_ASKED_BY_2_TENSORS_AND_DESCRIPTOR(ARMNN_DESCRIBED_2)
ARMNN_ASKED_BY_3_TENSORS_AND_DESCRIPTOR(ARMNN_DESCRIBED_3)
ARMNN_PLAIN_3(GatherNd)
ARMNN_PLAIN_3(ReverseV2)
ARMNN_DESCRIBED_2(BroadcastTo)
ARMNN_DESCRIBED_2(Tile)
ARMNN_DESCRIBED_3(BatchMatMul)
ARMNN_DESCRIBED_3(ElementwiseBinary)
ARMNN_WEIGHTED(Convolution2d, Convolution2d)
ARMNN_WEIGHTED(Convolution3d, Convolution3d)
ARMNN_WEIGHTED(DepthwiseConvolution, DepthwiseConvolution2d)
ARMNN_WEIGHTED(DilatedDepthwiseConvolution, DepthwiseConvolution2d)
ARMNN_WEIGHTED(TransposeConvolution2d, TransposeConvolution2d)
ARMNN_CONCAT(Concat)
ARMNN_SEQUENCE(QLstm)
ARMNN_SEQUENCE(UnidirectionalSequenceLstm)

ARMNN_QUESTION(BatchNormalization,
               (ARMNN_T x, ARMNN_T y, ARMNN_T mean, ARMNN_T variance, ARMNN_T beta, ARMNN_T gamma,
                const BatchNormalizationDescriptor& d),
               LayerType::BatchNormalization, d, {x, y, mean, variance, beta, gamma})
ARMNN_QUESTION(Constant, (ARMNN_T y), LayerType::Constant, NullDescriptor(), {y})
ARMNN_QUESTION(DetectionPostProcess,
               (ARMNN_T codes, ARMNN_T scores, ARMNN_T anchors, ARMNN_T boxes, ARMNN_T classes,
                ARMNN_T kept, ARMNN_T count, const DetectionPostProcessDescriptor& d),
               LayerType::DetectionPostProcess, d,
               {codes, scores, anchors, boxes, classes, kept, count})
ARMNN_QUESTION(FakeQuantization, (ARMNN_T x, const FakeQuantizationDescriptor& d),
               LayerType::FakeQuantization, d, {x})
ARMNN_QUESTION(FullyConnected,
               (ARMNN_T x, ARMNN_T y, ARMNN_T weights, ARMNN_T bias,
                const FullyConnectedDescriptor& d),
               LayerType::FullyConnected, d, {x, y, weights, bias})
ARMNN_QUESTION(Input, (ARMNN_T x), LayerType::Input, NullDescriptor(), {x})
ARMNN_QUESTION(LogicalUnary, (ARMNN_T x, ARMNN_T y, const ElementwiseUnaryDescriptor& d),
               LayerType::ElementwiseUnary, d, {x, y})
ARMNN_QUESTION(Lstm,
               (ARMNN_T x, ARMNN_T h, ARMNN_T c, ARMNN_T scratch, ARMNN_T nextH, ARMNN_T nextC,
                ARMNN_T y, const LstmDescriptor& d, const LstmInputParamsInfo& weights),
               LayerType::Lstm, d, {x, h, c, scratch, nextH, nextC, y}, weights)
ARMNN_QUESTION(Output, (ARMNN_T y), LayerType::Output, NullDescriptor(), {y})
ARMNN_QUESTION(PreCompiled, (ARMNN_T x, const PreCompiledDescriptor& d), LayerType::PreCompiled, d,
               {x})
ARMNN_QUESTION(QuantizedLstm,
               (ARMNN_T x, ARMNN_T c, ARMNN_T h, ARMNN_T nextC, ARMNN_T y,
                const QuantizedLstmInputParamsInfo& weights),
               LayerType::QuantizedLstm, NullDescriptor(), {x, c, h, nextC, y}, {}, weights)
ARMNN_QUESTION(ScatterNd,
               (ARMNN_T x, ARMNN_T indices, ARMNN_T updates, ARMNN_T y,
                const ScatterNdDescriptor& d),
               LayerType::ScatterNd, d, {x, indices, updates, y})
ARMNN_QUESTION(Splitter,
               (ARMNN_T x, const std::vector<std::reference_wrapper<TensorInfo>>& parts,
                const ViewsDescriptor& d),
               LayerType::Splitter, d, detail::Split(x, {parts.begin(), parts.end()}))
ARMNN_QUESTION(Stack,
               (const std::vector<const TensorInfo*>& parts, ARMNN_T y, const StackDescriptor& d),
               LayerType::Stack, d, detail::Joined(parts, {&y}))
ARMNN_QUESTION(StandIn,
               (const std::vector<const TensorInfo*>& xs, const std::vector<const TensorInfo*>& ys,
                const StandInDescriptor& d),
               LayerType::StandIn, d, detail::Joined(xs, ys))
ARMNN_QUESTION(Switch, (ARMNN_T a, ARMNN_T b, ARMNN_T y, ARMNN_T z), LayerType::Switch,
               NullDescriptor(), {a, b, y, z})

// The spellings of older releases.
ARMNN_CONCAT(Merger)
ARMNN_QUESTION(Abs, (ARMNN_T x, ARMNN_T y), LayerType::ElementwiseUnary,
               ElementwiseUnaryDescriptor(UnaryOperation::Abs), {x, y})
ARMNN_QUESTION(Rsqrt, (ARMNN_T x, ARMNN_T y), LayerType::ElementwiseUnary,
               ElementwiseUnaryDescriptor(UnaryOperation::Rsqrt), {x, y})
ARMNN_QUESTION(Equal, (ARMNN_T a, ARMNN_T b, ARMNN_T y), LayerType::Comparison,
               ComparisonDescriptor(ComparisonOperation::Equal), {a, b, y})
ARMNN_QUESTION(Greater, (ARMNN_T a, ARMNN_T b, ARMNN_T y), LayerType::Comparison,
               ComparisonDescriptor(ComparisonOperation::Greater), {a, b, y})
ARMNN_QUESTION(Gather, (ARMNN_T a, ARMNN_T b, ARMNN_T y), LayerType::Gather, GatherDescriptor(),
               {a, b, y})
ARMNN_QUESTION(PreCompiled, (ARMNN_T x), LayerType::PreCompiled, PreCompiledDescriptor(), {x})
ARMNN_QUESTION(Reshape, (ARMNN_T x, const ReshapeDescriptor& d), LayerType::Reshape, d,
               {x, detail::Reshaped(x, d.m_TargetShape)})
ARMNN_QUESTION(ResizeBilinear, (ARMNN_T x, ARMNN_T y), LayerType::Resize,
               detail::BilinearResize(x.GetShape(), y.GetShape()), {x, y})
ARMNN_QUESTION(Splitter, (ARMNN_T x, const ViewsDescriptor& d), LayerType::Splitter, d,
               detail::Split(x, detail::PartsOf(x, d)))

#undef ARMNN_T
#undef ARMNN_PLAIN_2
#undef ARMNN_PLAIN_3
#undef ARMNN_DESCRIBED_2
#undef ARMNN_DESCRIBED_3
#undef ARMNN_WEIGHTED
#undef ARMNN_CONCAT
#undef ARMNN_SEQUENCE
