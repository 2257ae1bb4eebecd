"""Program: a model placed on backends and compiled."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from pinnace import _core
from pinnace._backends import BackendSettings, Folders, OptionValue, backend_settings
from pinnace._custom import Adapter, CustomOperator, Run, as_custom_operators
from pinnace._errors import ArgumentTypeError, checked, wrong_type
from pinnace._model import Content, FilePath, Model, as_model
from pinnace._types import integer
from pinnace._watching import WatchAdapter, Watcher, checked_watcher, tensor_names

Attribute: TypeAlias = bool | int | float | str | list[int]

MOST_THREADS = 256


@dataclass(frozen=True)
class Refusal:
    """Why a backend does not run a node."""

    backend: str
    reason: str


@dataclass(frozen=True)
class NodePlacement:
    """Where a node runs, and why the backends before that one refused it.

    `model_outputs` has, for each of the node's results, its position among the model's outputs, or
    None.
    """

    name: str
    op: str
    backend: str
    refusals: tuple[Refusal, ...]
    attributes: dict[str, Attribute]
    model_outputs: tuple[int | None, ...]


@dataclass(frozen=True)
class Edge:
    """A tensor that passes between backends. `transfer` is "direct", "exported" or "copied"."""

    tensor: str
    source: str
    target: str
    transfer: str


class Options(NamedTuple):
    """Pickles hold this by its name and positions, so a new field goes last, with a default."""

    backends: tuple[str, ...]
    threads: int
    strict: bool
    optimize: bool
    custom_operators: dict[str, CustomOperator]
    reduced_precision: bool = False
    settings: BackendSettings = BackendSettings((), {}, {}, None)
    watcher: Watcher | None = None
    watched_tensors: tuple[str, ...] = ()


class Program:
    """A compiled model, which `pinnace.compile` makes. Any number of threads may share it.

    It pickles as its model and options. The unpickled copy is compiled when it is first used.
    """

    def __init__(self, model: Model, options: Options) -> None:
        if not isinstance(options, Options):
            raise ArgumentTypeError("make a Program with pinnace.compile")
        self._model = model
        self._options = options
        self._adapters: dict[str, object] = {
            name: Adapter(code) for name, code in options.custom_operators.items()
        }
        self._watcher = None if options.watcher is None else WatchAdapter(options.watcher)
        self._handle: _core.Program | None = None

    @property
    def model(self) -> Model:
        """The model that was compiled."""
        return self._model

    def placement(self) -> list[NodePlacement]:
        """The nodes that are left after optimization, in the model's order."""
        return [
            NodePlacement(
                name, op, backend, tuple(Refusal(*r) for r in refusals), dict(settings), (*outputs,)
            )
            for name, op, backend, refusals, settings, outputs in self._compiled().placement()
        ]

    def edges(self) -> list[Edge]:
        """The edges between backends, and those to and from "runtime" that are not direct."""
        return [Edge(*plain) for plain in self._compiled().edges()]

    def notices(self) -> list[str]:
        """What has gone wrong so far at no cost but time, such as a backend that is unavailable."""
        return self._compiled().notices()

    def _compiled(self) -> _core.Program:
        if self._handle is None:
            options = self._options
            self._handle = _core.compile(
                self._model._handle,
                options.backends,
                options.threads,
                options.strict,
                options.optimize,
                options.reduced_precision,
                self._adapters,
                cast(Any, options.settings),  # The extension takes bytes for any string.
                self._watcher,
                options.watched_tensors,
            )
        return self._handle

    def __reduce__(self) -> tuple[type[Program], tuple[Model, Options]]:
        return Program, (self._model, self._options)

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._options._asdict().items())
        return f"<pinnace.Program of {self._model!r}, {options}>"


def compile(
    model: Model | FilePath | Content,
    *,
    backends: str | Iterable[str] = ("cpu",),
    threads: int = 0,
    strict: bool = False,
    optimize: bool = True,
    reduced_precision: bool = False,
    custom_operators: Mapping[str, CustomOperator | Run] | None = None,
    plugin_dirs: Folders = (),
    backend_options: Mapping[str, Mapping[str, OptionValue]] | None = None,
    backend_hints: Mapping[str, str] | None = None,
    cache_dir: FilePath | None = None,
    watcher: Watcher | None = None,
    watched_tensors: str | Iterable[str] = (),
) -> Program:
    """Compiles a model, the file at a path, or a file's bytes.

    Args:
        backends: Each node goes to the first of these that accepts it, or else to "reference".
        threads: The most threads for one run. 0 means the fast cores that the process may use.
        strict: Makes a node that no listed backend accepts an error.
        optimize: With this off, backends get the graph as it was imported.
        reduced_precision: Lets backends multiply float32 in 16 bits where that is faster.
        custom_operators: The code for the model's custom operators, by name. A function stands for
            a CustomOperator that has only `run`.
        plugin_dirs: Folders to look in first for backend plugins.
        backend_options: By backend, its own options.
        backend_hints: By the name of a layer, the listed backend to try first for it.
        cache_dir: Where backends keep what they compile. The default is "pinnace" in the user's
            cache folder, and "" keeps nothing.
        watcher: Is called with a WatchedTensor and a copy of its elements each time that a run
            makes one. A backend cannot fuse across a tensor that is watched.
        watched_tensors: The names of those that `watcher` sees. With none, it sees all but the
            constants.
    """
    if not isinstance(backends, Iterable):
        raise wrong_type("backends", "a list of names", backends)
    names = [backends] if isinstance(backends, str) else backends
    options = Options(
        tuple(checked("a backend's name", name, str) for name in names),
        integer("threads", threads, np.uint32),
        bool(strict),
        bool(optimize),
        {} if custom_operators is None else as_custom_operators(custom_operators),
        bool(reduced_precision),
        backend_settings(plugin_dirs, backend_options, backend_hints, cache_dir),
        checked_watcher(watcher),
        tensor_names(watched_tensors),
    )
    program = Program(as_model(model), options)
    program._compiled()
    return program
