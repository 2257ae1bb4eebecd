"""Files that the first release wrote. They are never made again. Each answer is worked by hand."""

import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pinnace
import pytest
from onnx_import.support import noise, parse
from opencl.support import BUILD, Trial, environment, option
from support.command import PINNACE, call, input_flags, output_of, run_to_arrays

FILES = Path(__file__).with_name("release_0_1") / "files"
EXECUTE_NETWORK = PINNACE.with_name("ExecuteNetwork")
MATRIX = np.float32([[1, 2], [3, 4]])
ROWS = [[6, -4], [12, -6]]  # rows.pinnace is (x + [1, 2]) * [3, -1].

# The dense files slide [[1, 0], [0, -1]] over this, and add 3, which gives [-1, 2, 2, 7]. A ReLU
# follows, and then the weights [[1, 1, 1, 1], [0.5, -1, 0, 2]] with the bias [0, 0.5]. The second
# output is the first, quantized to int8 with the scale 0.5 and the zero point -10.
IMAGE = np.float32([1, 2, 9, 7, 5, 3, 8, 8, 1]).reshape(1, 3, 3, 1)
DENSE = [[[11, 12.5]], [[12, 15]]]


def answers(program, *inputs):
    return [output.tolist() for output in pinnace.Runner(program).run(*inputs)]


def identities(folder):
    """A file that is stored again is a new one, whatever it holds."""
    return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in folder.iterdir()}


def test_named_dimensions():
    program = pinnace.compile(FILES / "rows.pinnace")
    assert program.model.inputs[0].metadata.dimension_names == ("batch", "")
    assert answers(program, MATRIX) == [ROWS]


def test_labels_and_normalization():
    """The model gives the mean of each channel."""
    model = pinnace.Model.load(FILES / "labelled.pinnace")
    for entry in model, model.signature("colour"):
        assert entry.inputs[0].metadata == pinnace.TensorMetadata(mean=(10, 20, 30), deviation=(2,))
        assert entry.outputs[0].metadata.labels == ("red", "green", "blue")
        pixels = np.arange(12, dtype=np.float32).reshape(1, 2, 2, 3)
        assert answers(pinnace.compile(entry), pixels) == [[[4.5, 5.5, 6.5]]]


def test_every_type_and_an_omitted_input():
    """An output of each type holds 1 and 0. The last is [1, 2] through the kernel [1, 10]."""
    program = pinnace.compile(FILES / "types.pinnace")
    outputs = pinnace.Runner(program).run_named(np.int8([[5, 7]]))
    assert outputs.pop("real").tolist() == [[0.5 * (5 - 1), 0.25 * (7 + 3)]]
    assert outputs.pop("spread").ravel().tolist() == [1, 12, 20]
    assert len(outputs) == 14
    for name, values in outputs.items():
        assert (values.dtype.name, values.tolist()) == (name, [1, 0])


def test_a_branch_and_every_kind_of_attribute():
    """For false it transposes, clamps to 2.5 and sums upwards. For true it calls "scale"."""
    scale = {"scale": lambda node, x: x * node.options[0]}
    program = pinnace.compile(FILES / "branch.pinnace", custom_operators=scale)
    assert answers(program, np.array(False), MATRIX) == [[[3, 5], [2, 2.5]]]
    assert answers(program, np.array(True), MATRIX) == [[[3, 6], [9, 12]]]


@pytest.mark.parametrize("name", ["dense.armnn", "dense_newest.armnn"])
def test_both_forms_of_armnn(name):
    assert answers(pinnace.compile(FILES / name), IMAGE) == DENSE


@pytest.mark.unsanitized
def test_outputs_of_execute_network(tmp_path):
    """`-w` wrote the file for MATRIX, and `-C` reads it."""

    def error_for(x):
        np.save(tmp_path / "x.npy", x)
        words = ["-m", FILES / "rows.pinnace", "-s", "2,2", "-c", "CpuAcc", "-N"]
        words += ["-d", tmp_path / "x.npy", "-C", FILES / "rows_output.txt"]
        printed = output_of(*words, program=[EXECUTE_NETWORK])
        return float(re.search(r"square error: (\S+)", printed)[1])

    assert error_for(MATRIX) == 0
    assert error_for(MATRIX + 1) > 0


def test_pickles():
    stored = pickle.loads((FILES / "objects.pickle").read_bytes())
    assert answers(stored["program"], MATRIX) == [ROWS]
    assert [node.backend for node in stored["program"].placement()] == ["cpu", "reference"]
    assert answers(pinnace.compile(stored["model"]), MATRIX) == [ROWS]
    with pytest.raises(pinnace.LimitExceededError, match="memory"):  # The limit is 1 MiB.
        answers(pinnace.compile(stored["model"]), np.zeros((2**18, 2), np.float32))

    quantization = pinnace.Quantization([0.5, 0.25], [1, -3], 1)
    assert stored["input"] == pinnace.TensorInfo(
        np.dtype(np.int8), (None, 2), quantization, "stored", (1, 2)
    )
    tally = stored["tally"]  # Of four classes, the truth came first once, and second twice.
    assert (tally.samples, tally.skipped, tally.hits(1), tally.hits(2)) == (3, 5, 1, 3)
    assert isinstance(stored["error"], FileNotFoundError)
    assert stored["error"].code == pinnace.ErrorCode.unreadable_file


def test_a_plugins_cache_is_used(tmp_path):
    """It has the blob of the sum, and the record that the product was handed back."""
    cache = shutil.copytree(FILES / "plugin_cache", tmp_path / "cache")
    before = identities(cache)
    words = [FILES / "rows.pinnace", *input_flags(tmp_path, MATRIX), "--cache-dir", cache]
    words += ["--plugin-dir", BUILD / "tests/compatibility/released-plugin"]
    words += ["--backends", "adder"]
    (y,) = run_to_arrays(tmp_path, *words)
    assert y.tolist() == ROWS
    assert identities(cache) == before

    shutil.rmtree(cache)
    run_to_arrays(tmp_path, *words)
    assert identities(cache).keys() == before.keys()


def test_a_cache_of_weights_is_used_or_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("PINNACE_ISA", "baseline")  # The one set that every processor has.
    weights = np.arange(96 * 96, dtype=np.float32).reshape(96, 96)
    model = parse("g (float[1, 96] x) => (float[1, 96] y) { y = MatMul(x, w) }", w=weights)
    cache = shutil.copytree(FILES / "weight_cache", tmp_path / "cache")
    before = identities(cache)
    options = {"cache_dir": cache, "backend_options": {"cpu": {"weight_cache": "on"}}}
    program = pinnace.compile(model.SerializeToString(), **options)
    assert answers(program, np.eye(1, 96, 2, np.float32)) == [[[*range(192, 288)]]]
    assert program.notices() == []
    assert (identities(cache) == before) == (pinnace.__version__ == "0.1.0")


def product(folder):
    model = parse("g (float[5, 19] x) => (float[5, 67] y) { y = MatMul(x, w) }", w=noise(19, 67))
    return Trial(folder, model, x=noise(5, 19))


@pytest.mark.opencl
def test_a_tuning_record(tmp_path):
    """Its key is of a device and of the kernels' source, so it is given that of a new record."""
    (stored,) = (FILES / "opencl_cache").iterdir()
    record, trial = stored.read_bytes()[64:], product(tmp_path)
    assert trial.check("--strict", *option("tuning", "quick")) == ""
    assert "clWaitForEvents" in trial.calls
    trial.rewrite_cache(lambda new: record if len(new) < 64 else new)
    # The record is of a full tuning, so there is nothing to time.
    assert trial.check("--strict", *option("tuning", "full")) == ""
    assert "clWaitForEvents" not in trial.calls


@pytest.mark.opencl
@pytest.mark.unsanitized
def test_a_tuning_file_of_gpu_acc(tmp_path):
    """The archive of that record, which more tuning must add to."""
    trial, file = product(tmp_path), Path(shutil.copy(FILES / "gpu_acc_tuning", tmp_path))
    words = ["-m", tmp_path / "model.onnx", "-c", "GpuAcc", "-d", tmp_path / "input_0.npy", "-N"]
    words += ["-w", tmp_path / "y.npy", "--tuning-path", file, "--tuning-level", 1]
    done = call(*words, program=[EXECUTE_NETWORK], env=environment(XDG_CACHE_HOME=tmp_path))
    assert done.returncode == 0, done.stderr
    assert "is not used" not in done.stdout + done.stderr
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), trial.expected[0], atol=1e-4)
    (stored,) = (FILES / "opencl_cache").iterdir()
    assert stored.read_bytes() in file.read_bytes()
    assert file.stat().st_size > (FILES / "gpu_acc_tuning").stat().st_size
