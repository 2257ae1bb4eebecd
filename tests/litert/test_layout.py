"""Operators that move elements without changing them."""

import numpy as np
import pytest

from .compare import assert_gives, check
from .net import Net, options

DTYPES = ["float32", "int8", "uint8"]


def reshape(net, dtype):
    x = net.input(dtype, net.shape())
    shape = [int(size) for size in net.rng.permutation([*x.shape, 1])]
    if net.coin():
        shape[net.axis(len(shape))] = -1
    if net.coin():
        return net.apply("RESHAPE", [x, net.constant(shape)])
    return net.apply("RESHAPE", [x], options("Reshape", newShape=shape))


def squeeze(net, dtype):
    shape = [net.pick(1, size) for size in net.shape()]
    ones = [axis - net.pick(0, len(shape)) for axis, size in enumerate(shape) if size == 1]
    axes = [net.pick(*ones) for _ in range(net.integer(0, len(ones)))]
    return net.apply("SQUEEZE", [net.input(dtype, shape)], options("Squeeze", squeezeDims=axes))


def expand_dims(net, dtype):
    x = net.input(dtype, net.shape(0))
    return net.apply("EXPAND_DIMS", [x, net.constant(net.axis(len(x.shape) + 1))])


def transpose(net, dtype):
    x = net.input(dtype, net.shape(1, 5))
    rank = len(x.shape)
    axes = [axis - net.pick(0, rank) for axis in net.rng.permutation(rank)]
    return net.apply("TRANSPOSE", [x, net.constant(axes)])


def depth_to_space(net, dtype):
    block = net.integer(1, 3)
    x = net.input(dtype, [*net.shape(3, 3), block * block * net.integer(1, 4)])
    return net.apply("DEPTH_TO_SPACE", [x], options("DepthToSpace", blockSize=block))


def space_to_depth(net, dtype):
    block, (batch, height, width, channels) = net.integer(1, 3), net.shape(4, 4)
    x = net.input(dtype, [batch, height * block, width * block, channels])
    return net.apply("SPACE_TO_DEPTH", [x], options("SpaceToDepth", blockSize=block))


def concatenation(net, dtype, rescales=False):
    shape, quantization = net.shape(), net.quantization(dtype)
    axis = net.axis(len(shape))
    parts = []
    for _ in range(net.integer(1, 4)):
        shape[axis] = net.integer(1, 5)
        parts.append(net.input(dtype, shape, None if rescales else quantization))
    settings = options("Concatenation", axis=axis)
    return net.apply("CONCATENATION", [*parts, net.pick(*parts)], settings, (dtype, quantization))


def pack(net, dtype):
    shape, quantization = net.shape(0, 3), net.quantization(dtype)
    parts = [net.input(dtype, shape, quantization) for _ in range(net.integer(1, 4))]
    settings = options("Pack", valuesCount=len(parts), axis=net.axis(len(shape) + 1))
    return net.apply("PACK", parts, settings)


def pad(net, dtype):
    x = net.input(dtype, net.shape())
    pads = net.constant(net.rng.integers(0, 3, [len(x.shape), 2], net.pick("int32", "int64")))
    if net.coin():
        return net.apply("PAD", [x, pads])
    value = net.constant(net.values(dtype, net.pick([], [1])), x.quantization)
    return net.apply("PADV2", [x, pads, value])


def mirror_pad(net, dtype):
    x, is_symmetric = net.input(dtype, net.shape()), net.integer(0, 1)
    pads = [[net.integer(0, size - 1 + is_symmetric) for _ in range(2)] for size in x.shape]
    return net.apply("MIRROR_PAD", [x, net.constant(pads)], options("MirrorPad", mode=is_symmetric))


def plain_slice(net, dtype):
    x, index_type = net.input(dtype, net.shape()), net.pick("int32", "int64")
    begins = [net.integer(0, size - 1) for size in x.shape]
    sizes = [net.pick(-1, net.integer(1, n - b)) for n, b in zip(x.shape, begins, strict=True)]
    bounds = [net.constant(np.array(values, index_type)) for values in (begins, sizes)]
    return net.apply("SLICE", [x, *bounds])


def index_expression(net, shape):
    """Entries of (mask, begin, end, stride) that leave at least one element."""
    entries = []
    for size in shape:
        low = net.integer(0, size - 1)
        high = net.integer(low, size - 1)
        stride = net.pick(1, 1, 2, 3, -1, -2)
        begin, end = (low, high + 1) if stride > 0 else (high, low - 1)
        end = end - net.pick(0, size) if 0 <= end < size else 9 * stride
        begin -= net.pick(0, size)
        if net.integer(0, 3) == 0:
            entries.append((["shrinkAxisMask"], begin, 0, 1))
        else:
            entries.append(
                ([m for m in ("beginMask", "endMask") if net.coin()], begin, end, stride)
            )
    first = net.integer(0, len(entries) - 1)
    if net.coin():
        # LiteRT misreads an ellipsis that stands for no axis; see the test against NumPy.
        entries[first : net.integer(first + 1, len(entries))] = [(["ellipsisMask"], 0, 0, 1)]
    if net.coin():
        entries.insert(net.integer(0, len(entries)), (["newAxisMask"], 0, 0, 1))
    return entries


def strided_slice(net, dtype):
    x = net.input(dtype, net.shape())
    masks, *bounds = zip(*index_expression(net, x.shape), strict=True)
    fields = {}
    for bit, names in enumerate(masks):
        for name in names:
            fields[name] = fields.get(name, 0) | 1 << bit
    inputs = [x, *map(net.constant, bounds)]
    return net.apply("STRIDED_SLICE", inputs, options("StridedSlice", **fields))


def split(net, dtype):
    shape, count = net.shape(), net.integer(1, 4)
    axis = net.axis(len(shape))
    shape[axis] *= count
    x = net.input(dtype, shape)
    outputs = [(dtype, x.quantization)] * count
    return net.operator(
        "SPLIT", [net.constant(axis), x], outputs, options("Split", numSplits=count)
    )


def split_v(net, dtype):
    shape, sizes = net.shape(), net.shape()
    axis = net.axis(len(shape))
    shape[axis] = sum(sizes)
    if net.coin():
        sizes[net.axis(len(sizes))] = -1
    x = net.input(dtype, shape)
    inputs = [x, net.constant(sizes), net.constant(axis)]
    outputs = [(dtype, x.quantization)] * len(sizes)
    return net.operator("SPLIT_V", inputs, outputs, options("SplitV", numSplits=len(sizes)))


def unpack(net, dtype):
    x = net.input(dtype, net.shape())
    axis = net.axis(len(x.shape))
    outputs = [(dtype, x.quantization)] * x.shape[axis]
    return net.operator("UNPACK", [x], outputs, options("Unpack", num=len(outputs), axis=axis))


def gather(net, dtype):
    x = net.input(dtype, net.shape())
    axis = net.axis(len(x.shape))
    indices = net.rng.integers(0, x.shape[axis], net.shape(0, 2), net.pick("int32", "int64"))
    inputs = [x, net.pick(net.feed, net.constant)(indices)]
    return net.apply("GATHER", inputs, options("Gather", axis=axis))


def shape_of(net, dtype):
    to, code = net.pick(("int32", 2), ("int64", 4))
    x = net.input(dtype, net.shape())
    return net.apply("SHAPE", [x], options("Shape", outType=code), (to, None))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "case",
    [
        *(reshape, squeeze, expand_dims, transpose, depth_to_space, space_to_depth, concatenation),
        *(pack, pad, mirror_pad, plain_slice, strided_slice, split, split_v, unpack, gather),
        shape_of,
    ],
)
def test_layout(case, dtype):
    check(case, dtype)


def test_ellipsis_of_no_axes():
    net = Net(0)
    x = net.input("float32", [3, 4])
    bounds = map(net.constant, ([0, -1, 1], [0, 0, 3], [1, 1, 1]))
    settings = options("StridedSlice", ellipsisMask=0b001, shrinkAxisMask=0b010)
    net.output(net.apply("STRIDED_SLICE", [x, *bounds], settings))
    assert_gives(net, [net.feeds[0][..., -1, 1:3]])


def test_concatenation_rescales_uint8():
    check(concatenation, "uint8", True)  # LiteRT refuses to do so for int8.
