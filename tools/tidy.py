"""Runs clang-tidy in parallel, once on each source file of a build that has changed."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = dict[str, str]

# Release 19 also goes through every system header, and takes four times as long.
TIDY = "clang-tidy-22"
GCC_ONLY = re.compile(r" -f(no-)?reorder-blocks\S*")  # Clang refuses these flags.
CONFIG = Path(__file__).parents[1] / ".clang-tidy"


def fingerprint(command: Command) -> str:
    """Of all that a verdict depends on: the checks, the flags, and every file that is read."""
    words = shlex.split(command["command"])
    output = words.index("-o")
    rule = subprocess.check_output(
        [*words[:output], *words[output + 2 :], "-M"], cwd=command["directory"], text=True
    )
    digest = hashlib.sha256(CONFIG.read_bytes() + (TIDY + command["command"]).encode())
    for name in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(Path(command["directory"], name).read_bytes())
    return digest.hexdigest()


def is_clean(command: Command, database: str, passes: Path) -> bool:
    record = passes / fingerprint(command)
    if record.exists():
        return True
    # The compiler's warnings are GCC's to give; Clang's differ.
    tidy = [TIDY, "-quiet", "-extra-arg=-w", "-p", database, command["file"]]
    done = subprocess.run(tidy, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
        return False
    record.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("pattern", nargs="?", default="", help="check only the paths that match")
    args = parser.parse_args()

    # Kernels are compiled once per instruction set. The last has the most code behind its #ifs.
    listed = json.loads((args.build / "compile_commands.json").read_text())
    last_of_each = {command["file"]: command for command in listed}
    commands = [command for file, command in last_of_each.items() if re.search(args.pattern, file)]
    passes = args.build / "tidy-passes"
    passes.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(GCC_ONLY.sub("", json.dumps(commands)))
        verdicts = list(pool.map(lambda command: is_clean(command, database, passes), commands))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    raise SystemExit(main())
