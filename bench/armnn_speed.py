"""Builds one program against Debian's Arm NN and against Pinnace, and times models in both."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "tests/armnn_api/application/main.cpp"
VISION = ROOT.parent / "shared/models/vision"
MODELS = [
    "mobilenet_v1_025_128_uint8",
    "mobilenet_v1_025_224_fp32",
    "mobilenet_v2_uint8",
    "resnet8_fp32",
]


def install(build: Path, prefix: Path) -> Path:
    """Installs the component `armnn` with what it needs, and returns the libraries' folder."""
    for component in "runtime", "armnn":
        words = ["--install", str(build), "--prefix", str(prefix), "--component", component]
        subprocess.run(["cmake", *words], check=True, stdout=subprocess.DEVNULL)
    return next(prefix.rglob("libarmnn.so")).parent


def build_application(path: Path, libraries: Path | None = None, source: Path = SOURCE) -> Path:
    """Against Pinnace's `libraries`, or else the system's Arm NN."""
    flags = ["-std=c++14", "-Wall", "-Wextra", "-Werror", "-MD", str(source), "-o", str(path)]
    flags += ["-larmnn", "-larmnnSerializer", "-larmnnTfLiteParser"]
    if libraries:
        flags += [f"-I{libraries.parent}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
        flags += ["-larmnnDeserializer"]  # Debian's is within the serializer.
    subprocess.run([os.environ.get("CXX", "c++"), *flags], check=True)
    return path


def answers(program: Path, *words: object, env: Mapping[str, str] | None = None) -> dict[str, str]:
    """What the application prints, by the name that starts each line."""
    text = subprocess.check_output([program, *map(str, words)], text=True, env=env)
    return dict(line.split("\t", 1) for line in text.splitlines())


def tensor_of(answer: str) -> tuple[str, NDArray[np.float64]]:
    """Its type with its shape, and its stored numbers."""
    kind, numbers = answer.split("\t")
    return kind, np.array(numbers.split(), np.float64)


def compare(debian: Path, ours: Path, model: Path) -> str:
    theirs = answers(debian, "CpuRef", "model", model, 3)
    plain = answers(ours, "CpuRef", "model", model, 3)
    fast = answers(ours, "CpuAcc", "model", model, 200, "NumberOfThreads=1")
    times = [float(each["milliseconds"]) for each in (theirs, plain, fast)]
    gap = np.abs(tensor_of(theirs["output:0"])[1] - tensor_of(fast["output:0"])[1]).max()
    cells = [f"{time:,.0f}" if time >= 100 else f"{time:.3g}" for time in times]
    return f"| {model.stem} | {' | '.join(cells)} | {gap:.2g} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = [VISION / f"{name}.tflite" for name in MODELS]
    parser.add_argument("models", nargs="*", type=Path, default=default, help=".tflite files")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", help="a full build")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        debian = build_application(folder / "debian")
        ours = build_application(folder / "ours", install(args.build, folder / "prefix"))
        print(
            "| Model | Arm NN 20.08 `CpuRef`, ms | Pinnace `CpuRef`, ms | Pinnace `CpuAcc`, ms"
            " | Largest difference |\n|---|--:|--:|--:|--:|"
        )
        for model in args.models:
            print(compare(debian, ours, model), flush=True)


if __name__ == "__main__":
    main()
