"""Whole networks on the device."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pinnace
import pytest
from onnx_import.support import load, noise, parse, run_onnxruntime
from suite import generated, transformers
from support.command import ROOT, VISION, input_flags, json_of, needs_shared, run_to_arrays

from .support import BUILD, environment

pytestmark = pytest.mark.opencl

ON_DEVICE = ["--backends", "opencl,cpu", "--cache-dir", BUILD / "opencl-cache"]


@pytest.mark.parametrize("network", ["mobilenet_v2", "resnet50"])
def test_a_classifier_runs_whole_and_matches(tmp_path, network):
    file = generated.WRITERS["onnx"](network, False, tmp_path)
    words = [file.path, *ON_DEVICE]
    nodes = json_of("inspect", *words, env=environment())["nodes"]
    assert {node["backend"] for node in nodes} == {"opencl"}
    inputs = input_flags(tmp_path, *file.arrays)
    assert file.error(run_to_arrays(tmp_path / "out", *words, *inputs, env=environment())) < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["minilm", "vit"])
def test_a_transformer_runs_whole_and_matches(name):
    folder = ROOT / "build/bench"
    path = transformers.provide(name, folder / "transformers", folder / "export-venv")
    file = transformers.describe(name, path)
    program = pinnace.compile(path, backends="opencl", strict=True, cache_dir="")
    assert file.error(pinnace.Runner(program).run(*file.arrays)) < 1e-4


@needs_shared
@pytest.mark.unsanitized
def test_every_convolution_of_the_real_models_is_on_the_device():
    for model in VISION.glob("*.tflite"):
        nodes = json_of("inspect", model, *ON_DEVICE, env=environment())["nodes"]
        backends = {node["backend"] for node in nodes if node["op"].endswith("Convolution")}
        assert backends == {"opencl"}, model.name


def test_threads_share_a_program_at_changing_shapes():
    model = parse(
        """g (float[batch, 8, height, 6] x) => (float[batch, 20] y) {
            a = Conv<pads = [1, 1, 1, 1]>(x, w)
            angles = Atan(a)
            b = Mul(angles, a)
            y = ReduceMax<keepdims = 0>(b, image_axes)
        }""",
        w=noise(20, 8, 3, 3),
        image_axes=np.int64([2, 3]),
    )
    program = pinnace.compile(load(model), backends="opencl", cache_dir=BUILD / "opencl-cache")
    transfers = {
        edge.transfer for edge in program.edges() if "runtime" not in (edge.source, edge.target)
    }
    assert transfers == {"exported"}  # PoCL shares the host's memory.

    def check(seed):
        runner = pinnace.Runner(program)
        for batch, height in ((1, 5), (3, 9 + seed), (1, 5)):
            x = noise(batch, 8, height, 6, seed=seed)
            (expected,) = run_onnxruntime(model, {"x": x})
            np.testing.assert_allclose(runner.run(x)[0], expected, rtol=1e-4, atol=1e-4)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(check, range(3)))
    assert program.notices() == []
