"""The library of the preset "small": its size, what it runs, and what it refuses."""

import os
import platform
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from support.command import BUILD, ROOT, SHAPES, output_of

pytestmark = pytest.mark.unsanitized

LIBRARY = ROOT / "build/small/lib/libpinnace.so"
TFLITE = SHAPES / "shapes.tflite"


def ask(*words, given=b""):
    assert LIBRARY.exists(), "./dev test builds the preset 'small'"
    environment = os.environ | {"LD_LIBRARY_PATH": str(LIBRARY.parent)}
    command = [BUILD / "bin/small_client", *words]
    return subprocess.run(command, input=given, capture_output=True, env=environment, timeout=60)


def answer_to(*words, given=b""):
    done = ask(*words, given=given)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_left_out(option, *words, kind="unsupported"):
    done = ask(*words)
    message = done.stderr.decode()
    assert done.returncode == 1
    assert message.startswith(f"{kind}: ")
    assert f"left out of this build, which has {option}=OFF" in message


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the size is stated for x86-64")
def test_it_is_under_five_megabytes(tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "stripped.so", LIBRARY], check=True)
    assert (tmp_path / "stripped.so").stat().st_size < 5_000_000


def test_it_exports_what_the_full_library_does():
    def exports(library):
        command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", library]
        return subprocess.check_output(command, text=True).split()

    assert "pn_compile" in exports(LIBRARY)
    assert exports(LIBRARY) == exports(BUILD / "lib/libpinnace.so")


def test_it_runs_a_tflite_model_as_litert_does():
    peer = Interpreter(str(TFLITE), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    peer.allocate_tensors()
    (x,), (y,) = peer.get_input_details(), peer.get_output_details()
    picture = np.random.default_rng(0).integers(-128, 128, x["shape"]).astype(x["dtype"])
    peer.set_tensor(x["index"], picture)
    peer.invoke()
    got = np.frombuffer(answer_to("run", TFLITE, "reference", given=picture.tobytes()), y["dtype"])
    expected = peer.get_tensor(y["index"]).ravel().astype(int)
    np.testing.assert_allclose(got, expected, atol=1)
    got = np.frombuffer(answer_to("run", TFLITE, "cpu", given=picture.tobytes()), y["dtype"])
    assert got.argmax() == expected.argmax()


def test_it_runs_an_onnx_model(tmp_path):
    text = """<ir_version: 8, opset_import: ["" : 17]>
        layer (float[1, 2] x) => (float[1, 3] y) <float[2, 3] w = {1, 2, -3, 4, 5, -6}> {
            product = MatMul(x, w)
            y = Relu(product)
        }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "layer.onnx")
    y = answer_to("run", tmp_path / "layer.onnx", "cpu", given=np.float32([1, 10]).tobytes())
    assert np.frombuffer(y, np.float32).tolist() == [41, 52, 0]


@pytest.mark.parametrize("extension", ["armnn", "pinnace"])
def test_it_neither_reads_nor_writes_the_other_formats(tmp_path, extension):
    option, file = f"PINNACE_FORMAT_{extension.upper()}", tmp_path / f"model.{extension}"
    assert_left_out(option, "save", TFLITE, file)
    assert not file.exists()
    output_of("convert", TFLITE, file)
    assert_left_out(option, "run", shutil.copy(file, tmp_path / "unnamed"), "cpu")


def test_it_lists_opencl_as_unavailable_and_refuses_it():
    assert answer_to("list").decode().splitlines() == [
        "cpu: available",
        "opencl: it is left out of this build, which has PINNACE_BACKEND_OPENCL=OFF",
        "reference: available",
    ]
    assert_left_out("PINNACE_BACKEND_OPENCL", "run", TFLITE, "opencl")


def test_it_refuses_plugins(tmp_path):
    assert_left_out("PINNACE_BACKEND_PLUGINS", "discover", tmp_path)
    assert_left_out("PINNACE_BACKEND_PLUGINS", "add")
    assert_left_out("PINNACE_BACKEND_PLUGINS", "run", TFLITE, "sample", kind="error")
