"""Small models, and the command with the opencl backend."""

import hashlib
import os
from pathlib import Path

import numpy as np
import onnx
from onnx_import.support import noise, parse, run_onnxruntime
from support.command import PINNACE, call, input_flags

BUILD = PINNACE.parents[1]
STYLES = ["cpu", "mobile", "desktop"]
# It prints each race, and each access out of bounds, on standard error.
OCLGRIND = {
    "PINNACE_OPENCL_LIBRARY": "/usr/lib/oclgrind/liboclgrind-rt.so",
    "OCLGRIND_DATA_RACES": 1,
    "OCLGRIND_CHECK_API": 1,
}


def environment(**variables):
    """PoCL keeps what it compiles between runs of the tests. Pinnace's own cache is by flag."""
    settings = {"POCL_CACHE_DIR": BUILD / "pocl-cache", **variables}
    return os.environ | {name: str(value) for name, value in settings.items()}


def option(name, value):
    return ["--backend-option", f"opencl:{name}={value}"]


class Trial:
    """A saved model with inputs, and ONNX Runtime's outputs for them."""

    def __init__(self, folder, model, **feeds):
        self.folder = folder
        self.cache = folder / "cache"
        onnx.save(model, folder / "model.onnx")
        self.expected = run_onnxruntime(model, feeds)
        self.model = [folder / "model.onnx", "--backends", "opencl", "--cache-dir", self.cache]
        self.words = [*self.model, *input_flags(folder, *feeds.values())]

    def call(self, *flags, **variables):
        """Runs it behind the spy, unless another library is named. `calls` has what that saw."""
        log = self.folder / "calls"
        log.write_text("")
        spy = {"PINNACE_OPENCL_LIBRARY": BUILD / "lib/libopencl_spy.so", "SPY_LOG": log}
        words = ["run", *self.words, "--output-dir", self.folder, *flags]
        done = call(*words, env=environment(**spy | variables))
        self.calls = log.read_text().split()
        return done

    def check(self, *flags, tolerance=1e-4, **options):
        """Returns what a run that must match printed as warnings."""
        done = self.call(*flags, **options)
        assert done.returncode == 0, done.stderr
        for index, expected in enumerate(self.expected):
            got = np.load(self.folder / f"output_{index}.npy")
            np.testing.assert_allclose(got, expected, atol=tolerance * np.abs(expected).max())
        return done.stderr

    def rewrite_cache(self, change):
        """Stores change(contents) in each file, as docs/backends.md lays one out."""
        for file in Path(self.cache).iterdir():
            stored = file.read_bytes()
            contents = change(stored[64:])
            digest = hashlib.blake2b(bytes.fromhex(file.stem) + contents, digest_size=32).digest()
            file.write_bytes(stored[:32] + digest + contents)


def convolutions(folder):
    """Sizes that fill no tile, through a convolution and a depthwise one, with epilogues."""
    model = parse(
        """g (float[1, 19, 5, 7] x) => (float[1, 67, 5, 7] y) {
            a = Conv<pads = [1, 0, 0, 0]>(x, w, b)
            r = Relu(a)
            d = Conv<group = 67, pads = [1, 1, 1, 1]>(r, k)
            y = Add(d, r)
        }""",
        w=noise(67, 19, 2, 1),
        b=noise(67),
        k=noise(67, 1, 3, 3),
    )
    return Trial(folder, model, x=noise(1, 19, 5, 7))


def every_other_kernel(folder):
    model = parse(
        """g (float[1, 5, 3, 3] x, int64[3] ids)
              => (float[1, 9] means, float[3, 130] chosen, float[1, 2, 3, 65] attended) {
            up = ConvTranspose<strides = [2, 2]>(x, w)
            pooled = MaxPool<kernel_shape = [2, 2]>(up)
            large = Resize<mode = "linear">(pooled, , , sizes)
            means = ReduceMean<keepdims = 0>(large, image_axes)
            rows = Gather(table, ids)
            normal = LayerNormalization(rows, gain)
            shares = Softmax(normal)
            is_large = Greater(rows, gain)
            squashed = Tanh(rows)
            chosen = Where(is_large, shares, squashed)
            split = Reshape(normal, head_shape)
            heads = Transpose<perm = [0, 2, 1, 3]>(split)
            attended = Attention<is_causal = 1>(heads, heads, heads)
        }""",
        opset=23,
        w=noise(5, 9, 3, 3),
        sizes=np.int64([1, 9, 7, 9]),
        image_axes=np.int64([2, 3]),
        table=noise(4, 130),
        gain=noise(130),
        head_shape=np.int64([1, 3, 2, 65]),
    )
    return Trial(folder, model, x=noise(1, 5, 3, 3), ids=np.int64([3, 0, -2]))
