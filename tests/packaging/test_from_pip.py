"""The wheel, the sdist and the Git repository, each installed in a new virtual environment."""

import os
import sys
import tarfile

import pytest
from packages import (
    LABELS,
    MODEL,
    PICTURE,
    QEMU,
    SDIST,
    VERSION,
    assert_command_works,
    cross_built,
    package,
    run,
    with_ccache,
)
from PIL import Image
from support.command import ROOT, call

pytestmark = pytest.mark.packaging

CLASSIFY = """
import sys, importlib.metadata, numpy, pinnace
pixels = numpy.frombuffer(bytes.fromhex(sys.argv[2]), numpy.uint8).reshape(1, 32, 32, 3)
(scores,) = pinnace.Runner(pinnace.compile(sys.argv[1])).run((pixels ^ 128).view(numpy.int8))
print(scores.argmax(), pinnace.__version__, importlib.metadata.version("pinnace"), pinnace.__file__)
"""

LOAD_DELEGATE = """
import ctypes, pinnace
library = ctypes.CDLL(pinnace.delegate_path())
library.tflite_plugin_create_delegate.restype = ctypes.c_void_p
assert library.tflite_plugin_create_delegate(None, None, ctypes.c_size_t(0), None)
print(pinnace.delegate_path())
"""


def assert_import_works(folder, *python, **variables):
    pixels = Image.open(PICTURE).convert("RGB").resize((32, 32)).tobytes().hex()
    best, *versions, file = run(*python, "-c", CLASSIFY, MODEL, pixels, **variables).split()
    assert LABELS.read_text().split()[int(best)] == "triangle"
    assert versions == [VERSION, VERSION]
    assert file.startswith(str(folder))
    assert run(*python, "-c", LOAD_DELEGATE, **variables).startswith(str(folder))


def pip(folder, python, *words):
    """Runs pip in a new environment, and returns that environment's `bin`."""
    folder.mkdir(exist_ok=True)
    run(python, "-m", "venv", folder / "venv")
    # The compilers, flags and depth of build/release, so that ccache has the library.
    as_release = {
        "CC": os.environ.get("CC", "cc"),
        "CXX": os.environ.get("CXX", "c++"),
        "CMAKE_ARGS": "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
        "SKBUILD_BUILD_DIR": "build/wheel",
        "TMPDIR": folder,
    }
    run(folder / "venv/bin/pip", *words, **as_release, **with_ccache(folder))
    return folder / "venv/bin"


def assert_installs_and_works(folder, python, requirement):
    programs = pip(folder, python, "install", requirement)
    assert_import_works(folder, programs / "python")
    assert_command_works(programs / "pinnace")
    assert_command_works(programs / "python", "-m", "pinnace")


def find_python(version):
    # pyenv's stand-in for a version runs only once that version is chosen.
    words = ["env", f"python{version}", "-c", "import ensurepip, sys; print(sys.executable)"]
    done = call(*words, program=(), env=os.environ | {"PYENV_VERSION": version})
    return done.stdout.strip() or pytest.skip(f"python{version} is not installed")


def test_the_wheel(tmp_path):
    assert_installs_and_works(tmp_path, sys.executable, package("release", "*.whl"))


def test_the_sdist(tmp_path):
    assert_installs_and_works(tmp_path, sys.executable, SDIST)


@pytest.mark.slow
def test_the_latest_commit(tmp_path):
    assert_installs_and_works(tmp_path, sys.executable, f"git+{ROOT.as_uri()}")


@pytest.mark.slow
def test_a_wheel_from_python_3_12_runs_on_3_13(tmp_path):
    builder, user = find_python("3.12"), find_python("3.13")
    pip(tmp_path / "builder", builder, "wheel", "--no-deps", "--wheel-dir", tmp_path, SDIST)
    (wheel,) = tmp_path.glob("pinnace-*-cp312-abi3-*.whl")
    assert_installs_and_works(tmp_path / "user", user, wheel)


@cross_built
def test_the_aarch64_wheel(tmp_path):
    # Debian cannot install its arm64 interpreter beside the native one, only the library in it.
    version = run("/usr/bin/python3", "-c", "import sysconfig as s; print(s.get_python_version())")
    version, python, site = version.strip(), tmp_path / "python", tmp_path / "site"
    (tmp_path / "main.c").write_text(
        "int Py_BytesMain(int, char**); int main(int n, char** v) { return Py_BytesMain(n, v); }"
    )
    run("aarch64-linux-gnu-gcc", tmp_path / "main.c", f"-lpython{version}", "-o", python)

    platforms = [f"--platform=manylinux_2_{minor}_aarch64" for minor in range(17, 36)]
    target = ["--target", site, "--python-version", version, *platforms, "--only-binary=:all:"]
    run(sys.executable, "-m", "pip", "install", *target, package("aarch64", "*.whl"))
    assert_import_works(site, *QEMU, python, PYTHONHOME="/usr", PYTHONPATH=site)
    assert_command_works(*QEMU, site / "bin/pinnace")


def test_the_sdist_leaves_out_tests_and_builds():
    with tarfile.open(SDIST) as sdist:
        tops = {name.split("/")[1] for name in sdist.getnames()}
    assert {"CMakeLists.txt", "LICENSE", "NOTICE"} <= tops
    assert not tops & {"bench", "build", "tests", ".ci", ".git"}
