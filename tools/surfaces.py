"""Adds what is new in a build to the lists of symbols, flags and Python names that must stay.

It removes nothing. It needs the build's Python package on the path.
"""

import argparse
import dataclasses
import enum
import importlib
import inspect
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

LISTS = Path(__file__).parents[1] / "tests/compatibility/surfaces"
PACKAGE = Path(__file__).parents[1] / "python/pinnace"
LIBRARIES = ["libpinnace", "libpinnace-armnn", "libpinnace_delegate", "libpinnace_nnapi"]
ARMNN_TOOLS = ["ArmnnConverter", "ExecuteNetwork", "ModelAccuracyTool"]

LONG_STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
# One compiler makes a class's tables weak and another not, and a sanitizer adds names of its own.
COMPILERS_OWN = re.compile(r"^__|^(typeinfo|vtable|VTT|construction vtable) |thunk to ")
BEYOND_THE_HEADERS = re.compile(r"armnn::adapter::|::Impl\b")
DESCRIPTION_COLUMN = 30
PROTOCOLS = {"__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}


def output_of(*words: str | Path) -> str:
    return subprocess.check_output(words, text=True)


def symbols(library: str, build: Path) -> Iterator[str]:
    """Weak ones are left out: a program has its own copy of each that it uses."""
    listing = output_of("nm", "-D", "--defined-only", "--demangle", build / f"lib/{library}.so")
    for line in listing.splitlines():
        _, kind, name = line.split(" ", 2)
        if (
            kind in "TDBR"
            and not COMPILERS_OWN.search(name)
            and not BEYOND_THE_HEADERS.search(name)
        ):
            yield name.replace(LONG_STRING, "std::string")


def help_sections(command: Path, *words: str) -> dict[str, list[str]]:
    """Under each heading, the items without their descriptions."""
    sections: dict[str, list[str]] = {}
    lines = output_of(command, *words, "--help").splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if re.fullmatch(r"\w+:", line):
            items = sections[line[:-1]] = []
        elif re.match(r"  \S", line):
            is_wrapped = following.startswith(" " * DESCRIPTION_COLUMN)
            items.append((line if is_wrapped else line[:DESCRIPTION_COLUMN]).strip())
    return sections


def flags(command: Path, *words: str) -> Iterator[str]:
    prefix, sections = " ".join([command.name, *words]), help_sections(command, *words)
    for position, item in enumerate(sections.get("Positionals", []), 1):
        yield f"{prefix} argument {position}" + " (required)" * ("REQUIRED" in item)
    for item in sections["Options"]:
        names, *rest = re.split(r" (?:Needs|Excludes):", item)[0].split()
        for name in names.split(","):
            yield f"{prefix} {name}" + " VALUE" * bool(rest) + " (required)" * ("REQUIRED" in rest)
        if rest and (choices := re.fullmatch(r"\w+:\{(.*)\}|([a-z-]+(?:\|[a-z-]+)+)", rest[0])):
            for choice in re.split("[,|]", choices[1] or choices[2]):
                yield f"{prefix} {names.split(',')[-1]} {choice}"
    for subcommand in sections.get("Subcommands", []):
        yield from flags(command, *words, subcommand)


def commands(build: Path) -> Iterator[str]:
    for name in "pinnace", *ARMNN_TOOLS:
        yield from flags(build / "bin" / name)


def parameters(name: str, function: Callable[..., object]) -> Iterator[str]:
    """The required ones share a line, so that one more counts as a loss. Others have a line each.

    One that can be given by position has that before its name.
    """
    required = []
    given = inspect.signature(function).parameters.values()
    for position, each in enumerate(each for each in given if each.name not in ("self", "cls")):
        place = "" if each.kind == each.KEYWORD_ONLY else f"{position}: "
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({'*' if each.kind == each.VAR_POSITIONAL else '**'})"
        elif each.default is each.empty:
            required.append(place + each.name)
        else:
            is_plain = isinstance(each.default, int | float | str | tuple | None)
            yield f"{name}({place}{each.name}={repr(each.default) if is_plain else '...'})"
    yield f"{name}({', '.join(required)})"


def class_members(name: str, cls: type) -> Iterator[str]:
    if issubclass(cls, enum.Enum):
        yield from (f"{name}.{each.name} = {each.value}" for each in cls)
        return
    if issubclass(cls, Exception | tuple):
        bases = (base for base in cls.__mro__[1:] if base not in Exception.__mro__)
        yield from (f"{name} derives from {base.__name__}" for base in bases)
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(cls))
    for position, field in enumerate(getattr(cls, "_fields", ())):
        yield f"{name}[{position}] is {field}"
    for base in (base for base in cls.__mro__ if base.__module__.startswith("pinnace")):
        for member, value in vars(base).items():
            if member == "__init__" and inspect.isfunction(value):
                yield from parameters(name, cls.__init__)
            elif member in PROTOCOLS or not member.startswith("_"):
                yield from describe(f"{name}.{member}", getattr(cls, member))


def describe(name: str, value: object) -> Iterator[str]:
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield from parameters(name, value)
        return
    yield name
    if inspect.isclass(value) and value.__module__.startswith("pinnace"):
        yield from class_members(name, value)


def python_names(_build: Path) -> Iterator[str]:
    files = (file.relative_to(PACKAGE.parent).with_suffix("") for file in PACKAGE.rglob("*.py"))
    paths = (".".join(file.parts).removesuffix(".__init__") for file in files)
    described: dict[int, str] = {}
    for path in sorted(path for path in paths if "._" not in path):
        module = importlib.import_module(path)
        for member in module.__all__:
            name, value = f"{path}.{member}", getattr(module, member)
            first = described.setdefault(id(value), name) if callable(value) else name
            yield from describe(name, value) if first == name else [f"{name} is {first}"]


SURFACES: dict[str, Callable[[Path], Iterator[str]]] = {
    **{library: partial(symbols, library) for library in LIBRARIES},
    "commands": commands,
    "python": python_names,
}


def listed(surface: str) -> set[str]:
    return set((LISTS / f"{surface}.txt").read_text().splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder, such as build/release")
    build = parser.parse_args().build
    for surface, entries_of in SURFACES.items():
        entries = listed(surface) | set(entries_of(build))
        (LISTS / f"{surface}.txt").write_text("".join(f"{entry}\n" for entry in sorted(entries)))


if __name__ == "__main__":
    main()
