"""Damaged models that LiteRT opens. The delegate runs them or reports, and the process lives."""

import contextlib
import os
from collections import Counter

import numpy as np
from litert.net import Net
from litert.registry import all_cases

from .host import invoke
from .support import STRICT, delegated, plain

TRIALS = int(os.environ.get("PINNACE_DAMAGED_MODELS", 600))
ODD_NUMBERS = -(2**31), -7, -1, 0, 1, 2, 9, 100


def change_a_shape(net):
    net.pick(*net.graph.tensors).shape = [net.integer(0, 4) for _ in range(net.integer(0, 9))]


def change_a_type(net):
    net.pick(*net.graph.tensors).type = net.integer(0, 20)


def change_an_operand(net):
    operator = net.pick(*net.graph.operators)
    operands = net.pick(operator.inputs, operator.outputs)
    start = net.integer(0, len(operands))
    # Not -1: LiteRT's own kernels crash on that, with or without a delegate.
    others = [net.integer(0, len(net.graph.tensors) - 1) for _ in range(net.integer(0, 1))]
    operands[start : start + net.integer(0, 1)] = others


def change_an_option(net):
    table = net.pick(*net.graph.operators).builtinOptions
    if fields := [
        name for name, value in getattr(table, "__dict__", {}).items() if type(value) is int
    ]:
        setattr(table, net.pick(*fields), net.pick(*ODD_NUMBERS))


def change_a_constant(net):
    buffer = net.pick(*net.model.buffers)
    if buffer.data is not None:
        buffer.data = np.resize(np.int32([net.pick(*ODD_NUMBERS)]).view("uint8"), len(buffer.data))


def make_a_variable(net):
    net.pick(*net.graph.tensors).isVariable = True


DAMAGES = (
    change_a_shape,
    change_a_type,
    change_an_operand,
    change_an_option,
    change_a_constant,
    make_a_variable,
)


def outcome_of(net):
    try:
        plain(net)
    except (TypeError, ValueError):
        return "never offered"
    try:
        # With no fallback, LiteRT's own kernels never run on the damage.
        interpreter = delegated(net, STRICT | {"backends": "cpu,reference"})
    except RuntimeError as error:
        assert "pinnace: " in str(error)
        return "declined"
    with contextlib.suppress(RuntimeError, ValueError):
        invoke(interpreter, net.feeds)
        return "ran"
    return "failed"


def test_damaged_models():
    cases, outcomes = all_cases(), Counter()
    for seed in range(TRIALS):
        net = Net.seeded(seed)
        net.pick(*cases).build(net)
        net.pick(*DAMAGES)(net)
        outcomes[outcome_of(net)] += 1
    assert min(outcomes[outcome] for outcome in ("declined", "failed", "ran")) > TRIALS / 200
