"""Calls Arm NN 20.08, through peer.cpp."""

import copy
import io
import math
import subprocess

import numpy as np
from support.command import PINNACE

from .encoding import encode

DTYPES = {
    "Float32": np.float32,
    "Float16": np.float16,
    "QAsymmU8": np.uint8,
    "QAsymmS8": np.int8,
    "QSymmS8": np.int8,
    "QSymm16": np.int16,
    "Signed32": np.int32,
    "Boolean": np.bool_,
}


class ArmnnError(Exception):
    pass


def run_armnn(model, feeds, rewritten=None):
    """CpuRef's outputs. Before it tries to run, Arm NN's serializer writes `rewritten`."""
    done = subprocess.run(
        [PINNACE.with_name("armnn_file_peer"), model, *([rewritten] if rewritten else [])],
        input=b"".join(values.tobytes() for values in feeds),
        capture_output=True,
        timeout=600,
    )
    if done.returncode != 0:
        raise ArmnnError(done.stderr.decode(errors="replace") or f"status {done.returncode}")
    stream, outputs = io.BytesIO(done.stdout), []
    while line := stream.readline():
        name, *sizes = line.decode().split()
        dtype, shape = np.dtype(DTYPES[name]), [int(size) for size in sizes]
        data = stream.read(math.prod(shape) * dtype.itemsize)
        outputs.append(np.frombuffer(data, dtype).reshape(shape))
    return outputs


def spelling_of(kind, options):
    """For the layers that Arm NN's reader refuses, or in the case of Fill, fills with 1."""
    if kind == "ElementwiseUnary":
        return options["kind"]
    if kind == "Fill":
        return f"Fill {options['value']}"
    if kind == "Pooling2d" and options["kind"] == "L2":
        sizes = ["left", "right", "top", "bottom", "width", "height", "stride_x", "stride_y"]
        flags = [options["rounding"] == "Ceiling", options["padding"] == "Excluded"]
        return " ".join(["L2", *(f"{int(n)}" for n in [*map(options.get, sizes), *flags])])
    return None


def request_for(net):
    """The file from which the peer makes this network."""
    table = copy.deepcopy(net.table)
    for entry in table["layers"]:
        layer = entry["layer"]
        if name := spelling_of(entry["layer_type"], layer.get("options")):
            entry["layer_type"], layer["options"] = "StandIn", {"inputs": 1, "outputs": 1}
            layer["head"] |= {"name": name, "code": "StandIn"}
    return encode(table)
