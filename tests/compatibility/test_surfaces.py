"""No exported symbol, flag or Python name goes, and none comes unnoticed."""

import pytest
import surfaces
from support.command import PINNACE

pytestmark = pytest.mark.unsanitized

GONE = """These have gone or changed, which breaks the programs that use them. Keep them, as
docs/compatibility.md describes. If no release had one, delete its line from {file}."""
NEW = """These are new. If every later release is to keep them, add them to {file} with
  PYTHONPATH=build/release/python build/venv/bin/python tools/surfaces.py build/release"""


@pytest.mark.parametrize("surface", surfaces.SURFACES)
def test_it_is_as_listed(surface):
    found, listed = set(surfaces.SURFACES[surface](PINNACE.parents[1])), surfaces.listed(surface)
    file = f"tests/compatibility/surfaces/{surface}.txt"
    complaints = [
        "\n    ".join([advice.format(file=file), *sorted(entries)])
        for advice, entries in ((GONE, listed - found), (NEW, found - listed))
        if entries
    ]
    if complaints:
        pytest.fail("\n".join(complaints), pytrace=False)
