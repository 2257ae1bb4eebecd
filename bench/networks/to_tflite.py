"""Writes a network with the operators that TensorFlow's converter gives a Keras model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from onnx_models.inputs import Array

from networks.layers import EPSILON, Layer, Shape
from networks.weights import Range, Weighted

FUSED = {"relu": schema.ActivationFunctionType.RELU, "relu6": schema.ActivationFunctionType.RELU6}
LAST_BYTE_CODE = schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES
LOGISTIC_RANGE = (0, 255 / 256)  # The specification fixes its step at 1/256.


@dataclass(frozen=True)
class Tensor:
    index: int
    shape: Shape
    span: Range


def int8_grid(span: Range) -> tuple[float, int]:
    """The step and the zero point that cover the span and zero."""
    low, high = min(span[0], 0), max(span[1], 0)
    step = (high - low) / 255
    return step, round(-128 - low / step)


def options(name: str, **fields: Any) -> Any:
    return getattr(schema, f"{name}OptionsT")(**fields)


class Writer:
    def __init__(self, source: Weighted, *, int8: bool) -> None:
        self.source = source
        self.int8 = int8
        self.graph = schema.SubGraphT(tensors=[], operators=[], name="main")
        self.buffers = [schema.BufferT()]
        self.codes: list[int] = []
        self.values: dict[Layer, Tensor] = {}
        self.is_1d = len(source.network.input.shape) == 3

    def planar(self, shape: Shape) -> Shape:
        """A 1-D network becomes one of height 1, with no reshapes between its layers."""
        return (shape[0], 1, *shape[1:]) if self.is_1d else shape

    def table(self, name: str, dtype: str, shape: Shape, grid: Any = None, axis: int = 0) -> int:
        """`grid` is a step and a zero point, or an array of each."""
        table = schema.TensorT(list(shape), getattr(schema.TensorType, dtype.upper()), name=name)
        if grid:
            table.quantization = schema.QuantizationParametersT(
                scale=np.atleast_1d(grid[0]).astype(np.float32),
                zeroPoint=np.atleast_1d(grid[1]).astype(np.int64),
                quantizedDimension=axis,
            )
        self.graph.tensors.append(table)
        return len(self.graph.tensors) - 1

    def tensor(self, name: str, shape: Shape, span: Range) -> Tensor:
        if self.int8:
            return Tensor(self.table(name, "int8", shape, int8_grid(span)), shape, span)
        return Tensor(self.table(name, "float32", shape), shape, span)

    def constant(self, array: Array, grid: Any = None, axis: int = 0) -> int:
        name = f"constant_{len(self.buffers)}"
        index = self.table(name, array.dtype.name, array.shape, grid, axis)
        self.graph.tensors[index].buffer = len(self.buffers)
        self.buffers.append(AlignedBuffer(array.tobytes()))
        return index

    def integers(self, values: int | Shape) -> int:
        return self.constant(np.array(values, np.int32))

    def positive_scalar(self, value: float) -> int:
        if self.int8:
            return self.constant(np.array(127, np.int8), int8_grid((0, value)))
        return self.constant(np.array(value, np.float32))

    def operator(
        self, layer: Layer, op: str, inputs: list[int], shape: Shape, span: Range, table: Any = None
    ) -> Tensor:
        result = self.tensor(f"{layer.name}/{op}_{len(self.graph.operators)}", shape, span)
        code = getattr(schema.BuiltinOperator, op)
        if code not in self.codes:
            self.codes.append(code)
        operator = schema.OperatorT(self.codes.index(code), inputs, [result.index])
        if table:
            kind = type(table).__name__.removesuffix("T")
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            operator.builtinOptions = table
        self.graph.operators.append(operator)
        return result

    def parameters(self, layer: Layer, x: Tensor) -> list[int]:
        axis = 3 if layer.kind == "depthwise" else 0
        bias = self.source.biases[layer]
        if not self.int8:
            floats = self.source.weights[layer]
            floats = floats.reshape(self.planar(floats.shape)).swapaxes(0, axis)
            return [self.constant(floats), self.constant(bias)]
        weights, steps = self.source.int8_weights(layer)
        bias_steps, zeros = steps * np.float32(int8_grid(x.span)[0]), np.zeros_like(steps)
        return [
            self.constant(weights.swapaxes(0, axis), (steps, zeros), axis),
            self.constant(np.rint(bias / bias_steps).astype(np.int32), (bias_steps, zeros)),
        ]

    def padded(self, layer: Layer, x: Tensor) -> tuple[Tensor, int]:
        """The input and the padding mode. With a stride, SAME would pad unevenly."""
        if layer.stride == 1 or layer.padding == 0:
            return x, schema.Padding.SAME
        sides = np.outer([0, layer.padding, layer.padding, 0], [1, 1]).astype(np.int32)
        shape = tuple((x.shape + sides.sum(axis=1)).tolist())
        inputs = [x.index, self.constant(sides)]
        return self.operator(layer, "PAD", inputs, shape, x.span), schema.Padding.VALID

    def reshaped(self, layer: Layer, x: Tensor, shape: Shape) -> Tensor:
        return self.operator(layer, "RESHAPE", [x.index, self.integers(shape)], shape, x.span)

    def half(self, layer: Layer, x: Tensor) -> Tensor:
        if layer.index == 0:
            inputs, table = [self.integers(3), x.index], options("Split", numSplits=2)
            return self.operator(layer, "SPLIT", inputs, layer.shape, x.span, table)
        second = self.tensor(f"{layer.name}/SPLIT", layer.shape, x.span)
        self.graph.operators[-1].outputs.append(second.index)
        return second

    def shuffle(self, layer: Layer, x: Tensor) -> Tensor:
        *pixels, channels = layer.shape
        x = self.reshaped(layer, x, (*pixels, 2, channels // 2))
        inputs = [x.index, self.integers((0, 1, 2, 4, 3))]
        x = self.operator(layer, "TRANSPOSE", inputs, (*pixels, channels // 2, 2), x.span)
        return self.reshaped(layer, x, layer.shape)

    def layer_norm(self, layer: Layer, x: Tensor) -> Tensor:
        """Only in floats."""
        full, reduced = layer.shape, (*layer.shape[:-1], 1)

        def apply(op: str, shape: Shape, *inputs: int, table: Any = None) -> int:
            return self.operator(layer, op, list(inputs), shape, x.span, table).index

        def mean(index: int) -> int:
            table = options("Reducer", keepDims=True)
            return apply("MEAN", reduced, index, self.integers((len(full) - 1,)), table=table)

        def binary(op: str, shape: Shape, a: int, b: int) -> int:
            return apply(op, shape, a, b, table=options(op.title().replace("_", "")))

        gain, bias = self.parameters(layer, x)
        centre = mean(x.index)
        variance = mean(binary("SQUARED_DIFFERENCE", full, x.index, centre))
        variance = binary("ADD", reduced, variance, self.positive_scalar(EPSILON))
        factor = binary("MUL", full, apply("RSQRT", reduced, variance), gain)
        shift = binary("SUB", full, bias, binary("MUL", full, centre, factor))
        return Tensor(
            binary("ADD", full, binary("MUL", full, x.index, factor), shift), full, x.span
        )

    def operation(self, layer: Layer) -> Tensor:
        """The layer, with its activation if that is one that operators can fuse."""
        x, *others = (self.values[source] for source in layer.inputs)
        match layer.kind:
            case "half":
                return self.half(layer, x)
            case "shuffle":
                return self.shuffle(layer, x)
            case "layer_norm":
                return self.layer_norm(layer, x)
            case "flatten":
                return self.reshaped(layer, x, layer.shape)
        x, padding = self.padded(layer, x)
        inputs = [x.index, *(other.index for other in others)]
        if layer.weight_shape:
            inputs += self.parameters(layer, x)
        is_fused = layer.activation in FUSED
        span = (self.source.ranges if is_fused else self.source.ranges_before_activation)[layer]
        fused = {"fusedActivationFunction": FUSED.get(layer.activation, 0)}
        window = {"padding": padding, "strideH": layer.stride, "strideW": layer.stride}
        match layer.kind:
            case "conv":
                window["dilationHFactor"] = 1 if self.is_1d else layer.dilation
                window["dilationWFactor"] = layer.dilation
                op, table = "CONV_2D", options("Conv2D", **window, **fused)
            case "transposed_conv":
                op, table = "TRANSPOSE_CONV", options("TransposeConv", **window, **fused)
                inputs = [self.integers(layer.shape), inputs[1], inputs[0], inputs[2]]
            case "depthwise":
                op = "DEPTHWISE_CONV_2D"
                table = options("DepthwiseConv2D", depthMultiplier=1, **window, **fused)
            case "dense":
                table = options("FullyConnected", keepNumDims=len(layer.shape) > 2, **fused)
                op = "FULLY_CONNECTED"
            case "batch_norm":
                scaled = self.operator(layer, "MUL", inputs[:2], layer.shape, span, options("Mul"))
                op, table, inputs = "ADD", options("Add", **fused), [scaled.index, inputs[2]]
            case "concat":
                op, table = "CONCATENATION", options("Concatenation", axis=layer.axis)
            case "upsample":
                op = "RESIZE_NEAREST_NEIGHBOR"
                table = options("ResizeNearestNeighbor", halfPixelCenters=True)
                inputs.append(self.integers(layer.shape[1:3]))
            case "max_pool" | "average_pool":
                op, span = f"{layer.kind.upper()}_2D", x.span
                size = {"filterHeight": layer.window, "filterWidth": layer.window}
                table = options("Pool2D", **window, **size)
            case "mean":
                op, table = "MEAN", options("Reducer", keepDims=len(layer.shape) == 4)
                inputs.append(self.integers((1, 2)))
            case "add":
                op, table = "ADD", options("Add", **fused)
            case "multiply":
                op, table = "MUL", options("Mul")
        return self.operator(layer, op, inputs, self.planar(layer.shape), span, table)

    def activation(self, layer: Layer, x: Tensor) -> Tensor:
        span = self.source.ranges[layer]

        def apply(op: str, inputs: list[int], span: Range, table: Any = None) -> Tensor:
            return self.operator(layer, op, inputs, x.shape, span, table)

        match layer.activation:
            case "hard_swish":
                return apply("HARD_SWISH", [x.index], span)
            case "hard_sigmoid":
                add = options("Add", fusedActivationFunction=FUSED["relu6"])
                y = apply("ADD", [x.index, self.positive_scalar(3)], (0, 6 * span[1]), add)
                return apply("MUL", [y.index, self.positive_scalar(1 / 6)], span, options("Mul"))
            case "gelu":
                return apply("GELU", [x.index], span, options("Gelu"))
            case "sigmoid":
                return apply("LOGISTIC", [x.index], LOGISTIC_RANGE)
            case "silu":
                gate = apply("LOGISTIC", [x.index], LOGISTIC_RANGE)
                return apply("MUL", [x.index, gate.index], span, options("Mul"))
        return x


class AlignedBuffer:
    """A `BufferT` that keeps the 16-byte alignment which the schema asks for."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def Pack(self, builder: flatbuffers.Builder) -> Any:  # noqa: N802
        builder.Prep(16, len(self.data))
        return schema.BufferT(np.frombuffer(self.data, np.uint8)).Pack(builder)


def write(source: Weighted, path: Path, *, int8: bool) -> None:
    writer = Writer(source, int8=int8)
    first, *layers = source.network.layers
    x = writer.tensor("input", first.shape, source.ranges[first])
    writer.graph.inputs = [x.index]
    writer.values[first] = writer.reshaped(first, x, writer.planar(x.shape)) if writer.is_1d else x
    for layer in layers:
        y = writer.values[layer] = writer.activation(layer, writer.operation(layer))
    if writer.is_1d:
        y = writer.reshaped(layers[-1], y, layers[-1].shape)
    writer.graph.outputs = [y.index]
    writer.graph.tensors[-1].name = "output"
    codes = [
        schema.OperatorCodeT(min(code, LAST_BYTE_CODE), builtinCode=code) for code in writer.codes
    ]
    model = schema.ModelT(3, codes, [writer.graph], buffers=writer.buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())
