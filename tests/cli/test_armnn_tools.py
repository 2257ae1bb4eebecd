"""ArmnnConverter and ModelAccuracyTool, and the three tools as they are installed."""

import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from armnn_commands import run_tool, tool_error
from PIL import Image
from scipy.ndimage import map_coordinates
from support.command import (
    PINNACE,
    SHAPES,
    SHARED,
    input_flags,
    json_of,
    needs_shared,
    output_of,
    run_to_arrays,
)
from tiny_models import builtin, echo, one_operator, save, tensor

pytestmark = pytest.mark.unsanitized

DEMO = SHAPES / "shapes.tflite"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        ["-i", "b", "a", "-s", "1,3", "4,3"],
        ["-i", "a", "-s", "4,3", "-i", "b", "-s", "1,3", "-o", "sum"],
        ["-i", "b,a", "-s", "1,3", "4,3"],
        ["--input-tensor-shape=4,3", "--input-tensor-shape=1,3"],
    ],
)
def test_converting_with_shapes(tmp_path, flags):
    a, b, total = (tensor("float32", [-1, 3], name) for name in ["a", "b", "sum"])
    model = one_operator(tmp_path, builtin("ADD"), [a, b], [total])
    done = run_tool("ArmnnConverter", "-f", "tflite-binary", "-m", model, *flags, "-p", "any name")
    assert not done.stdout + done.stderr
    assert Path("any name").read_bytes()[4:8] != b"TFL3"
    assert [each["shape"] for each in json_of("inspect", "any name")["inputs"]] == [[4, 3], [1, 3]]
    arrays = np.arange(12, dtype=np.float32).reshape(4, 3), np.float32([[5, 6, 7]])
    (got,) = run_to_arrays(tmp_path, "any name", *input_flags(tmp_path, *arrays))
    np.testing.assert_array_equal(got, sum(arrays))


def test_outputs_are_named_between_commas(tmp_path):
    """Arm NN takes -o only once."""
    model = echo(tmp_path, *(tensor("float32", [2], name) for name in ["boxes", "scores:1"]))
    assert not run_tool("ArmnnConverter", "-m", model, "-o", "boxes,scores:1", "-p", "out").stderr
    assert [each["name"] for each in json_of("inspect", "out")["outputs"]] == ["boxes", "scores:1"]


def test_it_writes_what_convert_does():
    run_tool("ArmnnConverter", "-m", DEMO, "-p", "theirs.armnn")
    output_of("convert", DEMO, "ours.armnn")
    assert Path("theirs.armnn").read_bytes() == Path("ours.armnn").read_bytes()


@needs_shared
def test_an_onnx_model_converts_and_executes():
    model = SHARED / "models/onnx/mnist_pytorch.onnx"
    recorded = np.load(model.with_suffix(".npz"))
    np.savetxt("input", recorded["input_0"].ravel())
    run_tool("ArmnnConverter", "-f", "onnx-binary", "-m", model, "-p", "mnist.armnn")
    for path in [model, "mnist.armnn"]:
        run_tool("ExecuteNetwork", "-m", path, "-c", "CpuAcc", "-d", "input", "-w", "out.npy")
        np.testing.assert_allclose(np.load("out.npy"), recorded["output_0"], atol=1e-4)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-f", "onnx-text"], "onnx-text"),
        (["-i", "photo"], "no input 'photo'; it has 'picture'"),
        (["-o", "classes"], "no output 'classes'"),
        (["-s", "1,32,x"], "'x' is not a size"),
        (["-s", "1", "2"], "2 shapes for 1 input"),
        (["--force"], "--force"),
    ],
)
def test_a_failed_conversion_leaves_the_old_file(flags, cause):
    Path("old").write_text("kept")
    assert cause in tool_error("ArmnnConverter", "-m", DEMO, "-p", "old", *flags)
    assert Path("old").read_text() == "kept"


def imagenet_layout(pictures, truths, labels):
    Path("val").mkdir()
    for number, picture in enumerate(pictures, 1):
        Image.fromarray(picture).save(f"val/val_{number:08}.JPEG", "PNG")
    np.savetxt("truth.txt", truths, "%s")
    np.savetxt("labels.txt", labels, "%s")
    return ["-d", "val", "-v", "truth.txt", "-p", "labels.txt"]


def top_one(*words):
    return re.search(
        r"^Top 1 Accuracy: (.+)%$", run_tool("ModelAccuracyTool", *words).stdout, re.M
    )[1]


@pytest.mark.parametrize("exclude", ["-e", "--blacklist-path"])
def test_accuracy_beside_litert(exclude):
    """48 pixels are sampled at each 1.5, and no average of multiples of 4 needs rounding."""
    pictures, truths = runpy.run_path(SHAPES / "draw.py")["draw_set"](
        40, 48, np.random.default_rng(2)
    )
    pictures = pictures // 16 * 4 + 96
    names = np.array((SHAPES / "labels.txt").read_text().split())
    words = imagenet_layout(
        pictures, names[truths], [f"{i}:form {i}, {n}" for i, n in enumerate(names)]
    )
    Path("out.txt").write_text("1\n5\n9\n")
    Path("val/val_00000007.JPEG").write_bytes(b"")
    kept = [number - 1 for number in range(3, 39) if number not in (5, 7, 9)]

    peer = Interpreter(str(DEMO), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    peer.allocate_tensors()
    points = np.meshgrid(np.arange(32) * 1.5, np.arange(32) * 1.5, range(3), indexing="ij")
    ranks = []
    for i in kept:
        resized = map_coordinates(pictures[i].astype(float), points, order=1, mode="nearest")
        peer.set_tensor(peer.get_input_details()[0]["index"], np.int8(resized[None] - 128))
        peer.invoke()
        scores = peer.get_tensor(peer.get_output_details()[0]["index"])[0].astype(int)
        ranks.append(np.argsort(-scores, kind="stable").tolist().index(truths[i]))
    percents = [100 * np.mean(np.less(ranks, k)) for k in range(1, 6)]
    assert 20 < percents[0] < percents[4]

    words += ["-m", DEMO, "-f", "tflite", "-i", "picture", "-o", "scores", "-c", "CpuRef"]
    done = run_tool("ModelAccuracyTool", *words, "-r", "3:38", exclude, "out.txt")
    assert done.stdout.splitlines() == [
        "40 images found at val",
        "2 images in excludelist",
        "34 images to be loaded",
        "1 images skipped",
        *(f"Top {k} Accuracy: {percent:g}%" for k, percent in enumerate(percents, 1)),
        "Info: Accuracy Tool ran successfully!",
    ]
    assert "skipped val/val_00000007.JPEG" in done.stderr


@pytest.fixture
def colours():
    pictures = np.uint8([[[[200, 120, 10]]], [[[130, 250, 128]]]])
    return imagenet_layout(pictures, ["blue", "blue"], ["red", "green", "blue"])


@pytest.mark.parametrize(
    ("form", "percent"), [("tflite", "50"), ("tensorflow", "50"), ("caffe", "0")]
)
def test_the_format_picks_the_scaling(tmp_path, colours, form, percent):
    """The scores are magnitudes, so a dark channel wins only once the pixels are centred."""
    shape = [1, 3, 1, 1]
    source, result = tensor("float32", shape), tensor("float32", shape, "y")
    model = one_operator(tmp_path, builtin("ABS"), [source], [result])
    run_tool("ArmnnConverter", "-m", model, "-p", "model.armnn")
    assert top_one("-m", "model.armnn", "-f", form, "-l", "NCHW", *colours) == percent


@pytest.mark.parametrize(
    ("shape", "flags", "cause"),
    [
        ([1, 1, 1, 3], ["-r", "2"], "takes FIRST:LAST"),
        ([1, 1, 1, 3], ["-r", "1:3"], "goes to sample 3, but the data has 2"),
        ([1, 1, 1, 3], ["-c", "NpuAcc"], "NpuAcc"),
        ([1, 1, 1, 3], ["-i", "y"], "no input 'y'"),
        ([1, 1, 1, 3], ["-l", "CHWN"], "--data-layout"),
        ([1, 1, 1, 5], [], "has 3 labels, but the model has 5 classes"),
        ([1, 4, 1, 1], ["-l", "NCHW"], "1 or 3 channels, first"),
    ],
)
def test_what_the_accuracy_tool_refuses(tmp_path, colours, shape, flags, cause):
    words = ["-m", echo(tmp_path, tensor("float32", shape)), "-f", "tflite", *colours]
    assert cause in tool_error("ModelAccuracyTool", *words, *flags)


def test_the_accuracy_tool_asks_which_output(tmp_path, colours):
    source, first, second = (tensor("float32", [1, 1, 1, 3], name) for name in "xyz")
    negations = [schema.OperatorT(inputs=[i], outputs=[i + 1]) for i in (0, 1)]
    graph = schema.SubGraphT(
        tensors=[source, first, second], inputs=[0], outputs=[1, 2], operators=negations
    )
    words = ["-m", save(tmp_path, [graph], operatorCodes=[builtin("NEG")]), "-f", "caffe", *colours]
    assert "2 outputs; --output-name names" in tool_error("ModelAccuracyTool", *words)
    assert [top_one(*words, "-o", name) for name in "yz"] == ["100", "0"]


def test_the_tools_are_installed_only_by_name_and_find_their_libraries(tmp_path):
    def install(component):
        words = ["cmake", "--install", PINNACE.parents[1], "--prefix", tmp_path / "prefix"]
        subprocess.run([*words, "--component", component], check=True, capture_output=True)
        return {path.name for path in tmp_path.glob("prefix/bin/*")}

    assert not install("runtime")
    assert install("armnn") == {"ArmnnConverter", "ExecuteNetwork", "ModelAccuracyTool"}
    moved = (tmp_path / "prefix").rename(tmp_path / "moved")
    words = [moved / "bin/ExecuteNetwork", "-m", DEMO, "-c", "CpuAcc"]
    assert "\nscores: " in subprocess.check_output(words, text=True)
    assert str(moved) in subprocess.check_output(["ldd", words[0]], text=True)
