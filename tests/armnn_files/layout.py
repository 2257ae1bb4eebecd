"""The numbers that make up an `.armnn` file, noted from Arm NN's schema and not from ours.

They are those of src/armnnSerializer/ArmnnSchema.fbs at Arm NN's commit 88a149f8, which added
FloorDiv. The names are ours, so that test_schema.py can hold the two side by side.
"""


def numbered(names, first=0):
    return {name: number for number, name in enumerate(names.split(), first)}


# The members of the union of layers.
KINDS = numbered(
    """
    Activation Addition BatchToSpaceNd BatchNormalization Constant Convolution2d
    DepthwiseConvolution2d FullyConnected Input Multiplication Output Permute Pooling2d Reshape
    Softmax SpaceToBatchNd Division Minimum Equal Maximum Normalization Pad Rsqrt Floor Greater
    ResizeBilinear Subtraction StridedSlice Gather Mean Merger L2Normalization Splitter
    DetectionPostProcess Lstm QuantizedLstm Quantize Dequantize Merge Switch Concat SpaceToDepth
    Prelu TransposeConvolution2d Resize Stack Abs ArgMinMax Slice DepthToSpace
    InstanceNormalization LogSoftmax Comparison StandIn ElementwiseUnary Transpose QLstm Fill Rank
    LogicalBinary Reduce Cast Shape UnidirectionalSequenceLstm ChannelShuffle Convolution3d
    Pooling3d GatherNd BatchMatMul ElementwiseBinary ReverseV2 Tile ScatterNd
    """,
    first=1,
)
KINDS_OF_20_08 = {kind for kind, number in KINDS.items() if number <= KINDS["Rank"]}

# Each has its stored type, and its values.
ENUMS = {
    "Code": (
        "uint",
        numbered("""
            Addition Input Multiplication Output Pooling2d Reshape Softmax Convolution2d
            DepthwiseConvolution2d Activation Permute FullyConnected Constant SpaceToBatchNd
            BatchToSpaceNd Division Minimum Equal Maximum Normalization Pad Rsqrt Floor
            BatchNormalization Greater ResizeBilinear Subtraction StridedSlice Gather Mean Merger
            L2Normalization Splitter DetectionPostProcess Lstm Quantize Dequantize Merge Switch
            Concat SpaceToDepth Prelu TransposeConvolution2d Resize Stack QuantizedLstm Abs
            ArgMinMax Slice DepthToSpace InstanceNormalization LogSoftmax Comparison StandIn
            ElementwiseUnary Transpose QLstm Fill Rank LogicalBinary Reduce Cast Shape
            UnidirectionalSequenceLstm ChannelShuffle Convolution3d Pooling3d GatherNd BatchMatMul
            ElementwiseBinary ReverseV2 Tile ScatterNd
        """),
    ),
    "Rank": ("uint", numbered("Unknown Known Scalar")),
} | {
    name: ("byte", numbered(values))
    for name, values in {
        "Element": """Float16 Float32 OldUint8 Int32 Bool OldInt16 Uint8 Int16 Int8 SymmetricInt8
            Int64""",
        "Layout": "NHWC NCHW NDHWC NCDHW",
        "Curve": """Sigmoid TanH Linear ReLu BoundedReLu SoftReLu LeakyReLu Abs Sqrt Square Elu
            HardSwish Gelu""",
        "Unary": "Abs Rsqrt Sqrt Exp Neg LogicalNot Log Sin Ceil",
        "Binary": "Add Div Maximum Minimum Mul Sub SqDiff Power FloorDiv",
        "Order": "Equal Greater GreaterOrEqual Less LessOrEqual NotEqual",
        "Logic": "And Or",
        "Pool": "Max Average L2",
        "Rounding": "Floor Ceiling",
        "PoolPadding": "Counted Excluded",
        "Sampling": "Nearest Bilinear",
        "Neighbours": "AcrossChannels WithinChannel",
        "Contrast": "LocalBrightness LocalContrast",
        "Reduction": "Sum Max Mean Min Prod",
        "Extreme": "Min Max",
        "Margin": "Constant Reflect Symmetric",
        "Update": "Update Add Sub Max Min",
    }.items()
}


def each(names, type_name):
    return " ".join(f"{name}:{type_name}" for name in names.split())


PADS = each("left right top bottom", "uint")
STRIDES = each("stride_x stride_y", "uint")
POOL_END = "rounding:Rounding padding:PoolPadding layout:Layout"
CORNERS = "layout:Layout align_corners:bool half_pixel:bool"
CONVOLUTION = (
    f"{PADS} {STRIDES} dilation_x:uint=1 dilation_y:uint=1 has_bias:bool layout:Layout=NCHW"
)
LSTM_FLAGS = "coupled:bool=1 peephole:bool projection:bool layer_norm:bool"
LSTM = f"activation:uint cell_clip:float projection_clip:float {LSTM_FLAGS}"
ORIGINS = "axis:uint parts:uint rank:uint origins:[List]"
GATES = "x_forget x_cell x_output h_forget h_cell h_output bias_forget bias_cell bias_output"
NORMS = "norm_input norm_forget norm_cell norm_output"

# Here and below, a field is NAME:TYPE or NAME:TYPE=DEFAULT, and its id is its position.
OPTIONS = {
    "Activation": "kind:Curve a:float b:float",
    "ArgMinMax": "kind:Extreme axis:int",
    "BatchMatMul": each("transpose_x transpose_y adjoint_x adjoint_y", "bool")
    + " layout_x:Layout=NCHW layout_y:Layout=NCHW",
    "BatchNormalization": "epsilon:float layout:Layout",
    "BatchToSpaceNd": "block:[uint] margins:[uint] layout:Layout",
    "ChannelShuffle": "axis:uint groups:uint",
    "Comparison": "kind:Order",
    "Concat": ORIGINS,
    "Convolution2d": CONVOLUTION,
    "Convolution3d": f"{PADS} front:uint back:uint {STRIDES} stride_z:uint dilation_x:uint=1"
    " dilation_y:uint=1 dilation_z:uint=1 has_bias:bool layout:Layout=NDHWC",
    "DepthToSpace": "block:uint layout:Layout",
    "DepthwiseConvolution2d": CONVOLUTION,
    "DetectionPostProcess": "max_detections:uint classes_per_detection:uint"
    " detections_per_class:uint score_threshold:float overlap_threshold:float classes:uint"
    " per_class:bool scale_x:float scale_y:float scale_width:float scale_height:float",
    "ElementwiseBinary": "kind:Binary",
    "ElementwiseUnary": "kind:Unary",
    "Fill": "value:float",
    "FullyConnected": "has_bias:bool transposed:bool constant_weights:bool=1",
    "Gather": "axis:int",
    "InstanceNormalization": "gamma:float beta:float epsilon:float layout:Layout",
    "L2Normalization": "layout:Layout=NCHW epsilon:float=1e-12",
    "LogSoftmax": "beta:float=1 axis:int=-1",
    "LogicalBinary": "kind:Logic",
    "Lstm": LSTM,
    "Mean": "axes:[uint] keep_dimensions:bool",
    "Merger": ORIGINS,
    "Normalization": "neighbours:Neighbours kind:Contrast size:uint alpha:float beta:float k:float"
    " layout:Layout=NCHW",
    "Pad": "margins:[uint] value:float kind:Margin",
    "Pooling2d": f"kind:Pool {PADS} width:uint height:uint {STRIDES} {POOL_END}",
    "Pooling3d": f"kind:Pool {PADS} {each('front back width height depth', 'uint')} {STRIDES}"
    f" stride_z:uint {POOL_END}",
    "QLstm": f"{LSTM_FLAGS} cell_clip:float projection_clip:float input_scale:float"
    " forget_scale:float cell_scale:float output_scale:float hidden_zero_point:int"
    " hidden_scale:float",
    "Reduce": "keep_dimensions:bool axes:[uint] kind:Reduction",
    "Resize": f"height:uint width:uint kind:Sampling {CORNERS}",
    "ResizeBilinear": f"width:uint height:uint {CORNERS}",
    "ScatterNd": "kind:Update has_data:bool=1 axis:int has_axis:bool",
    "Slice": "begin:[uint] size:[uint]",
    "Softmax": "beta:float axis:int=-1",
    "SpaceToBatchNd": "block:[uint] margins:[uint] layout:Layout",
    "SpaceToDepth": "block:uint layout:Layout",
    "Splitter": "origins:ConcatOptions sizes:[List] has_axis:bool axis:int",
    "Stack": "axis:uint inputs:uint input_shape:[uint]",
    "StandIn": "inputs:uint outputs:uint",
    "StridedSlice": "begin:[int] end:[int] stride:[int] begin_mask:int end_mask:int"
    " shrink_mask:int ellipsis_mask:int new_axis_mask:int layout:Layout",
    "TransposeConvolution2d": f"{PADS} {STRIDES} has_bias:bool layout:Layout=NCHW",
    "UnidirectionalSequenceLstm": f"{LSTM} time_major:bool",
}

# What a layer has after its head and its options.
HELD = {
    "BatchNormalization": each("mean variance beta gamma", "Tensor"),
    "Constant": "value:Tensor",
    "Convolution2d": "weights:Tensor bias:Tensor",
    "DepthwiseConvolution2d": "weights:Tensor bias:Tensor",
    "DetectionPostProcess": "anchors:Tensor",
    "FullyConnected": "weights:Tensor bias:Tensor",
    "Lstm": "weights:LstmWeights",
    "Permute": "list:List",
    "QLstm": "weights:QLstmWeights",
    "QuantizedLstm": "weights:QuantizedLstmWeights",
    "Reshape": "list:List",
    "Tile": "list:List",
    "Transpose": "list:List",
    "TransposeConvolution2d": "weights:Tensor bias:Tensor",
    "UnidirectionalSequenceLstm": "weights:LstmWeights",
}

# A union takes two fields: NAME_type and NAME.
UNIONS = {"layer": KINDS, "elements": numbered("Bytes1 Bytes2 Bytes4 Bytes8", first=1)}
ENUMS |= {name: ("ubyte", members) for name, members in UNIONS.items()}


def fields_of_layer(kind):
    if kind in ("Input", "Output"):
        return "binding:Binding"
    options = f"options:{kind}Options" if kind in OPTIONS else ""
    return f"head:Head {options} {HELD.get(kind, '')}"


TABLES = {
    "Network": "layers:[Entry] input_ids:[int] output_ids:[int] versions:Versions",
    "Versions": each("binding_ids depthwise_weights weights_as_inputs", "uint"),
    "Entry": "layer_type:layer layer:union",
    "Head": "index:uint name:string code:Code inputs:[InputSlot] outputs:[OutputSlot]",
    "Binding": "head:Head id:int",
    "InputSlot": "index:uint source:link overridden:bool seen_as:TensorType",
    "OutputSlot": "index:uint type:TensorType",
    "TensorType": "shape:[uint] element:Element scale:float=1 zero_point:int scales:[float]"
    " scales_axis:uint rank_kind:Rank=Known known_dimensions:[bool] is_constant:bool",
    "Tensor": "type:TensorType elements_type:elements elements:union",
    "Bytes1": "data:[byte]",
    "Bytes2": "data:[short]",
    "Bytes4": "data:[int]",
    "Bytes8": "data:[long]",
    "List": "values:[uint]",
    "LstmWeights": each(
        f"{GATES} x_input h_input c_input bias_input projection bias_projection c_forget c_output"
        f" {NORMS}",
        "Tensor",
    ),
    "QLstmWeights": each(
        f"{GATES} x_input h_input bias_input projection bias_projection c_input c_forget c_output"
        f" {NORMS}",
        "Tensor",
    ),
    "QuantizedLstmWeights": each(
        "x_input x_forget x_cell x_output h_input h_forget h_cell h_output bias_input bias_forget"
        " bias_cell bias_output",
        "Tensor",
    ),
    **{f"{kind}Options": fields for kind, fields in OPTIONS.items()},
    **{f"{kind}Layer": fields_of_layer(kind) for kind in KINDS},
}
