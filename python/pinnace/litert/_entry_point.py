"""Gives a model LiteRT's life cycle: resize, allocate, fill the buffers, invoke."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

import pinnace
from pinnace.litert._delegate import Settings
from pinnace.litert._file import Shape


class Runners:
    """Makes the runners of one interpreter, which share the model's variables."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sharer: pinnace.Runner | None = None

    def make(self, model: pinnace.Model) -> pinnace.Runner:
        settings = self._settings
        program = pinnace.compile(
            model,
            backends=settings.backends,
            threads=settings.threads,
            strict=settings.strict,
            reduced_precision=settings.reduced_precision,
            backend_options=settings.backend_options,
        )
        try:
            self._sharer = pinnace.Runner(program, share_variables_with=self._sharer)
        except pinnace.Error as error:
            if error.code != pinnace.ErrorCode.invalid_argument:
                raise
            return pinnace.Runner(program)  # A resize has given a variable another shape.
        return self._sharer


class EntryPoint:
    """The main subgraph or a signature, with its inputs and outputs known by tensor index."""

    def __init__(
        self,
        model: pinnace.Model,
        inputs: list[int],
        outputs: list[int],
        runners: Runners,
        has_variable_tensors: bool,
    ) -> None:
        self.inputs = inputs
        self.outputs = outputs
        # An output has its shape here once it has been allocated, or else computed.
        self.shapes: dict[int, Shape] = {
            index: cast(Shape, info.default_shape)
            for index, info in zip(inputs, model.inputs, strict=True)
        }
        self.buffers: dict[int, NDArray[Any]] = {}
        self._model = model
        self._runners = runners
        self._has_variable_tensors = has_variable_tensors
        self._runner: pinnace.Runner | None = None
        self._compiled_shapes: list[tuple[int | None, ...]] = []
        self._arguments: tuple[tuple[NDArray[Any], ...], list[NDArray[Any]] | None] | None = None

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
        is_resized = self._runner is not None
        try:
            output_shapes = self._runner_for(shapes).output_shapes(shapes)
            inputs = _zeros(self._model.inputs, shapes)
            outputs = _zeros(self._model.outputs, output_shapes)
        except (pinnace.Error, MemoryError) as error:
            raise RuntimeError(f"cannot allocate for inputs of {shapes}: {error}") from error
        if is_resized and self._has_variable_tensors:
            self.reset()  # As LiteRT does. It keeps resource variables.
        self.buffers.update(zip(self.inputs, inputs, strict=True))
        self._keep(outputs)
        is_foreseen = all(None not in shape for shape in output_shapes)
        self._arguments = tuple(inputs), outputs if is_foreseen else None

    def invoke(self) -> None:
        if self._runner is None or self._arguments is None:
            raise RuntimeError("call allocate_tensors() before invoke(), and again after a resize")
        inputs, outputs = self._arguments
        try:
            results = self._runner.run(*inputs, out=outputs)
        except pinnace.Error as error:
            raise RuntimeError(str(error)) from error
        if outputs is None:
            self._keep(results)

    def reset(self) -> None:
        if self._runner is not None:
            self._runner.reset()

    def _keep(self, outputs: list[NDArray[Any]]) -> None:
        """A buffer is replaced only if its shape changes, so that views of it stay live."""
        for index, array in zip(self.outputs, outputs, strict=True):
            if index in self.inputs:  # A tensor that is both must stay the one that is read.
                continue
            if index in self.buffers and self.buffers[index].shape == array.shape:
                self.buffers[index][...] = array
            else:
                self.buffers[index], self.shapes[index] = array, array.shape

    def _runner_for(self, shapes: list[Shape]) -> pinnace.Runner:
        declared = [info.shape for info in self._model.inputs]
        wanted = [_keeping_unknowns(*pair) for pair in zip(declared, shapes, strict=True)]
        if self._runner is None or wanted != self._compiled_shapes:
            model = self._model if wanted == declared else self._model.with_input_shapes(wanted)
            self._runner, self._compiled_shapes = self._runners.make(model), wanted
        return self._runner


def _keeping_unknowns(declared: Sequence[int | None], shape: Shape) -> tuple[int | None, ...]:
    """`shape` with the dimensions that the file leaves open still open, for later resizes."""
    if len(declared) != len(shape):
        return shape
    return tuple(None if old is None else new for old, new in zip(declared, shape, strict=True))


def _zeros(
    infos: Sequence[pinnace.TensorInfo], shapes: Sequence[Sequence[int | None]]
) -> list[NDArray[Any]]:
    """A size that only a run can tell is 1 until then, as converters declare it."""
    return [
        np.zeros([1 if size is None else size for size in shape], info.dtype)
        for info, shape in zip(infos, shapes, strict=True)
    ]
