"""The command line of the suite."""

import argparse
import functools
import importlib.metadata
import os
import subprocess
import sys
import time
from pathlib import Path

import pinnace

from suite import given, gpu, library, machine, markdown, output
from suite.cache import BENCH
from suite.catalog import Catalog, Entry
from suite.engines import ENGINES, OURS
from suite.process import UnavailableError
from suite.race import Race, saturating_variants
from suite.results import ModelResult, Results

ROOT = BENCH.parent
PAGE, GPU_PAGE = ROOT / "docs/performance.md", ROOT / "docs/opencl.md"
ROUNDS, TURN_SECONDS, RESTARTS = 6, 0.07, 2
QUICK_ROUNDS, QUICK_TURN_SECONDS, QUICK_RESTARTS = 2, 0.05, 1


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "./dev bench",
        "%(prog)s [PATH ...] [OPTION ...]",
        description="Checks and times Pinnace and its peers, in alternation.",
    )
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="more models, or folders of them")
    add("--threads", nargs="+", type=count, metavar="N", help="default: 1 2")
    add(
        "--only",
        nargs="+",
        metavar="NAME",
        help="the models with one of these in their names, or of these groups: "
        "fp32, int8, transformer, product, given, gpu",
    )
    add("--engines", nargs="+", choices=ENGINES, default=ENGINES, help="Pinnace always runs")
    add("--device", default="", metavar="NAME", help="a part of the OpenCL device's name")
    add("--quick", action="store_true", help=f"{QUICK_ROUNDS} short rounds instead of {ROUNDS}")
    add("--write-docs", action="store_true", help="put the results in docs/")
    for flag, default, meaning in (
        ("--folder", "build/bench", "for the models that it makes, and the results"),
        ("--transformers", "build/bench/transformers", "has the transformers, or gets them"),
        ("--peak", "build/release/bin/pinnace_peak", "the program that measures the peak"),
        ("--library", "build/small/lib/libpinnace.so", "the library whose size to give"),
    ):
        add(flag, type=Path, metavar="PATH", default=ROOT / default, help=f"{meaning} ({default})")
    return parser


def version(engine: str) -> str | None:
    try:
        package = ENGINES[engine].package
        return pinnace.__version__ if engine == OURS else importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def is_named(entry: Entry, word: str) -> bool:
    return word in entry.name or word == entry.group


def race_all(
    race: Race, catalog: Catalog, entries: list[Entry], peak: Path, results: Results
) -> None:
    saturating = functools.cache(lambda: saturating_variants(catalog.probe(), race.engines))
    for entry in entries:
        began = time.monotonic()
        try:
            case = entry.make()
            model = race.run(case, saturating() if case.quantized else set())
        except UnavailableError as error:
            model = ModelResult(entry.name, entry.group, unavailable=str(error))
        results.models.append(model)
        results.machine = machine.with_higher_peaks(results.machine, machine.measure(peak))
        ratios = " ".join(markdown.number(model.ratio(threads)) for threads in race.threads)
        progress = (
            f"{entry.name:36} {model.unavailable or ratios} ({time.monotonic() - began:.0f} s)"
        )
        print(markdown.printable(progress), file=sys.stderr)


def report_on_gpu(args: argparse.Namespace, entries: list[Entry]) -> int:
    try:
        text = gpu.report(entries, args.device, QUICK_ROUNDS if args.quick else ROUNDS)
    except UnavailableError as error:
        print(f"There is no GPU table: {markdown.printable(str(error))}")
        return 0
    except (gpu.WrongAnswerError, pinnace.Error) as error:
        print(f"opencl failed, or answered wrongly: {error}", file=sys.stderr)
        return 1
    print(text)
    if args.write_docs:
        GPU_PAGE.write_text(markdown.replace_marked(GPU_PAGE.read_text("utf-8"), text), "utf-8")
    return 0


def main(argv: list[str] | None = None) -> int:
    """The status is 1 if Pinnace failed on a model or answered wrongly."""
    parser = make_parser()
    args = parser.parse_args(argv)
    for path in args.paths:
        if not path.exists() or not given.find_models([path]):
            parser.error(f"there is no .onnx or .tflite model at {path}")
    if args.write_docs and (
        args.quick or args.only not in (None, ["gpu"]) or set(args.engines) != set(ENGINES)
    ):
        parser.error("--write-docs takes a whole run, or all of --only gpu")
    versions = {name: version(name) for name in ENGINES if name == OURS or name in args.engines}
    engines = [name for name in versions if versions[name]]
    formats = {format for name in engines for format in ENGINES[name].formats}
    catalog = Catalog(args.folder.absolute(), args.transformers.absolute(), formats)
    entries = catalog.entries(args.paths)
    run_gpu = functools.partial(report_on_gpu, args, entries)
    if args.only == ["gpu"]:
        return run_gpu()
    for word in args.only or ():
        if word != "gpu" and not any(is_named(entry, word) for entry in entries):
            parser.error(f"'{word}' is in none of: {', '.join(entry.name for entry in entries)}")
    if args.only:
        entries = [entry for entry in entries if any(is_named(entry, word) for word in args.only)]

    try:
        here = machine.measure(args.peak.absolute())
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"cannot measure the peak: {error}")
    threads = sorted({*(args.threads or (1, min(2, here.cores)))})
    try:
        library_mb = library.stripped_megabytes(args.library.absolute())
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"cannot strip the library: {error}")
    quick = (QUICK_ROUNDS, QUICK_TURN_SECONDS, QUICK_RESTARTS)
    race = Race(engines, threads, *(quick if args.quick else (ROUNDS, TURN_SECONDS, RESTARTS)))
    results = Results(here, versions, threads, race.rounds, library_mb=library_mb)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's own threads would spin beside an engine's.
    race_all(race, catalog, entries, args.peak.absolute(), results)

    output.write_results(results, args.folder)
    print(markdown.report(results, str(args.folder / "results.svg")))
    if any(model.our_faults() for model in results.models):
        print("Pinnace failed on a model, or answered wrongly.", file=sys.stderr)
        return 1
    if args.write_docs:
        output.write_page(results, PAGE)
    return run_gpu() if "gpu" in (args.only or ["gpu"]) else 0
