import json
from xml.etree import ElementTree

import pytest
from suite import chart, markdown, output
from suite.machine import Machine, Peak
from suite.results import Attempt, ModelResult, Results

MACHINE = Machine("A core", 2, "avx2", {"fp32": Peak("fma", 50), "int8": Peak("madd", 100)})
VERSIONS = {"pinnace": "1", "onnxruntime": "2", "openvino": "3", "ncnn": None}


def timed(engine, *turns_ms, threads=1, verdict="exact", format="onnx"):
    return Attempt(engine, format, "", threads, verdict, "", 0, list(turns_ms))


def int8_model(name, *attempts):
    return ModelResult(name, "int8", True, 100_000_000, "", list(attempts))


def cells(text, first):
    """Those of each row that starts with this one."""
    rows = (line[2:-2].split(" | ") for line in text.splitlines())
    return [row[1:] for row in rows if row[0] == first]


def test_ratios_and_means_are_as_worked_out_by_hand():
    a = int8_model(
        "a",
        timed("pinnace", 3, 2),
        timed("pinnace", 4, format="tflite"),
        timed("pinnace", 2.5, threads=2),
        timed("onnxruntime", 8),
        timed("onnxruntime", 1, verdict="saturating"),
        timed("openvino", 0.1, verdict="wrong"),
    )
    b = int8_model("b", timed("pinnace", 1), timed("onnxruntime", 5), timed("openvino", 2.25))
    text = markdown.report(Results(MACHINE, VERSIONS, [1, 2], 2, [a, b]), "chart.svg")
    on_one, on_two, *_ = cells(text, "a")
    assert on_one == ["2.00", "4.00", "8.00, 1.00†", "-", "4.00", "0.50", "50%"]
    assert on_two[-2:] == ["20%", "1.25"]
    assert cells(text, "Convolutional, int8, against exact peers") == [
        ["3.00", "- (0 of 2 models)"]
    ]
    assert cells(text, "Convolutional, int8, against all peers")[0][0] == "1.06"
    assert cells(text, "Worst model against an exact peer") == [["2.25 (b)", "-"]]
    assert cells(text, "Worst of our times over that on 1 thread") == [["-", "1.25 (a)"]]


def started(engine, ms, megabytes, *, verdict="exact", threads=1, cached=False):
    return Attempt(engine, "onnx", "", threads, verdict, "", 0, [], [2 * ms, ms], megabytes, cached)


def test_starts_and_memory_are_as_worked_out_by_hand():
    a = int8_model(
        "a",
        started("pinnace", 10, 30),
        started("pinnace", 1, 1, threads=2),
        started("pinnace", 5, 2, cached=True),
        started("onnxruntime", 40, 90),
        started("onnxruntime", 1, 1, verdict="saturating"),
        started("openvino", 80, 60),
        started("openvino", 1, 1, verdict="wrong"),
    )
    b = int8_model("b", started("pinnace", 9, 80), started("openvino", 9, 10))
    product = ModelResult("p", "product", attempts=a.attempts)
    results = Results(MACHINE, VERSIONS, [1, 2], 2, [a, b, product], library_mb=1.234)
    text = markdown.report(results, "chart.svg")
    assert cells(text, "a")[-2:] == [
        ["10.0", "5.0", "40.0", "80.0", "4.00", "8.00"],
        ["30.0", "90.0", "60.0", "0.50"],
    ]
    summary = markdown.cost_summary(results).splitlines()[2:]
    assert [line[:-2].split(" | ")[-1] for line in summary] == [
        "2.00",
        "8.00 (1 of 2 models)",
        "2.00",
        "1.23 MB",
    ]
    means = json.loads(output.as_json(results))["mean_cost_ratios"]
    assert means == pytest.approx({"first_answer": 2, "cached_first_answer": 8, "peak_memory": 2})


def test_whatever_has_no_time_is_listed_with_the_reason():
    failed = Attempt("openvino", "onnx", "", 1, "failed", "no such operator")
    models = [
        int8_model("a", timed("pinnace", 1), failed),
        ModelResult("vit", "transformer", unavailable="no network"),
    ]
    assert markdown.notes(Results(MACHINE, VERSIONS, [1], 2, models)).splitlines()[2:] == [
        "- ncnn is not installed.",
        "- For a. OpenVINO on the onnx file: no such operator",
        "- For vit. Not available: no network",
    ]


def test_names_stay_text():
    name = "a_b|<i>&[x](y)*`\n\x01 _z_"
    model = int8_model(name, timed("pinnace", 1), timed("onnxruntime", 2))
    results = Results(MACHINE, VERSIONS, [1], 2, [model])
    escaped = r"a_b\|\<i\>\&\[x\](y)\*\`\\n\\x01 \_z\_"
    assert len(cells(markdown.report(results, "chart.svg"), escaped)) == 3
    labels = [element.text for element in ElementTree.fromstring(chart.draw(results))]
    assert r"a_b|<i>&[x](y)*`\n\x01 _z_" in labels
    assert json.loads(output.as_json(results))["models"][0]["name"] == name


def test_only_the_marked_part_of_a_page_is_replaced():
    page = f"before\n{markdown.BEGIN}\nold\n{markdown.END}\nafter"
    expected = f"before\n{markdown.BEGIN}\n\nnew\n\n{markdown.END}\nafter"
    assert markdown.replace_marked(page, "new\n") == expected
    with pytest.raises(ValueError, match="lacks"):
        markdown.replace_marked("before", "new\n")
