"""Resident memory stays flat, in a process of its own."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.command import python_environment

pytestmark = pytest.mark.unsanitized

# The C library's heap and the system's huge pages move it by about a megabyte.
SLACK = 4 << 20


@pytest.mark.parametrize(
    ("work", "count"),
    [
        ("loads", 1_000),
        ("runs", 100_000),
        ("shapes", 1_000),
        pytest.param("loads", 10_000, marks=pytest.mark.slow),
        pytest.param("runs", 1_000_000, marks=pytest.mark.slow),
        pytest.param("shapes", 10_000, marks=pytest.mark.slow),
    ],
)
def test_it_does_not_grow(work, count):
    words = [sys.executable, Path(__file__).with_name("cycles.py"), work, str(count)]
    sizes = [
        float(word) for word in subprocess.check_output(words, env=python_environment()).split()
    ]
    assert len(sizes) == 5
    assert max(sizes) - sizes[0] < SLACK
