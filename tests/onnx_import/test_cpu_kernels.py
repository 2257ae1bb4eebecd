"""Layers that `cpu` must take whole, against ONNX Runtime."""

import numpy as np
import pinnace
import pytest

from .support import assert_matches_onnxruntime, load, noise, parse


def kernels_of(model, feeds):
    """The kernels that do any work, in order. Nothing may fall back."""
    runner = pinnace.Runner(pinnace.compile(load(model), strict=True))
    return [step.kernel for step in runner.time_nodes(feeds) if step.kernel != "none"]


@pytest.mark.parametrize(
    ("layer", "gates", "kernel"),
    [
        ("LSTM<", 4, "lstm_f32"),
        ("GRU<", 3, "gru_f32"),
        ("GRU<linear_before_reset = 1, ", 3, "gru_f32"),
    ],
)
def test_large_weights_are_restacked_before_the_run(layer, gates, kernel):
    units = 200
    model = parse(
        f"""g (float[time, 1, 40] x) => (float[time, 2, 1, {units}] y) {{
            y = {layer}hidden_size = {units}, direction = "bidirectional">(x, w, r, b)
        }}""",
        w=noise(2, gates * units, 40) / 8,
        r=noise(2, gates * units, units) / 16,
        b=noise(2, 2 * gates * units),
    )
    feeds = {"x": noise(3, 1, 40)}
    assert_matches_onnxruntime(model, feeds)
    assert kernels_of(model, feeds).count(kernel) == 2


@pytest.mark.parametrize(("length", "kernel"), [(1, "attend_rows"), (70, "attend_block")])
def test_attention_needs_no_transposes(length, kernel):
    model = parse(
        """g (float[1, n, 32] q, float[1, n, 16] k, float[1, n, 16] v) => (float[1, n, 32] y) {
            y = Attention<q_num_heads = 4, kv_num_heads = 2, is_causal = 1>(q, k, v)
        }""",
        opset=23,
    )
    feeds = {
        "q": noise(1, length, 32),
        "k": noise(1, length, 16),
        "v": noise(1, length, 16, seed=1),
    }
    assert_matches_onnxruntime(model, feeds)
    assert kernels_of(model, feeds) == [kernel]


def test_an_empty_cache_keeps_the_graph_on_cpu():
    model = parse(
        """g (float[n, 4] past, float[1, 4] x) => (float[1, 4] y) {
            total = ReduceSum(past, axes)
            joined = Concat<axis = 0>(past, x, total)
            y = ReduceSum(joined, axes)
        }""",
        axes=np.array([0]),
    )
    feeds = {"past": noise(0, 4), "x": noise(1, 4)}
    assert_matches_onnxruntime(model, feeds)
    assert kernels_of(model, feeds) == ["reference", "copy", "reduce_f32"]


@pytest.mark.parametrize(
    ("rows", "kernel"), [(1, "dot_blocks"), (7, "dot_blocks"), (9, "expand_blocks")]
)
@pytest.mark.parametrize("has_zero_points", [False, True])
@pytest.mark.parametrize("bits", [4, 8])
def test_weights_of_a_few_bits_stay_so(bits, has_zero_points, rows, kernel):
    random = np.random.default_rng(0)
    constants = {
        "w": random.integers(0, 256, (70, 5, 4 * bits), np.uint8),
        "s": noise(70, 5) / 2**bits / 8,
    }
    if has_zero_points:
        constants["z"] = random.integers(0, 256, (70, -(-5 * bits // 8)), np.uint8)
    model = parse(
        f"""g (float[1, n, 160] x) => (float[1, n, 70] y) {{
            p = com.microsoft.MatMulNBits<K = 160, N = 70, bits = {bits}, block_size = 32>(
                x, {", ".join(constants)})
            y = Relu(p)
        }}""",
        **constants,
    )
    feeds = {"x": noise(1, rows, 160)}
    assert_matches_onnxruntime(model, feeds)
    assert kernels_of(model, feeds) == [kernel]


@pytest.mark.parametrize("dilation", [1, 4])
def test_a_line_of_three_takes_winograds_method(dilation):
    model = parse(
        f"""g (float[1, 96, 203] x) => (float[1, 80, 203] y) {{
            y = Conv<pads = [{2 * dilation}, 0], dilations = [{dilation}]>(x, w)
        }}""",
        w=noise(80, 96, 3) / 32,
    )
    feeds = {"x": noise(1, 96, 203)}
    assert_matches_onnxruntime(model, feeds)
    assert "winograd_f32" in kernels_of(model, feeds)


def convolution_of(weights):
    return parse(
        """g (float[1, 32, 56, 56] x) => (float[1, 32, 56, 56] y) {
            y = Conv<pads = [1, 1, 1, 1]>(x, w)
        }""",
        w=np.float32(weights),
    )


@pytest.mark.parametrize("weight", [1, 1 / 9, np.arange(9).reshape(3, 3)])
def test_a_masks_hole_stays_exactly_zero(weight):
    mask = np.ones((1, 32, 56, 56), np.float32)
    mask[..., 9:30, 14:41] = 0
    model = convolution_of(np.broadcast_to(weight, (32, 32, 3, 3)))
    (counts,) = pinnace.Runner(pinnace.compile(load(model))).run(mask)
    assert not counts[..., 10:29, 15:40].any()


def test_without_winograd_an_outlier_reaches_only_its_own_windows():
    model, x = convolution_of(noise(32, 32, 3, 3)), noise(1, 32, 56, 56)
    assert any("winograd" in kernel for kernel in kernels_of(model, {"x": x}))
    options = {"cpu": {"winograd": "off"}}
    runner = pinnace.Runner(pinnace.compile(load(model), backend_options=options))
    (before,) = runner.run(x)
    x[0, 0, 21, 21] = -3e38
    (after,) = runner.run(x)
    after[..., 20:23, 20:23] = before[..., 20:23, 20:23]
    np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize("rows", [1, 64])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_sum_keeps_its_digits(rows, threads):
    """One float32 accumulator is off by about 2e-6 here, and runs of 256 terms by about 1e-7."""
    x, w = abs(noise(rows, 16384)), abs(noise(16384, 64))
    model = parse(
        f"g (float[{rows}, 16384] x) => (float[{rows}, 64] y) {{ y = MatMul(x, w) }}", w=w
    )
    (y,) = pinnace.Runner(pinnace.compile(load(model), threads=threads, strict=True)).run(x)
    errors = y / (x.astype(np.float64) @ w.astype(np.float64)) - 1
    assert np.sqrt(np.mean(errors**2)) < 3e-7


@pytest.mark.parametrize("queries", [1, 64])
def test_attention_over_many_keys_keeps_its_digits(queries):
    """Equal scores give the mean of the values. One accumulator is off by about 2e-6 here."""
    model = parse(
        """g (float[1, 1, n, 16] q, float[1, 1, m, 16] v) => (float[1, 1, n, 16] y) {
            y = Attention(q, v, v)
        }""",
        opset=23,
    )
    v = abs(noise(1, 1, 16384, 16))
    runner = pinnace.Runner(pinnace.compile(load(model), strict=True))
    (y,) = runner.run(np.zeros((1, 1, queries, 16), np.float32), v)
    errors = y / v.mean(axis=2, dtype=np.float64, keepdims=True) - 1
    assert np.sqrt(np.mean(errors**2)) < 5e-7
