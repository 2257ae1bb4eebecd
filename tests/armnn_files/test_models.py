"""Real models, from us to Arm NN 20.08 and from it to us, within the bounds of their records."""

import numpy as np
import pinnace
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from scipy.special import softmax
from support.command import SHARED, VISION, needs_shared, output_of

from .compare import run_pinnace
from .peer import ArmnnError, run_armnn

pytestmark = needs_shared


def slow(*names):
    """CpuRef takes seconds over each."""
    return [pytest.param(name, marks=pytest.mark.slow) for name in names]


def assert_within_bounds(name, outputs, expected=None):
    record = np.load(VISION / f"{name}.npz")
    assert len(outputs) == sum(key.startswith("output_") for key in record)
    for i, got in enumerate(outputs):
        want = record[f"output_{i}"] if expected is None else expected[i]
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        most = np.broadcast_to(record[f"most_{i}"], want.shape)
        error = np.abs(got.astype(float) - want)
        assert (error <= most).all()
        assert error[np.isfinite(most)].mean() <= record[f"mean_{i}"]


def feeds_of(name):
    return [np.load(VISION / f"{name}.npz")["input_0"]]


@pytest.mark.parametrize(
    "name",
    [
        "mobilenet_v1_025_224_fp32",
        "mobilenet_v1_025_128_uint8",
        "resnet8_fp32",
        "face_detection_short_fp16",
        "vww_int8",
        *slow("mobilenet_v2_uint8", "mobilenet_v2_int8", "ssd_mobilenet_v1_uint8"),
        *slow("deeplabv3_fp32", "face_landmark_fp16", "pose_detection_sparse"),
    ],
)
def test_armnn_runs_what_we_write(tmp_path, name):
    output_of("convert", VISION / f"{name}.tflite", tmp_path / "ours.armnn")
    assert_within_bounds(name, run_armnn(tmp_path / "ours.armnn", feeds_of(name)))


@pytest.mark.parametrize(
    "name", ["mobilenet_v1_025_128_uint8", "resnet8_fp32", "vww_int8", *slow("mobilenet_v2_uint8")]
)
def test_we_run_what_armnn_writes(tmp_path, name):
    theirs = tmp_path / "theirs.armnn"
    expected = run_armnn(VISION / f"{name}.tflite", feeds_of(name), rewritten=theirs)
    assert_within_bounds(name, run_pinnace(theirs, feeds_of(name), "cpu"), expected)
    if name == "vww_int8":  # It stores int8 elements without saying so, and then cannot read them.
        with pytest.raises(ArmnnError, match="Unsupported data type"):
            run_armnn(theirs, feeds_of(name))


def test_an_int16_softmax_is_exact_where_tflites_table_is_not():
    """TFLite takes e^x for e^-10 below that, so each unlikely class keeps 2 of 32768."""
    path = SHARED / "models/mixed/kws_int16x8.tflite"
    record = np.load(path.with_suffix(".npz"))
    litert = Interpreter(
        str(path),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    litert.allocate_tensors()
    litert.set_tensor(litert.get_input_details()[0]["index"], record["input_0"])
    litert.invoke()
    name = "model/dense/MatMul;model/dense/BiasAdd"
    (logits,) = (each for each in litert.get_tensor_details() if each["name"] == name)
    real = litert.get_tensor(logits["index"]) * logits["quantization"][0]
    exact = np.minimum(np.rint(softmax(real) * 32768), 32767)
    (got,) = run_pinnace(pinnace.Model.load(path).to_bytes("armnn"), [record["input_0"]], "cpu")
    np.testing.assert_array_equal(got, exact)
    assert np.abs(record["output_0"] - exact).max() == 2 * (exact.size - 1)
