import fcntl
import os
from pathlib import Path

import pytest
from armnn_speed import build_application, install
from support.command import ROOT


def made_once(factory, name, make):
    """The workers of a session share a folder, so that one of them compiles for all."""
    base = factory.getbasetemp()
    path = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(path)
    return path


@pytest.fixture(scope="session")
def libraries(tmp_path_factory):
    """The folder of the installed component's libraries."""
    build = ROOT / "build/release"
    prefix = made_once(tmp_path_factory, "armnn-prefix", lambda path: install(build, path))
    return next(prefix.rglob("libarmnn.so")).parent


@pytest.fixture(scope="session")
def ours(tmp_path_factory, libraries):
    return made_once(tmp_path_factory, "on-ours", lambda path: build_application(path, libraries))


@pytest.fixture(scope="session")
def debian(tmp_path_factory):
    if not Path("/usr/include/armnnTfLiteParser").is_dir():
        pytest.skip("Debian's Arm NN is not installed")
    return made_once(tmp_path_factory, "on-debian", build_application)
