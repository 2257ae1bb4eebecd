"""The command with dynamic backends that are written on Arm NN's classes."""

import json
import re

import numpy as np
import onnx
import pytest
from support.command import (
    PINNACE,
    ROOT,
    VISION,
    error_of,
    input_flags,
    json_of,
    needs_shared,
    output_of,
    run_to_arrays,
)

pytestmark = pytest.mark.unsanitized

EXAMPLES = ["--plugin-dir", PINNACE.parents[1] / "examples/armnn_backends/plugins"]
FAULTY = ["--plugin-dir", PINNACE.parents[1] / "faulty-armnn-backends"]

CLAIMS = {
    "Adder": {"Binary add", "Chain add_add_add"},
    "Fuser": {
        "Binary add",
        "Binary multiply",
        "Chain add_add_add",
        "Chain fully_connected_add_clamp",
        "Chain multiply_add_clamp",
        "Clamp",
        "FullyConnected",
        "MatMul",
    },
}


@pytest.mark.parametrize("backend", CLAIMS)
@pytest.mark.parametrize("is_whole", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_example_conforms(tmp_path, backend, is_whole):
    """The rest of the suite only shows that it claims no more."""
    part = [] if is_whole else ["--operators", ",".join(CLAIMS[backend])]
    report = json_of("conform", backend, *EXAMPLES, *part, cwd=tmp_path)
    assert report["failures"] == []
    assert {row["op"] for row in report["rows"] if row["passed"] >= 4} == CLAIMS[backend]


@pytest.mark.slow
def test_the_examples_build_alone_against_the_installed_component(tmp_path):
    def cmake(*words):
        output_of(*words, program=["cmake"])

    prefix, build = tmp_path / "prefix", tmp_path / "build"
    for component in "runtime", "armnn":
        cmake("--install", ROOT / "build/release", "--prefix", prefix, "--component", component)
    source = ROOT / "examples/armnn_backends"
    cmake("-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    cmake("--build", build)
    for backend in CLAIMS:
        words = ["conform", backend, "--operators", "Binary add", "--plugin-dir", build / "plugins"]
        assert "passed 6 of 6 claimed cases" in output_of(*words, cwd=tmp_path)


@needs_shared
@pytest.mark.parametrize("backend", CLAIMS)
def test_resnet_gives_its_recorded_output(tmp_path, backend):
    words = [VISION / "resnet8_fp32.tflite", *EXAMPLES, "--backends", f"{backend},cpu"]
    words += ["--input-shape", "1,32,32,3"]
    nodes = json_of("inspect", *words)["nodes"]
    assert [node["backend"] for node in nodes if node["op"] == "Binary"] == [backend] * 3
    recorded = np.load(VISION / "resnet8_fp32.npz")
    (scores,) = run_to_arrays(tmp_path, *words, *input_flags(tmp_path, recorded["input_0"]))
    assert np.abs(scores - recorded["output_0"]).max() <= recorded["most_0"]


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


WEIGHTS = noise(3, 5)


@pytest.fixture
def layer(tmp_path):
    """The words that give relu(x @ WEIGHTS + y) to the fuser."""
    text = """<ir_version: 10, opset_import: ["": 21]>
    layer (float[2,3] x, float[2,5] y) => (float[2,5] z) {
        product = MatMul(x, w)
        sum = Add(product, y)
        z = Relu(sum)
    }"""
    model = onnx.parser.parse_model(text)
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
    onnx.save(model, tmp_path / "layer.onnx")
    return [tmp_path / "layer.onnx", *EXAMPLES, "--backends", "Fuser,cpu"]


def assert_runs(folder, *words):
    x, y = noise(2, 3), noise(2, 5)
    (z,) = run_to_arrays(folder, *words, *input_flags(folder, x, y))
    np.testing.assert_allclose(z, np.maximum(x @ WEIGHTS + y, 0), atol=1e-6)


def test_a_trace_shows_one_workload_and_its_own_event(tmp_path, layer):
    assert_runs(tmp_path, *layer, "--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())
    events = events["traceEvents"] if isinstance(events, dict) else events
    names = sorted(event["name"] for event in events if event.get("cat") == "plugin")
    assert names == ["Input", "Input", "Instructions", "Output", "PreCompiled"]


def test_an_option_makes_a_subgraph_fail(tmp_path, layer):
    words = [*layer, "--backend-option", "Fuser:options=Unread=x LargestConstant=14"]
    nodes = json_of("inspect", *words)["nodes"]
    assert [node["backend"] for node in nodes] == ["cpu", "Fuser", "Fuser"]
    assert "lists the layer as failed" in nodes[0]["refusals"][0]["reason"]
    assert_runs(tmp_path, *words)


@pytest.mark.parametrize("text", ["Level", "=1", "Level=", "Level= 1", "A B=1", 'File="open'])
def test_options_that_are_not_names_and_values_are_refused(layer, text):
    message = error_of("inspect", *layer, "--backend-option", f"Fuser:options={text}")
    assert "its options are a list of Name=value" in message


def test_a_faulty_backend_is_listed_with_the_cause():
    entries = {each["name"]: each for each in json_of("backends", *FAULTY)}
    for name, cause in {
        "NewerVersion": r"version \[1.99\] of Arm NN's backend API, and this library has \[1.0\]",
        "NoFactory": "it lacks the symbol BackendFactory",
        "NullBackend": "its factory gives null",
    }.items():
        assert not entries[name]["available"]
        assert re.search(cause, entries[name]["description"])
