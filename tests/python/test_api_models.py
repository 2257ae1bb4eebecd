"""Loading, inspecting, building, compiling and pickling."""

import copy
import mmap
import os
import pickle
import re

import numpy as np
import pinnace
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from built_models import difference_and_sum, negate, runner_of, running_total, tflite_echo
from pinnace import ErrorCode, Model, ModelBuilder, Quantization
from support.command import SHAPES

PATH = SHAPES / "shapes.tflite"
PICTURE = np.random.default_rng(0).integers(-128, 128, (1, 32, 32, 3), np.int8)


@pytest.fixture(scope="module")
def litert():
    resolver = OpResolverType.BUILTIN_REF
    interpreter = Interpreter(str(PATH), experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], PICTURE)
    interpreter.invoke()
    return interpreter


def mapped(path):
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@pytest.mark.parametrize(
    "source",
    [
        lambda: PATH,
        lambda: str(PATH),
        PATH.read_bytes,
        lambda: bytearray(PATH.read_bytes()),
        lambda: memoryview(b"\0" + PATH.read_bytes())[1:],
        lambda: np.fromfile(PATH, np.uint8).repeat(2)[::2],
        lambda: mapped(PATH),
        lambda: Model.load(PATH).to_bytes(),
        lambda: pickle.loads(pickle.dumps(Model.load(PATH))),
    ],
)
def test_every_source_gives_the_answer_of_litert(source, litert):
    (scores,) = pinnace.Runner(pinnace.compile(source(), backends=["reference"])).run(PICTURE)
    expected = litert.get_tensor(litert.get_output_details()[0]["index"])
    np.testing.assert_allclose(scores.astype(int), expected, atol=1)


def test_tensors_are_described_as_by_litert(litert):
    model = Model.load(PATH)
    details = litert.get_input_details() + litert.get_output_details()
    for ours, theirs in zip(model.inputs + model.outputs, details, strict=True):
        assert isinstance(ours.dtype, np.dtype)
        assert (ours.name, ours.dtype) == (theirs["name"], theirs["dtype"])
        assert ours.shape == tuple(theirs["shape"])
        scale, zero_point = theirs["quantization"]
        assert ours.quantization == Quantization([scale], [zero_point])


def test_other_input_shapes():
    fixed = Model.load(PATH)
    for shapes in ([(None, 32, 32, 3)], {"picture": np.array([-1, 32, 32, 3])}):
        model = fixed.with_input_shapes(shapes)
        assert (model.inputs[0].shape, model.outputs[0].shape) == ((None, 32, 32, 3), (None, 6))
        assert (model.inputs[0].default_shape, model.outputs[0].default_shape) == (
            (1, 32, 32, 3),
            None,
        )
    (one,) = pinnace.Runner(pinnace.compile(fixed)).run(PICTURE)
    (three,) = pinnace.Runner(pinnace.compile(model)).run(PICTURE.repeat(3, axis=0))
    np.testing.assert_array_equal(three, one.repeat(3, axis=0))


def test_names_that_are_not_utf8_show_as_escapes():
    model = Model.from_bytes(tflite_echo(b"caf\xe9", signature=b"\xffgo"))
    assert (model.inputs[0].name, model.signatures) == (r"caf\xe9", (r"\xffgo",))
    assert model.signature(r"\xffgo").outputs[0].name == "out0"
    runner = pinnace.Runner(pinnace.compile(pickle.loads(pickle.dumps(model))))
    assert runner.run_named({r"caf\xe9": np.float32([1, 2])})[r"caf\xe9"].tolist() == [1, 2]
    with pytest.raises(ValueError, match=re.escape(r"input 'caf\xe9': expected float32[2]")):
        runner.run(np.float32([1]))
    with pytest.raises(ValueError, match=re.escape(r"no signature 'stop'; it has: \xffgo")):
        model.signature("stop")


def test_paths_that_are_not_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.pinnace")
    with pytest.raises(FileNotFoundError, match=re.escape(r"caf\xe9.pinnace: cannot read")):
        Model.load(path)
    model = negate().build()
    model.save(path)
    assert path.read_bytes() == model.to_bytes()
    assert Model.load(path).inputs == model.inputs


def test_a_program_pickles_with_its_options(monkeypatch):
    stored = pickle.dumps(
        pinnace.compile(running_total().build(), backends=["reference"], optimize=False)
    )
    calls = []
    real = pinnace._core.compile
    monkeypatch.setattr(pinnace._core, "compile", lambda *a: calls.append(a[1:]) or real(*a))
    program = pickle.loads(stored)
    assert not calls
    assert [pinnace.Runner(program).run(np.int32(2)) for _ in range(2)] == [[2], [2]]
    assert calls == [(("reference",), 0, False, False, False, {}, ((), {}, {}, None), None, ())]


def test_placement_and_backends():
    assert {"cpu", "reference"} <= {
        backend.name for backend in pinnace.backends() if backend.available
    }
    builder = ModelBuilder()
    x = builder.input("x", np.int64, (2, 3))
    (y,) = builder.add_node("ArgReduce", [x], {"kind": "min", "axis": np.int8(0)}, name="least")
    builder.output("y", y)
    (node,) = pinnace.compile(builder.build()).placement()
    assert (node.name, node.op, node.backend, node.model_outputs) == (
        "least",
        "ArgReduce",
        "reference",
        (0,),
    )
    assert node.attributes == {"kind": "min", "axis": 0, "to": "int64"}
    assert [refusal.backend for refusal in node.refusals] == ["cpu"]
    with pytest.raises(pinnace.Error, match=re.escape(node.refusals[0].reason)) as caught:
        pinnace.compile(builder.build(), strict=True)
    assert caught.value.code is ErrorCode.unsupported


def test_builds_a_quantized_model():
    builder = ModelBuilder()
    x = builder.input("x", "int8", (None, 2), Quantization([0.5], [1]))
    per_row = Quantization(np.float32([1, 2]), np.int32([0, 0]), axis=0)
    weights = builder.constant(np.int8([[3, 1], [-1, 1]]).T, per_row)
    y = builder.add("FullyConnected", [x, weights, None], None, Quantization([0.25], [-3]))
    assert builder.type(weights) == pinnace.TensorType(np.dtype("int8"), (2, 2), per_row)
    assert builder.type(y).shape == (None, 2)
    builder.output("y", y)
    # x is (2, 1), and the weights are (3, -1) and (2, 2), which gives 5 and 6.
    assert runner_of(builder).run(np.int8([[5, 3]]))[0].tolist() == [[17, 21]]


def test_attributes_of_every_kind():
    builder = ModelBuilder()
    x = builder.add("Clamp", [builder.input("x", np.float32, (2, 2))], {"min": 0.5, "max": 3})
    builder.output(
        "y", builder.add("Reduce", [x], {"kind": "sum", "axes": (1,), "keep_dims": True})
    )
    assert runner_of(builder).run(np.float32([[0, 1], [2, 9]]))[0].tolist() == [[1.5], [5]]


def add_unary(inputs=None, attributes=None):
    builder = ModelBuilder()
    builder.add("Unary", inputs or [builder.input("x", np.float32, ())], attributes)


BAD_ARGUMENTS = [
    (
        lambda: Model.load(b"TFL3"),
        TypeError,
        "the path: expected str or os.PathLike, but got bytes",
    ),
    (lambda: Model.load(f"{PATH}\0.old"), ValueError, "holds a null character"),
    (
        lambda: Model.from_bytes(str(PATH)),
        TypeError,
        "expected bytes or another buffer, but got str",
    ),
    (lambda: Model(PATH), TypeError, "Model.load"),
    (lambda: Model.load(PATH).with_input_shapes({"x": ()}), ValueError, "there is no input 'x'"),
    (lambda: Model.load(PATH).with_input_shapes([(1.5,)]), TypeError, "an integer, but got float"),
    (
        lambda: difference_and_sum().build().with_input_shapes((1, 2)),
        TypeError,
        "a shape, but got int",
    ),
    (
        lambda: pinnace.compile(None),
        TypeError,
        "expected a Model, a path or bytes, but got NoneType",
    ),
    (lambda: pinnace.compile(PATH, backends=["tpu"]), ValueError, "tpu"),
    (lambda: pinnace.compile(PATH, threads=-1), ValueError, "threads: -1 is out of range"),
    (lambda: pinnace.Runner(Model.load(PATH)), TypeError, "expected Program, but got Model"),
    (lambda: ModelBuilder().input("x", "U4", ()), ValueError, "cannot hold str128, only float32,"),
    (lambda: ModelBuilder().input("x", "real", ()), TypeError, "input 'x': data type 'real'"),
    (lambda: ModelBuilder().constant([1.0]), TypeError, "a DLPack tensor, but got list"),
    (lambda: Quantization([1], [2**31]), ValueError, "zero point: 2147483648 is out of range"),
    (
        lambda: add_unary([np.ones(1)]),
        TypeError,
        "an input of Unary: expected Value, but got ndarray",
    ),
    (lambda: add_unary([ModelBuilder().input("x", "f4", ())]), ValueError, "builder"),
    (lambda: add_unary(attributes={"alpha": None}), TypeError, "Unary's 'alpha': expected a bool,"),
    (lambda: add_unary(attributes={"alpha": [0.5]}), TypeError, "an integer, but got float"),
]
OTHER_FAILURES = [
    (
        lambda: Model.load(SHAPES / "absent"),
        FileNotFoundError,
        "absent: cannot read",
        "unreadable_file",
    ),
    (lambda: Model.load(SHAPES), OSError, "shapes: ", "unreadable_file"),
    (lambda: Model.load(SHAPES / "labels.txt"), ValueError, "labels.txt: ", "invalid_model"),
    (lambda: Model.from_bytes(b""), ValueError, "empty", "invalid_model"),
    (
        lambda: Model.load(PATH).save(SHAPES / "absent/x.pinnace"),
        OSError,
        "absent/x.pinnace: ",
        "unwritable_file",
    ),
    (lambda: pinnace.compile(PATH, threads=257), Exception, "limit of 256", "limit_exceeded"),
]


@pytest.mark.parametrize(
    ("call", "kind", "message", "code"),
    [(*case, "invalid_argument") for case in BAD_ARGUMENTS] + OTHER_FAILURES,
)
def test_an_error_is_ours_and_pythons_and_pickles(call, kind, message, code):
    with pytest.raises(pinnace.Error, match=re.escape(message)) as caught:
        call()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, kind)
    assert (type(copy), str(copy), copy.code) == (caught.type, str(caught.value), ErrorCode[code])


def test_a_copy_of_a_model_is_the_model_and_a_runner_has_none():
    model = pinnace.Model.load(SHAPES / "shapes.tflite")
    assert copy.copy(model) is copy.deepcopy(model) is model
    with pytest.raises(TypeError, match="a Runner cannot be copied"):
        copy.copy(pinnace.Runner(pinnace.compile(model)))
