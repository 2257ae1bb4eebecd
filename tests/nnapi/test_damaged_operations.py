"""One operand of a valid operation is damaged. The library runs that or refuses it, and lives."""

import numpy as np
import pytest

from . import cases  # noqa: F401  It fills the registry.
from .client import Execution, Model, Result, result_of
from .registry import CASES, Draw

LAST_OF_EACH = {case.operation: case for case in CASES}


def damaged(operand):
    if operand.stored is None or operand.kind == "channels":
        return
    yield operand.holding(None)
    if operand.kind in ("int32", "scalar_int32"):
        extremes = [-(2**31), -1, 0, 2**31 - 1]
    else:
        extremes = [-1, np.inf, np.nan] if operand.kind.startswith("scalar_float") else []
    for extreme in extremes:
        yield operand.holding(np.full(operand.shape, extreme))
    if operand.shape:
        for stored in operand.stored.ravel(), operand.stored[None], operand.stored[..., :1]:
            yield operand.holding(stored)


def run(operation, inputs, outputs):
    model = Model()
    operands = [model.declare(inputs[0]), *map(model.constant, inputs[1:])]
    results = [model.declare(output, ()) for output in outputs]
    model.operation(operation, operands, results)
    buffers = [np.zeros(4096 if output.shape else 1, np.int32) for output in outputs]
    Execution(
        model.complete(operands[:1], results).compile(), [inputs[0].stored], buffers
    ).compute()


@pytest.mark.parametrize("operation", LAST_OF_EACH)
def test_a_damaged_operand(operation):
    case = LAST_OF_EACH[operation]
    draw = Draw(operation, case.kind, 0)
    inputs, outputs = case.build(draw, **case.options)
    inputs = [draw.operand(value) for value in inputs]
    run(operation, inputs, outputs)
    for index, operand in enumerate(inputs):
        for replacement in damaged(operand):
            changed = [*inputs[:index], replacement, *inputs[index + 1 :]]
            result = result_of(run, operation, changed, outputs)
            assert result in (Result.NO_ERROR, Result.BAD_DATA), (index, replacement)
