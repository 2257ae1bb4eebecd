"""Adds up the line counts of the sanitized tests, and fails if too few lines were reached."""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"


def count_lines(binary: Path, counts: list[Path], merged: Path) -> dict[Path, tuple[int, int]]:
    """For each source file of `binary`, the lines that were reached and all that could be."""
    subprocess.run(["llvm-profdata-19", "merge", "--sparse", "-o", merged, *counts], check=True)
    export = ["llvm-cov-19", "export", "--summary-only", f"--instr-profile={merged}"]
    report = json.loads(subprocess.check_output([*export, binary]))
    summaries = {Path(each["filename"]): each["summary"] for each in report["data"][0]["files"]}
    return {
        path: (summary["lines"]["covered"], summary["lines"]["count"])
        for path, summary in summaries.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with lines/*.profraw")
    parser.add_argument("--least", type=float, default=90, help="percent of the lines in src/")
    args = parser.parse_args()

    reached: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    counts = sorted((args.build / "lines").glob("*.profraw"))
    files = count_lines(args.build / "lib/libpinnace.so", counts, args.build / "lines.profdata")
    for path, (covered, count) in files.items():
        if not path.is_relative_to(SOURCES):
            continue
        folder = str(path.parent.relative_to(SOURCES))
        reached[folder] += covered
        lines[folder] += count
    print("| Folder | Lines | Reached |\n|---|--:|--:|")
    for folder in sorted(lines):
        print(f"| {folder} | {lines[folder]:,} | {reached[folder] / lines[folder]:.1%} |")
    share = reached.total() / lines.total()
    print(f"| All | {lines.total():,} | {share:.1%} |")
    return int(100 * share < args.least)


if __name__ == "__main__":
    raise SystemExit(main())
