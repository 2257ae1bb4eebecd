"""What a file may say besides its layers' settings, and files that are damaged."""

import random
import re

import numpy as np
import pinnace
import pytest

from .compare import run_pinnace
from .network import Network, Tensor
from .peer import ArmnnError, run_armnn
from .registry import all_cases


def difference():
    """Its layers are two Inputs, a Constant, a Subtraction, an Addition and an Output."""
    net = Network()
    a, b, c = net.input(2, 3), net.input(2, 3), net.constant(net.draw(2, 3))
    (less,) = net.add("Subtraction", [a, b], net.type(2, 3))
    net.output(*net.add("Addition", [less, c], net.type(2, 3)))
    return net, a.values - b.values + c.values


def layer(net, place):
    table = net.table["layers"][place]["layer"]
    return table.get("binding", table)


def head(net, place):
    return layer(net, place)["head"]


def output_type(net, place):
    return head(net, place)["outputs"][0]["type"]


def assert_gives(net, expected):
    (y,) = run_pinnace(net.encode(), net.feeds)
    np.testing.assert_allclose(y, np.float32(expected), 1e-6, strict=True)


def test_a_file_of_before_feature_versions_lists_indices_of_layers():
    net, expected = difference()
    del net.table["versions"]
    net.table |= {"input_ids": [0, 1], "output_ids": [5]}
    assert_gives(net, expected)


def test_layers_and_slots_may_come_in_any_order():
    net, expected = difference()
    head(net, 3)["inputs"].reverse()
    net.table["layers"].reverse()
    assert_gives(net, expected)


def test_inputs_go_by_their_binding_ids_and_keep_their_names():
    net, expected = difference()
    layer(net, 0)["id"] = 40
    head(net, 1)["name"] = ""
    net.feeds.reverse()
    assert_gives(net, expected)
    assert [x.name for x in pinnace.Model.from_bytes(net.encode()).inputs] == ["Input_5", "input0"]


def test_shapes_that_are_left_out_are_inferred():
    net, expected = difference()
    output_type(net, 3).update(shape=[], rank_kind="Unknown")
    output_type(net, 4).update(shape=[0, 3], known_dimensions=[False, True])
    assert_gives(net, expected)


def test_an_input_may_have_an_unknown_dimension():
    net, _ = difference()
    for place in (0, 1):
        output_type(net, place).update(shape=[0, 3], known_dimensions=[False, True])
    assert pinnace.Model.from_bytes(net.encode()).inputs[0].shape == (None, 3)


def test_an_input_slot_may_see_another_shape():
    net = Network(newest=True)
    a, b = net.input(2, 3), net.input(2)
    net.output(*net.add("Multiplication", [a, b], net.type(2, 3)))
    head(net, 2)["inputs"][1] |= {"overridden": True, "seen_as": net.type(2, 1).type_table()}
    assert_gives(net, a.values * b.values[:, None])


@pytest.mark.parametrize("element", ["Uint8", "Int16"])
def test_the_old_numbers_of_quantized_types(element):
    net = Network(element)
    x = net.input(2, 3)
    net.output(*net.add("Dequantize", [x], Tensor((2, 3), "Float32")))
    output_type(net, 0)["element"] = f"Old{element}"
    assert_gives(net, x.real)


@pytest.mark.parametrize(
    ("element", "expected"),
    [("Uint8", np.uint8([0, 2, 3, 0, 255])), ("Int8", np.int8([0, 2, 3, -128, 127]))],
)
def test_a_cast_to_bytes_drops_fractions_and_saturates(element, expected):
    """As the CpuRef of Arm NN's last releases does, by its source."""
    net = Network(newest=True)
    x = net.feed(net.type(5).holding([0.9, 2.5, 3.75, -300, 300]))
    net.output(*net.add("Cast", [x], net.type(5, element=element)))
    for backend in ("reference", "cpu"):
        (y,) = run_pinnace(net.encode(), net.feeds, backend)
        np.testing.assert_array_equal(y, expected, strict=True)


def test_a_pool_with_a_window_on_padding_alone_is_refused():
    net = Network()
    window = {"width": 2, "height": 1, "stride_x": 1, "stride_y": 1, "left": 2}
    net.output(*net.add("Pooling2d", [net.input(1, 1, 3, 1)], net.type(1, 1, 4, 1), **window))
    with pytest.raises(pinnace.Error, match=r"Pooling2d layer .* nothing but padding"):
        pinnace.Model.from_bytes(net.encode())


def as_armnn_writes(folder, net):
    (folder / "case.armnn").write_bytes(net.encode())
    with pytest.raises(ArmnnError, match="not supported"):
        run_armnn(folder / "case.armnn", net.feeds, rewritten=folder / "theirs.armnn")
    return folder / "theirs.armnn"


def test_a_stand_in_is_the_custom_operator_of_its_name(tmp_path):
    net = Network()
    x = net.input(2, 3)
    net.output(*net.add("StandIn", [x], net.type(2, 3), inputs=1, outputs=1))
    head(net, 1)["name"] = "Twice"
    model = pinnace.Model.load(as_armnn_writes(tmp_path, net))
    with pytest.raises(pinnace.UnsupportedError, match="Twice"):
        pinnace.compile(model)
    twice = {"Twice": lambda _, values: 2 * values}
    for source in (model, model.to_bytes("armnn")):
        (y,) = pinnace.Runner(pinnace.compile(source, custom_operators=twice)).run(net.feeds)
        np.testing.assert_array_equal(y, 2 * x.values)


def test_the_branches_that_armnn_cannot_run_are_refused_by_name(tmp_path):
    net = Network()
    branches = net.add("Switch", [net.input(2), net.input(2)], net.type(2), net.type(2))
    net.output(*net.add("Merge", branches, net.type(2)))
    with pytest.raises(pinnace.UnsupportedError, match="cannot run either: Merge, Switch"):
        pinnace.Model.load(as_armnn_writes(tmp_path, net))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("BatchMatMul-Plain-Float32", {"adjoint_x": True}, "the adjoint"),
        ("Normalization-WithinChannel/NCHW-Float32", {"kind": "LocalContrast"}, "LocalContrast"),
        ("ScatterNd-Add-Float32", {"has_axis": True}, "an axis is not supported"),
        ("UnidirectionalSequenceLstm-Int8Weights-Int8", {"projection": True}, "does not store"),
        ("Concat-0-Float32", {"origins": [{"values": [0, 0, 0]}] * 2}, "its parts overlap"),
        ("Activation-ReLu-Float32", {"kind": 40}, "the activation 40 is not one"),
    ],
)
def test_a_mode_that_is_not_supported_is_named(name, options, cause):
    case = next(case for case in all_cases() if str(case) == name)
    net, _ = case.build()
    (entry,) = (entry for entry in net.table["layers"] if entry["layer_type"] == case.layer)
    entry["layer"]["options"] |= options
    with pytest.raises(pinnace.UnsupportedError, match=f"{case.layer} layer .*{cause}"):
        pinnace.Model.from_bytes(net.encode())


def source(net, place):
    slot = head(net, place)["inputs"][0]
    slot["source"] = dict(slot["source"])
    return slot["source"]


FAULTS = {
    "the file lacks its layers": lambda net: net.table.pop("layers"),
    "the model has no Output layer": lambda net: net.table["layers"].pop(),
    "a layer is empty": lambda net: net.table["layers"][3].clear(),
    "two layers have the index 2": lambda net: head(net, 3).update(index=2),
    "two Input layers have the binding id 2": lambda net: layer(net, 1).update(id=2),
    "'subtraction3': input 0 comes from layer 9,": lambda net: source(net, 3).update(layer=9),
    "comes from output 1 of layer 0, which does not": lambda net: source(net, 3).update(slot=1),
    "'subtraction3' depends on a cycle": lambda net: source(net, 3).update(layer=4),
    "input 1 is not connected": lambda net: head(net, 3)["inputs"][1].pop("source"),
    "it needs 2 inputs, but has 1": lambda net: head(net, 3)["inputs"].pop(),
    "slots are not numbered from 0": lambda net: head(net, 3)["inputs"][1].update(index=0),
    "[2, 3], but is declared as [3, 2]": lambda net: output_type(net, 3).update(shape=[3, 2]),
    "its output is declared as int32": lambda net: output_type(net, 3).update(element="Int32"),
    "a tensor of uint8 has no scale": lambda net: output_type(net, 0).update(
        element="Uint8", scale=0
    ),
    "lacks a constant's elements": lambda net: layer(net, 2)["value"]["elements"].clear(),
    "takes 24 bytes, but there are 4": lambda net: layer(net, 2)["value"]["elements"].update(
        data=[1]
    ),
    "the data type 77 is not one": lambda net: output_type(net, 0).update(element=77),
    "the layer 200 is not one": lambda net: net.table["layers"].append({"layer_type": 200}),
    "version of the weights' layout is 2": lambda net: net.table["versions"].update(
        depthwise_weights=2
    ),
    "does not give its rank": lambda net: output_type(net, 0).update(rank_kind="Unknown"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named(tmp_path, cause):
    net, _ = difference()
    FAULTS[cause](net)
    (path := tmp_path / "faulty.armnn").write_bytes(net.encode())
    with pytest.raises(pinnace.Error, match=f"faulty.armnn: .*{re.escape(cause)}"):
        pinnace.Model.load(path)


def test_a_file_that_is_cut_off_says_so():
    content = difference()[0].encode()
    for size in range(48, len(content) - 4):  # The last bytes only pad a name.
        with pytest.raises(pinnace.InvalidModelError, match="Arm NN model is cut off"):
            pinnace.Model.from_bytes(content[:size])


@pytest.mark.parametrize("rounds", [12, pytest.param(400, marks=pytest.mark.slow)])
def test_changed_bytes_give_a_model_or_an_error(rounds):
    chance, refused, loaded = random.Random(0), 0, 0
    for case in {case.layer: case for case in all_cases()}.values():
        content = case.build(newest=True)[0].encode()
        for _ in range(rounds):
            changed = bytearray(content)
            for _ in range(chance.randint(1, 2)):
                changed[chance.randrange(len(changed))] = chance.choice([0, 1, 2, 3, 7, 128, 255])
            try:
                pinnace.Model.from_bytes(changed).to_bytes("armnn")
                loaded += 1
            except pinnace.Error:
                refused += 1
    assert min(refused, loaded) > rounds
