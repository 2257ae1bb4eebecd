"""Usage, bad models, `inspect`, `bench` and `backends`."""

import re
import shlex

import numpy as np
import pytest
from support.command import SHAPES, call, error_of, input_flags, json_of, output_of, run_to_arrays
from tiny_models import builtin, custom, detector, echo, one_operator, signatures, tensor

DEMO = SHAPES / "shapes.tflite"


def test_version_and_help():
    assert re.fullmatch(r"pinnace \d+\.\d+\.\d+\n", output_of("--version"))
    assert "inspect" in output_of("--help")
    assert "--output-dir DIR" in output_of("run", "--help")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "a command is required"),
        ("walk", "walk"),
        ("run", "MODEL"),
        ("run m --colour", "--colour"),
        ("run m --input", "--input"),
        ("run m --threads -1", "--threads"),
        ("run m --threads many", "--threads"),
        ("run m --output-dir ''", "--output-dir: it is empty"),
        ("run m --mean 1,2", "one value or three"),
        ("run m --mean nan", "finite"),
        ("run m --std 0", "above 0"),
        ("bench m --runs 0", "--runs"),
    ],
)
def test_wrong_usage(words, cause):
    assert cause in error_of(*shlex.split(words), status=2)


@pytest.mark.parametrize("command", ["run", "bench", "inspect"])
@pytest.mark.parametrize("data", [None, b"", b"not a model", DEMO.read_bytes()[:3000]], ids=type)
def test_a_bad_model_is_named(tmp_path, command, data):
    if data is not None:
        (tmp_path / "bad.tflite").write_bytes(data)
    assert "bad.tflite" in error_of(command, tmp_path / "bad.tflite")


@pytest.mark.parametrize("words", [["run", DEMO], ["bench", DEMO], ["inspect", DEMO], ["backends"]])
def test_an_unknown_backend(words):
    assert "'npu'" in error_of(*words, "--backends", "reference,npu", "--threads", 1, "--strict")


def test_backends():
    available = {each["name"] for each in json_of("backends") if each["available"]}
    assert available >= {"cpu", "reference"}
    assert re.search(r"^cpu +available +\S", output_of("backends"), re.M)


def test_inspect():
    report = json_of("inspect", DEMO, "--backends", "reference", "--no-optimize")
    quantization = {"scales": [1 / 128], "zero_points": [0], "axis": None}
    assert report["inputs"] == [
        {"name": "picture", "dtype": "int8", "shape": [1, 32, 32, 3], "quantization": quantization}
        | {"labels": [], "mean": [], "std": []}
    ]
    assert [output["shape"] for output in report["outputs"]] == [[1, 6]]
    last = {"name": "scores", "op": "Softmax", "backend": "reference", "refusals": []}
    assert report["nodes"][-1] == last
    text = output_of("inspect", DEMO)
    assert "0  picture  int8[1, 32, 32, 3]  scale 0.0078125, zero point 0" in text
    assert re.search(r"Softmax +cpu +scores", text)


def test_signatures(tmp_path):
    model = signatures(tmp_path, encode=tensor("float32", [-1]), decode=tensor("int32", [3]))
    report = json_of("inspect", model, "--signature", "encode")
    assert sorted(report["signatures"]) == ["decode", "encode"]
    assert report["inputs"][0]["shape"] == [None]
    flags = ["--signature", "decode", *input_flags(tmp_path, np.arange(3, dtype=np.int32))]
    assert run_to_arrays(tmp_path, model, *flags)[0].tolist() == [0, 1, 2]
    assert "decode" in error_of("inspect", model, "--signature", "other")


def test_falling_back_to_reference(tmp_path):
    operands = [tensor("int64", [4], name) for name in "ab"]
    model = one_operator(tmp_path, builtin("NEG"), operands[:1], operands[1:])
    (node,) = json_of("inspect", model)["nodes"]
    (refusal,) = node["refusals"]
    assert (node["backend"], refusal["backend"]) == ("reference", "cpu")
    assert f"cpu: {refusal['reason']}" in output_of("inspect", model)

    inputs = input_flags(tmp_path, np.ones(4, np.int64))
    for command in ("run", "bench"):
        assert "warning: 1 node (Unary) fell back" in call(command, model, *inputs).stderr
        assert call(command, model, *inputs, "--backends", "cpu,reference").stderr == ""
        assert refusal["reason"] in error_of(command, model, *inputs, "--strict")


def test_detection_post_processing_brings_no_warning(tmp_path):
    done = call("bench", detector(tmp_path, anchors=2, classes=2), "--runs", 1)
    assert (done.returncode, done.stderr) == (0, "")


def test_bench():
    report = json_of("bench", DEMO, "--runs", 7)
    assert report["runs"] == 7
    assert 0 < report["min_ms"] <= report["median_ms"] <= report["p90_ms"]
    assert min(report["load_ms"], report["first_run_ms"], report["peak_rss_mb"]) > 0
    assert re.search(r"^median +[\d.]+ ms +of 1 run$", output_of("bench", DEMO, "--runs", 1), re.M)


def test_bench_makes_up_inputs_of_every_type(tmp_path):
    dtypes = ["float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool"]
    model = echo(tmp_path, *(tensor(dtype, [-1, 3], dtype) for dtype in dtypes))
    assert json_of("bench", model, "--runs", 1)["runs"] == 1


def test_names_stay_text(tmp_path):
    name = b'a"\\\x1b[2J\n\xc2\x9b\xff\xc3\xa9\xe2'
    escaped = r'a"\\x1b[2J\n\x9b\xffé\xe2'
    model = echo(tmp_path, tensor("int32", [], name))
    assert json_of("inspect", model)["inputs"][0]["name"] == name.decode(errors="replace")
    assert escaped in output_of("inspect", model)
    assert escaped in output_of("run", model, *input_flags(tmp_path, np.int32(0)))
    assert escaped in error_of("run", model)

    model = one_operator(tmp_path, custom(name), [tensor("int32", [])], [tensor("int32", [], "y")])
    assert error_of("inspect", model).removesuffix("\n").isprintable()
