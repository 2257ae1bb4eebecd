"""Weights on their way from the file to the kernels, and the cache of packed ones."""

import gc
import multiprocessing
import os
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pinnace
import pytest

from .support import noise, parse

X = noise(1, 48, 12, 12)


def network(seed=0, dtype=np.float32):
    """It has a layer for each order of weights, and one for Winograd's method."""
    weights = {
        "a": noise(64, 48, 3, 3, seed=seed) / 20,
        "b": noise(80, 64, 2, 2) / 16,
        "c": noise(80 * 36, 150) / 50,
        "d": noise(70, 150) / 12,
    }
    return parse(
        """g (float[1, 48, 12, 12] x) => (float[1, 70] y) {
            wa = Cast<to = 1>(a)
            wb = Cast<to = 1>(b)
            wc = Cast<to = 1>(c)
            wd = Cast<to = 1>(d)
            p = Conv<pads = [1, 1, 1, 1]>(x, wa)
            q = Conv<strides = [2, 2]>(p, wb)
            flat = Flatten(q)
            r = MatMul(flat, wc)
            turned = Transpose(wd)
            y = MatMul(r, turned)
        }""",
        **{name: array.astype(dtype) for name, array in weights.items()},
    )


def saved(model, path, shift=0):
    """The text comes before the weights, and so moves them."""
    model.doc_string = "x" * (1 + shift)
    onnx.save(model, path)
    return path


def expected(path):
    return onnxruntime.InferenceSession(path).run(None, {"x": X})[0]


def answer(path, cache=None, **options):
    if cache is not None:
        options |= {"cache_dir": cache, "backend_options": {"cpu": {"weight_cache": "on"}}}
    program = pinnace.compile(path, **options)
    return pinnace.Runner(program).run(X)[0], program


def packed_files(cache):
    files = cache.glob("*.blob")
    return sorted(path for path in files if path.read_bytes().startswith(b"pinnace weights 1"))


def resident_bytes(path):
    pattern = rf"{re.escape(str(path))}\n(?:.*\n)*?Rss: +(\d+)"
    return 1024 * sum(map(int, re.findall(pattern, Path("/proc/self/smaps").read_text())))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_weights_may_lie_at_any_offset_and_be_packed_by_any_threads(tmp_path, backend, dtype):
    paths = [saved(network(dtype=dtype), tmp_path / f"{n}.onnx", n) for n in range(4)]
    first, *others = (
        answer(path, backends=backend, threads=n + 1)[0] for n, path in enumerate(paths)
    )
    np.testing.assert_allclose(first, expected(paths[0]), atol=1e-5)
    for other in others:
        np.testing.assert_array_equal(other, first)


@pytest.mark.parametrize("shift", range(2))
def test_only_the_packed_weights_take_memory(tmp_path, shift):
    weights = noise(512, 512, 3, 3) / 64
    model = parse(
        "g (float[1, 512, 7, 7] x) => (float[1, 512, 5, 5] y) { y = Conv(x, w) }", w=weights
    )
    path = saved(model, tmp_path / "model.onnx", shift)
    limits = pinnace.Limits(memory=int(1.4 * weights.nbytes))
    program = pinnace.compile(pinnace.Model.load(path, limits), threads=1)
    pinnace.Runner(program).run(noise(1, 512, 7, 7))
    assert program.placement()
    assert resident_bytes(path) < weights.nbytes / 4


def few_bits():
    graph = """p = com.microsoft.MatMulNBits<K = 512, N = 512, bits = 4, block_size = 32>(x, w, s)
        y = Mul(p, half)"""
    codes = np.random.default_rng(0).integers(0, 256, (512, 16, 16), np.uint8)
    return (
        graph,
        noise(1, 512),
        {"w": codes, "s": noise(512, 16) / 64, "half": np.float32(0.5)},
        0.4,
    )


def batch_normalization():
    graph = "p = Conv<strides = [2, 2]>(x, w) y = Mul(p, gains)"
    weights = {"w": noise(1024, 64, 3, 3) / 32, "gains": noise(1024, 1, 1)}
    return graph, noise(1, 64, 3, 3), weights, 3.4


def embeddings(conversion, table, **others):
    graph = f"t = {conversion} rows = Gather(t, x) y = MatMul(rows, w)"
    return graph, np.array([3, 8191, -2]), {"e": table, "w": noise(128, 2) / 16, **others}, 0.1


SMALL_IN_MEMORY = {
    "few bits": few_bits,
    "batch normalization": batch_normalization,
    "float32 table": lambda: embeddings("Identity(e)", noise(8192, 128)),
    "float16 table": lambda: embeddings("Cast<to = 1>(e)", noise(8192, 128, dtype=np.float16)),
    "uint8 table": lambda: embeddings(
        "DequantizeLinear(e, step, zero)",
        np.random.default_rng(0).integers(0, 256, (8192, 128), np.uint8),
        step=np.float32(0.01),
        zero=np.uint8(100),
    ),
}


@pytest.mark.parametrize("shift", range(2))
@pytest.mark.parametrize("name", SMALL_IN_MEMORY)
def test_no_other_form_of_the_weights_is_kept(tmp_path, name, shift):
    nodes, x, weights, megabytes = SMALL_IN_MEMORY[name]()
    kind = "float" if x.dtype == np.float32 else "int64"
    output = ", ".join("?" * max(x.ndim, 2))
    model = parse(f"g ({kind}{list(x.shape)} x) => (float[{output}] y) {{ {nodes} }}", **weights)
    path = saved(model, tmp_path / "model.onnx", shift)
    gc.collect()
    (before,) = pinnace.read_counter("pinnace/tensor_memory")
    runner = pinnace.Runner(pinnace.compile(path, threads=1))
    (y,) = runner.run(x)
    assert pinnace.read_counter("pinnace/tensor_memory")[0] - before < 1e6 * megabytes
    (wanted,) = onnxruntime.InferenceSession(path).run(None, {"x": x})
    np.testing.assert_allclose(y, wanted, atol=2e-5)


def test_a_filled_cache_counts_against_no_limit(tmp_path):
    cache, path = tmp_path / "cache", saved(network(), tmp_path / "model.onnx")
    first, _ = answer(path, cache)
    limited = pinnace.Model.load(path, pinnace.Limits(memory=path.stat().st_size // 2))
    np.testing.assert_array_equal(answer(limited, cache, threads=1)[0], first)


def test_the_start_that_fills_the_cache_keeps_no_copy(tmp_path):
    cache, path = tmp_path / "cache", saved(network(), tmp_path / "model.onnx")
    gc.collect()
    (before,) = pinnace.read_counter("pinnace/tensor_memory")
    result, program = answer(path, cache, threads=1)
    assert pinnace.read_counter("pinnace/tensor_memory")[0] - before < path.stat().st_size / 10
    np.testing.assert_allclose(result, expected(path), atol=1e-5)
    assert program.notices() == []


def test_a_later_start_maps_the_cache_and_gives_the_same_bits(tmp_path):
    cache, path = tmp_path / "cache", saved(network(), tmp_path / "model.onnx")
    plain, _ = answer(path, cache_dir=cache)
    assert not cache.exists()
    np.testing.assert_array_equal(answer(path, cache)[0], plain)
    files = {file: file.stat().st_ino for file in packed_files(cache)}
    assert len(files) == 4

    # The key is the weights, and not the file that they lie in.
    result, program = answer(saved(network(), tmp_path / "copy.onnx", 1), cache)
    np.testing.assert_array_equal(result, plain)
    assert {file: file.stat().st_ino for file in packed_files(cache)} == files
    assert all(resident_bytes(file) for file in files)
    assert program.notices() == []


def test_other_weights_in_a_file_of_the_same_size_and_time_are_packed_anew(tmp_path):
    cache, path = tmp_path / "cache", tmp_path / "model.onnx"
    for seed in range(2):
        os.utime(saved(network(seed), path), (0, 0))
        np.testing.assert_allclose(answer(path, cache)[0], expected(path), atol=1e-5)
    assert len(packed_files(cache)) == 5


def test_instruction_sets_keep_apart(tmp_path, monkeypatch):
    cache, path = tmp_path / "cache", saved(network(), tmp_path / "model.onnx")
    answer(path, cache)
    monkeypatch.setenv("PINNACE_ISA", "baseline")
    np.testing.assert_allclose(answer(path, cache)[0], expected(path), atol=1e-5)
    assert len(packed_files(cache)) == 8


def test_sums_of_quantized_weights_are_cached_with_them(tmp_path):
    random = np.random.default_rng(0)
    model = parse(
        """g (uint8[3, 300] x) => (uint8[3, 200] y) {
            y = QLinearMatMul(x, step, zero, w, step, zero, coarse, zero)
        }""",
        w=random.integers(0, 256, (300, 200), np.uint8),
        step=np.float32(0.01),
        coarse=np.float32(0.2),
        zero=np.uint8(120),
    )
    path, x = saved(model, tmp_path / "model.onnx"), random.integers(0, 256, (3, 300), np.uint8)
    options = {"cache_dir": tmp_path, "backend_options": {"cpu": {"weight_cache": "on"}}}
    (plain,) = pinnace.Runner(pinnace.compile(path)).run(x)
    for _ in range(2):
        (result,) = pinnace.Runner(pinnace.compile(path, **options)).run(x)
        np.testing.assert_array_equal(result, plain)
    assert len(packed_files(tmp_path)) == 1


DAMAGES = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[:-1],
    "grown": lambda data: data + b"\0",
    "one bit": lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
    "another version": lambda data: data.replace(b" 1\0", b" 2\0", 1),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("spares_secret", [True, False])
def test_a_damaged_cache_is_noticed_and_rebuilt(tmp_path, damage, spares_secret):
    cache, path = tmp_path / "cache", saved(network(), tmp_path / "model.onnx")
    good = answer(path, cache)[0]
    for file in packed_files(cache) if spares_secret else list(cache.glob("*.blob")):
        file.write_bytes(DAMAGES[damage](file.read_bytes()))
    for is_first in (True, False):
        result, program = answer(path, cache)
        np.testing.assert_array_equal(result, good)
        assert any("it is damaged" in notice for notice in program.notices()) == is_first


@pytest.mark.parametrize(("folder", "words"), [("", "no cache folder"), ("/dev/null/x", "cannot")])
def test_a_cache_that_cannot_be_kept_costs_one_notice(tmp_path, folder, words):
    path = saved(network(), tmp_path / "model.onnx")
    result, program = answer(path, folder)
    np.testing.assert_allclose(result, expected(path), atol=1e-5)
    (notice,) = program.notices()
    assert words in notice


def answer_alone(path, cache):
    result, program = answer(path, cache)
    return result, program.notices()


@pytest.mark.unsanitized
def test_processes_fill_one_cache_at_once(tmp_path):
    cache, path = tmp_path / "cache", saved(network(), tmp_path / "model.onnx")
    with multiprocessing.get_context("fork").Pool(4) as pool:
        outcomes = pool.starmap(answer_alone, [(path, cache)] * 12, 1)
    for result, notices in outcomes:
        np.testing.assert_array_equal(result, answer(path)[0])
        assert notices == []
