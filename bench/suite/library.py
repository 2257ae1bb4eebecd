"""The size of the library as an application would ship it."""

import subprocess
import tempfile
from pathlib import Path


def stripped_megabytes(library: Path) -> float | None:
    if not library.exists():
        return None
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, library.name)
        subprocess.run(["strip", "-o", copy, library], check=True)
        return copy.stat().st_size / 1e6
