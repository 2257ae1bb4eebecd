"""Image classifiers as their papers define them, up to the logits, with batch norms folded."""

from collections.abc import Callable

from networks.layers import Activation, Layer, Network

PICTURE = (1, 224, 224, 3)
CLASSES = 1000
# Training leaves a residual branch weaker than the path that it joins.
BRANCH_SPREAD = 0.4


def mobilenet_v1() -> Network:
    net = Network(PICTURE)
    x = net.conv(net.input, 32, 3, 2, "relu6")
    for channels, blocks in ((64, 1), (128, 2), (256, 2), (512, 6), (1024, 2)):
        for block in range(blocks):
            x = net.depthwise(x, 3, 2 if block == 0 and channels > 64 else 1, "relu6")
            x = net.conv(x, channels, activation="relu6")
    net.dense(net.mean(x), CLASSES)
    return net


def inverted_residual(
    net: Network,
    x: Layer,
    wide: int,
    channels: int,
    window: int,
    stride: int,
    activation: Activation,
    excite: tuple[int, Activation, Activation] | None = None,
) -> Layer:
    """`excite` gives a squeeze-and-excite its width, its inner activation and its gate."""
    y = x if wide == x.channels else net.conv(x, wide, activation=activation)
    y = net.depthwise(y, window, stride, activation)
    if excite:
        narrow, inner, gate = excite
        squeezed = net.conv(net.mean(y, keep_axes=True), narrow, activation=inner)
        y = net.multiply(y, net.conv(squeezed, wide, activation=gate))
    if stride == 1 and channels == x.channels:
        return net.add(net.conv(y, channels, spread=BRANCH_SPREAD), x)
    return net.conv(y, channels)


def mobilenet_v2() -> Network:
    net = Network(PICTURE)
    x = net.conv(net.input, 32, 3, 2, "relu6")
    for expansion, channels, blocks, stride in (
        (1, 16, 1, 1),
        (6, 24, 2, 2),
        (6, 32, 3, 2),
        (6, 64, 4, 2),
        (6, 96, 3, 1),
        (6, 160, 3, 2),
        (6, 320, 1, 1),
    ):
        for block in range(blocks):
            wide = expansion * x.channels
            x = inverted_residual(net, x, wide, channels, 3, 1 if block else stride, "relu6")
    net.dense(net.mean(net.conv(x, 1280, activation="relu6")), CLASSES)
    return net


def mobilenet_v3_large() -> Network:
    net = Network(PICTURE)
    x = net.conv(net.input, 16, 3, 2, "hard_swish")
    # The expanded, squeezed and output widths, the window, the stride and the activation.
    blocks: tuple[tuple[int, int | None, int, int, int, Activation], ...] = (
        (16, None, 16, 3, 1, "relu"),
        (64, None, 24, 3, 2, "relu"),
        (72, None, 24, 3, 1, "relu"),
        (72, 24, 40, 5, 2, "relu"),
        (120, 32, 40, 5, 1, "relu"),
        (120, 32, 40, 5, 1, "relu"),
        (240, None, 80, 3, 2, "hard_swish"),
        (200, None, 80, 3, 1, "hard_swish"),
        (184, None, 80, 3, 1, "hard_swish"),
        (184, None, 80, 3, 1, "hard_swish"),
        (480, 120, 112, 3, 1, "hard_swish"),
        (672, 168, 112, 3, 1, "hard_swish"),
        (672, 168, 160, 5, 2, "hard_swish"),
        (960, 240, 160, 5, 1, "hard_swish"),
        (960, 240, 160, 5, 1, "hard_swish"),
    )
    for wide, narrow, channels, window, stride, activation in blocks:
        block = (wide, channels, window, stride, activation)
        x = inverted_residual(net, x, *block, (narrow, "relu", "hard_sigmoid") if narrow else None)
    x = net.mean(net.conv(x, 960, activation="hard_swish"))
    net.dense(net.dense(x, 1280, "hard_swish"), CLASSES)
    return net


def efficientnet_b0() -> Network:
    net = Network(PICTURE)
    x = net.conv(net.input, 32, 3, 2, "silu")
    for expansion, channels, blocks, window, stride in (
        (1, 16, 1, 3, 1),
        (6, 24, 2, 3, 2),
        (6, 40, 2, 5, 2),
        (6, 80, 3, 3, 2),
        (6, 112, 3, 5, 1),
        (6, 192, 4, 5, 2),
        (6, 320, 1, 3, 1),
    ):
        for block in range(blocks):
            sizes = (expansion * x.channels, channels, window, 1 if block else stride)
            x = inverted_residual(net, x, *sizes, "silu", (x.channels // 4, "silu", "sigmoid"))
    net.dense(net.mean(net.conv(x, 1280, activation="silu")), CLASSES)
    return net


def basic_branch(net: Network, x: Layer, width: int, stride: int) -> Layer:
    return net.conv(net.conv(x, width, 3, stride, "relu"), width, 3, spread=BRANCH_SPREAD)


def bottleneck_branch(net: Network, x: Layer, width: int, stride: int) -> Layer:
    """Version 1.5, which has the stride in the 3x3 convolution."""
    y = net.conv(net.conv(x, width, activation="relu"), width, 3, stride, "relu")
    return net.conv(y, 4 * width, spread=BRANCH_SPREAD)


def resnet(branch: Callable[[Network, Layer, int, int], Layer], depths: list[int]) -> Network:
    net = Network(PICTURE)
    x = net.max_pool(net.conv(net.input, 64, 7, 2, "relu"), 3, 2)
    for stage, blocks in enumerate(depths):
        for block in range(blocks):
            stride = 2 if stage > 0 and block == 0 else 1
            y = branch(net, x, 64 << stage, stride)
            x = net.add(y, x if x.shape == y.shape else net.conv(x, y.channels, 1, stride), "relu")
    net.dense(net.mean(x), CLASSES)
    return net


def densenet121() -> Network:
    growth = 32
    net = Network(PICTURE)
    x = net.max_pool(net.conv(net.input, 64, 7, 2, "relu"), 3, 2)
    for stage, layers in enumerate((6, 12, 24, 16)):
        if stage > 0:
            x = net.average_pool(net.conv(net.batch_norm(x, "relu"), x.channels // 2))
        features = [x]
        for _ in range(layers):
            y = net.conv(net.batch_norm(x, "relu"), 4 * growth, activation="relu")
            features.append(net.conv(y, growth, 3))
            x = net.concat(*features)
    net.dense(net.mean(net.batch_norm(x, "relu")), CLASSES)
    return net


def inception_module(net: Network, x: Layer, widths: tuple[int, ...]) -> Layer:
    direct, before_3, after_3, before_5, after_5, pooled = widths
    return net.concat(
        net.conv(x, direct, activation="relu"),
        net.conv(net.conv(x, before_3, activation="relu"), after_3, 3, 1, "relu"),
        net.conv(net.conv(x, before_5, activation="relu"), after_5, 5, 1, "relu"),
        net.conv(net.max_pool(x, 3, 1), pooled, activation="relu"),
    )


def googlenet() -> Network:
    """Without the local response norms, whose place batch norms have taken since."""
    net = Network(PICTURE)
    x = net.max_pool(net.conv(net.input, 64, 7, 2, "relu"), 3, 2, ceil_mode=True)
    x = net.conv(net.conv(x, 64, activation="relu"), 192, 3, 1, "relu")
    for stage in (
        [(64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)],
        [
            (192, 96, 208, 16, 48, 64),
            (160, 112, 224, 24, 64, 64),
            (128, 128, 256, 24, 64, 64),
            (112, 144, 288, 32, 64, 64),
            (256, 160, 320, 32, 128, 128),
        ],
        [(256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)],
    ):
        x = net.max_pool(x, 3, 2, ceil_mode=True)
        for widths in stage:
            x = inception_module(net, x, widths)
    net.dense(net.mean(x), CLASSES)
    return net


def shuffle_unit(net: Network, x: Layer, half: int, stride: int) -> Layer:
    if stride == 1:
        kept, x = net.halves(x)
    else:
        kept = net.conv(net.depthwise(x, 3, stride, "none"), half, activation="relu")
    y = net.depthwise(net.conv(x, half, activation="relu"), 3, stride, "none")
    return net.shuffle(net.concat(kept, net.conv(y, half, activation="relu")))


def shufflenet_v2() -> Network:
    net = Network(PICTURE)
    x = net.max_pool(net.conv(net.input, 24, 3, 2, "relu"), 3, 2)
    for channels, units in ((116, 4), (232, 8), (464, 4)):
        for unit in range(units):
            x = shuffle_unit(net, x, channels // 2, 1 if unit else 2)
    net.dense(net.mean(net.conv(x, 1024, activation="relu")), CLASSES)
    return net


def convnext_block(net: Network, x: Layer) -> Layer:
    y = net.dense(net.layer_norm(net.depthwise(x, 7, 1, "none")), 4 * x.channels, "gelu")
    return net.add(x, net.dense(y, x.channels, spread=BRANCH_SPREAD, layer_scale=True))


def convnext_tiny() -> Network:
    net = Network(PICTURE)
    x = net.layer_norm(net.conv(net.input, 96, 4, 4))
    for stage, blocks in enumerate((3, 3, 9, 3)):
        if stage > 0:
            x = net.conv(net.layer_norm(x), 2 * x.channels, 2, 2)
        for _ in range(blocks):
            x = convnext_block(net, x)
    net.dense(net.layer_norm(net.mean(x)), CLASSES)
    return net


def matrix_product(size: int) -> Network:
    net = Network((size, size))
    net.dense(net.input, size)
    return net


CLASSIFIERS: dict[str, Callable[[], Network]] = {
    "mobilenet_v1": mobilenet_v1,
    "mobilenet_v2": mobilenet_v2,
    "mobilenet_v3": mobilenet_v3_large,
    "resnet18": lambda: resnet(basic_branch, [2, 2, 2, 2]),
    "resnet50": lambda: resnet(bottleneck_branch, [3, 4, 6, 3]),
    "efficientnet_b0": efficientnet_b0,
}
FLOAT_CLASSIFIERS: dict[str, Callable[[], Network]] = {
    "densenet121": densenet121,
    "googlenet": googlenet,
    "shufflenet_v2": shufflenet_v2,
    "convnext_tiny": convnext_tiny,
}
