"""Drives a stock interpreter. It needs NumPy alone, so it also runs beside tflite-runtime."""

import json
import sys
from pathlib import Path

import numpy as np


def read_output(interpreter, details):
    """`get_tensor` refuses an empty tensor that has no memory."""
    if 0 in details["shape"]:
        return np.empty(details["shape"], details["dtype"])
    return interpreter.get_tensor(details["index"])


def invoke(interpreter, feeds):
    """The outputs of one run. Inputs are resized to fit."""
    ports = interpreter.get_input_details()
    for port, values in zip(ports, feeds, strict=True):
        if tuple(port["shape"]) != values.shape:
            interpreter.resize_tensor_input(port["index"], values.shape)
    interpreter.allocate_tensors()
    for port, values in zip(ports, feeds, strict=True):
        interpreter.set_tensor(port["index"], values)
    interpreter.invoke()
    return [read_output(interpreter, port) for port in interpreter.get_output_details()]


def left_and_all(interpreter):
    """The main graph's operators that no delegate has, and all of them, by the host's own account.

    Ask before `allocate_tensors`, which lets the default delegate take more.
    """
    nodes = interpreter._get_ops_details()
    own = [node for node in nodes if node["op_name"] != "DELEGATE"]
    producers = {tensor: node for node in own for tensor in node["outputs"]}
    taken = set()
    for partition in nodes[len(own) :]:
        wanted = set(partition["outputs"])
        while wanted:
            node = producers.get(wanted.pop())
            if node and node["index"] not in taken:
                taken.add(node["index"])
                wanted |= set(node["inputs"]) - set(partition["inputs"])
    left = [node["op_name"] for node in own if node["index"] not in taken]
    return left, [node["op_name"] for node in own]


def serve(library, folder):
    """Runs each NAME.tflite on NAME.npz into NAME.out.npz, and prints what was left of each."""
    import tflite_runtime.interpreter as tflite

    delegate, report = tflite.load_delegate(library), {}
    for model in folder.glob("*.tflite"):
        try:
            tflite.Interpreter(str(model))
        except ValueError:
            continue  # It has an operator or a type that this release lacks.
        with np.load(model.with_suffix(".npz")) as saved:
            runs, *feeds = saved.values()
        interpreter = tflite.Interpreter(str(model), experimental_delegates=[delegate])
        report[model.stem] = left_and_all(interpreter)
        outputs = [output for _ in range(runs) for output in invoke(interpreter, feeds)]
        np.savez(model.with_suffix(".out.npz"), *outputs)
    print(json.dumps(report))


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))
