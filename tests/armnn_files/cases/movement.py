import numpy as np

from ..network import integers
from ..registry import ALL, EIGHT_BITS, Known, covers
from .shapes import lists

SOME = "Float32 Float16 Uint8"


@covers("Reshape", f"{ALL} Int32")
@covers("Permute Transpose", ALL)
def rearrange(net, layer, _):
    values, shape = {
        "Reshape": ([6, 4], (6, 4)),
        "Permute": ([1, 2, 0], (4, 2, 3)),
        "Transpose": ([1, 2, 0], (3, 4, 2)),
    }[layer]
    x = net.input(2, 3, 4)
    return net.add(layer, [x], x.of_shape(*shape), list={"values": values})


@covers("Pad", ALL, "0 3")
def pad(net, layer, mode):
    """The value is a stored one, even where that is not the zero point."""
    x = net.input(2, 3, 4)
    return net.add(layer, [x], x.of_shape(3, 5, 10), margins=[1, 0, 0, 2, 2, 4], value=int(mode))


@covers("Pad", EIGHT_BITS, "Reflect Symmetric")
def mirror(net, layer, mode):
    x = net.input(3, 4)
    y = net.add(layer, [x], x.of_shape(6, 7), margins=[1, 2, 3, 0], kind=mode)
    return Known(y, [np.pad(x.real, [(1, 2), (3, 0)], mode.lower())])


@covers("Slice", "Float32 Uint8 Int16")
def plain_slice(net, layer, _):
    x = net.input(3, 4, 5)
    return net.add(layer, [x], x.of_shape(2, 4, 1), begin=[1, 0, 3], size=[2, 4, 1])


@covers("StridedSlice", "Float32 Uint8", "Plain Masks Shrink")
def strided_slice(net, layer, mode):
    shape, masks = {
        "Plain": ((2, 2, 2), {}),
        "Masks": ((3, 2, 3), {"begin_mask": 1, "end_mask": 4}),
        "Shrink": ((2, 2), {"shrink_mask": 1, "end": [2, 6, 1]}),
    }[mode]
    x = net.input(4, 6, 5)
    bounds = {"begin": [1, -5, 4], "end": [3, 6, 1], "stride": [1, 3, -2]}
    return net.add(layer, [x], x.of_shape(*shape), **(bounds | masks))


@covers("Concat", ALL, "0 2")
@covers("Merger", "Float32 Uint8", "1")
def concat(net, layer, mode):
    axis = int(mode)
    unit = np.eye(3, dtype=int)[axis]
    parts = [net.input(2, 3, 4), net.input(*(np.array([2, 3, 4]) + unit).tolist(), low=-3)]
    size = parts[0].shape[axis]
    y = net.type(*(np.array([2, 3, 4]) + unit * (size + 1)).tolist())
    return net.add(
        layer, parts, y, axis=axis, parts=2, rank=3, origins=lists([0 * unit, size * unit])
    )


@covers("Splitter", SOME)
def splitter(net, layer, _):
    x, sizes = net.input(2, 5, 4), [(2, 2, 4), (2, 3, 4)]
    origins = {"parts": 2, "rank": 3, "origins": lists([(0, 0, 0), (0, 2, 0)])}
    outputs = [x.of_shape(*size) for size in sizes]
    return net.add(layer, [x], *outputs, origins=origins, sizes=lists(sizes))


@covers("Stack", SOME, "0 2")
def stack(net, layer, mode):
    parts = [net.input(2, 4) for _ in range(3)]
    y = parts[0].of_shape(*((3, 2, 4) if mode == "0" else (2, 4, 3)))
    y = net.add(layer, parts, y, axis=int(mode), inputs=3, input_shape=[2, 4])
    if mode != "0" or net.element == "Float32":
        return y
    return Known(y, [np.stack([x.real for x in parts])], "along axis 0, it copies all as float32")


@covers("Gather", SOME)
def gather(net, layer, _):
    x = net.input(5, 3)
    return net.add(layer, [x, net.feed(integers([[4, 0], [2, 2]]))], x.of_shape(2, 2, 3))


@covers("Gather", "Float32", "Axis")
def gather_along_an_axis(net, layer, _):
    x, indices = net.input(4, 4), net.feed(integers([3, 0, 1, 1]))
    y = net.add(layer, [x, indices], x.of_shape(4, 4), axis=1)
    return Known(y, [x.real[:, indices.values]], "its kernel takes axis 0, whichever is named")


@covers("GatherNd", EIGHT_BITS)
def gather_nd(net, layer, _):
    x = net.input(4, 3, 2)
    y = net.add(layer, [x, net.feed(integers([[3, 0], [1, 2]]))], x.of_shape(2, 2))
    return Known(y, [x.real[[3, 1], [0, 2]]])


@covers("ScatterNd", "Float32 Uint8", "Update Add Sub Max Min Zeros")
def scatter_nd(net, layer, mode):
    data = net.constant(integers([4, 3])) if mode == "Zeros" else net.input(4, 3)
    operands = [data, net.feed(integers([[2], [0]])), updates := net.input(2, 3)]
    real = np.zeros((4, 3)) if mode == "Zeros" else data.real
    combine = {"Add": np.add, "Sub": np.subtract, "Max": np.maximum, "Min": np.minimum}.get(mode)
    real[[2, 0]] = combine(real[[2, 0]], updates.real) if combine else updates.real
    options = {"has_data": False} if mode == "Zeros" else {"kind": mode}
    return Known(net.add(layer, operands, net.type(4, 3), **options), [real])


@covers("ChannelShuffle", EIGHT_BITS)
def channel_shuffle(net, layer, _):
    x = net.input(2, 6, 2)
    y = net.add(layer, [x], x.of_shape(2, 6, 2), axis=1, groups=2)
    return Known(y, [x.real[:, [0, 3, 1, 4, 2, 5]]])


@covers("ReverseV2", EIGHT_BITS, "Constant Computed")
def reverse(net, layer, mode):
    x, axes = net.input(2, 3, 4), (net.constant if mode == "Constant" else net.feed)
    y = net.add(layer, [x, axes(integers([0, -1]))], x.of_shape(2, 3, 4))
    refusal = "a shape that only a run can tell" if mode == "Computed" else ""
    return Known(y, [x.real[::-1, :, ::-1]], refusal=refusal)


@covers("Tile", EIGHT_BITS)
def tile(net, layer, _):
    x = net.input(2, 3)
    y = net.add(layer, [x], x.of_shape(6, 6), list={"values": [3, 2]})
    return Known(y, [np.tile(x.real, (3, 2))])
