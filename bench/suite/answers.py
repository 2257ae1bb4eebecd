"""Describes an ONNX or TFLite file, with the answer that its format's own runtime gives."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pinnace
from onnx_models.inputs import Array

from suite import workloads
from suite.cases import Format, ModelFile, Port
from suite.process import UnavailableError, isolated

FORMATS: dict[str, Format] = {".onnx": "onnx", ".tflite": "tflite"}
JUDGES = {"onnx": "onnxruntime", "tflite": "litert"}
# The error of an int8 answer may be this many times that of the format's own runtime.
INT8_MARGIN = 1.5


def load_model(path: Path) -> pinnace.Model:
    try:
        return pinnace.Model.load(path)
    except pinnace.Error as error:
        raise UnavailableError(f"Pinnace does not load it: {error}") from None


def ports(tensors: tuple[pinnace.TensorInfo, ...], arrays: list[Array]) -> list[Port]:
    if len(arrays) != len(tensors):
        raise UnavailableError(f"there are {len(arrays)} arrays for {len(tensors)} tensors")
    return [
        Port(tensor.name, array, tensor.quantization.zero_points[0] if tensor.quantization else 0)
        for tensor, array in zip(tensors, arrays, strict=True)
    ]


def named_sizes(path: Path, inputs: list[Port]) -> dict[str, int]:
    """The size that the inputs give each free dimension of an ONNX model."""
    import onnx

    shapes = {port.name: port.values.shape for port in inputs}
    return {
        dimension.dim_param: size
        for port in onnx.load(path, load_external_data=False).graph.input
        for dimension, size in zip(
            port.type.tensor_type.shape.dim, shapes.get(port.name, ()), strict=False
        )
        if dimension.dim_param
    }


def described(path: Path, inputs: list[Array], outputs: list[Array] | None = None) -> ModelFile:
    model, format = load_model(path), FORMATS[path.suffix]
    fed = ports(model.inputs, inputs)
    expected = ports(model.outputs, outputs or [np.empty(0)] * len(model.outputs))
    sizes = isolated(named_sizes, path, fed) if format == "onnx" else {}
    return ModelFile(format, path, fed, expected, named_sizes=sizes)


def judges_answer(file: ModelFile, setting: str = "plain") -> list[Array]:
    try:
        return isolated(workloads.answer_of, JUDGES[file.format], file, setting)
    except UnavailableError as error:
        raise UnavailableError(f"there is no answer to check against: {error}") from None


def expecting(file: ModelFile, answer: list[Array]) -> ModelFile:
    known = [replace(port, values=array) for port, array in zip(file.outputs, answer, strict=False)]
    return replace(file, outputs=known + file.outputs[len(known) :])
