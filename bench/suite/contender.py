"""One variant of an engine, and what is found out about it."""

import math
import os
import shutil
from dataclasses import dataclass

from suite import measures
from suite.cases import ModelFile
from suite.process import Process, UnavailableError, isolated
from suite.results import Attempt, Verdict

VariantKey = tuple[str, str, str, str]


@dataclass(frozen=True)
class Variant:
    engine: str
    file: ModelFile
    setting: str

    @property
    def key(self) -> VariantKey:
        """It is the same for every model."""
        return self.engine, self.file.format, self.file.origin, self.setting


def verdict(error: float, tolerance: float, *, saturates: bool) -> Verdict:
    if saturates and math.isfinite(error):
        return "saturating"
    return "exact" if error <= tolerance else "wrong"


def bring_into_page_cache(file: ModelFile) -> None:
    for part in file.parts:
        shutil.copyfile(part, os.devnull)


class Contender:
    """A variant on a count of threads. Its process starts when a turn needs it."""

    def __init__(self, variant: Variant, threads: int, *, saturates: bool = False) -> None:
        self.variant = variant
        self.saturates = saturates
        file = variant.file
        label = ", ".join(filter(None, (file.origin, variant.setting)))
        self.attempt = Attempt(variant.engine, file.format, label, threads)
        self.attempt.cached = file.cache_dir is not None
        self.arguments = (variant.engine, file, threads, variant.setting)
        self.process: Process | None = None

    @property
    def counts(self) -> bool:
        return self.attempt.verdict in ("exact", "saturating")

    def take_turn(self, seconds: float) -> None:
        try:
            process = self.process or self.start()
            if self.counts:
                self.attempt.turns_ms.append(process.call(measures.take_turn, seconds))
        except UnavailableError as error:
            self.fail(error)
        if not self.counts:
            self.close()

    def start(self) -> Process:
        attempt, file = self.attempt, self.variant.file
        bring_into_page_cache(file)
        self.process = Process()
        start = self.process.call(measures.start, *self.arguments)
        attempt.starts_ms.append(start.first_answer_ms)
        attempt.peak_mb = start.peak_bytes / 1e6
        attempt.error = start.error if math.isfinite(start.error) else None
        attempt.verdict = verdict(start.error, file.tolerance, saturates=self.saturates)
        if attempt.verdict == "saturating":
            attempt.reason = "its sums saturate"
        elif attempt.verdict == "wrong":
            attempt.reason = (
                f"its answer is off by {start.error:.2g}, where {file.tolerance:.2g} is allowed"
                if math.isfinite(start.error)
                else "its answer is not finite, or has another size"
            )
        return self.process

    def first_answer_ms(self) -> float:
        """In a process that does no more than that."""
        bring_into_page_cache(self.variant.file)
        return isolated(measures.first_answer_ms, *self.arguments)

    def fail(self, error: UnavailableError) -> None:
        self.attempt.verdict, self.attempt.reason = "failed", str(error)

    def close(self) -> None:
        if self.process:
            self.process.close()
            self.process = None
