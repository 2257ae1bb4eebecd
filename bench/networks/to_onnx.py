"""Writes a network with the nodes that PyTorch exports, and quantizes it with ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx_models.inputs import Array, Tensors

from networks.layers import EPSILON, Layer
from networks.weights import Weighted, channels_first

OPSET = 17
IR_VERSION = 8


def has_channels_last(layer: Layer) -> bool:
    """PyTorch's layers of these kinds work on the last axis, so a model permutes around them."""
    return layer.kind in ("dense", "layer_norm") and len(layer.shape) == 4


def window_attributes(layer: Layer) -> dict[str, Any]:
    axes = len(layer.window_shape)
    attributes: dict[str, Any] = {
        "kernel_shape": layer.window_shape,
        "strides": [layer.stride] * axes,
        "pads": [layer.padding] * 2 * axes,
    }
    if layer.kind != "average_pool":
        attributes["dilations"] = [layer.dilation] * axes
    return attributes | ({"ceil_mode": 1} if layer.ceil_mode else {})


class Writer:
    def __init__(self, source: Weighted) -> None:
        self.source = source
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.values = {source.network.input: "input"}
        self.permuted: dict[Layer, str] = {}

    def constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def floats(self, values: Any) -> str:
        return self.constant(np.array(values, np.float32))

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def node(self, layer: Layer, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{layer.name}/{op}"
        if any(node.name == name for node in self.nodes):
            name += f"_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [f"{name}_output"], name, **attributes))
        return f"{name}_output"

    def operand(self, layer: Layer, source: Layer) -> str:
        if has_channels_last(layer) == has_channels_last(source):
            return self.values[source]
        if source not in self.permuted:
            order = [0, 2, 3, 1] if has_channels_last(layer) else [0, 3, 1, 2]
            self.permuted[source] = self.node(source, "Transpose", self.values[source], perm=order)
        return self.permuted[source]

    def parameters(self, layer: Layer) -> tuple[str, str]:
        weights = channels_first(self.source.weights[layer])
        return self.constant(weights), self.constant(self.source.biases[layer])

    def linear(self, layer: Layer, x: str) -> str:
        weights, bias = self.source.weights[layer].T, self.source.biases[layer]
        scale = np.linspace(0.2, 0.6, layer.channels) if layer.layer_scale else 1
        product = self.node(layer, "MatMul", x, self.floats(weights / scale))
        y = self.node(layer, "Add", self.floats(bias / scale), product)
        return self.node(layer, "Mul", self.floats(scale), y) if layer.layer_scale else y

    def batch_norm(self, layer: Layer, x: str) -> str:
        """Any statistics will do, with the scale and shift that make up for them."""
        gain, bias = self.source.weights[layer], self.source.biases[layer]
        mean, variance = np.linspace((-1, 0.5), (1, 2), layer.channels).T
        parameters = (gain * np.sqrt(variance + EPSILON), bias + gain * mean, mean, variance)
        inputs = map(self.floats, parameters)
        return self.node(layer, "BatchNormalization", x, *inputs, epsilon=EPSILON)

    def half(self, layer: Layer, x: str) -> str:
        if layer.index == 0:
            first = self.node(layer, "Split", x, self.integers(*[layer.channels] * 2), axis=1)
            self.nodes[-1].output.append(f"{first}_1")
        return str(self.nodes[-1].output[layer.index])

    def shuffle(self, layer: Layer, x: str) -> str:
        _, height, width, channels = layer.shape
        x = self.node(layer, "Reshape", x, self.integers(1, 2, channels // 2, height, width))
        x = self.node(layer, "Transpose", x, perm=[0, 2, 1, 3, 4])
        return self.node(layer, "Reshape", x, self.integers(1, channels, height, width))

    def operation(self, layer: Layer) -> str:
        inputs = [self.operand(layer, source) for source in layer.inputs]
        window = window_attributes(layer)
        match layer.kind:
            case "conv" | "depthwise":
                group = layer.channels if layer.kind == "depthwise" else 1
                inputs += self.parameters(layer)
                return self.node(layer, "Conv", *inputs, group=group, **window)
            case "transposed_conv":
                weights = self.source.weights[layer].transpose(3, 0, 1, 2)
                inputs += map(self.floats, (weights, self.source.biases[layer]))
                return self.node(layer, "ConvTranspose", *inputs, group=1, **window)
            case "dense" if has_channels_last(layer):
                return self.linear(layer, *inputs)
            case "dense":
                return self.node(layer, "Gemm", *inputs, *self.parameters(layer), transB=1)
            case "max_pool":
                return self.node(layer, "MaxPool", *inputs, **window)
            case "average_pool":
                return self.node(layer, "AveragePool", *inputs, **window)
            case "batch_norm":
                return self.batch_norm(layer, *inputs)
            case "layer_norm":
                inputs += map(self.floats, (self.source.weights[layer], self.source.biases[layer]))
                return self.node(layer, "LayerNormalization", *inputs, axis=-1, epsilon=EPSILON)
            case "concat":
                axis = 1 if layer.axis == -1 else layer.axis + 1
                return self.node(layer, "Concat", *inputs, axis=axis)
            case "half":
                return self.half(layer, *inputs)
            case "shuffle":
                return self.shuffle(layer, *inputs)
            case "upsample":
                inputs += ["", self.floats([1, 1, 2, 2])]
                modes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
                return self.node(layer, "Resize", *inputs, mode="nearest", **modes)
            case "flatten":
                return self.node(layer, "Reshape", *inputs, self.integers(1, layer.channels, -1))
            case "mean":
                mean = self.node(layer, "GlobalAveragePool", *inputs)
                return self.node(layer, "Flatten", mean, axis=1) if len(layer.shape) == 2 else mean
        return self.node(layer, {"add": "Add", "multiply": "Mul"}[layer.kind], *inputs)

    def activation(self, layer: Layer, x: str) -> str:
        match layer.activation:
            case "none":
                return x
            case "relu6":
                return self.node(layer, "Clip", x, self.floats(0), self.floats(6))
            case "gelu":
                erf = self.node(layer, "Erf", self.node(layer, "Div", x, self.floats(2**0.5)))
                twice = self.node(layer, "Mul", x, self.node(layer, "Add", erf, self.floats(1)))
                return self.node(layer, "Mul", twice, self.floats(0.5))
            case "hard_sigmoid":
                return self.node(layer, "HardSigmoid", x, alpha=1 / 6)
            case "silu":
                return self.node(layer, "Mul", x, self.node(layer, "Sigmoid", x))
        ops = {"relu": "Relu", "hard_swish": "HardSwish", "sigmoid": "Sigmoid"}
        return self.node(layer, ops[layer.activation], x)


def port(name: str, example: Array) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(
        name, onnx.TensorProto.FLOAT, channels_first(example).shape
    )


def write_float(source: Weighted, path: Path) -> None:
    writer = Writer(source)
    for layer in source.network.layers[1:]:
        writer.values[layer] = writer.activation(layer, writer.operation(layer))
    writer.nodes[-1].output[0] = "output"
    ports = [port("input", source.samples[0])], [port("output", source.answer)]
    graph = helper.make_graph(writer.nodes, "main_graph", *ports, writer.constants)
    opsets = [helper.make_opsetid("", OPSET)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION), path)


class Samples:
    """A `CalibrationDataReader`."""

    def __init__(self, source: Weighted) -> None:
        self._feeds = ({"input": channels_first(sample)} for sample in source.samples)

    def get_next(self) -> Tensors | None:
        return next(self._feeds, None)


def write_int8(source: Weighted, path: Path, **options: Any) -> None:
    """QDQ with uint8 activations, which ONNX Runtime and OpenVINO turn into integer kernels."""
    from onnxruntime import quantization

    write_float(source, path)
    quantization.quantize_static(
        path,
        path,
        Samples(source),
        quant_format=quantization.QuantFormat.QDQ,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
        per_channel=True,
        **options,
    )


def write_int8_for_openvino(source: Weighted, path: Path) -> None:
    """With no rounding between a product and its activation, so that it can fuse the two."""
    products = ["Conv", "Gemm"]
    write_int8(
        source,
        path,
        op_types_to_quantize=[*products, "Add", "GlobalAveragePool", "MaxPool"],
        extra_options={"OpTypesToExcludeOutputQuantization": products},
    )
