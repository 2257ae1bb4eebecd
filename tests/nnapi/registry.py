"""The cases of each operation, and what they draw their operands from."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .client import KINDS, Operand

FLOATS = "float16 float32"
REALS = f"{FLOATS} uint8 int8"
NUMBERS = f"{REALS} int32"
LAYOUTS = ["nhwc", "nchw"]

SYMMETRIC = ("symmetric8", "symmetric16", "channels")
ACTIVATIONS = {0: (-np.inf, np.inf), 1: (0, np.inf), 2: (-1, 1), 3: (0, 6)}


@dataclass
class Case:
    operation: str
    kind: str
    options: dict
    steps: int  # By which a stored integer may be off.
    build: Callable  # Gives the inputs and the expected outputs.

    def __str__(self):
        return "-".join([self.operation, self.kind, *map(str, self.options.values())])


CASES = []


def case(operations, kinds, steps=1, **choices):
    """Registers a case for each operation, kind of tensor and combination of the choices."""

    def register(build):
        for operation, kind, *chosen in itertools.product(
            operations.split(), kinds.split(), *choices.values()
        ):
            options = dict(zip(choices, chosen, strict=True))
            CASES.append(Case(operation, kind, options, steps, build))
        return build

    return register


def quantized(kind, real, scale, zero_point=0):
    limits = np.iinfo(KINDS[kind][1])
    steps = np.round(np.asarray(real) / np.float32(scale)) + zero_point
    return Operand(kind, np.clip(steps, limits.min, limits.max), scale, zero_point)


def activate(real, code):
    return np.clip(real, *ACTIVATIONS[code])


class Draw:
    """Makes the operands of one case."""

    def __init__(self, operation, kind, seed):
        self.operation, self.kind = operation, kind
        self.rng = np.random.default_rng(seed)
        self.is_quantized = kind in ("uint8", "int8")

    def fitting(self, real, kind=None):
        """An operand with about these values, in a quantization that spans them."""
        kind, real = kind or self.kind, np.asarray(real)
        if kind in ("float16", "float32", "bool"):
            return Operand(kind, real)
        if kind == "int32":
            return Operand(kind, np.round(real))
        limits = np.iinfo(KINDS[kind][1])
        if kind in SYMMETRIC:
            return quantized(kind, real, np.abs(real).max() / limits.max)
        low, high = min(real.min(), -0.1), max(real.max(), 0.1)
        scale = (high - low) / (limits.max - limits.min)
        return quantized(kind, real, scale, round(limits.min - low / scale))

    def fixed(self, real, scale, zero_point):
        """In a quantization that NNAPI prescribes, which is given as for uint8."""
        if not self.is_quantized:
            return self.fitting(real)
        return quantized(self.kind, real, scale, zero_point - 128 * (self.kind == "int8"))

    def like(self, operand, real):
        if not operand.scale:
            return operand.holding(real)
        return quantized(operand.kind, real, operand.scale, operand.zero_point)

    def tensor(self, *shape, low=-2, high=3, kind=None):
        kind = kind or self.kind
        if kind == "bool":
            return Operand(kind, self.rng.choice([0, 0, 0, 1, 2, 255], shape))
        if kind == "channels":
            return self.channels(*shape)
        return self.fitting(
            self.rng.uniform(low, high, shape) * (9 if kind == "int32" else 1), kind
        )

    def channels(self, *shape, axis=0):
        scales = np.float32(self.rng.uniform(0.002, 0.01, shape[axis]))
        return Operand("channels", self.rng.integers(-127, 128, shape), 0, 0, scales, axis)

    def operand(self, value):
        """Of a parameter that a case gives as a plain number or list."""
        match value:
            case bool():
                return Operand("scalar_bool", value)
            case int():
                return Operand("scalar_int32", value)
            case float():
                return Operand(f"scalar_float{16 if self.kind == 'float16' else 32}", value)
            case list():
                return Operand("int32", value)
        return value


def in_layout(layout, inputs, output):
    """Of a case that was worked out as NHWC."""
    if layout == "nchw":
        image, output = (x.holding(x.stored.transpose(0, 3, 1, 2)) for x in (inputs[0], output))
        inputs = [image, *inputs[1:]]
    return inputs, [output]
