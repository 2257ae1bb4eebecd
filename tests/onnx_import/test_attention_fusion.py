"""Attention is fused whatever is known of its sizes, and keeps its edge cases."""

import itertools

import numpy as np
import pinnace
import pytest

from .support import assert_matches_onnxruntime, load, noise, operators_left, parse

SCORES = "t = Transpose<perm = [0, 1, 3, 2]>(k) s = MatMul(q, t)"


def attention(inputs, before="", masking="z = Identity(s)", **arrays):
    body = f"{before} {SCORES} {masking} p = Softmax(z) y = MatMul(p, v)"
    return parse(f"g ({inputs}) => (float[?, ?, ?, ?] y) {{ {body} }}", **arrays)


def by_head(name, source):
    return f"""{name}f = MatMul({source}, w{name}) {name}r = Reshape({name}f, split)
               {name} = Transpose<perm = [0, 2, 1, 3]>({name}r)"""


def assert_fused(model, broadcasts=0):
    left = operators_left(model)
    assert (left["Attention"], left["Softmax"], left["BroadcastTo"]) == (1, 0, broadcasts)


@pytest.mark.parametrize("length", ["Identity(m)", "Abs(m)"])
def test_positions_that_are_cut_to_the_length(length):
    model = attention(
        "float[n, m, 8] x",
        f"""n = Shape<end = 1>(x) m = Shape<start = 1, end = 2>(x) l = {length}
            cut = Slice(positions, zero, m, one) h = Add(x, cut)
            split = Concat<axis = 0>(n, l, heads) {" ".join(by_head(x, "h") for x in "qkv")}""",
        positions=noise(1, 16, 8),
        zero=[0],
        one=[1],
        heads=[-1, 4],
        **{f"w{name}": noise(8, 8, seed=seed) / 3 for seed, name in enumerate("qkv")},
    )
    assert_fused(model)
    assert_matches_onnxruntime(model, {"x": noise(2, 5, 8)})


def test_positions_that_are_counted_and_heads_that_are_expanded():
    repeat = (
        """{0}u = Unsqueeze({0}0, third) {0}e = Expand({0}u, copies) {0} = Reshape({0}e, all)"""
    )
    model = attention(
        "float[n, 6, m, 4] x",
        f"""all = Shape(x) n = Shape<end = 1>(x) m = Gather(all, two) end = Shape<start = 2>(x)
            steps = Range(zero, m, one) real = Cast<to = 1>(steps) turn = Unsqueeze(real, last)
            q = Mul(x, turn) k0 = Slice(q, first, third, second) v0 = Slice(x, first, third, second)
            asked = Concat<axis = 0>(n, groups, end) open = Equal(asked, last)
            copies = Where(open, one, asked) {repeat.format("k")} {repeat.format("v")}""",
        zero=0,
        one=1,
        two=2,
        first=[0],
        second=[1],
        third=[2],
        last=[-1],
        groups=[2, 3],
    )
    assert_fused(model)
    assert_matches_onnxruntime(model, {"x": noise(2, 6, 5, 4) / 2})


@pytest.mark.parametrize("rank", [3, 4])
def test_operands_of_unrelated_sizes_are_still_broadcast(rank):
    """Dimensions of one name need not be equal."""
    shape, swap = ("n, h, ?, 4", "0, 1, 3, 2") if rank == 4 else ("n, ?, 4", "0, 2, 1")
    model = parse(
        f"""g (float[{shape}] q, float[{shape}] k, float[{shape}] v) => (float[{shape}] y) {{
            t = Transpose<perm = [{swap}]>(k) s = MatMul(q, t) p = Softmax(s) y = MatMul(p, v) }}"""
    )
    assert_fused(model, broadcasts=3)
    for q, k, v in itertools.product([(2, 3), (1, 3), (2, 1)], repeat=3):
        q, k, v = (sizes[: rank - 2] for sizes in (q, k, v))
        feeds = {"q": noise(*q, 2, 4), "k": noise(*k, 5, 4), "v": noise(*v, 5, 4, seed=1)}
        assert_matches_onnxruntime(model, feeds)


@pytest.mark.parametrize("heads", [1, 3])
def test_a_bias_that_fixes_the_heads(heads):
    model = attention(
        "float[n, h, m, 4] q",
        "k = Neg(q) v = Abs(q)",
        "z = Add(s, bias)",
        bias=noise(3, 1, 1),
    )
    assert_fused(model, broadcasts=3)
    assert_matches_onnxruntime(model, {"q": noise(2, heads, 5, 4)})


@pytest.mark.parametrize(("cap", "fused"), [(1.5, 1), (-1.5, 0)])
def test_scores_that_are_capped(cap, fused):
    model = attention(
        "float[n, 2, m, 4] q",
        "k = Neg(q) v = Abs(q)",
        "a = Mul(s, scale) b = Div(a, cap) c = Tanh(b) z = Mul(c, cap)",
        scale=np.float32(0.4),
        cap=np.float32(cap),
    )
    assert operators_left(model)["Attention"] == fused
    assert_matches_onnxruntime(model, {"q": noise(2, 2, 5, 4)})


MASKED = attention(
    "float[n, 2, m, 4] q, float[b, 1, m, m] mask", "k = Neg(q) v = Abs(q)", "z = Add(s, mask)"
)


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_large_mask_swallows_the_scores(backend):
    q = noise(1, 2, 6, 4)
    program = pinnace.compile(load(MASKED), backends=[backend])
    (y,) = pinnace.Runner(program).run({"q": q, "mask": np.full((1, 1, 6, 6), -1e9, np.float32)})
    assert_fused(MASKED)
    means = np.abs(q).mean(axis=2, keepdims=True)
    np.testing.assert_allclose(y, np.broadcast_to(means, q.shape), rtol=1e-5)


def test_a_mask_that_stretches_the_scores_names_the_way_out():
    feeds = {"q": noise(1, 2, 5, 4), "mask": noise(3, 1, 5, 5)}
    with pytest.raises(pinnace.Error, match="turn optimization off"):
        pinnace.Runner(pinnace.compile(load(MASKED))).run(feeds)
    (y,) = pinnace.Runner(pinnace.compile(load(MASKED), optimize=False)).run(feeds)
    assert y.shape == (3, 2, 5, 4)


def test_no_keys_give_zeros():
    model = attention("float[1, 2, 5, 4] q, float[1, 2, m, 4] k", "v = Neg(k)")
    assert_fused(model)
    assert_matches_onnxruntime(model, {"q": noise(1, 2, 5, 4), "k": noise(1, 2, 0, 4)})


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_no_heads_give_an_empty_result(backend):
    model = attention("float[1, h, 5, 4] q", "k = Neg(q) v = Abs(q)")
    assert_fused(model)
    program = pinnace.compile(load(model), backends=[backend])
    (y,) = pinnace.Runner(program).run({"q": noise(1, 0, 5, 4)})
    assert y.shape == (1, 0, 5, 4)
