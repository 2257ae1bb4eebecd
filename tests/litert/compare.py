"""Runs a model on LiteRT and on Pinnace, and compares the outputs."""

import os
import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .net import Net

PINNACE = os.environ.get("PINNACE", Path(__file__).parents[2] / "build/release/bin/pinnace")
CASES_PER_MODEL = int(os.environ.get("PINNACE_LITERT_CASES", 12))


def run_litert(net):
    interpreter = Interpreter(
        model_content=net.serialize(), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    for index, values in zip(net.graph.inputs, net.feeds, strict=True):
        if list(values.shape) != net.graph.tensors[index].shape:
            interpreter.resize_tensor_input(index, values.shape, strict=True)
    interpreter.allocate_tensors()
    for index, values in zip(net.graph.inputs, net.feeds, strict=True):
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    return [interpreter.get_tensor(index) for index in net.graph.outputs]


def run_pinnace(net, backend):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.tflite").write_bytes(net.serialize())
        command = [PINNACE, "run", folder / "model.tflite", "--backends", backend]
        for i, values in enumerate(net.feeds):
            np.save(folder / f"input_{i}.npy", values)
            command += ["--input", folder / f"input_{i}.npy"]
        done = subprocess.run([*command, "--output-dir", folder], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [np.load(folder / f"output_{i}.npy") for i in range(len(net.graph.outputs))]


def assert_gives(net, expected, steps=0):
    """Quantized outputs may be `steps` off on `reference`, and one step on `cpu`."""
    for backend, allowed in [("reference", steps), ("cpu", max(steps, 1))]:
        outputs = run_pinnace(net, backend)
        for index, got, want in zip(net.graph.outputs, outputs, expected, strict=True):
            tensor = net.graph.tensors[index]
            where = f"{backend}: {tensor.name}"
            assert (got.dtype, got.shape) == (want.dtype, want.shape), where
            if want.dtype.kind == "f":
                # LiteRT sums in float32, so its error grows with the largest value.
                noise = 2e-6 * np.abs(want[np.isfinite(want)]).max(initial=1)
                np.testing.assert_allclose(got, want, rtol=1e-5, atol=noise, err_msg=where)
            else:
                bound = allowed if tensor.quantization else 0
                got, want = got.astype(np.int64), want.astype(np.int64)
                np.testing.assert_allclose(got, want, rtol=0, atol=bound, err_msg=where)


def assert_matches_litert(net, steps=0):
    expected = run_litert(net)
    # A converter would have declared these shapes, and the importer checks them.
    for index, values in zip(net.graph.outputs, expected, strict=True):
        net.graph.tensors[index].shape = net.graph.tensors[index].shape or list(values.shape)
    assert_gives(net, expected, steps)


def random_cases(add_case, *arguments):
    """One model of many cases, as starting a program costs more than running one."""
    net = Net(zlib.crc32(repr((add_case.__name__, arguments)).encode()))
    for _ in range(CASES_PER_MODEL):
        outputs = add_case(net, *arguments)
        net.output(*(outputs if isinstance(outputs, list) else [outputs]))
    return net


def check(add_case, *arguments, steps=0):
    assert_matches_litert(random_cases(add_case, *arguments), steps)
