"""Which nodes the delegate leaves to LiteRT, and that the results are right either way."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import OpResolverType
from litert.cases.recurrent import variable
from litert.net import Net, options

from .host import invoke, left_and_all
from .support import STRICT, assert_same_run, bucketize, delegated, plain

FLOAT = "float32", None


def assert_leaves(net, capfd, operators, reason):
    ours = delegated(net, {"report": True})
    assert left_and_all(ours)[0] == operators
    assert reason in capfd.readouterr().err
    theirs = plain(net)
    for _ in range(2):
        assert_same_run(ours, theirs, net.feeds)


def between_negations(net, middle, shape=(2, 3)):
    x = net.apply("NEG", [net.input("float32", shape)])
    y = middle(x)
    for tensor in x, y:
        net.table(tensor).shape = list(shape)
    net.output(net.apply("NEG", [y]))
    return net


def test_an_operator_that_it_lacks(capfd):
    net = Net.seeded(0)
    between_negations(net, lambda x: bucketize(net, x))
    assert_leaves(net, capfd, ["BUCKETIZE"], "node 1 (BUCKETIZE) is left to LiteRT: the delegate")


def test_only_the_node_that_the_importer_refuses(capfd):
    net = Net.seeded(0)
    order = net.feed(np.int32([1, 0]))
    between_negations(net, lambda x: net.apply("TRANSPOSE", [x, order]), shape=(3, 3))
    assert_leaves(net, capfd, ["TRANSPOSE"], "the permutation must be constant")


def test_a_version_that_may_have_more_options(capfd):
    net = Net.seeded(0)
    weights = net.constant(net.values("float32", [3, 3]))
    settings = options("FullyConnected")
    between_negations(net, lambda x: net.apply("FULLY_CONNECTED", [x, weights, None], settings))
    net.model.operatorCodes[1].version = 15
    ours = delegated(net, {"report": True}, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
    assert left_and_all(ours)[0] == ["FULLY_CONNECTED"]
    assert "its version is 15" in capfd.readouterr().err


def test_an_option_that_is_newer_than_the_stated_version(capfd):
    net = Net.seeded(0)
    bounds = [net.constant([value]) for value in (1, 2, 1)]
    x = net.input("float32", [5])
    net.output(net.apply("STRIDED_SLICE", [x, *bounds], options("StridedSlice", offset=True)))
    assert_leaves(net, capfd, ["STRIDED_SLICE"], "an option of version 8")


def test_an_activation_that_litert_skips(capfd):
    net = Net.seeded(0)
    tanh = options("Add", fusedActivationFunction=4)
    between_negations(net, lambda x: net.apply("ADD", [x, x], tanh))
    assert_leaves(net, capfd, ["ADD"], "fused activation")


@pytest.mark.parametrize(("size", "left"), [(64, []), (4096, ["POW"])])
def test_a_node_that_only_reference_runs_is_left_if_it_is_heavy(capfd, size, left):
    net = Net.seeded(0)
    net.output(net.apply("POW", [net.input("int32", [size]), net.constant([3])]))
    assert_leaves(net, capfd, left, "only 'reference' runs" if left else "runs on reference")


def test_a_graph_whose_nodes_share_a_variable(capfd):
    net = Net.seeded(0)
    state = variable(net, "float32", [1, 2])
    identity, bias = net.constant(np.eye(2, dtype="float32")), net.constant(np.float32([0, 1]))
    inputs = [net.input("float32", [1, 2]), identity, identity, bias, state]
    net.output(net.apply("RNN", inputs, options("RNN")), net.apply("NEG", [state]))
    assert_leaves(net, capfd, ["RNN", "NEG"], "share a variable")


def half_weights(net, shape):
    weights = net.apply("DEQUANTIZE", [net.constant(net.values("float16", shape))], like=FLOAT)
    net.table(weights).shape = shape
    return weights


def test_float16_weights_stay_constant_in_each_partition():
    # LiteRT groups the DEQUANTIZE by itself, before the node that is left.
    net = Net.seeded(0)
    weights, x = half_weights(net, [3]), bucketize(net, net.input("float32", [3]))
    net.table(x).shape = [3]
    net.output(net.apply("MUL", [net.apply("CAST", [x], like=FLOAT), weights]))
    ours = delegated(net)
    ours.allocate_tensors()
    ours.tensor(weights.index)()[:] = np.nan
    assert_same_run(ours, plain(net), net.feeds)
    assert np.isnan(ours.get_tensor(weights.index)).all(), "nothing should have written it"


def test_weights_that_litert_needs_too_are_left_to_it(capfd):
    net = Net.seeded(0)
    weights = half_weights(net, [3])
    net.output(net.apply("MUL", [net.input("float32", [3]), weights]), bucketize(net, weights))
    assert_leaves(net, capfd, ["DEQUANTIZE", "BUCKETIZE"], "it expands a constant")


def test_fallback_can_be_forbidden():
    net = Net.seeded(0)
    between_negations(net, lambda x: bucketize(net, x))
    with pytest.raises(RuntimeError, match=r"node 1 \(BUCKETIZE\) is left to LiteRT"):
        delegated(net, STRICT)


def test_a_broken_node_is_left_for_litert_to_refuse():
    net = Net.seeded(0)
    net.output(net.apply("ADD", [net.input("float32", [2]), net.input("float32", [3])]))
    with pytest.raises(RuntimeError, match="broadcast"):
        invoke(delegated(net), net.feeds)


def test_a_long_graph_with_many_nodes_that_fail():
    net = Net.seeded(0)
    order, x = net.feed(np.int32([1, 0])), net.input("float32", [2, 2])
    for step in range(3000):
        x = net.apply("NEG", [x]) if step % 30 else net.apply("TRANSPOSE", [x, order])
        net.table(x).shape = [2, 2]
    net.output(x)
    ours = delegated(net)
    assert left_and_all(ours)[0] == ["TRANSPOSE"] * 100
    assert_same_run(ours, plain(net), net.feeds)
