"""Tables of options that are absent, at odds with an operand, or newer than our schema."""

import numpy as np
import pinnace
import pytest

from .compare import assert_gives, assert_matches_litert, run_litert
from .net import Net, options
from .registry import all_cases


@pytest.mark.parametrize("name", ["ADD", "SUB"])
def test_without_options_an_int16_sum_does_not_shift(name):
    net = Net.seeded(0)
    inputs = [net.input("int16", [200], (scale, 0)) for scale in (2**-10, 2**-11)]
    net.output(net.apply(name, inputs))
    assert_matches_litert(net)


def test_without_options_a_bidirectional_lstm_is_batch_major():
    case = next(
        each
        for each in all_cases()
        if (each.operator, each.kind) == ("BIDIRECTIONAL_SEQUENCE_LSTM", "float32")
    )

    def is_fit(net):
        settings = net.graph.operators[-1].builtinOptions
        return not settings.timeMajor and not settings.mergeOutputs

    nets = (Net.seeded(seed) for seed in range(100))
    net = next(net for net in nets if case.build(net) is None and is_fit(net))
    op = net.graph.operators[-1]

    def outputs():
        return pinnace.Runner(pinnace.compile(net.serialize())).run(net.feeds)

    # With no activation LiteRT's values are stale, so it gives only the shapes.
    op.builtinOptions = options("BidirectionalSequenceLSTM", timeMajor=False)
    expected = outputs()
    op.builtinOptions, op.builtinOptionsType = None, 0
    for got, want, peer in zip(outputs(), expected, run_litert(net), strict=False):
        assert got.shape == peer.shape
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_only_an_int32_shape_overrides_the_option_of_reshape(dtype):
    net = Net.seeded(0)
    inputs = [net.input("float32", [4]), net.constant(np.array([2, 2], dtype))]
    net.output(net.apply("RESHAPE", inputs, options("Reshape", newShape=[4, 1])))
    assert_matches_litert(net)


class NewerTable:
    """Options with room for 20 fields, of which at most one is set."""

    def __init__(self, field):
        self.field = field

    def Pack(self, builder):  # noqa: N802  LiteRT's writer calls it.
        builder.StartObject(20)
        if self.field is not None:
            builder.PrependInt8Slot(self.field, 1, 0)
        return builder.EndObject()


@pytest.mark.parametrize(("name", "table", "field"), [("MUL", "Mul", 1), ("POW", "Pow", 0)])
def test_an_option_that_is_newer_than_our_schema_is_refused(name, table, field):
    net = Net.seeded(0)
    x = net.feed(np.float32([1, 2]))
    net.output(net.apply(name, [x, x], options(table)))
    net.graph.operators[0].builtinOptions = NewerTable(None)
    assert_gives(net, [np.float32([1, 4])])
    net.graph.operators[0].builtinOptions = NewerTable(field)
    with pytest.raises(pinnace.UnsupportedError, match=f"{name}.* field with the id {field}"):
        pinnace.Model.from_bytes(net.serialize())
