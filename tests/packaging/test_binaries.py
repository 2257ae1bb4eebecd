"""What the packaged binaries need of a system, against what docs/install.md promises."""

import re
import zipfile

import pytest
from packages import on_each_preset, package, run, unpack

pytestmark = pytest.mark.packaging

RUNTIMES = re.compile(r"libc\.so\.6|libm\.so\.6|libstdc\+\+\.so\.6|libgcc_s\.so\.1|ld-linux-.*")
# glibc 2.35, and the libstdc++ and libgcc of GCC 12.
NEWEST = {"GLIBC": "2.35", "GLIBCXX": "3.4.30", "CXXABI": "1.3.13", "GCC": "12.0.0"}


def numbers(version):
    return [int(part) for part in version.split(".")]


def assert_need_little(folder, count):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    assert len(binaries) == count
    for binary in binaries:
        dynamic = run("readelf", "--dynamic", binary)
        assert not re.search("RPATH|RUNPATH", dynamic)
        libraries = re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)
        assert "libc.so.6" in libraries
        assert all(map(RUNTIMES.fullmatch, libraries)), f"{binary.name} needs {libraries}"

        needs = re.findall(r"Name: (\w+)_(\S+) +Flags", run("readelf", "--version-info", binary))
        assert needs
        for name, version in needs:
            assert numbers(version) <= numbers(NEWEST[name]), f"{binary.name}: {name}_{version}"


@on_each_preset
def test_the_library_and_the_command(tmp_path, preset):
    assert_need_little(unpack(package(preset, "*-linux-*.tar.gz"), tmp_path), count=4)


@on_each_preset
def test_the_wheel(tmp_path, preset):
    wheel = package(preset, "*.whl")
    assert numbers(re.search(r"manylinux_(\d+_\d+)", wheel.name)[1].replace("_", ".")) <= [2, 35]
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    assert_need_little(tmp_path, count=3)
