"""Functions of elements, reductions, and changes of type."""

import numpy as np
import pytest

from .compare import check
from .net import RANGES, options

FLOAT = ["float32"]
DTYPES = ["float32", "int8", "uint8"]


def table(**rows):
    """Each operator with each of its types: those for which LiteRT has a reference kernel."""
    return [(name, dtype) for name, dtypes in rows.items() for dtype in dtypes]


def broadcast_shapes(net):
    shape = net.shape()
    shape[-1] = net.integer(1, 40)
    other = [net.pick(size, size, 1) for size in shape[net.integer(0, len(shape)) :]]
    return net.pick((shape, shape), (shape, other), (other, shape))


def away_from_zero(net, dtype, shape, positive=False):
    if dtype not in ("int8", "uint8"):
        values = np.abs(net.values(dtype, shape)) + 1
        return net.feed(np.asarray(values if positive or net.coin() else -values))
    low, high = RANGES[dtype]
    zero_point = low if positive or net.coin() else high
    scale, _ = net.quantization(dtype, 5)
    return net.feed(net.rng.integers(low + 20, high - 20, shape, dtype), (scale, zero_point))


def binary(net, name, dtype):
    first, second = broadcast_shapes(net)
    # LiteRT's quantized DIV shifts by more than 31 bits if the dividend is a few steps from zero.
    if name in ("DIV", "POW"):
        a = away_from_zero(net, dtype, first, positive=name == "POW")
    else:
        a = net.input(dtype, first)
    if name == "DIV":
        b = away_from_zero(net, dtype, second)
    elif net.coin():
        b = net.input(dtype, second)
    else:
        b = net.constant(net.values(dtype, second), net.quantization(dtype))
    settings = None
    if name in ("ADD", "SUB", "MUL", "DIV"):
        settings = options(name.title(), fusedActivationFunction=net.integer(0, 3))
    span = 60 if name == "SQUARED_DIFFERENCE" else 14
    return net.apply(name, [a, b], settings, (dtype, net.quantization(dtype, span)))


@pytest.mark.parametrize(
    ("name", "dtype"),
    table(
        ADD=[*DTYPES, "int32", "int64"],
        SUB=[*DTYPES, "int32", "int64"],
        MUL=[*DTYPES, "int32", "int64"],
        DIV=[*DTYPES, "int32"],
        MAXIMUM=[*DTYPES, "int32"],
        MINIMUM=[*DTYPES, "int32"],
        SQUARED_DIFFERENCE=["float32", "int8", "int32"],
        POW=FLOAT,
    ),
)
def test_binary(name, dtype):
    check(binary, name, dtype)


def prelu(net, dtype):
    x = net.input(dtype, [*net.shape(3, 3), net.integer(1, 20)])
    shape = net.pick(x.shape[3:], [1, 1, x.shape[3]], x.shape[1:], x.shape)
    alpha = net.constant(net.values(dtype, shape), net.quantization(dtype, 2))
    return net.apply("PRELU", [x, alpha], like=(dtype, net.quantization(dtype)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_prelu(dtype):
    check(prelu, dtype)


def unary(net, name, dtype):
    shape = [*net.shape(0, 3), net.integer(1, 70)]
    is_positive = name in ("SQRT", "RSQRT", "LOG")
    x = away_from_zero(net, dtype, shape, True) if is_positive else net.input(dtype, shape)
    quantization = net.quantization(dtype)
    if quantization and name in ("LOGISTIC", "SOFTMAX"):
        quantization = 1 / 256, RANGES[dtype][0]
    if quantization and name == "TANH":
        quantization = 1 / 128, RANGES[dtype][0] + 128
    settings = {
        "LEAKY_RELU": options("LeakyRelu", alpha=net.rng.uniform(0.01, 1.5)),
        "GELU": options("Gelu", approximate=net.coin()),
        "SOFTMAX": options("Softmax", beta=net.pick(1.0, 0.5, 2.0)),
    }
    return net.apply(name, [x], settings.get(name), (dtype, quantization))


@pytest.mark.parametrize(
    ("name", "dtype"),
    table(
        ABS=["float32", "int8", "int32"],
        CEIL=FLOAT,
        FLOOR=FLOAT,
        LEAKY_RELU=DTYPES,
        NEG=["float32", "int32"],
        RELU=DTYPES,
        RELU6=DTYPES,
        RELU_0_TO_1=DTYPES,
        RELU_N1_TO_1=DTYPES,
        ROUND=FLOAT,
        SQUARE=FLOAT,
    ),
)
def test_exact_unary(name, dtype):
    check(unary, name, dtype)


@pytest.mark.parametrize(
    ("name", "dtype"),
    table(
        ELU=["float32", "int8"],
        EXP=["float32", "int8"],
        GELU=DTYPES,
        HARD_SWISH=DTYPES,
        LOG=["float32", "int8"],
        LOGISTIC=DTYPES,
        RSQRT=["float32", "int8"],
        SOFTMAX=DTYPES,
        SQRT=["float32", "int8"],
        TANH=DTYPES,
    ),
)
def test_curves(name, dtype):
    check(unary, name, dtype, steps=1)  # LiteRT approximates these in fixed point or by tables.


def reduce(net, name, dtype):
    x = net.input(dtype, net.shape(1, 2 if name == "REDUCE_PROD" else 4))
    rank = len(x.shape)
    axes = [net.axis(rank) for _ in range(net.integer(1, rank))]
    if rank == 4 and net.coin():
        axes = [1, 2]
    rescales = name in ("MEAN", "SUM") and net.coin()
    like = (dtype, net.quantization(dtype, 30 if name == "SUM" else 6)) if rescales else None
    return net.apply(name, [x, net.constant(axes)], options("Reducer", keepDims=net.coin()), like)


@pytest.mark.parametrize(
    ("name", "dtype"),
    table(
        MEAN=[*DTYPES, "int32"],
        SUM=[*DTYPES, "int32"],
        REDUCE_MAX=[*DTYPES, "int32"],
        REDUCE_MIN=[*DTYPES, "int32"],
        REDUCE_PROD=FLOAT,
    ),
)
def test_reduce(name, dtype):
    check(reduce, name, dtype)


def arg_reduce(net, name, dtype):
    x = net.input(dtype, [*net.shape(0, 3), net.integer(1, 40)])
    to, code = net.pick(("int32", 2), ("int64", 4))
    settings = options(name.title().replace("_", ""), outputType=code)
    return net.apply(name, [x, net.constant([net.axis(len(x.shape))])], settings, (to, None))


@pytest.mark.parametrize(("name", "dtype"), table(ARG_MAX=DTYPES, ARG_MIN=DTYPES))
def test_arg_reduce(name, dtype):
    check(arg_reduce, name, dtype)


def cast(net, dtype):
    to = net.pick("float32", "int8", "uint8", "int16", "int32", "int64", "bool")
    values = net.values(dtype, net.shape())
    # A negative float has no defined value as an unsigned integer.
    x = net.feed(np.abs(values) if (dtype, to) == ("float32", "uint8") else values)
    return net.apply("CAST", [x], like=(to, None))


@pytest.mark.parametrize("dtype", [*DTYPES, "int32", "int64", "bool"])
def test_cast(dtype):
    check(cast, dtype)


def quantize(net, dtype):
    x, to = net.input(dtype, [net.integer(1, 300)]), net.pick("int8", "uint8")
    quantization = net.quantization(to)
    if x.quantization and net.coin():
        quantization = x.scale, x.quantization[1] - RANGES[dtype][0] + RANGES[to][0]
    return net.apply("QUANTIZE", [x], like=(to, quantization))


@pytest.mark.parametrize("dtype", DTYPES)
def test_quantize(dtype):
    check(quantize, dtype)


def dequantize(net, dtype):
    shape = net.shape()
    quantization = net.quantization(dtype)
    if quantization and net.coin():
        axis = net.integer(0, len(shape) - 1)
        quantization = (
            *zip(*(net.quantization(dtype) for _ in range(shape[axis])), strict=True),
            axis,
        )
    x = net.pick(net.feed, net.constant)(net.values(dtype, shape), quantization)
    return net.apply("DEQUANTIZE", [x], like=("float32", None))


@pytest.mark.parametrize("dtype", ["float16", "int8", "uint8"])
def test_dequantize(dtype):
    check(dequantize, dtype)
