import numpy as np

from ..network import Tensor
from ..registry import ALL, EIGHT_BITS, Known, covers
from .shapes import channels_last, in_layout, laid_out

POOLS = " ".join(
    f"{kind}/{padding}/{rounding}/NHWC"
    for kind in ("Max", "Average", "L2")
    for padding in ("Counted", "Excluded")
    for rounding in ("Floor", "Ceiling")
)
WINDOW = {"height": 3, "width": 4, "stride_y": 2, "stride_x": 3}
PADS = {"top": 1, "bottom": 0, "left": 2, "right": 3}


@covers("Pooling2d", "Float32 Uint8", POOLS)
@covers("Pooling2d", ALL, "Average/Excluded/Floor/NCHW")
def pool(net, layer, mode):
    kind, padding, rounding, layout = mode.split("/")
    x = net.input(*laid_out(layout, 2, 7, 8, 3))
    y = net.type(*laid_out(layout, 2, 3 if rounding == "Floor" else 4, 4, 3), reach=2.5)
    modes = {"kind": kind, "padding": padding, "rounding": rounding, "layout": layout}
    return net.add(layer, [x], y, **modes, **WINDOW, **PADS)


@covers("Pooling2d", "Float32", "Global")
def global_pool(net, layer, _):
    x = net.input(2, 3, 4, 5)
    return net.add(layer, [x], net.type(2, 1, 1, 5), kind="Average", height=3, width=4)


@covers("Pooling3d", EIGHT_BITS, "Max/NDHWC Average/NCDHW L2/NDHWC")
def pool_3d(net, layer, mode):
    kind, layout = mode.split("/")
    x = net.input(*laid_out(layout, 1, 4, 6, 8, 2))
    margins = [(0, 0), (0, 1), (1, 0), (2, 3), (0, 0)]
    padded = np.pad(channels_last(layout, x.real), margins, constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2, 3, 4), (1, 2, 3))[:, :, ::2, ::3]
    real = {
        "Max": np.nanmax(windows, (5, 6, 7)),
        "Average": np.nanmean(windows, (5, 6, 7)),
        "L2": np.sqrt(np.nanmean(windows**2, (5, 6, 7))),
    }[kind]
    real = in_layout(layout, real)
    options = {"depth": 2, "stride_z": 1, "back": 1, "padding": "Excluded", **WINDOW, **PADS}
    y = net.add(layer, [x], x.of_shape(*real.shape), kind=kind, layout=layout, **options)
    return Known(y, [real])


@covers("Resize", ALL, "Nearest/NHWC Bilinear/NCHW")
@covers("Resize", "Float32 Uint8", "Nearest/Corners/NHWC Bilinear/Corners/NHWC")
@covers("Resize", "Float32 Uint8", "Nearest/Half/NCHW Bilinear/Half/NHWC")
@covers("ResizeBilinear", "Float32 Uint8", "NHWC NCHW")
def resize(net, layer, mode):
    layout = mode[-4:]
    options = {"align_corners": "Corners" in mode, "half_pixel": "Half" in mode, "layout": layout}
    if layer == "Resize":
        options["kind"] = mode.split("/")[0]
    x, y = net.input(*laid_out(layout, 2, 3, 7, 2)), net.type(*laid_out(layout, 2, 8, 4, 2))
    return net.add(layer, [x], y, height=8, width=4, **options)


@covers("DepthToSpace SpaceToDepth", "Float32 Float16 Uint8", "NHWC NCHW")
def depth_space(net, layer, mode):
    shapes = [laid_out(mode, 2, 2, 3, 8), laid_out(mode, 2, 4, 6, 2)]
    before, after = shapes if layer == "DepthToSpace" else shapes[::-1]
    x = net.input(*before)
    return net.add(layer, [x], x.of_shape(*after), block=2, layout=mode)


@covers("SpaceToBatchNd BatchToSpaceNd", "Float32 Float16 Uint8", "NHWC NCHW")
def space_batch(net, layer, mode):
    shapes = [laid_out(mode, 2, 3, 4, 2), laid_out(mode, 12, 2, 3, 2)]
    before, after = shapes if layer == "SpaceToBatchNd" else shapes[::-1]
    x = net.input(*before)
    return net.add(layer, [x], x.of_shape(*after), block=[2, 3], margins=[1, 0, 2, 3], layout=mode)


@covers("DetectionPostProcess", "Float32 Uint8", "Fast PerClass")
def detection(net, layer, mode):
    boxes = net.input(1, 8, 4)
    scores = net.feed(net.type(1, 8, 3, reach=1).holding(np.arange(24) * 7 % 24 / 24))
    centres = [(1, 1)] * 3 + [(1, 6)] * 2 + [(6, 1), (6, 6), (6, 6)]
    return net.add(
        layer,
        [boxes, scores],
        *(Tensor(shape, "Float32") for shape in [(1, 4, 4), (1, 4), (1, 4), (1,)]),
        anchors=net.type(8, 4, reach=8).holding([(*centre, 2, 3) for centre in centres]),
        max_detections=4,
        classes_per_detection=1,
        detections_per_class=3,
        score_threshold=0.1,
        overlap_threshold=0.4,
        classes=2,
        per_class=mode == "PerClass",
        scale_x=9,
        scale_y=10,
        scale_width=6,
        scale_height=5,
    )
