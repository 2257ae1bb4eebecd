"""Runs the fuzz targets, and fails if one finds anything. docs/fuzzing.md says more."""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from line_coverage import count_lines

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "build/sanitize/bin"
WORK = ROOT / "build/fuzz"
SHORT_SEEDS = 400
BOUNDS = ["-timeout=10", "-malloc_limit_mb=512", "-rss_limit_mb=2048"]
KEEP_GOING = ["-fork=1", "-keep_seed=1", "-ignore_crashes=1", "-ignore_timeouts=1"]


@dataclass(frozen=True)
class Target:
    code: tuple[str, ...]  # How the paths of its own source files start.
    short_runs: int
    most_bytes: int = 12288
    flags: tuple[str, ...] = ()


TARGETS = {
    "tflite": Target(("src/formats/tflite/",), 2500),
    "onnx": Target(("src/formats/onnx/",), 2500),
    "armnn": Target(("src/formats/armnn/",), 2500),
    "pinnace": Target(("src/formats/native/", "src/graph/", "src/ops/"), 2500),
    "graphs": Target(("src/backends/cpu/", "src/passes/"), 400, 1024),
    "npy": Target(("cli/common/npy.", "cli/common/flat_arrays."), 10000, 1024),
    "labels": Target(
        tuple(f"cli/common/{name}." for name in ("labels", "class_map", "data_set", "exif")),
        5000,
        1024,
        ("-close_fd_mask=2",),  # The readers print warnings.
    ),
    "cache": Target(
        (
            "src/backend_api/blob_cache.",
            "src/backends/opencl/tuning_record.",
            "src/backends/plugin/partition_cache.",
        ),
        200,
        1024,
    ),
}


def make_seeds() -> None:
    """Each script writes a folder of seeds for each of its targets."""
    folders = (ROOT / name for name in ("build/release/python", "tests", "bench"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    for script in sorted(Path(__file__).parent.glob("seeds_*.py")):
        stamp = WORK / "seeds" / f"{script.stem}.done"
        if not stamp.exists() or stamp.stat().st_mtime < script.stat().st_mtime:
            stamp.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run([sys.executable, script, stamp.parent], env=environment, check=True)
            stamp.touch()


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def short_form(name: str, scratch: Path) -> list[str]:
    """A fixed number of runs from a fixed sample of the seeds, whatever earlier runs have found."""
    corpus = emptied(scratch / "corpus")
    seeds = sorted((WORK / "seeds" / name).glob("*"))
    for seed in random.Random(0).sample(seeds, min(len(seeds), SHORT_SEEDS)):
        shutil.copy(seed, corpus)
    return ["-seed=1", "-reload=0", f"-runs={TARGETS[name].short_runs}", str(corpus)]


def long_form(name: str, seconds: int) -> list[str]:
    folders = [WORK / "corpus" / name, WORK / "seeds" / name]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return [f"-max_total_time={seconds}", *map(str, folders)]


def share_of_lines(name: str, program: Path, scratch: Path) -> str:
    counts = [path for path in scratch.glob("*.profraw") if path.stat().st_size]
    if not counts:  # A program that crashes writes none.
        return "-"
    files = count_lines(program, counts, scratch / "lines.profdata")
    starts = tuple(f"{ROOT}/{start}" for start in TARGETS[name].code)
    own = [pair for path, pair in files.items() if str(path).startswith(starts)]
    reached, lines = map(sum, zip(*own, strict=True))
    return f"{reached / lines:.1%} of {lines:,}"


def fuzz(name: str, seconds: int | None, keep_going: bool) -> tuple[str, bool]:
    """Returns the target's row of the table, and whether it is clean."""
    scratch = emptied(WORK / "last-run" / name)
    findings = emptied(scratch / "findings")
    # A copy, since the line counts are of no use once the program has been built anew.
    program = Path(shutil.copy(PROGRAMS / f"fuzz_{name}", scratch))
    flags = [*BOUNDS, f"-max_len={TARGETS[name].most_bytes}", f"-artifact_prefix={findings}/"]
    flags += TARGETS[name].flags
    flags += KEEP_GOING if keep_going else ["-print_funcs=0"]  # Naming functions is slow.
    flags += short_form(name, scratch) if seconds is None else long_form(name, seconds)
    environment = os.environ | {"LLVM_PROFILE_FILE": f"{scratch}/%m.profraw"}
    environment.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    with (scratch / "log").open("w") as log:
        status = subprocess.run([program, *flags], stdout=log, stderr=log, env=environment)
    output = (scratch / "log").read_text(errors="replace")

    found = [Path(shutil.copy(path, WORK / "findings" / name)) for path in findings.iterdir()]
    is_clean = status.returncode == 0 and not found
    if not is_clean:
        print(output[-6000:], *(f"{name} found {path}" for path in found), sep="\n", flush=True)
    progress = [(0, 0), *re.findall(r"^#(\d+)\W.*?cov: (\d+)", output, re.M)][-1]
    runs, edges = (f"{int(number):,}" for number in progress)
    lines = share_of_lines(name, program, scratch)
    return f"| `{name}` | {runs} | {edges} | {lines} | {len(found)} |", is_clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=int, default=60, help="how long each target runs")
    length.add_argument("--short", action="store_true", help="the same few runs each time, for CI")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--keep-going", action="store_true", help="collect many findings")
    args = parser.parse_args()
    if unknown := set(args.targets) - TARGETS.keys():
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    if args.jobs < 1 or args.seconds < 1:
        parser.error("--jobs and --seconds must be at least 1")
    names = list(dict.fromkeys(args.targets or TARGETS))
    if missing := [name for name in names if not (PROGRAMS / f"fuzz_{name}").exists()]:
        parser.error(f"{', '.join(missing)}: not built; ./dev fuzz builds the targets")

    make_seeds()
    for name in names:
        (WORK / "findings" / name).mkdir(parents=True, exist_ok=True)
    seconds = None if args.short else args.seconds
    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(lambda name: fuzz(name, seconds, args.keep_going), names))
    print("| Target | Executions | Edges | Lines of its own code | Findings |")
    print("|---|---:|---:|---:|---:|", *(row for row, _ in results), sep="\n")
    return 0 if all(is_clean for _, is_clean in results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
