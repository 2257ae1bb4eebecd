"""Whole models, which TFLite's own NNAPI delegate drives."""

import os
import platform
import re
import sys

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from support.command import ROOT, VISION, call, needs_shared

from .client import LIBRARY, library
from .stock_delegate import StockDelegate

pytestmark = [
    needs_shared,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the delegate is that for x86-64"),
]

MOBILENETS = [
    "mobilenet_v1_025_224_fp32",
    "mobilenet_v1_025_128_uint8",
    "mobilenet_v2_uint8",
    "mobilenet_v2_int8",
]


def run_delegated(delegate, name):
    """Checks the outputs against the recording. Returns whether one partition was all."""
    interpreter = Interpreter(
        str(VISION / f"{name}.tflite"),
        experimental_delegates=[delegate],
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    recorded = np.load(VISION / f"{name}.npz")
    port = interpreter.get_input_details()[0]["index"]
    for fed in np.zeros_like(recorded["input_0"]), recorded["input_0"]:
        interpreter.set_tensor(port, fed)
        interpreter.invoke()
    ends = [output["index"] for output in interpreter.get_output_details()]
    for index, end in enumerate(ends):
        errors = abs(np.float64(interpreter.get_tensor(end)) - recorded[f"output_{index}"])
        most = np.broadcast_to(recorded[f"most_{index}"], errors.shape)
        assert (errors <= most).all()
        assert errors[np.isfinite(most)].mean() <= recorded[f"mean_{index}"]
    partitions = [node for node in interpreter._get_ops_details() if node["op_name"] == "DELEGATE"]
    return (
        len(partitions) == 1
        and port in partitions[0]["inputs"]
        and set(ends) == set(partitions[0]["outputs"])
    )


def backends_in(log):
    return re.findall(r"runs on (\w+)", log)


@pytest.mark.parametrize("use_burst", [False, True])
@pytest.mark.parametrize("name", MOBILENETS)
def test_a_whole_mobilenet(capfd, name, use_burst):
    assert run_delegated(StockDelegate(library("--verbose-logging"), use_burst=use_burst), name)
    assert set(backends_in(capfd.readouterr().err)) == {"cpu"}


def test_tflite_opens_it_as_the_library_of_the_system(tmp_path):
    (tmp_path / "libneuralnetworks.so").symlink_to(LIBRARY)
    script = f"from {__name__} import *; assert run_delegated(StockDelegate(), MOBILENETS[-1])"
    variables = {"LD_LIBRARY_PATH": str(tmp_path), "PINNACE_NNAPI_OPTIONS": "--verbose-logging"}
    environment = os.environ | variables | {"PYTHONPATH": str(ROOT / "tests")}
    done = call("-c", script, program=[sys.executable], env=environment)
    assert done.returncode == 0, done.stderr
    assert set(backends_in(done.stderr)) == {"cpu"}


@pytest.mark.parametrize(
    "name",
    [
        "deeplabv3_fp32",
        "face_detection_short_fp16",
        "face_landmark_fp16",
        "pose_detection_sparse",
        "resnet8_fp32",
        "ssd_mobilenet_v1_uint8",
        "vww_int8",
    ],
)
def test_the_other_models(capfd, name):
    run_delegated(StockDelegate(library("--verbose-logging")), name)
    assert backends_in(capfd.readouterr().err).count("cpu") >= 10
