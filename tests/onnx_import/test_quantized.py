"""The standard's quantized operators, and the passes that put them on integer kernels."""

import numpy as np
import onnx
import pinnace
import pytest

from .support import (
    assert_gives,
    assert_matches_onnxruntime,
    load,
    noise,
    operators_left,
    parse,
    run_onnxruntime,
)

F = np.float32
ONE_STEP = {"rtol": 0, "atol": 1}


def integers(*shape, dtype=np.uint8, seed=0):
    """Without VNNI, ONNX Runtime's sums saturate on int8 weights of more than 7 bits."""
    low, high = (-63, 64) if dtype == np.int8 else (0, np.iinfo(dtype).max + 1)
    return np.random.default_rng([seed, *shape]).integers(low, high, shape).astype(dtype)


def scales(*shape):
    return (0.002 + 0.002 * np.abs(noise(*shape))).astype(F)


def assert_stays_on_bytes(model):
    left = operators_left(model)
    assert "Dequantize" not in left, left
    assert {node.backend for node in pinnace.compile(load(model)).placement()} == {"cpu"}


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16"])
@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("axis=0", ()),
        ("axis=-1", (6,)),
        ("axis=1, block_size=3", (4, 2)),
        ("axis=1, block_size=4", (4, 2)),
    ],
)
def test_quantizes_and_dequantizes(dtype, options, shape):
    model = parse(
        f"""g (float[N,6] x) => ({dtype}[N,6] q, float[N,6] y) {{
            q = QuantizeLinear <{options}> (x, s, z)
            y = DequantizeLinear <{options}> (q, s, z)
        }}""",
        s=scales(*shape) * 4,
        z=integers(*shape).astype(dtype),
    )
    assert_matches_onnxruntime(model, {"x": noise(4, 6)})


@pytest.mark.parametrize("scale", [0.25, 0.1])
@pytest.mark.parametrize("zero_point", [np.uint8(127), np.int8(-2), np.int16(1)])
def test_ties_round_as_the_standard_says(scale, zero_point):
    model = parse(
        f"g (float[N] x) => ({zero_point.dtype}[N] q) {{ q = QuantizeLinear(x, s, z) }}",
        s=F(scale),
        z=zero_point,
    )
    x = (np.arange(-120, 120, dtype=F) + F(0.5)) * F(scale)
    assert_gives(model, {"x": x}, [(np.rint(x / F(scale)) + zero_point).astype(zero_point.dtype)])


@pytest.mark.parametrize("scale", [0, -0.5, np.inf, 1e-42])
def test_a_scale_that_no_type_can_have_is_plain_arithmetic(scale):
    model = parse(
        "g (uint8[3] q) => (float[3] y) { y = DequantizeLinear(q, s, z) }",
        s=F(scale),
        z=np.uint8(2),
    )
    assert_gives(model, {"q": np.uint8([0, 1, 9])}, [F([-2, -1, 7]) * F(scale)])


@pytest.mark.parametrize(("code", "low", "high"), [(21, 0, 15), (22, -8, 7)])
def test_four_bits_saturate_between_quantize_and_dequantize(code, low, high):
    model = parse(
        """g (float[40] x) => (float[40] y) {
            q = QuantizeLinear(x, s, z)
            y = DequantizeLinear(q, s, z)
        }""",
        s=F(0.5),
    )
    model.graph.initializer.append(onnx.helper.make_tensor("z", code, [], [1]))
    x = np.arange(-20, 20, dtype=F) * F(0.75)
    assert_gives(model, {"x": x}, [(np.clip(np.rint(x * 2) + 1, low, high) - 1) / 2])


def between_q_and_dq(body, dtype="uint8", to=None, inputs="ab", y_scale=0.05, **weights):
    """`body` makes `r` of the dequantized `a` and `b`."""
    to = to or dtype
    middle = {"uint8": np.uint8(120), "int8": np.int8(-8)}
    types = {"a": dtype, "b": to}
    declared = ", ".join(f"{types[name]}[N,4,6,6] q{name}" for name in inputs)
    reads = "\n".join(f"{name} = DequantizeLinear(q{name}, s{name}, z{name})" for name in inputs)
    model = parse(
        f"g ({declared}) => ({to}[?,?,?,?] y) {{ {reads} {body} y = QuantizeLinear(r, sy, zy) }}",
        sa=F(0.02),
        sb=F(0.03),
        sy=F(y_scale),
        za=middle[dtype],
        zb=middle[to],
        zy=middle[to],
        **weights,
    )
    feeds = {f"q{n}": integers(2, 4, 6, 6, seed=ord(n)).view(types[n]) for n in inputs}
    return model, feeds


@pytest.mark.parametrize(("dtype", "to"), [("uint8", "uint8"), ("int8", "uint8")])
@pytest.mark.parametrize(
    ("body", "y_scale"),
    [
        ("r = Add(a, b)", 0.05),
        ("m = Mul(a, b) r = Relu(m)", 0.05),
        ("r = Concat <axis=1> (a, b)", 0.05),
        ("r = MatMul(a, b)", 0.1),
        ("r = Sigmoid(a)", 1 / 128),
        ("r = Softmax <axis=1> (a)", 1 / 128),
        ("r = GlobalAveragePool(a)", 0.005),
        ("r = MaxPool <kernel_shape=[3,3], pads=[1,1,1,1]> (a)", 0.05),
        ("r = AveragePool <kernel_shape=[2,2]> (a)", 0.02),
        ("p = Constant <value_ints=[0,0,1,1,0,0,1,2]> () r = Pad(a, p)", 0.02),
    ],
)
def test_an_operator_between_dq_and_q_runs_on_bytes(body, y_scale, dtype, to):
    model, feeds = between_q_and_dq(body, dtype, to, y_scale=y_scale)
    assert_matches_onnxruntime(model, feeds, **ONE_STEP)
    assert_stays_on_bytes(model)


def test_an_average_with_a_finer_scale_is_rounded_once():
    model, feeds = between_q_and_dq("r = AveragePool <kernel_shape=[3,3]> (a)", y_scale=0.003)
    assert_matches_onnxruntime(model, feeds, **ONE_STEP)


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
@pytest.mark.parametrize("weight_type", [np.int8, np.uint8])
@pytest.mark.parametrize("bias", ["c = DequantizeLinear <axis=0> (qc, sc)", "c = Identity(fc)"])
@pytest.mark.parametrize(("op", "axis"), [("Conv", 0), ("ConvTranspose", 1)])
def test_a_qdq_convolution_runs_on_bytes(dtype, weight_type, bias, op, axis):
    model, feeds = between_q_and_dq(
        f"w = DequantizeLinear <axis={axis}> (qw, sw, zw) {bias} r = {op} <pads=[1,1,1,1]> (a,w,c)",
        dtype,
        inputs="a",
        qw=integers(4, 4, 3, 3, dtype=weight_type),
        sw=scales(4),
        zw=np.array([0, 1, 2, 3], weight_type) + (126 if weight_type == np.uint8 else 0),
        qc=np.int32([9000, -7000, 0, 300]),
        sc=scales(4) * F(0.02),
        fc=noise(4),
    )
    assert_matches_onnxruntime(model, feeds, **ONE_STEP)
    assert_stays_on_bytes(model)


def test_a_bias_that_fills_32_bits_stays_on_cpu():
    weights = integers(4, 4, 3, 3, dtype=np.int8)
    model, feeds = between_q_and_dq(
        """w = DequantizeLinear <axis=0> (qw, sw)
        c = DequantizeLinear <axis=0> (qc, sc)
        r = Conv(a, w, c)""",
        inputs="a",
        qw=weights,
        sw=(weight_scales := F([3e-8, 4e-8, 0.003, 0.003])),
        qc=np.int32([2**31 - 999, 999 - 2**31, 0, 300]),
        sc=weight_scales * F(0.02),
    )
    assert_matches_onnxruntime(model, feeds, **ONE_STEP)
    assert_stays_on_bytes(model)


def test_sums_of_uint8_by_int8_do_not_saturate():
    model = parse(
        """g (uint8[1,32,1,1] x) => (uint8[1,2,1,1] y) {
            y = QLinearConv(x, one, zero, w, one, zw, sy, zy, bias)
        }""",
        one=F(1),
        zero=np.uint8(0),
        w=np.repeat(np.int8([127, -128]), 32).reshape(2, 32, 1, 1),
        zw=np.int8(0),
        sy=F(255 * 64),
        zy=np.uint8(100),
        bias=np.int32([255 * 32, 0]),
    )
    feeds = {"x": np.full((1, 32, 1, 1), 255, np.uint8)}
    assert_gives(model, feeds, [np.uint8([164, 36]).reshape(1, 2, 1, 1)])
    assert_stays_on_bytes(model)


@pytest.mark.parametrize("depth", [258, 3000])
def test_integer_sums_are_exact(depth):
    model = parse(
        f"""g (uint8[2,{depth}] a, uint8[2] za) => (int32[2,3] y) {{
            y = MatMulInteger(a, b, za, zb)
        }}""",
        b=(b := integers(depth, 3) | 241),
        zb=(zb := np.uint8([0, 1, 2])),
    )
    a, za = integers(2, depth) | 241, np.uint8([0, 3])
    expected = (a.astype(np.int32) - za[:, None]) @ (b.astype(np.int32) - zb)
    assert_gives(model, {"a": a, "za": za}, [expected])


@pytest.mark.parametrize(
    ("product", "x_shape", "w_shape", "scale_shape"),
    [
        ("MatMulInteger", (2, 5, 300), (300, 7), (7,)),
        ("MatMulInteger", (16,), (16, 7), ()),
        ("ConvInteger <pads=[1,1,1,1]>", (2, 3, 5, 5), (4, 3, 3, 3), (4, 1, 1)),
        ("ConvInteger <group=3, pads=[1,1,1,1]>", (2, 3, 5, 5), (3, 1, 3, 3), ()),
        ("ConvInteger", (2, 3, 5, 5), (4, 3, 1, 1), ()),
    ],
)
@pytest.mark.parametrize("weight_type", [np.int8, np.uint8])
def test_dynamic_quantization_is_one_product(product, x_shape, w_shape, scale_shape, weight_type):
    free = ",".join("?" * len(x_shape))
    model = parse(
        f"""g (float[{free}] x) => (float[{free}] y) {{
            q, s, z = DynamicQuantizeLinear(x)
            sums = {product} (q, w, z, zw)
            real = Cast <to=1> (sums)
            unit = Mul(s, sw)
            y = Mul(real, unit)
        }}""",
        w=integers(*w_shape, dtype=weight_type),
        zw=weight_type(3),
        sw=scales(*scale_shape),
    )
    # Its steps are 1, so all these are ties. The last row has a narrower range than the first.
    ties = integers(*x_shape).astype(F) % 9 - F(4.5)
    ties.flat[:2] = -101, 154
    for x in [noise(*x_shape), ties, np.zeros(x_shape, F)]:
        assert_matches_onnxruntime(model, {"x": x})
    assert not {"DynamicQuantize", "Cast"} & set(operators_left(model))
    assert_stays_on_bytes(model)


@pytest.mark.parametrize(("axis", "shape"), [(0, ()), (0, (500,)), (1, (64,))])
def test_a_quantized_table_stays_small(axis, shape):
    model = parse(
        f"""g (int64[2,N] i) => (float[2,N,64] y) {{
            table = DequantizeLinear <axis={axis}> (q, s, z)
            y = Gather(table, i)
        }}""",
        q=integers(500, 64),
        s=scales(*shape),
        z=integers(*shape),
    )
    feeds = {"i": np.int64([[0, 499, -3], [7, 7, 8]])}
    assert_gives(model, feeds, run_onnxruntime(model, feeds))
    assert {"Dequantize", "Cast"} & set(operators_left(model))


@pytest.mark.parametrize(
    ("options", "s", "z", "message"),
    [
        ("axis=1", scales(5), integers(5), "do not fit axis 1"),
        ("axis=1", scales(2, 3), integers(2, 3), "need a block_size"),
        ("block_size=4", scales(2, 3), integers(2, 3), "blocks of 4 need"),
        ("axis=1", F(1), np.int8(0), "the zero point is int8"),
    ],
)
def test_parameters_that_do_not_fit_are_named(options, s, z, message):
    graph = f"g (uint8[2,6] q) => (float[2,6] y) {{ y = DequantizeLinear <{options}> (q, s, z) }}"
    with pytest.raises(pinnace.Error, match=message):
        load(parse(graph, s=s, z=z))


@pytest.mark.parametrize(
    ("op", "scale"),
    [("Round", 0.03), ("Floor", 0.02), ("Ceil", 0.1), ("Sign", 0.1), ("Asin", 1 / 255)],
)
def test_a_function_that_leaps_reads_the_rounded_real(op, scale):
    model = parse(
        f"""g (uint8[N] x) => (uint8[N] y) {{
            real = DequantizeLinear(x, s, z) f = {op}(real) y = QuantizeLinear(f, t, z)
        }}""",
        s=F(scale),
        t=F(0.1),
        z=np.uint8(0),
    )
    assert_matches_onnxruntime(model, {"x": np.arange(256, dtype=np.uint8)})


def test_tied_weights_reach_the_integer_kernel_through_a_transpose():
    model = parse(
        """g (float[N, 320] x) => (float[N, 50] y) {
            w = Transpose(table) q, s, z = DynamicQuantizeLinear(x) unit = Mul(s, ws)
            sums = MatMulInteger(q, w, z, wz) real = Cast<to = 1>(sums) y = Mul(real, unit)
        }""",
        table=integers(50, 320),
        ws=F(0.01),
        wz=np.uint8(120),
    )
    assert_matches_onnxruntime(model, {"x": noise(3, 320)})
    placement = pinnace.compile(load(model)).placement()
    assert [(node.op, node.backend) for node in placement] == [("MatMul", "cpu")]


def test_a_zero_point_past_int32_keeps_its_value():
    graph = "g (uint32[2] x) => (float[2] y) { y = DequantizeLinear(x, s, z) }"
    model = parse(graph, s=F(0.5), z=np.uint32(3 << 30))
    assert_gives(model, {"x": np.uint32([3 << 30, 1 << 31])}, [F([0, -(1 << 29)])])
