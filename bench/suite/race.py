"""Checks every engine's answer to a model, and times those that may count in alternation."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from suite import measures
from suite.cases import Case, ModelFile
from suite.contender import Contender, Variant, VariantKey
from suite.engines import ENGINES, OURS
from suite.machine import available_memory
from suite.process import UnavailableError, isolated
from suite.results import Attempt, ModelResult
from suite.starts import repeat_starts

# After one turn, a peer's variant stays in the race if it is this near the peer's best. On a
# shared host one turn alone may be slow by half.
SHORTLIST_MARGIN = 2
# A generous guess at an engine's memory, from the size of the model's files.
MEMORY_PER_FILE_BYTE = 5
MEMORY_PER_PROCESS = 300e6


def variants(case: Case, engines: list[str]) -> Iterator[Variant]:
    for name in engines:
        engine = ENGINES[name]
        settings = engine.settings + (engine.quantized_settings if case.quantized else ())
        for file in case.files:
            if file.format in engine.formats:
                yield from (Variant(name, file, setting) for setting in settings)


def saturating_variants(probe: Case, engines: list[str]) -> set[VariantKey]:
    """Those that answer the probe wrongly. One that cannot run it is judged by models alone."""
    found = set()
    for variant in variants(probe, engines):
        try:
            start = isolated(measures.start, variant.engine, variant.file, 1, variant.setting)
        except UnavailableError:
            continue
        if variant.file.tolerance < start.error < math.inf:
            found.add(variant.key)
    return found


def is_shortlisted(contender: Contender, contenders: list[Contender]) -> bool:
    """Ours is timed in every format. A peer keeps its best, and its best that is exact."""
    attempt = contender.attempt
    return contender.counts and (
        attempt.engine == OURS
        or all(
            attempt.ms <= SHORTLIST_MARGIN * other.attempt.ms
            for other in contenders
            if other.attempt.engine == attempt.engine
            and other.attempt.verdict in ("exact", attempt.verdict)
        )
    )


def memory_needed(file: ModelFile) -> float:
    size = sum(path.stat().st_size for path in file.parts)
    return MEMORY_PER_PROCESS + MEMORY_PER_FILE_BYTE * size


@dataclass(frozen=True)
class Race:
    engines: list[str]
    threads: list[int]
    rounds: int
    turn_seconds: float
    restarts: int

    def run(self, case: Case, saturating: set[VariantKey]) -> ModelResult:
        contenders: list[Contender] = []
        with ExitStack() as cleanup:

            def enter(variant: Variant, threads: int) -> Contender:
                saturates = case.quantized and variant.key in saturating
                contenders.append(Contender(variant, threads, saturates=saturates))
                cleanup.callback(contenders[-1].close)
                self.give_turn(contenders[-1], contenders)
                return contenders[-1]

            first, *others = self.threads
            tried = [enter(variant, first) for variant in variants(case, self.engines)]
            racing = [each for each in tried if is_shortlisted(each, tried)]
            for contender in {*tried} - {*racing}:
                contender.close()
            racing += [enter(each.variant, threads) for threads in others for each in racing]
            for _ in range(self.rounds - 1):
                for contender in racing:
                    if contender.counts:
                        self.give_turn(contender, contenders)
        attempts = [contender.attempt for contender in contenders] + self.without_a_file(case)
        if case.group != "product":
            attempts += repeat_starts(tried, self.restarts)
        return ModelResult(case.name, case.group, case.quantized, case.multiply_adds, "", attempts)

    def give_turn(self, contender: Contender, contenders: list[Contender]) -> None:
        # With little memory, engines load again for each turn, and the rounds still alternate.
        if not contender.process and available_memory() < memory_needed(contender.variant.file):
            for other in contenders:
                other.close()
        contender.take_turn(self.turn_seconds)

    def without_a_file(self, case: Case) -> list[Attempt]:
        return [
            Attempt(engine, format, "conversion", self.threads[0], "failed", reason)
            for engine in self.engines
            for format, reason in case.missing.items()
            if format in ENGINES[engine].formats
        ]
