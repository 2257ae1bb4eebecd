"""The files of the component `armnn`."""

from pathlib import Path

import pytest
from support.command import ROOT, output_of

pytestmark = pytest.mark.unsanitized

DEBIAN = Path("/usr/include")
# These serve Arm NN's own loader of backends, and its profiling packets.
LEFT_OUT = {
    "armnn/backends/DynamicBackend.hpp",
    "armnn/profiling/ILocalPacketHandler.hpp",
    "armnn/profiling/IProfilingGuidGenerator.hpp",
    "armnn/profiling/ISendTimelinePacket.hpp",
}


def headers_in(folder):
    return {str(path.relative_to(folder)) for path in folder.glob("armnn*/**/*.hpp")}


def cmake(*words):
    return output_of(*words, program=["cmake"])


@pytest.mark.usefixtures("debian")
def test_it_has_debians_header_paths(libraries):
    assert headers_in(DEBIAN) - headers_in(libraries.parent / "include") <= LEFT_OUT


def test_a_cmake_project_finds_it_and_includes_every_header(libraries, tmp_path):
    includes = sorted(headers_in(libraries.parent / "include"))
    (tmp_path / "main.cpp").write_text(
        "".join(f"#include <{header}>\n" for header in includes)
        + """int main() {
            armnnOnnxParser::IOnnxParser::Create();
            const armnnUtils::TContainer halves = std::vector<armnn::Half>{armnn::Half(2049)};
            mapbox::util::apply_visitor([](auto& all) { std::cout << all[0] << ' '; }, halves);
            std::cout << armnn::GetVersion();
        }"""
    )
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(Client CXX)
        set(CMAKE_CXX_STANDARD 14)
        set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
        find_package(Armnn REQUIRED)
        add_executable(client main.cpp)
        target_compile_options(client PRIVATE -Wall -Wextra -Wpedantic -Werror)
        target_link_libraries(client Armnn::Armnn Armnn::armnnOnnxParser Armnn::armnnUtils)
    """)
    cmake("-GNinja", "-S", tmp_path, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={libraries.parent}")
    cmake("--build", tmp_path)
    assert output_of(program=[tmp_path / "client"]) == "2048 33.1.0"


def test_the_library_exports_only_arm_nns_names(libraries):
    symbols = output_of("-D", "--defined-only", libraries / "libarmnn.so", program=["nm"])
    names = [line.split()[-1] for line in symbols.splitlines()]
    assert any("Optimize" in name for name in names)
    assert [name for name in names if "armnn" not in name and "3arm4pipe" not in name] == []


def test_a_plain_install_leaves_it_out():
    script = (ROOT / "build/release/adapters/armnn/cmake_install.cmake").read_text()
    assert 'CMAKE_INSTALL_COMPONENT STREQUAL "armnn")' in script
    assert '"armnn" OR NOT CMAKE_INSTALL_COMPONENT' not in script
