"""C and C++ programs outside the tree, against the installed package and against the sources."""

import json
import shlex
import shutil

import pytest
from packages import (
    PROJECTS,
    SDIST,
    VERSION,
    assert_command_works,
    assert_example_works,
    emulator,
    on_each_preset,
    package,
    run,
    unpack,
    with_ccache,
)
from support.command import ROOT, call

pytestmark = pytest.mark.packaging

on_each_language = pytest.mark.parametrize("language", ["C", "CXX"])


def install(prefix, *flags):
    run("cmake", "--install", ROOT / "build/release", "--prefix", prefix, *flags)
    return prefix


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved afterwards."""
    folder = tmp_path_factory.mktemp("prefix")
    return install(folder / "first").rename(folder / "second place")


def copy_examples(folder, compiler):
    """For each language, the files that make its classifier, copied out of the tree."""
    for part in ("c", "cpp", "support"):
        shutil.copytree(ROOT / "examples" / part, folder, dirs_exist_ok=True)
    run(compiler, "-c", "support.c", "-I/usr/include/stb", cwd=folder)
    return {
        "C": [folder / "classify.c", folder / "support.o"],
        "CXX": [folder / "classify.cpp", folder / "support.o"],
    }


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return copy_examples(tmp_path_factory.mktemp("examples"), "cc")


def cmake_list(paths):
    return ";".join(map(str, paths))


def configure(project, build, **settings):
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    return ["cmake", "-G", "Ninja", "-S", PROJECTS / project, "-B", build, *flags]


def pkg_config(prefix, *flags):
    (file,) = prefix.rglob("pinnace.pc")
    return shlex.split(run("pkg-config", *flags, "pinnace", PKG_CONFIG_LIBDIR=file.parent))


def test_the_command_works_from_any_prefix(prefix):
    assert_command_works(prefix / "bin/pinnace")


def test_no_installed_text_names_a_folder_of_the_build(prefix):
    folders = ["-e", ROOT, "-e", prefix.parent]
    assert call("-rIlF", *folders, prefix, program=["grep"]).stdout == ""


def test_the_components_divide_the_files(prefix, tmp_path):
    runtime, development, command, delegate, nnapi = (
        files_in(install(tmp_path / name, "--component", name))
        for name in ("runtime", "development", "command", "delegate", "nnapi")
    )
    assert sorted([*runtime, *development, *command, *delegate, *nnapi]) == sorted(files_in(prefix))
    assert nnapi == {"lib/libpinnace_nnapi.so"}
    assert command == {"bin/pinnace"}
    assert [file.rpartition("/")[2] for file in delegate] == ["libpinnace_delegate.so"]
    names = {file.rpartition("/")[2] for file in runtime}
    assert names == {"libpinnace.so.0", f"libpinnace.so.{VERSION}", "LICENSE", "NOTICE"}


@on_each_language
def test_find_package(prefix, sources, tmp_path, language):
    settings = {"LANGUAGE": language, "SOURCES": cmake_list(sources[language]), "VERSION": VERSION}
    run(*configure("installed", tmp_path, CMAKE_PREFIX_PATH=prefix, **settings))
    run("cmake", "--build", tmp_path)
    for name, is_shared in (("with_pinnace", True), ("with_pinnace_static", False)):
        assert_example_works(tmp_path / name)
        assert ("[libpinnace.so.0]" in run("readelf", "-d", tmp_path / name)) == is_shared


def test_a_vendor_builds_a_plugin_and_tests_with_the_kit(tmp_path):
    prefix = install(tmp_path / "prefix")
    sample = shutil.copytree(ROOT / "examples/backend", tmp_path / "sample")
    for project, build in ((sample, tmp_path / "plugin"), ("vendor", tmp_path / "tests")):
        run(*configure(project, build, CMAKE_PREFIX_PATH=prefix))
        run("cmake", "--build", build)
    assert "CMAKE_CXX_COMPILER:" not in (tmp_path / "plugin/CMakeCache.txt").read_text()
    (library,) = prefix.rglob("libpinnace.so")
    shutil.copytree(tmp_path / "plugin/plugins", library.parent / "pinnace-backends")
    assert "Binary add" in run(prefix / "bin/pinnace", "conform", "sample", cwd=tmp_path)
    assert run(tmp_path / "tests/vendor_test") == "10 sample"


def test_find_package_refuses_a_later_version(prefix, tmp_path):
    words = configure("installed", tmp_path, CMAKE_PREFIX_PATH=prefix, LANGUAGE="C", VERSION=99)
    done = call(*words, program=())
    assert done.returncode != 0
    assert f"version: {VERSION}" in done.stderr


@on_each_language
@pytest.mark.parametrize("linking", [[], ["--static"]], ids=["shared", "static"])
def test_pkg_config(prefix, sources, tmp_path, language, linking):
    assert pkg_config(prefix, "--modversion") == [VERSION]
    compiler = {"C": ["cc", "-std=c99"], "CXX": ["c++", "-std=c++20"]}[language]
    flags = pkg_config(prefix, "--cflags", "--libs", *linking)
    run(*compiler, *linking, *sources[language], *flags, "-lm", "-o", tmp_path / "classify")
    (library,) = prefix.rglob("libpinnace.so")
    assert_example_works(tmp_path / "classify", LD_LIBRARY_PATH="" if linking else library.parent)


@on_each_preset
def test_the_tarball(tmp_path, preset):
    prefix = unpack(package(preset, "*-linux-*.tar.gz"), tmp_path / "prefix")
    assert_command_works(*emulator(preset), prefix / "bin/pinnace")

    compiler = "aarch64-linux-gnu-gcc" if preset == "aarch64" else "cc"
    files, program = copy_examples(tmp_path, compiler)["C"], tmp_path / "classify"
    run(compiler, *files, *pkg_config(prefix, "--cflags", "--libs"), "-lm", "-o", program)
    assert_example_works(*emulator(preset), program, LD_LIBRARY_PATH=prefix / "lib")

    client = ROOT / "tests/packaging/nnapi_client.c"
    run(compiler, client, "-L", prefix / "lib", "-lpinnace_nnapi", "-o", program)
    assert run(*emulator(preset), program, LD_LIBRARY_PATH=prefix / "lib") == "11 0 33\n"


@on_each_preset
def test_the_deb(tmp_path, prefix, preset):
    deb = package(preset, "*.deb")
    run("dpkg-deb", "--raw-extract", deb, tmp_path)
    assert files_in(tmp_path / "usr") == files_in(prefix)
    assert_command_works(*emulator(preset), tmp_path / "usr/bin/pinnace")

    def field(name):
        return run("dpkg-deb", "--field", deb, name).strip()

    native = run("dpkg", "--print-architecture").strip()
    assert field("Architecture") == ("arm64" if preset == "aarch64" else native)
    assert field("Version") == VERSION
    depends = [each.split()[:2] for each in field("Depends").split(",")]
    assert depends == [["libc6", "(>="], ["libgcc-s1", "(>="], ["libstdc++6", "(>="]]
    assert (tmp_path / "DEBIAN/triggers").read_text() == "activate-noawait ldconfig\n"


@pytest.mark.slow  # With other flags, ccache has none of its objects.
@pytest.mark.parametrize("way", ["FetchContent", "add_subdirectory"])
def test_as_part_of_another_project(sources, tmp_path, way):
    build = tmp_path / "build"
    settings = {f"{language}_SOURCES": cmake_list(files) for language, files in sources.items()}
    if way == "FetchContent":
        settings["ARCHIVE"] = SDIST
    else:
        settings["FOLDER"] = unpack(SDIST, build / "_deps/pinnace-src")
    words = configure("parent", build, CMAKE_EXPORT_COMPILE_COMMANDS="ON", **settings)
    run(*words, **with_ccache(tmp_path))
    run("cmake", "--build", build, **with_ccache(tmp_path))
    assert_example_works(build / "in_c")
    assert_example_works(build / "in_cpp")

    commands = json.loads((build / "compile_commands.json").read_text())
    assert not any("-Werror" in each["command"] for each in commands)
    parents = [each["command"].split() for each in commands if "classify" in each["file"]]
    options = {word for words in parents for word in words if word.startswith("-")}
    assert options == {f"-I{build}/_deps/pinnace-src/include", "-std=gnu++20", "-o", "-c"}
    assert "Total Tests: 0" in run("ctest", "-N", cwd=build)
    assert not list(build.rglob("CPack*"))
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert files_in(tmp_path / "prefix") == {"bin/in_c"}


def test_a_plain_build_is_optimized_and_has_no_tests(tmp_path):
    run("cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", cwd=unpack(SDIST, tmp_path))
    commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
    assert {" -O2 -DNDEBUG " in each["command"] for each in commands} == {True}
    assert "gtest" not in (tmp_path / "build/CMakeCache.txt").read_text().lower()
