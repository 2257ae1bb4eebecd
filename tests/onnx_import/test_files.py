"""How tensors are stored, functions, and files that are wrong."""

import contextlib

import numpy as np
import onnx
import onnxruntime
import pinnace
import pytest
from onnx import TensorProto, helper

from .support import assert_gives, assert_matches_onnxruntime, load, noise, parse

WEIGHTS = noise(4, 3)
X = noise(2, 4)


def product():
    return parse("g (float[n, 4] x) => (float[n, 3] y) { y = MatMul (x, w) }", w=WEIGHTS)


def save_apart(path, location="weights", **entries):
    """Saves `product` so that it points to its weights, and returns those."""
    model = product()
    (tensor,) = model.graph.initializer
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return WEIGHTS.tobytes()


def assert_multiplies(path):
    (y,) = pinnace.Runner(pinnace.compile(path)).run(X)
    np.testing.assert_allclose(y, X @ WEIGHTS, rtol=1e-5)


def test_external_data_as_onnx_saves_it(tmp_path, monkeypatch):
    onnx.save(product(), tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    assert_multiplies(tmp_path / "m.onnx")
    monkeypatch.chdir(tmp_path)
    assert_multiplies("m.onnx")


def test_external_data_in_a_subfolder_at_an_odd_offset(tmp_path):
    weights = save_apart(tmp_path / "m.onnx", "./data/w.bin", offset=3, length=48)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/w.bin").write_bytes(b"abc" + weights + b"more")
    assert_multiplies(tmp_path / "m.onnx")


def test_of_two_entries_with_one_key_the_later_counts(tmp_path):
    (tmp_path / "weights").write_bytes(b"skip" + save_apart(tmp_path / "m.onnx", offset=0))
    model = onnx.load(tmp_path / "m.onnx", load_external_data=False)
    model.graph.initializer[0].external_data.add(key="offset", value="4")
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    (y,) = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"x": X})
    np.testing.assert_allclose(y, X @ WEIGHTS, rtol=1e-5)
    assert_multiplies(tmp_path / "m.onnx")


def test_external_data_in_a_hugging_face_cache(tmp_path):
    (tmp_path / "blobs/b2").parent.mkdir()
    (tmp_path / "blobs/b2").write_bytes(save_apart(tmp_path / "blobs/a1", "model.onnx_data"))
    snapshot = tmp_path / "snapshots/main/onnx"
    snapshot.mkdir(parents=True)
    (snapshot / "model.onnx").symlink_to("../../../blobs/a1")
    (snapshot / "model.onnx_data").symlink_to("../../../blobs/b2")
    assert_multiplies(snapshot / "model.onnx")


@pytest.mark.parametrize(
    ("location", "entries", "message"),
    [
        ("absent", {}, "external data 'absent'.*No such file"),
        ("short", {}, "external data 'short'.*has 47 bytes, and 48 are needed"),
        ("pointer", {}, "external data 'pointer'.*Git LFS pointer.*git lfs pull"),
        ("whole", {"offset": 1}, "too short"),
        ("whole", {"offset": 2**64 - 1}, "too short"),
        ("whole", {"offset": -1}, "offset '-1' is not a number"),
        ("whole", {"length": 44}, "44 bytes for a tensor of 48"),
        ("../outside", {}, "must lie under the model's folder"),
        ("a/../../outside", {}, "must lie under the model's folder"),
        ("{folder}/outside", {}, "must lie under the model's folder"),
        ("link", {}, "leads out of the model's folder"),
        ("up/outside", {}, "leads out of the model's folder"),
        ("whole\0", {}, "external data 'whole"),
        (".", {}, "external data '.'"),
        ("", {}, "names no file"),
    ],
)
def test_bad_external_data(tmp_path, location, entries, message):
    folder = tmp_path / "model"
    weights = save_apart(folder / "m.onnx", location.format(folder=tmp_path), **entries)
    (folder / "whole").write_bytes(weights)
    (folder / "short").write_bytes(weights[:-1])
    (folder / "pointer").write_text(f"version https://git-lfs.github.com/spec/v1\noid {'0' * 64}")
    (tmp_path / "outside").write_bytes(weights)
    (folder / "link").symlink_to("../outside")
    (folder / "up").symlink_to("..")
    with pytest.raises(pinnace.Error, match=f"tensor 'w'.*{message}"):
        pinnace.Model.load(folder / "m.onnx")


def test_external_data_needs_a_path(tmp_path):
    save_apart(tmp_path / "m.onnx")
    with pytest.raises(pinnace.InvalidArgumentError, match="loaded from its path"):
        pinnace.Model.from_bytes((tmp_path / "m.onnx").read_bytes())


def giving(tensor):
    output = helper.make_empty_tensor_value_info("t")
    is_sparse = isinstance(tensor, onnx.SparseTensorProto)
    stored = {"sparse_initializer" if is_sparse else "initializer": [tensor]}
    return helper.make_model(helper.make_graph([], "g", [], [output], **stored))


@pytest.mark.parametrize(
    "dtype",
    ["f2", "f4", "f8", "?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"],
)
def test_tensors_in_typed_fields(dtype):
    values = np.array([[-3, 0, 100]]).astype(dtype)
    code = helper.np_dtype_to_tensor_dtype(values.dtype)
    assert_gives(giving(helper.make_tensor("t", code, [1, 3], values)), {}, [values])


def sparse(indices, shape):
    values = onnx.numpy_helper.from_array(np.float32([5, 6]), "t")
    places = onnx.numpy_helper.from_array(np.int64(indices))
    return giving(helper.make_sparse_tensor(values, places, shape))


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_initializers(indices):
    assert_gives(sparse(indices, [2, 3]), {}, [np.float32([[0, 5, 0], [0, 0, 6]])])


def test_bad_sparse_initializers():
    with pytest.raises(pinnace.InvalidModelError, match="sparse index 6 is outside"):
        load(sparse([1, 6], [2, 3]))
    with pytest.raises(pinnace.LimitExceededError, match="expands past"):
        load(sparse([1, 6], [2**15, 2**15]))


def test_an_initializer_that_is_also_an_input_is_a_constant():
    model = parse("g (float[3] b, float[3] x) => (float[3] y) { y = Sub (x, b) }", b=noise(3))
    assert [info.name for info in load(model).inputs] == ["x"]
    assert_matches_onnxruntime(model, {"x": noise(3, seed=1)})


FUNCTIONS = """
<domain: "local", opset_import: ["": 21]>
Leaky <slope: float = 0.5> (x, low) => (y) {
    curved = LeakyRelu <alpha: float = @slope> (x)
    y = Clip (curved, low)
}
<domain: "local", opset_import: ["": 21, "local": 1]>
Both <steep> (x) => (a, b) {
    a = local.Leaky <slope: float = @steep> (x)
    low = Constant <value_float = -0.25> ()
    b = local.Leaky (x, low)
}
"""


def test_functions_with_defaults_and_omitted_inputs():
    graph = "g (float[2] x) => (float[2] a, float[2] y) { a, y = local.Both <steep = 3.0> (x) }"
    expected = np.float32([[-3, 2], [-0.25, 2]])
    assert_gives(parse(graph, functions=FUNCTIONS), {"x": np.float32([-1, 2])}, expected)


def calls(*bodies):
    """A model that calls the first of these functions, which are named F0, F1 and so on."""
    header = '<domain: "local", opset_import: ["": 21, "local": 1]>'
    functions = "".join(f"{header} F{i} (x) => (y) {{ {body} }}" for i, body in enumerate(bodies))
    return parse("g (float[2] x) => (float[2] y) { y = local.F0 (x) }", functions=functions)


@pytest.mark.parametrize("condition", [True, False])
def test_nodes_may_be_in_any_order(condition):
    model = parse(
        """g (float[2, 4] x, bool c) => (float[2, 4] y) {
            a = Neg (x) b = local.Twice (a) d = Exp (b)
            y = If (c) <
                then_branch = t () => (float[2, 4] r) { s = Abs (d) r = Add (s, a) },
                else_branch = e () => (float[2, 4] r) { r = Identity (b) }>
        }""",
        functions="""<domain: "local", opset_import: ["": 21]>
            Twice (p) => (q) { n = Neg (p) q = Sub (p, n) }""",
    )
    branch = model.graph.node[-1].attribute[0].g
    for nodes in (branch.node, model.functions[0].node, model.graph.node):
        nodes.reverse()
    expected = np.exp(-2 * X) - X if condition else -2 * X
    assert_gives(model, {"x": X, "c": np.array(condition)}, [expected])


def test_a_long_chain_in_reverse_order_loads():
    count = 50_000
    model = parse(f"g (float[2, 4] t0) => (float[2, 4] t{count}) {{ }}")
    model.graph.node.extend(
        helper.make_node("Identity", [f"t{i - 1}"], [f"t{i}"]) for i in range(count, 0, -1)
    )
    assert_gives(model, {"t0": X}, [X])


def test_functions_cannot_run_away():
    with pytest.raises(pinnace.LimitExceededError, match="nest past"):
        load(calls("y = local.F0 (x)"))
    doubling = [f"a = local.F{i} (x) y = local.F{i} (a)" for i in range(1, 50)]
    with pytest.raises(pinnace.LimitExceededError, match="expands past"):
        load(calls(*doubling, "y = Identity (x)"))


def test_unsupported_operators_are_listed_at_once():
    model = calls("s = SplitToSequence (x) y = com.microsoft.Nothing (s)")
    model.graph.node.append(helper.make_node("Mystery", ["y"], ["z"], domain="local"))
    model.graph.node.append(helper.make_node("Swish", ["y"], ["w"]))
    with pytest.raises(pinnace.UnsupportedError) as refusal:
        load(model)
    assert str(refusal.value) == (
        "these operators are not supported: Mystery (local, opset 1), Nothing (com.microsoft, "
        "opset 1), SplitToSequence (ai.onnx, opset 21), Swish (ai.onnx, opset 21)"
    )


@pytest.mark.parametrize(
    ("inputs", "node", "opset", "message"),
    [
        ("float[2] x", "y = Relu <slope = 2.0> (x)", 21, "Relu 'y': the attribute 'slope'"),
        ("float[2] x", "y = Add <broadcast = 1> (x, x)", 6, "the attribute 'broadcast'"),
        ("float[2] x", "y = ReduceSum <axes = [0]> (x)", 13, "'axes' is not supported in opset 13"),
        ("float[2] x", "y = Relu (x, x)", 21, r"input 1 \('x'\) is not supported"),
        ("float[2] x", "y, z = Relu (x)", 21, r"output 1 \('z'\) is not supported"),
        ("float[2] x", 'y = Gelu <approximate = "fast"> (x)', 21, "approximate 'fast'"),
        ("float[2] x", "y = Elu <alpha = 1> (x)", 21, "'alpha' has the wrong type"),
        ("float[2] x", "y = Relu (x)", 30, r"opset 30\); opsets 7 to 29"),
        ("float[2] x", "y = Relu (y)", 21, "cycle: Relu 'y' depends on its own result"),
        ("float[2] x", "y = Add (x, b) a = Neg (y) b = Abs (a)", 21, "form a cycle"),
        ("float[2] x", "y = Relu (z)", 21, "'z' is read, but nothing makes it"),
        ("float[2] x", "y = Relu (x) y = Abs (x)", 21, "more than one source"),
        ("float[2] x", "y = Shape (x)", 21, "output 'y' is int64"),
        ("float[2] x", "y = Add (x)", 21, "input 1 is missing"),
        ("float[] x", "y = Relu (x)", 21, "input 'x': .* its rank must be known"),
        ("string[2] x", "y = Identity (x)", 21, "input 'x': the data type string"),
        ("seq(float[2]) x", "y = Identity (x)", 21, "input 'x': it is a sequence"),
    ],
)
def test_nothing_is_ignored(inputs, node, opset, message):
    with pytest.raises(pinnace.Error, match=message):
        load(parse(f"g ({inputs}) => (float[2] y) {{ {node} }}", opset))


def test_a_file_that_is_cut_short_never_loads():
    content = parse("g (float[2] x) => (float[2] y) { y = Add (x, b) }", b=noise(2))
    del content.opset_import[1:]
    content = content.SerializeToString()
    for size in range(len(content)):
        with pytest.raises(pinnace.InvalidModelError):
            pinnace.Model.from_bytes(content[:size])


def test_a_damaged_file_loads_or_gives_an_error():
    content = parse(
        """g (float[1, 2, 5, 5] x) => (float[?, ?] y) {
            c = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w)
            p = MaxPool <kernel_shape = [2, 2]> (c)
            s = Slice (p, starts, ends)
            a, b = local.Both <steep = 3.0> (s)
            y = Flatten (a)
        }""",
        functions=FUNCTIONS,
        w=noise(2, 2, 1, 1),
        starts=[0, 1],
        ends=[1, 2],
    ).SerializeToString()
    loaded = 0
    for place in range(len(content)):
        for change in (1, 0x80, 0xFF):
            damaged = bytearray(content)
            damaged[place] ^= change
            with contextlib.suppress(pinnace.Error):
                pinnace.Model.from_bytes(damaged)
                loaded += 1
    assert 0 < loaded < 3 * len(content)


def as_floats(**fields):
    """Casts the tensor w, which has these fields if any are given."""
    model = parse("g () => (float[?] y) { y = Cast<to = 1>(w) }")
    if fields:
        model.graph.initializer.add(name="w", **fields)
    return model


def test_any_number_but_zero_is_true():
    model = as_floats(data_type=TensorProto.BOOL, dims=[4], int32_data=[0, 1, 2, 256])
    assert_matches_onnxruntime(model, {})


@pytest.mark.parametrize(
    ("code", "given", "proper"),
    [
        (TensorProto.FLOAT, "int32_data", "float_data"),
        (TensorProto.INT32, "float_data", "int32_data"),
        (TensorProto.INT64, "double_data", "int64_data"),
        (TensorProto.DOUBLE, "int64_data", "double_data"),
        (TensorProto.UINT32, "float_data", "uint64_data"),
    ],
)
def test_elements_in_the_field_of_another_type(code, given, proper):
    assert_gives(as_floats(data_type=code, dims=[1], **{proper: [3]}), {}, [np.float32([3])])
    with pytest.raises(pinnace.Error, match=f"must be in {proper}"):
        load(as_floats(data_type=code, dims=[1], **{given: [3]}))


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
def test_sparse_indices_as_narrow_as_onnxruntime_writes_them(dtype):
    model, tensor = as_floats(), onnx.numpy_helper.from_array
    parts = tensor(np.float32([1, 2]), "w"), tensor(dtype([1, 4]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(*parts, [6]))
    assert_matches_onnxruntime(model, {})
