"""The options, and the backend that each operation runs on."""

import re
from ctypes import byref, c_char_p

import numpy as np
import pytest
from support.command import BUILD

from .cases.recurrent import lstm
from .client import Execution, Library, Model, Operand, Result, addition, result_of
from .registry import Draw

SAMPLE = f'--plugin-dir "{BUILD}/examples/backend/plugins"'
MOCK = f'--plugin-dir "{BUILD}/mock-plugin"'
X = np.arange(-3, 3, dtype=np.float32).reshape(2, 3)
ONE = np.float32([[1.5]])  # The sample does not broadcast, and a fusion wants single numbers.
SWISHED = 1.5 * 4.5 / 6


def chain(owner, *operations):
    """Each operation takes the last result, and a binary one takes the model's input too."""
    model = Model(owner)
    x = last = model.operand("float32", X.shape)
    for name in operations:
        inputs = [last, x, model.constant(0)] if name in ("ADD", "MUL") else [last]
        last = model.operand("float32", X.shape)
        model.operation(name, inputs, [last])
    return model.complete([x], [last])


def run(model):
    Execution(model.compile(), [X], [result := np.zeros_like(X)]).compute()
    return result


def placed(log, verb):
    """By the position of each operation, the backends that the log names for it."""
    found = {}
    for names, backend in re.findall(rf"(#.*) {verb} (\w+)", log):
        for position in re.findall(r"#(\d+)", names):
            found.setdefault(int(position), set()).add(backend)
    return found


def test_the_sample_plugin_alone(capfd):
    owner = Library(f"-v {SAMPLE} --compute sample --backend-option sample:fuse=no")
    np.testing.assert_array_equal(run(chain(owner, "ADD", "ADD")), 3 * X)
    assert placed(capfd.readouterr().err, "runs on") == {0: {"sample"}, 1: {"sample"}}
    assert chain(owner, "ADD", "MUL", "ADD").supported() == [True, False, True]
    assert "it only adds" in capfd.readouterr().err
    assert result_of(chain(owner, "ADD", "MUL").compile) == Result.BAD_DATA
    assert addition(owner, shape=[0]).supported() == [False]


def test_the_backend_that_answered_is_the_one_that_runs(capfd):
    """Left to itself, Pinnace would keep so small an addition off a device."""
    model = chain(Library(f"-v {SAMPLE} -c sample,cpu"), "MUL", "ADD", "ABS")
    assert model.supported() == [True] * 3
    answered = placed(capfd.readouterr().err, "is supported by")
    np.testing.assert_array_equal(run(model), abs(X * X + X))
    assert (
        placed(capfd.readouterr().err, "runs on")
        == answered
        == {0: {"cpu"}, 1: {"sample"}, 2: {"cpu"}}
    )


def hard_swish(model, x):
    """Four operations that Pinnace would fuse."""
    shifted, clamped, product, y = (model.operand("float32", ONE.shape) for _ in range(4))
    three, sixth = (model.constant(Operand("float32", [[n]])) for n in (3, 1 / 6))
    model.operation("ADD", [x, three, model.constant(0)], [shifted])
    model.operation("RELU6", [shifted], [clamped])
    model.operation("MUL", [x, clamped, model.constant(0)], [product])
    model.operation("MUL", [product, sixth, model.constant(0)], [y])
    return y


def backends_for(model, capfd, inputs, outputs):
    """By the position of each operation that runs, its backend, which must have answered for it."""
    assert all(model.supported())
    answered = placed(capfd.readouterr().err, "is supported by")
    Execution(model.compile(), inputs, outputs).compute()
    ran = sorted(placed(capfd.readouterr().err, "runs on").items())
    assert ran == sorted(answered.items())[: len(ran)]
    return [backend for _, (backend,) in ran]


def test_no_fusion_takes_an_operation_from_its_backend(capfd):
    model = Model(Library(f"-v {SAMPLE} -c sample,cpu"))
    x = model.operand("float32", ONE.shape)
    model.complete([x], [hard_swish(model, x)])
    result = np.zeros_like(ONE)
    assert backends_for(model, capfd, [ONE], [result]) == ["sample"] + 3 * ["cpu"]
    np.testing.assert_allclose(result, SWISHED, atol=1e-6)


@pytest.mark.parametrize("last", ["", ",reference"])
def test_keeping_a_fusion_apart_moves_no_other_operation(capfd, last):
    """`cpu` takes an LSTM only once the weights of its gates have been joined."""
    draw = Draw("LSTM", "float32", 0)
    inputs, outputs = lstm(draw, "plain", activation=4)
    model = Model(Library(f"-v {SAMPLE} -c sample,cpu{last}"))
    x, step = model.operand("float32", ONE.shape), model.declare(inputs[0])
    y, states = hard_swish(model, x), list(map(model.declare, outputs))
    constants = [model.constant(draw.operand(value)) for value in inputs[1:]]
    model.operation("LSTM", [step, *constants], states)
    model.complete([x, step], [y, states[-1]])
    results = [np.zeros_like(ONE), np.zeros_like(outputs[-1].stored)]
    backends = backends_for(model, capfd, [ONE, inputs[0].stored], results)
    assert backends == ["sample"] + 4 * ["cpu"]
    np.testing.assert_allclose(results[0], SWISHED, atol=1e-6)
    np.testing.assert_allclose(results[1], outputs[-1].stored, atol=1e-5)


@pytest.mark.parametrize("wants_y", [True, False])
def test_a_backend_that_refuses_only_the_fusion_gets_its_parts(capfd, wants_y):
    refusal = '"mock:refused=#0 ADD + #1 RELU6 + #2 MUL + #3 MUL"'
    model = Model(Library(f"-v {MOCK} -c mock,cpu --backend-option {refusal}"))
    x, z, unused = (model.operand("float32", ONE.shape) for _ in range(3))
    y = hard_swish(model, x)
    model.operation("NEG", [y], [z])
    model.operation("ABS", [z], [unused])
    model.complete([x], [z, y])
    results = [np.zeros_like(ONE), np.zeros_like(ONE) if wants_y else None]
    assert backends_for(model, capfd, [ONE], results) == 5 * ["mock"]
    np.testing.assert_allclose(results[0], -SWISHED, atol=1e-6)
    assert not wants_y or np.array_equal(results[1], -results[0])


@pytest.mark.parametrize(
    ("armnn", "ours", "backend"),
    [
        ("-v -c CpuAcc", None, "cpu"),
        ("  -vfcCpuRef   --number-of-threads=2 ", None, "reference"),
        ("--verbose-logging=true --compute CpuRef --compute=CpuAcc", "", "reference"),
        ("-v -c CpuRef", "-c cpu", "cpu"),
        ("-v -c sample", SAMPLE, "sample"),
    ],
)
def test_the_options_of_armnn(capfd, armnn, ours, backend):
    owner, name = Library(ours, armnn), c_char_p()
    owner.call("Device_getName", owner.device, byref(name))
    assert name.value == b"arm-armnn-sl"
    np.testing.assert_array_equal(run(chain(owner, "ADD")), 2 * X)
    assert placed(capfd.readouterr().err, "runs on") == {0: {backend}}


def test_operations_that_the_user_refuses_and_options_with_no_effect(capfd):
    owner = Library(armnn="-c CpuAcc -u 0,2,9 -o rapid")
    assert chain(owner, "ADD", "NEG", "ABS").supported() == [False, True, False]
    assert capfd.readouterr().err == "pinnace-nnapi: --cl-tuning-level has no effect here\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--fast", "no option --fast"),
        ("-z", "no option -z"),
        ("cpu", "'cpu' is not an option"),
        ("-c", "--compute needs a value"),
        ("-c npu", "npu"),
        ("--number-of-threads -1", "'-1' is not a count"),
        ('--plugin-dir "open', "not closed"),
        ("--backend-option cpu", "BACKEND:NAME=VALUE"),
        (f"{SAMPLE} -c sample --backend-option sample:fuse=3", "'yes' or 'no'"),
    ],
)
def test_wrong_options_make_the_device_unavailable(capfd, words, cause):
    owner = Library(words)
    assert owner.opened == Result.UNAVAILABLE_DEVICE
    assert cause in capfd.readouterr().err
    assert (
        result_of(owner.create, "Compilation_create", addition(owner)) == Result.UNAVAILABLE_DEVICE
    )
