"""Each operation through the C interface, against NumPy."""

import zlib

import numpy as np
import pytest

from . import cases  # noqa: F401  It fills the registry.
from .client import Execution, Model, Operand, Operation, Result, buffer_of, library, result_of
from .registry import CASES, Draw

# Those that Arm NN's support library converts.
OF_ARMNN = """ABS ADD ARGMAX ARGMIN AVERAGE_POOL_2D BATCH_MATMUL BATCH_TO_SPACE_ND CAST
    CONCATENATION CONV_2D DEPTH_TO_SPACE DEPTHWISE_CONV_2D DEQUANTIZE DIV ELU EQUAL EXP EXPAND_DIMS
    FILL FLOOR FULLY_CONNECTED GATHER GREATER GREATER_EQUAL GROUPED_CONV_2D HARD_SWISH
    INSTANCE_NORMALIZATION L2_NORMALIZATION L2_POOL_2D LESS LESS_EQUAL LOCAL_RESPONSE_NORMALIZATION
    LOG LOG_SOFTMAX LOGICAL_AND LOGICAL_NOT LOGICAL_OR LOGISTIC LSTM MAX_POOL_2D MAXIMUM MEAN
    MINIMUM MUL NEG NOT_EQUAL PAD PAD_V2 PRELU QUANTIZE QUANTIZED_16BIT_LSTM QUANTIZED_LSTM RANK
    REDUCE_MAX REDUCE_MIN REDUCE_SUM RELU RELU1 RELU6 RESHAPE RESIZE_BILINEAR
    RESIZE_NEAREST_NEIGHBOR RSQRT SIN SOFTMAX SPACE_TO_BATCH_ND SPACE_TO_DEPTH SQRT SQUEEZE
    STRIDED_SLICE SUB TANH TRANSPOSE TRANSPOSE_CONV_2D"""

# A few roundings of the type, on values of about 1.
FLOAT_TOLERANCES = {"float32": 1e-5, "float16": 2e-3}


def model_of(owner, operation, inputs, outputs):
    """Only the first input is fed, and the outputs' shapes are declared."""
    model = Model(owner)
    operands = [model.declare(inputs[0]), *map(model.constant, inputs[1:])]
    results = [model.declare(output) for output in outputs]
    model.operation(operation, operands, results)
    return model.complete(operands[:1], results)


def open_model_of(owner, operation, inputs, outputs):
    """Every operand is fed or omitted at execution, and no rank is declared unless it must be."""
    model = Model(owner)
    operands = [model.declare(x, x.shape if x.kind == "channels" else ()) for x in inputs]
    results = [model.declare(output, ()) for output in outputs]
    model.operation(operation, operands, results)
    return model.complete(operands, results)


def check(model, fed, outputs, steps):
    assert model.supported() == [True]
    results = [~output.stored.view(f"u{output.stored.itemsize}") for output in outputs]
    results = [
        np.array(bits).view(x.stored.dtype) for bits, x in zip(results, outputs, strict=True)
    ]
    execution = Execution(model.compile(), outputs=results)
    for index, operand in enumerate(fed):
        execution.setInput(index, operand.type(), *buffer_of(operand.stored))
    execution.compute()
    for index, (result, expected) in enumerate(zip(results, outputs, strict=True)):
        assert execution.output_shape(index) == expected.shape
        relative = FLOAT_TOLERANCES.get(expected.kind, 0) if steps else 0
        absolute = steps if expected.scale else relative
        np.testing.assert_allclose(np.float64(result), expected.stored, relative, absolute)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_operation(case):
    draw = Draw(case.operation, case.kind, zlib.crc32(str(case).encode()))
    inputs, outputs = case.build(draw, **case.options)
    inputs = [draw.operand(value) for value in inputs]
    for owner in library(), library("--compute reference"):
        check(model_of(owner, case.operation, inputs, outputs), inputs[:1], outputs, case.steps)
    check(open_model_of(library(), case.operation, inputs, outputs), inputs, outputs, case.steps)


def test_each_of_the_74_has_a_case():
    assert len(set(OF_ARMNN.split())) == 74
    assert {case.operation for case in CASES} == set(OF_ARMNN.split())


@pytest.mark.parametrize("name", sorted(set(Operation.__members__) - set(OF_ARMNN.split())))
def test_any_other_is_unsupported(name):
    model = Model()
    x, y, z = (model.operand("float32", [2]) for _ in range(3))
    model.operation("RELU", [y], [z])
    model.operation(name, [x], [y])
    assert model.complete([x], [z]).supported() == [True, False]
    assert result_of(model.compile) == Result.BAD_DATA


def ones(*shape, kind="float32", scale=0.0):
    return Operand(kind, np.ones(shape), scale)


IMAGE, FILTER, BIAS = ones(1, 4, 4, 2), ones(2, 2, 2, 2), ones(2)
BYTES = ones(1, 4, kind="uint8", scale=0.5)
AGAINST_THE_RULES = {
    "wrong output": ("RELU", [ones(2, 3)], ones(3, 2)),
    "no broadcast": ("ADD", [ones(2), ones(3), 0], ones(3)),
    "activation": ("ADD", [ones(2), ones(2), 4], ones(2)),
    "omitted tensor": ("ADD", [ones(2), Operand("float32", None), 0], ones(2)),
    "padding code": ("CONV_2D", [IMAGE, FILTER, BIAS, 3, 1, 1, 0], IMAGE),
    "stride": ("CONV_2D", [IMAGE, FILTER, BIAS, 1, 0, 1, 0], IMAGE),
    "multiplier": ("DEPTHWISE_CONV_2D", [IMAGE, ones(1, 2, 2, 2), BIAS, 1, 1, 1, 2, 0], IMAGE),
    "transposed shape": (
        "TRANSPOSE_CONV_2D",
        [IMAGE, FILTER, BIAS, [1, 4, 4, 2], 1, 2, 2, 0, False],
        IMAGE,
    ),
    "bias scale": (
        "FULLY_CONNECTED",
        [BYTES, BYTES, ones(1, kind="int32", scale=2), 0],
        ones(1, 1, kind="uint8", scale=1),
    ),
    "shrunk index": ("STRIDED_SLICE", [ones(3), [3], [4], [1], 0, 0, 1], ones(1)),
    "pad value": ("PAD_V2", [BYTES, [[0, 0], [0, 0]], 256], BYTES),
    "negative alpha": ("ELU", [ones(2), -1.0], ones(2)),
    "rank 9": ("RELU", [ones(*[1] * 9)], ones(*[1] * 9)),
}


@pytest.mark.parametrize("fault", AGAINST_THE_RULES)
def test_an_operation_that_we_cannot_run_as_given_is_unsupported(fault):
    operation, inputs, output = AGAINST_THE_RULES[fault]
    inputs = list(map(Draw(operation, "float32", 0).operand, inputs))
    model = model_of(library(), operation, inputs, [output])
    assert model.supported() == [False]
    assert result_of(model.compile) == Result.BAD_DATA


def test_a_parameter_that_the_model_computes_is_unsupported():
    model = Model()
    x, y, negated, shape = (model.operand(kind, [2]) for kind in ["float32"] * 2 + ["int32"] * 2)
    model.operation("NEG", [negated], [shape])
    model.operation("RESHAPE", [x, shape], [y])
    assert model.complete([x, negated], [y]).supported() == [True, False]


def test_an_integer_divisor_of_zero_spoils_only_its_element():
    model = Model()
    a, b, quotient = (model.operand("int32", [3]) for _ in range(3))
    model.operation("DIV", [a, b, model.constant(0)], [quotient])
    inputs, result = [np.int32([7, 7, -7]), np.int32([2, 0, 2])], np.zeros(3, np.int32)
    Execution(model.complete([a, b], [quotient]).compile(), inputs, [result]).compute()
    assert result[[0, 2]].tolist() == [3, -4]


def test_an_empty_tensor_passes_between_operations():
    model = Model()
    x, empty, also_empty, y = (
        model.operand("float32", [3]),
        *(model.operand("float32") for _ in "abc"),
    )
    bounds = [model.constant(Operand("int32", [value])) for value in (2, 2, 1)]
    model.operation("STRIDED_SLICE", [x, *bounds, *[model.constant(0)] * 3], [empty])
    model.operation("TANH", [empty], [also_empty])
    model.operation("CONCATENATION", [also_empty, x, model.constant(0)], [y])
    results = [np.zeros(5, np.float32), np.zeros(5, np.float32)]
    execution = Execution(
        model.complete([x], [y, also_empty]).compile(), [np.float32([1, 2, 3])], results
    )
    execution.compute()
    assert [execution.output_shape(0), execution.output_shape(1)] == [(3,), (0,)]
    assert results[0].tolist() == [1, 2, 3, 0, 0]


ON_NO_BATCH = {
    "CONV_2D": ([FILTER, BIAS, 2, 1, 1, 0], (0, 3, 3, 2)),
    "DEPTHWISE_CONV_2D": ([ones(1, 2, 2, 2), BIAS, 1, 2, 1, 1, 0], (0, 4, 2, 2)),
    "TRANSPOSE_CONV_2D": ([FILTER, BIAS, 0, 0, 0, 0, 2, 2, 0, False], (0, 8, 8, 2)),
    "FULLY_CONNECTED": ([ones(2, 32), BIAS, 0], (0, 2)),
    "MAX_POOL_2D": ([2, 2, 2, 2, 2, 0], (0, 2, 2, 2)),
    "RESIZE_BILINEAR": ([3, 5], (0, 5, 3, 2)),
    "TRANSPOSE": ([[3, 0, 1, 2]], (2, 0, 4, 4)),
    "SOFTMAX": ([1.0], (0, 4, 4, 2)),
    "ADD": ([BIAS, 0], (0, 4, 4, 2)),
}


@pytest.mark.parametrize("operation", ON_NO_BATCH)
def test_zero_batches(operation):
    """A client cannot declare a size of 0, so a slice makes it."""
    model, draw = Model(), Draw(operation, "float32", 0)
    parameters, expected = ON_NO_BATCH[operation]

    def constants(*values):
        return [model.constant(draw.operand(value)) for value in values]

    x, empty, y = model.declare(IMAGE), model.operand("float32"), model.operand("float32")
    bounds = constants([0] * 4, [0, 4, 4, 2], [1] * 4, 0, 0, 0)
    model.operation("STRIDED_SLICE", [x, *bounds], [empty])
    model.operation(operation, [empty, *constants(*parameters)], [y])
    execution = Execution(model.complete([x], [y]).compile(), [IMAGE.stored], [np.float32([0])])
    execution.compute()
    assert execution.output_shape(0) == expected
