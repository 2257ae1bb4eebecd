"""The description of a network: its layers and their shapes, without weights."""

import math
from dataclasses import dataclass
from typing import Any, Literal

Shape = tuple[int, ...]  # (1, height, width, channels), (1, length, channels) or (rows, channels).
Kind = Literal[
    "input",
    "conv",
    "depthwise",
    "transposed_conv",
    "dense",
    "batch_norm",
    "layer_norm",
    "max_pool",
    "average_pool",
    "mean",
    "add",
    "multiply",
    "concat",
    "half",
    "shuffle",
    "upsample",
    "flatten",
]
Activation = Literal[
    "none", "relu", "relu6", "hard_swish", "hard_sigmoid", "silu", "sigmoid", "gelu"
]

NORMS = ("batch_norm", "layer_norm")
EPSILON = 1e-5


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    kind: Kind
    inputs: tuple["Layer", ...]
    shape: Shape
    activation: Activation = "none"
    window: int = 1
    stride: int = 1
    spread: float = 1  # The standard deviation that the weights give it, before the activation.
    dilation: int = 1
    ceil_mode: bool = False  # There is no padding, and the last window hangs over the edge.
    layer_scale: bool = False  # PyTorch keeps a factor for each channel apart from the weights.
    axis: int = -1  # Of a concat.
    index: int = 0  # Which half.

    @property
    def channels(self) -> int:
        return self.shape[-1]

    @property
    def padding(self) -> int:
        """On each side, as in PyTorch. Even windows tile their input."""
        return 0 if self.ceil_mode or self.window % 2 == 0 else self.dilation * (self.window // 2)

    @property
    def window_shape(self) -> Shape:
        return (self.window,) * (len(self.shape) - 2)

    @property
    def weight_shape(self) -> Shape | None:
        """Output channels first and input channels last."""
        match self.kind:
            case "conv" | "transposed_conv":
                return self.channels, *self.window_shape, self.inputs[0].channels
            case "depthwise":
                return self.channels, *self.window_shape, 1
            case "dense":
                return self.channels, self.inputs[0].channels
            case "batch_norm" | "layer_norm":
                return (self.channels,)
        return None

    @property
    def multiply_adds(self) -> int:
        if not self.weight_shape or self.kind in NORMS:
            return 0
        places = self.inputs[0] if self.kind == "transposed_conv" else self
        return math.prod(places.shape[:-1]) * math.prod(self.weight_shape)


class Network:
    """Layers in the order in which they run. The first is the input and the last the output."""

    def __init__(self, input_shape: Shape) -> None:
        self.layers = [Layer("input", "input", (), input_shape)]

    @property
    def input(self) -> Layer:
        return self.layers[0]

    @property
    def output(self) -> Layer:
        return self.layers[-1]

    def multiply_adds(self) -> int:
        return sum(layer.multiply_adds for layer in self.layers)

    def readers(self, source: Layer) -> list[Layer]:
        return [layer for layer in self.layers if source in layer.inputs]

    def conv(
        self,
        x: Layer,
        channels: int,
        window: int = 1,
        stride: int = 1,
        activation: Activation = "none",
        **details: Any,
    ) -> Layer:
        shape = _strided(x, stride, channels)
        return self._append("conv", (x,), shape, activation, window, stride, **details)

    def depthwise(self, x: Layer, window: int, stride: int, activation: Activation) -> Layer:
        shape = _strided(x, stride, x.channels)
        return self._append("depthwise", (x,), shape, activation, window, stride)

    def transposed_conv(self, x: Layer, channels: int) -> Layer:
        return self._append("transposed_conv", (x,), _doubled(x, channels), window=2, stride=2)

    def dense(
        self, x: Layer, channels: int, activation: Activation = "none", **details: Any
    ) -> Layer:
        return self._append("dense", (x,), (*x.shape[:-1], channels), activation, **details)

    def batch_norm(self, x: Layer, activation: Activation) -> Layer:
        """One that follows no convolution of its own, and so cannot be folded."""
        return self._append("batch_norm", (x,), x.shape, activation)

    def layer_norm(self, x: Layer) -> Layer:
        return self._append("layer_norm", (x,), x.shape)

    def max_pool(self, x: Layer, window: int, stride: int, *, ceil_mode: bool = False) -> Layer:
        """With a stride and padding, only for values that are not negative: TFLite pads with 0."""
        shape = _strided(x, stride, x.channels)
        return self._append("max_pool", (x,), shape, "none", window, stride, ceil_mode=ceil_mode)

    def average_pool(self, x: Layer) -> Layer:
        return self._append("average_pool", (x,), _strided(x, 2, x.channels), window=2, stride=2)

    def mean(self, x: Layer, *, keep_axes: bool = False) -> Layer:
        return self._append("mean", (x,), (1, 1, 1, x.channels) if keep_axes else (1, x.channels))

    def add(self, x: Layer, y: Layer, activation: Activation = "none") -> Layer:
        return self._append("add", (x, y), x.shape, activation)

    def multiply(self, x: Layer, gate: Layer) -> Layer:
        return self._append("multiply", (x, gate), x.shape)

    def concat(self, *parts: Layer, axis: int = -1) -> Layer:
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self._append("concat", parts, tuple(shape), axis=axis)

    def halves(self, x: Layer) -> list[Layer]:
        shape = (*x.shape[:-1], x.channels // 2)
        return [self._append("half", (x,), shape, index=index) for index in range(2)]

    def shuffle(self, x: Layer) -> Layer:
        """Interleaves the two halves of the channels."""
        return self._append("shuffle", (x,), x.shape)

    def upsample(self, x: Layer) -> Layer:
        return self._append("upsample", (x,), _doubled(x, x.channels))

    def flatten(self, x: Layer) -> Layer:
        """Puts the pixels in one row."""
        return self._append("flatten", (x,), (1, math.prod(x.shape[:-1]), x.channels))

    def _append(
        self,
        kind: Kind,
        inputs: tuple[Layer, ...],
        shape: Shape,
        activation: Activation = "none",
        window: int = 1,
        stride: int = 1,
        **details: Any,
    ) -> Layer:
        name = f"{kind}_{len(self.layers)}"
        self.layers.append(Layer(name, kind, inputs, shape, activation, window, stride, **details))
        return self.output


def _strided(x: Layer, stride: int, channels: int) -> Shape:
    return 1, *(math.ceil(size / stride) for size in x.shape[1:-1]), channels


def _doubled(x: Layer, channels: int) -> Shape:
    return 1, *(2 * size for size in x.shape[1:-1]), channels
