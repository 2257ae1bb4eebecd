"""Arrays as text and as raw bytes. NumPy writes them."""

import json

import numpy as np
import pytest
from support.command import error_of, run_to_arrays
from tiny_models import echo, tensor

DTYPES = ["float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool"]


def words_for(folder, content, dtype, shape, name="input.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [echo(folder, tensor(dtype, shape)), "--input", folder / name]


def read(folder, *given):
    return run_to_arrays(folder, *words_for(folder, *given))[0]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["a.txt", "a.raw", "A.BIN"])
def test_every_type_with_an_unknown_dimension(tmp_path, dtype, name):
    array = np.random.default_rng(0).normal(50, 20, (3, 4)).clip(0, 127).astype(dtype)
    if name == "a.txt":
        np.savetxt(tmp_path / name, array, header="a comment, 1 2")
    else:
        array.tofile(tmp_path / name)
    got = read(tmp_path, (tmp_path / name).read_bytes(), dtype, [1, -1, 4], name)
    np.testing.assert_array_equal(got, array[None], strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "1 -2.5 300 0.125",
        "\ufeff1,-2.5\r\n300,0.125\r\n\r\n",
        "1,-2.5,,\n300,0.125,,\n,,,\n",
        "+1\t-25e-1:3E2,  .125 ",
        json.dumps([[1, -2.5], [300, 0.125]]),
        str(np.array([[1, -2.5], [300, 0.125]])),
    ],
)
@pytest.mark.parametrize("name", ["no suffix", "text.raw"])
def test_text_as_people_have_it(tmp_path, text, name):
    assert read(tmp_path, text + " ", "float32", [2, 2], name).tolist() == [[1, -2.5], [300, 0.125]]


@pytest.mark.parametrize(
    ("dtype", "text"),
    [
        ("float32", "nan inf -inf 1e-45 3.4028235e38"),
        ("float16", "nan inf -inf 6e-8 65519 0.1"),
        ("int64", "9007199254740993 -9223372036854775808"),
    ],
)
def test_the_ends_of_a_type(tmp_path, dtype, text):
    np.testing.assert_array_equal(read(tmp_path, text, dtype, [-1]), np.array(text.split(), dtype))


@pytest.mark.parametrize(
    ("text", "dtype", "shape", "wanted"),
    [
        ("1,5\n2,5", "float32", [-1, 2], [[1, 5], [2, 5]]),
        ("1,5 2,5", "float32", [2, 2], [[1, 5], [2, 5]]),
        ("1,5 2,5", "int32", [-1], [1, 5, 2, 5]),
        ("1, 5", "float32", [-1], [1, 5]),
        ("[1,5]", "float32", [-1], [1, 5]),
        ("1,5,2", "float32", [-1], [1, 5, 2]),
        ("1\n5\n2\n5", "float32", [-1, 2], [[1, 5], [2, 5]]),
        ("1 2 3\n4", "float32", [-1, 2], [[1, 2], [3, 4]]),
    ],
)
def test_commas_and_lines_that_leave_no_doubt(tmp_path, text, dtype, shape, wanted):
    assert read(tmp_path, text, dtype, shape).tolist() == wanted


def test_raw_bytes_that_start_as_a_photo_does(tmp_path):
    assert read(tmp_path, b"BM\0", "uint8", [3], "x.raw").tolist() == [66, 77, 0]


@pytest.mark.parametrize(
    ("content", "dtype", "shape", "name", "cause"),
    [
        ("1 2", "float32", [3], "x", "expected float32[3], given 2 numbers"),
        ("1 2 3", "float32", [-1, 2], "x", "expected float32[?, 2], given 3 numbers"),
        ("\n", "float32", [-1], "x", "given 0 numbers"),
        ("1 2", "float32", [-1, -1], "x", "several unknown dimensions"),
        ("1 two", "float32", [2], "x", "number 2, 'two', is not one that float32 holds"),
        ("0,5;1,5", "float32", [-1], "x", "'5;1'"),
        ("1,,2\n3,,4", "float32", [2, 2], "x", "line 1 has an empty cell"),
        ("1,2\n , 3", "int32", [-1], "x", "line 2 has an empty cell"),
        ("1,5 2,5", "float32", [-1, 2], "x", "a comma may be a decimal mark"),
        ("1,5\n-2,25\n", "float16", [1, -1], "x", "a comma may be a decimal mark"),
        ("1 2 3\n4 5 6", "float32", [-1, 2], "x", "3 numbers each, and the rows of float32[?, 2]"),
        ("0.5", "uint8", [1], "x", "'0.5', is not one that uint8 holds"),
        ("256", "uint8", [1], "x", "'256'"),
        ("-1", "uint8", [1], "x", "'-1'"),
        ("2", "bool", [1], "x", "'2'"),
        ("nan", "int32", [1], "x", "'nan'"),
        ("9223372036854775808", "int64", [1], "x", "'9223372036854775808'"),
        ("65520", "float16", [1], "x", "'65520'"),
        ("1e39", "float32", [1], "x", "'1e39'"),
        (bytes(7), "float32", [-1], "x.raw", "of 4 bytes an element, given 7 raw bytes"),
        (bytes(8), "float32", [2], "x.dat", "or named .raw or .bin"),
        ("0.1 0.2\n", "float32", [2], "x.raw", "both as text and as raw bytes"),
    ],
)
def test_what_does_not_fit(tmp_path, content, dtype, shape, name, cause):
    assert cause in error_of("run", *words_for(tmp_path, content, dtype, shape, name))
