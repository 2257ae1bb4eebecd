"""Times runs with profiling on beside runs with it off, and the steps beside the whole run."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pinnace

ROUNDS = 150
RUNS = 5


def measure(path: Path, threads: int, folder: Path) -> dict[str, float]:
    """The median seconds of a run in each mode. The modes take turns."""
    model = pinnace.Model.load(path)
    runner = pinnace.Runner(pinnace.compile(model, threads=threads))
    inputs = [np.ones([size or 1 for size in each.shape], each.dtype) for each in model.inputs]

    def seconds() -> float:
        runner.run(*inputs)
        start = time.perf_counter()
        for _ in range(RUNS):
            runner.run(*inputs)
        return (time.perf_counter() - start) / RUNS

    times: dict[str, list[float]] = {"off": [], "off again": [], "kept": [], "streamed": []}
    times["steps"] = []
    for _ in range(ROUNDS):
        times["off"].append(seconds())
        with pinnace.Trace():
            times["kept"].append(seconds())
        times["off again"].append(seconds())
        times["steps"].append(sum(step.seconds for step in runner.time_nodes(*inputs)))
        with pinnace.Trace(folder / "trace.json") as trace:
            trace.sample([each.id for each in pinnace.counters()], 0.01)
            times["streamed"].append(seconds())
    return {mode: statistics.median(each) for mode, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    print("| Model | Threads | Off, ms | Off again | Kept | Streamed, with counters | Steps |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for path in parser.parse_args().models:
        for threads in (1, 2):
            with tempfile.TemporaryDirectory() as folder:
                times = measure(path, threads, Path(folder))
            off = times.pop("off")
            ratios = " | ".join(f"{each / off:.3f}" for each in times.values())
            print(f"| {path.stem} | {threads} | {off * 1e3:.2f} | {ratios} |")


if __name__ == "__main__":
    main()
