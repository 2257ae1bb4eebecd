"""Small models for the tests of the Python package, and ways to look at a call from outside."""

import os
import subprocess
import sys
from pathlib import Path

import flatbuffers
import numpy as np
import pinnace
from ai_edge_litert import schema_py_generated as schema

ENDLESS = pinnace.Limits(loop_iterations=2**62)


def runner_of(builder, **options):
    return pinnace.Runner(pinnace.compile(builder.build(ENDLESS), **options))


def negate(shape=(None, 3)):
    builder = pinnace.ModelBuilder()
    x = builder.input("x", np.float32, shape)
    builder.output("y", builder.add("Unary", [x], {"kind": "negate"}))
    return builder


def echo(dtype, shape):
    builder = pinnace.ModelBuilder()
    builder.output("y", builder.input("x", dtype, shape))
    return builder


def difference_and_sum(first="a", second="b"):
    builder = pinnace.ModelBuilder()
    operands = [builder.input(name, np.int32, (2,)) for name in (first, second)]
    builder.output("difference", builder.add("Binary", operands, {"kind": "subtract"}))
    builder.output("sum", builder.add("Binary", operands, {"kind": "add"}))
    return builder


def running_total():
    builder = pinnace.ModelBuilder()
    builder.variable("total", np.int32(0))
    before = builder.add("ReadVariable", [], {"variable": "total"})
    total = builder.add("Binary", [before, builder.input("step", np.int32, ())], {"kind": "add"})
    builder.add_node("AssignVariable", [total], {"variable": "total"})
    builder.output("total", total)
    return builder


def countdown():
    """Loops for as many rounds as its input says."""
    goes_on, step, builder = (pinnace.ModelBuilder() for _ in range(3))
    goes_on.output("y", goes_on.add("Cast", [goes_on.input("n", np.int64, ())], {"to": "bool"}))
    operands = [step.input("n", np.int64, ()), step.constant(np.int64(1))]
    step.output("n", step.add("Binary", operands, {"kind": "subtract"}))
    bodies = [goes_on.build(), step.build()]
    (left,) = builder.add_node("While", [builder.input("n", np.int64, ())], bodies=bodies)
    builder.output("left", left)
    return builder


def tflite_echo(*names, signature=None):
    """A file whose outputs are its float32[2] inputs, under names that a builder might refuse."""
    indices = list(range(len(names)))
    tensors = [schema.TensorT(name=name, shape=[2]) for name in names]
    graph = schema.SubGraphT(tensors=tensors, inputs=indices, outputs=indices, operators=[])
    model = schema.ModelT(version=3, subgraphs=[graph], buffers=[schema.BufferT()])
    if signature:
        inputs, outputs = (
            [schema.TensorMapT(name=f"{side}{i}", tensorIndex=i) for i in indices]
            for side in ("in", "out")
        )
        model.signatureDefs = [
            schema.SignatureDefT(signatureKey=signature, inputs=inputs, outputs=outputs)
        ]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def python(*words, path=(), **environment):
    """Runs a new interpreter that finds the same `pinnace` as this one."""
    folders = [*path, Path(pinnace.__file__).parents[1], Path(__file__).parent]
    environment = os.environ | environment | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    return subprocess.run(
        [sys.executable, *map(str, words)],
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )


def output_of(*words, **options):
    done = python(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout
