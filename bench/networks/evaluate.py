"""What each layer computes, in NumPy. It is the answer that no engine had a part in."""

from collections.abc import Callable, Iterator

import numpy as np
from onnx_models.inputs import Array

from networks.layers import EPSILON, Activation, Layer


def gelu(x: Array) -> Array:
    """NumPy has no erf. This is Abramowitz and Stegun's 7.1.26, which is within 1.5e-7."""
    size = np.abs(x)
    t = 1 / (1 + 0.3275911 * 0.5**0.5 * size)
    series = 0.254829592 + t * (
        -0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))
    )
    return np.asarray(np.maximum(x, 0) - size / 2 * t * series * np.exp(-x * x / 2))


ACTIVATIONS: dict[Activation, Callable[[Array], Array]] = {
    "none": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "hard_sigmoid": lambda x: np.clip(x + 3, 0, 6) / 6,
    "hard_swish": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": gelu,
}


def taps(layer: Layer, x: Array, fill: float = 0) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each place in the window, with the input that it meets at every output pixel."""
    sizes = layer.shape[1:-1]
    sides = [(layer.padding, layer.padding + layer.ceil_mode * layer.stride)] * len(sizes)
    padded = np.pad(x, [(0, 0), *sides, (0, 0)], constant_values=fill)
    for place in np.ndindex(layer.window_shape):
        starts = (layer.dilation * offset for offset in place)
        spans = (
            slice(start, start + size * layer.stride, layer.stride)
            for start, size in zip(starts, sizes, strict=True)
        )
        yield place, padded[:, *spans]


def weighted_sums(layer: Layer, x: Array, weights: Array) -> Array:
    match layer.kind:
        case "dense":
            return np.tensordot(x, weights.T, 1)
        case "batch_norm":
            return np.asarray(x * weights)
        case "layer_norm":
            deviation = np.sqrt(x.var(axis=-1, keepdims=True) + EPSILON)
            return np.asarray((x - x.mean(axis=-1, keepdims=True)) / deviation * weights)
        case "transposed_conv":  # Each pixel becomes a tile of its own.
            tiles = np.einsum("nyxi,orci->nyrxco", x, weights, optimize=True)
            return np.asarray(tiles.reshape(-1, *layer.shape[1:]))
    total = np.zeros((len(x), *layer.shape[1:]), np.float32)
    for place, pixels in taps(layer, x):
        tap = np.moveaxis(weights, 0, -2)[place]
        total += pixels * tap[:, 0] if layer.kind == "depthwise" else np.tensordot(pixels, tap.T, 1)
    return total


def without_weights(layer: Layer, inputs: list[Array]) -> Array:
    """The result before the activation."""
    x = inputs[0]
    match layer.kind:
        case "max_pool":
            return np.asarray(np.max([pixels for _, pixels in taps(layer, x, -np.inf)], axis=0))
        case "average_pool":
            return np.asarray(np.mean([pixels for _, pixels in taps(layer, x)], axis=0))
        case "mean":
            return np.asarray(x.mean(axis=(1, 2), keepdims=len(layer.shape) == x.ndim))
        case "add":
            return np.asarray(x + inputs[1])
        case "multiply":
            return np.asarray(x * inputs[1])
        case "concat":
            return np.concatenate(inputs, layer.axis)
        case "half":
            return np.split(x, 2, axis=-1)[layer.index]
        case "shuffle":
            return np.stack(np.split(x, 2, axis=-1), axis=-1).reshape(x.shape)
        case "upsample":
            return x.repeat(2, axis=1).repeat(2, axis=2)
        case "flatten":
            return x.reshape(-1, *layer.shape[1:])
    raise ValueError(f"{layer.name} has weights")
