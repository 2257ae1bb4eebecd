"""ExecuteNetwork. The forms of its lines and files are those of Arm NN's sources."""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from armnn_commands import run_tool, tool_error
from PIL import Image
from support.command import PLUGINS, SHAPES, SHARED, needs_shared, output_of
from tiny_models import builtin, echo, save, tensor

pytestmark = pytest.mark.unsanitized

DEMO = SHAPES / "shapes.tflite"
execute = partial(run_tool, "ExecuteNetwork")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a": "1 2\n", "b": "0.5,\t4", "c": "3:3", "d": "1\n-1"}.items():
        Path(name).write_text(text)


@pytest.fixture
def arithmetic(tmp_path):
    """The flags for a model whose outputs are x + y and then x - y."""
    names = ["x", "y", "sum:0", "difference"]
    graph = schema.SubGraphT(
        tensors=[tensor("float32", [-1], name) for name in names],
        inputs=[0, 1],
        outputs=[2, 3],
        operators=[schema.OperatorT(opcodeIndex=i, inputs=[0, 1], outputs=[2 + i]) for i in (0, 1)],
    )
    model = save(tmp_path, [graph], operatorCodes=[builtin("ADD"), builtin("SUB")])
    return ["-m", model, "-c", "CpuAcc"]


def printed(*words):
    """Each output's name and values, in their order."""
    lines = re.findall(r"^(?!Info)(\S+): ((?:\S+ )+)$", execute(*words).stdout, re.M)
    return [(name, [float(word) for word in values.split()]) for name, values in lines]


def errors(*words):
    pattern = r"^Byte level root mean square error: (.+)$"
    return [float(error) for error in re.findall(pattern, execute(*words).stdout, re.M)]


def test_its_lines(arithmetic):
    done = execute(*arithmetic, "-d", "a,b", "-r", 100_000)
    assert not done.stderr
    assert re.sub(r"\d+\.\d\d ms|v\d[\d.]+", "#", done.stdout).splitlines() == [
        "Info: ArmNN #",
        "Info: Initialization time: #.",
        "Info: Optimization time: #",
        "",
        "===== Network Info =====",
        "Inputs in order:",
        "x, [2], Float32",
        "y, [2], Float32",
        "Outputs in order:",
        "difference, [2], Float32",
        "sum:0, [2], Float32",
        "",
        "Info: Execution time: #.",
        "difference: 0.500000 -2.000000 ",
        "sum:0: 1.500000 6.000000 ",
        "Info: Inference time: #",
        "",
        "Info: Threshold time: #",
        "Info: Threshold time - Inference time: #",
        "",
    ]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], [("difference", [0, 0]), ("sum:0", [0, 0])]),
        (["-d", "a,b", "-i", "y,x", "-o", "difference"], [("difference", [-0.5, 2])]),
        (["-d", "a, b", "-i", "y, x", "-o", "difference"], [("difference", [-0.5, 2])]),
        (["-d", "a,b", "-T", "delegate"], [("sum:0", [1.5, 6]), ("difference", [0.5, -2])]),
        (["-d", "a,b", "-o", "sum:0", "--import-inputs-if-aligned"], [("sum:0", [1.5, 6])]),
        (["-s", "3:1", "-o", "sum:0"], [("sum:0", [0, 0, 0])]),
        (["-d", "a,b", "-N"], []),
        (["-d", "", "-i", "", "-o", "sum:0"], [("sum:0", [0, 0])]),
        (["-o", "sum:0", "--do-not-print-output=false"], [("sum:0", [0, 0])]),
    ],
)
def test_choosing_inputs_and_outputs(arithmetic, flags, expected):
    assert printed(*arithmetic, *flags) == expected


@pytest.mark.parametrize(
    "flags", [["-I", 3], ["-I", 3, "-P", 2], ["-I", 3, "-n"], ["--simultaneous-iterations", 3]]
)
def test_iterations_take_the_sets_of_files_in_turn(arithmetic, flags):
    lines = printed(*arithmetic, "-d", "a,b,c,d", "-o", "sum:0", "-w", "odd,even", *flags)
    assert [values for _, values in lines] == [[1.5, 6], [4, 2], [1.5, 6]]
    assert Path("odd").read_text() == "sum:0, Float32 : 1.5 6 "
    assert Path("even").read_text() == "sum:0, Float32 : 4 2 "


def test_the_other_forms_of_a_written_output(arithmetic):
    execute(*arithmetic, "-d", "a,b", "-T", "delegate", "-N", "-w", "sum,difference.npy")
    assert Path("sum").read_text() == "1.5 6 "
    assert np.load("difference.npy").tolist() == [0.5, -2]


def test_an_output_can_go_to_a_pipe_or_through_a_link(arithmetic):
    Path("link").symlink_to("c")
    done = execute(*arithmetic, "-d", "a,b", "-N", "-w", "/dev/stderr,link")
    assert done.stderr == "difference, Float32 : 0.5 -2 "
    assert Path("c").read_text() == "sum:0, Float32 : 1.5 6 "


def test_quantizing_and_dequantizing(tmp_path):
    """Arm NN rounds -0.5 steps away from zero, and only then adds the zero point."""
    words = ["-m", echo(tmp_path, tensor("uint8", [3], scale=0.5, zero_point=10)), "-c", "CpuRef"]
    Path("reals").write_text("-0.25 1.1 1000")
    Path("codes").write_text("9 12 255")
    done = execute(*words, "-d", "reals", "-q", "-w", "out")
    assert "x, [3], QAsymmU8 Quantization Offset: 10 Quantization scale: 0.5\n" in done.stdout
    assert "x: 9 12 255 \n" in done.stdout
    assert Path("out").read_text() == "x, QAsymmU8 : 9 12 255 "
    assert printed(*words, "-d", "codes", "-l", "-w", "out") == [("x", [-0.5, 1, 122.5])]
    assert Path("out").read_text() == "x, Float32 : -0.5 1 122.5 "
    assert "'-0.25', is not one that uint8" in tool_error("ExecuteNetwork", *words, "-d", "reals")


@pytest.mark.parametrize("heading", ["sum:0, Float32 : ", "sum:0: ", ""])
def test_comparing_with_a_file(arithmetic, heading):
    Path("old").write_text(f"{heading}1.25 -6 ")
    ours, theirs = np.float32([[1.5, 6], [1.25, -6]]).view(np.uint8).astype(float)
    expected = np.sqrt(np.mean((ours - theirs) ** 2))
    got = errors(*arithmetic, "-d", "a,b", "-o", "sum:0", "-C", "old")
    assert got == [pytest.approx(expected, rel=1e-5)]


@pytest.mark.parametrize("names", ["p,q", "p.npy,q.npy"])
def test_written_outputs_read_back_to_the_bit(arithmetic, names):
    Path("a").write_text("0.123456789 1e-20")
    execute(*arithmetic, "-d", "a,a", "-w", names)
    assert errors(*arithmetic, "-d", "a,a", "-C", names) == [0, 0]


@pytest.fixture
def picture():
    """It is saved as text. The noise makes the backends round differently."""
    pixels = (
        np.array(Image.open(SHAPES / "sample.png").convert("RGB").resize((32, 32)), float) - 128
    )
    noise = np.random.default_rng(0).normal(0, 40, pixels.shape)
    stored = (pixels + noise).clip(-128, 127).astype(np.int8)[None]
    np.savetxt("picture", stored.ravel(), "%d")
    return stored


def litert_outputs(model, *inputs):
    peer = Interpreter(str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    peer.allocate_tensors()
    for each in inputs:
        peer.set_tensor(peer.get_input_details()[0]["index"], each)
        peer.invoke()
        yield peer.get_tensor(peer.get_output_details()[0]["index"]).ravel()


@pytest.mark.parametrize("extension", ["tflite", "armnn", "pinnace"])
def test_each_format_gives_literts_scores(picture, extension):
    model = DEMO if extension == "tflite" else f"model.{extension}"
    if model != DEMO:
        output_of("convert", DEMO, model)
    ((name, scores),) = printed("-m", model, "-c", "CpuRef", "-d", "picture")
    assert name == "scores"
    np.testing.assert_allclose(scores, *litert_outputs(DEMO, picture), atol=1)


@needs_shared
def test_state_lasts_from_one_iteration_to_the_next():
    model = SHARED / "models/mixed/mnist_lstm_fp32.tflite"
    digit = np.random.default_rng(0).random((1, 28, 28), np.float32)
    np.savetxt("digit", digit[0])
    got = [values for _, values in printed("-m", model, "-c", "CpuAcc", "-d", "digit", "-I", 2)]
    np.testing.assert_allclose(got, list(litert_outputs(model, digit, digit)), atol=1e-4)
    assert not np.allclose(*got, atol=1e-3)


@pytest.mark.parametrize("flags", [["-B", "CpuRef"], ["-A"]])
def test_comparing_with_another_backend(picture, flags):
    words = ["-m", DEMO, "-d", "picture", "-c"]
    fast, plain = (np.int8(printed(*words, name)[0][1]) for name in ["CpuAcc", "CpuRef"])
    expected = np.sqrt(np.mean((fast.view(np.uint8).astype(float) - plain.view(np.uint8)) ** 2))
    assert expected > 0
    assert errors(*words, "CpuAcc", *flags) == [pytest.approx(expected, rel=1e-5)]


def test_a_plugin_and_the_drawing(tmp_path, arithmetic):
    words = [*arithmetic[:2], "-b", PLUGINS, "-c", "sample", "-c", "CpuRef,sample", "-d", "a,b"]
    assert printed(*words, "-v") == [("difference", [0.5, -2]), ("sum:0", [1.5, 6])]
    drawing = (tmp_path / "model.dot").read_text()
    assert drawing.startswith("digraph")
    assert "sample" in drawing


def test_the_profile_is_json_with_a_time_for_each_run(arithmetic):
    text = execute(*arithmetic, "-e", "-N", "-I", 3).stdout
    profile = json.loads(text[text.index("{") :])["ArmNN"]
    (runs,) = (value for key, value in profile.items() if key.startswith("inference_measurements"))
    (clock,) = (value for key, value in runs.items() if re.match(r"Wall clock time_#", key))
    assert len(clock["raw"]) == 3


def test_intermediate_layers(arithmetic):
    lines = execute(*arithmetic, "-d", "a,b", "-p", "-N").stdout.splitlines()
    tensors = [json.loads(line)["data"] for line in lines if line.startswith("{")]
    assert [1.5, 6] in tensors
    assert [0.5, -2] in tensors


def test_intermediate_layers_in_files(tmp_path, monkeypatch, arithmetic):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    execute(*arithmetic, "-d", "a,b", "-F")
    saved = Path("ArmNNIntermediateLayerOutputs/difference.numpy").read_text()
    assert json.loads(saved)["data"] == [0.5, -2]


def test_external_profiling_writes_a_trace(arithmetic):
    execute(*arithmetic, "-a", "--timeline-profiling", "-g", "-j", "trace", "-u", 10_000)
    assert "sum:0" in Path("trace").read_text()


def test_serializing_runs_nothing_and_replaces_nothing(arithmetic):
    assert printed(*arithmetic, "--serialize-to-armnn") == []
    assert printed("-m", "model.armnn", "-c", "CpuRef", "-d", "a,b")[1] == ("sum:0", [1.5, 6])
    assert "exists" in tool_error("ExecuteNetwork", *arithmetic, "--serialize-to-armnn")


@pytest.mark.parametrize(
    ("flags", "notice"),
    [
        (
            ["-f", "tflite-binary", "-y", "float,float", "-z", "float"],
            "--output-type has no effect",
        ),
        (["-R", "--parse-unsupported", "--bf16-turbo-mode"], "--reuse-buffers has no effect"),
        (["--MLGOTuningFilePath", "x", "-k", "x", "--file-format=binary"], "--file-format has no"),
        (["-T", "tflite"], "no TFLite interpreter here"),
        (["-A"], "no TFLite interpreter here"),
        (["--enable-fast-math", "--number-of-threads", 2, "--fp16-turbo-mode", "-x", 0], ""),
        (["--infer-output-shape", "--allow-expanded-dims"], ""),
        (["--tuning-path", "tuning"], "--tuning-path has no effect without GpuAcc"),
        (["--save-cached-network"], "--save-cached-network has no effect without GpuAcc"),
        (["-j", "capture"], "file has no effect without --enable-external-profiling"),
    ],
)
def test_flags_that_change_no_answer(arithmetic, flags, notice):
    done = execute(*arithmetic, "-d", "a,b", *flags)
    assert "sum:0: 1.500000 6.000000 \n" in done.stdout
    assert notice in done.stderr
    assert bool(done.stderr) == bool(notice)


@pytest.mark.opencl
def test_the_gpus_files(arithmetic):
    flags = ["--save-cached-network", "--cached-network-filepath", "cache"]
    flags += ["--tuning-level", 1, "--tuning-path", "tuning"]
    lines = printed(*flags, *arithmetic[:2], "-c", "GpuAcc", "-d", "a,b")
    assert lines == [("difference", [0.5, -2]), ("sum:0", [1.5, 6])]
    assert Path("cache").stat().st_size > 0
    assert Path("tuning").stat().st_size > 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--turbo"], "--turbo"),
        (["-T", "fast"], "--tflite-executor"),
        (["-x", 1], "must be 0"),
        (["-I", 0], "--iterations"),
        (["--tuning-level", 1], "requires --tuning-path"),
        (["--output-network-details"], "requires --event-based-profiling"),
        (["--timeline-profiling"], "requires --enable-external-profiling"),
        (["-d", "a,b,c"], "gives 3 files for 2 inputs"),
        (["-w", "out"], "gives 1 file for 2 outputs"),
        (["-d", "a,absent"], "absent (input 'y'): cannot open"),
        (["-d", "a,b", "-s", "3:3"], "a (input 'x'): expected float32[3], given 2 numbers"),
        (["-s", "3"], "gives 1 shape for 2 inputs"),
        (["-i", "x"], "names 1 of the model's 2 inputs"),
        (["-i", "x,x"], "input 'x' is named twice"),
        (["-o", "product"], "no output 'product'; it has 'difference', 'sum:0'"),
        (["-w", "no/p,no/q"], "cannot write to no/p"),
        (["-o", "sum:0", "-C", "wrong"], "expected Float32, but the file starts with"),
        (["-r", "1e-9", "-I", 2], "2 of 2 inferences took longer than the threshold"),
    ],
)
def test_errors(arithmetic, flags, cause):
    Path("wrong").write_text("sum:0, Signed32 : 1 2 ")
    assert cause in tool_error("ExecuteNetwork", *arithmetic, *flags)


def test_a_switch_may_be_followed_by_1_and_by_no_other_word(arithmetic):
    done = execute(*arithmetic, "-d", "a,b", "-N", 1)
    assert done.stderr == "pinnace: warning: '1' has no effect: a switch takes no value\n"
    assert "sum:0: " not in done.stdout
    assert "not expected: 0" in tool_error("ExecuteNetwork", *arithmetic, "-N", 0)


def test_a_missing_model_or_backend(arithmetic):
    assert "absent.armnn" in tool_error("ExecuteNetwork", "-m", "absent.armnn", "-c", "CpuRef")
    Path("cut.armnn").write_bytes(b"\x10\0\0\0")
    assert "cut.armnn: " in tool_error("ExecuteNetwork", "-m", "cut.armnn", "-c", "CpuRef")
    assert "NpuAcc" in tool_error("ExecuteNetwork", *arithmetic[:2], "-c", "NpuAcc")
    assert "--compute is required" in tool_error("ExecuteNetwork", *arithmetic[:2])


def test_the_help_lists_the_backends():
    assert re.search(r": \[ CpuAcc, CpuRef\b.* \]", execute().stdout)
