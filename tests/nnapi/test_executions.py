"""The ways to run a compilation, and their result codes."""

import os
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int, c_size_t, c_uint32, c_uint64

import numpy as np
import pytest

from .client import (
    Execution,
    Model,
    Operand,
    Result,
    addition,
    buffer_of,
    library,
    numbers,
    operand_type,
    result_of,
)

X = np.arange(6, dtype=np.float32).reshape(2, 3)
WAYS = {
    "synchronous": lambda execution, burst: execution.compute(),
    "burst": lambda execution, burst: execution.burstCompute(burst),
    "asynchronous": lambda execution, burst: execution.start().wait(),
    "fenced": lambda execution, burst: execution.start_after().wait(),
}


@pytest.fixture(scope="module")
def compilation():
    return addition().compile()


@pytest.fixture(params=WAYS)
def run(request, compilation):
    burst = library().create("Burst_create", compilation)
    return lambda execution: WAYS[request.param](execution, burst)


@pytest.fixture
def fence():
    """An event and the descriptor that signals it. Like a sync fence, a pipe becomes readable."""
    reader, writer = os.pipe()
    event = library().create("Event_createFromSyncFenceFd", reader)
    os.close(reader)
    with os.fdopen(writer, "wb", buffering=0) as signal:
        yield event, signal


def test_an_execution_runs_once(compilation, run):
    total = np.zeros_like(X)
    execution = Execution(compilation, [X, X + 1], [total])
    run(execution)
    np.testing.assert_array_equal(total, 2 * X + 1)
    assert result_of(run, execution) == Result.BAD_STATE
    unmeasured = c_uint64()
    assert result_of(execution.getDuration, 0, byref(unmeasured)) == Result.BAD_STATE
    assert unmeasured.value == 2**64 - 1


def test_a_reusable_execution_reads_its_buffers_anew(compilation, run):
    x, total = X.copy(), np.zeros_like(X)
    execution = Execution(compilation, [x, x], [total])
    execution.setReusable(True)
    for _ in range(3):
        x += 1
        run(execution)
        np.testing.assert_array_equal(total, 2 * x)
    for name in "setReusable", "setMeasureTiming", "setTimeout", "setLoopTimeout":
        assert result_of(getattr(execution, name), c_uint64(1)) == Result.BAD_STATE
    assert result_of(execution.setInput, 0, None, *buffer_of(x)) == Result.BAD_STATE


def test_durations(compilation, run):
    execution = Execution(compilation, [X, X], [np.zeros_like(X)])
    execution.setMeasureTiming(True)
    assert result_of(execution.get, c_uint64, "getDuration", 0) == Result.BAD_STATE
    run(execution)
    hardware, driver, *fenced = (execution.get(c_uint64, "getDuration", code) for code in range(4))
    assert 0 < hardware <= driver < 2**63
    assert fenced == [hardware, driver]
    assert result_of(execution.get, c_uint64, "getDuration", 4) == Result.BAD_DATA


@pytest.mark.parametrize(
    ("nanoseconds", "expected"),
    [(1, Result.MISSED_DEADLINE_TRANSIENT), (0, 0), (2**63, 0), (10**12, 0)],
)
def test_a_timeout(compilation, run, nanoseconds, expected):
    execution = Execution(compilation, [X, X], [np.zeros_like(X)])
    execution.setTimeout(c_uint64(nanoseconds))
    execution.setMeasureTiming(True)
    assert result_of(run, execution) == expected
    duration = result_of(execution.get, c_uint64, "getDuration", 0)
    assert duration == (Result.BAD_STATE if expected else 0)
    assert result_of(execution.output_shape, 0) == (Result.BAD_STATE if expected else 0)


def test_a_timeout_stops_a_run_that_is_under_way():
    """The whole run would take 2 billion multiply-adds on the plain loops."""
    model, shape = Model(library("--compute reference")), [128, 128]
    x = last = model.operand("float32", shape)
    for _ in range(1000):
        inputs, last = [last, x], model.operand("float32", shape)
        model.operation("BATCH_MATMUL", inputs, [last])
    arrays = [np.eye(128, dtype=np.float32)], [np.zeros(shape, np.float32)]
    execution = Execution(model.complete([x], [last]).compile(), *arrays)
    execution.setTimeout(c_uint64(20_000_000))
    assert result_of(execution.compute) == Result.MISSED_DEADLINE_TRANSIENT


def test_every_argument_must_be_set(compilation, run):
    assert result_of(run, Execution(compilation, [X], [np.zeros_like(X)])) == Result.BAD_DATA
    assert result_of(run, Execution(compilation, [X, X])) == Result.BAD_DATA
    assert result_of(run, Execution(compilation, [X, None], [np.zeros_like(X)])) == Result.BAD_DATA


def test_an_output_may_not_overlap_an_input(compilation):
    x = X.copy()
    assert result_of(Execution(compilation, [x, X], [x]).compute) == Result.BAD_DATA


@pytest.mark.parametrize("setter", ["setInput", "setOutput"])
def test_bad_arguments(compilation, setter):
    set_argument = getattr(Execution(compilation), setter)
    for index, given_type, array in (
        (-1, None, X),
        (2, None, X),
        (0, None, X[0]),
        (0, None, np.zeros(7, np.float32)),
        (0, operand_type("float32", [3, 2]), X),
        (0, operand_type("float32", [2, 0]), X),
        (0, operand_type("float32"), X),
        (0, operand_type("int32", [2, 3]), X),
    ):
        assert result_of(set_argument, index, given_type, *buffer_of(array)) == Result.BAD_DATA
    set_argument(0, operand_type("float32", [2, 3]), *buffer_of(X))
    assert result_of(set_argument, 0, None, *buffer_of(X)) == Result.BAD_STATE


def test_padded_and_misaligned_buffers(compilation):
    execution = Execution(compilation)
    execution.enableInputAndOutputPadding(True)
    x, total = (np.frombuffer(bytearray(33), np.float32, offset=1) for _ in range(2))
    x[:], total[:] = range(8), -1
    assert result_of(execution.setInput, 0, None, *buffer_of(x[:5])) == Result.BAD_DATA
    too_long = buffer_of(x)[0], c_size_t(2**32)
    assert result_of(execution.setInput, 0, None, *too_long) == Result.BAD_DATA
    for index in 0, 1:
        execution.setInput(index, None, *buffer_of(x))
    execution.setOutput(0, None, *buffer_of(total))
    assert result_of(execution.enableInputAndOutputPadding, False) == Result.BAD_STATE
    execution.compute()
    assert total.tolist() == [0, 2, 4, 6, 8, 10, -1, -1]


def test_more_shapes_than_are_kept():
    compilation = addition(shape=[0, 3]).compile()
    assert result_of(Execution, compilation, [X]) == Result.BAD_DATA
    for rows in [*range(1, 20), 19, 1]:
        x, total = np.full((rows, 3), rows, np.float32), np.zeros((20, 3), np.float32)
        execution = Execution(compilation, outputs=[total])
        for index in 0, 1:
            execution.setInput(index, operand_type("float32", x.shape), *buffer_of(x))
        execution.compute()
        assert execution.output_shape(0) == x.shape
        np.testing.assert_array_equal(total, np.pad(2 * x, [(0, 20 - rows), (0, 0)]))


def test_a_parameter_may_change_between_runs():
    model = Model()
    x, axis, y = (
        model.operand("float32", [2, 3]),
        model.operand("scalar_int32"),
        model.operand("int32"),
    )
    model.operation("ARGMAX", [x, axis], [y])
    given, indices = np.int32([0]), np.zeros(3, np.int32)
    execution = Execution(model.complete([x, axis], [y]).compile(), [X, given], [indices])
    execution.setReusable(True)
    for given[0], expected in (0, [1, 1, 1]), (1, [2, 2]), (0, [1, 1, 1]):
        execution.compute()
        assert indices[: execution.output_shape(0)[0]].tolist() == expected
    given[0] = 2
    assert result_of(execution.compute) == Result.BAD_DATA


def two_outputs():
    model = Model()
    x, negated, magnitude = (
        model.operand("float32", [2, 3]),
        model.operand("float32"),
        model.operand("float32"),
    )
    model.operation("NEG", [x], [negated])
    model.operation("ABS", [negated], [magnitude])
    return model.complete([x], [negated, magnitude]).compile()


def test_an_insufficient_buffer_tells_the_shape():
    small = np.zeros(6, np.float32)
    execution = Execution(two_outputs(), [X], [np.zeros_like(X), small[:5]])
    assert result_of(execution.output_shape, 0) == Result.BAD_STATE
    assert result_of(execution.start_after) == Result.BAD_DATA
    assert result_of(execution.compute) == Result.OUTPUT_INSUFFICIENT_SIZE
    assert execution.output_shape(0) == (2, 3)
    rank, dimensions = c_uint32(), numbers([0, 0])
    for name, answer in ("Rank", byref(rank)), ("Dimensions", dimensions):
        ask = getattr(execution, f"getOutputOperand{name}")
        assert result_of(ask, 1, answer) == Result.OUTPUT_INSUFFICIENT_SIZE
        assert result_of(ask, 2, answer) == Result.BAD_DATA
    assert (rank.value, *dimensions) == (2, 2, 3)
    assert not small.any()


def test_an_output_may_be_omitted():
    magnitude = np.zeros_like(X)
    Execution(two_outputs(), [X], [None, magnitude]).compute()
    np.testing.assert_array_equal(magnitude, X)


def test_an_index_out_of_range_fails_only_that_run():
    model = Model()
    table, indices, y = (
        model.constant(Operand("float32", [5, 6])),
        model.operand("int32", [1]),
        model.operand("float32", [1]),
    )
    model.operation("GATHER", [table, model.constant(0), indices], [y])
    compilation, result = model.complete([indices], [y]).compile(), np.float32([0])
    assert result_of(Execution(compilation, [np.int32([2])], [result]).compute) == Result.BAD_DATA
    Execution(compilation, [np.int32([1])], [result]).compute()
    assert result == 6


def test_a_burst_belongs_to_one_compilation(compilation):
    burst = library().create("Burst_create", addition().compile())
    execution = Execution(compilation, [X, X], [np.zeros_like(X)])
    assert result_of(execution.burstCompute, burst) == Result.BAD_DATA


def test_executions_wait_for_their_dependencies(compilation, fence):
    event, signal = fence
    x, twice, thrice = (np.zeros_like(X) for _ in range(3))
    first, second = (
        Execution(compilation, [x, x], [twice]),
        Execution(compilation, [x, twice], [thrice]),
    )
    second.setReusable(True)
    second.setMeasureTiming(True)
    middle = first.start_after(event)
    last = second.start_after(middle, event)
    assert result_of(second.compute) == Result.BAD_STATE
    assert result_of(second.output_shape, 0) == Result.BAD_STATE
    for handle in event, middle, first:
        handle.free()
    x[:] = X
    signal.write(b"1")
    last.wait()
    np.testing.assert_array_equal(thrice, 3 * X)
    assert second.get(c_uint64, "getDuration", 3) < second.get(c_uint64, "getDuration", 1)


def test_a_dependency_that_fails(compilation, fence):
    event, signal = fence
    total = np.zeros_like(X)
    waiting = Execution(compilation, [X, X], [total]).start_after(event)
    signal.close()
    assert result_of(waiting.wait) == Result.OP_FAILED
    assert not total.any()
    for failed in event, waiting:
        assert (
            result_of(Execution(compilation, [X, X], [total]).start_after, failed)
            == Result.BAD_DATA
        )


def test_a_timeout_after_the_dependencies(compilation):
    event = Execution(compilation, [X, X], [total := np.zeros_like(X)]).start_after(timeout=1)
    assert result_of(event.wait) == Result.MISSED_DEADLINE_TRANSIENT
    assert not total.any()


def test_only_a_fence_has_a_descriptor(compilation, fence):
    event, signal = fence
    signal.write(b"1")
    with os.fdopen(event.get(c_int, "getSyncFenceFd"), "rb", buffering=0) as copy:
        assert copy.read(1) == b"1"
    execution, descriptor = Execution(compilation, [X, X], [np.zeros_like(X)]), c_int(5)
    assert result_of(execution.start().getSyncFenceFd, byref(descriptor)) == Result.BAD_DATA
    assert descriptor.value == -1
    assert result_of(library().create, "Event_createFromSyncFenceFd", -1) == Result.BAD_DATA


def test_threads_share_a_compilation():
    compilation = addition(shape=[0]).compile()

    def double(seed):
        x = np.full(50_000 + seed % 3, seed, np.float32)
        execution = Execution(compilation, outputs=[total := np.zeros_like(x)])
        for index in 0, 1:
            execution.setInput(index, operand_type("float32", x.shape), *buffer_of(x))
        execution.compute()
        return set(np.unique(total))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(double, range(100))) == [{2 * seed} for seed in range(100)]
