"""Runs clang-tidy in parallel, once on each source file of a build."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("patterns", nargs="*", help="check only the paths that match one of these")
    args = parser.parse_args()

    # Kernels are compiled once per instruction set. The last has the most code behind its #ifs.
    commands = json.loads((args.build / "compile_commands.json").read_text())
    last_of_each = {command["file"]: command for command in commands}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(last_of_each.values())))
        # The compiler's warnings are GCC's to give; Clang's differ.
        flags = ["-quiet", "-extra-arg=-w", "-p", folder]
        return subprocess.call(["run-clang-tidy-19", *flags, *args.patterns])


if __name__ == "__main__":
    raise SystemExit(main())
