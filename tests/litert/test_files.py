"""Ways in which converters store tensors and shapes."""

import numpy as np
import pinnace
import pytest
from ai_edge_litert import schema_py_generated as schema

from .compare import assert_gives, assert_matches_litert
from .net import Net, options
from .registry import all_cases
from .strategies import for_many_nets


def moved_to_another_scale(net, dtype):
    x = net.input(dtype, [1, 4, 4, 3])
    window = options("Pool2D", strideH=1, strideW=1, filterHeight=2, filterWidth=2)
    window.fusedActivationFunction = schema.ActivationFunctionType.RELU6
    moves = [
        ("RESHAPE", [x, net.constant([-1])], None),
        ("TRANSPOSE", [x, net.constant([3, 2, 1, 0])], None),
        ("RESIZE_NEAREST_NEIGHBOR", [x, net.constant([3, 5])], None),
        ("PAD", [x, net.constant([[0, 0], [1, 1], [1, 1], [0, 0]])], None),
        ("MAX_POOL_2D", [x], window),
    ]
    moved = [net.apply(*move, like=(dtype, net.quantization(dtype))) for move in moves]
    return moved + [net.apply("DEQUANTIZE", [y], like=("float32", None)) for y in moved]


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_moved_bytes_take_the_declared_quantization(dtype):
    def check(net):
        net.output(*moved_to_another_scale(net, dtype))
        assert_matches_litert(net)

    for_many_nets(check)


def first_dimension(net, x):
    shape = net.apply("SHAPE", [x], options("Shape", outType=2), ("int32", None))
    bounds = [net.constant([0]), net.constant([1]), net.constant([1])]
    return net.apply("STRIDED_SLICE", [shape, *bounds], options("StridedSlice", shrinkAxisMask=1))


def pack(net, *parts):
    parts = [net.constant(part) if isinstance(part, int) else part for part in parts]
    return net.apply("PACK", parts, options("Pack", valuesCount=len(parts)))


@pytest.mark.parametrize("batch", [1, 3])
def test_shapes_computed_from_an_unknown_batch(batch):
    """As Keras writes them. No dimension after the reshape is known until the model runs."""
    net = Net.seeded(batch)
    x = net.input("float32", [batch, 96])
    net.table(x).shape, net.table(x).shapeSignature = [1, 96], [-1, 96]
    count = first_dimension(net, x)
    image = net.apply("RESHAPE", [x, pack(net, count, 4, 4, 6)])
    net.table(image).shape, net.table(image).shapeSignature = [1, 4, 4, 6], [-1, 4, 4, 6]

    weights = net.constant(net.values("float32", [1, 3, 3, 6]))
    bias = net.constant(net.values("float32", [6]))
    window = options("DepthwiseConv2D", strideH=1, strideW=1, depthMultiplier=1)
    spread = net.constant(net.values("float32", [2, 3, 3, 6]))
    floats = [("float32", None)]
    net.output(
        net.apply("DEPTHWISE_CONV_2D", [image, weights, bias], window),
        net.apply(
            "TRANSPOSE_CONV",
            [pack(net, count, 8, 8, 2), spread, image],
            options("TransposeConv", strideH=2, strideW=2),
            floats[0],
        ),
        net.apply("SLICE", [image, net.constant([0, 1, 0, 2]), pack(net, count, -1, 2, -1)]),
        net.apply(
            "STRIDED_SLICE",
            [x, pack(net, 0, count), pack(net, count, 50), net.constant([1, 2])],
        ),
        *net.operator("SPLIT", [net.constant(3), image], floats * 3, options("Split", numSplits=3)),
        *net.operator(
            "SPLIT_V",
            [image, net.constant([1, -1, 2]), net.constant(3)],
            floats * 3,
            options("SplitV", numSplits=3),
        ),
        *net.operator("UNPACK", [image], floats * 4, options("Unpack", num=4, axis=1)),
    )
    assert_matches_litert(net)


def test_outputs_that_no_operator_writes():
    net = Net.seeded(0)
    x, constant = net.input("float32", [3]), net.constant([4, 5])
    y = net.apply("NEG", [x])
    net.output(y, x, constant, y)
    assert_matches_litert(net)


def test_pruned_channel_with_a_scale_of_zero():
    net = Net.seeded(0)
    x = net.input("int8", [1, 3, 3, 2])
    scales = np.array([0.01, 0, 0.02])
    values = net.values("int8", [3, 1, 1, 2]) // 2
    values[1] = 0
    weights = net.constant(values, (scales, 0 * scales))
    bias = net.constant([100, 0, -100], (scales * x.scale, 0 * scales))
    net.output(net.apply("CONV_2D", [x, weights, bias], options("Conv2D", strideH=1, strideW=1)))
    assert_matches_litert(net)


def test_every_builtin_has_a_case_or_is_refused_by_its_name():
    last_known = schema.BuiltinOperator.STABLEHLO_CASE
    codes = {name: code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    names = [name for name, code in codes.items() if code <= last_known and name != "CUSTOM"]
    net = Net.seeded(0)
    for name in names:
        net.operator(name, [], [])
    with pytest.raises(pinnace.Error, match="not supported: ") as refusal:
        pinnace.Model.from_bytes(net.serialize())
    listed = set(str(refusal.value).split("not supported: ")[1].split(". ")[0].split(", "))
    assert listed == set(names) - {case.operator for case in all_cases()}


@pytest.mark.parametrize(
    ("code", "stored"), [(9, [1, 2, 3]), (17, [0x21, 3])], ids=["int8", "int4"]
)
def test_a_buffer_may_be_padded_with_zeros_alone(code, stored):
    net = Net.seeded(0)
    weights = net.constant(np.int8(stored + [0] * 5), (0.5, 0))
    net.table(weights).shape, net.table(weights).type = [3], code
    real = net.apply("DEQUANTIZE", [weights], like=("float32", None))
    net.output(net.apply("ADD", [net.input("float32", [3]), real]))
    assert_matches_litert(net)
    net.model.buffers[-1].data = np.uint8(stored + [7] * 5)
    with pytest.raises(pinnace.Error, match=f"{len(stored)} bytes"):
        pinnace.Model.from_bytes(net.serialize())


def test_arithmetic_on_short_lists_counts_against_the_file_s_size():
    """Each sum has 512 x 513 terms, and takes some hundred bytes of the file."""
    net = Net.seeded(0)
    operands = [net.constant(np.ones(1024, np.int32)), net.constant(0)]
    operands += [net.constant(np.int64([size])) for size in (512, 1, 1)]
    add = options("ReduceWindow", reduceFunction=schema.ReduceWindowFunction.ADD)
    net.output(*(net.apply("REDUCE_WINDOW", operands, add) for _ in range(300)))
    with pytest.raises(pinnace.LimitExceededError, match="REDUCE_WINDOW"):
        pinnace.Model.from_bytes(net.serialize())


def test_a_nearest_resize_moves_the_largest_int64():
    net, largest = Net.seeded(0), np.iinfo(np.int64).max
    operands = [net.feed(np.full((1, 1, 1, 1), largest)), net.constant([1, 2])]
    net.output(net.apply("RESIZE_NEAREST_NEIGHBOR", operands))
    assert_gives(net, [np.full((1, 1, 2, 1), largest)])
