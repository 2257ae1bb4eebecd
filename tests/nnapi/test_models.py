"""The rules of building and compiling a model, and their result codes."""

from ctypes import byref, c_float, c_int32, c_size_t, c_uint32, c_uint64, c_void_p

import numpy as np
import pytest

from .client import (
    ChannelScales,
    Execution,
    Model,
    Operand,
    OperandType,
    Result,
    addition,
    buffer_of,
    counted,
    library,
    operand_type,
    result_of,
)


@pytest.mark.parametrize(
    "operand",
    [
        ("scalar_int32", [1]),
        ("float32", [2], 0.5),
        ("float32", [2], 0, 1),
        ("int32", [2], -1),
        ("uint8", [2], 0),
        ("uint8", [2], np.nan),
        ("uint8", [2], 1, 256),
        ("int8", [2], 1, 128),
        ("symmetric16", [2], 1, 1),
        ("channels", [2], 1),
        ("float32", [2**15, 2**15]),
        ("uint8", [2**32 - 1] * 3, 1),
    ],
    ids=str,
)
def test_a_bad_operand(operand):
    assert result_of(Model().operand, *operand) == Result.BAD_DATA


def test_bad_values():
    model, two = Model(), np.zeros(2, np.float32)
    known, unknown = model.operand("float32", [3]), model.operand("float32", [0])
    channels = model.operand("channels", [2, 3])
    assert result_of(model.addOperand, byref(OperandType(16))) == Result.BAD_DATA
    assert result_of(model.addOperand, byref(OperandType(3, 2))) == Result.UNEXPECTED_NULL
    for index in known, unknown, -1, 3:
        assert result_of(model.setOperandValue, index, *buffer_of(two)) == Result.BAD_DATA
    assert result_of(model.setOperandValue, known, None, c_size_t(12)) == Result.UNEXPECTED_NULL
    for index, axis, scales in (
        (known, 0, [1] * 3),
        (channels, 1, [1] * 2),
        (channels, 2, [1]),
        (channels, 0, [1, 0]),
    ):
        given = byref(ChannelScales(axis, len(scales), (c_float * len(scales))(*scales)))
        assert result_of(model.setOperandSymmPerChannelQuantParams, index, given) == Result.BAD_DATA
    assert result_of(model.get, c_int32, "getExtensionOperandType", b"a.b", 0) == Result.BAD_DATA


def test_bad_operations():
    model = Model()
    x, half, code = model.operand("float32", [2]), model.operand("float16", [2]), model.constant(0)
    for inputs, outputs in (
        ([x, x], [x]),
        ([x, x, code, code], [x]),
        ([x, half, code], [x]),
        ([x, x, x], [x]),
        ([x, x, code], [half]),
        ([x, x, code], [x, x]),
        ([code, code, code], [code]),
        ([x, 3, code], [x]),
        ([], []),
    ):
        assert result_of(model.operation, "ADD", inputs, outputs) == Result.BAD_DATA
    for unknown in -1, 106:
        assert (
            result_of(model.addOperation, unknown, *counted([x]), *counted([x])) == Result.BAD_DATA
        )


@pytest.mark.parametrize(
    ("negations", "inputs", "outputs"),
    [
        pytest.param([(0, 1)], [0], [], id="no output"),
        pytest.param([(0, 1)], [0], [0], id="input and output"),
        pytest.param([(0, 1)], [0, 0], [1], id="input twice"),
        pytest.param([(0, 1)], [0], [2], id="unwritten output"),
        pytest.param([(0, 1)], [0], [9], id="no such operand"),
        pytest.param([(2, 1)], [0], [1], id="unwritten temporary"),
        pytest.param([(0, 1), (0, 1)], [0], [1], id="two writers"),
        pytest.param([(0, 1), (1, 0)], [0], [1], id="written input"),
        pytest.param([(0, 1), (2, 3), (3, 2)], [0], [1], id="cycle"),
    ],
)
def test_a_bad_graph(negations, inputs, outputs):
    model = Model()
    for _ in range(4):
        model.operand("float32", [2])
    for source, target in negations:
        model.operation("NEG", [source], [target])
    assert result_of(model.complete, inputs, outputs) == Result.BAD_DATA


def test_operations_may_come_in_any_order_and_small_values_are_copied():
    model, factors = Model(), Operand("float32", [2, 3])
    x, product, y = (model.operand("float32", [2]) for _ in range(3))
    model.operation("NEG", [product], [y])
    model.operation("MUL", [x, model.constant(factors), model.constant(0)], [product])
    factors.stored[:] = 0
    result = np.zeros(2, np.float32)
    Execution(model.complete([x], [y]).compile(), [np.float32([5, 7])], [result]).compute()
    assert result.tolist() == [-10, -21]


def test_control_flow_is_valid_but_unsupported():
    model, body = Model(), addition()
    condition, branch = model.operand("bool", [1]), model.operand("model")
    x, y = model.operand("float32", [2, 3]), model.operand("float32", [2, 3])
    assert result_of(model.setOperandValueFromModel, branch, Model()) == Result.BAD_STATE
    assert result_of(model.setOperandValueFromModel, x, body) == Result.BAD_DATA
    model.setOperandValueFromModel(branch, body)
    model.operation("IF", [condition, branch, branch, x, x], [y])
    assert model.complete([condition, x], [y]).supported() == [False]


def test_a_model_is_either_open_or_finished():
    model = addition()
    assert result_of(model.addOperand, operand_type("float32")) == Result.BAD_STATE
    assert result_of(model.setOperandValue, 0, *buffer_of(None)) == Result.BAD_STATE
    assert result_of(model.operation, "NEG", [0], [1]) == Result.BAD_STATE
    assert (
        result_of(model.identifyInputsAndOutputs, *counted([0]), *counted([2])) == Result.BAD_STATE
    )
    assert result_of(model.relaxComputationFloat32toFloat16, True) == Result.BAD_STATE
    assert result_of(model.finish) == Result.BAD_STATE
    assert result_of(Model().supported) == Result.BAD_STATE
    assert result_of(Model().compilation) == Result.BAD_STATE


def test_the_settings_of_a_compilation(tmp_path):
    compilation = addition().compilation()
    settings = {
        "setPreference": [2],
        "setPriority": [110],
        "setTimeout": [c_uint64(2**64 - 1)],
        "setCaching": [bytes(tmp_path), bytes(32)],
        "finish": [],
    }
    assert result_of(compilation.setPreference, 3) == Result.BAD_DATA
    assert result_of(compilation.setPriority, 95) == Result.BAD_DATA
    assert result_of(Execution, compilation) == Result.BAD_STATE
    assert result_of(library().create, "Burst_create", compilation) == Result.BAD_STATE
    assert (
        result_of(compilation.get, c_uint32, "getPreferredMemoryPaddingForInput", 0)
        == Result.BAD_STATE
    )
    for expected in Result.NO_ERROR, Result.BAD_STATE:
        for name, arguments in settings.items():
            assert result_of(getattr(compilation, name), *arguments) == expected
    for what in "AlignmentForInput", "AlignmentForOutput", "PaddingForInput", "PaddingForOutput":
        assert compilation.get(c_uint32, f"getPreferredMemory{what}", 0).bit_count() == 1
        assert (
            result_of(compilation.get, c_uint32, f"getPreferredMemory{what}", 2) == Result.BAD_DATA
        )


def test_a_compilation_that_runs_out_of_time():
    compilation = addition().compilation()
    compilation.setTimeout(c_uint64(1))
    assert result_of(compilation.finish) == Result.MISSED_DEADLINE_TRANSIENT
    assert result_of(Execution, compilation) == Result.BAD_DATA


def test_the_list_of_devices():
    model, twice = addition(), (c_void_p * 2)(library().device, library().device)
    for count in 0, 2:
        assert (
            result_of(library().create, "Compilation_createForDevices", model, twice, count)
            == Result.BAD_DATA
        )


def test_timeouts_and_timing_need_a_named_device():
    compilation = library().create("Compilation_create", addition())
    assert result_of(compilation.setTimeout, c_uint64(1)) == Result.BAD_DATA
    compilation.finish()
    x, total = np.ones((2, 3), np.float32), np.zeros((2, 3), np.float32)
    execution = Execution(compilation, [x, x], [total])
    assert result_of(execution.setTimeout, c_uint64(1)) == Result.BAD_DATA
    assert result_of(execution.setMeasureTiming, True) == Result.BAD_DATA
    assert result_of(execution.start_after, timeout=1) == Result.BAD_DATA
    execution.compute()
    assert (total == 2).all()
