"""Corners of the operator specification: rare defaults and types, and what it rules out."""

import numpy as np
import pinnace
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as peer

from .support import assert_gives, assert_matches_onnxruntime, load, noise, parse, run_onnxruntime
from .test_operators import check, one_node

BIG = 2**60 + 1
CUBE = noise(2, 3, 4)
HEADS = noise(1, 2, 3, 4)
IMAGE = noise(1, 2, 5, 5)
MATRIX = noise(2, 3)
ONE = np.float32([1])
STEPS = noise(3, 2, 4)
THREE = np.float32([1, 2, 3])
RNN = [STEPS, noise(1, 3, 4), noise(1, 3, 3)]
UNITS = {"hidden_size": 3}


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_an_omitted_bound_clips_to_the_last_finite_number(dtype):
    for bounds in ([], [dtype(0)], [None, dtype(0)]):
        check("Clip", dtype([np.inf, -np.inf, np.nan, 1]), *bounds)


VALID = [
    ("Range", [np.zeros((), np.float32), np.float32(0.3), np.float32(0.1)], {}),
    ("Mean", [np.float16([60000]), np.float16([60000])], {}),
    ("Sum", [np.float16([60000]), np.float16([60000]), np.float16([-60000])], {}),
    ("Abs", [np.uint64([2**63 + 1])], {}),
    ("Einsum", [MATRIX, noise(1, 2)], {"equation": "ij,jk"}),
    ("Einsum", [CUBE, noise(2, 1, 4)], {"equation": "ijk,ijk->i"}),
    ("AffineGrid", [noise(1, 2, 3), [1, 1, 2, 3]], {}),
    ("BatchNormalization", [CUBE, *[noise(3, 4) ** 2] * 4], {"opset": 7, "spatial": 0}),
    ("GRU", [STEPS, noise(1, 9, 4), noise(1, 9, 3)], UNITS | {"activations": ["sigmoid", "relu"]}),
]


@pytest.mark.parametrize(("op", "inputs", "settings"), VALID, ids=[case[0] for case in VALID])
def test_a_rare_case_matches_onnxruntime(op, inputs, settings):
    check(op, *inputs, **settings)


# By hand, since ONNX Runtime lacks these, or rounds them to a double.
WORKED = [
    ("ReduceL1", [np.int64([-BIG, 2])], {}, np.int64([BIG + 2])),
    ("ReduceSumSquare", [np.int64([2**30 + 1])], {}, np.int64([(2**30 + 1) ** 2])),
    (
        "Gemm",
        [np.int32([[3]]), np.int32([[1]]), np.int32([[3]])],
        {"alpha": 0.5, "beta": 0.5},
        np.int32([[3]]),
    ),
    ("Einsum", [np.float32([[2]]), THREE[:, None]], {"equation": "ij,jk"}, np.float32([[12]])),
    ("Hardmax", [noise(2, 0)], {}, noise(2, 0)),
]


@pytest.mark.parametrize(
    ("op", "inputs", "settings", "expected"), WORKED, ids=[case[0] for case in WORKED]
)
def test_a_rare_case_matches_its_formula(op, inputs, settings, expected):
    assert_gives(one_node(op, *inputs, **settings), {"x": inputs[0]}, [expected])


def assert_both_refuse(model, feeds, message):
    with pytest.raises((peer.Fail, peer.InvalidArgument, peer.InvalidGraph, peer.RuntimeException)):
        run_onnxruntime(model, feeds)
    with pytest.raises(pinnace.Error, match=message):
        pinnace.Runner(pinnace.compile(load(model))).run(feeds)


INVALID_WITH_ANY_SIZES = [
    ("Not", [np.int32([1])], {}, "takes bool"),
    ("And", [np.int32([1]), np.int32([2])], {}, "takes bool"),
    ("Concat", [MATRIX], {"axis": 5}, "axis"),
    ("ConvTranspose", [IMAGE, noise(2, 2, 2, 2), ONE], {}, "the bias must have"),
    ("Col2Im", [noise(1, 4, 4), [3, 3], [2, 2, 1]], {}, "block_shape"),
    ("MaxUnpool", [noise(1, 1, 2), [[[0, 3]]], [5]], {"kernel_shape": [2]}, "output_shape"),
    ("GatherND", [CUBE, [[0]]], {"batch_dims": 1}, "differ in batch"),
    ("ScatterND", [MATRIX, [[0], [1]], np.float32(1)], {}, "are a scalar"),
    ("TensorScatter", [noise(2, 4, 2), noise(1, 2, 2)], {"opset": 24}, "differ before the axis"),
    ("OneHot", [np.int64([1]), 3, THREE], {}, "the values must have"),
    ("BatchNormalization", [CUBE, *[noise(3, 4)] * 4], {}, r"input \d must have"),
    ("InstanceNormalization", [MATRIX, THREE, THREE], {}, "spatial"),
    ("GroupNormalization", [CUBE, THREE, THREE], {"num_groups": 2}, "does not divide"),
    ("LayerNormalization", [MATRIX, noise(2, 2, 3)], {}, "does not broadcast"),
    ("Gemm", [MATRIX, noise(3, 1), noise(5)], {}, "does not broadcast"),
    ("Einsum", [CUBE, noise(2, 4, 3)], {"equation": "ijk,ijk->i"}, "two different sizes"),
    ("Slice", [MATRIX, [-7], [-9, -9], [0, 1], [-1, -1]], {}, "the starts must have"),
    ("Split", [THREE], {"outputs": 2}, "do not add up"),
    ("Pad", [THREE, [-2, -2]], {}, "negative size"),
    ("CenterCropPad", [MATRIX, [4]], {}, "the target must have"),
    ("Resize", [MATRIX, None, np.float32([1, 0])], {}, "finite and above 0"),
    ("Resize", [MATRIX, None, np.float32([1, np.nan])], {}, "finite and above 0"),
    ("AffineGrid", [noise(1, 2, 3), [2, 1, 2, 2]], {}, "differ in batch"),
    ("DFT", [noise(1, 4, 1), 0], {}, "dft_length must be above 0"),
    ("STFT", [noise(1, 9, 1), -2, None, 4], {}, "frame_step must be above 0"),
    ("STFT", [noise(1, 9, 1), 2, ONE, 4], {}, "not of frame_length"),
    ("RotaryEmbedding", [HEADS, noise(5, 2), noise(5, 2), [[0, -1, 2]]], {"opset": 23}, "index -1"),
    ("RNN", [*RNN, None, np.int32([4, 1])], UNITS, "past the number of steps"),
    ("RNN", [*RNN, None, np.int32([-1, 1])], UNITS, "is negative"),
    ("RNN", [*RNN, noise(1, 4)], UNITS, "the biases must have"),
    ("RNN", [*RNN, None, None, noise(2, 2, 3)], UNITS, "an initial state must have"),
    ("RNN", [*RNN[:2], noise(2, 3, 3)], UNITS, "the recurrent weights must have"),
    ("GRU", [STEPS, noise(1, 12, 4), noise(1, 12, 3)], UNITS | {"clip": 1.0}, "weights must have"),
]

INVALID_WITH_FIXED_SIZES = [
    ("BatchNormalization", [noise(2, 1, 3), *[THREE] * 4], {}, r"input \d must have"),
    ("InstanceNormalization", [CUBE, ONE, ONE], {}, r"input \d must have"),
    ("RMSNormalization", [noise(2, 1), THREE], {"opset": 23}, "does not broadcast"),
    ("Gemm", [noise(1, 3), noise(3, 2), noise(4, 2)], {}, "does not broadcast"),
    (
        "NonMaxSuppression",
        [noise(1, 4, 5), noise(1, 1, 4), [9]],
        {"center_point_box": 1},
        "the boxes must have",
    ),
    ("AffineGrid", [noise(1, 2, 3), [1, 1, 2, 2, 2]], {}, "size must have"),
    ("DFT", [noise(1, 4, 0)], {}, "1 or 2"),
    ("RotaryEmbedding", [HEADS, noise(5, 1), noise(5, 1), [[0, 1, 2]]], {"opset": 23}, "2 angles"),
    ("RNN", [*RNN, None, np.int32([2])], UNITS, "sequence_lens must have"),
]

INVALID = [(*case, False) for case in INVALID_WITH_ANY_SIZES + INVALID_WITH_FIXED_SIZES]
INVALID += [(*case, True) for case in INVALID_WITH_ANY_SIZES]


@pytest.mark.parametrize(
    ("op", "inputs", "settings", "message", "is_free"), INVALID, ids=[case[0] for case in INVALID]
)
def test_an_invalid_node_is_refused(op, inputs, settings, message, is_free):
    free = range(inputs[0].ndim) if is_free else ()
    assert_both_refuse(one_node(op, *inputs, free=free, **settings), {"x": inputs[0]}, message)


def test_scales_that_are_fed_are_checked():
    model = parse('g (float[2, 3] x, float[2] s) => (float[a, b] y) { y = Resize (x, "", s) }')
    assert_matches_onnxruntime(model, {"x": MATRIX, "s": np.float32([1, 2])})
    assert_both_refuse(model, {"x": MATRIX, "s": np.float32([1, 0])}, "finite and above 0")


def test_lengths_that_are_fed_are_checked_on_each_run():
    model = parse(
        """g (float[3, 2, 4] x, int32[2] lengths) => (float[3, 1, 2, 3] y) {
            y = RNN <hidden_size = 3> (x, w, r, "", lengths)
        }""",
        w=RNN[1],
        r=RNN[2],
    )
    feeds = {"x": STEPS, "lengths": np.int32([3, 1])}
    runner = pinnace.Runner(pinnace.compile(load(model), backends=["cpu"], strict=True))
    np.testing.assert_allclose(runner.run(feeds)[0], run_onnxruntime(model, feeds)[0], atol=1e-5)
    with pytest.raises(pinnace.InvalidArgumentError, match="past the number of steps"):
        runner.run(feeds | {"lengths": np.int32([4, 1])})


@pytest.mark.parametrize("largest", [0, 1])
@pytest.mark.parametrize("k", [1, 2, 9])
def test_top_k_takes_nan_for_the_largest(k, largest):
    x = noise(9, 9)
    np.fill_diagonal(x, np.nan)
    x[0, 1] = np.inf
    check("TopK", x, [k], largest=largest, outputs=2)


@pytest.mark.parametrize("versions", [(11, 13), (13, 11)])
def test_a_domain_that_is_imported_twice_has_the_higher_version(versions):
    graph = "g (float[2, 3, 4] x) => (float[2, 3, 4] y) { y = Softmax(x) }"
    model = parse(graph, opset=versions[0])
    model.opset_import.add(domain="ai.onnx", version=versions[1])
    assert_gives(model, {"x": CUBE}, run_onnxruntime(parse(graph, opset=13), {"x": CUBE}))
