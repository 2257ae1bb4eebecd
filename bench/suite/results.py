"""What a run of the suite found, and the ratios that follow from it."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from suite.cases import Format, Group
from suite.engines import OURS
from suite.machine import Machine

Verdict = Literal["exact", "saturating", "wrong", "failed"]


@dataclass
class Attempt:
    """One engine on one file, with one setting and count of threads."""

    engine: str
    format: Format
    variant: str
    threads: int
    verdict: Verdict = "failed"
    reason: str = ""
    error: float | None = None
    turns_ms: list[float] = field(default_factory=list)
    starts_ms: list[float] = field(default_factory=list)  # From the file to the first answer.
    peak_mb: float | None = None  # What loading and running added to the resident set.
    cached: bool = False  # It started from our cache of packed weights, and took no turns.

    @property
    def start_ms(self) -> float:
        return min(self.starts_ms)

    @property
    def ms(self) -> float:
        """Whatever else runs on the machine only ever adds time."""
        return min(self.turns_ms)


@dataclass(frozen=True)
class Cost:
    """Something other than speed of which less is better."""

    title: str
    of: Callable[[Attempt], float | None]
    cached: bool = False  # Then ours is with the cache. A peer's never is.
    ours_over_theirs: bool = False


def first_answer_ms(attempt: Attempt) -> float | None:
    return min(attempt.starts_ms, default=None)


START = Cost("File to first answer: the quickest peer's time over ours", first_answer_ms)
CACHED_START = Cost("The same, with our weight cache", first_answer_ms, cached=True)
MEMORY = Cost(
    "Peak memory: ours over the smallest peer's", lambda each: each.peak_mb, ours_over_theirs=True
)
COSTS = {"first_answer": START, "cached_first_answer": CACHED_START, "peak_memory": MEMORY}


@dataclass
class ModelResult:
    name: str
    group: Group
    quantized: bool = False
    multiply_adds: int | None = None
    unavailable: str = ""
    attempts: list[Attempt] = field(default_factory=list)

    def best_ms(
        self, engine: str, threads: int, *, exact: bool = True, format: Format | None = None
    ) -> float | None:
        times = [
            attempt.ms
            for attempt in self.attempts
            if (attempt.engine, attempt.threads) == (engine, threads)
            and format in (None, attempt.format)
            and attempt.verdict in (("exact",) if exact else ("exact", "saturating"))
            and attempt.turns_ms
        ]
        return min(times, default=None)

    def ratio(self, threads: int, *, exact: bool = True) -> float | None:
        """The fastest peer's time over ours."""
        peers = {attempt.engine for attempt in self.attempts} - {OURS}
        times = [ms for peer in peers if (ms := self.best_ms(peer, threads, exact=exact))]
        ours = self.best_ms(OURS, threads)
        return min(times) / ours if times and ours else None

    def least(self, cost: Cost, engine: str, threads: int) -> float | None:
        figures = (
            cost.of(attempt)
            for attempt in self.attempts
            if (attempt.engine, attempt.threads, attempt.verdict) == (engine, threads, "exact")
            and attempt.cached == (cost.cached and engine == OURS)
        )
        return min(filter(None, figures), default=None)

    def cost_ratio(self, cost: Cost, threads: int) -> float | None:
        peers = {attempt.engine for attempt in self.attempts} - {OURS}
        theirs = [figure for peer in peers if (figure := self.least(cost, peer, threads))]
        if not (theirs and (ours := self.least(cost, OURS, threads))):
            return None
        return ours / min(theirs) if cost.ours_over_theirs else min(theirs) / ours

    def against_one_thread(self, threads: int) -> float | None:
        one, many = self.best_ms(OURS, 1), self.best_ms(OURS, threads)
        return many / one if one and many else None

    def share_of_peak(self, threads: int, machine: Machine) -> float | None:
        ms = self.best_ms(OURS, threads)
        peak = machine.peaks.get("int8" if self.quantized else "fp32")
        if not (ms and peak and self.multiply_adds):
            return None
        return self.multiply_adds / (ms * 1e6 * peak.gmacs_per_second * threads)

    def our_faults(self) -> list[Attempt]:
        return [each for each in self.attempts if each.engine == OURS and each.verdict != "exact"]


@dataclass(frozen=True)
class Mean:
    title: str
    group: Group
    exact: bool = True


MEANS = (
    Mean("Convolutional, fp32", "fp32"),
    Mean("Convolutional, int8, against exact peers", "int8"),
    Mean("Convolutional, int8, against all peers", "int8", exact=False),
    Mean("Transformers", "transformer"),
    Mean("Given models", "given"),
)


@dataclass
class Results:
    machine: Machine
    versions: dict[str, str | None]  # Of each chosen engine. None if it is not installed.
    threads: list[int]
    rounds: int
    models: list[ModelResult] = field(default_factory=list)
    library_mb: float | None = None  # None if there is no such file.

    def ratios(self, mean: Mean, threads: int) -> list[float]:
        models = (model for model in self.models if model.group == mean.group)
        return [ratio for model in models if (ratio := model.ratio(threads, exact=mean.exact))]

    def geometric_mean(self, mean: Mean, threads: int) -> float | None:
        ratios = self.ratios(mean, threads)
        return statistics.geometric_mean(ratios) if ratios else None

    def whole_models(self) -> list[ModelResult]:
        return [model for model in self.models if model.group != "product"]

    def cost_ratios(self, cost: Cost) -> list[float]:
        """Starts are repeated only on the first count of threads."""
        ratios = (model.cost_ratio(cost, self.threads[0]) for model in self.whole_models())
        return [ratio for ratio in ratios if ratio]

    def mean_cost_ratio(self, cost: Cost) -> float | None:
        ratios = self.cost_ratios(cost)
        return statistics.geometric_mean(ratios) if ratios else None

    def worst_ratio(self, threads: int) -> tuple[float, str] | None:
        ratios = ((model.ratio(threads), model.name) for model in self.whole_models())
        return min(((ratio, name) for ratio, name in ratios if ratio), default=None)

    def worst_against_one_thread(self, threads: int) -> tuple[float, str] | None:
        shares = ((model.against_one_thread(threads), model.name) for model in self.whole_models())
        return max(((share, name) for share, name in shares if share), default=None)
