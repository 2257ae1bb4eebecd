"""Watchers: the caller's Python code that sees the tensors inside a run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias, cast

import numpy as np

from pinnace._arrays import Array
from pinnace._errors import checked, remember_cause, wrong_type
from pinnace._types import PlainType, TensorType, type_fields

PlainWatched: TypeAlias = tuple[PlainType, str, int, int | None, str, int]


@dataclass(frozen=True)
class WatchedTensor(TensorType):
    """A tensor that a run has reached. Every dimension is known.

    `name` is unique within its `graph`, which is 0 but in the bodies of control flow. It is output
    `index` of the node at position `node` in `Program.placement`, which came from the layers
    `node_name`. With a `node` of None, it is input `index` of its graph.
    """

    name: str
    graph: int
    node: int | None
    node_name: str
    index: int


Watcher: TypeAlias = Callable[[WatchedTensor, Array], object]


def checked_watcher(watcher: Watcher | None) -> Watcher | None:
    if not (watcher is None or callable(watcher)):
        raise wrong_type("watcher", "a function", watcher)
    return watcher


def tensor_names(given: str | Iterable[str]) -> tuple[str, ...]:
    if not isinstance(given, Iterable):
        raise wrong_type("watched_tensors", "a list of names", given)
    names = [given] if isinstance(given, str) else given
    return tuple(checked("a watched tensor's name", name, str) for name in names)


class WatchAdapter:
    """A Watcher as the extension calls it. A failure is returned, as its message."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def __call__(self, plain: PlainWatched, elements: bytearray) -> str | None:
        try:
            dtype, shape, quantization = type_fields(plain[0])
            array = np.frombuffer(elements, dtype).reshape(cast(tuple[int, ...], shape))
            self._watcher(WatchedTensor(dtype, shape, quantization, *plain[1:]), array)
        except BaseException as error:
            return remember_cause(error)
        return None
