"""Custom operators in .tflite files, and the examples that supply one."""

import re
import subprocess
import sys

import numpy as np
import pinnace
import pytest
from ai_edge_litert import schema_py_generated as schema
from support.command import PINNACE, ROOT, SHARED, error_of, needs_shared, python_environment

from .net import Net
from .registry import all_cases

BUILT_IN = {
    case.operator: case
    for case in all_cases()
    if not hasattr(schema.BuiltinOperator, case.operator)
}


def custom(net, name, inputs, shape, like=None, options=b""):
    y = net.apply(name, inputs, options, like)
    net.table(y).shape = y.shape = shape
    return y


def negated_atan():
    net = Net.seeded(0)
    net.output(net.apply("NEG", [custom(net, "Atan", [net.input("float32", [3])], [3])]))
    return net


def test_it_gets_the_options_the_quantization_and_an_empty_tensor_for_an_omitted_input():
    net, nodes = Net.seeded(0), []
    x = net.input("float32", [2])
    y = custom(net, "Mine", [x, None], [2], ("int8", (0.5, 3)), b"\xff\0")
    net.output(net.apply("DEQUANTIZE", [y], like=("float32", None)))

    def mine(node, x, omitted):
        nodes.append((node.options, node.outputs[0].quantization, omitted.shape))
        return np.int8([3, 7])

    program = pinnace.compile(net.serialize(), custom_operators={"Mine": mine})
    assert pinnace.Runner(program).run(net.feeds)[0].tolist() == [0, 2]
    assert nodes == [(b"\xff\0", pinnace.Quantization([0.5], [3]), (0,))]


def test_declared_shapes_lapse_when_the_inputs_are_resized():
    model = pinnace.Model.from_bytes(negated_atan().serialize()).with_input_shapes([[5]])
    with pytest.raises(pinnace.Error, match="'Atan' needs output_shapes"):
        pinnace.compile(model, custom_operators={"Atan": lambda node, x: x})
    same = pinnace.CustomOperator(lambda node, x: x, lambda node: [node.inputs[0].shape])
    runner = pinnace.Runner(pinnace.compile(model, custom_operators={"Atan": same}))
    assert runner.run(np.ones(5, np.float32))[0].tolist() == [-1] * 5


@pytest.mark.parametrize("shapes", [None, lambda node: [[3]]], ids=["run", "output_shapes"])
def test_an_output_with_no_declared_shape_is_named_as_the_cause(shapes):
    net = Net.seeded(0)
    net.output(custom(net, "Mine", [net.input("float32", [3])], []))
    code = {"Mine": pinnace.CustomOperator(lambda node, x: x, shapes)}
    with pytest.raises(pinnace.Error, match=r"output 0 .*\[3\], but the model declares no shape"):
        pinnace.Runner(pinnace.compile(net.serialize(), custom_operators=code)).run(net.feeds)

    shapes = shapes and (lambda node: [[]])
    code = {"Mine": pinnace.CustomOperator(lambda node, x: np.array(x[1]), shapes)}
    runner = pinnace.Runner(pinnace.compile(net.serialize(), custom_operators=code))
    assert runner.run(np.float32([4, 5, 6]))[0].tolist() == 5


@pytest.mark.parametrize("case", BUILT_IN.values(), ids=BUILT_IN)
def test_code_for_one_that_is_built_in_is_refused(case):
    net = Net.seeded(0)
    case.build(net)
    model = pinnace.Model.from_bytes(net.serialize())
    for same in model, pinnace.Model.from_bytes(model.to_bytes()):
        pinnace.compile(same, custom_operators={"Unused": print})
        with pytest.raises(pinnace.InvalidArgumentError, match=f"'{case.operator}' is built in"):
            pinnace.compile(same, custom_operators={case.operator: print})


def test_a_node_of_the_builder_may_have_the_name_of_one_that_is_built_in():
    builder = pinnace.ModelBuilder()
    x = builder.input("x", np.float32, [1])
    builder.output("y", builder.add("Custom", [x], {"name": "MaxPool3D", "outputs": "float32[1]"}))
    program = pinnace.compile(builder.build(), custom_operators={"MaxPool3D": lambda node, x: -x})
    assert pinnace.Runner(program).run(np.float32([2]))[0].tolist() == [-2]


def test_all_that_are_missing_are_named_whatever_else_is_wrong():
    net = negated_atan()
    net.output(custom(net, "FlexErf", [net.input("float32", [3])], [3]))
    names = r"'Atan', 'FlexErf'\. Those that start with Flex .* SELECT_TF_OPS"
    with pytest.raises(pinnace.Error, match=f"not supplied: {names}"):
        pinnace.compile(net.serialize())
    net.graph.operators[1].inputs = [99]
    with pytest.raises(pinnace.Error, match=f"no tensor 99.* needs the custom operators {names}"):
        pinnace.Model.from_bytes(net.serialize())


@needs_shared
@pytest.mark.parametrize("name", ["micro_speech_preprocessor", "mnist_lstm_edgetpu"])
def test_the_command_names_each_one_of_a_real_model(name):
    path = SHARED / f"models/custom/{name}_custom.tflite"
    codes = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0).operatorCodes
    names = {code.customCode.decode() for code in codes if code.customCode}
    assert names
    assert names <= set(re.findall(r"'([\w-]+)'", error_of("run", path)))


@pytest.mark.parametrize(
    "command",
    [
        [PINNACE.with_name("custom_operator_c")],
        [PINNACE.with_name("custom_operator_cpp")],
        [sys.executable, ROOT / "examples/python/custom_operator.py"],
    ],
    ids=["c", "cpp", "python"],
)
def test_the_example_supplies_one(command, tmp_path):
    path = tmp_path / "atan.tflite"
    path.write_bytes(negated_atan().serialize())
    printed = subprocess.check_output([*command, path], env=python_environment(), text=True)
    assert [float(line) for line in printed.split()] == [0.7854, 0, -0.7854]


def test_it_needs_an_output():
    net = Net.seeded(0)
    net.operator("Mine", [x := net.input("float32", [3])], [], b"")
    net.output(x)
    with pytest.raises(pinnace.InvalidModelError, match=r"'Mine'\): it has no output"):
        pinnace.Model.from_bytes(net.serialize())
