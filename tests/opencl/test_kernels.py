"""The kernels' answers on PoCL, and their races and bounds under Oclgrind."""

import json
import re
import struct

import numpy as np
import pytest
from onnx_import.support import noise, parse
from support.command import ROOT, json_of

from .support import OCLGRIND, STYLES, Trial, convolutions, environment, every_other_kernel, option

pytestmark = pytest.mark.opencl

PRODUCTS = "Convolution,TransposedConvolution,FullyConnected,MatMul,Attention,Chain"
OTHERS = [
    "Unary,Binary,Clamp,Compare,Select,Cast,Quantize,Dequantize,Pool,Resize,Reduce,Normalize",
    "Softmax,Reshape,Squeeze,Unsqueeze,Require,Transpose,Slice,Pad,Concatenate,Gather,Tile",
    "BroadcastTo,DepthToSpace,SpaceToDepth,SpaceToBatch,BatchToSpace",
]


def conform(folder, *flags):
    report = json_of("conform", "opencl", *flags, cwd=folder, env=environment(), timeout=3600)
    assert report["failures"] == []
    return {row["op"].split()[0] for row in report["rows"] if row["passed"]}


@pytest.mark.unsanitized
@pytest.mark.parametrize("operators", [PRODUCTS, ",".join(OTHERS)], ids=["products", "others"])
def test_it_conforms(tmp_path, operators):
    assert conform(tmp_path, "--operators", operators) == set(operators.split(","))


@pytest.mark.slow
@pytest.mark.parametrize("precision", [[], ["--reduced-precision"]], ids=["full", "reduced"])
@pytest.mark.parametrize("style", STYLES)
def test_each_style_conforms(tmp_path, style, precision):
    assert "Convolution" in conform(tmp_path, *option("kernels", style), *precision, "--seed", 1)


def launched(trial, *flags):
    words = ["profile", *trial.words, "--runs", 1, *flags]
    steps = json_of(*words, env=environment())["nodes"]
    return [step for step in steps if step["op"] != "Transfer"]


@pytest.mark.unsanitized
@pytest.mark.parametrize("style", STYLES)
def test_every_variant_is_right_and_clean(tmp_path, style):
    trial = convolutions(tmp_path)
    flags = ["--strict", *option("kernels", style)]
    assert trial.check(*flags, *option("tuning", "quick"), **OCLGRIND) == ""
    for variant in range(8):
        # A stored tuning is its effort and the number of its variant.
        trial.rewrite_cache(
            lambda old, variant=variant: struct.pack("<II", 2, variant) if len(old) == 8 else old
        )
        # Some products have fewer variants. Oclgrind must have nothing to add to that.
        too_high = "pinnace: warning: a cached tuning was not used: it is damaged\n"
        assert trial.check(*flags, **OCLGRIND) in ("", too_high if variant > 0 else "")


@pytest.mark.parametrize("style", STYLES)
def test_every_other_kernel_is_right_and_clean(tmp_path, style):
    trial = every_other_kernel(tmp_path)
    assert trial.check("--strict", *option("kernels", style), **OCLGRIND) == ""


def test_those_models_reach_every_kernel_and_have_device_times(tmp_path):
    steps = []
    for make in (convolutions, every_other_kernel):
        (tmp_path / make.__name__).mkdir()
        steps += launched(make(tmp_path / make.__name__))
    sources = (ROOT / "src/backends/opencl/kernels").glob("*.cl")
    defined = {
        name for file in sources for name in re.findall(r"kernel void (\w+)", file.read_text())
    }
    assert {name for step in steps for name in step["kernel"].split(" + ")} == defined | {"view"}
    assert all((step["median_ms"] > 0) == (step["kernel"] != "view") for step in steps)


@pytest.mark.parametrize("style", ["mobile", "desktop"])
def test_reduced_precision_rounds_but_keeps_a_norms_large_input(tmp_path, style):
    model = parse(
        """g (float[3, 40] x) => (float[3, 24] y) {
            a = MatMul(x, small)
            hidden = Relu(a)
            huge = MatMul(hidden, large)
            y = LayerNormalization(huge, gain)
        }""",
        small=noise(40, 36),
        large=noise(36, 24) * 1e4,
        gain=np.ones(24, np.float32),
    )
    trial = Trial(tmp_path, model, x=noise(3, 40))
    flags = ["--strict", "--reduced-precision", *option("kernels", style)]
    assert trial.check(*flags, tolerance=3e-3, **OCLGRIND) == ""
    assert np.abs(np.load(tmp_path / "output_0.npy") - trial.expected[0]).max() > 1e-5


def test_an_index_out_of_range_fails_the_run(tmp_path):
    trial = every_other_kernel(tmp_path)
    np.save(tmp_path / "input_1.npy", np.int64([0, 4, 1]))
    done = trial.call()
    assert done.returncode == 1
    assert re.search("Gather '.*': an index is out of range", done.stderr)


def test_overflow_of_float16_fails_the_run(tmp_path):
    model = parse(
        """g (float[3, 8] x) => (float[3, 8] y) {
            a = MatMul(x, w)
            y = MatMul(a, w)
        }""",
        w=noise(8, 8),
    )
    done = Trial(tmp_path, model, x=noise(3, 8) * 1e5).call("--reduced-precision")
    assert done.returncode == 1
    assert "a result is not finite in float16" in done.stderr


def test_softplus_keeps_its_tail(tmp_path):
    model = parse("g (float[3] x) => (float[3] y) { s = Softplus(x)  y = Log(s) }")
    assert Trial(tmp_path, model, x=np.float32([-20, -16, 3])).check("--strict") == ""


def test_a_trace_has_the_devices_own_times(tmp_path):
    convolutions(tmp_path).check("--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())
    (track,) = (event for event in events if event["ph"] == "M")
    assert track["args"]["name"] == "opencl: queue"
    (run,) = (event for event in events if event.get("cat") == "run")
    kernels = [event for event in events if event["tid"] == track["tid"] and event["ph"] == "X"]
    assert sum(event["args"]["multiply_adds"] > 0 for event in kernels) == 2
    assert all(run["ts"] < event["ts"] < run["ts"] + run["dur"] for event in kernels)


def test_empty_operands_of_results_that_are_not_empty(tmp_path):
    """OpenCL allows no buffer of 0 bytes, and before 2.1 no launch of 0 items."""
    model = parse(
        """g (float[2, 0] none, float[2, 3] x) => (float[2, 3] joined, float[2, 3] padded) {
            joined = Concat<axis = 1>(none, x, nothing)
            padded = Pad(none, pads, value)
        }""",
        nothing=noise(2, 0),
        pads=np.int64([0, 1, 0, 2]),
        value=np.float32(7),
    )
    trial = Trial(tmp_path, model, none=noise(2, 0), x=noise(2, 3))
    assert trial.check("--strict", "--no-optimize", **OCLGRIND) == ""
