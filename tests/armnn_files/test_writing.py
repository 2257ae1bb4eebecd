"""Models of other formats as `.armnn` files: their form, their results, and what is refused."""

import numpy as np
import pinnace
import pytest
from litert.compare import assert_close, run_litert
from litert.net import Net
from litert.registry import all_cases
from onnx_import.support import load, noise, parse, run_onnxruntime
from support.command import SHAPES, error_of, json_of, output_of

from .compare import run_pinnace
from .encoding import kinds_in, versions_in
from .layout import KINDS_OF_20_08
from .peer import ArmnnError, run_armnn

READ_BY_20_08 = KINDS_OF_20_08 - {"ElementwiseUnary"}


def suits_20_08(content):
    return kinds_in(content) <= READ_BY_20_08 and versions_in(content)[2] == 0


def on_armnn(folder, content, feeds):
    (folder / "ours.armnn").write_bytes(content)
    return run_armnn(folder / "ours.armnn", feeds)


def assert_all_close(outputs, expected, steps, rtol, where):
    for got, want, allowed in zip(outputs, map(np.asarray, expected), steps, strict=True):
        assert_close(got if want.shape else got.reshape(()), want, allowed, rtol, where)


# Each graph takes x, and gives y, y1 and so on.
IMAGE = "(float[1, 4, 6, 5] x)"
OLD_GRAPHS = {
    "depthwise and constant": "t = Conv <group = 4> (x, depthwise)  y = Mul(t, row)",
    "groups": "y = Conv <group = 2, pads = [1, 0, 0, 1]> (x, grouped)",
    "product": "y = MatMul(x, matrix)",
    "softmax along an axis": "y = Softmax <axis = 1> (x)",
    "gather along an axis": "y = Gather <axis = 2> (x, indices)",
    "mirror": 'y = Pad <mode = "reflect"> (x, pads)',
    "pad of ones": "t = Pad(x, pads, one)  y = Conv <group = 4> (t, depthwise)",
    "functions": "a = Neg(x)  b = Exp(a)  c = Sqrt(b)  d = Ceil(c)  y = Abs(d)",
    "gelu": "y = Gelu(x)",
    "layer norm": "y = LayerNormalization(x, row)",
    "several outputs": "y = Relu(x)  y1 = MatMul(y, matrix)  y2 = Sigmoid(y1)  y3 = Identity(x)",
}
NEW_GRAPHS = {
    "BatchMatMul": "t = Transpose <perm = [0, 1, 3, 2]> (x)  y = MatMul(x, t)",
    "Reduce": "y = ReduceMax(x)",
    "ElementwiseUnary": "y = Softplus(x)",
    "ElementwiseBinary": "t = Abs(x)  y = Pow(t, row)",
    "Tile": "y = Tile(x, counts)",
}


def onnx_case(body):
    results = [name for name in ("y", "y1", "y2", "y3") if f"{name} =" in body]
    outputs = ", ".join(f"float[?, ?, ?, ?] {name}" for name in results)
    weights = {
        "depthwise": noise(8, 1, 2, 2) if "Pad" in body else noise(4, 1, 3, 1),
        "grouped": noise(6, 2, 2, 3),
        "row": noise(5),
        "matrix": noise(5, 3),
        "indices": np.int64([-1, 0, 2]),
        "pads": np.int64([0, 0, 1, 2, 0, 0, 3, 0]),
        "one": np.float32(1),
        "counts": np.int64([1, 2, 1, 3]),
    }
    model = parse(f"g {IMAGE} => ({outputs}) {{ {body} }}", **weights)
    x = noise(1, 4, 6, 5)
    return load(model), [x], run_onnxruntime(model, {"x": x})


@pytest.mark.parametrize("name", OLD_GRAPHS)
def test_release_20_08_runs_an_onnx_model(tmp_path, name):
    model, feeds, expected = onnx_case(OLD_GRAPHS[name])
    content, steps = model.to_bytes("armnn"), [0] * len(expected)
    assert_all_close(on_armnn(tmp_path, content, feeds), expected, steps, 2e-5, "on Arm NN")
    for form in (content, model.to_bytes("armnn_newest")):
        assert_all_close(run_pinnace(form, feeds, "cpu"), expected, steps, 2e-5, "here")


@pytest.mark.parametrize("layer", NEW_GRAPHS)
def test_a_newer_layer_is_used_where_the_model_needs_it(layer):
    model, feeds, expected = onnx_case(NEW_GRAPHS[layer])
    content = model.to_bytes("armnn")
    assert kinds_in(content) - READ_BY_20_08 == {layer}
    assert_all_close(run_pinnace(content, feeds), expected, [0], 2e-5, layer)


def test_the_versions_are_the_least_that_will_do():
    model, *_ = onnx_case(OLD_GRAPHS["depthwise and constant"])
    assert versions_in(model.to_bytes("armnn")) == (0, 0, 0)
    assert versions_in(newest := model.to_bytes("armnn_newest")) == (1, 1, 1)
    assert "ElementwiseBinary" in kinds_in(newest)
    graph = "g (float[1, 2, 3, 3] x, float[1, 2, 3, 3] w) => (float[1, 1, 1, 1] y) {y = Conv(x, w)}"
    assert versions_in(load(parse(graph)).to_bytes("armnn")) == (0, 1, 1)


@pytest.mark.parametrize("to", ["int32", "int8"])
def test_a_cast_to_integers_is_given_whole_numbers(to):
    """The CpuRef of late releases rounds down, where a model rounds towards zero."""
    code = {"int32": 6, "int8": 3}[to]
    model = parse(f"g (float[6] x) => ({to}[6] y) {{ y = Cast <to = {code}> (x) }}")
    x = np.float32([-2.75, -1, -0.5, 0.5, 2.75, 7])
    for form in ("armnn", "armnn_newest"):
        content = load(model).to_bytes(form)
        assert {"Floor", "Cast"} <= kinds_in(content)
        (expected,) = run_onnxruntime(model, {"x": x})
        np.testing.assert_array_equal(run_pinnace(content, [x])[0], expected, strict=True)


def test_release_20_08_miscounts_the_channels_of_a_batch_of_transposed_convolutions(tmp_path):
    graph = "g (float[2, 2, 3, 3] x) => (float[2, 2, 4, 4] y) { y = ConvTranspose(x, w) }"
    model, x = parse(graph, w=noise(2, 2, 2, 2)), noise(2, 2, 3, 3)
    content = load(model).to_bytes("armnn")
    assert_all_close(run_pinnace(content, [x]), run_onnxruntime(model, {"x": x}), [0], 2e-5, "here")
    with pytest.raises(ArmnnError, match=r"\[2,4,4,2\] != \[2,4,4,1\]"):
        on_armnn(tmp_path, content, [x])


COARSE_IN_INT16 = ("EXP", "GELU", "RESIZE_BILINEAR", "SOFTMAX")

# Release 20.08 lacks int64 and many kernels, and drops an input that nothing reads.
LACKS = ("Unsupported data type", "not supported on requested backend", "Number of inputs")


def differs_by_design(case):
    """A file holds the function, and not LiteRT's way to it."""
    quantizes_as_it_runs = case.kind == "hybrid"
    interpolates = case.kind == "int16" and case.operator in COARSE_IN_INT16
    saturates_nan = case.operator == "LOG" and "int" in case.kind
    return quantizes_as_it_runs or interpolates or saturates_nan


def can_be_split(output):
    """Release 20.08 aborts on a second output that no Splitter can give."""
    return (output.dtype.kind == "f" or output.quantization) and 1 <= len(output.shape) <= 4


def check_litert_case(folder, case, net):
    """Says how far the model came."""
    expected = (case.build(net) or run_litert(net))[: len(net.graph.outputs)]  # Of the first run.
    for index, values in zip(net.graph.outputs, expected, strict=True):
        net.graph.tensors[index].shape = net.graph.tensors[index].shape or list(values.shape)
    model = pinnace.Model.from_bytes(net.serialize())
    model = model.with_input_shapes([values.shape for values in net.feeds])
    try:
        oldest, newest = model.to_bytes("armnn"), model.to_bytes("armnn_newest")
    except pinnace.UnsupportedError as error:
        assert "cannot hold: " in str(error)
        return "refused"
    most = max(1, case.tolerances.get("steps", 0), case.tolerances.get("cpu_steps", 0))
    steps = [most if net.graph.tensors[index].quantization else 0 for index in net.graph.outputs]
    bounds = (steps, max(case.tolerances.get("rtol", 0), 2e-5), str(case))
    for content in (oldest, newest):
        assert_all_close(run_pinnace(content, net.feeds), expected, *bounds)
    if not suits_20_08(oldest) or not all(map(can_be_split, model.outputs[1:])):
        return "written"
    try:
        outputs = on_armnn(folder, oldest, net.feeds)
    except ArmnnError as error:
        assert any(words in str(error) for words in LACKS), case
        return "written"
    assert_all_close(outputs, expected, *bounds)
    return "run by Arm NN"


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3))])
def test_each_tflite_operator_gives_what_litert_gives_or_is_refused(tmp_path, seed):
    cases = [case for case in all_cases() if not differs_by_design(case)]
    fates = [check_litert_case(tmp_path, case, Net.seeded(seed)) for case in cases]
    assert len(fates) - fates.count("refused") > 330
    assert fates.count("run by Arm NN") > 200


def test_one_error_names_all_that_the_format_cannot_hold(tmp_path):
    graph = """g (float[2, 3] x) => (float[2, 3] y) {
        [sums] a = CumSum(x, axis)  [signs] b = Sign(a)  [again] y = CumSum(b, axis) }"""
    (source := tmp_path / "in.onnx").write_bytes(parse(graph, axis=1).SerializeToString())
    (target := tmp_path / "out.armnn").write_text("old")
    assert error_of("convert", source, target).endswith(
        "out.armnn: an '.armnn' file cannot hold: CumulativeReduce (first at 'sums'); "
        "Unary of the kind sign (first at 'signs')\n"
    )
    assert target.read_text() == "old"


def test_unknown_shapes_must_be_given_but_for_the_batch(tmp_path):
    graph = "g (float[N, W] x) => (float[N, W] y) { y = Relu(x) }"
    (source := tmp_path / "in.onnx").write_bytes(parse(graph).SerializeToString())
    target = tmp_path / "out.armnn"
    assert "input 'x' is float32[?, ?]: give the inputs" in error_of("convert", source, target)
    output_of("convert", source, target, "--input-shape", "x=2,7")
    assert pinnace.Model.load(target).outputs[0].shape == (2, 7)
    batched = load(parse(graph.replace("W", "7"))).to_bytes("armnn")
    assert pinnace.Model.from_bytes(batched).outputs[0].shape == (1, 7)


def test_inputs_and_outputs_stay_through_other_formats(tmp_path):
    paths = [SHAPES / "shapes.tflite", tmp_path / "a.pinnace", tmp_path / "b.armnn"]
    output_of("convert", *paths[:2])
    output_of("convert", *paths[1:])
    before, after = json_of("inspect", paths[0]), json_of("inspect", paths[2])
    assert (after["inputs"], after["outputs"]) == (before["inputs"], before["outputs"])


def test_an_unknown_format_is_refused():
    with pytest.raises(pinnace.InvalidArgumentError, match="'onnx' is not one of pinnace, armnn"):
        pinnace.Model.load(SHAPES / "shapes.tflite").to_bytes("onnx")


def test_a_model_needs_an_output():
    model = parse("g (float[2] x) => (float[2] y) { y = Relu(x) }")
    del model.graph.output[:]
    with pytest.raises(pinnace.UnsupportedError, match=r"cannot hold it: .* no Output layer"):
        load(model).to_bytes("armnn")


@pytest.mark.parametrize(
    ("inputs", "node"),
    [
        # It would take a layer for each group.
        ("float[1, 8192, 1] x, float[4096, 2, 1] w", "Conv <group = 4096> (x, w)"),
        # It would take a mask of each query by each key.
        ("float[1, 1, 65536, 1] x", "Attention <is_causal = 1> (x, x, x)"),
    ],
)
def test_what_a_small_model_grows_to_is_held_to_the_memory_limit(inputs, node):
    content = parse(f"g ({inputs}) => (float y) {{ y = {node} }}", 23).SerializeToString()
    model = pinnace.Model.from_bytes(content, pinnace.Limits(memory=1 << 20))
    with pytest.raises(pinnace.LimitExceededError, match=r"it needs .*, past the memory limit"):
        model.to_bytes("armnn")


def test_indices_that_have_a_scale_are_written_as_they_are_stored():
    net = Net.seeded(0)
    operands = [net.feed(np.float32([5, 6, 7])), net.feed(np.int16([2, 0]), (0.5, 0))]
    net.output(net.apply("GATHER", operands))
    content = pinnace.Model.from_bytes(net.serialize()).to_bytes("armnn")
    assert run_pinnace(content, net.feeds)[0].tolist() == [7, 5]
