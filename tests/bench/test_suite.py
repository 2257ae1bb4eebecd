import json
import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from suite import command, contender, given, race
from suite.cases import Case
from suite.engines import ENGINES
from suite.process import UnavailableError, isolated
from support.command import PINNACE, ROOT

PEAK = PINNACE.with_name("pinnace_peak")
SHAPES = ROOT / "examples/shapes/shapes.tflite"


def run_suite(folder, *options):
    places = ["--folder", str(folder / "out"), "--peak", str(PEAK)]
    places += ["--library", str(folder / "absent.so")]
    status = command.main([str(folder), "--only", "given", "--quick", *places, *options])
    return status, json.loads((folder / "out/results.json").read_text())


@pytest.mark.unsanitized
def test_a_folder_is_raced_and_a_missing_peer_is_listed(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(ENGINES, "mnn", replace(ENGINES["mnn"], package="no-such-package"))
    shutil.copy(SHAPES, tmp_path)
    (tmp_path / "broken.tflite").write_text("not a model")
    status, results = run_suite(tmp_path, "--engines", "litert", "mnn", "--threads", "1", "2")
    broken, shapes = results["models"]
    assert status == 0
    assert "Pinnace does not load it" in broken["unavailable"]
    assert shapes["quantized"]
    assert {(each["engine"], each["threads"], each["verdict"]) for each in shapes["attempts"]} == {
        (engine, threads, "exact") for engine in ("pinnace", "litert") for threads in (1, 2)
    }
    assert all(ratio > 0 for ratio in shapes["cost_ratios"].values())
    printed = capsys.readouterr().out
    assert "- MNN is not installed." in printed
    assert "its file is absent" in printed


@pytest.mark.unsanitized
def test_a_wrong_answer_is_not_timed_and_fails_the_run(tmp_path):
    shutil.copy(SHAPES, tmp_path)
    np.savez(tmp_path / "shapes.npz", output_0=np.full((1, 6), 127, np.int8))
    status, results = run_suite(tmp_path, "--engines", "pinnace", "--threads", "1")
    (attempt,) = results["models"][0]["attempts"]
    assert (status, attempt["verdict"], attempt["turns_ms"]) == (1, "wrong", [])


@pytest.mark.parametrize(("memory", "loads"), [(1e12, 2), (0, 4)])
def test_engines_load_again_for_each_turn_only_when_memory_is_short(memory, loads, monkeypatch):
    started, process = [], contender.Process
    monkeypatch.setattr(race, "available_memory", lambda: memory)
    monkeypatch.setattr(contender, "Process", lambda: started.append(None) or process())
    case = Case("shapes", "product", True, [given.describe(SHAPES, quantized=True)])
    result = race.Race(["pinnace"], [1, 2], rounds=2, turn_seconds=0, restarts=1).run(case, set())
    assert [len(attempt.turns_ms) for attempt in result.attempts] == [2, 2]
    assert len(started) == loads


def test_a_process_that_dies_is_only_reported():
    with pytest.raises(UnavailableError, match="it ended with status 3"):
        isolated(os._exit, 3)


def test_the_peak_obeys_the_cap_on_instruction_sets():
    def run(isa):
        return subprocess.run(PEAK, env={"PINNACE_ISA": isa}, capture_output=True, text=True)

    found = json.loads(run("baseline").stdout)
    assert found["isa"] == "baseline"
    assert found["peaks"]["int8"]["instructions"] in ("pmaddwd, paddd", "smlal")
    refusal = run("pentium")
    assert refusal.returncode == 1
    assert "'pentium'" in refusal.stderr
