"""Layers with weights, pools and resizes."""

import struct

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import Padding

from .compare import assert_gives, check, random_cases, run_litert
from .net import Net, options

DTYPES = ["float32", "int8", "uint8"]


def activation(net):
    return net.integer(0, 3)  # None, or one of the three ReLUs.


def weights_and_bias(net, x, shape, axis, needs_bias=False):
    """Also the output's type, with a range that clips few sums."""
    channels = shape[axis]
    values = net.values(x.dtype, shape)
    has_bias = needs_bias or net.coin()
    if x.dtype == "float32":
        bias = net.constant(net.values(x.dtype, [channels])) if has_bias else None
        return net.constant(values / 4), bias, (x.dtype, None)
    if x.dtype == "uint8":
        scales, zero_point = net.quantization(x.dtype, 2)
        weights = net.constant(values, (scales, zero_point))
    else:
        scales = net.rng.uniform(0.004, 0.01, net.pick(1, channels))
        weights = net.constant(np.maximum(values, -127), (scales, 0 * scales, axis))
    bias = net.values("int32", [channels]) * 50
    bias = net.constant(bias, (scales * x.scale, 0 * scales)) if has_bias else None
    return weights, bias, (x.dtype, net.quantization(x.dtype, 8 * (values.size / channels) ** 0.5))


def window(net, dilated):
    """Options, a kernel size, and an image size that holds the kernel."""
    kernel = [net.integer(1, 4), net.integer(1, 4)]
    dilations = [net.pick(1, 1, 2, 3) if dilated else 1 for _ in kernel]
    fields = {
        "padding": net.pick(Padding.SAME, Padding.VALID),
        "strideH": net.integer(1, 3),
        "strideW": net.integer(1, 3),
        "fusedActivationFunction": activation(net),
    }
    if dilated:
        fields |= {"dilationHFactor": dilations[0], "dilationWFactor": dilations[1]}
    sizes = [(k - 1) * d + net.integer(1, 7) for k, d in zip(kernel, dilations, strict=True)]
    return fields, kernel, [net.integer(1, 2), *sizes]


def conv_2d(net, dtype):
    fields, kernel, image = window(net, dilated=True)
    groups, depth = net.pick(1, 1, 2, 3), net.integer(1, 9)
    x = net.input(dtype, [*image, groups * depth])
    shape = [groups * net.integer(1, 9), *kernel, depth]
    # LiteRT's CONV_2D insists on a bias.
    weights, bias, like = weights_and_bias(net, x, shape, 0, needs_bias=True)
    return net.apply("CONV_2D", [x, weights, bias], options("Conv2D", **fields), like)


def depthwise_conv_2d(net, dtype):
    fields, kernel, image = window(net, dilated=True)
    channels, multiplier = net.integer(1, 20), net.pick(1, 1, 2, 3)
    x = net.input(dtype, [*image, channels])
    weights, bias, like = weights_and_bias(net, x, [1, *kernel, channels * multiplier], 3, True)
    settings = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
    return net.apply("DEPTHWISE_CONV_2D", [x, weights, bias], settings, like)


def transpose_conv(net, dtype):
    fields, kernel, (batch, *sizes) = window(net, dilated=False)
    strides = fields["strideH"], fields["strideW"]
    reach = kernel if fields["padding"] == Padding.VALID else [1, 1]
    small = [(size - k) // s + 1 for size, k, s in zip(sizes, reach, strides, strict=True)]
    depth, channels = net.integer(1, 9), net.integer(1, 9)
    x = net.input(dtype, [batch, *small, depth])
    weights, bias, like = weights_and_bias(net, x, [channels, *kernel, depth], 0)
    inputs = [net.constant([batch, *sizes, channels]), weights, x] + ([bias] if bias else [])
    return net.apply("TRANSPOSE_CONV", inputs, options("TransposeConv", **fields), like)


def fully_connected(net, dtype):
    shape, keep = [*net.shape(1, 3), net.integer(1, 40)], net.coin()
    x = net.input(dtype, shape)
    depth = int(np.prod(shape[-1 if keep else net.integer(1, len(shape) - 1) :]))
    weights, bias, like = weights_and_bias(net, x, [net.integer(1, 20), depth], 0)
    settings = options("FullyConnected", keepNumDims=keep, fusedActivationFunction=activation(net))
    return net.apply("FULLY_CONNECTED", [x, weights, bias], settings, like)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("case", [conv_2d, depthwise_conv_2d, transpose_conv])
def test_convolution(case, dtype):
    check(case, dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_fully_connected(dtype):
    # We round twice in fixed point, as TensorFlow Lite 2.19 does. LiteRT 2.4 rounds once, from a
    # double, and so differs by a step on about one sum in a thousand.
    check(fully_connected, dtype, steps=1)


def pool(net, name, dtype):
    fields, (height, width), image = window(net, dilated=False)
    settings = options("Pool2D", filterHeight=height, filterWidth=width, **fields)
    return net.apply(name, [net.input(dtype, [*image, net.integer(1, 20)])], settings)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
def test_pool(name, dtype):
    check(pool, name, dtype)


def test_l2_pool():
    check(pool, "L2_POOL_2D", "float32")  # LiteRT has no quantized kernel.


def resize(net, name, table, dtype):
    x = net.input(dtype, [net.integer(1, 2), *(net.integer(1, 9) for _ in range(3))])
    corners, centers = net.pick((False, False), (True, False), (False, True))
    settings = options(table, alignCorners=corners, halfPixelCenters=centers)
    return net.apply(name, [x, net.constant([net.integer(1, 14), net.integer(1, 14)])], settings)


@pytest.mark.parametrize("dtype", DTYPES)
def test_resize_bilinear(dtype):
    check(resize, "RESIZE_BILINEAR", "ResizeBilinear", dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_resize_nearest_neighbor(dtype):
    check(resize, "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor", dtype)


def mediapipe_case(net, is_custom):
    """Convolution2DTransposeBias, or the TRANSPOSE_CONV that does the same."""
    strides, is_same = [net.integer(1, 3), net.integer(1, 3)], net.coin()
    kernel = [stride + net.integer(0, 2) for stride in strides]
    small = [stride * net.integer(1, 3) for stride in strides]
    x = net.input("float32", [1, *small, 3])
    weights, bias, like = weights_and_bias(net, x, [2, *kernel, 3], 0, needs_bias=True)
    if is_custom:
        settings = struct.pack("<3i", 1 if is_same else 2, strides[1], strides[0])
        return net.apply("Convolution2DTransposeBias", [x, weights, bias], settings, like)
    sizes = [
        n * s if is_same else (n - 1) * s + k
        for n, s, k in zip(small, strides, kernel, strict=True)
    ]
    padding = Padding.SAME if is_same else Padding.VALID
    settings = options("TransposeConv", padding=padding, strideH=strides[0], strideW=strides[1])
    inputs = [net.constant([1, *sizes, 2]), weights, x, bias]
    return net.apply("TRANSPOSE_CONV", inputs, settings, like)


@pytest.mark.parametrize("seed", range(8))
def test_mediapipe_transposed_convolution(seed):
    # LiteRT's reference resolver lacks the custom operator. Where the strides divide the input's
    # size, as in MediaPipe's models, it is a TRANSPOSE_CONV.
    custom, builtin = Net(seed), Net(seed)
    custom.output(mediapipe_case(custom, is_custom=True))
    builtin.output(mediapipe_case(builtin, is_custom=False))
    assert_gives(custom, run_litert(builtin))


def test_fused_tanh():
    # LiteRT's kernels skip this activation without a word, so it is applied to their result.
    net = random_cases(conv_2d, "float32")
    for op in net.graph.operators:
        op.builtinOptions.fusedActivationFunction = 0
    expected = [np.tanh(y) for y in run_litert(net)]
    for op in net.graph.operators:
        op.builtinOptions.fusedActivationFunction = 4
    assert_gives(net, expected)
