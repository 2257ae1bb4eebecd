import itertools

import numpy as np

from ..client import Operand
from ..registry import FLOATS, LAYOUTS, REALS, activate, case, in_layout, quantized
from .windows import EXPLICIT, PADDINGS, STRIDES, pads_for, window_inputs, windows


def with_each_filter(operation, **choices):
    def register(build):
        case(operation, REALS, scales=["one"], **choices)(build)
        return case(operation, "uint8 int8", scales=["per_channel"], **choices)(build)

    return register


def weights_and_bias(draw, x, shape, scales="one", axis=0):
    """The two operands, and the real values of the bias."""
    bias = draw.rng.uniform(-1, 1, shape[axis])
    if scales == "per_channel":
        weights = draw.channels(*shape, axis=axis)
        step = x.scale * weights.channel_scales.astype(float)
        bias = Operand("int32", np.round(bias / step))
        return weights, bias, bias.stored * step
    weights = draw.tensor(*shape, low=-0.8, high=1)
    step = x.scale * weights.scale
    bias = quantized("int32", bias, step) if draw.is_quantized else draw.fitting(bias)
    return weights, bias, bias.real


def convolve(image, filters, groups, padding, dilations):
    taps = windows(image, filters.shape[1:3], padding, dilations)
    parts = zip(np.split(taps, groups, 3), np.split(filters, groups), strict=True)
    return np.concatenate([np.einsum("bhwcij,oijc->bhwo", *part) for part in parts], -1)


def finish(draw, inputs, real, tail):
    """Adds an activation and what may follow it."""
    activation = int(draw.rng.integers(4))
    flags = {"unsaid": [], "nhwc": [False], "nchw": [True], "dilated": [False, 3, 2]}[tail]
    return in_layout(tail, [*inputs, activation, *flags], draw.fitting(activate(real, activation)))


TAILS = [*LAYOUTS, "unsaid", "dilated"]


@with_each_filter("CONV_2D", padding=PADDINGS, tail=TAILS)
def convolution(draw, scales, padding, tail):
    x = draw.tensor(2, 8, 7, 3)
    weights, bias, real_bias = weights_and_bias(draw, x, (4, 3, 2, 3), scales)
    sums = convolve(x.real, weights.real, 1, padding, (2, 3) if tail == "dilated" else (1, 1))
    return finish(draw, [x, weights, bias, *window_inputs(padding)], sums + real_bias, tail)


@with_each_filter("DEPTHWISE_CONV_2D", padding=PADDINGS, tail=TAILS)
def depthwise_convolution(draw, scales, padding, tail):
    x = draw.tensor(2, 8, 7, 3)
    weights, bias, real_bias = weights_and_bias(draw, x, (1, 3, 2, 6), scales, axis=3)
    taps = windows(x.real.repeat(2, -1), (3, 2), padding, (2, 3) if tail == "dilated" else (1, 1))
    sums = np.einsum("bhwcij,ijc->bhwc", taps, weights.real[0])
    return finish(draw, [x, weights, bias, *window_inputs(padding), 2], sums + real_bias, tail)


@with_each_filter("GROUPED_CONV_2D", padding=PADDINGS, layout=LAYOUTS)
def grouped_convolution(draw, scales, padding, layout):
    x = draw.tensor(2, 8, 7, 6)
    weights, bias, real_bias = weights_and_bias(draw, x, (4, 3, 2, 3), scales)
    sums = convolve(x.real, weights.real, 2, padding, (1, 1))
    return finish(draw, [x, weights, bias, *window_inputs(padding), 2], sums + real_bias, layout)


@with_each_filter("TRANSPOSE_CONV_2D", padding=PADDINGS, layout=LAYOUTS)
def transposed_convolution(draw, scales, padding, layout):
    """The kernel is higher than its stride, and narrower."""
    x, kernel = draw.tensor(2, 4, 3, 3), (5, 2)
    weights, bias, real_bias = weights_and_bias(draw, x, (4, *kernel, 3), scales)
    sums = np.zeros((2, 11, 9, 4))
    for row, column in itertools.product(*map(range, kernel)):
        spread = sums[:, row :: STRIDES[0], column :: STRIDES[1]]
        spread[:, :4, :3] += x.real @ weights.real[:, row, column].T
    height, width = {
        "explicit": np.subtract((11, 8), np.sum(EXPLICIT, 1)),
        "same": (7, 9),
        "valid": (11, 8),
    }[padding]
    (top, _), (left, _) = pads_for(padding, (height, width), kernel)
    shape = [2, 4, height, width] if layout == "nchw" else [2, height, width, 4]
    inputs = [
        x,
        weights,
        bias,
        *([] if padding == "explicit" else [shape]),
        *window_inputs(padding),
    ]
    return finish(
        draw, inputs, sums[:, top : top + height, left : left + width] + real_bias, layout
    )


@case("FULLY_CONNECTED", REALS, shape=[(3, 8), (2, 3, 2, 2)])
def fully_connected(draw, shape):
    x = draw.tensor(*shape)
    weights, bias, real_bias = weights_and_bias(draw, x, (5, 8))
    sums = x.real.reshape(-1, 8) @ weights.real.T + real_bias
    return [x, weights, bias, 1], [draw.fitting(activate(sums, 1))]


ADJOINTS = [(), (False, False), (True, False), (False, True), (True, True)]


@case("BATCH_MATMUL", f"{FLOATS} int8", adjoints=ADJOINTS)
@case("BATCH_MATMUL", "int32", steps=0, adjoints=ADJOINTS)
def batch_matmul(draw, adjoints):
    inputs = [draw.tensor(2, 3, 4, 5), draw.tensor(2, 3, 5, 6)]
    product = draw.fitting(inputs[0].real @ inputs[1].real)
    for index in np.flatnonzero(adjoints):
        inputs[index] = inputs[index].holding(inputs[index].stored.mT)
    return [*inputs, *adjoints], [product]
