"""A damaged model ends in a result or an Error: no signal, no hang, and under 2 GiB."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.command import SHARED, needs_shared, python_environment

pytestmark = pytest.mark.unsanitized


@needs_shared
@pytest.mark.parametrize("count", [500, pytest.param(10_000, marks=pytest.mark.slow)])
def test_corrupted_models_do_no_harm(count):
    script = Path(__file__).with_name("corruptions.py")
    words = [sys.executable, script, SHARED / "models", "0", str(count)]
    done = subprocess.run(words, env=python_environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
