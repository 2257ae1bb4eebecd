import pytest
from check_layers import violations

LAYERS = ["base", "graph", "backends/reference", "backends/cpu", "runtime", "c_api"]
FOLDERS = ["include/pinnace", "cli", "cli/common", "src/backends/cpu/kernels"]
FOLDERS += ["adapters/armnn/runtime"]
FOLDERS += [f"src/{name}" for name in LAYERS]


@pytest.mark.parametrize(
    ("folder", "include", "is_allowed"),
    [
        ("src/graph", '"base/a.hpp"', True),
        ("src/graph", "<vector>", True),
        ("src/base", '"graph/a.hpp"', False),
        ("src/base", "<graph/a.hpp>", False),
        ("src/base", '"../graph/a.hpp"', False),
        ("src/runtime", '"backends/cpu/a.hpp"', True),
        ("src/backends/cpu", '"backends/reference/a.hpp"', False),
        ("src/backends/cpu", '"backends/cpu/kernels/a.hpp"', True),
        ("src/backends/cpu/kernels", '"base/a.hpp"', True),
        ("src/backends/cpu/kernels", '"graph/a.hpp"', False),
        ("src/backends/cpu/kernels", '"backends/cpu/a.hpp"', False),
        ("src/c_api", '"pinnace/a.hpp"', True),
        ("src/c_api", '"runtime/a.hpp"', False),
        ("src/unlisted", "<vector>", False),
        ("cli", '"pinnace/a.hpp"', True),
        ("cli", '"a.hpp"', True),
        ("cli", '"base/a.hpp"', False),
        ("cli", '"common/a.hpp"', True),
        ("cli/common", '"../a.hpp"', False),
        ("adapters/armnn/tools", '"a.hpp"', True),
        ("adapters/armnn/tools", '"../../../cli/a.hpp"', False),
        ("adapters/armnn/src", '"a.hpp"', False),
        ("adapters/armnn/src", '"runtime/a.hpp"', True),
        ("adapters/armnn/src", '"graph/a.hpp"', False),
        ("adapters/armnn/tools", '"runtime/a.hpp"', True),
        ("adapters/nnapi", '"runtime/a.hpp"', False),
        ("examples", '"../src/base/a.hpp"', False),
        ("include/pinnace", '"base/a.hpp"', False),
    ],
)
def test_direction(tmp_path, folder, include, is_allowed):
    for name in {*FOLDERS, folder}:
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
    for name in FOLDERS:
        (tmp_path / name / "a.hpp").touch()
    listing = "".join(f"add_subdirectory({layer})\n" for layer in LAYERS)
    (tmp_path / "src/CMakeLists.txt").write_text(listing)
    (tmp_path / folder / "user.cpp").write_text(f"#include {include}\n")

    blamed = [message.split(":")[0] for message in violations(tmp_path)]
    assert blamed == ([] if is_allowed else [f"{folder}/user.cpp"])
