"""Backend plugins from Python."""

import pickle

import numpy as np
import pinnace
import pytest
from support.command import BUILD

SAMPLE = BUILD / "examples/backend/plugins"
FAULTY = BUILD / "faulty-plugins"


def doubled_negation():
    builder = pinnace.ModelBuilder()
    x = builder.add("Unary", [builder.input("x", np.float32, (None,))], {"kind": "negate"})
    (y,) = builder.add_node("Binary", [x, x], {"kind": "add"}, name="sum")
    builder.output("y", y)
    return builder.build()


def test_plugins_and_skipped_files_are_listed():
    sample = pinnace.backends(SAMPLE)[-1]
    assert (sample.name, sample.file.parent, sample.option_names) == ("sample", SAMPLE, ("fuse",))
    assert {each.file for each in pinnace.backends()} == {None}
    skipped = pinnace.SkippedFile(FAULTY / "Faulty_NoRun_backend.so", "it lacks the function 'run'")
    assert skipped in pinnace.skipped_plugins([SAMPLE, FAULTY])


def test_a_program_on_a_plugin_pickles_and_runs():
    program = pinnace.compile(
        doubled_negation(),
        backends=["cpu", "sample"],
        plugin_dirs=[SAMPLE],
        backend_hints={"sum": "sample"},
        backend_options={"sample": {"fuse": "no"}},
        cache_dir="",
    )
    program = pickle.loads(pickle.dumps(program))
    assert program.edges()[-1] == pinnace.Edge("sum", "sample", "runtime", "copied")
    assert program.notices() == []
    runner, x = pinnace.Runner(program), np.float32([1, 2])
    runner.import_memory(x)
    for step in (runner.release_memory, runner.acquire_memory):
        step()
        assert runner.run(x)[0].tolist() == [-2, -4]
    with pytest.raises(pinnace.InvalidArgumentError, match="overlaps"):
        runner.import_memory(x[1:])
    with pytest.raises(TypeError, match="writable"):
        runner.import_memory(b"bytes")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backend_options": {"sample": {"fuse": 3}}}, "'yes' or 'no'"),
        ({"backend_options": {"sample": {"fuse": True}}}, "text or a number"),
        ({"backend_options": {"sample": "fuse"}}, "a dict"),
        ({"backend_hints": {"absent": "sample"}}, "no layer has that name"),
    ],
)
def test_a_wrong_setting_is_named(options, message):
    with pytest.raises(pinnace.InvalidArgumentError, match=message):
        pinnace.compile(doubled_negation(), backends="sample", plugin_dirs=SAMPLE, **options)
