"""--reduced-precision on real models, on emulated processors with and without float16."""

import os

import numpy as np
import pytest
from support.command import ROOT, SHARED, VISION, input_flags, json_of, needs_shared, run_to_arrays

pytestmark = [pytest.mark.emulated, needs_shared]

FLAG = "--reduced-precision"
CLASSIFIER = VISION / "mobilenet_v1_025_224_fp32.tflite"
LARGE_POOL = SHARED / "models/reported/global_pool_fp16_overflow.onnx"


def arm(processor):
    return ["qemu-aarch64", "-cpu", processor, str(ROOT / "build/aarch64/bin/pinnace")]


def run(folder, model, *flags, **options):
    picture = np.load(model.with_suffix(".npz"))["input_0"]
    return run_to_arrays(folder, model, *input_flags(folder, picture), *flags, **options)[0]


def recorded(model):
    return np.load(model.with_suffix(".npz"))["output_0"]


def test_only_the_flag_brings_in_float16():
    words = ["profile", CLASSIFIER, "--runs", 1]
    assert "gemm_f16" in str(json_of(*words, FLAG, program=arm("cortex-a76")))
    assert "gemm_f16" not in str(json_of(*words, program=arm("cortex-a76")))


def test_a_classifier_keeps_its_answer_at_any_thread_count(tmp_path):
    alone, shared = (
        run(tmp_path, CLASSIFIER, FLAG, "--threads", threads, program=arm("cortex-a76"))
        for threads in (1, 3)
    )
    np.testing.assert_array_equal(shared, alone)
    expected = recorded(CLASSIFIER)
    assert alone.argmax() == expected.argmax()
    # Ten layers are each off by about 2^-10, which is at most 0.1 in a logit of about 10.
    np.testing.assert_allclose(alone, expected, rtol=0.1, atol=1e-5)


def test_a_sum_past_the_range_of_float16_stays_right(tmp_path):
    got = run(tmp_path, LARGE_POOL, FLAG, program=arm("cortex-a76"))
    np.testing.assert_allclose(got, recorded(LARGE_POOL), rtol=2**-8)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({}, id="x86"),
        pytest.param({"program": arm("cortex-a53")}, id="cortex-a53"),
        pytest.param(
            {"program": arm("cortex-a76"), "env": os.environ | {"PINNACE_ISA": "neon"}}, id="capped"
        ),
    ],
)
def test_without_float16_the_flag_changes_nothing(tmp_path, options):
    with_flag = run(tmp_path, CLASSIFIER, FLAG, **options)
    np.testing.assert_array_equal(with_flag, run(tmp_path, CLASSIFIER, **options))
