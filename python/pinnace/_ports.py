"""Matches what a caller gives, by position or by name, to a model's inputs or outputs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from pinnace._errors import InvalidArgumentError, wrong_type
from pinnace._types import TensorInfo, describe

T = TypeVar("T")


class Ports:
    """A model's inputs, or its outputs."""

    def __init__(self, kind: str, tensors: Sequence[TensorInfo]) -> None:
        self.kind = kind
        self.tensors = tensors
        self._name_counts = Counter(tensor.name for tensor in tensors)

    def names_and_dtypes(self) -> tuple[tuple[str | None, ...], tuple[object, ...]]:
        """For the extension, which must not match a name that several tensors share."""
        names = (t.name if self._name_counts[t.name] == 1 else None for t in self.tensors)
        return tuple(names), tuple(t.dtype for t in self.tensors)

    def check_name(self, name: str) -> None:
        """Raises unless exactly one tensor has this name."""
        count = self._name_counts[name]
        if count == 0:
            raise self._error(f"there is no {self.kind} {name!r}")
        if count > 1:
            raise self._error(f"{count} {self.kind}s are named {name!r}, so go by position")

    def distinct_names(self) -> list[str]:
        for name in self._name_counts:
            self.check_name(name)
        return list(self._name_counts)

    def arrange(self, first: Sequence[T], by_name: Mapping[str, T]) -> list[T]:
        """One value for each tensor, in the model's order."""
        for name in by_name:
            self.check_name(name)
        wanted = len(self.tensors)
        if len(first) > wanted or (len(first) < wanted and not by_name):
            plural = "" if wanted == 1 else "s"
            raise self._error(f"expected {wanted} {self.kind}{plural}, but got {len(first)}")
        for position, tensor in enumerate(self.tensors):
            if (position < len(first)) == (tensor.name in by_name):
                fault = "given twice" if tensor.name in by_name else "missing"
                raise self._error(f"{self.kind} {tensor.name!r} is {fault}")
        return [*first, *(by_name[tensor.name] for tensor in self.tensors[len(first) :])]

    def in_order(self, given: Sequence[T] | Mapping[str, T]) -> list[T]:
        if isinstance(given, Mapping):
            return self.arrange((), given)
        if isinstance(given, Sequence):
            return self.arrange(given, {})
        raise wrong_type(f"the {self.kind}s", "a list or a dict", given)

    def label(self, values: Sequence[T]) -> Iterator[tuple[str, T, TensorInfo]]:
        """Each value, with what messages call it and the tensor that it is for."""
        for value, tensor in zip(values, self.tensors, strict=True):
            yield f"{self.kind} {tensor.name!r}", value, tensor

    def _error(self, cause: str) -> InvalidArgumentError:
        listed = (f"{t.name!r} {describe(t.dtype, t.shape)}" for t in self.tensors)
        return InvalidArgumentError(
            f"{cause}; the model's {self.kind}s are: {', '.join(listed) or 'none'}"
        )
