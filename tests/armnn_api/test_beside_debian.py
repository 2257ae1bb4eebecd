"""One program, built unchanged against Debian's Arm NN 20.08 and against the component `armnn`."""

import json
import re

import numpy as np
import pytest
from armnn_speed import answers, tensor_of
from support.command import VISION, needs_shared, output_of

pytestmark = pytest.mark.unsanitized

BACKENDS = ["CpuRef", "CpuAcc"]


def assert_same_tensor(got, expected, name, steps=1):
    (kind, values), (expected_kind, expected_values) = tensor_of(got), tensor_of(expected)
    assert kind == expected_kind, name
    bound = steps if kind.startswith("Q") else 1e-5
    np.testing.assert_allclose(values, expected_values, rtol=0, atol=bound, err_msg=name)


def assert_same_tensors(got, expected):
    assert got.keys() == expected.keys()
    for name in expected:
        assert_same_tensor(got[name], expected[name], name)


@pytest.fixture(scope="module")
def saved(debian, tmp_path_factory):
    """Arm NN's outputs for each layer, and the folder of its files."""
    folder = tmp_path_factory.mktemp("saved")
    outputs = answers(debian, "CpuRef", "layers", folder)
    assert len(outputs) == 80
    return outputs, folder


def test_each_build_has_only_its_own_headers_and_libraries(ours, debian):
    assert "/usr/include/armnn" in debian.with_suffix(".d").read_text()
    assert "/usr/include/armnn" not in ours.with_suffix(".d").read_text()
    assert re.findall(r"lib\S*(?:armnn|pinnace)\S* =>", output_of(ours, program=["ldd"])) == [
        "libpinnace-armnn.so.0 =>",
        "libpinnace.so.0 =>",
    ]
    assert "libpinnace" not in output_of(debian, program=["ldd"])


@pytest.mark.parametrize("backend", BACKENDS)
def test_layers_as_built_and_as_serialized(ours, saved, backend, tmp_path):
    assert_same_tensors(answers(ours, backend, "layers", tmp_path), saved[0])
    assert_same_tensors(answers(ours, backend, "files", tmp_path), saved[0])


def test_the_files_that_arm_nn_wrote(ours, saved):
    outputs, folder = saved
    # Its serializer has no code for SoftReLu, and writes that of Sigmoid.
    expected = outputs | {"Activation-SoftReLu:0": outputs["Activation-Sigmoid:0"]}
    assert_same_tensors(answers(ours, "CpuAcc", "files", folder), expected)


def measurements(event):
    """The count of values in each measurement of an event, by its name."""
    entries = ((key.split("_#")[0], node) for key, node in event.items() if key != "type")
    return {name: (len(node["raw"]), node["unit"]) for name, node in entries if "raw" in node}


@pytest.mark.parametrize("backend", BACKENDS)
def test_errors_shapes_debugging_profiles_support_and_utilities(ours, debian, backend):
    got, expected = answers(ours, backend, "facts"), answers(debian, "CpuRef", "facts")
    inferences = []
    for facts in got, expected:
        inference = json.loads(facts.pop("profile"))["ArmNN"]["inference_measurements_#1"]
        (execution,) = (node for key, node in inference.items() if key.startswith("Execute_#"))
        (step,) = (node for key, node in execution.items() if "Workload_Execute_#" in key)
        inferences.append((measurements(inference), measurements(step)["Wall clock time"]))
    assert inferences[0] == inferences[1]
    assert got == expected
    assert len(got) > 35


@needs_shared
@pytest.mark.parametrize("name", ["mobilenet_v1_025_128_uint8", "mobilenet_v1_025_224_fp32"])
def test_a_real_model(ours, debian, name):
    words = ["model", VISION / f"{name}.tflite", 1]
    expected = answers(debian, "CpuRef", *words)
    for backend in BACKENDS:
        got = answers(ours, backend, *words)
        assert got.keys() == expected.keys()
        # Arm NN rounds through floats, and CpuRef here as TFLite does, layer after layer.
        assert_same_tensor(got["output:0"], expected["output:0"], name, steps=4)
        assert tensor_of(got["output:0"])[1].argmax() == tensor_of(expected["output:0"])[1].argmax()
        for key in expected.keys() - {"output:0", "milliseconds"}:
            assert got[key] == expected[key]
