"""Arrays in .npy files, and how --input finds the model's inputs."""

import numpy as np
import pytest
from support.command import error_of, input_flags, run_to_arrays
from tiny_models import echo, tensor

DTYPES = ["float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool"]


def assert_echoed(folder, model, array, flags):
    (output,) = run_to_arrays(folder, model, *flags)
    assert output.dtype == array.dtype.newbyteorder("=")
    assert output.shape == array.shape
    np.testing.assert_array_equal(output, array)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("byte_order", "layout"), [("<", "C"), (">", "F")])
def test_every_type_in_every_order(tmp_path, dtype, byte_order, layout):
    values = np.random.default_rng(0).integers(-3, 100, (2, 3, 4))
    array = values.astype(np.dtype(dtype).newbyteorder(byte_order), order=layout)
    model = echo(tmp_path, tensor(dtype, [2, 3, 4]))
    assert_echoed(tmp_path, model, array, input_flags(tmp_path, array))


@pytest.mark.parametrize("shape", [(), (5,), (0, 3), (1,) * 8])
def test_the_array_sets_unknown_dimensions(tmp_path, shape):
    array = np.full(shape, 7, np.float32)
    model = echo(tmp_path, tensor("float32", [-1] * len(shape)))
    assert_echoed(tmp_path, model, array, input_flags(tmp_path, array))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_versions_of_the_format(tmp_path, version):
    array = np.arange(3, dtype=np.int32)
    with (tmp_path / "no suffix").open("wb") as file:
        np.lib.format.write_array(file, array, version=(version, 0))
    model = echo(tmp_path, tensor("int32", [3]))
    assert_echoed(tmp_path, model, array, ["--input", file.name])


@pytest.mark.parametrize(
    ("array", "given"),
    [
        (np.zeros((1, 3)), "float64[1, 3]"),
        (np.zeros((1, 3), np.uint16), "uint16[1, 3]"),
        (np.zeros((1, 3), np.complex64), "complex64[1, 3]"),
        (np.array(["a"]), "str[1]"),
        (np.array([None]), "object[1]"),
        (np.zeros(2, [("shape", "f4")]), "records[2]"),
        (np.zeros((1, 4), np.float32), "float32[1, 4]"),
        (np.zeros(3, np.float32), "float32[3]"),
    ],
)
def test_a_wrong_array_shows_expected_and_given(tmp_path, array, given):
    model = echo(tmp_path, tensor("float32", [-1, 3]))
    message = error_of("run", model, *input_flags(tmp_path, array))
    assert f"input_0.npy (input 'x'): expected float32[?, 3], given {given}" in message


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:7], "header is cut off"),
        (lambda data: data[:40], "header is cut off"),
        (lambda data: data[:-1], "holds 2 of 3 elements"),
        (lambda data: data + data, "after its array"),
        (lambda data: data[:6] + b"\4" + data[7:], "version 4"),
        (lambda data: data.replace(b"shape", b"shope"), "no 'shape'"),
        (lambda data: data.replace(b"(3,)", b"(-3)"), "invalid size"),
        (lambda data: data.replace(b"<f4", b"?f4"), "no byte order"),
        (lambda data: data.replace(b"False", b"true "), "neither True nor False"),
        (lambda data: data.replace(b"(3,), }" + b" " * 14, b"(999999999999999,), }"), "cut off"),
        (lambda data: data[1:], "not a JPEG, PNG or BMP photo, a .npy array, UTF-8 text, or"),
    ],
)
def test_a_damaged_file(tmp_path, damage, cause):
    flag, path = input_flags(tmp_path, np.zeros(3, np.float32))
    path.write_bytes(damage(path.read_bytes()))
    assert cause in error_of("run", echo(tmp_path, tensor("float32", [-1])), flag, path)


@pytest.fixture
def bind(tmp_path, monkeypatch):
    """The arguments for a model of three inputs. Each file holds the number in its name."""
    monkeypatch.chdir(tmp_path)
    model = echo(tmp_path, *(tensor("int32", [], name) for name in ["a", "a=b", "serving:0"]))
    for number, name in enumerate(["0.npy", "1.npy", "lr=2:x.npy", "a=3.npy"]):
        np.save(name, np.int32(number))
    return lambda words: [*(part for word in words for part in ("--input", word)), model]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["0.npy", "1.npy", "lr=2:x.npy"], [0, 1, 2]),
        (["serving:0=0.npy", "a=b=1.npy", "a=lr=2:x.npy"], [2, 1, 0]),
        (["0.npy", "./a=3.npy", "a=1.npy"], [1, 0, 3]),
    ],
)
def test_names_and_order(tmp_path, bind, words, expected):
    assert run_to_arrays(tmp_path, *bind(words)) == expected


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["0.npy"], "no --input for 'a=b': the model takes 'a' int32[], 'a=b' int32[], "),
        (["0.npy"] * 4, "4 inputs given"),
        (["a=0.npy", "a=1.npy"], "input 'a' is given twice"),
        (["c=0.npy"], "'c=0.npy' is neither a file nor NAME=FILE"),
        (["absent.npy"], "absent.npy (input 'a'): cannot open the file: No such file"),
        (["."], "Is a directory"),
    ],
)
def test_inputs_that_do_not_bind(bind, words, cause):
    assert cause in error_of("run", *bind(words))
