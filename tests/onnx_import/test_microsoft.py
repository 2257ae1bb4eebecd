"""The operators of the com.microsoft domain, against ONNX Runtime."""

import numpy as np
import onnx
import pinnace
import pytest
from onnx import helper

from .support import assert_gives, load, noise, operators_left, run_onnxruntime

F = np.float32
INT4, UINT4 = onnx.TensorProto.INT4, onnx.TensorProto.UINT4


class Fed:
    """An input of the model, whose first dimension is free. Any other operand is a constant."""

    def __init__(self, values):
        self.values = np.asarray(values)


def fed(*shape, seed=0):
    return Fed(noise(*shape, seed=seed))


def stored(*shape, dtype=np.uint8, seed=0):
    """Without VNNI, ONNX Runtime's sums saturate on int8 weights of more than 7 bits."""
    low, high = (-63, 64) if dtype == np.int8 else (0, 256)
    return np.random.default_rng([seed, *shape]).integers(low, high, shape).astype(dtype)


def one_node(op, operands, outputs="y", domain="com.microsoft", **attributes):
    """A model and its feeds. `outputs` has a letter for each, or a dash where one is omitted."""
    names = ["" if x is None else f"in{i}" for i, x in enumerate(operands)]
    feeds, inputs, constants = {}, [], []
    for name, x in zip(names, operands, strict=True):
        if isinstance(x, Fed):
            feeds[name] = x.values
            shape = [None, *x.values.shape[1:]][: x.values.ndim]
            code = helper.np_dtype_to_tensor_dtype(x.values.dtype)
            inputs.append(helper.make_tensor_value_info(name, code, shape))
        elif isinstance(x, tuple):
            constants.append(helper.make_tensor(name, x[0], x[1].shape, x[1].ravel().tolist()))
        elif x is not None:
            constants.append(onnx.numpy_helper.from_array(np.asarray(x), name))
    results = [letter.strip("-") for letter in outputs]
    node = helper.make_node(op, names, results, domain=domain, **attributes)
    infos = [helper.make_empty_tensor_value_info(name) for name in results if name]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph([node], "g", inputs, infos, constants)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), feeds


def check(op, operands, outputs="y", atol=2e-5, **attributes):
    model, feeds = one_node(op, operands, outputs, **attributes)
    assert_gives(model, feeds, run_onnxruntime(model, feeds), atol=atol)
    return model


X = fed(2, 3, 16)
GAIN, SHIFT, BIAS = (noise(16, seed=seed) for seed in range(3))
IMAGE, FILTERS = fed(1, 2, 5, 5), noise(3, 2, 3, 3)
TOKENS = Fed(np.int32([[1, 4, 2], [0, 3, 3]]))
PADDING = Fed(np.int32([[1, 1, 1], [1, 1, 0]]))
TABLES = [noise(rows, 16) for rows in (5, 4, 2)]


@pytest.mark.parametrize(
    ("op", "operands", "options"),
    [
        ("Gelu", [X], {}),
        ("FastGelu", [X], {}),
        ("FastGelu", [X, BIAS], {}),
        ("BiasGelu", [X, BIAS], {}),
        ("QuickGelu", [X], {}),
        ("QuickGelu", [X], {"alpha": 1.0}),
        ("SimplifiedLayerNormalization", [X, GAIN], {"domain": "", "epsilon": 0.1}),
        ("SkipLayerNormalization", [X, fed(2, 3, 16, seed=1), GAIN], {}),
        ("SkipLayerNormalization", [X, noise(3, 16), GAIN, SHIFT, BIAS], {"outputs": "y--s"}),
        ("SkipSimplifiedLayerNormalization", [X, X, GAIN, BIAS], {"outputs": "y--s"}),
        (
            "EmbedLayerNormalization",
            [TOKENS, PADDING, *TABLES, GAIN, SHIFT, PADDING],
            {"outputs": "yms"},
        ),
        (
            "EmbedLayerNormalization",
            [TOKENS, None, *TABLES[:2], None, GAIN, SHIFT, None, np.int32([[3, 1, 0]])],
            {"outputs": "ym"},
        ),
        ("FusedMatMul", [X, fed(2, 5, 16)], {"transB": 1, "alpha": 0.5}),
        ("FusedMatMul", [X, fed(2, 3, 4)], {"transA": 1, "transBatchA": 1, "transBatchB": 1}),
        ("FusedGemm", [fed(3, 4), noise(16, 4), BIAS], {"transB": 1, "activation": "Relu"}),
        (
            "FusedGemm",
            [fed(3, 4), noise(4, 16), BIAS],
            {"activation": "HardSigmoid", "activation_alpha": 0.3, "activation_beta": 0.4},
        ),
        ("FusedConv", [IMAGE, FILTERS, noise(3), fed(1, 3, 3, 3)], {"activation": "Tanh"}),
        ("FusedConv", [IMAGE, FILTERS], {"activation": "Sigmoid", "strides": [2, 2]}),
        ("FusedConv", [IMAGE, FILTERS], {"activation": "Clip", "activation_params": [-1.0, 2.0]}),
        ("FusedConv", [IMAGE, FILTERS], {"activation": "LeakyRelu", "activation_params": [0.2]}),
    ],
)
def test_fused_operators(op, operands, options):
    check(op, operands, **options)


def test_the_domain_need_not_be_declared():
    model, feeds = one_node("Gelu", [X])
    del model.opset_import[1]
    assert_gives(model, feeds, run_onnxruntime(model, feeds))


A = [Fed(stored(2, 4, 6, 6)), F(0.02), np.uint8(120)]
B = [Fed(stored(2, 4, 1, 6, seed=1)), F(0.03), np.uint8(100)]
RESULT = [F(0.04), np.uint8(110)]
ROWS = [Fed(stored(3, 8)), F(0.02), np.uint8(120)]
COLUMN_SCALES = np.linspace(0.001, 0.003, 16, dtype=F)
WEIGHTS = [stored(8, 16, dtype=np.int8), COLUMN_SCALES, np.zeros(16, np.int8)]
INTEGER_BIAS = np.arange(-8, 8, dtype=np.int32) * 900


@pytest.mark.parametrize(
    ("op", "operands", "options"),
    [
        ("QLinearAdd", A + B + RESULT, {}),
        ("QLinearMul", A + B + RESULT, {}),
        ("QLinearSigmoid", [*A, F(1 / 256), np.uint8(0)], {}),
        ("QLinearLeakyRelu", A + RESULT, {"alpha": 0.2}),
        ("QLinearConcat", RESULT + A + B, {"axis": 2}),
        ("QLinearAveragePool", A + A[1:], {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1]}),
        ("QLinearAveragePool", A + A[1:], {"kernel_shape": [2, 2], "channels_last": 1}),
        (
            "QLinearAveragePool",
            A + A[1:],
            {"kernel_shape": [3, 3], "strides": [2, 2], "ceil_mode": 1, "count_include_pad": 1},
        ),
        (
            "QLinearAveragePool",
            [Fed(stored(2, 4, 5, 5)), *A[1:], *A[1:]],
            {"kernel_shape": [2, 2], "strides": [2, 2], "pads": [1] * 4}
            | {"ceil_mode": 1, "count_include_pad": 1},
        ),
        ("QLinearGlobalAveragePool", [*A, F(0.005), np.uint8(99)], {}),
        ("QLinearGlobalAveragePool", A + RESULT, {"channels_last": 1}),
        ("QLinearSoftmax", [*A, F(1 / 256), np.uint8(0)], {"axis": 2, "opset": 13}),
        ("QLinearSoftmax", [*A, F(1 / 256), np.uint8(0)], {"axis": 2, "opset": 11}),
        ("QLinearWhere", [Fed(noise(2, 1, 6, 6) > 0), *A, *B, *RESULT], {}),
        ("QGemm", [*ROWS, *WEIGHTS, INTEGER_BIAS, *RESULT], {}),
        ("QGemm", [*ROWS, WEIGHTS[0].T, *WEIGHTS[1:], None, *RESULT], {"transB": 1}),
    ],
)
def test_quantized_operators_run_on_bytes(op, operands, options):
    assert "Dequantize" not in operators_left(check(op, operands, atol=1, **options))


@pytest.mark.parametrize(
    ("op", "operands", "options"),
    [
        ("QuantizeLinear", [X, COLUMN_SCALES * 9, stored(16)], {"axis": 2}),
        ("DequantizeLinear", A, {}),
        ("QGemm", [*ROWS, *WEIGHTS, INTEGER_BIAS], {"alpha": 0.5}),
        ("DynamicQuantizeMatMul", [fed(2, 3, 8), *WEIGHTS, BIAS], {}),
        (
            "MatMulIntegerToFloat",
            [ROWS[0], WEIGHTS[0], ROWS[1], WEIGHTS[1], ROWS[2], WEIGHTS[2], BIAS],
            {},
        ),
        # The scales in the other order, of a square result and of one that is not.
        ("MatMulIntegerToFloat", [Fed(stored(16, 8)), WEIGHTS[0], COLUMN_SCALES, F(0.02)], {}),
        ("MatMulIntegerToFloat", [ROWS[0], WEIGHTS[0], COLUMN_SCALES, noise(3, 1) / 50], {}),
    ],
)
def test_conversions_and_products_with_float_results(op, operands, options):
    check(op, operands, **options)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("zeros", ["none", "packed", "real"])
def test_mat_mul_n_bits(bits, zeros):
    weights, scales = stored(5, 3, 2 * bits), noise(5, 3) / 2**bits
    points = {"none": None, "packed": stored(5, -(-3 * bits // 8)), "real": noise(5, 3)}[zeros]
    x = fed(2, 3, 40)
    operands = [x, weights, scales, points, None, noise(5)]
    options = {"K": 40, "N": 5, "bits": bits, "block_size": 16}
    if zeros != "real" or bits == 4:
        check("MatMulNBits", operands, **options)
        return
    # ONNX Runtime takes real zero points with 4 bits alone.
    fields = weights[..., None] >> np.arange(0, 8, bits) & (2**bits - 1)
    real = (fields.reshape(5, 3, 16) - points[..., None]) * scales[..., None]
    expected = x.values @ real.reshape(5, 48)[:, :40].T + noise(5)
    assert_gives(*one_node("MatMulNBits", operands, **options), [expected.astype(F)])


@pytest.mark.parametrize("has_zeros", [False, True])
@pytest.mark.parametrize(
    ("table", "zeros", "bits"),
    [
        ((UINT4, stored(6, 40) % 16), (UINT4, stored(6, 3) % 16), 4),
        ((INT4, stored(6, 48, dtype=np.int8) // 8), (INT4, stored(6, 3, dtype=np.int8) // 8), 4),
        (stored(6, 12), stored(6, 1), 2),
        (stored(6, 24), stored(6, 2), 4),
        (stored(6, 48), stored(6, 3), 8),
    ],
)
def test_gather_block_quantized(table, zeros, bits, has_zeros):
    operands = [table, Fed(np.int64([[5, 0], [-2, 6]])), noise(6, 3), zeros if has_zeros else None]
    check("GatherBlockQuantized", operands, bits=bits, block_size=16)


PROJECTION = [noise(16, 48) / 4, noise(48)]


@pytest.mark.parametrize(
    ("rest", "options"),
    [
        ([], {"scale": 0.2}),
        ([PADDING], {"mask_filter_value": -2.0}),
        ([Fed(np.int32([3, 2]))], {}),
        ([Fed(np.int32([3, 2, 1, 0]))], {}),
        ([Fed(np.int32(np.tri(3) + np.zeros((2, 1, 1))))], {}),
        ([PADDING, None, fed(1, 2, 3, 3)], {"qkv_hidden_sizes": [12, 12, 24]}),
        ([None, fed(2, 2, 2, 4, 8)], {"unidirectional": 1, "outputs": "yp"}),
    ],
)
def test_attention(rest, options):
    model = check("Attention", [X, *PROJECTION, *rest], num_heads=2, **options)
    assert operators_left(model)["Attention"] == 1


def test_q_attention():
    weights = stored(16, 48, dtype=np.int8)
    operands = [Fed(stored(2, 3, 16)), weights, noise(48), F(0.02), F(0.004), PADDING]
    check("QAttention", [*operands, np.uint8(120), np.int8(0)], num_heads=2, unidirectional=1)


KEYS, VALUES = fed(2, 3, 16, seed=1), fed(2, 3, 16, seed=2)
PAST = [fed(2, 2, 4, 8, seed=seed) for seed in (1, 2)]


@pytest.mark.parametrize(
    ("rest", "options"),
    [
        ([fed(2, 5, 16), fed(2, 5, 8), noise(40)], {}),
        ([KEYS, VALUES, None, PADDING, fed(2, 1, 3, 3)], {"scale": 0.3}),
        ([KEYS, VALUES, None, Fed(np.int32([1, 2]))], {}),
        ([*PAST, noise(48)], {}),
        ([KEYS, VALUES, noise(48), None, None, *PAST], {"unidirectional": 1, "outputs": "ykv"}),
    ],
)
def test_multi_head_attention(rest, options):
    check("MultiHeadAttention", [X, *rest], num_heads=2, **options)


def test_a_lone_unidirectional_query_sees_every_key():
    check("MultiHeadAttention", [fed(2, 1, 16), *PAST], num_heads=2, unidirectional=1)


def angles(pairs):
    return [np.cos(noise(12, pairs)), np.sin(noise(12, pairs))]


@pytest.mark.parametrize("interleaved", [0, 1])
@pytest.mark.parametrize(
    ("x", "positions", "pairs", "options"),
    [
        (X, [4], 4, {}),
        (X, [[1, 5, 2], [0, 0, 9]], 2, {"num_heads": 2, "rotary_embedding_dim": 4}),
        (fed(2, 2, 3, 8), [[1, 5, 2], [0, 0, 9]], 4, {}),
    ],
)
def test_rotary_embedding(x, positions, pairs, options, interleaved):
    operands = [x, Fed(np.int64(positions)), *angles(pairs)]
    check("RotaryEmbedding", operands, interleaved=interleaved, **options)


def grouped(batch, steps, cache, counts, is_packed=False):
    """Four heads of queries, and two of keys and values, each 16 deep."""
    parts = [fed(batch, steps, 64), fed(batch, steps, 32), fed(batch, steps, 32, seed=1)]
    past = [None if cache is None else fed(batch, 2, cache, 16, seed=seed) for seed in (1, 2)]
    lengths = [Fed(np.int32(counts) - 1), Fed(np.int32(max(counts)))]
    return ([fed(batch, steps, 128), None, None] if is_packed else parts) + past + lengths


GROUPS = {"num_heads": 4, "kv_num_heads": 2, "outputs": "ykv"}


@pytest.mark.parametrize(
    ("batch", "steps", "cache", "counts"),
    [(2, 4, None, [4, 4]), (1, 4, 0, [4]), (2, 1, 5, [6, 3]), (1, 3, 4, [7]), (1, 1, 9, [5])],
    ids=["prompt", "empty cache", "token", "second prompt", "roomy cache"],
)
@pytest.mark.parametrize(
    ("is_packed", "options"),
    [
        (False, {"scale": 0.1, "softcap": 0.5}),
        (False, {"do_rotary": 1, "local_window_size": 2}),
        (True, {"do_rotary": 1, "rotary_interleaved": 1}),
    ],
)
def test_group_query_attention(batch, steps, cache, counts, is_packed, options):
    operands = grouped(batch, steps, cache, counts, is_packed)
    tables = angles(8) if "do_rotary" in options else []
    check("GroupQueryAttention", operands + tables, **GROUPS, **options)


@pytest.mark.parametrize("shape", [(2, 1, 5, [6, 3]), (2, 3, None, [3, 3]), (2, 3, None, [3, 2])])
def test_group_query_attention_with_positions_and_a_bias(shape):
    batch, steps, _, counts = shape
    positions = Fed(np.int64([[2, 7, 1], [5, 6, 9]])[:, :steps].copy())
    rest = [*angles(8), positions, fed(batch, 1, steps, max(counts))]
    check("GroupQueryAttention", grouped(*shape) + rest, do_rotary=1, **GROUPS)


def test_group_query_attention_normalizes_each_head():
    """ONNX Runtime has no CPU kernel for that, so it is given heads that NumPy has normalized."""

    def normalized(x, gain):
        heads = x.values.reshape(2, 1, -1, 16)
        return Fed(
            (heads / np.sqrt((heads**2).mean(-1, keepdims=True) + 0.25) * gain).reshape(2, 1, -1)
        )

    queries, keys, *rest = grouped(2, 1, 5, [6, 3]) + angles(8)
    options = {"do_rotary": 1, **GROUPS}
    plain = [normalized(queries, GAIN), normalized(keys, SHIFT), *rest]
    expected = run_onnxruntime(*one_node("GroupQueryAttention", plain, **options))
    operands = [queries, keys, *rest, *[None] * 5, GAIN, SHIFT]
    assert_gives(
        *one_node("GroupQueryAttention", operands, qk_norm_epsilon=0.25, **options), expected
    )


N_BITS = [fed(1, 16), stored(2, 1, 8), noise(2, 1)]
N_BITS_SIZES = {"K": 16, "N": 2, "block_size": 16}
TOKEN = grouped(1, 1, 2, [3])


@pytest.mark.parametrize(
    ("op", "operands", "options", "message"),
    [
        ("MatMulNBits", [*N_BITS, None, np.zeros(16, np.int32)], N_BITS_SIZES, "g_idx"),
        ("MatMulNBits", N_BITS, {**N_BITS_SIZES, "bits": 3}, "bits = 3"),
        ("MatMulNBits", N_BITS, {**N_BITS_SIZES, "N": 3}, "weights must be 24 elements"),
        ("Attention", [X, *PROJECTION], {"num_heads": 2, "do_rotary": 1}, "do_rotary"),
        ("MultiHeadAttention", [fed(1, 3, 2, 3, 8)], {"num_heads": 2}, "packed"),
        ("GroupQueryAttention", TOKEN, {**GROUPS, "smooth_softmax": 1}, "smooth_softmax"),
        ("GroupQueryAttention", TOKEN + [None] * 4 + [noise(4)], GROUPS, "head_sink"),
        ("MultiHeadAttention", [X, *PAST], {"num_heads": 2, "unidirectional": 1}, "one query"),
        ("RotaryEmbedding", [X, np.int64([0]), *angles(2)], {"num_heads": 2}, "a column for each"),
        ("FusedConv", [IMAGE, FILTERS], {"activation": "Selu"}, "Selu"),
        ("SkipLayerNormalization", [X, X, GAIN], {"outputs": "ym"}, "output 1"),
    ],
)
def test_what_is_not_built_is_named(op, operands, options, message):
    with pytest.raises(pinnace.Error, match=message):
        load(one_node(op, operands, **options)[0])


def test_multi_head_attention_finds_its_scale_from_a_free_depth():
    model, feeds = one_node("MultiHeadAttention", [X, X, X], num_heads=2)
    for given in model.graph.input:
        given.type.tensor_type.shape.dim[2].dim_param = "width"
    assert_gives(model, feeds, run_onnxruntime(model, feeds))


@pytest.mark.parametrize("has_segments", [True, False])
def test_quantized_embeddings(has_segments):
    tables = [stored(*shape) for shape in [(5, 16), (4, 16), (2, 16), (16,)]] + [stored(16, seed=1)]
    scales = [F(0.01 * i) for i in range(1, 6)]
    zero_points = [np.uint8(100 + 9 * i) for i in range(5)]
    if not has_segments:
        tables[2] = scales[2] = zero_points[2] = None
    operands = [TOKENS, PADDING if has_segments else None, *tables, PADDING, *scales, *zero_points]
    check("QEmbedLayerNormalization", operands, "ym", epsilon=1e-5)


@pytest.mark.parametrize("scale_shape", [(2,), (2, 12)])
@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_lstm_with_quantized_weights(scale_shape, dtype):
    """ONNX Runtime rounds x and the state to 1/255 of their ranges, and we do not."""
    weights = [stored(2, depth, 12, dtype=dtype) for depth in (4, 3)]
    zero_points = np.full(scale_shape, 128 if dtype == np.uint8 else 0, dtype)
    scales = [F(0.003 + 0.002 * np.abs(noise(*scale_shape, seed=seed))) for seed in (0, 1)]
    operands = [fed(5, 2, 4), *weights, noise(2, 24), None, noise(2, 2, 3), None, None]
    operands += [scales[0], zero_points, scales[1], zero_points]
    check("DynamicQuantizeLSTM", operands, "yhc", 0.015, hidden_size=3, direction="bidirectional")
