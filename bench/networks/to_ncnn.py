"""Writes a network as the .param and .bin files that ncnn's optimizer and quantizer would give."""

import math
import struct
from pathlib import Path

import numpy as np

from networks.layers import EPSILON, Activation, Layer
from networks.weights import Weighted, channels_first

Field = int | float | list[int] | list[float]
Fields = dict[int, Field]
Step = tuple[str, Fields]

MAGIC = 7767517
FLOAT32_TAG = struct.pack("<I", 0)
INT8_TAG = struct.pack("<I", 0x000D4B38)
FIRST_ARRAY_KEY = -23300
EQUAL_SHARE = -233
TO_CHANNELS_LAST, TO_CHANNELS_FIRST = 3, 4
HARD_SLOPE_AND_OFFSET = [1 / 6, 0.5]
FUSED: dict[Activation, Fields] = {
    "relu": {9: 1},
    "relu6": {9: 3, 10: [0.0, 6.0]},
    "sigmoid": {9: 4},
    "hard_swish": {9: 6, 10: HARD_SLOPE_AND_OFFSET},
}
SEPARATE: dict[Activation, Step] = {
    "relu": ("ReLU", {}),
    "gelu": ("GELU", {}),
    "silu": ("Swish", {}),
    "hard_sigmoid": ("HardSigmoid", dict(enumerate(HARD_SLOPE_AND_OFFSET))),
}


def is_convolution(layer: Layer) -> bool:
    """After a global pooling, ncnn wants an InnerProduct in a convolution's place."""
    if layer.kind == "dense":  # On pixels, it spares the permutes and reshapes that pnnx leaves.
        return len(layer.shape) == 4
    return layer.kind in ("conv", "depthwise") and layer.shape[1:3] != (1, 1)


def field_text(key: int, value: Field) -> str:
    def number(x: float) -> str:
        return f"{x:e}" if isinstance(x, float) else str(x)

    if isinstance(value, list):
        return f"{FIRST_ARRAY_KEY - key}={len(value)}," + ",".join(map(number, value))
    return f"{key}={number(value)}"


def window_fields(layer: Layer) -> Fields:
    """A 1-D convolution becomes one of height 1, which takes half the time of Convolution1D."""
    fields: Fields = {1: layer.window, 2: layer.dilation, 3: layer.stride, 4: layer.padding}
    return fields | ({11: 1, 12: 1, 13: 1, 14: 0} if len(layer.shape) == 3 else {})


class Writer:
    def __init__(self, source: Weighted, *, int8: bool) -> None:
        self.source = source
        self.int8 = int8
        self.lines: list[str] = []
        self.blobs = 0
        self.data = bytearray()
        self.unread: dict[Layer, list[str]] = {}  # A blob has one reader, so a Split makes copies.

    def line(self, op: str, inputs: list[str], outputs: list[str], fields: Fields) -> None:
        words = [op, outputs[0], str(len(inputs)), str(len(outputs)), *inputs, *outputs]
        self.lines.append(" ".join(words + [field_text(*field) for field in fields.items()]))
        self.blobs += len(outputs)

    def scale(self, layer: Layer) -> bytes:
        """Activations are symmetric about zero."""
        return struct.pack("<f", 127 / max(map(abs, self.source.ranges[layer])))

    def stays_int8(self, layer: Layer) -> bool:
        """Only from one convolution to others. All else reads floats."""
        readers = self.source.network.readers(layer)
        fuses = layer.activation == "none" or layer.activation in FUSED
        return bool(readers) and fuses and all(map(is_convolution, [layer, *readers]))

    def parameters(self, layer: Layer) -> Fields:
        """Stores the weights, and returns the field that says which scales follow them."""
        bias = self.source.biases[layer].tobytes()
        if not self.int8:
            self.data += FLOAT32_TAG + channels_first(self.source.weights[layer]).tobytes() + bias
            return {}
        weights, steps = self.source.int8_weights(layer)
        self.data += INT8_TAG + channels_first(weights).tobytes() + bytes(-weights.size % 4) + bias
        self.data += (1 / steps).astype(np.float32).tobytes() + self.scale(layer.inputs[0])
        if not self.stays_int8(layer):
            return {8: 1}
        self.data += self.scale(layer)
        return {8: 101}

    def gemm_fields(self, layer: Layer) -> Fields:
        """For many rows it is far faster than InnerProduct. Its weights have one scale in all."""
        weights, bias = (
            self.source.weights[layer],
            FLOAT32_TAG + self.source.biases[layer].tobytes(),
        )
        if self.int8:
            scale = np.float32(127) / np.abs(weights).max()
            stored = np.rint(weights * scale).astype(np.int8).tobytes() + bytes(-weights.size % 4)
            self.data += INT8_TAG + stored + bias + scale.tobytes()
        else:
            self.data += FLOAT32_TAG + weights.tobytes() + bias
        return {3: 1, 5: 1, 6: 1, 8: layer.channels, 9: weights.shape[1], 10: 4, 18: 2 * self.int8}

    def norm(self, layer: Layer) -> Step:
        gain, bias = self.source.weights[layer], self.source.biases[layer]
        if layer.kind == "layer_norm":
            self.data += gain.tobytes() + bias.tobytes()
            return "LayerNorm", {0: layer.channels, 1: EPSILON, 2: 1}
        mean, variance = np.zeros_like(gain), np.ones_like(gain)
        self.data += np.stack([gain, mean, variance, bias]).tobytes()
        return "BatchNorm", {0: layer.channels}

    def operation(self, layer: Layer) -> Step:
        size = math.prod(layer.weight_shape or ())
        match layer.kind:
            case "input":
                return "Input", {}
            case "conv" | "depthwise" | "dense" if is_convolution(layer):
                fields = {0: layer.channels, 5: 1, 6: size} | window_fields(layer)
                fields |= self.parameters(layer)
                if layer.kind != "depthwise":
                    return "Convolution", fields
                return "ConvolutionDepthWise", fields | {7: layer.channels}
            case "dense" if layer.shape[0] > 1:
                return "Gemm", self.gemm_fields(layer)
            case "conv" | "dense":
                return "InnerProduct", {0: layer.channels, 1: 1, 2: size} | self.parameters(layer)
            case "transposed_conv":
                fields = {0: layer.channels, 5: 1, 6: size} | window_fields(layer)
                return "Deconvolution", fields | self.parameters(layer)
            case "batch_norm" | "layer_norm":
                return self.norm(layer)
            case "max_pool" | "average_pool":
                fields = {0: int(layer.kind == "average_pool"), 1: layer.window, 2: layer.stride}
                return "Pooling", fields | {3: layer.padding, 5: int(not layer.ceil_mode)}
            case "concat":
                return "Concat", {0: max(layer.axis, 0)}
            case "half":
                return "Slice", {0: [EQUAL_SHARE] * 2}
            case "shuffle":
                return "ShuffleChannel", {0: 2}
            case "upsample":
                return "Interp", {0: 1, 1: 2.0, 2: 2.0}
            case "flatten":
                return "Reshape", {0: layer.shape[1], 1: layer.channels}
            case "mean":
                return "Pooling", {0: 1, 4: 1}
        return "BinaryOp", {0: 0 if layer.kind == "add" else 2}

    def steps(self, layer: Layer) -> list[Step]:
        steps = [self.operation(layer)]
        if layer.kind == "input" and len(layer.shape) == 3:
            steps.append(("Reshape", {0: layer.shape[1], 1: 1, 2: layer.channels}))
        if layer.kind == "layer_norm" and len(layer.shape) == 4:
            steps.insert(0, ("Permute", {0: TO_CHANNELS_LAST}))
            steps.append(("Permute", {0: TO_CHANNELS_FIRST}))
        if layer.multiply_adds and layer.activation in FUSED:
            steps[0][1].update(FUSED[layer.activation])
        elif layer.activation != "none":
            steps.append(SEPARATE[layer.activation])
        return steps

    def append(self, layer: Layer) -> None:
        if layer.kind == "half" and layer.index == 1:  # The first half's Slice gave it.
            self.offer(layer, [f"{layer.inputs[0].name}/second_half"])
            return
        blobs = [self.unread[source].pop() for source in layer.inputs]
        second = [f"{layer.inputs[0].name}/second_half"] if layer.kind == "half" else []
        for index, (op, fields) in enumerate(self.steps(layer)):
            result = f"{layer.name}/{op}_{index}"
            self.line(op, blobs, [result, *second], fields)
            blobs = [result]
        self.offer(layer, blobs)

    def offer(self, layer: Layer, blobs: list[str]) -> None:
        if (readers := sum(each.index == 0 for each in self.source.network.readers(layer))) > 1:
            copies = [f"{layer.name}/{copy}" for copy in range(readers)]
            self.line("Split", blobs, copies, {})
            blobs = copies
        self.unread[layer] = blobs


def write(source: Weighted, path: Path, *, int8: bool) -> None:
    """`path` is the .param file. The .bin goes beside it."""
    writer = Writer(source, int8=int8)
    for layer in source.network.layers:
        writer.append(layer)
    path.with_suffix(".bin").write_bytes(writer.data)
    path.write_text(
        "\n".join([str(MAGIC), f"{len(writer.lines)} {writer.blobs}", *writer.lines, ""])
    )
