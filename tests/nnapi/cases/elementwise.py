import numpy as np

from ..client import Operand
from ..registry import FLOATS, NUMBERS, REALS, activate, case, quantized

UNARY = {
    "ABS": np.abs,
    "NEG": np.negative,
    "EXP": np.exp,
    "FLOOR": np.floor,
    "SIN": np.sin,
    "LOG": np.log,
    "SQRT": np.sqrt,
    "RSQRT": lambda x: x**-0.5,
    "HARD_SWISH": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "LOGICAL_NOT": np.logical_not,
}
BINARY = {
    "ADD": np.add,
    "SUB": np.subtract,
    "MUL": np.multiply,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "PRELU": lambda x, alpha: np.where(x < 0, alpha * x, x),
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_OR": np.logical_or,
}


@case("ABS NEG", f"{FLOATS} int32")
@case("EXP FLOOR SIN LOG SQRT RSQRT", FLOATS)
@case("HARD_SWISH", REALS)
@case("LOGICAL_NOT", "bool")
def unary(draw):
    x = draw.tensor(3, 7, low=0.1 if draw.operation in ("LOG", "SQRT", "RSQRT") else -4, high=4)
    return [x], [draw.fitting(UNARY[draw.operation](x.real))]


@case("RELU RELU1 RELU6", REALS, steps=0)
def rectifier(draw):
    x = draw.tensor(3, 7, low=-4, high=9)
    code = {"RELU": 1, "RELU1": 2, "RELU6": 3}[draw.operation]
    return [x], [draw.like(x, activate(x.real, code))]


@case("LOGISTIC TANH", REALS)
def squashing(draw):
    x = draw.tensor(3, 7)
    if draw.operation == "TANH":
        return [x], [draw.fixed(np.tanh(x.real), 1 / 128, 128)]
    return [x], [draw.fixed(1 / (1 + np.exp(-x.real)), 1 / 256, 0)]


@case("ELU", FLOATS)
def elu(draw):
    x = draw.tensor(3, 7)
    return [x, 0.75], [draw.fitting(np.maximum(0, x.real) + np.minimum(0, 0.75 * np.expm1(x.real)))]


@case("ADD SUB MUL", REALS, activation=[0, 1, 2, 3])
@case("ADD SUB MUL", "int32", steps=0, activation=[0])
@case("MAXIMUM MINIMUM PRELU", REALS, activation=[None])
@case("MAXIMUM MINIMUM", "int32", steps=0, activation=[None])
@case("LOGICAL_AND LOGICAL_OR", "bool", activation=[None])
def binary(draw, activation):
    a, b = draw.tensor(4, 1, 2, low=-3, high=6), draw.tensor(2, 4, 3, 1)
    result = draw.fitting(activate(BINARY[draw.operation](a.real, b.real), activation or 0))
    return [a, b] if activation is None else [a, b, activation], [result]


@case("DIV", FLOATS, activation=[0, 2])
@case("DIV", "int32", steps=0, activation=[0])
def division(draw, activation):
    a, b = draw.tensor(5, 4), draw.fitting([2, -3, 7, -1])
    quotient = a.real // b.real if draw.kind == "int32" else a.real / b.real
    return [a, b, activation], [draw.fitting(activate(quotient, activation))]


@case("EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL", f"{NUMBERS} bool")
def comparison(draw):
    values = np.arange(6)
    a, b = draw.fixed(values[:, None], 1, 100), draw.fixed(values, 0.5, 130)
    return [a, b], [Operand("bool", getattr(np, draw.operation.lower())(a.real, b.real))]


@case("CAST", "float16 float32 int32 uint8", steps=0, to=["float16", "float32", "int32", "uint8"])
def cast(draw, to):
    """It sees stored values. Floats are truncated, and uint8 saturates."""
    x = draw.tensor(3, 7, low=-90, high=400)
    stored = np.clip(x.stored, 0, 255) if to == "uint8" else x.stored
    return [x], [Operand(to, stored, *((0.25, 7) if to == "uint8" else ()))]


@case("CAST", "bool int8 uint16 symmetric8 symmetric16", steps=0)
def cast_to_itself(draw):
    x = draw.tensor(3, 7)
    return [x], [x.holding(x.real) if draw.kind == "bool" else x]


@case("QUANTIZE", FLOATS, steps=0, to=["uint8", "int8"])
def quantize(draw, to):
    x = draw.tensor(3, 7, low=-9, high=9)
    return [x], [quantized(to, x.real, 0.0473, 100 if to == "uint8" else -20)]


@case("DEQUANTIZE", "uint8 int8 symmetric8 channels", to=FLOATS.split())
def dequantize(draw, to):
    x = draw.channels(2, 3, 4, axis=1) if draw.kind == "channels" else draw.tensor(3, 7)
    return [x], [Operand(to, x.real)]
