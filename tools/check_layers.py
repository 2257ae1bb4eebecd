"""Checks that every #include points down the layers, in the order that src/CMakeLists.txt gives."""

import re
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include"
KERNELS = "src/backends/cpu/kernels"
C_API = "src/c_api"
WRITING = "src/writing"
COMMON = "cli/common"
ARMNN = "adapters/armnn"
ARMNN_TOOLS = "adapters/armnn/tools"
CLIENTS = ("adapters", "cli", "examples", "python", "testkit")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)')


def allowed_includes(root: Path) -> dict[str, set[str]]:
    """For each folder, those that it may include besides itself."""
    listing = (root / "src/CMakeLists.txt").read_text()
    layers = [f"src/{name}" for name in re.findall(r"^add_subdirectory\((.+)\)", listing, re.M)]
    allowed = {PUBLIC: set(), KERNELS: {PUBLIC, "src/base"}} | {name: {PUBLIC} for name in CLIENTS}
    allowed |= {COMMON: {PUBLIC}, "cli": {PUBLIC, COMMON}}
    allowed |= {ARMNN: {PUBLIC}, ARMNN_TOOLS: {PUBLIC, COMMON, ARMNN}}
    for position, layer in enumerate(layers):
        allowed[layer] = {PUBLIC, *layers[:position]}
        if layer.startswith("src/backends/"):
            allowed[layer] -= {other for other in layers if other.startswith("src/backends/")}
        if layer == C_API:
            allowed[layer] = {PUBLIC}
        if KERNELS.startswith(f"{layer}/"):
            allowed[layer].add(KERNELS)
    allowed[WRITING] = set()
    for writer in ("src/base", COMMON, ARMNN):
        allowed[writer].add(WRITING)
    return allowed


def project_includes(root: Path, source: Path) -> Iterator[tuple[int, Path]]:
    """The line and the file of each #include that names a file of the project."""
    # That adapter has folders of the same names as the core's, and the compiler finds its own.
    own = [root / ARMNN] if source.is_relative_to(root / ARMNN) else []
    folders = (source.parent, *own, root / "src", root / PUBLIC, root / COMMON, root / WRITING)
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            places = (folder / match[1] for folder in folders)
            if found := next(filter(Path.is_file, places), None):
                yield number, found.resolve()


def violations(root: Path) -> Iterator[str]:
    allowed = allowed_includes(root)

    def layer_of(path: Path) -> str | None:
        folders = map(str, path.relative_to(root).parents)
        return next((folder for folder in folders if folder in allowed), None)

    for top in (PUBLIC, "src", *CLIENTS):
        for source in sorted((root / top).rglob("*.[ch]pp")):
            name, layer = source.relative_to(root), layer_of(source)
            if layer is None:
                yield f"{name}: src/CMakeLists.txt does not list its folder"
                continue
            for number, header in project_includes(root, source):
                if layer_of(header) not in {layer, *allowed[layer]}:
                    yield f"{name}:{number}: {layer} may not include {header.relative_to(root)}"


def main() -> int:
    found = list(violations(Path(__file__).resolve().parents[1]))
    print("\n".join(found) or "Every include points down the layers.")
    return 1 if found else 0


if __name__ == "__main__":
    raise SystemExit(main())
