import math

import numpy as np

from ..network import Tensor, integers
from ..registry import ALL, EIGHT_BITS, FLOATS, Known, covers

CURVES = "Sigmoid TanH Linear ReLu BoundedReLu LeakyReLu Abs Sqrt Square Elu HardSwish"


def operand_for(net, function):
    return net.input(2, 3, 7, low=0.25 if function in ("Sqrt", "Rsqrt", "Log") else -3.5, high=3.5)


@covers("Activation", ALL, CURVES)
def activation(net, layer, mode):
    x = operand_for(net, mode)
    return net.add(layer, [x], net.type(*x.shape), kind=mode, a=1.5, b=-0.5)


@covers("Activation", EIGHT_BITS, "Gelu SoftReLu")
def later_activation(net, layer, mode):
    """Release 20.08 has SoftReLu, but writes and reads it as Sigmoid."""
    x = operand_for(net, mode)
    gelu = x.real / 2 * (1 + np.vectorize(math.erf)(x.real / math.sqrt(2)))
    real = gelu if mode == "Gelu" else np.logaddexp(0, x.real)
    return Known(net.add(layer, [x], net.type(*x.shape), kind=mode), [real])


@covers("ElementwiseUnary", ALL, "Abs Rsqrt Sqrt Exp Neg")
def unary(net, layer, mode):
    x = operand_for(net, mode)
    return net.add(layer, [x], net.type(*x.shape), kind=mode)


@covers("ElementwiseUnary", EIGHT_BITS, "Log Sin Ceil")
def later_unary(net, layer, mode):
    x = operand_for(net, mode)
    real = getattr(np, mode.lower())(x.real)
    return Known(net.add(layer, [x], net.type(*x.shape), kind=mode), [real])


@covers("ElementwiseUnary", "Bool", "LogicalNot")
def logical_not(net, layer, mode):
    x = net.input(2, 5)
    return Known(net.add(layer, [x], net.type(2, 5), kind=mode), [~x.values])


@covers("Abs Rsqrt", "Float32 Uint8")
@covers("Floor", FLOATS)
def plain_unary(net, layer, _):
    x = operand_for(net, layer)
    return net.add(layer, [x], net.type(*x.shape))


@covers("Addition Subtraction Multiplication Division Maximum Minimum Prelu", ALL)
def binary(net, layer, _):
    a, b = net.input(2, 1, 3, 4), net.input(1, 5, 3, 1, low=0.5, high=1.5)
    return net.add(layer, [a, b], net.type(2, 5, 3, 4))


@covers("Addition Subtraction Multiplication Maximum Minimum", "Int32")
def binary_of_integers(net, layer, _):
    a, b = net.input(3, 4, low=-99, high=99), net.input(1, 4, low=-99, high=99)
    return net.add(layer, [a, b], net.type(3, 4))


@covers("ElementwiseBinary", EIGHT_BITS, "SqDiff Power FloorDiv")
def later_binary(net, layer, mode):
    a, b = net.input(2, 3, 4, low=0.5), net.feed(net.type(3, 1).holding([-0.7, 0.3, 1.1]))
    real = {
        "SqDiff": (a.real - b.real) ** 2,
        "Power": a.real**b.real,
        "FloorDiv": a.real // b.real,
    }[mode]
    return Known(net.add(layer, [a, b], net.type(2, 3, 4, reach=16), kind=mode), [real])


@covers("ElementwiseBinary", "Int32", "FloorDiv")
def floor_division_of_integers(net, layer, mode):
    a, b = net.feed(integers([7, -7, 7, -7])), net.feed(integers([2, 2, -2, -2]))
    return Known(net.add(layer, [a, b], net.type(4), kind=mode), [[3, -4, -4, 3]])


@covers("LogicalBinary", "Bool", "And Or")
def logical(net, layer, mode):
    a, b = net.input(4, 5), net.input(1, 5)
    values = a.values & b.values if mode == "And" else a.values | b.values
    return Known(net.add(layer, [a, b], net.type(4, 5), kind=mode), [values])


@covers(
    "Comparison", "Float32 Uint8 Int32", "Equal Greater GreaterOrEqual Less LessOrEqual NotEqual"
)
@covers("Equal Greater", "Float32 Uint8")
def comparison(net, layer, mode):
    a = net.feed(net.type(3, 1).holding([-1, 0, 2]))
    b = net.feed(net.type(1, 4).holding([0, 2, -1, 1]))
    return net.add(layer, [a, b], Tensor((3, 4), "Bool"), **({"kind": mode} if mode else {}))


@covers("Quantize", "Uint8 Int8 Int16", "Float32 Float16 Uint8 Int8")
def quantize(net, layer, mode):
    return net.add(layer, [net.input(4, 9, element=mode)], net.type(4, 9, reach=1.3))


@covers("Dequantize", "Uint8 Int8 SymmetricInt8 Int16", FLOATS)
def dequantize(net, layer, mode):
    return net.add(layer, [net.input(4, 9)], Tensor((4, 9), mode))


@covers("Cast", "Float32 Float16 Int32 Int64", "Float32 Float16 Int32 Uint8")
def cast(net, layer, mode):
    """Arm NN's Cast takes stored numbers, whatever their scale."""
    x = net.input(3, 5, low=-90, high=90, element=mode)
    values = np.trunc(x.values) if "Int" in net.element else x.values
    return Known(net.add(layer, [x], net.type(3, 5)), [values])


@covers("Constant", "Float32 Float16 Uint8 Int16 Int32")
def constant(net, *_):
    x = net.constant(net.draw(2, 3))
    return net.add("Addition", [net.input(2, 3), x], net.type(2, 3))


@covers("Constant", "Int64")
def long_constant(net, *_):
    values = [2**40, -3]
    return Known([net.constant(integers(values, "Int64"))], [values])


@covers("Fill", "Float32 Float16 Int32")
def fill(net, layer, _):
    return net.add(layer, [net.feed(integers([1, 2, 3, 2]))], net.type(1, 2, 3, 2), value=-3)


@covers("Rank", "Float32 Uint8")
def rank(net, layer, _):
    return net.add(layer, [net.input(2, 1, 4)], Tensor((), "Int32"))


@covers("Shape", "Float32 Uint8")
def shape(net, layer, _):
    return Known(net.add(layer, [net.input(2, 1, 4)], Tensor((3,), "Int32")), [[2, 1, 4]])
