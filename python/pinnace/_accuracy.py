"""AccuracyTally: how often a classifier is right."""

from __future__ import annotations

from collections.abc import Sequence, Set
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np

from pinnace import _core
from pinnace._arrays import Array, Tensor, as_array, is_tensor
from pinnace._errors import ArgumentTypeError, InvalidArgumentError, checked, wrong_type
from pinnace._types import describe, integer

Truth: TypeAlias = int | Tensor | Set[int]
State: TypeAlias = tuple[int, int, list[tuple[int, int, int, int]]]


class ClassResult(NamedTuple):
    """A class's samples, those that were right, and how often it ranked first for any sample."""

    samples: int
    hits: int
    predictions: int


class Confusion(NamedTuple):
    """How many samples of the class `truth` were taken for another."""

    truth: int
    predicted: int
    samples: int


class AccuracyTally:
    """Counts how often a classifier is right. It pickles, so other processes' tallies can merge.

    Classes rank by falling score, and those of equal score by rising index. A sample with NaN among
    its scores has no ranking, and is wrong for every k.
    """

    def __init__(self, classes: int) -> None:
        self._handle = _core.AccuracyTally(whole("classes", classes))

    def add(self, scores: Tensor, truth: Truth) -> None:
        """Counts a sample. `scores` has one number for each class, in any shape.

        Where `truth` is a set of classes, any is right, and the sample counts under the lowest.
        """
        self._handle.add(real_scores(scores), true_classes(truth))

    def add_batch(self, scores: Tensor, truths: Sequence[Truth] | Tensor) -> None:
        """Counts a sample for each row of `scores`. After an error, none of them is counted."""
        rows = real_scores(scores)
        each = truths if isinstance(truths, Sequence) else as_array("truths", truths).tolist()
        if not isinstance(each, Sequence):
            raise wrong_type("truths", "a class for each sample", truths)
        if rows.ndim < 2 or len(rows) != len(each):
            raise InvalidArgumentError(
                f"expected a row of scores for each of {len(each)} truths, but got {rows.shape}"
            )
        batch = AccuracyTally(self.classes)
        for row, truth in zip(rows, each, strict=True):
            batch.add(row, truth)
        self.merge(batch)

    def skip(self, count: int = 1) -> None:
        """Notes samples that could not be scored. They are part of no other figure."""
        self._handle.skip(whole("count", count))

    def merge(self, other: AccuracyTally) -> None:
        """Adds all that `other` has counted. It must have as many classes."""
        self._handle.merge(checked("other", other, AccuracyTally)._handle)

    @property
    def classes(self) -> int:
        return self._handle.classes()

    @property
    def samples(self) -> int:
        return self._handle.samples()

    @property
    def skipped(self) -> int:
        return self._handle.skipped()

    @property
    def nan_samples(self) -> int:
        """Those of the samples that had a NaN score."""
        return self._handle.nan_samples()

    def hits(self, k: int = 1) -> int:
        """The samples whose truth was among the top `k`."""
        return self._handle.hits(whole("k", k))

    def accuracy(self, k: int = 1) -> float:
        """Their share of the samples, from 0 to 1, or NaN if there are no samples."""
        return self._handle.accuracy(whole("k", k))

    def interval(self, k: int = 1, confidence: float = 0.95) -> tuple[float, float]:
        """Wilson's score interval around that share."""
        if not isinstance(confidence, Real):
            raise wrong_type("confidence", "a number", confidence)
        return self._handle.interval(whole("k", k), float(confidence))

    def per_class(self, k: int = 1) -> list[ClassResult]:
        """A result for each class, in which a hit is within the top `k`."""
        return [ClassResult(*plain) for plain in self._handle.per_class(whole("k", k))]

    def confusions(self) -> list[Confusion]:
        """Each pair of a truth and a wrong first class, the commonest first."""
        return [Confusion(*plain) for plain in self._handle.confusions()]

    def __repr__(self) -> str:
        return f"<pinnace.AccuracyTally: {self.hits()} of {self.samples} right>"

    def __getstate__(self) -> State:
        return self.classes, self.skipped, self._handle.outcomes()

    def __setstate__(self, state: State) -> None:
        classes, skipped, outcomes = state
        self._handle = _core.AccuracyTally(classes)
        self._handle.skip(skipped)
        for outcome in outcomes:
            self._handle.add_outcome(*outcome)


def whole(what: str, given: object) -> int:
    return integer(what, given, np.uint32)


def real_scores(scores: object) -> Array:
    array = as_array("scores", scores)
    if not np.can_cast(array.dtype, np.float64):
        got = describe(array.dtype, array.shape)
        raise ArgumentTypeError(f"scores: expected real numbers, but got {got}")
    return np.asarray(array, np.float64, order="C")


def true_classes(truth: object) -> list[int]:
    """Only a set gives several, so that a one-hot vector cannot pass for classes 0 and 1."""
    if isinstance(truth, Set):
        return sorted(whole("truth", each) for each in truth)
    is_scalar_tensor = is_tensor(truth) and as_array("truth", truth).ndim == 0
    return [whole("truth", as_array("truth", truth).item() if is_scalar_tensor else truth)]
