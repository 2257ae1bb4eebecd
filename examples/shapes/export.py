"""Quantizes a trained network to int8, with a scale per channel, and makes a .tflite file."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from network import AveragePool, Convolution, Dense, Depthwise, Floats, Layer, MaxPool, Weighted
from numpy.typing import ArrayLike, NDArray

Code = schema.BuiltinOperator


class Writer:
    """Builds a chain of operators, each of which reads the tensor that was added last."""

    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )

    def tensor(
        self, name: str, shape: tuple[int, ...], scale: ArrayLike, zero_point: int, axis: int = 0
    ) -> int:
        scales = np.atleast_1d(scale).astype(np.float32)
        quantization = schema.QuantizationParametersT(
            scale=scales, zeroPoint=[zero_point] * len(scales), quantizedDimension=axis
        )
        self.graph.tensors.append(
            schema.TensorT(
                name=name, shape=shape, type=schema.TensorType.INT8, quantization=quantization
            )
        )
        return len(self.graph.tensors) - 1

    def constant(self, name: str, values: NDArray[Any], scales: Floats, axis: int) -> int:
        index = self.tensor(name, values.shape, scales, 0, axis)
        self.graph.tensors[index].type = getattr(schema.TensorType, values.dtype.name.upper())
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(data=values.ravel().view(np.uint8)))
        return index

    def operator(self, code: int, options: Any, inputs: list[int], output: int) -> None:
        codes = self.model.operatorCodes
        if code not in (known.builtinCode for known in codes):
            codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        self.graph.operators.append(
            schema.OperatorT(
                opcodeIndex=[known.builtinCode for known in codes].index(code),
                inputs=inputs,
                outputs=[output],
                builtinOptionsType=getattr(schema.BuiltinOptions, type(options).__name__[:-1]),
                builtinOptions=options,
            )
        )
        self.graph.outputs = [output]

    def to_bytes(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def spell(layer: Layer) -> tuple[int, Any]:
    """The operator code and the options of a layer. Padding is "same" by default."""
    relu = schema.ActivationFunctionType.RELU
    match layer:
        case Convolution(stride=stride):
            return Code.CONV_2D, schema.Conv2DOptionsT(
                strideW=stride, strideH=stride, fusedActivationFunction=relu
            )
        case Depthwise(stride=stride):
            return Code.DEPTHWISE_CONV_2D, schema.DepthwiseConv2DOptionsT(
                strideW=stride, strideH=stride, depthMultiplier=1, fusedActivationFunction=relu
            )
        case MaxPool(size=size) | AveragePool(size=size):
            code = Code.MAX_POOL_2D if isinstance(layer, MaxPool) else Code.AVERAGE_POOL_2D
            return code, schema.Pool2DOptionsT(
                strideW=size, strideH=size, filterWidth=size, filterHeight=size
            )
        case Dense():
            return Code.FULLY_CONNECTED, schema.FullyConnectedOptionsT()
    raise TypeError(f"no operator for {type(layer).__name__}")


def covering(values: Floats) -> tuple[float, int]:
    """The scale and zero point at which int8 spans `values` and holds 0 exactly."""
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    scale = (high - low) / 255
    return scale, round(-128 - low / scale)


def add_parameters(writer: Writer, name: str, layer: Weighted, input_scale: float) -> list[int]:
    weights, axis = layer.weights.value, layer.channel_axis
    others = tuple(other for other in range(weights.ndim) if other != axis)
    scales = np.abs(weights).max(axis=others, keepdims=True) / 127
    bias_scales = scales.ravel() * input_scale
    bias = np.round(layer.bias.value / bias_scales).astype(np.int32)
    stored = np.round(weights / scales).astype(np.int8)
    return [
        writer.constant(f"{name}/weights", stored, scales.ravel(), axis),
        writer.constant(f"{name}/bias", bias, bias_scales, 0),
    ]


def to_tflite(layers: list[Layer], calibration: Floats) -> bytes:
    """The network and a softmax. Each tensor's range is the one that it has on `calibration`."""
    writer = Writer()
    x = calibration
    scale, zero_point = 1 / 128, 0
    last = writer.tensor("picture", (1, *x.shape[1:]), scale, zero_point)
    for i, layer in enumerate(layers):
        name = f"{type(layer).__name__.lower()}_{i}"
        x = layer.forward(x)
        inputs = [last]
        if isinstance(layer, Weighted):  # A pool keeps the scale of its input.
            inputs += add_parameters(writer, name, layer, scale)
            scale, zero_point = covering(x)
        last = writer.tensor(name, (1, *x.shape[1:]), scale, zero_point)
        writer.operator(*spell(layer), inputs, last)
    scores = writer.tensor("scores", (1, x.shape[1]), 1 / 256, -128)
    writer.operator(Code.SOFTMAX, schema.SoftmaxOptionsT(beta=1), [last], scores)
    return writer.to_bytes()
