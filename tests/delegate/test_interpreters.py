"""What programs do with an interpreter: resize it, reset it, call signatures and use threads."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.schema_py_generated import TensorType
from litert.cases.recurrent import variable
from litert.net import Net, options
from litert.subgraphs import add_signature, repeat, subgraph
from support.command import VISION, needs_shared, output_of

from .host import invoke
from .support import LIBRARY, STRICT, assert_same_run, bucketize, delegate, delegated, plain


def layer(net, x):
    weights = net.constant(net.values("float32", [4, 3]))
    return net.apply("FULLY_CONNECTED", [x, weights, None], options("FullyConnected"))


@pytest.mark.parametrize("resolver", [OpResolverType.BUILTIN_REF, OpResolverType.AUTO])
@pytest.mark.parametrize("signature", [None, [-1, 3]])
def test_resized_inputs(signature, resolver):
    net = Net.seeded(0)
    x = net.input("float32", [1, 3])
    net.table(x).shapeSignature = signature
    y = layer(net, x)
    net.output(y, net.apply("NEG", [bucketize(net, y)]))
    ours, theirs = delegated(net, resolver=resolver), plain(net)
    for shape in [1, 3], [5, 3], [2, 3], [5, 3], [2, 2, 3], [7, 3]:
        assert_same_run(ours, theirs, [net.values("float32", shape)])


def test_resizes_that_an_operator_must_know():
    net = Net.seeded(0)
    net.output(net.apply("SQUEEZE", [net.input("float32", [2, 3])], options("Squeeze")))
    ours, theirs = delegated(net, STRICT), plain(net)
    for shape in [2, 3], [4, 3], [1, 3], [2, 1]:
        assert_same_run(ours, theirs, [net.values("float32", shape)])


def test_shapes_that_depend_on_the_data():
    net = Net.seeded(0)
    found = net.apply("WHERE", [net.input("bool", [6])], like=("int64", None))
    counted = bucketize(net, net.apply("CAST", [found], like=("float32", None)))
    net.output(found, net.apply("ADD", [counted, counted]))
    ours, theirs = delegated(net), plain(net)
    for count in 3, 6, 1, 0, 4:
        assert_same_run(ours, theirs, [np.arange(6) < count])


def test_shapes_that_cannot_work_fail_in_invoke_and_a_resize_mends_that():
    net = Net.seeded(0)
    x = net.input("float32", [1])
    net.table(x).shapeSignature = [-1]
    net.output(net.apply("RESHAPE", [x, net.constant([-1, 2])]))
    ours = delegated(net, STRICT)
    for _ in range(2):
        assert invoke(ours, [np.float32([1, 2, 3, 4])])[0].tolist() == [[1, 2], [3, 4]]
        ours.resize_tensor_input(x.index, [3])
        ours.allocate_tensors()
        with pytest.raises(RuntimeError, match=r"pinnace: .*\[3\]"):
            ours.invoke()


def test_a_shape_that_litert_has_computed_in_advance_follows_a_resize():
    net = Net.seeded(0)
    int32 = options("Shape", outType=TensorType.INT32)
    shape = net.apply("SHAPE", [net.input("float32", [2])], int32, like=("int32", None))
    net.output(net.apply("RANDOM_UNIFORM", [shape], options("Random"), like=("float32", None)))
    ours, late = plain(net), delegate()
    invoke(ours, net.feeds)
    ours._interpreter.ModifyGraphWithDelegate(late._get_native_delegate_pointer())
    assert invoke(ours, [np.zeros(5, "float32")])[0].shape == (5,)
    del ours  # Before its delegate.


def test_a_failed_run_is_reported_and_the_next_works():
    net = Net.seeded(0)
    inputs = [net.constant(np.float32([5, 6])), net.input("int32", [1])]
    net.output(net.apply("GATHER", inputs, options("Gather")))
    ours = delegated(net, STRICT)
    with pytest.raises(RuntimeError, match=r"pinnace: .*7"):
        invoke(ours, [np.int32([7])])
    assert invoke(ours, [np.int32([1])])[0] == 6


def accumulator():
    net = Net.seeded(0)
    state = variable(net, "float32", [1, 2])
    identity, bias = net.constant(np.eye(2, dtype="float32")), net.constant(np.float32([0, 0]))
    x = net.feed(np.float32([[1, 2]]))
    net.output(net.apply("RNN", [x, identity, identity, bias, state], options("RNN")))
    return net, state.index


def test_the_state_is_in_litert_where_it_can_be_read_set_and_reset():
    net, state = accumulator()
    ours = delegated(net, STRICT)
    assert [invoke(ours, net.feeds)[0].tolist() for _ in range(2)] == [[[1, 2]], [[2, 4]]]
    assert ours.get_tensor(state).tolist() == [[2, 4]]
    ours.set_tensor(state, np.float32([[10, 20]]))
    assert invoke(ours, net.feeds)[0].tolist() == [[11, 22]]
    ours.reset_all_variables()
    assert invoke(ours, net.feeds)[0].tolist() == [[1, 2]]


def test_a_loop_whose_tensor_grows(capfd):
    net = Net.seeded(0)

    def step(_, rows):
        first = net.apply("SLICE", [rows, net.constant([0, 0]), net.constant([1, -1])])
        return [
            net.apply("CONCATENATION", [first, net.apply("NEG", [rows])], options("Concatenation"))
        ]

    net.output(*repeat(net, net.feed(np.array(0, "int32")), [net.input("float32", [1, 3])], step))
    ours, theirs = delegated(net, {"report": True}), plain(net)
    assert "takes 4 of 4 nodes" in capfd.readouterr().err
    for count in 3, 50, 0, 1:
        assert_same_run(ours, theirs, [np.array(count, "int32"), net.feeds[1]])


def test_signatures():
    net = Net.seeded(0)
    x = net.input("float32", [2])
    net.output(net.apply("NEG", [x]))
    add_signature(net, "negate")
    add_signature(net, "square", subgraph(net, [x], lambda a: [net.apply("SQUARE", [a])]))
    ours = delegated(net, STRICT)
    for key, want in ("square", [1, 4, 9]), ("negate", [-1, -2, -3]):
        assert (
            ours.get_signature_runner(key)(port_0=np.float32([1, 2, 3]))["port_1"].tolist() == want
        )


def test_interpreters_on_several_threads_share_a_delegate_but_no_state():
    net, _ = accumulator()
    content, shared = net.serialize(), [delegate(STRICT)]

    def total(runs):
        interpreter = Interpreter(model_content=content, experimental_delegates=shared)
        return [invoke(interpreter, net.feeds) for _ in range(runs)][-1][0].tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, range(1, 20))) == [[[n, 2 * n]] for n in range(1, 20)]


COUNT_THREADS = """
import os, sys
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate
library, model, threads, *options = sys.argv[1:]
delegate = load_delegate(library, dict(option.split("=") for option in options))
before = len(os.listdir("/proc/self/task"))
interpreter = Interpreter(model, experimental_delegates=[delegate], num_threads=int(threads),
                          experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
interpreter.allocate_tensors()
interpreter.invoke()
print(len(os.listdir("/proc/self/task")) - before + 1)
"""


@needs_shared
@pytest.mark.parametrize(
    ("arguments", "threads"), [([1], 1), ([3], 3), ([3, "number-of-threads=2"], 2)]
)
def test_the_thread_count(arguments, threads):
    words = ["-c", COUNT_THREADS, LIBRARY, VISION / "mobilenet_v2_int8.tflite", *arguments]
    assert int(output_of(*words, program=[sys.executable])) == threads
