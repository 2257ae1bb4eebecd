import numpy as np

from ..network import QUANTIZED, Tensor
from ..registry import EIGHT_BITS, Known, covers
from .shapes import channels_last, in_layout, laid_out

# Release 20.08 cannot load constants of Int8, so test_models.py takes those from its TFLite parser.
ELEMENTS = "Float32 Float16 Uint8 Int16"
PADS = {"left": 1, "right": 2, "top": 3, "bottom": 0}
WINDOW = {**PADS, "stride_x": 2, "stride_y": 1, "dilation_x": 1, "dilation_y": 2}


def bias_for(net, x, weights, count):
    if x.element not in QUANTIZED:
        return net.draw(count)
    scale = (np.float32(weights.scale) * np.float32(x.scale)).tolist()
    return net.draw(count, low=-1, high=1, like=Tensor((), "Int32", scale))


def weights_for(net, shape, scales=0):
    """With `scales`, that many of them along axis 0."""
    if not scales:
        return net.draw(*shape, low=-1, high=1)
    steps = net.draw(*shape, low=-127, high=127, like=Tensor((), "SymmetricInt8")).values
    return Tensor(shape, "SymmetricInt8", [0.002 * (i + 1) for i in range(scales)], values=steps)


def constants(net, x, shape, count, mode):
    weights = weights_for(net, shape, count if "PerChannel" in mode else 0)
    if "NoBias" in mode:
        return {"weights": weights}
    return {"weights": weights, "bias": bias_for(net, x, weights, count), "has_bias": True}


@covers("Convolution2d", ELEMENTS, "NHWC NCHW NHWC/NoBias")
@covers("Convolution2d", "Uint8 Int8", "NHWC/PerChannel NCHW/PerChannel")
def convolution(net, layer, mode):
    layout = mode[:4]
    x = net.input(*laid_out(layout, 2, 5, 6, 3))
    held = constants(net, x, laid_out(layout, 4, 2, 3, 3), 4, mode)
    y = net.type(*laid_out(layout, 2, 6, 4, 4), reach=8)
    return net.add(layer, [x], y, layout=layout, **WINDOW, **held)


@covers("DepthwiseConvolution2d", ELEMENTS, "NHWC NCHW NHWC/NoBias")
@covers("DepthwiseConvolution2d", "Uint8 Int8", "NHWC/PerChannel NHWC/PerChannel/Single")
def depthwise(net, layer, mode):
    layout, multiplier = mode[:4], 1 if "Single" in mode else 2
    x = net.input(*laid_out(layout, 2, 5, 6, 3))
    held = constants(net, x, (multiplier, 3, 2, 3), 3 * multiplier, mode)
    y = net.type(*laid_out(layout, 2, 6, 4, 3 * multiplier), reach=8)
    return net.add(layer, [x], y, layout=layout, **WINDOW, **held)


@covers("TransposeConvolution2d", ELEMENTS, "NHWC NCHW NHWC/NoBias")
def transposed_convolution(net, layer, mode):
    """Release 20.08 divides the channels by the size of the batch."""
    layout = mode[:4]
    x = net.input(*laid_out(layout, 1, 4, 3, 3))
    held = constants(net, x, laid_out(layout, 2, 4, 3, 3), 2, mode)
    y = net.type(*laid_out(layout, 1, 7, 6, 2), reach=8)
    return net.add(layer, [x], y, layout=layout, stride_x=3, stride_y=2, **PADS, **held)


@covers("FullyConnected", ELEMENTS, "Plain Transposed Image/NoBias")
def fully_connected(net, layer, mode):
    x = net.input(2, 3, 1, 2) if "Image" in mode else net.input(2, 6)
    held = constants(net, x, (5, 6) if mode == "Transposed" else (6, 5), 5, mode)
    return net.add(layer, [x], net.type(2, 5, reach=8), transposed=mode == "Transposed", **held)


@covers("FullyConnected", EIGHT_BITS, "Computed")
def computed_weights(net, layer, _):
    x, weights = net.input(2, 6), net.input(6, 5, low=-1, high=1)
    bias = net.constant(bias_for(net, x, weights, 5))
    y = net.add(
        layer, [x, weights, bias], net.type(2, 5, reach=8), has_bias=True, constant_weights=False
    )
    return Known(y, [x.real @ weights.real + bias.real])


@covers("BatchMatMul", "Float32 Float16 Uint8 Int8", "Plain X Y XY")
def batch_mat_mul(net, layer, mode):
    x = net.input(2, 1, *((4, 3) if "X" in mode else (3, 4)))
    y = net.input(3, *((5, 4) if "Y" in mode else (4, 5)))
    real = (x.real.mT if "X" in mode else x.real) @ (y.real.mT if "Y" in mode else y.real)
    flags = {"transpose_x": "X" in mode, "transpose_y": "Y" in mode}
    return Known(net.add(layer, [x, y], net.type(*real.shape, reach=12), **flags), [real])


@covers("BatchMatMul", "Float32", "NHWC")
def batch_mat_mul_of_images(net, layer, mode):
    x, y = net.input(2, 3, 4, 6), net.input(2, 4, 5, 6)
    real = np.einsum("nikc,nkjc->nijc", x.real, y.real)
    return Known(
        net.add(layer, [x, y], net.type(*real.shape), layout_x=mode, layout_y=mode), [real]
    )


@covers("Convolution3d", EIGHT_BITS, "NDHWC NCDHW")
def convolution_3d(net, layer, mode):
    x = net.input(*laid_out(mode, 1, 9, 5, 6, 2))
    weights = net.constant(weights_for(net, (2, 2, 3, 2, 4)))
    bias = net.constant(bias_for(net, x, weights, 4))
    padded = np.pad(channels_last(mode, x.real), [(0, 0), (2, 1), (3, 0), (1, 2), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (4, 3, 3), (1, 2, 3))
    taps = windows[:, ::3, :, ::2, :, ::3, ::2, :]
    real = in_layout(mode, np.einsum("nzyxidhw,dhwio->nzyxo", taps, weights.real) + bias.real)
    depth = {"front": 2, "back": 1, "stride_z": 3, "dilation_z": 3}
    y = net.type(*real.shape, reach=10)
    y = net.add(layer, [x, weights, bias], y, has_bias=True, layout=mode, **WINDOW, **depth)
    return Known(y, [real])
