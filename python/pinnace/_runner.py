"""Runner: runs a Program on arrays."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from mmap import mmap
from numbers import Real
from typing import Any, NoReturn, TypeAlias, cast

from pinnace import _core
from pinnace._arrays import Array, Tensor, input_array, is_tensor, output_array
from pinnace._custom import TakingTurns
from pinnace._errors import ArgumentTypeError, InvalidArgumentError, checked, wrong_type
from pinnace._ports import Ports
from pinnace._program import Program
from pinnace._types import Shape, ShapeLike, TensorInfo, plain_shape, shape_from_plain

Tensors: TypeAlias = Tensor | Sequence[Tensor] | Mapping[str, Tensor]

KEYWORDS = ("out", "timeout", "cancellation")


@dataclass(frozen=True)
class NodeTiming:
    """One step of a run: a node, or several that a backend fused."""

    name: str
    op: str
    backend: str
    kernel: str
    multiply_adds: int
    seconds: float
    layers: list[str]
    bytes: int


class Runner:
    """Runs a Program. It holds the working memory and the model's variables.

    Threads that share a runner take turns. To run at the same time, each needs its own.

    With `share_variables_with`, its variables are that runner's, and the two take turns too. Both
    models must have variables of the same names and types, as the signatures of one file do.
    """

    def __init__(self, program: Program, *, share_variables_with: "Runner | None" = None) -> None:
        model = checked("Runner()", program, Program).model
        sharer = None
        if share_variables_with is not None:
            sharer = checked("share_variables_with", share_variables_with, Runner)._handle
        self._inputs = Ports("input", model.inputs)
        self._outputs = Ports("output", model.outputs)
        self._handle: _core.Runner = _core.Runner(
            program._compiled(),
            self._inputs.names_and_dtypes(),
            self._outputs.names_and_dtypes(),
            sharer,
        )
        # The extension calls these, but does not hold them.
        self._adapters, self._watcher = program._adapters, program._watcher
        if self._adapters or self._watcher:
            self._handle = cast(_core.Runner, TakingTurns(self._handle))

    def run(
        self,
        /,
        *inputs: Tensors,
        out: Tensors | None = None,
        timeout: float | None = None,
        cancellation: _core.Cancellation | None = None,
        **by_name: Tensor,
    ) -> list[Array]:
        """Runs the model, and returns its outputs in the model's order, as new arrays.

        Args:
            inputs: NumPy arrays or DLPack tensors in the model's order, or one list of them, or
                one dict of them by name. Nothing is cast. Their shapes set unknown dimensions.
            out: The caller's own arrays for the outputs, in any of those forms. They must be
                C-contiguous. One may be an input, but may not otherwise overlap one, or another.
            timeout: The seconds after which the run stops, at its next step, with an error.
            cancellation: Lets another thread stop the run in the same way.
            by_name: Inputs by name. One that is named like an argument above needs the dict.
        """
        if timeout is not None or cancellation is not None:
            if is_tensor(timeout) or is_tensor(cancellation):
                self._input_arrays(inputs, by_name)  # It may be an input with the option's name.
            check_stops(timeout, cancellation)
        outputs = self._handle.try_run(inputs, by_name, out, timeout, cancellation)
        if outputs is None:
            arrays = self._input_arrays(inputs, by_name)
            into = None if out is None else self._output_arrays(out)
            outputs = cast(
                list[Array], self._handle.try_run(arrays, {}, into, timeout, cancellation)
            )
        return outputs

    def run_named(self, /, *inputs: Tensors, **keywords: Any) -> dict[str, Array]:
        """As `run`, but returns the outputs by name."""
        names = self._outputs.distinct_names()
        return dict(zip(names, self.run(*inputs, **keywords), strict=True))

    def output_shapes(
        self, input_shapes: Sequence[ShapeLike] | Mapping[str, ShapeLike]
    ) -> list[Shape]:
        """The shapes of the outputs for inputs of these shapes. It also plans for them.

        A dimension that depends on the inputs' elements is None.
        """
        shapes = self._inputs.label(self._inputs.in_order(input_shapes))
        plain = [plain_shape(what, shape) for what, shape, _ in shapes]
        return [shape_from_plain(shape) for shape in self._handle.output_shapes(plain)]

    def time_nodes(self, /, *inputs: Tensors, **by_name: Tensor) -> list[NodeTiming]:
        """Runs the model once, and returns the time of each step in the order in which they ran."""
        steps = self._handle.time_nodes(self._input_arrays(inputs, by_name))
        return [NodeTiming(*step) for step in steps]

    def reset(self) -> None:
        """Returns the model's variables to their initial values."""
        self._handle.reset()

    def import_memory(self, buffer: Array | bytearray | memoryview | mmap) -> None:
        """Lets backends with memory of their own use arrays in `buffer` without copying them.

        The runner holds the buffer from now on.
        """
        if buffer is None or not self._handle.try_import(buffer):
            raise wrong_type("import_memory()", "a writable, C-contiguous buffer", buffer)

    def release_memory(self) -> None:
        """Frees the working memory, on the host and on devices. The variables stay."""
        self._handle.release_memory()

    def acquire_memory(self) -> None:
        """Takes back what was released, which the next run would otherwise do."""
        self._handle.acquire_memory()

    def __copy__(self) -> NoReturn:
        raise ArgumentTypeError("a Runner cannot be copied; make another from its Program")

    def _input_arrays(
        self, inputs: tuple[Tensors, ...], by_name: Mapping[str, Tensor]
    ) -> tuple[Array, ...]:
        if len(inputs) == 1 and not by_name:
            given = tensors_in_order(self._inputs, inputs[0])
        else:
            check_passable_by_keyword(self._inputs.tensors[len(inputs) :])
            given = self._inputs.arrange(inputs, by_name)
        return tuple(input_array(*labelled) for labelled in self._inputs.label(given))

    def _output_arrays(self, out: Tensors) -> list[Array]:
        given = tensors_in_order(self._outputs, out)
        return [output_array(*labelled) for labelled in self._outputs.label(given)]


def check_passable_by_keyword(inputs: Sequence[TensorInfo]) -> None:
    for tensor in inputs:
        if tensor.name in KEYWORDS:
            raise InvalidArgumentError(
                f"input {tensor.name!r} has the name of an option of run(), so pass it by position "
                "or in a dict"
            )


def check_stops(timeout: float | None, cancellation: _core.Cancellation | None) -> None:
    if timeout is not None and not isinstance(timeout, (float, int, Real)):
        raise wrong_type("timeout", "seconds", timeout)
    if timeout is not None and math.isnan(timeout):
        raise InvalidArgumentError("timeout: expected seconds, but got nan")
    if cancellation is not None:
        checked("cancellation", cancellation, _core.Cancellation)


def tensors_in_order(ports: Ports, given: Any) -> list[Any]:
    """Opens a dict or a list of tensors. A list of numbers counts as one tensor, to be refused."""
    is_list = isinstance(given, list | tuple) and (not given or any(map(is_tensor, given)))
    return ports.in_order(given if is_list or isinstance(given, Mapping) else [given])
