"""Watchers that are written in Python."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pinnace
import pytest
from built_models import countdown, runner_of

X = np.float32([[1, 2]])


def dense():
    builder = pinnace.ModelBuilder()
    operands = [builder.input("x", np.float32, (None, 2)), builder.constant(np.float32([[3, -4]]))]
    product = builder.add_node("FullyConnected", operands, name="product")
    builder.output("y", builder.add_node("Clamp", product, {"min": 0}, name="relu")[0])
    return builder


def refuse(tensor, elements):
    raise KeyError(tensor.name)


def test_it_sees_every_tensor_and_may_keep_them():
    seen = []
    runner = runner_of(dense(), watcher=lambda *both: seen.append(both))
    assert runner.run(X)[0].tolist() == [[0]]
    runner.run(X[:0])
    assert [(tensor.name, tensor.node, elements.tolist()) for tensor, elements in seen[:3]] == [
        ("x", None, [[1, 2]]),
        ("product", 0, [[-5]]),
        ("relu", 1, [[0]]),
    ]
    assert seen[4][0] == pinnace.WatchedTensor(
        np.dtype(np.float32), (0, 1), None, "product", 0, 0, "product", 0
    )


@pytest.mark.parametrize("names", ["product", ["product"]])
def test_it_sees_those_that_are_named_and_cannot_change_them(names):
    seen = []

    def scribble(tensor, elements):
        seen.append(elements.item())
        elements.fill(7)

    assert runner_of(dense(), watcher=scribble, watched_tensors=names).run(X)[0].item() == 0
    assert seen == [-5]


def test_it_sees_each_turn_of_a_loop():
    left = []

    def note(tensor, elements):
        if tensor.graph == 2 and tensor.node is not None:
            left.append(elements.item())

    runner_of(countdown(), watcher=note).run(np.int64(3))
    assert left == [2, 1, 0]


def test_its_exception_is_the_cause_even_once_pickled():
    program = pinnace.compile(dense().build(), watcher=refuse, watched_tensors="relu")
    with pytest.raises(pinnace.Error, match="watcher failed on 'relu': KeyError") as raised:
        pinnace.Runner(pickle.loads(pickle.dumps(program))).run(X)
    assert isinstance(raised.value.__cause__, KeyError)


def test_threads_share_it_but_it_cannot_use_its_own_runner():
    seen = []
    runner = runner_of(dense(), watcher=lambda _, y: seen.append(y.item()), watched_tensors="relu")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: runner.run(-n * X), range(50)))
    assert sorted(seen) == list(range(0, 250, 5))
    own = runner_of(dense(), watcher=lambda *_: own.run(X))
    with pytest.raises(pinnace.Error, match="cannot use the runner that is running it"):
        own.run(X)


def test_it_lives_as_long_as_its_runner_and_no_longer():
    class Owner:
        calls = 0

        def see(self, tensor, elements):
            self.calls += 1

    owner = Owner()
    runner = owner.runner = runner_of(dense(), watcher=owner.see)
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    runner.run(X)
    assert alive().calls == 3
    del runner
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"watcher": 3}, "watcher: expected a function, but got int"),
        ({"watcher": refuse, "watched_tensors": 3}, "expected a list of names"),
        ({"watcher": refuse, "watched_tensors": [3]}, "expected str"),
        ({"watcher": refuse, "watched_tensors": "absent"}, "cannot watch 'absent'"),
        ({"watched_tensors": "relu"}, "there is no watcher"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(pinnace.InvalidArgumentError, match=message):
        runner_of(dense(), **options)
