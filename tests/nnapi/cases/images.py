import numpy as np

from ..registry import FLOATS, LAYOUTS, REALS, activate, case, in_layout
from .windows import PADDINGS, window_inputs, windows

POOLS = {
    "AVERAGE_POOL_2D": lambda taps: np.nanmean(taps, (4, 5)),
    "MAX_POOL_2D": lambda taps: np.nanmax(taps, (4, 5)),
    "L2_POOL_2D": lambda taps: np.sqrt(np.nanmean(taps**2, (4, 5))),
}
OPTIONAL_LAYOUTS = [*LAYOUTS, "unsaid"]


def layout_flag(layout):
    return [] if layout == "unsaid" else [layout == "nchw"]


@case("AVERAGE_POOL_2D MAX_POOL_2D", REALS, padding=PADDINGS, layout=OPTIONAL_LAYOUTS)
@case("L2_POOL_2D", FLOATS, padding=PADDINGS, layout=OPTIONAL_LAYOUTS)
def pool(draw, padding, layout):
    x, activation = draw.tensor(2, 8, 7, 3, high=2), 2 * (layout == "unsaid")
    pooled = POOLS[draw.operation](windows(x.real, (3, 2), padding, fill=np.nan))
    inputs = [x, *window_inputs(padding), 2, 3, activation, *layout_flag(layout)]
    return in_layout(layout, inputs, draw.like(x, activate(pooled, activation)))


def resize_axis(image, axis, size, sampling, is_linear):
    old, places = image.shape[axis], np.arange(size)
    if sampling == "corners":
        at = places * (old - 1) / (size - 1)
    else:
        at = (places + 0.5 * (sampling == "centers")) * old / size
    if not is_linear:
        return image.take(np.int64(at + 0.5 * (sampling == "corners")), axis)
    at = at - 0.5 * (sampling == "centers")
    return np.apply_along_axis(lambda line: np.interp(at, np.arange(old), line), axis, image)


@case(
    "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR",
    REALS,
    by=["size", "scale"],
    sampling=["plain", "corners", "centers"],
    layout=LAYOUTS,
)
def resize(draw, by, sampling, layout):
    x = draw.tensor(2, 5, 6, 3)
    resized = x.real
    for axis, size in (1, 8), (2, 4):
        resized = resize_axis(resized, axis, size, sampling, draw.operation == "RESIZE_BILINEAR")
    flags = [] if sampling == "plain" else [sampling == "corners", sampling == "centers"]
    inputs = [x, *([4, 8] if by == "size" else [0.75, 1.75]), layout == "nchw", *flags]
    return in_layout(layout, inputs, draw.like(x, resized))


@case("DEPTH_TO_SPACE SPACE_TO_DEPTH", REALS, steps=0, layout=OPTIONAL_LAYOUTS)
def depth_and_space(draw, layout):
    deep = draw.tensor(2, 3, 4, 12)
    wide = deep.holding(deep.stored.reshape(2, 3, 4, 2, 2, 3).swapaxes(2, 3).reshape(2, 6, 8, 3))
    x, y = (deep, wide) if draw.operation == "DEPTH_TO_SPACE" else (wide, deep)
    return in_layout(layout, [x, 2, *layout_flag(layout)], y)


def to_batches(image):
    return np.concatenate([image[:, row::2, column::3] for row in range(2) for column in range(3)])


@case("BATCH_TO_SPACE_ND", REALS, steps=0, layout=OPTIONAL_LAYOUTS)
def batch_to_space(draw, layout):
    y = draw.tensor(2, 4, 9, 5)
    return in_layout(layout, [y.holding(to_batches(y.stored)), [2, 3], *layout_flag(layout)], y)


@case("SPACE_TO_BATCH_ND", REALS, steps=0, layout=OPTIONAL_LAYOUTS)
def space_to_batch(draw, layout):
    x, pads = draw.tensor(2, 3, 4, 5), [[1, 0], [2, 3]]
    y = draw.like(x, to_batches(np.pad(x.real, [(0, 0), *pads, (0, 0)])))
    return in_layout(layout, [x, [2, 3], pads, *layout_flag(layout)], y)
