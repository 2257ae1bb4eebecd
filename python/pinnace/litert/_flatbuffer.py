"""Reads fields from a FlatBuffer that has already passed a verifier."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Table(NamedTuple):
    """The table at a position in `data`. Formats are those of `struct`, which NumPy shares."""

    data: memoryview
    position: int

    @classmethod
    def root(cls, data: memoryview) -> Table:
        return cls(data, struct.unpack_from("<I", data)[0])

    def integer(self, field: int, format: str) -> int:
        position = self._locate(field)
        return 0 if position is None else self._read(format, position)

    def vector(self, field: int, format: str) -> NDArray[Any]:
        """A read-only view, which is empty if the field is absent."""
        start, length = self._extent(field)
        return np.frombuffer(self.data, f"<{format}", length, start)

    def text(self, field: int) -> str:
        return self.vector(field, "B").tobytes().decode(errors="backslashreplace")

    def table(self, field: int) -> Table | None:
        position = self._locate(field)
        return None if position is None else Table(self.data, self._follow(position))

    def length(self, field: int) -> int:
        return self._extent(field)[1]

    def table_at(self, field: int, index: int) -> Table:
        """An element of a vector of tables. The caller has checked `index` against `length`."""
        return Table(self.data, self._follow(self._extent(field)[0] + 4 * index))

    def tables(self, field: int) -> list[Table]:
        return [self.table_at(field, index) for index in range(self.length(field))]

    def _read(self, format: str, position: int) -> int:
        return int(struct.unpack_from(f"<{format}", self.data, position)[0])

    def _follow(self, position: int) -> int:
        return position + self._read("I", position)

    def _locate(self, field: int) -> int | None:
        # A vtable holds its own size, the table's, and then each field's offset or 0.
        vtable = self.position - self._read("i", self.position)
        entry = 4 + 2 * field
        offset = self._read("H", vtable + entry) if entry < self._read("H", vtable) else 0
        return self.position + offset if offset else None

    def _extent(self, field: int) -> tuple[int, int]:
        position = self._locate(field)
        if position is None:
            return 0, 0
        header = self._follow(position)
        return header + 4, self._read("I", header)
