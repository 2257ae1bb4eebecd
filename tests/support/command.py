"""Calls the pinnace command, and finds the files that tests give it."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PINNACE = Path(os.environ.get("PINNACE", ROOT / "build/release/bin/pinnace")).absolute()
BUILD = PINNACE.parents[1]
PLUGINS = BUILD / "examples/backend/plugins"
SHAPES = ROOT / "examples/shapes"
SHARED = ROOT.parent / "shared"
VISION = SHARED / "models/vision"

needs_shared = pytest.mark.skipif(not VISION.is_dir(), reason="../shared/models is absent")


def python_environment():
    """For another Python that is to import what this one can."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


def with_files_of_at_most(size):
    """Options for `call`. A build that counts its lines would have no room for them."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"LLVM_PROFILE_FILE": os.devnull},
    }


def call(*words, program=(PINNACE,), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600} | options
    return subprocess.run([*program, *map(str, words)], encoding="utf-8", check=False, **options)


def output_of(*words, **options):
    done = call(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def json_of(*words, **options):
    return json.loads(output_of(*words, "--json", **options))


def error_of(*words, status=1, **options):
    """The message of a call that must fail cleanly."""
    done = call(*words, **options)
    assert done.returncode == status, done.stderr
    assert not done.stdout
    assert done.stderr.splitlines()[-1].startswith("pinnace: error: ")
    return done.stderr


def run_to_arrays(folder, *words, **options):
    output_of("run", *words, "--output-dir", folder, **options)
    count = len(list(folder.glob("output_*.npy")))
    return [np.load(folder / f"output_{i}.npy") for i in range(count)]


def input_flags(folder, *arrays):
    flags = []
    for i, array in enumerate(arrays):
        np.save(folder / f"input_{i}.npy", array)
        flags += ["--input", folder / f"input_{i}.npy"]
    return flags
