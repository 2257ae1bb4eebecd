"""A model to race: its files, what to feed each, and how near its answer must be."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from onnx_models.inputs import Array

Group = Literal["fp32", "int8", "transformer", "product", "given"]
Format = Literal["onnx", "tflite", "openvino", "ncnn", "mnn"]

# Sums in another order move the random networks' logits by 1e-5. Half precision has 8192 times
# the rounding error, so an engine that slips into it fails.
FLOAT_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Port:
    name: str
    values: Array  # To feed, or to expect.
    zero_point: int = 0


@dataclass(frozen=True, eq=False)
class ModelFile:
    format: Format
    path: Path
    inputs: list[Port]
    outputs: list[Port]
    tolerance: float = FLOAT_TOLERANCE
    origin: str = ""  # How the file was made, if from another of the case.
    decodes: bool = False  # Then `inputs` is a prompt, and `outputs[0]` the logits of every step.
    forced_tokens: tuple[int, ...] = ()  # A decoder is fed these, and not those that it chooses.
    named_sizes: dict[str, int] = field(default_factory=dict)  # Of ONNX's free dimensions.
    cache_dir: Path | None = None  # Where Pinnace may keep its packed weights.

    @property
    def parts(self) -> list[Path]:
        """The file, and those beside it that may hold its weights."""
        prefix = f"{self.path.stem}."
        beside = self.path.parent.iterdir()
        return [path for path in beside if path.name.startswith(prefix) and path.is_file()]

    @property
    def arrays(self) -> list[Array]:
        return [port.values for port in self.inputs]

    def error(self, answer: list[Array]) -> float:
        """The worst output's distance from what is expected, as a share of that one's length."""
        outputs = self.outputs[:1] if self.decodes else self.outputs
        if [array.size for array in answer] != [port.values.size for port in outputs]:
            return math.inf
        errors = []
        for array, port in zip(answer, outputs, strict=True):
            expected = port.values.ravel().astype(np.float64)
            length = max(float(np.linalg.norm(expected - port.zero_point)), 1e-30)
            errors.append(np.linalg.norm(array.ravel() - expected) / length)
        return float(np.nan_to_num(np.max(errors), nan=math.inf, posinf=math.inf))


@dataclass
class Case:
    name: str
    group: Group
    quantized: bool = False
    files: list[ModelFile] = field(default_factory=list)
    missing: dict[Format, str] = field(default_factory=dict)  # Why there is no file of a format.
    multiply_adds: int | None = None
