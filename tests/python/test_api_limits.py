"""Limits on a model, and signals during a run."""

import pickle
import resource
import signal
import subprocess
import time

import numpy as np
import pinnace
import pytest
from armnn.net import Net
from built_models import ENDLESS, countdown, negate, output_of, runner_of
from onnx_import.support import parse
from support.command import PINNACE, SHAPES, call, error_of, input_flags

DEMO = SHAPES / "shapes.tflite"
FOREVER = np.int64(2**62)
TOO_LOW = [
    ("memory", 1024, "memory limit of 1024 bytes"),
    ("rank", 3, "limit of 3 dimensions"),
    ("nodes", 1, "limit of 1 nodes"),
    ("node_work", 100, "limit of 100 for one node"),
]


@pytest.mark.parametrize(("name", "value", "message"), TOO_LOW)
def test_each_limit_can_be_set_in_python_and_on_the_command_line(name, value, message):
    limits = pinnace.Limits(**{name: value})
    with pytest.raises(pinnace.LimitExceededError, match=message):
        pinnace.compile(pinnace.Model.load(DEMO, limits))
    with pytest.raises(pinnace.LimitExceededError, match=message):
        pinnace.compile(pinnace.Model.from_bytes(DEMO.read_bytes(), limits))
    assert message in error_of("inspect", DEMO, "--limit", f"{name.replace('_', '-')}={value}")


def zeros(*shape):
    return np.zeros(shape, np.float32)


def spread_pixel(net):
    return [net.add("TransposedConvolution", net.input(1, 1, 1), zeros(1, 100, 1))]


def detections(net, **settings):
    operands = [net.input(1, 100, 4), net.input(1, 100, 2), zeros(100, 4)]
    return net.add_node("DetectionPostProcess", *operands, classes=2, max_detections=50, **settings)


@pytest.mark.parametrize(
    ("add", "work"),
    [
        (spread_pixel, 100 * 100),
        (detections, 100 * 50),
        (
            lambda net: detections(net, suppression="per_class", detections_per_class=10),
            2 * (100 * 10 + 17 * 100),
        ),
    ],
)
def test_work_that_is_no_multiply_add_is_limited_too(add, work):
    net = Net()
    net.builder.output("y", add(net)[0])
    content = net.builder.build().to_bytes()
    pinnace.compile(pinnace.Model.from_bytes(content, pinnace.Limits(node_work=work)))
    with pytest.raises(pinnace.LimitExceededError, match=f"it takes {work} operations"):
        pinnace.compile(pinnace.Model.from_bytes(content, pinnace.Limits(node_work=work - 1)))


@pytest.mark.parametrize(
    "finish",
    [
        lambda net, y: net.binary("add", y, 1.0),
        lambda net, y: net.binary("multiply", y, 2.0),
        lambda net, y: net.unary("leaky_relu", y, alpha=0.5),
    ],
)
def test_the_channels_of_an_empty_tensor_take_no_memory(finish):
    net, channels = Net(), 1 << 29
    net.builder.output(
        "y", finish(net, net.add("FullyConnected", net.feed(zeros(0, 0)), zeros(channels, 0)))
    )
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert pinnace.Runner(net.compile()).run(net.feeds)[0].shape == (0, channels)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 1 << 18  # In KiB.


def test_loops_and_nesting_are_limited(tmp_path):
    with pytest.raises(pinnace.LimitExceededError, match="limit of 0 levels"):
        countdown().build(pinnace.Limits(nesting=0))
    countdown().build().save(path := tmp_path / "loop.pinnace")
    words = ["run", path, *input_flags(tmp_path, np.int64(1025)), "--limit"]
    assert "limit of 0 levels" in error_of(*words, "nesting=0")
    assert "limit of 1024 iterations" in error_of(*words, "loop-iterations=1K")
    assert call(*words, "loop-iterations=1025").returncode == 0


def test_folding_is_limited():
    builder = pinnace.ModelBuilder()
    builder.output("y", builder.add("Unary", [builder.constant(np.float32(1))], {"kind": "negate"}))
    assert not pinnace.compile(builder.build()).placement()
    assert pinnace.compile(builder.build(pinnace.Limits(folding_work=0))).placement()


def test_a_pickle_and_a_model_of_other_shapes_keep_the_limits():
    model = negate().build(pinnace.Limits(memory=100_000)).with_input_shapes([(None, 3)])
    runner = pinnace.Runner(pickle.loads(pickle.dumps(pinnace.compile(model))))
    with pytest.raises(pinnace.LimitExceededError, match="memory limit of 100000 bytes"):
        runner.run(np.zeros((10_000, 3), np.float32))


def test_a_wrong_limit_is_named():
    with pytest.raises(ValueError, match="memory is -1, and cannot be negative"):
        pinnace.Limits(memory=-1)
    with pytest.raises(TypeError, match="limit on nodes: expected an integer, but got float"):
        pinnace.Limits(nodes=1.5)
    with pytest.raises(TypeError, match="expected Limits, but got dict"):
        pinnace.Model.load(DEMO, {"nodes": 1})


@pytest.mark.parametrize("amount", ["", "-1", "1.5G", "5MB", "G", "8388608T", "9" * 20])
def test_the_flag_refuses_what_is_no_amount(amount):
    message = error_of("inspect", DEMO, "--limit", f"memory={amount}", status=2)
    assert "--limit memory takes a whole number" in message


def test_the_flag_takes_units_and_names_the_limits():
    for amount in ["2k", "2K", "2KiB"]:
        assert "limit of 2048 bytes" in error_of("inspect", DEMO, "--limit", f"memory={amount}")
    assert "there are: memory, rank" in error_of("inspect", DEMO, "--limit", "time=1", status=2)


@pytest.fixture
def alarm():
    """Calls a handler in a twentieth of a second."""

    def start(handler):
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)

    before = signal.getsignal(signal.SIGALRM)
    yield start
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


def test_ctrl_c_stops_a_run_and_leaves_the_runner_usable(alarm):
    runner = runner_of(countdown())
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        alarm(signal.default_int_handler)
        runner.run(FOREVER, timeout=60)
    assert time.monotonic() - start < 60  # The timeout did not end it.
    assert runner.run(np.int64(3)) == [0]


def test_a_handler_that_returns_lets_the_run_go_on(alarm):
    runner, cancellation = runner_of(countdown()), pinnace.Cancellation()
    with pytest.raises(pinnace.CancelledError):
        alarm(lambda *_: cancellation.cancel())
        runner.run(FOREVER, cancellation=cancellation, timeout=60)


def test_ctrl_c_ends_the_command(tmp_path):
    countdown().build(ENDLESS).save(path := tmp_path / "loop.pinnace")
    trace = tmp_path / "trace.json"
    words = [PINNACE, "run", path, *input_flags(tmp_path, FOREVER), "--trace", trace]
    words += ["--limit", "loop-iterations=1T", "--output-dir", tmp_path / "out"]
    # A shell has the jobs in its background ignore this signal.
    with subprocess.Popen(
        words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            while process.poll() is None and not (trace.exists() and trace.stat().st_size > 10_000):
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    assert not list(tmp_path.glob("out/*"))


def test_a_handler_cannot_use_the_runner_that_it_has_paused(alarm):
    runner = runner_of(countdown())
    with pytest.raises(pinnace.InvalidArgumentError, match="from within its own run"):
        alarm(lambda *_: runner.run(np.int64(1), timeout=60))
        runner.run(FOREVER, timeout=60)


FORK_DURING_A_RUN = """
import os, threading, numpy as np
from built_models import countdown, runner_of

def fork():
    if os.fork() == 0:
        print(runner.run(np.int64(1), timeout=5)[0], flush=True)
        os._exit(0)
    os.wait()

runner = runner_of(countdown())
threading.Timer(0.05, fork).start()
try:
    runner.run(np.int64(2**62), timeout=0.5)
except TimeoutError:
    pass
"""


def test_looking_for_signals_lets_no_fork_into_a_run():
    assert output_of("-c", FORK_DURING_A_RUN) == "0\n"


def test_a_shape_may_not_take_much_work():
    model = parse(
        """g (float[1] x) => (float[n] y) {
            bins = RoiAlign<sampling_ratio = 1000>(image, box, batch)
            flat = Reshape(bins, one)
            size = Cast<to = 7>(flat)
            y = Expand(x, size)
        }""",
        image=np.ones((1, 1, 4, 4), np.float32),
        box=np.float32([[0, 0, 3, 3]]),
        batch=np.int64([0]),
        one=np.int64([1]),
    ).SerializeToString()
    with pytest.raises(pinnace.LimitExceededError, match="past the limit of 65536 operations"):
        pinnace.compile(pinnace.Model.from_bytes(model, pinnace.Limits(folding_work=0)))
