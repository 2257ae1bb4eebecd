"""Choosing a device, the cache, and all that can go wrong with a driver."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from onnx_import.support import noise, parse
from support.command import error_of, json_of

from .support import Trial, convolutions, environment, option

pytestmark = pytest.mark.opencl


@pytest.fixture
def trial(tmp_path):
    return convolutions(tmp_path)


def compiles(trial):
    return trial.calls.count("clCreateProgramWithSource")


def test_devices_are_listed_and_chosen(trial):
    (entry,) = (each for each in json_of("backends") if each["name"] == "opencl")
    name = re.search(r"the devices are 0: ([^,]+)", entry["description"])[1]
    for choice in (0, name[1:]):
        assert trial.check("--strict", *option("device", choice)) == ""
    assert f"no device '99'; there are 0: {name}" in trial.check(*option("device", 99))
    assert "none of: none, quick, full" in error_of("run", *trial.words, *option("tuning", 3))
    assert "not a whole number" in error_of("run", *trial.words, *option("memory_mib", "1G"))


def test_a_run_is_one_upload_and_one_download_with_no_wait_between(trial):
    trial.check("--strict")
    calls = " ".join(call.removeprefix("clEnqueue") for call in trial.calls if call != "clFlush")
    assert re.search("WriteBuffer( NDRangeKernel){4} ReadBuffer clFinish$", calls)


def test_a_second_start_compiles_and_tunes_nothing(trial):
    trial.check(*option("tuning", "quick"))
    assert compiles(trial) > 0
    assert "clWaitForEvents" in trial.calls
    for flags in ([], option("tuning", "quick")):
        assert trial.check(*flags) == ""
        assert compiles(trial) == 0
        assert "clWaitForEvents" not in trial.calls


def test_the_default_cache_is_the_users(trial, tmp_path):
    trial.words = [word for word in trial.words if word not in ("--cache-dir", trial.cache)]
    trial.check(XDG_CACHE_HOME=tmp_path / "home")
    assert len(list((tmp_path / "home/pinnace").iterdir())) == compiles(trial) > 0


def test_a_bad_cache_costs_only_time(trial):
    trial.check()
    from_cold = compiles(trial)
    trial.rewrite_cache(lambda _: b"not what this driver wrote")
    assert "a cached kernel was not used" in trial.check()
    assert compiles(trial) == from_cold
    for file in trial.cache.iterdir():
        file.write_bytes(file.read_bytes()[:-1])
    assert "damaged" in trial.check()
    assert trial.check() == ""
    assert compiles(trial) == 0

    trial.cache.rename(trial.folder / "moved")
    trial.cache.write_text("a file in the folder's place")
    assert "cannot cache in" in trial.check()


def test_a_tuning_that_makes_no_sense_is_made_again(trial):
    """Each has a right checksum, but no such variant, no such effort, or too few bytes."""
    trial.check(*option("tuning", "quick"))
    for record in (b"\1\0\0\0\x63\0\0\0", b"\3\0\0\0\0\0\0\0", b"\1"):
        trial.rewrite_cache(lambda old, record=record: record if len(old) == 8 else old)
        assert "a cached tuning was not used" in trial.check(*option("tuning", "quick"))
    assert trial.check() == ""


def test_two_processes_fill_one_cache(trial):
    def start(_):
        return json_of("inspect", *trial.model, env=environment())["notices"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(start, range(2))) == [[], []]
    assert trial.check() == ""
    assert compiles(trial) == 0


@pytest.mark.parametrize(
    ("flags", "variables", "reason"),
    [
        ([], {"PINNACE_OPENCL_LIBRARY": "/absent/libOpenCL.so"}, "there is no OpenCL loader"),
        ([], {"PINNACE_OPENCL_LIBRARY": "libm.so.6"}, "lacks clGetPlatformIDs"),
        ([], {"OCL_ICD_VENDORS": "/absent"}, "no OpenCL driver is installed"),
        ([], {"SPY_FAILS": "clGetDeviceIDs"}, "the drivers find no device"),
        ([], {"SPY_FAILS": "clBuildProgram"}, "does not build, with error -11"),
        ([], {"SPY_FAILS": "clEnqueueWriteBuffer"}, "too little memory"),
        (option("memory_mib", 0), {}, "more than the 0 bytes of device memory"),
    ],
)
def test_the_next_backend_takes_over_and_says_why(trial, flags, variables, reason):
    assert reason in trial.check(*flags, **variables)
    done = trial.call(*flags, "--strict", **variables)
    assert done.returncode == 1
    assert reason in done.stderr


def test_a_failure_in_a_run_is_an_error(trial):
    done = trial.call(SPY_FAILS="clEnqueueReadBuffer")
    assert done.returncode == 1
    assert "OpenCL failed to read a tensor, with error -5" in done.stderr


def test_shapes_that_it_refuses_bring_a_warning(tmp_path):
    model = parse(
        """g (float[1, 1, 1025, 1025] x) => (float[1, 1, 1, 1] y) {
            y = MaxPool<kernel_shape = [1025, 1025]>(x)
        }"""
    )
    trial = Trial(tmp_path, model, x=noise(1, 1, 1025, 1025))
    assert "its window has more than" in trial.check("--backends", "cpu")
