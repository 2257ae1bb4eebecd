"""What `run` writes and prints, and what is left when it fails."""

import os
from pathlib import Path

import numpy as np
import pytest
from support.command import error_of, input_flags, output_of, run_to_arrays, with_files_of_at_most
from tiny_models import echo, tensor


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def two_outputs(tmp_path):
    model = echo(tmp_path, tensor("int8", [4], "small"), tensor("int8", [9000], "large"))
    return [model, *input_flags(tmp_path, np.ones(4, np.int8), np.ones(9000, np.int8))]


@pytest.fixture
def used_folder(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    for name in [*(f"output_{i}.npy" for i in range(4)), "output_notes.npy"]:
        (folder / name).write_text("old")
    return folder


def test_the_folder_is_made(tmp_path, two_outputs):
    assert [len(array) for array in run_to_arrays(tmp_path / "a/b", *two_outputs)] == [4, 9000]


def test_outputs_of_an_earlier_run_go(two_outputs, used_folder):
    assert output_of("run", *two_outputs, "--output-dir", used_folder) == ""
    is_old = {name: data == b"old" for name, data in contents(used_folder).items()}
    assert is_old == {"output_0.npy": False, "output_1.npy": False, "output_notes.npy": True}


def test_a_failed_write_changes_nothing(two_outputs, used_folder):
    before = contents(used_folder)
    message = error_of(
        "run", *two_outputs, "--output-dir", used_folder, **with_files_of_at_most(4096)
    )
    assert "output_1.npy: File too large" in message
    assert contents(used_folder) == before


def test_something_in_the_way(tmp_path, two_outputs):
    assert "Not a directory" in error_of("run", *two_outputs, "--output-dir", two_outputs[0])
    (tmp_path / "out/output_1.npy").mkdir(parents=True)
    assert "is a folder" in error_of("run", *two_outputs, "--output-dir", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["output_1.npy"]


@pytest.mark.parametrize("word", ["backends", "--help", "--version"])
def test_a_failed_write_to_standard_output(word):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in error_of(word, stdout=full)
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in error_of(word, stdout=writer)
    os.close(writer)


@pytest.mark.parametrize(
    ("array", "quantization", "expected"),
    [
        (np.array([1.5, -2], "f4"), {}, "float32[2]\n  [1.5, -2]"),
        (np.array([-0.25, 2**-24, np.inf], "f2"), {}, "float16[3]\n  [-0.25, 5.96046e-08, inf]"),
        (np.array(123456789, "i8"), {}, "int64[]\n  [123456789]"),
        (np.zeros(0, "i4"), {}, "int32[0]\n  []"),
        (
            np.array([0, 7], "u1"),
            {"scale": 0.5, "zero_point": 2},
            "uint8[2], dequantized\n  [-1, 2.5]",
        ),
        (
            np.array([[1, 2], [1, 2]], "i1"),
            {"scale": [0.5, 4]},
            "int8[2, 2], dequantized\n  [0.5, 1, 4, 8]",
        ),
        (
            np.array([3] * 10 + [8, -2], "i4"),
            {},
            f"int32[12]\n  [{'3, ' * 10}...]\n  min -2, mean 3, max 8 at index 10",
        ),
        (
            np.array([0] * 10 + [np.nan], "f4"),
            {},
            f"float32[11]\n  [{'0, ' * 10}...]\n  1 of 11 are NaN",
        ),
    ],
)
def test_the_summary(tmp_path, array, quantization, expected):
    model = echo(tmp_path, tensor(array.dtype, array.shape, **quantization))
    assert output_of("run", model, *input_flags(tmp_path, array)) == f"output 0 'x': {expected}\n"
