"""What `Runner.run` takes, gives and refuses."""

import ctypes
import gc
import re
import tracemalloc

import ml_dtypes
import numpy as np
import pinnace
import pytest
from built_models import difference_and_sum, echo, negate, runner_of, running_total, tflite_echo

X = np.arange(12, dtype=np.float32).reshape(4, 3)
A, B = np.int32([5, 7]), np.int32([1, 2])
DTYPES = ["float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool"]
DTYPES += ["float64", "uint16", "uint32", "uint64", "complex64"]


class Foreign:
    """A tensor of another library, which speaks DLPack and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class BeforeVersions(Foreign):
    def __dlpack__(self):
        return self.array.__dlpack__()


class Altered(Foreign):
    """Overwrites the start of a field of the DLTensor, at its offset in dlpack.h."""

    def __dlpack__(self):
        capsule = self.array.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_uint8.from_address(address + self.offset).value = self.value
        return capsule


class OnCuda(Altered):
    offset, value = 8, 2

    def __dlpack_device__(self):
        return 2, 0


class AsBfloat16(Altered):
    offset, value = 20, 4


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def misaligned(array):
    return np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(
        array.shape
    )


def in_records(array):
    records = np.zeros(array.shape, [("tag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


LAYOUTS = {
    "plain": X,
    "read-only": read_only(X),
    "strided": X[::2],
    "reversed": X[::-1, ::-1],
    "Fortran": np.asfortranarray(X),
    "broadcast": np.broadcast_to(X[1], (5, 3)),
    "misaligned": misaligned(X),
    "empty": X[:0],
}
NUMPY_LAYOUTS = {
    "byte-swapped": X.astype(X.dtype.newbyteorder()),
    "field": in_records(X),
    "subclass": X.view(np.recarray),
}


@pytest.mark.parametrize(
    ("array", "wrap"),
    [pytest.param(x, np.asanyarray, id=name) for name, x in (LAYOUTS | NUMPY_LAYOUTS).items()]
    + [pytest.param(x, Foreign, id=f"DLPack {name}") for name, x in LAYOUTS.items()]
    + [pytest.param(X, BeforeVersions, id="old DLPack")],
)
def test_every_layout_gives_the_same_answer(array, wrap):
    (y,) = runner_of(negate()).run(wrap(array))
    np.testing.assert_array_equal(y, -np.array(array, np.float32), strict=True)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_passes(dtype, wrap):
    x = X.astype(dtype)
    np.testing.assert_array_equal(runner_of(echo(dtype, x.shape)).run(wrap(x))[0], x, strict=True)


def test_bfloat16_passes():
    """NumPy cannot give it through DLPack."""
    x = X.astype(ml_dtypes.bfloat16)
    np.testing.assert_array_equal(runner_of(echo(x.dtype, x.shape)).run(x)[0], x, strict=True)


@pytest.mark.parametrize("x", [np.float32(2), np.array(2, np.float32)])
def test_scalars(x):
    (y,) = runner_of(negate(())).run(x)
    assert (type(y), y.shape, y) == (np.ndarray, (), -2)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize(("step", "copies"), [(1, 0), (-1, 1)])
def test_only_what_is_not_contiguous_is_copied(wrap, step, copies):
    x = read_only(np.ones((100_000, 3), np.float32))[::step]
    runner = runner_of(negate())
    tracemalloc.start()  # NumPy reports its allocations to it.
    runner.run(wrap(x))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak // x.nbytes == 1 + copies


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_the_library_sees_the_callers_own_memory(wrap):
    x = X.copy()
    runner_of(negate()).run(wrap(x), out=wrap(x))
    np.testing.assert_array_equal(x, -X)
    with pytest.raises(pinnace.Error, match="overlap"):
        runner_of(negate()).run(wrap(x.ravel()[:3][None]), out=wrap(x.ravel()[1:4][None]))


def test_results_outlive_later_runs_and_the_runner():
    runner = runner_of(negate())
    results = [runner.run(X[:rows] * scale)[0] for rows, scale in [(4, 1), (4, 2), (2, 3), (4, 4)]]
    del runner
    gc.collect()
    np.testing.assert_array_equal(
        np.concatenate(results), -np.concatenate([X, X * 2, X[:2] * 3, X * 4])
    )
    assert all(y.flags.owndata and y.flags.writeable for y in results)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize(
    "call",
    [
        lambda run, a, b: run(a, b),
        lambda run, a, b: run([a, b]),
        lambda run, a, b: run((a, b)),
        lambda run, a, b: run({"b": b, "a": a}),
        lambda run, a, b: run(b=b, a=a),
        lambda run, a, b: run(a, b=b),
    ],
)
def test_inputs_go_by_position_or_by_name(call, wrap):
    outputs = call(runner_of(difference_and_sum()).run, wrap(A), wrap(B))
    assert type(outputs) is list
    np.testing.assert_array_equal(outputs, [[4, 5], [6, 9]])


def test_outputs_by_name():
    outputs = runner_of(difference_and_sum()).run_named(A, b=B)
    assert {name: y.tolist() for name, y in outputs.items()} == {
        "difference": [4, 5],
        "sum": [6, 9],
    }


@pytest.mark.parametrize("name", ["serving_default_x:0", "self", "inputs", "by_name", "größe", ""])
def test_awkward_names_work_as_keywords(name):
    runner = runner_of(difference_and_sum(name))
    assert runner.run(**{"b": B, name: A})[0].tolist() == [4, 5]
    assert runner.run_named(**{"b": Foreign(B), name: A})["difference"].tolist() == [4, 5]


@pytest.mark.parametrize("name", ["out", "timeout", "cancellation"])
def test_an_input_named_like_an_option_goes_in_a_dict(name):
    runner = runner_of(difference_and_sum(name))
    assert runner.run({name: A, "b": B}, timeout=600)[0].tolist() == [4, 5]
    with pytest.raises(ValueError, match=f"input '{name}' has the name of an option"):
        runner.run(**{name: A, "b": B})


def test_tensors_that_share_a_name_go_by_position():
    runner = pinnace.Runner(pinnace.compile(tflite_echo("x", "x")))
    a, b = np.float32([[1, 2], [3, 4]])
    np.testing.assert_array_equal(runner.run(a, b), [a, b])
    for call in (
        lambda: runner.run(a, x=b),
        lambda: runner.run(x=a, z=b),
        lambda: runner.run_named(a, b),
    ):
        with pytest.raises(ValueError, match=r"2 (in|out)puts are named 'x'"):
            call()


@pytest.mark.parametrize(
    "form",
    [list, lambda o: {"sum": o[1], "difference": o[0]}, lambda o: list(map(BeforeVersions, o))],
)
def test_runs_into_the_callers_arrays(form):
    both = np.zeros((2, 2), np.int32)
    results = runner_of(difference_and_sum()).run(A, B, out=form(both))
    assert both.tolist() == [[4, 5], [6, 9]]
    assert np.shares_memory(results[1], both)


def test_runs_into_a_misaligned_array():
    y = misaligned(X)
    assert runner_of(negate()).run(X, out=y)[0] is y
    np.testing.assert_array_equal(y, -X)


EXPECTED = "input 'x': expected float32[?, 3], but got "
NO_TENSOR = "input 'x': expected a NumPy array or a DLPack tensor of float32[?, 3], but got "
UNUSABLE = "output 'y': expected a writable, C-contiguous array"


@pytest.mark.parametrize(
    ("inputs", "keywords", "kind", "message"),
    [
        ([X.astype(np.float64)], {}, TypeError, EXPECTED + "float64[4, 3]"),
        ([X.view(np.int32)], {}, TypeError, EXPECTED + "int32[4, 3]"),
        ([X.astype(object)], {}, TypeError, EXPECTED + "object[4, 3]"),
        ([Foreign(X.astype(np.float16))], {}, TypeError, EXPECTED + "float16[4, 3]"),
        ([AsBfloat16(X.astype(np.uint16))], {}, TypeError, EXPECTED + "bfloat16[4, 3]"),
        ([X.reshape(3, 4)], {}, ValueError, EXPECTED + "float32[3, 4]"),
        ([X.T], {}, ValueError, EXPECTED + "float32[3, 4]"),
        ([X[0]], {}, ValueError, EXPECTED + "float32[3]"),
        ([np.ones([1] * 9, np.float32)], {}, ValueError, EXPECTED + "float32[1, 1, 1, 1,"),
        ([X.tolist()], {}, TypeError, NO_TENSOR + "list"),
        ([1.0], {}, TypeError, NO_TENSOR + "float"),
        ([None], {}, TypeError, NO_TENSOR + "NoneType"),
        ([X.tobytes()], {}, TypeError, NO_TENSOR + "bytes"),
        ([OnCuda(X)], {}, TypeError, "expected a CPU tensor of float32[?, 3], but got a OnCuda"),
        ([], {}, ValueError, "expected 1 input, but got 0; the model's inputs are: 'x' float32"),
        ([X, X], {}, ValueError, "expected 1 input, but got 2"),
        ([[X, X]], {}, ValueError, "expected 1 input, but got 2"),
        ([], {"z": X}, ValueError, "there is no input 'z'; the model's inputs are: 'x' float32"),
        ([{0: X}], {}, ValueError, "there is no input 0"),
        ([X], {"x": X}, ValueError, "input 'x' is given twice"),
        (
            [X],
            {"out": X[:2].copy()},
            ValueError,
            "'y': expected float32[4, 3], but got float32[2, 3]",
        ),
        ([X], {"out": np.zeros((4, 3))}, TypeError, "'y': expected float32[?, 3], but got float64"),
        ([X], {"out": read_only(X)}, ValueError, UNUSABLE),
        ([X], {"out": np.asfortranarray(X)}, ValueError, UNUSABLE),
        ([X], {"out": NUMPY_LAYOUTS["byte-swapped"]}, ValueError, UNUSABLE),
        ([X], {"out": Foreign(read_only(X))}, TypeError, "expected a writable CPU tensor"),
        ([X], {"out": []}, ValueError, "expected 1 output, but got 0"),
        ([X], {"timeout": "1"}, TypeError, "timeout: expected seconds, but got str"),
        ([X], {"timeout": np.nan}, ValueError, "timeout: expected seconds, but got nan"),
        ([X], {"cancellation": True}, TypeError, "expected Cancellation, but got bool"),
    ],
)
def test_a_bad_call_shows_what_was_expected(inputs, keywords, kind, message):
    runner = runner_of(negate())
    with pytest.raises(kind, match=re.escape(message)) as caught:
        runner.run(*inputs, **keywords)
    assert caught.value.code is pinnace.ErrorCode.invalid_argument
    np.testing.assert_array_equal(runner.run(X)[0], -X)


def test_a_missing_input_is_named():
    with pytest.raises(ValueError, match="input 'a' is missing"):
        runner_of(difference_and_sum()).run(b=B)


def test_variables_last_until_reset():
    runner = runner_of(running_total())
    assert [runner.run(np.int32(step))[0] for step in (2, 3)] == [2, 5]
    runner.reset()
    assert runner.run(np.int32(4)) == [4]


def test_output_shapes_and_timings():
    runner = runner_of(negate(), backends="reference")
    runner.run(X)
    assert runner.output_shapes([(7, 3)]) == runner.output_shapes({"x": [7, 3]}) == [(7, 3)]
    assert runner.run(X)[0].shape == X.shape
    (step,) = runner.time_nodes(x=X)
    assert (step.op, step.backend) == ("Unary", "reference")
    assert step.seconds > 0
    with pytest.raises(ValueError, match=re.escape(EXPECTED + "float32[7, 2]")):
        runner.output_shapes([(7, 2)])
