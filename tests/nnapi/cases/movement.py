import numpy as np

from ..client import Operand
from ..registry import FLOATS, NUMBERS, REALS, case

OMITTED_LIST = Operand("int32", None)


@case("CONCATENATION", REALS, count=[1, 3])
def concatenation(draw, count):
    parts = [draw.tensor(2, size + 1, 3, high=size + 1) for size in range(count)]
    return [*parts, 1], [draw.fitting(np.concatenate([part.real for part in parts], 1))]


@case("RESHAPE", NUMBERS, steps=0)
def reshape(draw):
    x = draw.tensor(2, 3, 4)
    return [x, [4, -1]], [x.holding(x.stored.reshape(4, 6))]


@case("EXPAND_DIMS", NUMBERS, steps=0, axis=[0, 2, -1, -2])
def expand_dims(draw, axis):
    x = draw.tensor(2, 3)
    return [x, axis], [x.holding(np.expand_dims(x.stored, axis))]


@case("SQUEEZE", REALS, steps=0, shape=[(1, 3, 1, 2), (1, 1, 1)], axes=[None, [2]])
def squeeze(draw, shape, axes):
    x = draw.tensor(*shape)
    squeezed = np.atleast_1d(x.stored.squeeze(axes and tuple(axes)))
    return [x, axes or OMITTED_LIST], [x.holding(squeezed)]


@case("TRANSPOSE", REALS, steps=0, order=[None, [1, 2, 0]])
def transpose(draw, order):
    x = draw.tensor(2, 3, 4)
    return [x, order or OMITTED_LIST], [x.holding(x.stored.transpose(order))]


@case("GATHER", NUMBERS, steps=0, axis=[0, -2])
def gather(draw, axis):
    x, indices = draw.tensor(3, 4, 2), [[2, 0], [1, 2]]
    return [x, axis, indices], [x.holding(x.stored.take(indices, axis))]


@case("PAD PAD_V2", REALS, steps=0)
def pad(draw):
    x, pads = draw.tensor(2, 3, 4), [[0, 1], [2, 0], [1, 3]]
    if draw.operation == "PAD":
        return [x, pads], [draw.like(x, np.pad(x.real, pads))]
    value = {"uint8": 200, "int8": -100}.get(draw.kind, -1.25)
    return [x, pads, value], [x.holding(np.pad(x.stored, pads, constant_values=value))]


# Begins, ends, strides and the three masks, with what they mean.
SLICES = {
    "plain": ([1, 0, -4], [3, 9, -1], [1, 2, 2], 0, 0, 0, np.s_[1:3, 0:9:2, -4:-1:2]),
    "backward": ([2, -1, 9], [0, -9, 1], [-1, -2, -1], 0, 0, 0, np.s_[2:0:-1, ::-2, 9:1:-1]),
    "masked": ([1, 1, 1], [2, 2, 2], [1, -1, -2], 0b011, 0b101, 0, np.s_[:, :2:-1, 1::-2]),
    "shrunk": ([-1, 1, 2], [0, 3, 3], [1, 1, 1], 0, 0, 0b101, np.s_[-1, 1:3, 2]),
    "element": ([1, 2, 3], [2, 3, 4], [1, 1, 1], 0, 0, 0b111, np.s_[1, 2, 3:4]),
}


@case("STRIDED_SLICE", REALS, steps=0, form=SLICES)
def strided_slice(draw, form):
    x, (*parameters, meaning) = draw.tensor(3, 4, 5), SLICES[form]
    return [x, *parameters], [x.holding(x.stored[meaning])]


@case("FILL", f"{FLOATS} int32", steps=0)
def fill(draw):
    value = -7 if draw.kind == "int32" else -1.25
    return [[2, 3, 4], value], [draw.fitting(np.full((2, 3, 4), value))]


@case("RANK", f"{NUMBERS} bool uint16 symmetric8 symmetric16 channels", steps=0)
def rank(draw):
    return [draw.tensor(2, 1, 4)], [Operand("scalar_int32", 3)]
