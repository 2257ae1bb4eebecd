"""`compare`, on backends with planted errors and on one that is right."""

import json
import re
import shlex

import numpy as np
import pinnace
import pytest
from support.command import (
    PINNACE,
    SHAPES,
    SHARED,
    call,
    input_flags,
    json_of,
    needs_shared,
    output_of,
)
from tiny_models import builtin, one_operator, tensor

DEMO = SHAPES / "shapes.tflite"
MOCK = ["--plugin-dir", PINNACE.parents[1] / "mock-plugin", "--backends", "mock"]
FAULTY = ["--plugin-dir", PINNACE.parents[1] / "faulty-plugins", "--backends", "faulty"]

X = np.float32([[1, -2, 3]])
WEIGHTS = np.float32([[0.5, 0.25, 0.25], [0.25, 0, 0.125]])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Net(pinnace.ModelBuilder):
    def __call__(self, name, op, *inputs, **attributes):
        values = [self.constant(x) if isinstance(x, np.ndarray) else x for x in inputs]
        return self.add_node(op, values, attributes, name=name)[0]

    def like(self, *arrays):
        self.arrays = arrays
        return [self.input(f"in{i}", x.dtype, x.shape) for i, x in enumerate(arrays)]

    def words(self, folder, *outputs):
        """Saves the model and its inputs, and gives the words that name them."""
        for i, value in enumerate(outputs):
            self.output(f"out{i}", value)
        self.build().save(folder / "model.pinnace")
        return [folder / "model.pinnace", *input_flags(folder, *self.arrays)]


def layers(folder, name="dense"):
    net = Net()
    (x,) = net.like(X)
    product = net(name, "FullyConnected", net("flip", "Unary", x, kind="negate"), WEIGHTS)
    bent = net("bend", "Unary", product, kind="tanh")
    return net.words(folder, net("share", "Softmax", bent))


def mock(**options):
    return MOCK + [f"--backend-option=mock:{name}={value}" for name, value in options.items()]


def failure_of(*words):
    done = call("compare", *words, "--json")
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout), done.stderr


def faults_of(report):
    names = [node["name"] for node in report["nodes"]]
    return [(fault["kind"], [names[i] for i in fault["nodes"]]) for fault in report["faults"]]


def column(report, key):
    return [node[key] for node in report["nodes"]]


def test_a_mock_with_no_error_passes_and_nothing_is_saved(tmp_path):
    text = output_of("compare", DEMO, *MOCK)
    assert re.search(r"^compared (\d+) of \1 nodes", text, re.M)
    assert text.endswith("nothing that was compared strays\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["flip", "dense", "bend", "share"])
def test_it_names_the_float_node_where_the_mock_plants_an_error(tmp_path, name):
    report, message = failure_of(*layers(tmp_path), *mock(wrong=name))
    assert faults_of(report) == [("node", [name])]
    assert re.search(rf"error: node \d \(\w+ '{name}'\) strays on mock$", message)

    position = column(report, "name").index(name)
    assert [error > 0 for error in column(report, "error_alone")] == column(report, "strays")
    assert [error > 0 for error in column(report, "error_in_model")] == [
        i >= position for i in range(4)
    ]


def test_it_names_each_quantized_node_where_the_mock_plants_an_error():
    names = [node["name"] for node in json_of("inspect", DEMO)["nodes"]]
    assert len(names) > 5
    for name in names:
        report, _ = failure_of(DEMO, *mock(wrong=name))
        # A layer with an activation is two nodes.
        assert faults_of(report) == [("node", [name])] * names.count(name)
        assert re.search(r"bound [01]; 1 of \d+ wrong", report["faults"][0]["message"])


@pytest.mark.parametrize("name", ["dense", "it's a\"b $HOME </script>"])
def test_the_saved_node_shows_the_error_again(tmp_path, name):
    words = [*layers(tmp_path, name), *mock(wrong=name), "--output-dir", "my bug"]
    report, _ = failure_of(*words)
    assert np.load("my bug/input_0.npy").tolist() == (-X).tolist()
    assert np.load("my bug/expected_0.npy").tolist() == (-X @ WEIGHTS.T).tolist()
    bound = float(re.search(r"bound (\S+);", report["faults"][0]["message"])[1])
    assert 2**-24 < bound < 2**-18

    again, message = failure_of(*shlex.split(report["replay"])[2:])
    assert column(again, "op") == ["FullyConnected"]
    assert again["faults"][0]["message"] == report["faults"][0]["message"]
    assert "warning" not in message


def test_a_name_cannot_drive_the_terminal_or_choose_a_path(tmp_path):
    ends = [[tensor("float32", [2], name)] for name in (b"../x\xff", b"../\x1b[2J\n\xff")]
    done = call("compare", one_operator(tmp_path, builtin("NEG"), *ends), *mock(wrong_from=1))
    headline = r"node 0 (Unary '../\x1b[2J\n\xff') strays on mock"
    assert f"\n{headline}: output 0 at [1]: got " in done.stdout
    assert done.stderr == f"pinnace: error: {headline}\n"
    assert "\x1b" not in done.stdout
    saved = sorted(path.name for path in (tmp_path / "compare-failure").iterdir())
    assert saved == ["expected_0.npy", "input_0.npy", "model.pinnace"]


@pytest.mark.parametrize("kept", ["model.pinnace", "input_0.npy"])
def test_saving_never_replaces_what_was_read(tmp_path, kept):
    model, _, array = layers(tmp_path)
    folder = tmp_path / "work"
    folder.mkdir()
    before = (tmp_path / kept).rename(folder / kept).read_bytes()
    model, array = (folder / kept if path.name == kept else path for path in (model, array))
    words = [model, "--input", f"in0={array}", *mock(wrong="dense"), "--output-dir", "work"]
    report, message = failure_of(*words)
    assert f"not saved: that would replace work/{kept}" in message
    assert (folder / kept).read_bytes() == before
    assert report["replay"] is None


def test_it_finds_one_sum_that_is_off_by_a_thousandth(tmp_path):
    net = Net()
    (x,) = net.like(np.linspace(-8, 8, 100, dtype=np.float32))
    doubled = net("double", "Binary", x, x, kind="add")
    words = net.words(tmp_path, net("bend", "Unary", doubled, kind="tanh"))
    report, _ = failure_of(*words, *FAULTY)
    assert faults_of(report) == [("node", ["double"])]
    assert report["faults"][0]["message"].startswith("output 0 at [99]: got 16.00")
    assert report["output_errors"] == [0]  # The curve hides it.
    assert column(report, "not_compared") == [None, "it runs on reference; faulty: it only adds"]


def test_it_looks_into_a_loop_and_counts_what_is_never_reached(tmp_path):
    goes_on, step, net = Net(), Net(), Net()
    (x,) = goes_on.like(np.float32(0))
    goes_on.output("y", goes_on("test", "Compare", x, np.array(9, np.float32), kind="less"))
    (x,) = step.like(np.float32(0))
    step.output("x", step("grow", "Unary", x, kind="exp"))
    loop = net.add_node("While", net.like(np.float32(1)), bodies=[goes_on.build(), step.build()])
    words = net.words(tmp_path, *loop)

    assert failure_of(*words, *mock(wrong="test", fails=1))[0]["faults"][0]["nodes"] == [1]
    np.save(words[-1], np.float32(10))
    report = json_of("compare", *words, *mock(wrong="grow"))
    assert column(report, "not_compared") == [
        "the runtime runs it",
        None,
        "these inputs never reach it",
    ]


def test_a_loop_that_a_wrong_node_makes_endless_is_stopped(tmp_path):
    goes_on, step, net = Net(), Net(), Net()
    (x,) = goes_on.like(np.float32(0))
    goes_on.output("y", goes_on("test", "Compare", x, np.array(2, np.float32), kind="less"))
    (x,) = step.like(np.float32(0))
    # The mock turns 2 into 0.
    step.output("x", step("step", "Binary", x, np.array(2, np.float32), kind="add"))
    loop = net.add_node("While", net.like(np.float32(0)), bodies=[goes_on.build(), step.build()])
    report, _ = failure_of(*net.words(tmp_path, *loop), *mock(wrong="step"))
    assert faults_of(report) == [("node", ["step"])]


def test_it_finds_nodes_that_are_wrong_only_together(tmp_path):
    report, message = failure_of(*layers(tmp_path), *mock(wrong_from=3))
    assert faults_of(report)[0] == ("fusion", ["flip", "dense", "bend"])
    assert "stray on mock together, though not alone" in message
    assert len(json_of("inspect", "compare-failure/model.pinnace")["nodes"]) == 3


def test_it_finds_a_model_that_is_wrong_only_as_a_whole(tmp_path):
    net = Net()
    (x,) = net.like(X)
    sides = [net(kind, "Unary", x, kind=kind) for kind in ("sin", "cos")]
    words = net.words(tmp_path, net("join", "Binary", *sides, kind="add"))
    report, _ = failure_of(*words, *mock(wrong_from=3))
    assert faults_of(report) == [("model", [])]


def test_it_finds_what_optimization_changes(tmp_path):
    """Fused attention sums its masks first, so two that cancel no longer swallow the scores."""
    rows = np.random.default_rng(0).standard_normal((1, 1, 4, 4), np.float32)
    net = Net()
    x, up, down = net.like(rows, np.full_like(rows, 1e20), np.full_like(rows, -1e20))
    scores = net("scores", "MatMul", x, x, transpose_b=True)
    for mask in (up, down):
        scores = net("mask", "Binary", scores, mask, kind="add")
    words = net.words(tmp_path, net("mix", "MatMul", net("share", "Softmax", scores), x))
    report, message = failure_of(*words)
    assert [fault["kind"] for fault in report["faults"]] == ["passes"]
    assert "optimization changes the results, first at node 1 (Attention" in message
    assert json_of("compare", *words, "--no-optimize")["faults"] == []


def test_a_backend_that_fails_or_takes_nothing_does_not_pass(tmp_path):
    report, _ = failure_of(*layers(tmp_path), *mock(fails=1, refused="flip"))
    assert faults_of(report)[0] == ("node", ["dense"])
    assert "it was told to fail" in report["faults"][0]["message"]
    assert "no node ran on faulty" in failure_of(*layers(tmp_path), *FAULTY)[1]


def test_it_flags_the_first_nan_and_the_first_overflow_of_float16(tmp_path):
    net = Net()
    (x,) = net.like(np.float32([-1, 300]))
    square = net("square", "Unary", net("flip", "Unary", x, kind="negate"), kind="square")
    root = net("root", "Unary", x, kind="sqrt")
    words = net.words(tmp_path, net("join", "Binary", square, root, kind="add"))
    report = json_of("compare", *words)
    assert column(report, "has_nan") == [False, False, True, True]
    assert column(report, "overflows_float16") == [False, True, False, True]
    text = output_of("compare", *words)
    assert "the first NaN is in node 2 (Unary 'root')" in text
    assert "first overflow in node 1 (Unary 'square'), whose result reaches 90000" in text


def test_it_flags_a_mean_whose_sum_would_overflow(tmp_path):
    net = Net()
    (x,) = net.like(np.full(1000, 100, np.float32))
    words = net.words(tmp_path, net("pool", "Reduce", x, kind="mean", axes=[0]))
    assert "(Reduce 'pool'), whose sum reaches 100000" in output_of("compare", *words)


def test_cancellation_and_ties_on_cpu_are_no_fault(tmp_path):
    random = np.random.default_rng(0)
    half = 1e4 * random.standard_normal((8, 512), np.float32)
    net = Net()
    (x,) = net.like(np.hstack([half, -half[:, ::-1]]))
    weights = random.standard_normal((16, 512), np.float32)
    noise = net("zero", "FullyConnected", x, np.hstack([weights, weights[:, ::-1]]))
    shares = net("share", "Softmax", noise)
    report = json_of("compare", *net.words(tmp_path, shares, net("best", "ArgReduce", shares)))
    assert report["nodes"][0]["error_alone"] > 1
    assert report["faults"] == []


QUICK_MODELS = {
    "dtln_lstm_int8",
    "face_detection_short_fp16",
    "kws_hybrid",
    "kws_int16x8",
    "mobilenet_v1_025_128_uint8",
    "resnet8_fp32",
    "silero_vad",
    "wakeword_okay_nabu_int8",
}


def real_models():
    for folder in ("mixed", "onnx", "reported", "vision"):
        for path in sorted((SHARED / "models" / folder).glob("*")):
            if path.suffix in (".onnx", ".tflite"):
                marks = () if path.stem in QUICK_MODELS else pytest.mark.slow
                yield pytest.param(path, id=path.stem, marks=marks)


@needs_shared
@pytest.mark.parametrize("model", list(real_models()))
def test_cpu_strays_in_no_real_model(tmp_path, model):
    recorded = np.load(model.with_suffix(".npz"))
    count = sum(name.startswith("input_") for name in recorded)
    flags = input_flags(tmp_path, *(recorded[f"input_{i}"] for i in range(count)))
    report = json.loads(call("compare", model, *flags, "--json").stdout)
    assert report["faults"] == []
    assert None in column(report, "not_compared")
