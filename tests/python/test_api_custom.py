"""Custom operators that are written in Python."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pinnace
import pytest
from support.command import python_environment

X = np.array([1, 2, 3], np.float32)


def model_of(outputs="float32[3]", shape=(3,), **attributes):
    builder = pinnace.ModelBuilder()
    x = builder.input("x", np.float32, shape)
    settings = {"name": "Op", "outputs": outputs, **attributes}
    for index, y in enumerate(builder.add_node("Custom", [x], settings, name="mine")):
        builder.output(f"y{index}", y)
    return builder.build()


def runner_of(code, model=None, **options):
    program = pinnace.compile(model or model_of(), custom_operators={"Op": code}, **options)
    return pinnace.Runner(program)


def double(node, x):
    return 2 * x


def test_it_is_told_of_its_node_even_once_saved():
    options, calls = bytes(range(256)), []

    def run(node, x):
        calls.append((node, x))
        return x[::-1], np.int32(x.size)

    saved = model_of("float32[3], int32[]", options=options).to_bytes()
    runner = runner_of(run, saved, strict=True)
    assert [y.tolist() for y in runner.run(X)] == [[3, 2, 1], 3]
    runner.run(-X)
    node, kept = calls[0]
    assert (node.name, node.options, kept.tolist()) == ("mine", options, [1, 2, 3])
    types = [(one.dtype.name, one.shape) for one in node.inputs + node.outputs]
    assert types == [("float32", (3,)), ("float32", (3,)), ("int32", ())]


def test_its_shapes_follow_each_input():
    model = model_of("float32[?]", [None])
    twice = pinnace.CustomOperator(
        lambda node, x: np.tile(x, 2), lambda node: [[2 * node.inputs[0].shape[0]]]
    )
    runner = runner_of(twice, model)
    for size in (3, 0, 1):
        assert runner.run(X[:size])[0].tolist() == 2 * X[:size].tolist()
    with pytest.raises(
        ValueError, match=r"float32\[\?\], so the custom operator 'Op' needs output_s"
    ):
        runner_of(double, model)


def test_it_is_never_folded_merged_or_dropped_even_in_a_body():
    def counter():
        builder = pinnace.ModelBuilder()
        builder.input("unused", bool, ())
        one = builder.constant(np.float32(1))
        ticks = [builder.add("Custom", [one], {"name": "Op", "outputs": "int64[]"}) for _ in "abc"]
        builder.output("y", builder.add("Binary", ticks[:2], {"kind": "add"}))
        return builder.build()

    builder = pinnace.ModelBuilder()
    flag = builder.input("flag", bool, ())
    builder.output("y", builder.add_node("If", [flag, flag], bodies=[counter(), counter()])[0])
    with pytest.raises(pinnace.Error, match="not supplied: 'Op'"):
        pinnace.compile(builder.build())
    for model in (counter(), builder.build()):
        ticks = iter(np.arange(9))
        runner = runner_of(lambda node, x, ticks=ticks: next(ticks), model)
        assert [runner.run(np.True_)[0] for _ in range(2)] == [0 + 1, 3 + 4]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (lambda node, x: x.astype(float), r"expected float32\[3\], but got float64\[3\]"),
        (lambda node, x: x[1:], r"expected float32\[3\], but got float32\[2\]"),
        (lambda node, x: None, "expected 1 outputs, but got 0"),
        (lambda node, x: 3, "expected an array or a list of arrays, but got int"),
        (pinnace.CustomOperator(double, lambda node: []), "0 shapes for 1 outputs"),
        (pinnace.CustomOperator(double, lambda node: [[4]]), r"\[4\], but the model has float32"),
        (pinnace.CustomOperator(double, lambda node: [[None]]), r"the shape \[\?\]"),
        (pinnace.CustomOperator(double, lambda node: [3]), "expected a shape, but got int"),
    ],
)
def test_a_wrong_result_is_refused(code, message):
    with pytest.raises(pinnace.Error, match=f"Custom 'mine': .* 'Op' failed: .*{message}"):
        runner_of(code).run(X)


def test_its_exception_is_the_cause_and_the_runner_goes_on():
    failures = [KeyboardInterrupt(), KeyError("lost")]

    def run(node, x):
        if failures:
            raise failures.pop()
        return x

    runner = runner_of(run)
    with pytest.raises(pinnace.Error, match="'Op' failed: KeyError: 'lost'") as raised:
        runner.run(X)
    assert isinstance(raised.value.__cause__, KeyError)
    with pytest.raises(KeyboardInterrupt):
        runner.run(X)
    assert runner.run(X)[0].tolist() == [1, 2, 3]


def test_it_may_use_another_runner_but_not_its_own():
    inner = runner_of(double)
    assert runner_of(lambda node, x: inner.run(x)).run(X)[0].tolist() == [2, 4, 6]
    own = runner_of(lambda node, x: own.run(x))
    with pytest.raises(pinnace.Error, match="cannot use the runner that is running it"):
        own.run(X)


def test_threads_share_it():
    runner = runner_of(double)
    with ThreadPoolExecutor(4) as pool:
        firsts = pool.map(lambda n: runner.run(n * X)[0][0], range(100))
        assert list(firsts) == list(range(0, 200, 2))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_does_not_wait_for_it():
    entered, forked = threading.Event(), threading.Event()

    def wait(node, x):
        entered.set()
        forked.wait()
        return x

    runner = runner_of(wait)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(runner.run, X) for _ in range(2)]
        entered.wait()
        child = os.fork()
        if child == 0:
            status = 1
            try:
                with pytest.raises(pinnace.Error, match="in use as the process forked"):
                    runner.run(X)
                status = int(runner_of(double).run(X)[0][0] != 2)
            finally:
                os._exit(status)
        forked.set()
    assert os.waitpid(child, 0)[1] == 0
    assert [run.result()[0][0] for run in runs] == [1, 1]


def test_the_interpreter_exits_while_a_daemon_thread_is_in_it():
    script = """
import sys, threading, time, numpy, pinnace
entered = threading.Event()
def forever(node, x):
    entered.set()
    while True:
        time.sleep(1e-4)
program = pinnace.compile(sys.stdin.buffer.read(), custom_operators={"Op": forever})
arguments = [numpy.zeros(3, "float32")]
threading.Thread(target=pinnace.Runner(program).run, args=arguments, daemon=True).start()
entered.wait()
"""
    command = [sys.executable, "-c", script]
    subprocess.run(
        command, input=model_of().to_bytes(), env=python_environment(), check=True, timeout=120
    )


def test_a_program_pickles_with_it():
    program = pinnace.compile(model_of(), custom_operators={"Op": double})
    assert pinnace.Runner(pickle.loads(pickle.dumps(program))).run(X)[0].tolist() == [2, 4, 6]


def test_it_lives_as_long_as_its_runner_and_no_longer():
    class Owner:
        def run(self, node, x):
            return x

    owner = Owner()
    runner = owner.runner = runner_of(owner.run)
    watcher = weakref.ref(owner)
    del owner
    gc.collect()
    assert runner.run(X)[0].tolist() == [1, 2, 3]
    del runner
    gc.collect()
    assert watcher() is None
