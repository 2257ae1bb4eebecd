"""`pinnace profile`, its page, and traces from the command."""

import json
import re
import subprocess
from html.parser import HTMLParser

import onnx
import pytest
from onnx_import.support import noise, parse
from support.command import PLUGINS, call, error_of, json_of, output_of

SAMPLE = ["--plugin-dir", PLUGINS]
ON_SAMPLE = [*SAMPLE, "--backends", "sample,cpu", "--hint", "sum=sample"]
HOSTILE = ['a"b', "</script><script>document.title='owned'</script>", "<img src=x>\\"]
LAYERS = [*HOSTILE, "sum", "gate", "gated", "second"]


@pytest.fixture
def model(tmp_path):
    """Two convolutions. The first has a batch normalization and a ReLU, which `cpu` fuses."""
    made = parse(
        """g (float[1, 8, 16, 16] x) => (float[1, 4, 16, 16] y) {
            a = Conv<pads = [1, 1, 1, 1]>(x, w)
            b = BatchNormalization(a, one, one, one, one)
            c = Relu(b)
            d = Add(c, c)
            s = Sigmoid(d)
            u = Mul(d, s)
            y = Conv(u, v)
        }""",
        w=noise(16, 8, 3, 3),
        v=noise(4, 16, 1, 1),
        one=abs(noise(16)) + 1,
    )
    for node, name in zip(made.graph.node, LAYERS, strict=True):
        node.name = name
    onnx.save(made, tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


def trace_of(folder, *words):
    output_of(*words, "--trace", folder / "trace.json")
    return json.loads((folder / "trace.json").read_text())


def having(events, **members):
    return [event for event in events if members.items() <= event.items()]


def test_steps_have_their_layers_work_and_bytes(model):
    report = json_of("profile", model, "--runs", 3, "--threads", 1)
    first, second = (step for step in report["nodes"] if step["multiply_adds"])
    assert first["layers"] == HOSTILE
    assert first["multiply_adds"] == 16 * 16 * 16 * 8 * 9
    assert second["multiply_adds"] == 16 * 16 * 4 * 16
    assert second["bytes"] == 4 * (16 * 16 * (16 + 4) + 4 * 16)
    assert second["backend"] == "cpu"
    assert second["kernel"].startswith("gemm")
    assert second["share_of_peak"] == pytest.approx(
        second["gmacs_per_second"] / report["roofs"]["fp32_gmacs_per_second"]
    )
    assert sum(step["share"] for step in report["nodes"]) == pytest.approx(1)
    (transposes,) = having(report["operators"], op="Transpose")
    times = [step["median_ms"] for step in having(report["nodes"], op="Transpose")]
    assert (transposes["steps"], transposes["median_ms"]) == (2, pytest.approx(sum(times)))


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_weights_count_once_and_a_copy_multiplies_nothing(tmp_path, backend):
    made = parse(
        """g (float[1, 1, 64] x, float[1, 1, 64] table) => (float[1, 1, 64] y)
            <int64[1, 1] where = {0}> {
            all, last = LSTM<hidden_size = 64>(x, w, r)
            y = ScatterND(table, where, last)
        }""",
        w=noise(1, 256, 64),
        r=noise(1, 256, 64),
    )
    onnx.save(made, tmp_path / "model.onnx")
    steps = json_of("profile", tmp_path / "model.onnx", "--runs", 1, "--backends", backend)["nodes"]
    weights = 2 * 256 * 64
    assert sum(step["multiply_adds"] for step in steps) == weights
    assert having(steps, op="ScatterNd", share_of_peak=None)
    bytes_of_layer = sum(step["bytes"] for step in having(steps, op="Lstm"))
    assert 4 * weights < bytes_of_layer < 1.1 * 4 * weights


@pytest.mark.parametrize(
    ("shape", "flags", "warns"),
    [("N, 3", [], False), ("1, T", [], True), ("1, T", ["--input-shape", "1,1"], False)],
)
def test_a_size_that_is_made_up_is_announced(tmp_path, shape, flags, warns):
    made = parse(f"g (float[{shape}] x) => (float[{shape}] y) {{ y = Neg(x) }}")
    onnx.save(made, tmp_path / "model.onnx")
    done = call("profile", tmp_path / "model.onnx", "--runs", 1, *flags)
    assert done.returncode == 0
    assert ("'x' is float32[1, ?], and is made up as [1, 1]" in done.stderr) == warns
    assert bool(done.stderr) == warns


def test_the_arena_has_no_two_live_blocks_in_one_place(model):
    report = json_of("profile", model, "--runs", 1)
    blocks = [(i, block) for i, step in enumerate(report["nodes"]) for block in step["arena"]]
    assert len(blocks) >= 3
    for position, (_, early) in enumerate(blocks):
        for start, late in blocks[position + 1 :]:
            ends = [each["offset"] + each["bytes"] for each in (early, late)]
            assert early["last_step"] < start or max(early["offset"], late["offset"]) >= min(ends)


def test_the_tables(model):
    by_step, by_operator, totals = output_of("profile", model, "--runs", 1).split("\n\n")
    titles = r" *ms +share +multiply-adds +bytes +GMAC/s +of peak"
    assert re.match(titles + " +op +backend +kernel +name\n", by_step)
    assert re.search(r" 16384 +20736 .* cpu +gemm\S* +second$", by_step, re.M)
    assert re.match(titles + " +steps +op +backend +kernel\n", by_operator)
    assert "fp32 peak" in totals


def test_a_trace_ties_each_stage_to_the_layers(model, tmp_path):
    events = trace_of(tmp_path, "bench", model, "--runs", 1)
    assert {event["cat"] for event in events} == {"load", "pass", "compile", "plan", "run", "node"}
    assert having(events, cat="load", name="load")[0]["args"]["model"] == str(model)
    assert having(events, cat="pass", name="fuse_activations")[0]["args"]["layers"] == [
        "gate",
        "gated",
    ]
    assert set(having(events, name="compile for cpu")[0]["args"]["layers"]) >= {*HOSTILE, "sum"}
    assert HOSTILE in [event["args"]["layers"] for event in having(events, cat="node")]


def test_the_sample_plugin_adds_a_counter_and_an_event(model, tmp_path):
    assert "sample/additions" in [each["id"] for each in json_of("counters", *SAMPLE)]
    words = ["bench", model, "--runs", 1, *ON_SAMPLE, "--counters", "sample,pinnace/runs"]
    events = trace_of(tmp_path, *words)
    runs = having(events, ph="C", name="pinnace/runs")[-1]["args"]["value"]
    additions = [
        event["args"]["value"] for event in having(events, ph="C", name="sample/additions")
    ]
    assert (additions[0], additions[-1]) == (0, runs * 16 * 16 * 16)
    assert having(events, ph="i", name="sample/additions")[0]["args"]["unit"] == "elements"
    chains = having(events, cat="plugin", name="chain")
    assert len(chains) == runs
    assert chains[0]["args"] == {"backend": "sample", "layers": ["sum"]}


def test_bad_flags_are_named_and_lose_nothing(model, tmp_path):
    before = model.read_bytes()
    for flag in ("--trace", "--html"):
        assert "cannot be written too" in error_of("profile", model, flag, model, status=2)
        assert "/absent/file" in error_of("profile", model, "--runs", 1, flag, "/absent/file")
    assert model.read_bytes() == before
    words = ["bench", model, "--trace", tmp_path / "trace.json", "--counters", "fps"]
    assert "unknown counter 'fps'; the known ones are pinnace/" in error_of(*words)
    assert "--trace" in error_of("bench", model, "--counters", "pinnace", status=2)


class Page(HTMLParser):
    """The tags and the texts under each element that has an id, once the scripts have run."""

    def __init__(self, path):
        super().__init__()
        self.open, self.tags, self.texts = [], {}, {}
        browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        words = [*browser, *offline, f"--user-data-dir={path.parent / 'browser'}", path.as_uri()]
        self.feed(subprocess.run(words, capture_output=True, check=True, text=True).stdout)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        for name in self.open:
            self.tags.setdefault(name, []).append((tag, attributes))
        if tag != "meta":
            self.open.append(attributes.get("id", tag))

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        for name in self.open:
            self.texts.setdefault(name, []).append(data)

    def find(self, name, tag):
        return [attributes for each, attributes in self.tags[name] if each == tag]


@pytest.mark.unsanitized
def test_the_page_in_a_browser(model, tmp_path):
    report = json_of("profile", model, "--runs", 3, *ON_SAMPLE, "--html", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    steps = report["nodes"]

    assert page.texts["title"][0] == f"{model} \N{EN DASH} Pinnace profile"
    assert len(page.find("html", "script")) == 2
    assert not [each for _, each in page.tags["html"] if "src" in each or "href" in each]
    assert {step["name"] for step in steps} <= set(page.texts["steps"])

    boxes = {int(box["data-step"]): box for box in page.find("graph", "rect")}
    assert set(boxes) == {i for i, step in enumerate(steps) if step["median_ms"] and step["bytes"]}
    strokes = {(steps[i]["backend"], box["stroke"]) for i, box in boxes.items()}
    assert len(strokes) == len(dict(strokes)) == len({stroke for _, stroke in strokes}) >= 2
    lightness = {i: float(box["fill"].split()[-1].rstrip("%)")) for i, box in boxes.items()}
    assert min(boxes, key=lightness.get) == max(boxes, key=lambda i: steps[i]["median_ms"])
    assert len(page.find("graph", "path")) >= len(boxes) - 1

    refusal = next(node for node in report["refused"] if node["name"] == HOSTILE[1])["refusals"][0]
    assert {HOSTILE[1], refusal["reason"]} <= set(page.texts["refusals"])
    assert len(page.find("roofline", "circle")) == 2
    assert any(text.startswith("fp32 peak") for text in page.texts["roofline"])
    assert len(page.find("arena", "rect")) == sum(len(step["arena"]) for step in steps)
