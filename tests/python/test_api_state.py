"""Runners that share variables, and outputs whose shapes a run decides."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pinnace
import pytest
from built_models import negate, runner_of, running_total
from support import command


def reader(**variables):
    builder = pinnace.ModelBuilder()
    for name, initial in variables.items():
        builder.variable(name, initial)
        builder.output(name, builder.add("ReadVariable", [], {"variable": name}))
    return pinnace.compile(builder.build())


def test_runners_share_variables_as_they_are_now():
    writer = runner_of(running_total())
    writer.run(np.int32(5))
    watcher = pinnace.Runner(reader(total=np.int32(0)), share_variables_with=writer)
    assert watcher.run() == [5]
    watcher.reset()
    assert writer.run(np.int32(2)) == [2]
    del writer
    assert watcher.run() == [2]


def test_runners_that_share_take_turns():
    program = pinnace.compile(running_total().build())
    first = pinnace.Runner(program)
    runners = [pinnace.Runner(program, share_variables_with=first) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda runner: [runner.run(np.int32(1)) for _ in range(500)], runners))
    assert first.run(np.int32(0)) == [2000]


def test_the_order_of_declaration_does_not_matter():
    first = pinnace.Runner(reader(a=np.int32(1), b=np.int32(2)))
    second = pinnace.Runner(reader(b=np.int32(0), a=np.int32(0)), share_variables_with=first)
    assert second.run() == [2, 1]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda: pinnace.compile(negate().build()), "'total' is only in the other"),
        (lambda: reader(total=np.int32(0), more=np.int32(0)), "'more' is not in the other"),
        (lambda: reader(total=np.int32([0, 0])), r"'total' is int32\[2\], but int32\[\] in"),
        (lambda: reader(total=np.float32(0)), r"'total' is float32\[\], but int32\[\] in"),
    ],
)
def test_variables_must_agree(program, message):
    with pytest.raises(pinnace.Error, match=f"cannot share their variables: {message}") as caught:
        pinnace.Runner(program(), share_variables_with=runner_of(running_total()))
    assert caught.value.code == pinnace.ErrorCode.invalid_argument


def first_few():
    builder = pinnace.ModelBuilder()
    operands = [builder.constant(np.float32([1, 2, 3, 4])), builder.constant(np.int64([0]))]
    operands.append(builder.input("count", np.int64, (1,)))
    builder.output("y", builder.add("Slice", operands, {"axes": [0]}))
    return builder


def test_an_output_whose_shape_a_run_decides():
    runner = runner_of(first_few())
    assert runner.output_shapes([(1,)]) == [(None,)]
    for count in (3, 0, 4):
        assert runner.run(np.int64([count]))[0].tolist() == [1, 2, 3, 4][:count]
    out = np.zeros(2, np.float32)
    assert runner.run(np.int64([2]), out=out)[0].tolist() == out.tolist() == [1, 2]
    with pytest.raises(pinnace.Error, match=r"output 'y'.*\[3\]"):
        runner.run(np.int64([3]), out=out)


def test_the_command_runs_and_times_such_a_model(tmp_path):
    first_few().build().save(tmp_path / "few.pinnace")
    words = [tmp_path / "few.pinnace", *command.input_flags(tmp_path, np.int64([3]))]
    assert "float32[3]\n  [1, 2, 3]" in command.output_of("run", *words)
    assert command.run_to_arrays(tmp_path, *words)[0].tolist() == [1, 2, 3]
    report = command.json_of("profile", *words, "--runs", 2)
    assert (report["runs"], [node["op"] for node in report["nodes"]]) == (2, ["Slice"])
