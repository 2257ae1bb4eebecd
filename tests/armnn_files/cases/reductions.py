import numpy as np

from ..network import Tensor
from ..registry import ALL, EIGHT_BITS, FLOATS, Known, covers
from .shapes import laid_out


@covers("Mean", ALL, "Kept Dropped All")
def mean(net, layer, mode):
    shape = {"Kept": (2, 1, 4, 1), "Dropped": (2, 4), "All": (1,)}[mode]
    axes = [] if mode == "All" else [1, 3]
    x, y = net.input(2, 3, 4, 5), net.type(*shape, reach=1)
    return net.add(layer, [x], y, axes=axes, keep_dimensions=mode == "Kept")


@covers("Reduce", EIGHT_BITS, "Sum Max Mean Min Prod")
def reduce(net, layer, mode):
    x, keeps = net.input(2, 3, 2, 5), mode in ("Sum", "Min")
    real = getattr(np, mode.lower())(x.real, (0, 2), keepdims=keeps)
    y = net.type(*real.shape, reach=8)
    return Known(net.add(layer, [x], y, kind=mode, axes=[0, 2], keep_dimensions=keeps), [real])


@covers("ArgMinMax", "Float32 Uint8 Int32", "Min Max")
def arg_min_max(net, layer, mode):
    axis, shape = (1, (2, 4)) if mode == "Min" else (-1, (2, 3))
    return net.add(layer, [net.input(2, 3, 4)], Tensor(shape, "Int32"), kind=mode, axis=axis)


@covers("Softmax", ALL)
def softmax(net, layer, _):
    y = {
        "Uint8": Tensor((3, 7), "Uint8", 1 / 256),
        "Int8": Tensor((3, 7), "Int8", 1 / 256, -128),
    }.get(net.element, net.type(3, 7, reach=1))
    return net.add(layer, [net.input(3, 7)], y, beta=1.5)


@covers("Softmax", "Float32", "Axis")
def softmax_along_an_axis(net, layer, _):
    x = net.input(2, 3, 4)
    real = np.exp(x.real / 2) / np.exp(x.real / 2).sum(1, keepdims=True)
    return Known(net.add(layer, [x], net.type(2, 3, 4), beta=0.5, axis=1), [real])


@covers("LogSoftmax", FLOATS, "1 -1")
def log_softmax(net, layer, mode):
    return net.add(layer, [net.input(2, 3, 4)], net.type(2, 3, 4), beta=0.5, axis=int(mode))


@covers("BatchNormalization", "Float32 Float16 Uint8 Int16", "NHWC NCHW")
def batch_normalization(net, layer, mode):
    x = net.input(*laid_out(mode, 2, 3, 4, 5))
    held = {name: net.draw(5, low=0.25) for name in ("mean", "variance", "beta", "gamma")}
    return net.add(layer, [x], net.type(*x.shape, reach=8), epsilon=0.25, layout=mode, **held)


@covers("InstanceNormalization", FLOATS, "NHWC NCHW")
def instance_normalization(net, layer, mode):
    x = net.input(2, 3, 4, 5)
    return net.add(layer, [x], net.type(*x.shape), gamma=1.5, beta=-0.5, epsilon=0.25, layout=mode)


@covers("L2Normalization", ALL, "NHWC NCHW")
def l2_normalization(net, layer, mode):
    x = net.input(2, 3, 4, 5)
    return net.add(layer, [x], net.type(*x.shape, reach=1), epsilon=5, layout=mode)


LOCAL = {"size": 3, "alpha": 0.25, "beta": 0.75, "k": 2}


@covers("Normalization", "Float32 Float16 Uint8", "AcrossChannels/NHWC AcrossChannels/NCHW")
@covers("Normalization", "Float32", "WithinChannel/NCHW")
def normalization(net, layer, mode):
    neighbours, layout = mode.split("/")
    x = net.input(2, 5, 4, 6)
    return net.add(layer, [x], x.of_shape(*x.shape), neighbours=neighbours, layout=layout, **LOCAL)


@covers("Normalization", "Float32", "WithinChannel/NHWC")
def normalization_within_a_channel(net, layer, _):
    x = net.input(2, 5, 4, 6)
    squares = np.pad(x.real**2, [(0, 0), (1, 1), (1, 1), (0, 0)])
    sums = np.lib.stride_tricks.sliding_window_view(squares, (3, 3), (1, 2)).sum((4, 5))
    y = net.add(layer, [x], net.type(*x.shape), neighbours="WithinChannel", layout="NHWC", **LOCAL)
    return Known(y, [x.real / (2 + sums / 4) ** 0.75], "it takes the image for NCHW")
