"""What an engine's process measures: its start, its memory, and then its timed turns."""

import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from onnx_models.inputs import Array

from suite import engines, workloads
from suite.cases import ModelFile

# Some engines settle on their buffers only in the second run.
FURTHER_RUNS = 2
RESET_PEAK = "5"

_work: Callable[[], object]


@dataclass(frozen=True)
class Start:
    error: float
    first_answer_ms: float
    peak_bytes: int  # Over what was resident before loading.


def resident_bytes(field: str) -> int:
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def timed_start(
    engine: str, file: ModelFile, threads: int, setting: str
) -> tuple[engines.Session, list[Array], float]:
    load, arrays = engines.loader(engine), file.arrays
    begin = time.perf_counter()
    session = load(file, threads, setting)
    answer = session.run(arrays)
    return session, answer, 1e3 * (time.perf_counter() - begin)


def first_answer_ms(engine: str, file: ModelFile, threads: int, setting: str) -> float:
    return timed_start(engine, file, threads, setting)[-1]


def start(engine: str, file: ModelFile, threads: int, setting: str) -> Start:
    """Loads the model for the turns that follow."""
    global _work
    # Neither the imports nor the suite's copy of a decoder's logits are the engine's memory.
    engines.loader(engine)
    logits = np.ones_like(file.outputs[0].values) if file.decodes else np.empty(0)
    Path("/proc/self/clear_refs").write_text(RESET_PEAK)
    before = resident_bytes("VmRSS")

    session, answer, ms = timed_start(engine, file, threads, setting)
    if file.decodes:
        answer = [logits]
        workloads.decode(file, session.run, logits)
    else:
        for _ in range(FURTHER_RUNS):
            session.run(file.arrays)
    peak = resident_bytes("VmHWM") - before

    error = file.error(answer)
    decode = partial(workloads.decode, file, session.run, logits)
    _work = decode if file.decodes else session.repeater()
    return Start(error, ms, peak)


def take_turn(seconds: float) -> float:
    """The median of runs that last this long in all, in milliseconds."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while (begin := time.perf_counter()) < deadline or not times:
        _work()
        times.append(time.perf_counter() - begin)
    # The first run finds the caches as another engine left them.
    return 1e3 * statistics.median(times[1:] or times)
