"""Estimates the speed of the hot NEON loops with llvm-mca. See docs/arm.md."""

import argparse
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build/aarch64"
KERNELS = "src/backends/cpu/kernels/CMakeFiles"

# How many multiply-adds an instruction makes on whole vectors.
MULTIPLY_ADDS = {"fmla": 4, "smlal": 4, "smlal2": 4, "sdot": 16, "smmla": 32}
BRANCH = re.compile(r"(b|b\.\w+|cbn?z|tbn?z|ret)\b")
ITERATIONS = 100


@dataclass(frozen=True)
class Kernel:
    """Functions whose names match `pattern`. Its groups are their rows and vectors of columns."""

    name: str
    isa: str
    source: str
    pattern: str


TILE = r"Tile<.*, {}, (\d+)ul, (\d+)ul>::run"
TILES = [
    Kernel("float", "neon", "gemm_float", TILE.format("float")),
    Kernel("int16", "neon", "gemm_int8", TILE.format("signed char")),
    Kernel("sdot", "neon_dot", "gemm_int8", TILE.format("signed char")),
    Kernel("smmla", "neon_i8mm", "gemm_int8", TILE.format("signed char")),
    Kernel("attention", "neon", "attention_block", r"Panel<(?=.*add_tile<(\d+))(\d+)ul>"),
]
BYTE_WINDOW = r"convolve_channels<.*SquareWindow<{}ul, 1ul>, 4ul"
DEPTHWISE = [
    Kernel("float 3x3", "neon", "depthwise_tile", r"convolve_channels<3ul, 7ul>"),
    Kernel("float 5x5", "neon", "depthwise_tile", r"convolve_channels<5ul, 7ul>"),
    Kernel("int16 3x3", "neon", "depthwise_int8", BYTE_WINDOW.format(3)),
    Kernel("sdot 3x3", "neon_dot", "depthwise_int8", BYTE_WINDOW.format(3)),
    Kernel("sdot 5x5", "neon_dot", "depthwise_int8", BYTE_WINDOW.format(5)),
]


@dataclass(frozen=True)
class Loop:
    name: str
    instructions: list[str]

    @property
    def multiplies(self) -> list[str]:
        return [each for each in self.instructions if each.split()[0] in MULTIPLY_ADDS]

    @property
    def returns(self) -> bool:
        return self.instructions[-1].startswith("ret")

    @property
    def spills(self) -> int:
        """Loads and stores on the stack."""
        return sum("[sp" in each or "[x29" in each for each in self.instructions)

    @property
    def processors(self) -> list[str]:
        if self.multiplies[0].startswith("smmla"):
            return ["neoverse-n2"]
        return ["cortex-a55", "neoverse-n1"]

    def rate(self, processor: str) -> float:
        """Multiply-adds in a cycle."""
        work = sum(MULTIPLY_ADDS[each.split()[0]] for each in self.multiplies)
        return work / simulate(tuple(self.instructions), processor)[0]

    def share(self, processor: str) -> float:
        """Of the cycles, those that the multiplications would need if nothing held them up."""
        least = simulate(tuple(self.multiplies), processor)[1]
        return least / simulate(tuple(self.instructions), processor)[0]


@cache
def simulate(instructions: tuple[str, ...], processor: str) -> tuple[float, float]:
    """The cycles of an iteration, and the fewest that the processor's pipes would allow."""
    report = subprocess.check_output(
        ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={processor}", f"-iterations={ITERATIONS}"],
        input="\n".join(["target:", *instructions]),
        text=True,
    )
    (cycles,) = re.findall(r"Total Cycles: +(\d+)", report)
    (least,) = re.findall(r"Block RThroughput: +([\d.]+)", report)
    return int(cycles) / ITERATIONS, float(least)


@cache
def functions_in(path: Path) -> dict[str, str]:
    listing = subprocess.check_output(
        ["aarch64-linux-gnu-objdump", "--disassemble", "--demangle", "--no-show-raw-insn", path],
        text=True,
    )
    parts = re.split(r"^[0-9a-f]+ <(.*)>:$", listing, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def stretches_of(function: str) -> Iterator[list[str]]:
    """The runs of instructions that no branch enters or leaves, each with the one that ends it."""
    targets = set(re.findall(r"([0-9a-f]+) <", function))
    stretch: list[str] = []
    for address, instruction in re.findall(r"^ *([0-9a-f]+):\t(.*)", function, re.MULTILINE):
        if stretch and (address in targets or BRANCH.match(stretch[-1])):
            yield stretch
            stretch = []
        stretch.append(re.sub(r"[0-9a-f]+ <.*", "target", instruction).split("//")[0])
    yield stretch


def busiest(name: str, function: str) -> Loop:
    loops = [Loop(name, stretch) for stretch in stretches_of(function)]
    # An epilogue may multiply as often as the loop before it, but runs once and returns.
    return max(
        loops,
        key=lambda loop: (len(loop.multiplies), not loop.returns, len(loop.instructions)),
    )


def matches_of(kernel: Kernel, build: Path) -> list[tuple[re.Match[str], str]]:
    path = build / KERNELS / f"pinnace_kernels_{kernel.isa}.dir/{kernel.source}.cpp.o"
    functions = functions_in(path).items()
    found = [
        (match, code) for name, code in functions if (match := re.search(kernel.pattern, name))
    ]
    if not found:
        raise LookupError(f"no function in {path} matches {kernel.pattern}")
    return found


def tile_loops(kernel: Kernel, build: Path = BUILD) -> list[Loop]:
    """That of the tallest tile of each width, the widest first."""
    tiles = sorted(
        (int(match[2]), int(match[1]), code) for match, code in matches_of(kernel, build)
    )
    tallest = {vectors: (rows, code) for vectors, rows, code in tiles}
    return [
        busiest(f"{kernel.name} {rows}x{4 * vectors}", code)
        for vectors, (rows, code) in reversed(tallest.items())
    ]


def depthwise_loop(kernel: Kernel, build: Path = BUILD) -> Loop:
    """The multiplications for one vector of channels, without their epilogue."""
    return busiest(f"depthwise {kernel.name}", matches_of(kernel, build)[0][1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD, help="made by the aarch64 preset")
    parser.add_argument("--show", metavar="LOOP", help="print one loop, such as 'float 6x16'")
    args = parser.parse_args()

    loops = [loop for kernel in TILES for loop in tile_loops(kernel, args.build)]
    loops += [depthwise_loop(kernel, args.build) for kernel in DEPTHWISE]
    if args.show:
        print(
            *(line for each in loops if each.name == args.show for line in each.instructions),
            sep="\n",
        )
        return
    processors = ["cortex-a55", "neoverse-n1", "neoverse-n2"]
    print(f"| Loop | Instructions | Multiplies | Spills | {' | '.join(processors)} |")
    print("|---|" + "--:|" * (3 + len(processors)))
    for loop in loops:
        cells = [loop.name, len(loop.instructions), len(loop.multiplies), loop.spills]
        for each in processors:
            has_it = each in loop.processors
            cells.append(f"{loop.rate(each):.1f} ({loop.share(each):.0%})" if has_it else "")
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
