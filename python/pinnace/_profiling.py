"""Traces and counters."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from numbers import Real
from typing import Any, cast

from pinnace import _core
from pinnace._errors import InvalidArgumentError, checked, wrong_type
from pinnace._model import FilePath, encode_path

DAY = 24 * 60 * 60


@dataclass(frozen=True)
class CounterInfo:
    """A number that the runtime, a backend or the application keeps.

    It is a total so far if it `is_cumulative`, and otherwise a level. It has a value for each of
    its `cores`, or with 0 a single one.
    """

    category: str
    name: str
    unit: str = ""
    description: str = ""
    is_cumulative: bool = True
    cores: int = 0

    @property
    def id(self) -> str:
        return f"{self.category}/{self.name}"


def count_of(what: str, given: int) -> int:
    if not 0 <= checked(what, given, int) < 2**32:
        raise InvalidArgumentError(f"{what} is {given}, and must be from 0 to {2**32 - 1}")
    return given


def number_of(what: str, given: float) -> float:
    if not isinstance(cast(object, given), Real):
        raise wrong_type(what, "a number", given)
    return float(given)


class Counter:
    """A counter of the application's, which is registered for as long as it lives."""

    def __init__(
        self,
        category: str,
        name: str,
        *,
        unit: str = "",
        description: str = "",
        is_cumulative: bool = True,
        cores: int = 0,
    ) -> None:
        self.info = CounterInfo(
            checked("category", category, str),
            checked("name", name, str),
            checked("unit", unit, str),
            checked("description", description, str),
            bool(is_cumulative),
            count_of("cores", cores),
        )
        self._handle = _core.Counter(astuple(self.info))

    def add(self, amount: float = 1, *, core: int = 0) -> None:
        self._handle.add(number_of("the amount", amount), count_of("core", core))

    def set(self, value: float, *, core: int = 0) -> None:
        self._handle.set(number_of("the value", value), count_of("core", core))


def counters() -> list[CounterInfo]:
    """All that are registered now. A plugin's are while a program uses it."""
    return [CounterInfo(*plain) for plain in _core.counters()]


def read_counter(counter_id: str) -> list[float]:
    """The values that a counter has now."""
    return _core.read_counter(checked("the counter's id", counter_id, str))


class Trace:
    """A timeline of all that Pinnace does in this process, from now until it stops.

    With a `stream`, events are written to that file or pipe as they come, and not kept. Past
    `most_events` that are kept or waiting, they are only counted. A `with` block stops it.
    """

    def __init__(self, stream: FilePath | None = None, *, most_events: int = 1_000_000) -> None:
        path = b"" if stream is None else encode_path(stream)
        if stream is not None and not path:
            raise InvalidArgumentError("the path to stream to is empty")
        self._handle = _core.Trace(cast(Any, path), count_of("most_events", most_events))

    def sample(self, counter_ids: str | Iterable[str], period: float) -> None:
        """Samples these counters every `period` seconds, in place of any others. 0 ends that."""
        if isinstance(counter_ids, str) or not isinstance(counter_ids, Iterable):
            counter_ids = [counter_ids]
        ids = [checked("a counter's id", each, str) for each in counter_ids]
        if not 0 <= number_of("the period", period) <= DAY:
            raise InvalidArgumentError(f"the period is {period} seconds, and not from 0 to a day")
        self._handle.sample(ids, max(round(period * 1e6), int(period > 0)))

    def stop(self) -> None:
        """Ends the trace and its stream. Raises if the stream could not be written."""
        self._handle.stop()

    def events(self) -> list[dict[str, Any]]:
        """Those that it keeps, as Chrome's trace format has them."""
        return cast(list[dict[str, Any]], json.loads(self._handle.json()))

    def save(self, path: FilePath) -> None:
        """Writes them as JSON, which Perfetto opens."""
        self._handle.save(cast(Any, encode_path(path)))

    def __enter__(self) -> "Trace":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __del__(self) -> None:
        # The handle's own end would keep the GIL, which the reader of a pipe may need.
        with suppress(Exception):
            self.stop()


@contextmanager
def trace_event(name: str) -> Iterator[None]:
    """Puts a `with` block on the timeline, if profiling is on."""
    checked("the event's name", name, str)
    start = time.monotonic_ns()
    try:
        yield
    finally:
        _core.add_trace_event(name, start, time.monotonic_ns())
