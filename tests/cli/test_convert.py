"""`convert`, and the other commands on what it writes."""

import os
import struct

import numpy as np
import pytest
from support.command import (
    SHAPES,
    VISION,
    error_of,
    input_flags,
    json_of,
    needs_shared,
    output_of,
    run_to_arrays,
    with_files_of_at_most,
)
from tiny_models import signatures, tensor

DEMO = SHAPES / "shapes.tflite"


def converted(model, target):
    assert output_of("convert", model, target) == ""
    return target


def documented_checksum(data):
    state = 1
    for start in range(0, len(data), 8):
        word = int.from_bytes(data[start : start + 8], "little")
        product = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        state = (product << 31 | product >> 33) % 2**64
    return (state ^ state >> 32) % 2**32


def test_the_header_is_as_documented(tmp_path):
    data = converted(DEMO, tmp_path / "demo.pinnace").read_bytes()
    mark, version, size, checksum = struct.unpack_from("<8sIII", data)
    assert (mark, version) == (b"\x89PINNACE", 1)
    assert checksum == documented_checksum(data[24 : 24 + size])


def assert_same_model(folder, model, *flags):
    copy = converted(model, folder / "copy.pinnace")
    assert json_of("inspect", copy) == json_of("inspect", model)
    expected, actual = (run_to_arrays(folder / "out", each, *flags) for each in (model, copy))
    assert expected
    assert [array.tobytes() for array in actual] == [array.tobytes() for array in expected]
    data = copy.read_bytes()
    assert converted(copy, copy).read_bytes() == data


def test_the_demo_model(tmp_path):
    assert_same_model(tmp_path, DEMO, "--input", SHAPES / "sample.png")


@needs_shared
@pytest.mark.parametrize("model", sorted(VISION.glob("*.tflite")), ids=lambda path: path.stem)
def test_a_real_model(tmp_path, model):
    assert_same_model(tmp_path, model, "--input", SHAPES / "sample.png")


def test_signatures_stay(tmp_path):
    model = signatures(tmp_path, encode=tensor("float32", [-1]), decode=tensor("int32", [3]))
    flags = input_flags(tmp_path, np.arange(3, dtype=np.int32))
    assert_same_model(tmp_path, model, "--signature", "decode", *flags)


@pytest.mark.parametrize(
    ("words", "cause"),
    [([], "IN"), (["a"], "OUT"), (["a", "b", "c"], "c"), (["a", "b", "--json"], "--json")],
)
def test_wrong_usage(words, cause):
    assert cause in error_of("convert", *words, status=2)


@pytest.mark.parametrize(
    ("model", "target", "cause"),
    [
        (
            DEMO,
            "old.tflite",
            "old.tflite: only '.pinnace' and '.armnn' files can be written, and not '.tflite'",
        ),
        (DEMO, "no/new.pinnace", "no/new.pinnace: cannot write the file: No such file"),
        ("absent.tflite", "new.pinnace", "absent.tflite: cannot read the file"),
        (
            "old.tflite",
            "new.pinnace",
            "old.tflite: it is not a TFLite, ONNX, Arm NN or Pinnace model",
        ),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, model, target, cause):
    (tmp_path / "old.tflite").write_text("old")
    assert cause in error_of("convert", model, target, cwd=tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.tflite", "old")]


def test_running_out_of_room_keeps_the_old_file(tmp_path):
    (old := tmp_path / "old.pinnace").write_text("old")
    assert "File too large" in error_of("convert", DEMO, old, **with_files_of_at_most(5000))
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_write_protection_holds_as_for_any_program(tmp_path):
    (old := tmp_path / "old.pinnace").write_text("old")
    old.chmod(0o444)
    if os.access(old, os.W_OK):  # Root may write to any file.
        assert converted(DEMO, old).stat().st_mode & 0o777 == 0o444
    else:
        assert "Permission denied" in error_of("convert", DEMO, old)
        assert old.read_text() == "old"
