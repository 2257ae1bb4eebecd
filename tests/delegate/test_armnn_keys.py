"""Arm NN's keys for profiling, fast math and tuning."""

import json

import numpy as np
import pytest
from litert.net import Net, options

from .host import invoke
from .support import SAMPLE, STRICT, delegate, delegated, negated_sum


def run_once(net, settings):
    """The interpreter and its delegate are gone afterwards."""
    return invoke(delegated(net, settings), net.feeds)[0]


def events_of(trace, category):
    return [event for event in json.loads(trace) if event.get("cat") == category]


def convolution(size, channels):
    net = Net.seeded(0)
    weights = net.constant(net.values("float32", [channels, 3, 3, channels]))
    bias = net.constant(np.zeros(channels, "float32"))
    x = net.input("float32", [1, size, size, channels])
    net.output(net.apply("CONV_2D", [x, weights, bias], options("Conv2D", strideW=1, strideH=1)))
    return net


def test_the_internal_profile_is_printed_at_the_end(capfd):
    net = negated_sum()
    interpreter = delegated(net, {"enable-internal-profiling": 1})
    for _ in range(3):
        invoke(interpreter, net.feeds)
    assert capfd.readouterr() == ("", "")
    del interpreter
    trace = capfd.readouterr().out
    assert len(events_of(trace, "run")) == 3
    assert {event["args"]["backend"] for event in events_of(trace, "node")} == {"cpu"}


@pytest.mark.parametrize(
    ("period", "has_counters"),
    [({}, True), ({"counter-capture-period": 1}, True), ({"counter-capture-period": 0}, False)],
)
def test_the_external_profile_goes_to_the_capture_file(tmp_path, capfd, period, has_counters):
    file = tmp_path / "capture.json"
    keys = {"enable-external-profiling": True, "outgoing-capture-file": file}
    run_once(negated_sum(), SAMPLE | keys | period)
    assert capfd.readouterr() == ("", "")
    assert len(events_of(file.read_text(), "run")) == 1
    counters = " ".join(event["name"] for event in events_of(file.read_text(), "counter"))
    assert ("runs" in counters, "additions" in counters) == (has_counters, has_counters)


def test_a_capture_file_that_cannot_be_written(tmp_path, capfd):
    external = {"enable-external-profiling": True}
    with pytest.raises(ValueError, match=r"absent/capture\.json: cannot write"):
        delegate(external | {"outgoing-capture-file": tmp_path / "absent/capture.json"})
    run_once(negated_sum(), external | {"outgoing-capture-file": "/dev/full"})
    assert "/dev/full: cannot write" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("keys", "is_winograd"),
    [
        ({}, True),
        ({"enable-fast-math": True}, True),
        ({"enable-fast-math": False}, False),
        ({"enable-fast-math": True, "cpu.winograd": "off"}, False),
    ],
)
def test_fast_math_is_winograds_method(capfd, keys, is_winograd):
    run_once(convolution(32, 64), keys | {"enable-internal-profiling": 1})
    (step,) = events_of(capfd.readouterr().out, "node")
    assert ("winograd" in step["args"]["kernel"]) == is_winograd


@pytest.mark.opencl
def test_a_tuning_level_adds_tunings_to_the_cache(tmp_path):
    def files_after(level):
        keys = {"backends": "GpuAcc", "cache-dir": tmp_path, "gpu-tuning-level": level}
        run_once(convolution(4, 8), STRICT | keys)
        return set(tmp_path.iterdir())

    assert set() < files_after(0) < files_after(1)
