"""The engines, and the settings that each is tried with. Only its own process imports one."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass

from onnx_models.inputs import Array

from suite.cases import Format, ModelFile


@dataclass(frozen=True)
class Session:
    """An engine with a model loaded."""

    run: Callable[[list[Array]], list[Array]]
    # Prepares a call that runs again on the file's inputs, with as little copying and Python as
    # the engine allows. That is the suite's own doing, and so no part of loading.
    repeater: Callable[[], Callable[[], object]]


Loader = Callable[[ModelFile, int, str], Session]  # From a file, a count of threads and a setting.


@dataclass(frozen=True)
class Engine:
    title: str
    package: str
    formats: tuple[Format, ...]
    settings: tuple[str, ...] = ("",)  # The empty one is the default.
    quantized_settings: tuple[str, ...] = ()


OURS = "pinnace"
ENGINES = {
    OURS: Engine("Pinnace", "pinnace", ("onnx", "tflite")),
    "litert": Engine("LiteRT", "ai-edge-litert", ("tflite",), ("", "latest features")),
    "onnxruntime": Engine("ONNX Runtime", "onnxruntime", ("onnx",), ("",), ("x64quantprecision",)),
    "openvino": Engine("OpenVINO", "openvino", ("onnx", "tflite", "openvino")),
    "ncnn": Engine("ncnn", "ncnn", ("ncnn",), ("", "no Winograd")),
    "mnn": Engine("MNN", "mnn", ("mnn",)),
}


def loader(engine: str) -> Loader:
    """Imports the engine."""
    load: Loader = importlib.import_module(f"suite.engines.{engine}").load
    return load
