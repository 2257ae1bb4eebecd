"""Networks that answer for each place in a picture or a sound, with batch norms folded."""

from collections.abc import Callable

from networks.architectures import BRANCH_SPREAD
from networks.layers import Layer, Network

DETECTED_CLASSES = 80
BOX_BINS = 4 * 16


def c2f(net: Network, x: Layer, channels: int, depth: int, *, shortcut: bool) -> Layer:
    parts = net.halves(net.conv(x, channels, activation="silu"))
    for _ in range(depth):
        y = net.conv(parts[-1], channels // 2, 3, 1, "silu")
        y = net.conv(y, channels // 2, 3, 1, "silu")
        parts.append(net.add(parts[-1], y) if shortcut else y)
    return net.conv(net.concat(*parts), channels, activation="silu")


def sppf(net: Network, x: Layer) -> Layer:
    parts = [net.conv(x, x.channels // 2, activation="silu")]
    for _ in range(3):
        parts.append(net.max_pool(parts[-1], 5, 1))
    return net.conv(net.concat(*parts), x.channels, activation="silu")


def detection_head(net: Network, x: Layer) -> Layer:
    def branch(width: int) -> Layer:
        return net.conv(net.conv(net.conv(x, width, 3, 1, "silu"), width, 3, 1, "silu"), width)

    return net.flatten(net.concat(branch(BOX_BINS), branch(DETECTED_CLASSES)))


def yolov8n(side: int = 416) -> Network:
    """Up to the logits of the boxes and the classes, before they are decoded."""
    net = Network((1, side, side, 3))
    x = net.conv(net.input, 16, 3, 2, "silu")
    stages = []
    for channels, depth in ((32, 1), (64, 2), (128, 2), (256, 1)):
        x = c2f(net, net.conv(x, channels, 3, 2, "silu"), channels, depth, shortcut=True)
        stages.append(x)

    def merged(y: Layer, lateral: Layer) -> Layer:
        return c2f(net, net.concat(y, lateral), lateral.channels, 1, shortcut=False)

    coarse = sppf(net, x)
    middle = merged(net.upsample(coarse), stages[2])
    fine = merged(net.upsample(middle), stages[1])
    middle = merged(net.conv(fine, fine.channels, 3, 2, "silu"), middle)
    coarse = merged(net.conv(middle, middle.channels, 3, 2, "silu"), coarse)
    net.concat(*(detection_head(net, level) for level in (fine, middle, coarse)), axis=1)
    return net


def unet(side: int = 256, width: int = 16) -> Network:
    """With padded convolutions, and so without the paper's crops. The paper's width is 64."""
    net = Network((1, side, side, 3))

    def two_convs(x: Layer, channels: int) -> Layer:
        return net.conv(net.conv(x, channels, 3, 1, "relu"), channels, 3, 1, "relu")

    x, skips = two_convs(net.input, width), []
    for _ in range(4):
        skips.append(x)
        x = two_convs(net.max_pool(x, 2, 2), 2 * x.channels)
    for skip in reversed(skips):
        x = two_convs(net.concat(skip, net.transposed_conv(x, skip.channels)), skip.channels)
    net.conv(x, 2)
    return net


def tcn(frames: int = 500, width: int = 256) -> Network:
    """Residual blocks of dilated 1-D convolutions, not causal, from 80 bands to 32 labels."""
    net = Network((1, frames, 80))
    x = net.conv(net.input, width, 5, 1, "relu")
    for dilation in (1, 2, 4, 8, 16, 32):
        y = net.conv(x, width, 3, 1, "relu", dilation=dilation)
        y = net.conv(y, width, 3, 1, "relu", dilation=dilation, spread=BRANCH_SPREAD)
        x = net.add(y, x, "relu")
    net.conv(x, 32)
    return net


NETWORKS: dict[str, Callable[[], Network]] = {"yolov8n": yolov8n, "unet": unet, "tcn": tcn}
