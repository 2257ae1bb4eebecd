"""The commands when no thread can start, or a file can grow no more. tests/faults has the rest."""

import resource
import subprocess
import sys

import numpy as np
import pytest
from support.command import PINNACE, SHAPES, call, error_of, json_of, with_files_of_at_most
from tiny_models import echo, tensor

DEMO = SHAPES / "shapes.tflite"


@pytest.fixture(scope="module")
def forbid_threads():
    """Each new thread's stack takes the size of this limit."""

    def limit():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 40, 1 << 40))

    probe = [sys.executable, "-S", "-c", "import threading; threading.Thread().start()"]
    try:
        done = subprocess.run(probe, preexec_fn=limit, capture_output=True, check=False)
    except subprocess.SubprocessError:
        pytest.skip("the limit on a stack cannot be raised")
    if b"can't start new thread" not in done.stderr:
        pytest.skip("this system grants a stack of a terabyte")
    return limit


def test_accuracy_needs_no_thread_but_its_own(tmp_path, forbid_threads):
    model = echo(tmp_path, tensor("float32", [1, 2]))
    for number, (truth, scores) in enumerate([(0, [9, 1]), (0, [1, 9]), (1, [1, 9])]):
        (folder := tmp_path / f"data/{truth}").mkdir(parents=True, exist_ok=True)
        np.save(folder / f"{number}.npy", np.array([scores], np.float32))
    words = ["accuracy", model, tmp_path / "data", "--threads", 3]
    assert json_of(*words, preexec_fn=forbid_threads)["top"][0]["hits"] == 2


def test_a_trace_needs_a_thread(tmp_path, forbid_threads):
    words = ["run", DEMO, "--input", SHAPES / "sample.png", "--trace", tmp_path / "trace.json"]
    assert "cannot start a thread" in error_of(*words, preexec_fn=forbid_threads)


@pytest.mark.unsanitized
def test_execute_network_will_not_time_fewer_threads_than_it_was_told(forbid_threads):
    words = ["-m", DEMO, "-c", "CpuAcc", "--thread-pool-size", 2, "--iterations", 2]
    done = call(*words, program=[PINNACE.with_name("ExecuteNetwork")], preexec_fn=forbid_threads)
    assert done.returncode == 1
    assert "cannot start 2 threads" in done.stderr


def test_a_page_that_does_not_fit_leaves_the_old_one(tmp_path):
    (page := tmp_path / "page.html").write_text("old")
    message = error_of("profile", DEMO, "--html", page, **with_files_of_at_most(4096))
    assert "page.html: File too large" in message
    assert (list(tmp_path.iterdir()), page.read_text()) == ([page], "old")


def test_a_trace_that_does_not_fit_is_an_error(tmp_path):
    words = ["run", DEMO, "--input", SHAPES / "sample.png", "--trace", tmp_path / "trace.json"]
    assert "cannot write the trace: File too large" in error_of(
        *words, **with_files_of_at_most(4096)
    )
