"""Operators that rescale each element by a fixed multiplier, on every stored value."""

import numpy as np
import pytest

from .compare import assert_matches_litert
from .net import RANGES, Net, options

# Of the input and the output. With these, a quotient that is rounded to float32 moves some results.
SCALES = {
    "int8": (0.011128112, 0.014250387),
    "uint8": (0.0055422364, 0.007097252),
    "int16": (3.7750226e-05, 2.6544594e-05),
}
OPERATORS = {
    "LEAKY_RELU": "int8 uint8 int16",
    "ABS": "int8 int16",
    "RELU": "int8 uint8 int16",
    "RELU6": "int8 uint8 int16",
    "RELU_0_TO_1": "int8 uint8",
    "RELU_N1_TO_1": "int8 uint8",
}


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, each) for name, types in OPERATORS.items() for each in types.split()]
)
def test_every_stored_value(name, dtype):
    net, (low, high) = Net.seeded(0), RANGES[dtype]
    source, target = ((scale, 128 if dtype == "uint8" else 0) for scale in SCALES[dtype])
    x = net.feed(np.arange(low, high + 1).astype(dtype), source)
    settings = options("LeakyRelu", alpha=0.13687617) if name == "LEAKY_RELU" else None
    net.output(net.apply(name, [x], settings, (dtype, target)))
    assert_matches_litert(net)


@pytest.mark.parametrize("zero_point", [-9000, 77])
def test_int16_gelu_from_a_zero_point(zero_point):
    """LiteRT's straight pieces are many steps from the curve where the output's steps are fine."""
    net = Net.seeded(0)
    x = net.feed(np.arange(-32768, 32768, 7).astype("int16"), (1e-3, zero_point))
    net.output(net.apply("GELU", [x], options("Gelu"), ("int16", (2e-5, 0))))
    assert_matches_litert(net, steps=1)
