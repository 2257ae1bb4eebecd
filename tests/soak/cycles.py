"""Repeats one kind of work, and prints the resident bytes after each fifth of it."""

import sys
from pathlib import Path

import numpy as np
import pinnace
from onnx_import.support import noise, parse

SHAPES = Path(__file__).parents[2] / "examples/shapes/shapes.tflite"

# Convolutions pack weights by size, and the count that NonZero finds makes a second segment.
ANY_SIZE = parse(
    """g (float[1, 4, height, width] x) => (float[1, 8, height, width] y, int64[4, count] at) {
        a = Conv<pads = [1, 1, 1, 1]>(x, w)
        y = Relu(a)
        peaks = GlobalMaxPool(y)
        at = NonZero(peaks)
    }""",
    w=noise(8, 4, 3, 3),
).SerializeToString()


def loads():
    (picture,) = pinnace.Model.load(SHAPES).inputs
    pixels = np.ones(picture.shape, picture.dtype)
    image = noise(1, 4, 5, 5)

    def step(index):
        model, x = (SHAPES, pixels) if index % 2 else (ANY_SIZE, image)
        pinnace.Runner(pinnace.compile(model, threads=2)).run(x)

    return step


def runs():
    runner = pinnace.Runner(pinnace.compile(ANY_SIZE))
    x = noise(1, 4, 3, 3)
    return lambda _: runner.run(x)


def shapes():
    """The largest comes first, so that a runner's arena has no reason to grow."""
    runner = pinnace.Runner(pinnace.compile(ANY_SIZE))
    x = noise(1, 4, 100, 100)
    runner.run(x)
    order = np.random.default_rng(0).permutation(10_000)
    return lambda i: runner.run(x[:, :, : 1 + order[i] // 100, : 1 + order[i] % 100].copy())


if __name__ == "__main__":
    step, count = globals()[sys.argv[1]](), int(sys.argv[2])
    for index in range(count):
        step(index)
        if (index + 1) % (count // 5) == 0:
            print(*pinnace.read_counter("pinnace/resident_memory"))
