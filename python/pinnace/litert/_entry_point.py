"""Gives a model LiteRT's life cycle: resize, allocate, fill the buffers, invoke."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

import pinnace
from pinnace.litert._delegate import Settings
from pinnace.litert._file import Shape


class EntryPoint:
    """The main subgraph or a signature, with its inputs and outputs known by tensor index."""

    def __init__(
        self, model: pinnace.Model, inputs: list[int], outputs: list[int], settings: Settings
    ) -> None:
        self.inputs = inputs
        self.outputs = outputs
        # An output has its shape here once it has been allocated.
        self.shapes: dict[int, Shape] = {
            index: cast(Shape, info.default_shape)
            for index, info in zip(inputs, model.inputs, strict=True)
        }
        self.buffers: dict[int, NDArray[Any]] = {}
        self._model = model
        self._settings = settings
        self._runner: pinnace.Runner | None = None
        self._compiled_shapes: list[tuple[int | None, ...]] = []
        self._arguments: tuple[tuple[NDArray[Any], ...], list[NDArray[Any]]] | None = None

    def resize(self, index: int, shape: Shape) -> None:
        if shape != self.shapes[index]:
            self.shapes[index] = shape
            self.buffers.clear()
            self._arguments = None

    def allocate(self) -> None:
        """Does nothing unless an input was resized, so that buffers and state are kept."""
        if self._arguments is not None:
            return
        shapes = [self.shapes[index] for index in self.inputs]
        try:
            output_shapes = self._runner_for(shapes).output_shapes(shapes)
            inputs = _zeros(self._model.inputs, shapes)
            outputs = _zeros(self._model.outputs, output_shapes)
        except (pinnace.Error, MemoryError) as error:
            raise RuntimeError(f"cannot allocate for inputs of {shapes}: {error}") from error
        # The inputs come last, as a tensor that is both must stay the one that is read.
        self.buffers.update(zip(self.outputs + self.inputs, outputs + inputs, strict=True))
        self.shapes.update(zip(self.outputs, output_shapes, strict=True))
        self._arguments = tuple(inputs), outputs

    def invoke(self) -> None:
        if self._runner is None or self._arguments is None:
            raise RuntimeError("call allocate_tensors() before invoke(), and again after a resize")
        inputs, outputs = self._arguments
        try:
            self._runner.run(*inputs, out=outputs)
        except pinnace.Error as error:
            raise RuntimeError(str(error)) from error

    def reset(self) -> None:
        if self._runner is not None:
            self._runner.reset()

    def _runner_for(self, shapes: list[Shape]) -> pinnace.Runner:
        declared = [info.shape for info in self._model.inputs]
        wanted = [_keeping_unknowns(*pair) for pair in zip(declared, shapes, strict=True)]
        if self._runner is None or wanted != self._compiled_shapes:
            program = pinnace.compile(
                self._model if wanted == declared else self._model.with_input_shapes(wanted),
                backends=self._settings.backends,
                threads=self._settings.threads,
                strict=self._settings.strict,
            )
            self._runner, self._compiled_shapes = pinnace.Runner(program), wanted
        return self._runner


def _keeping_unknowns(declared: Sequence[int | None], shape: Shape) -> tuple[int | None, ...]:
    """`shape` with the dimensions that the file leaves open still open, for later resizes."""
    if len(declared) != len(shape):
        return shape
    return tuple(None if old is None else new for old, new in zip(declared, shape, strict=True))


def _zeros(infos: Sequence[pinnace.TensorInfo], shapes: Sequence[Shape]) -> list[NDArray[Any]]:
    return [np.zeros(shape, info.dtype) for info, shape in zip(infos, shapes, strict=True)]
