"""Devices with no more than the specification demands, and calls that may fail on any."""

import pytest
from onnx_import.support import noise, parse

from .support import OCLGRIND, Trial, convolutions, option

pytestmark = pytest.mark.opencl

# The numbers of queries, from Khronos's headers.
QUERIES = {
    "MAX_WORK_ITEM_SIZES": 0x1005,
    "MAX_PARAMETER_SIZE": 0x1017,
    "SINGLE_FP_CONFIG": 0x101B,
    "GLOBAL_MEM_SIZE": 0x101F,
    "ENDIAN_LITTLE": 0x1026,
    "AVAILABLE": 0x1027,
    "COMPILER_AVAILABLE": 0x1028,
    "PROFILE": 0x102E,
    "EXTENSIONS": 0x1030,
    "HALF_FP_CONFIG": 0x1033,
}
INF_NAN, ROUND_TO_NEAREST, ROUND_TO_ZERO = 2, 4, 8


def says(**answers):
    """With an empty answer, the query fails."""
    return {f"SPY_SAYS_{QUERIES[name]}": answer for name, answer in answers.items()}


def product_and_softmax(folder):
    model = parse(
        "g (float[5, 20] x) => (float[5, 130] y) { a = MatMul(x, w)  y = Softmax(a) }",
        w=noise(20, 130),
    )
    return Trial(folder, model, x=noise(5, 20))


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (says(SINGLE_FP_CONFIG=INF_NAN | ROUND_TO_ZERO), "rounding to the nearest"),
        (says(SINGLE_FP_CONFIG=ROUND_TO_NEAREST), "lack infinity"),
        (says(ENDIAN_LITTLE=0), "big-endian"),
        (says(AVAILABLE=0), "not available"),
        (says(COMPILER_AVAILABLE=0), "no compiler"),
        (says(PROFILE="EMBEDDED_PROFILE"), "64-bit integers"),
        (says(GLOBAL_MEM_SIZE=""), "no device can be used"),
        (says(MAX_PARAMETER_SIZE=256), "the device passes at most 256"),
    ],
)
def test_the_next_backend_takes_over_from_a_lesser_device(tmp_path, answers, reason):
    assert reason in convolutions(tmp_path).check(**answers)


def test_the_least_room_for_arguments_in_the_full_profile_is_enough(tmp_path):
    assert convolutions(tmp_path).check("--strict", **says(MAX_PARAMETER_SIZE=1024)) == ""


@pytest.mark.parametrize("limit", [{"OCLGRIND_MAX_WGSIZE": 12}, {"OCLGRIND_LOCAL_MEM_SIZE": 256}])
def test_kernels_fit_small_groups_and_little_local_memory(tmp_path, limit):
    flags = ["--strict", *option("kernels", "desktop")]
    assert product_and_softmax(tmp_path).check(*flags, **OCLGRIND, **limit) == ""


def test_kernels_fit_groups_with_short_sides(tmp_path):
    assert convolutions(tmp_path).check("--strict", **says(MAX_WORK_ITEM_SIZES=4)) == ""


@pytest.mark.parametrize("rounding", [ROUND_TO_ZERO, ROUND_TO_NEAREST | INF_NAN])
def test_halves_are_summed_only_where_an_overflow_would_show(tmp_path, rounding):
    model = parse(
        """g (float[2, 16] x) => (float[2, 16] y) {
            a = MatMul(x, w)
            b = MatMul(a, w)
            y = MatMul(b, w)
        }""",
        w=noise(16, 16),
    )
    trial = Trial(tmp_path, model, x=noise(2, 16))
    device = says(EXTENSIONS="cl_khr_fp16", HALF_FP_CONFIG=rounding)
    flags = ["--reduced-precision", *option("kernels", "mobile")]
    # PoCL could not build such a kernel, so the spy stops it for want of memory.
    warning = trial.check(*flags, tolerance=5e-3, SPY_FAILS="halves", **device)
    sums_halves = rounding != ROUND_TO_ZERO
    assert ("halves" in trial.calls) == sums_halves
    assert ("too little memory to build a kernel" in warning) == sums_halves


@pytest.mark.parametrize(
    ("call", "doing"),
    [("clFlush", "submit its work"), ("clEnqueueUnmapMemObject", "unmap a tensor")],
)
def test_a_failed_call_fails_the_run(tmp_path, call, doing):
    model = parse(
        """g (float[8, 8] x) => (float[8, 8] y) {
            a = MatMul(x, w)
            on_host = Atan(a)
            y = MatMul(on_host, w)
        }""",
        w=noise(8, 8),
    )
    done = Trial(tmp_path, model, x=noise(8, 8)).call(SPY_FAILS=call)
    assert done.returncode == 1
    assert f"OpenCL failed to {doing}" in done.stderr
