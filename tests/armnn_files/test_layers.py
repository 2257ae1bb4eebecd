"""Every case of `cases/`: in the file that Arm NN writes, in the newest layout, and in ours."""

import pinnace
import pytest

from .compare import assert_same, run_pinnace
from .encoding import kinds_in
from .layout import KINDS, KINDS_OF_20_08
from .peer import ArmnnError, request_for, run_armnn
from .registry import all_cases

CASES = {str(case): case for case in all_cases()}
OLD = [name for name, case in CASES.items() if case.build()[1] is None]

# Its serializer writes their successors.
SUPERSEDED = {"Abs", "Rsqrt", "Equal", "Greater", "Merger", "ResizeBilinear"}

# It runs these, but its serializer crashes on an input gate that has no peephole.
UNWRITABLE = {"Lstm-Plain-Float32", "Lstm-Projection-Float32"}

# We compute these in float32, so that written again they have a Cast, which 20.08 lacks.
WIDENED = ("-Linear", "-TanH", "BatchNormalization", "InstanceNormalization", "uantize")


def test_every_layer_has_a_case():
    in_all = {"Input", "Output"}
    without_kernels = {"StandIn", "Switch", "Merge"}  # test_reading.py has these.
    assert {case.layer for case in CASES.values()} == KINDS.keys() - in_all - without_kernels
    judged = {CASES[name].layer for name in OLD}
    assert judged == KINDS_OF_20_08 - in_all - without_kernels - {"QuantizedLstm"}


def assert_reads(content, net, expected, steps, where):
    for backend in ("reference", "cpu"):
        outputs = run_pinnace(content, net.feeds, backend)
        assert_same(net, outputs, expected, steps, f"{where}, on {backend}")


def assert_writes(net, expected, steps):
    model = pinnace.Model.from_bytes(net.encode())
    for form in ("armnn", "armnn_newest"):
        outputs = run_pinnace(model.to_bytes(form), net.feeds)
        assert_same(net, outputs, expected, steps, f"written as {form}")


@pytest.mark.parametrize("name", OLD)
def test_a_layer_gives_what_cpuref_gives(tmp_path, name):
    case, path, theirs = CASES[name], tmp_path / "case.armnn", tmp_path / "theirs.armnn"
    net, _ = case.build()
    path.write_bytes(request_for(net))
    theirs.write_bytes(net.encode() if name in UNWRITABLE else b"")
    expected = run_armnn(path, net.feeds, rewritten=None if name in UNWRITABLE else theirs)
    assert_reads(theirs.read_bytes(), net, expected, case.steps, "Arm NN's file")
    if case.layer in SUPERSEDED:
        assert_reads(net.encode(), net, expected, case.steps, "an older file")
    assert_reads(case.build(newest=True)[0].encode(), net, expected, case.steps, "a new file")

    assert_writes(net, expected, case.steps)
    pinnace.Model.load(theirs).save(path)
    if "Float16" in name and any(word in name for word in WIDENED):
        assert kinds_in(path.read_bytes()) - KINDS_OF_20_08 == {"Cast"}
    else:
        assert_same(net, run_armnn(path, net.feeds), expected, case.steps, "our file, on Arm NN")


@pytest.mark.parametrize("name", [name for name in CASES if name not in OLD])
def test_a_layer_gives_what_its_formula_gives(tmp_path, name):
    case, path, theirs = CASES[name], tmp_path / "case.armnn", tmp_path / "theirs.armnn"
    net, known = case.build(newest=True)
    expected = [y.stored(real) for y, real in zip(net.outputs, known.values, strict=True)]
    assert_reads(net.encode(), net, expected, case.steps, "a new file")
    if known.refusal:
        with pytest.raises(pinnace.UnsupportedError, match=known.refusal):
            assert_writes(net, expected, case.steps)
    else:
        assert_writes(net, expected, case.steps)
    if known.fault:
        path.write_bytes(case.build()[0].encode())
        with pytest.raises((AssertionError, ArmnnError)):
            assert_same(net, run_armnn(path, net.feeds, rewritten=theirs), expected, case.steps)
        assert_reads(theirs.read_bytes(), net, expected, case.steps, known.fault)
