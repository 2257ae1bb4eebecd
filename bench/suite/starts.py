"""Times the way from a file to the first answer again, and ours with its cache of weights."""

import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from suite.contender import Contender
from suite.engines import OURS
from suite.process import UnavailableError
from suite.results import Attempt

# A peer whose start takes this many times the quickest peer's is not started again.
RESTART_MARGIN = 2


def with_filled_cache(plain: Contender, folder: Path) -> Contender:
    """One process fills the cache. The next starts from it, and its answer is checked."""
    file = replace(plain.variant.file, cache_dir=folder)
    with closing(Contender(replace(plain.variant, file=file), plain.attempt.threads)) as cached:
        try:
            cached.first_answer_ms()
            cached.start()
        except UnavailableError as error:
            cached.fail(error)
    return cached


def quickest_of_each_engine(contenders: list[Contender]) -> list[Contender]:
    slowest_first = sorted(contenders, key=lambda each: -each.attempt.start_ms)
    return list({each.attempt.engine: each for each in slowest_first}.values())


def of_leading_engines(contenders: list[Contender]) -> list[Contender]:
    limit = RESTART_MARGIN * min((each.attempt.start_ms for each in contenders), default=0)
    leaders = {each.attempt.engine for each in contenders if each.attempt.start_ms <= limit}
    return [each for each in contenders if each.attempt.engine in leaders]


def restart(contenders: list[Contender]) -> None:
    for contender in contenders:
        try:
            if contender.counts:
                contender.attempt.starts_ms.append(contender.first_answer_ms())
        except UnavailableError as error:
            contender.fail(error)


def repeat_starts(contenders: list[Contender], rounds: int) -> list[Attempt]:
    """Each of the contenders has started once. The result is our attempts with the cache."""
    exact = [each for each in contenders if each.attempt.verdict == "exact"]
    ours = [each for each in exact if each.attempt.engine == OURS]
    peers = [each for each in exact if each.attempt.engine != OURS]
    # The race keeps its processes, so each new one touches memory that a virtual machine's host
    # may have yet to provide. That has made a start four times as slow: no engine drops out on it.
    restart(ours + quickest_of_each_engine(peers))
    with tempfile.TemporaryDirectory() as scratch:
        cached = [with_filled_cache(each, Path(tempfile.mkdtemp(dir=scratch))) for each in ours]
        for _ in range(rounds - 1):
            restart(ours + cached + of_leading_engines(peers))
    return [each.attempt for each in cached]
