"""`inspect --dot`, as Graphviz reads it."""

import json
from xml.etree import ElementTree

import numpy as np
import pinnace
import pytest
from support.command import SHAPES, error_of, json_of, output_of
from tiny_models import builtin, one_operator, tensor


def drawn(form, *words):
    return output_of(f"-T{form}", program=["dot"], input=output_of("inspect", *words, "--dot"))


def wiring(*words):
    """Each edge, by the first lines of the labels at its ends."""
    graph = json.loads(drawn("json0", *words))
    titles = [each["label"].split("\\n")[0] for each in graph["objects"]]
    return sorted((titles[edge["tail"]], titles[edge["head"]]) for edge in graph["edges"])


def texts(*words):
    return [
        each.text for each in ElementTree.fromstring(drawn("svg", *words)).findall(".//{*}text")
    ]


def test_it_draws_the_graph_before_and_after_the_passes(tmp_path):
    builder = pinnace.ModelBuilder()
    x = builder.input("x", np.float32, (None, 3))
    gate = builder.add("Unary", [x], {"kind": "logistic"})
    builder.output("y", builder.add("Binary", [x, gate], {"kind": "multiply"}))
    model = tmp_path / "model.pinnace"
    builder.build().save(model)

    silu = "0: Unary silu on cpu"
    assert wiring(model) == [(silu, "y"), ("x", silu)]
    first, second = "0: Unary logistic on cpu", "1: Binary multiply on cpu"
    before = [(first, second), (second, "y"), ("x", first), ("x", second)]
    assert wiring(model, "--no-optimize") == before
    assert texts(model).count("float32[?, 3]") == 2


def test_a_colour_is_a_backend():
    model = SHAPES / "shapes.tflite"
    words = [model, "--hint", json_of("inspect", model)["nodes"][0]["name"] + "=reference"]
    boxes = [each for each in json.loads(drawn("json0", *words))["objects"] if "fillcolor" in each]
    backends = [node["backend"] for node in json_of("inspect", *words)["nodes"]]
    colours = [box["fillcolor"] for box in boxes]
    assert len(set(zip(backends, colours, strict=True))) == len(set(colours)) == 2


def test_each_body_is_a_cluster(tmp_path):
    echo, negate, builder = (pinnace.ModelBuilder() for _ in range(3))
    echo.output("y", echo.input("x", np.float32, ()))
    negate.output("y", negate.add("Unary", [negate.input("x", np.float32, ())], {"kind": "negate"}))
    inputs = [builder.input("flag", bool, ()), builder.input("x", np.float32, ())]
    bodies = [echo.build(), negate.build()]
    builder.output("y", builder.add_node("If", inputs, bodies=bodies, name="pick")[0])
    builder.build().save(tmp_path / "model.pinnace")

    objects = json.loads(drawn("json0", tmp_path / "model.pinnace"))["objects"]
    members = {
        each["label"]: [objects[i]["name"] for i in each["nodes"] if "fillcolor" in objects[i]]
        for each in objects
        if each["name"].startswith("cluster")
    }
    assert members == {"if true\\npick": [], "if false\\npick": ["node_1"]}


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *(
            (name, name)
            for name in ("</script>", 'a"b', '"]; x -> y; "', "a\\", "\\N\\G\\l", "&lt;", "{é|猫}")
        ),
        ("a\nb\r\0\x1b", "a\\nb\\r\\x00\\x1b"),
        (b"a\xffb", "a\\xffb"),
        (b'\xe2\x82"', '\\xe2\\x82"'),
        (b"\xf0&<>", "\\xf0&<>"),
        ("a" + "猫" * 100, "a" + "猫" * 19 + "..."),
    ],
)
def test_a_name_stays_text(tmp_path, name, shown):
    ends = [[tensor("float32", [2], name)] for _ in range(2)]
    model = one_operator(tmp_path, builtin("NEG"), *ends)
    lines = texts(model)
    assert lines.count(shown) == 3  # The input, the node and the output.
    assert len(lines) == 6


def test_it_is_not_json_too():
    assert "excludes" in error_of("inspect", SHAPES / "shapes.tflite", "--dot", "--json", status=2)
