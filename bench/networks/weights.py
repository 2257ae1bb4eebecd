"""Draws a network's weights, and scales them on sample inputs as a batch norm would."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from onnx_models.inputs import Array, blotches

from networks.evaluate import ACTIVATIONS, weighted_sums, without_weights
from networks.layers import Layer, Network

Range = tuple[float, float]
Draw = Callable[[Layer, Array], tuple[Array, Array]]  # From a layer's input, its weights and bias.

SAMPLES = 4
# Random layers that are centred on their rectifier's bend amplify rounding errors, by 1.2 each.
# This far above it they hardly do, and a sixth of the values are still cut off.
RECTIFIER_SHIFT = 1.0


@dataclass
class Weighted:
    """A network with its weights, and what a float run on the samples showed."""

    network: Network
    samples: list[Array]
    answer: Array = field(init=False)  # To the first sample.
    weights: dict[Layer, Array] = field(default_factory=dict)
    biases: dict[Layer, Array] = field(default_factory=dict)
    ranges_before_activation: dict[Layer, Range] = field(default_factory=dict)
    ranges: dict[Layer, Range] = field(default_factory=dict)

    def int8_weights(self, layer: Layer) -> tuple[Array, Array]:
        """The weights, with each output channel's largest at 127, and each channel's step."""
        weights = self.weights[layer]
        steps = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) / 127
        return np.rint(weights / steps).astype(np.int8), steps.ravel()


def channels_first(array: Array) -> Array:
    return np.ascontiguousarray(np.moveaxis(array, -1, 1))


def range_of(values: Array) -> Range:
    return float(values.min()), float(values.max())


def run_and_weigh(network: Network, samples: list[Array], draw: Draw) -> Weighted:
    result = Weighted(network, samples)
    live = {network.input: np.concatenate(samples)}
    result.ranges[network.input] = range_of(live[network.input])
    for layer in network.layers[1:]:
        inputs = [live[source] for source in layer.inputs]
        if layer.weight_shape:
            weights, bias = result.weights[layer], result.biases[layer] = draw(layer, inputs[0])
            sums = weighted_sums(layer, inputs[0], weights) + bias
        else:
            sums = without_weights(layer, inputs)
        live[layer] = ACTIVATIONS[layer.activation](sums)
        result.ranges_before_activation[layer] = range_of(sums)
        result.ranges[layer] = range_of(live[layer])
        for source in layer.inputs:
            if network.readers(source)[-1] is layer:
                del live[source]
    result.answer = live[network.output][: network.output.shape[0]]
    return result


def with_random_weights(network: Network) -> Weighted:
    random = np.random.default_rng(0)

    def draw(layer: Layer, x: Array) -> tuple[Array, Array]:
        assert layer.weight_shape
        if layer.kind == "layer_norm":
            gain = random.uniform(0.5, 1.5, layer.channels)
            bias = random.normal(0, 0.2, layer.channels)
            return gain.astype(np.float32), bias.astype(np.float32)
        # Uniform, so that as int8 they fill the range and do not only touch its ends.
        weights = 2 * random.random(layer.weight_shape, np.float32) - 1
        if layer.kind == "batch_norm":
            weights += 2  # A gain is positive.
        sums = weighted_sums(layer, x, weights).reshape(-1, layer.channels)
        mean = sums.mean(axis=0)
        if len(sums) > SAMPLES:
            deviation = sums.std(axis=0) + sums.std() / 20
        else:  # After a pooling there are too few values for a channel to have its own.
            deviation = (sums - mean if layer.kind == "dense" else sums).std(keepdims=True)[0]
        gain = layer.spread / deviation
        shift = 0 if layer.activation in ("none", "sigmoid", "hard_sigmoid") else RECTIFIER_SHIFT
        bias = random.normal(shift, layer.spread / 5, layer.channels) - gain * mean
        return (weights.T * gain).T.copy(), bias.astype(np.float32)

    shape = network.input.shape
    if len(shape) == 2:
        return run_and_weigh(network, [2 * random.random(shape, np.float32) - 1], draw)
    if len(shape) == 3:
        _, length, bands = shape
        sounds = [blotches(1, 1, length, bands, seed)[0] for seed in range(SAMPLES)]
        return run_and_weigh(network, sounds, draw)
    _, height, width, channels = shape
    pictures = [blotches(1, channels, height, width, seed) for seed in range(SAMPLES)]
    return run_and_weigh(network, [x.transpose(0, 2, 3, 1).copy() for x in pictures], draw)


def saturation_probe() -> Weighted:
    """A convolution in which, as uint8 by int8, every pair of products overflows 16 bits."""
    random = np.random.default_rng(0)
    network = Network((1, 16, 16, 64))
    network.conv(network.input, 64)
    weights = random.uniform(0.85, 1, (64, 1, 1, 64)).astype(np.float32)
    weights[1::2] *= -1
    sample = random.uniform(0.85, 1, network.input.shape).astype(np.float32)
    return run_and_weigh(network, [sample], lambda *_: (weights, np.zeros(64, np.float32)))
