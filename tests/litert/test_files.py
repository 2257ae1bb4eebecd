"""Ways in which converters store tensors and shapes."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from .compare import assert_matches_litert, check, run_pinnace
from .net import Net, options


def index_vector(net, values):
    kind = net.pick("Int32Vector", "Uint16Vector", "Uint8Vector")
    vector = getattr(schema, f"{kind}T")()
    vector.values = values
    return getattr(schema.SparseIndexVector, kind), vector


def compress(net, levels):
    """The metadata and stored elements of an array that has one axis for each level."""
    metadata, nodes = [], [levels]
    for size in levels.shape:
        level = schema.DimensionMetadataT()
        is_block = len(metadata) >= 2
        if is_block or net.coin():
            level.denseSize = size
            nodes = [child for node in nodes for child in node]
        else:
            kept = [[i for i in range(size) if node[i].any()] for node in nodes]
            segments = [0, *itertools.accumulate(map(len, kept))]
            level.format = schema.DimensionType.SPARSE_CSR
            level.arraySegmentsType, level.arraySegments = index_vector(net, segments)
            level.arrayIndicesType, level.arrayIndices = index_vector(
                net, [*itertools.chain(*kept)]
            )
            nodes = [node[i] for node, indices in zip(nodes, kept, strict=True) for i in indices]
        metadata.append(level)
    return metadata, np.array(nodes)


def densify(net, dtype):
    grid, block_map = net.shape(2, 2), net.pick([], [0], [1], [0, 1])
    block = [net.integer(2, 4) if axis in block_map else 1 for axis in range(2)]
    is_kept = net.rng.random([*grid, 1, 1]) < 0.5
    is_kept[0, -1] = True
    blocks = net.values(dtype, grid + block) * is_kept
    blocks[0, -1, 0, 0] = 1
    order = net.pick([0, 1], [1, 0])
    levels = blocks.reshape(grid + [block[axis] for axis in block_map])
    order += range(2, levels.ndim)
    sparsity = schema.SparsityParametersT()
    sparsity.traversalOrder, sparsity.blockMap = order, block_map
    sparsity.dimMetadata, stored = compress(net, levels.transpose(order))
    x = net.constant(stored, net.quantization(dtype))
    net.table(x).shape = [grid[0] * block[0], grid[1] * block[1]]
    net.table(x).sparsity = sparsity
    return net.apply("DENSIFY", [x])


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
def test_densify(dtype):
    check(densify, dtype)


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
    check(moved_to_another_scale, dtype)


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
    net = Net(batch)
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
    net = Net(0)
    x, constant = net.input("float32", [3]), net.constant([4, 5])
    y = net.apply("NEG", [x])
    net.output(y, x, constant, y)
    assert_matches_litert(net)


def test_pruned_channel_with_a_scale_of_zero():
    net = Net(0)
    x = net.input("int8", [1, 3, 3, 2])
    scales = np.array([0.01, 0, 0.02])
    values = net.values("int8", [3, 1, 1, 2]) // 2
    values[1] = 0
    weights = net.constant(values, (scales, 0 * scales))
    bias = net.constant([100, 0, -100], (scales * x.scale, 0 * scales))
    net.output(net.apply("CONV_2D", [x, weights, bias], options("Conv2D", strideH=1, strideW=1)))
    assert_matches_litert(net)


def test_every_builtin_is_documented_or_refused_by_its_name():
    last_known = schema.BuiltinOperator.STABLEHLO_CASE
    codes = {name: code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    names = [name for name, code in codes.items() if code <= last_known and name != "CUSTOM"]
    net = Net(0)
    for name in names:
        net.operator(name, [], [])
    with pytest.raises(AssertionError, match="not supported: ") as refusal:
        run_pinnace(net, "reference")
    listed = set(str(refusal.value).split("not supported: ")[1].splitlines()[0].split(", "))
    page = (Path(__file__).parents[2] / "docs/tflite.md").read_text()
    documented = set(re.findall(r"`(\w+)`", page.split("## Operators")[1].split("\n## ")[0]))
    assert listed == set(names) - documented
