"""Custom operators: the caller's Python code for what Pinnace lacks."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np

from pinnace._arrays import Array, Tensor, input_array, is_tensor
from pinnace._errors import InvalidArgumentError, checked, remember_cause, wrong_type
from pinnace._types import PlainType, ShapeLike, TensorType, plain_shape, type_fields

PlainNode: TypeAlias = tuple[str, bytes, Sequence[PlainType], Sequence[PlainType]]
Run: TypeAlias = Callable[..., Tensor | Sequence[Tensor] | None]


@dataclass(frozen=True)
class CustomNode:
    """One use of a custom operator in a model.

    `name` is that of the layer, and `options` are as the model stores them. `outputs` are as
    declared for `output_shapes`, and have known shapes for `run`.
    """

    name: str
    options: bytes
    inputs: tuple[TensorType, ...]
    outputs: tuple[TensorType, ...]


@dataclass(frozen=True)
class CustomOperator:
    """The caller's code for an operator that Pinnace lacks.

    Args:
        run: Takes a CustomNode and then an array for each input. It returns an array, a list of
            them, or None if there is no output. Nothing is cast.
        output_shapes: Takes a CustomNode, and returns a list with the shape of each output. It may
            be left out if the model declares every dimension.
    """

    run: Run
    output_shapes: Callable[[CustomNode], Iterable[ShapeLike]] | None = None

    def __post_init__(self) -> None:
        if not callable(self.run):
            raise wrong_type("a custom operator", "a function", self.run)
        if not (self.output_shapes is None or callable(self.output_shapes)):
            raise wrong_type("output_shapes", "a function", self.output_shapes)


def as_custom_operators(given: Mapping[str, CustomOperator | Run]) -> dict[str, CustomOperator]:
    if not isinstance(given, Mapping):
        raise wrong_type("custom_operators", "a dict", given)
    return {
        checked("a custom operator's name", name, str): (
            code if isinstance(code, CustomOperator) else CustomOperator(code)
        )
        for name, code in given.items()
    }


class Adapter:
    """A CustomOperator as the extension calls it. A failure is returned, as its message."""

    def __init__(self, code: CustomOperator) -> None:
        self._code = code
        self.gives_shapes = code.output_shapes is not None

    def run(self, plain: PlainNode, elements: list[bytearray]) -> list[Array] | str:
        try:
            node = node_from_plain(plain)
            inputs = [
                np.frombuffer(data, wanted.dtype).reshape(cast(tuple[int, ...], wanted.shape))
                for data, wanted in zip(elements, node.inputs, strict=True)
            ]
            return checked_results(node, self._code.run(node, *inputs))
        except BaseException as error:
            return remember_cause(error)

    def output_shapes(self, plain: PlainNode) -> list[list[int]] | str:
        try:
            shapes = cast(Callable[..., Any], self._code.output_shapes)(node_from_plain(plain))
            return [plain_shape(f"output {i}", shape) for i, shape in enumerate(shapes)]
        except BaseException as error:
            return remember_cause(error)


def node_from_plain(plain: PlainNode) -> CustomNode:
    name, options, *types = plain
    inputs, outputs = (tuple(TensorType(*type_fields(one)) for one in side) for side in types)
    return CustomNode(name, options, inputs, outputs)


def checked_results(node: CustomNode, returned: object) -> list[Array]:
    results = [] if returned is None else [returned] if is_tensor(returned) else returned
    if not isinstance(results, list | tuple):
        raise wrong_type("the result", "an array or a list of arrays", returned)
    if len(results) != len(node.outputs):
        raise InvalidArgumentError(f"expected {len(node.outputs)} outputs, but got {len(results)}")
    return [checked_result(i, results[i], want) for i, want in enumerate(node.outputs)]


def checked_result(index: int, result: Any, want: TensorType) -> Array:
    if want.shape == () and (shape := np.shape(result)):
        raise InvalidArgumentError(
            f"output {index} has the shape {list(shape)}, but the model declares no shape for it, "
            "which makes it a scalar. The model must declare at least its rank"
        )
    return input_array(f"output {index}", result, want)


class TakingTurns:
    """Wraps the handle of a runner that calls Python code, so that threads wait for it out here.

    A fork holds the GIL while it waits for each thread that is inside the extension. One that was
    queued in there, behind a custom operator that needs the GIL, would never come out.
    """

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self._turn = threading.Lock()
        self._user: tuple[int, int] | None = None  # The process and thread that have the turn.

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._call(getattr(self._handle, method), arguments)

    def _call(self, method: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        caller, user = (os.getpid(), threading.get_ident()), self._user
        if user == caller:
            raise InvalidArgumentError(
                "a custom operator or a watcher cannot use the runner that is running it"
            )
        if user is not None and user[0] != caller[0]:
            raise InvalidArgumentError("the runner was in use as the process forked; make another")
        with self._turn:
            try:
                self._user = caller
                return method(*arguments)
            finally:
                self._user = None
