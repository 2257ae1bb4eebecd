"""Traces and counters from Python."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pinnace
import pytest


def negation():
    builder = pinnace.ModelBuilder()
    x = builder.input("x", np.float32, (2,))
    builder.output("y", builder.add_node("Unary", [x], {"kind": "negate"}, name="minus")[0])
    return pinnace.Runner(pinnace.compile(builder.build()))


def test_a_block_of_the_application_encloses_its_run(tmp_path):
    runner = negation()
    with pinnace.Trace() as trace, pinnace.trace_event("frame"):
        runner.run(np.ones(2, np.float32))
    runner.run(np.ones(2, np.float32))
    node, _, frame = trace.events()
    assert (node["name"], frame["name"]) == ("minus", "frame")
    assert frame["ts"] <= node["ts"] <= frame["ts"] + frame["dur"]
    assert frame["ts"] <= time.monotonic() * 1e6
    trace.save(tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text()) == trace.events()


def test_a_counter_is_sampled_into_a_stream(tmp_path):
    frames = pinnace.Counter("app", "frames", unit="frames", cores=2)
    assert frames.info in pinnace.counters()
    with pinnace.Trace(tmp_path / "trace.json") as trace:
        trace.sample("app/frames", 60)
        frames.add(core=1)
        frames.set(2.5)
    events = json.loads((tmp_path / "trace.json").read_text())
    assert [event["args"] for event in events if event["ph"] == "C"] == [
        {"core 0": 0, "core 1": 0},
        {"core 0": 2.5, "core 1": 1},
    ]
    assert pinnace.read_counter("app/frames") == [2.5, 1]


def test_a_dropped_trace_lets_a_thread_read_its_pipe():
    script = """
import json, os, threading, pinnace
reading, writing = os.pipe()
trace = pinnace.Trace(f"/dev/fd/{writing}")
os.close(writing)
with pinnace.trace_event("x" * 1_000_000):  # More than a pipe holds.
    pass
text = []
def read():
    while piece := os.read(reading, 4096):
        text.append(piece)
reader = threading.Thread(target=read)
reader.start()
del trace
reader.join()
print(len(json.loads(b"".join(text))[0]["name"]))
"""
    folder = Path(pinnace.__file__).parents[1]
    words = [sys.executable, "-c", script]
    assert subprocess.check_output(words, cwd=folder, timeout=60, text=True) == "1000000\n"


def test_an_empty_path_is_no_stream():
    with pytest.raises(pinnace.Error, match="the path to stream to is empty"):
        pinnace.Trace("")


@pytest.mark.parametrize(
    ("ids", "period", "message"),
    [
        ("pinnace/runs", -1, "the period is -1 seconds"),
        ("pinnace/runs", float("nan"), "the period is nan seconds"),
        ("pinnace/runs", 1e-9, "from 100 to a day"),
        ("pinnace/runs", "1", "the period"),
        ("runs", 1, "unknown counter 'runs'"),
        (3, 1, "a counter's id"),
    ],
)
def test_bad_sampling_is_named(ids, period, message):
    with pinnace.Trace() as trace, pytest.raises(pinnace.Error, match=message):
        trace.sample(ids, period)
