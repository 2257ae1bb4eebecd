"""Products of matrices."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ..compare import litert_value
from ..net import options
from ..registry import Known, covers
from .weights import (
    LONG_SUMS,
    hide_shape,
    layer_input,
    narrow_constant,
    parameter,
    signed_weights,
    stored_values,
    sum_type,
    weights_and_bias,
)
from .windows import activation


def dense_layer(net, name, kind, **signed):
    shape, keep = [*net.shape(1, 3), net.integer(1, 40)], net.coin()
    x = layer_input(net, kind, shape)
    depth = int(np.prod(shape[-1 if keep else net.integer(1, len(shape) - 1) :]))
    long_bias, bias_type = sum_type(net, x)
    weights, bias, like = weights_and_bias(
        net, kind, x, [net.integer(1, 20), depth], 0, False, long_bias, **signed
    )
    if kind == "float32":
        hide_shape(net, weights)
    settings = options(
        "FullyConnected",
        keepNumDims=keep,
        fusedActivationFunction=activation(net),
        asymmetricQuantizeInputs=net.coin(),
        quantizedBiasType=bias_type,
    )
    return net.apply(name, [x, weights, bias], settings, like)


# We round in fixed point, as TensorFlow Lite 2.19 does. LiteRT 2.4 rounds once, from a double, and
# so differs by a step on some sums.
@covers("FULLY_CONNECTED", "float32 int8 uint8 int16x8 hybrid int4", steps=1, rtol=LONG_SUMS)
def fully_connected(net, name, kind):
    return dense_layer(net, name, kind)


@covers("FULLY_CONNECTED", "hybrid int16x8", steps=1)
def narrow_weights(net, name, kind):
    return dense_layer(net, name, kind, bits=net.pick(4, 2))


@covers("FULLY_CONNECTED", "hybrid")
def signed_weights_declared_as_uint8(net, name, kind):
    x = layer_input(net, kind, [2, 9])
    weights = net.constant(np.maximum(net.values("int8", [5, 9]), -127).view(np.uint8), (0.01, 0))
    return net.apply(name, [x, weights], options("FullyConnected"))


@covers("FULLY_CONNECTED", "float32")
def bias_of_any_shape_and_no_rows(net, name, kind):
    x = net.input(kind, [net.integer(0, 2), 3])
    weights, bias = (net.constant(net.values(kind, shape)) for shape in ([4, 3], [1, 4]))
    return net.apply(name, [x, weights, bias], options("FullyConnected"))


@covers("FULLY_CONNECTED", "int16", steps=1)
def int16_weights(net, name, kind):
    x = net.input(kind, [2, net.integer(1, 30)])
    weights = net.constant(net.values(kind, [3, x.shape[1]]), net.quantization(kind, 2))
    like = kind, net.quantization(kind, 40)
    return net.apply(name, [x, weights], options("FullyConnected"), like)


@covers("FULLY_CONNECTED", "uint8", steps=1)
def int16_output(net, name, kind):
    is_shuffled = net.coin()
    depth, channels = 16 * net.integer(1, 3), 4 * net.integer(1, 3)
    x = net.input(kind, [net.pick(1, 4), depth], (1 / 128, 128))
    weights = net.constant(net.values(kind, [channels, depth]), (0.01, 128))
    bias = net.constant(net.values("int32", [channels]) * 50, (0.01 / 128, 0))
    outputs = [("int16", (2**-12, 0))] + [(kind, x.quantization)] * is_shuffled
    settings = options("FullyConnected", weightsFormat=int(is_shuffled))
    results = net.operator(name, [x, weights, bias], outputs, settings)
    if is_shuffled:
        net.table(results[1]).shape = x.shape
    return results[0]


@covers("FULLY_CONNECTED", "int8", steps=1)
def int16_output_of_int8(net, name, kind):
    x = net.input(kind, [3, net.integer(1, 30)])
    weights, scales = signed_weights(net, [5, x.shape[1]], 0)
    y = net.apply(name, [x, weights], options("FullyConnected"), ("int16", (0.01, 0)))
    sums = (stored_values(net, x) - np.int64(x.quantization[1])) @ stored_values(net, weights).T
    values = np.round(sums * x.scale * scales / y.scale).astype(np.int16)
    return Known(y, [values], "LiteRT reads these signed bytes as unsigned")


@covers("FULLY_CONNECTED", "int4")
def blockwise_weights(net, name, kind):
    size, blocks, channels = net.pick(2, 32), net.integer(1, 3), net.integer(1, 5)
    x = net.input("float32", [net.pick(2, 6), blocks * size])
    stored = net.rng.integers(-8, 8, [channels, blocks * size])
    scales = net.values("float16", [channels, blocks]) / 16
    weights = narrow_constant(net, stored, 4)
    table = net.table(weights).quantization = schema.QuantizationParametersT()
    table.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    table.details = schema.BlockwiseQuantizationT(net.constant(scales).index, -1, size)
    y = net.apply(name, [x, weights], options("FullyConnected"))
    values = stored_values(net, x) @ (stored * scales.astype(float).repeat(size, 1)).T
    return Known(y, [values.astype(np.float32)], "LiteRT's reference kernel refuses blocks")


def matrices(net, batch_axes=3):
    """Options, and the shapes of two operands that broadcast."""
    batch = net.shape(0, batch_axes)
    rows, depth, columns = (net.integer(1, 12) for _ in range(3))
    settings = options("BatchMatMul", adjX=net.coin(), adjY=net.coin())

    def operand(matrix, is_swapped):
        leading = [net.pick(size, size, 1) for size in batch[net.integer(0, len(batch)) :]]
        return leading + (matrix[::-1] if is_swapped else matrix)

    return settings, operand([rows, depth], settings.adjX), operand([depth, columns], settings.adjY)


@covers("BATCH_MATMUL", "float32 int8 int16 int16x8")
def batch_matmul(net, name, kind):
    settings, left, right = matrices(net)
    a = layer_input(net, kind, left)
    dtype = "int8" if kind == "int16x8" else kind
    quantization = (1 / 127, 0) if kind == "int16x8" else net.quantization(dtype, 2)
    b = parameter(net, net.values(dtype, right), quantization)
    hide_shape(net, b)
    return net.apply(name, [a, b], settings, (a.dtype, net.quantization(a.dtype, 24)))


@covers("BATCH_MATMUL", "hybrid")
def hybrid_batch_matmul(net, name, kind):
    settings, left, right = matrices(net, batch_axes=1)
    settings.asymmetricQuantizeInputs = net.coin()
    b, _ = signed_weights(net, right, len(right) - (2 if settings.adjY else 1))
    return net.apply(name, [layer_input(net, kind, left), b], settings)


@covers("BATCH_MATMUL", "hybrid")
def hybrid_with_two_batch_axes(net, name, kind):
    a = layer_input(net, kind, net.shape(4, 4))
    b, _ = signed_weights(net, [3, a.shape[-1]], 0)
    dense = net.apply("FULLY_CONNECTED", [a, b], options("FullyConnected", keepNumDims=True))
    values = litert_value(net, dense)
    y = net.apply(name, [a, b], options("BatchMatMul", adjY=True))
    return Known(y, [values], "LiteRT gives some rows the scales of others")


@covers("BATCH_MATMUL", "int8")
def int32_output(net, name, kind):
    settings, left, right = matrices(net)
    return net.apply(
        name, [net.input(kind, left), net.input(kind, right)], settings, ("int32", None)
    )


@covers("BATCH_MATMUL FULLY_CONNECTED", "float16 bfloat16 float64")
def other_floats(net, name, kind):
    """The weights have either the input's width or that of float32."""
    x = net.input(kind, [net.integer(1, 4), net.integer(1, 20)])
    weights = parameter(net, net.values(kind, [3, x.shape[1]]).astype(net.pick(kind, "float32")))
    settings = options("BatchMatMul", adjY=True) if name == "BATCH_MATMUL" else None
    left, right = (stored_values(net, each).astype(kind).astype(float) for each in (x, weights))
    y = net.apply(name, [x, weights], settings)
    return Known(y, [(left @ right.T).astype(kind)], "LiteRT has no kernel for this type")
