import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from suite import engines, library, measures, starts
from suite.cases import ModelFile, Port
from suite.contender import Contender, Variant
from suite.process import UnavailableError

FILE = ModelFile("onnx", Path("model.onnx"), [], [Port("y", np.ones(1))])


def touch(megabytes):
    np.ones(megabytes * 10**6, np.uint8)


@pytest.mark.unsanitized
def test_only_loading_and_running_count_towards_a_start(monkeypatch):
    clock = [0]

    def spend(seconds, megabytes):
        clock[0] += seconds
        touch(megabytes)
        return [np.ones(1)]

    def load(*_):
        spend(1, 50)
        return engines.Session(lambda _: spend(2, 0), lambda: spend(40, 150))

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(engines, "loader", lambda _: spend(80, 0) and load)
    touch(150)
    start = measures.start("any", FILE, 1, "")
    assert (start.error, start.first_answer_ms) == (0, 3000)
    assert 45e6 < start.peak_bytes < 75e6


def test_every_peer_starts_again_and_the_leaders_in_every_variant():
    def entered(engine, first_ms, later_ms, verdict="exact"):
        contender = Contender(Variant(engine, FILE, ""), 1)
        contender.attempt.verdict, contender.attempt.starts_ms = verdict, [first_ms]
        contender.first_answer_ms = lambda: later_ms
        return contender

    contenders = [
        entered("ncnn", 90, 10),
        entered("ncnn", 95, 8),
        entered("litert", 30, 25),
        entered("litert", 35, 25),
        entered("mnn", 1, 1, "wrong"),
    ]
    assert starts.repeat_starts(contenders, 2) == []
    found = [each.attempt.starts_ms for each in contenders]
    assert found == [[90, 10, 10], [95, 8], [30, 25], [35], [1]]


def test_a_cache_that_fails_is_reported(tmp_path, monkeypatch):
    def refuse(_):
        raise UnavailableError("the disk is full")

    monkeypatch.setattr(Contender, "first_answer_ms", refuse)
    attempt = starts.with_filled_cache(Contender(Variant("pinnace", FILE, ""), 1), tmp_path).attempt
    assert (attempt.cached, attempt.verdict, attempt.reason) == (True, "failed", "the disk is full")


def test_the_library_is_measured_without_its_symbols(tmp_path):
    path = tmp_path / "lib.so"
    compiler = ["cc", "-g3", "-shared", "-xc", "-", "-o", path]
    subprocess.run(compiler, input=b"char table[300000] = {1};", check=True)
    before = path.read_bytes()
    assert 0.3 < library.stripped_megabytes(path) < len(before) / 1e6
    assert path.read_bytes() == before
