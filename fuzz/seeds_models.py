"""Writes the seeds of the four targets for model files: the small models that the tests make."""

import argparse
import contextlib
import hashlib
import importlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pinnace
import pytest
from onnx_node_tests import arrays, node_tests

ROOT = Path(__file__).resolve().parents[1]
MOST_BYTES = 8192

# These build their models in the tests themselves.
HARVESTED = """
    litert/test_custom litert/test_files litert/test_input_shapes litert/test_subgraphs
    litert/test_variable_tensors cli/test_metadata armnn_files/test_reading
    onnx_import/test_attention_fusion onnx_import/test_control_flow onnx_import/test_files
    onnx_import/test_fusions onnx_import/test_layout onnx_import/test_microsoft
    onnx_import/test_operators onnx_import/test_quantized onnx_import/test_specification
"""


def of_tests(module: str) -> Any:
    """The tests have no annotations."""
    return importlib.import_module(module)


def tflite_cases() -> Iterator[bytes]:
    new_net = of_tests("litert.net").Net.seeded
    for seed, case in enumerate(of_tests("litert.registry").all_cases()):
        case.build(net := new_net(seed))
        yield net.serialize()
    for seed in range(60):
        dtype = ("float32", "int8", "uint8")[seed % 3]
        of_tests("litert.chains").draw_chain(net := new_net(seed), dtype)
        yield net.serialize()


def armnn_cases() -> Iterator[bytes]:
    for number, case in enumerate(of_tests("armnn_files.registry").all_cases()):
        yield case.build(newest=number % 2 == 1)[0].encode()


def built_cases() -> Iterator[bytes]:
    for case in of_tests("armnn.registry").all_cases():
        yield case.build()[0].builder.build().to_bytes()


def onnx_cases() -> Iterator[bytes]:
    """Each node test, and again with constants for all its inputs but the first."""
    for case in node_tests():
        model = onnx.ModelProto.FromString(case.model.SerializeToString())  # type: ignore[union-attr]
        yield model.SerializeToString()
        inputs = arrays(case.data_sets[0][0])[1:] if case.data_sets else []
        if inputs and all(isinstance(x, np.ndarray | np.generic) for x in inputs):
            for info, values in zip(model.graph.input[1:], inputs, strict=True):
                tensor = onnx.numpy_helper.from_array(np.asarray(values), info.name)
                model.graph.initializer.append(tensor)
            del model.graph.input[1:]
            yield model.SerializeToString()


def harvest() -> list[bytes]:
    """Runs each test as far as the first file that it loads."""
    files = []

    def keep(content: bytes, *_: object, **__: object) -> None:
        files.append(bytes(content))
        pytest.skip()

    def keep_onnx(model: onnx.ModelProto, *_: object, **__: object) -> None:
        keep(model.SerializeToString())

    paths = [str(ROOT / f"tests/{name}.py") for name in HARVESTED.split()]
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.setattr(pinnace.Model, "from_bytes", keep)
        patch.setattr("onnx_import.support.run_onnxruntime", keep_onnx)
        patch.setenv("PINNACE", os.devnull)
        pytest.main([*paths, "-m", "not slow", "--tb=no", "--assert=plain", "-pno:cacheprovider"])
    return files


def target_of(content: bytes) -> str:
    if content[4:8] == b"TFL3":
        return "tflite"
    if content.startswith(b"\x89PINNACE"):
        return "pinnace"
    return "onnx" if content[:1] == b"\x08" and content[1:2] != b"\0" else "armnn"


def conversions(content: bytes) -> Iterator[bytes]:
    with contextlib.suppress(pinnace.Error):
        model = pinnace.Model.from_bytes(content)
        yield model.to_bytes()
        if len(content) % 8 == 0:  # A share of them is plenty.
            yield model.to_bytes("armnn" if len(content) % 16 else "armnn_newest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="which gets a folder for each target")
    folder = parser.parse_args().folder
    made = [*tflite_cases(), *armnn_cases(), *built_cases(), *onnx_cases(), *harvest()]
    small = [content for content in made if 0 < len(content) <= MOST_BYTES]
    for content in [*small, *(each for source in small for each in conversions(source))]:
        if len(content) <= MOST_BYTES:
            path = folder / target_of(content) / hashlib.sha1(content).hexdigest()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


if __name__ == "__main__":
    main()
