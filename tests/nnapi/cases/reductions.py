import numpy as np

from ..client import Operand
from ..registry import FLOATS, LAYOUTS, NUMBERS, REALS, case, in_layout

REDUCTIONS = {"MEAN": np.mean, "REDUCE_MAX": np.max, "REDUCE_MIN": np.min, "REDUCE_SUM": np.sum}
AXES = [(1, 2), (-1, 0, 3), (0, 1, 2, 3)]


@case("MEAN", REALS, axes=AXES, keep=[False, True])
@case("REDUCE_MAX REDUCE_MIN", REALS, steps=0, axes=AXES, keep=[False, True])
@case("REDUCE_SUM", FLOATS, axes=AXES, keep=[False, True])
def reduction(draw, axes, keep):
    x = draw.tensor(2, 3, 4, 5)
    reduced = REDUCTIONS[draw.operation](x.real, tuple({axis % 4 for axis in axes}), keepdims=keep)
    flag = 2 * keep - 1 if draw.operation == "MEAN" else keep
    return [x, list(axes), flag], [draw.like(x, np.atleast_1d(reduced))]


@case("ARGMAX ARGMIN", NUMBERS, steps=0, shape=[(9,), (3, 4, 5)])
def arg_reduction(draw, shape):
    x, axis = draw.tensor(*shape), -2 if len(shape) > 1 else 0
    indices = getattr(np, draw.operation.lower())(x.real, axis)
    return [x, axis], [Operand("int32", np.atleast_1d(indices))]


def optional(axis):
    return ([], -1) if axis is None else ([axis], axis)


@case("SOFTMAX", REALS, axis=[None, 1])
@case("LOG_SOFTMAX", FLOATS, axis=[-1, 1])
def softmax(draw, axis):
    x, (tail, axis) = draw.tensor(2, 3, 5), optional(axis)
    shares = np.exp(1.5 * x.real) / np.exp(1.5 * x.real).sum(axis, keepdims=True)
    result = shares if draw.operation == "SOFTMAX" else np.log(shares)
    return [x, 1.5, *tail], [draw.fixed(result, 1 / 256, 0)]


@case("L2_NORMALIZATION", REALS, axis=[None, 1])
def l2_normalization(draw, axis):
    """The first matrix is small, and the last is of zeros, which stay zeros."""
    real = draw.rng.uniform(-2, 3, (3, 4, 5)) * np.reshape([1e-3, 1, 0], (3, 1, 1))
    x, (tail, axis) = draw.fitting(real), optional(axis)
    norms = np.linalg.norm(x.real, axis=axis, keepdims=True)
    return [x, *tail], [draw.fixed(x.real / np.where(norms, norms, 1), 1 / 128, 128)]


@case("LOCAL_RESPONSE_NORMALIZATION", FLOATS, axis=[None, 1])
def local_normalization(draw, axis):
    x, (tail, axis) = draw.tensor(2, 6, 3, 7), optional(axis)
    sums = np.apply_along_axis(np.convolve, axis, x.real**2, np.ones(5), "same")
    return [x, 2, 1.5, 0.25, 0.75, *tail], [draw.fitting(x.real / (1.5 + 0.25 * sums) ** 0.75)]


@case("INSTANCE_NORMALIZATION", FLOATS, layout=LAYOUTS)
def instance_normalization(draw, layout):
    x = draw.tensor(2, 4, 5, 3)
    mean, variance = (moment(x.real, (1, 2), keepdims=True) for moment in (np.mean, np.var))
    result = draw.fitting((x.real - mean) * 1.5 / np.sqrt(variance + 0.125) - 0.75)
    return in_layout(layout, [x, 1.5, -0.75, 0.125, layout == "nchw"], result)
