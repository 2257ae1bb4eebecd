"""The command with backend plugins: the sample, and those of tests/kit that have a fault."""

import re
import shutil

import numpy as np
import pytest
from suite import generated
from support.command import (
    PINNACE,
    PLUGINS,
    ROOT,
    SHAPES,
    call,
    error_of,
    input_flags,
    json_of,
    output_of,
    run_to_arrays,
)

SAMPLE = ["--plugin-dir", PLUGINS]
FAULTY = ["--plugin-dir", PINNACE.parents[1] / "faulty-plugins"]
DEMO = SHAPES / "shapes.tflite"


def test_the_sample_is_short():
    assert len((ROOT / "examples/backend/sample.c").read_text().splitlines()) < 250


def test_backends_shows_plugins_and_skipped_files():
    entries = {each["name"]: each for each in json_of("backends", *SAMPLE, *FAULTY)}
    assert entries["sample"]["available"]
    assert entries["sample"]["options"] == ["fuse"]
    assert entries["sample"]["capabilities"] == ["fuses_additions", "own_memory", "views", "maps"]
    skipped = entries["Faulty_NoRun_backend.so"]
    assert (skipped["available"], skipped["skipped"]) == (False, True)
    text = output_of("backends", *FAULTY)
    assert re.search(r"/Faulty_NoRun_backend.so +it lacks the function 'run'$", text, re.M)
    assert "it is for version 2.0" in error_of("inspect", DEMO, *FAULTY, "--backends", "npu")
    assert "cannot read the folder" in error_of("backends", "--plugin-dir", "/absent")


def test_plugins_come_from_the_installation_and_not_the_working_directory(tmp_path):
    def names(program):
        return {each["name"] for each in json_of("backends", program=[program], cwd=PLUGINS)}

    (tmp_path / "bin").mkdir()
    program = shutil.copy(PINNACE, tmp_path / "bin")
    assert "sample" not in names(program)
    shutil.copytree(PLUGINS, tmp_path / "lib/pinnace-backends")
    assert "sample" in names(program)


@pytest.mark.unsanitized
@pytest.mark.parametrize("fuse", ["yes", "no"])
def test_the_sample_conforms(tmp_path, fuse):
    words = ["conform", "sample", *SAMPLE, "--backend-option", f"sample:fuse={fuse}"]
    assert re.search(r"^ *Binary add +float32", output_of(*words, cwd=tmp_path), re.M)
    assert not list(tmp_path.iterdir())


@pytest.mark.unsanitized
def test_conform_catches_one_wrong_element_and_saves_the_case(tmp_path):
    done = call("conform", "faulty", *FAULTY, "--output-dir", tmp_path / "failures")
    assert done.returncode == 1
    case = min((tmp_path / "failures").iterdir())
    inputs = [word for file in sorted(case.glob("input_*.npy")) for word in ("--input", file)]
    words = [case / "model.pinnace", *inputs, *FAULTY, "--no-optimize", "--backends", "faulty"]
    got = run_to_arrays(tmp_path / "again", *words)[0]
    is_right = np.isclose(got, np.load(case / "expected_0.npy"), equal_nan=True)
    assert np.count_nonzero(~is_right) == 1


def test_mobilenet_v2_runs_with_its_additions_on_the_sample(tmp_path):
    file = generated.WRITERS["tflite"]("mobilenet_v2", False, tmp_path)
    words = [file.path, *SAMPLE, "--backends", "sample,cpu", "--strict"]
    report = json_of("inspect", *words)
    on_sample = [node for node in report["nodes"] if node["backend"] == "sample"]
    assert [node["op"] for node in on_sample] == ["Binary"] * 10  # Its residual blocks.
    assert {edge["transfer"] for edge in report["edges"]} == {"exported"}
    assert re.search(r"^ +cpu -> sample +exported ", output_of("inspect", *words), re.M)

    inputs = input_flags(tmp_path, file.inputs[0].values)
    assert file.error(run_to_arrays(tmp_path / "out", *words, *inputs)) < 1e-4


def test_a_hint_and_an_input_shape():
    report = json_of("inspect", DEMO)
    layer, port = report["nodes"][0]["name"], report["inputs"][0]["name"]
    words = ["--hint", f"{layer}=reference", "--input-shape", f"{port}=2,32,32,3"]
    report = json_of("inspect", DEMO, *words)
    assert report["nodes"][0]["backend"] == "reference"
    assert report["outputs"][0]["shape"][0] == 2


@pytest.mark.parametrize(
    ("flag", "word", "status", "message"),
    [
        ("--hint", "conv", 2, "--hint takes LAYER=BACKEND"),
        ("--hint", "absent=cpu", 1, "no layer has that name"),
        ("--backend-option", "fuse=no", 2, "takes BACKEND:NAME=VALUE"),
        ("--backend-option", "cpu:fuse=no", 1, "'cpu' has no option 'fuse'"),
        ("--input-shape", "1x32x32x3", 1, "a shape is written as 1,224,224,3"),
        ("--input-shape", "absent=1", 1, "the model has no input 'absent'"),
    ],
)
def test_a_wrong_setting_is_named(flag, word, status, message):
    assert message in error_of("inspect", DEMO, flag, word, status=status)


def test_compile_says_when_there_is_nothing_to_cache(tmp_path):
    assert "nothing was cached" in error_of("compile", DEMO, "--cache-dir", tmp_path)


def test_the_plugin_of_the_guide_conforms(tmp_path):
    source = re.search(r"```c\n(.*?)```", (ROOT / "docs/backends.md").read_text(), re.S)[1]
    flags = ["-shared", "-fPIC", f"-I{ROOT}/include", "-o", tmp_path / "Acme_Negator_backend.so"]
    output_of(*flags, "-xc", "-", program=["cc"], input=source)
    words = ["conform", "negator", "--plugin-dir", tmp_path, "--operators", "Unary,Chain"]
    assert "Unary negate" in output_of(*words, cwd=tmp_path)


def test_each_operator_and_attribute_that_a_plugin_sees_is_documented():
    pages = "".join(page.read_text() for page in (ROOT / "docs/operators").glob("*.md"))
    listing = (ROOT / "tests/kit/operators_1_0.txt").read_text()
    names = set(re.findall(r"^(?:\w+\.)?(\w+):", listing, re.M))
    assert len(names) > 100
    assert {name for name in names if not re.search(rf"\b{name}\b", pages)} == set()
