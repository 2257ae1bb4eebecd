"""GpuAcc's files, and a broken driver. A spy before PoCL shows what is compiled or tuned."""

import shutil

import numpy as np
import onnx
import pytest
from armnn_speed import SOURCE, build_application, tensor_of
from onnx_import.support import noise, parse
from opencl.support import BUILD, environment
from support.command import call

pytestmark = [pytest.mark.opencl, pytest.mark.unsanitized]


class Start:
    """A run of the application on a matrix product, as on a machine with no cache of Pinnace's."""

    def __init__(self, program, folder, backends, *options, command="model", **variables):
        model = "g (float[5, 19] x) => (float[5, 67] y) { y = MatMul(x, w) }"
        if not (folder / "model.onnx").exists():
            onnx.save(parse(model, w=noise(19, 67)), folder / "model.onnx")
        shutil.rmtree(folder / "home", ignore_errors=True)
        (folder / "calls").write_text("")
        (folder / "tmp").mkdir(exist_ok=True)
        settings = {
            "PINNACE_OPENCL_LIBRARY": BUILD / "lib/libopencl_spy.so",
            "SPY_LOG": "calls",
            "TMPDIR": folder / "tmp",
            "XDG_CACHE_HOME": folder / "home",
        }
        words = [backends, command, "model.onnx", 1, *options]
        done = call(*words, program=[program], cwd=folder, env=environment(**settings | variables))
        assert not list((folder / "tmp").glob("pinnace-*"))
        self.status, self.notices = done.returncode, done.stderr
        self.lines = dict(line.split("\t", 1) for line in done.stdout.splitlines())
        calls = (folder / "calls").read_text().split()
        self.compiled = "clCreateProgramWithSource" in calls
        self.tuned = "clWaitForEvents" in calls

    @property
    def output(self):
        return tensor_of(self.lines["output:0"])[1]


@pytest.fixture
def start(ours, tmp_path):
    return lambda *words, **variables: Start(ours, tmp_path, *words, **variables)


@pytest.fixture
def on_gpu(start):
    """Starts on GpuAcc, and checks the answer."""
    expected = start("CpuRef").output

    def checked(*options):
        run = start("GpuAcc", *options)
        assert run.status == 0, run.notices
        np.testing.assert_allclose(run.output, expected, atol=1e-4)
        return run

    return checked


@pytest.mark.parametrize("before", [None, b"", b"\x0c\0\0\0ARMN and so on"])
def test_a_cached_network(on_gpu, tmp_path, before):
    file, path = tmp_path / "cache.bin", "CachedNetworkFilePath=cache.bin"
    if before is not None:
        file.write_bytes(before)
    first = on_gpu(path)
    assert first.compiled
    assert ("Pinnace did not write it" in first.notices) == bool(before)
    assert (file.read_bytes() if file.exists() else None) == before

    assert on_gpu(path, "SaveCachedNetwork=true").compiled
    again = on_gpu(path)
    assert (again.compiled, again.notices) == (False, "")


def test_trouble_with_the_file_costs_only_a_notice(on_gpu, tmp_path):
    file, path = tmp_path / "cache.bin", "CachedNetworkFilePath=cache.bin"
    on_gpu(path, "SaveCachedNetwork=true")
    for damaged in file.read_bytes()[:-1], b"pinnace cache 1\n../escaped.blob 1\nx":
        file.write_bytes(damaged)
        assert "it is damaged" in on_gpu(path).notices
    assert not list(tmp_path.rglob("escaped.blob"))
    for place, cause in ("absent/cache.bin", "No such file"), ("tmp", "Is a directory"):
        assert cause in on_gpu(f"CachedNetworkFilePath={place}", "SaveCachedNetwork=true").notices


def test_reducing_to_fp16_rounds_the_weights(start):
    full, half = start("GpuAcc").output, start("GpuAcc", command="half").output
    assert 2**-16 < np.abs(half - full).max() / np.abs(full).max() < 2**-8


def test_a_tuning_file(on_gpu, tmp_path):
    untuned = on_gpu("TuningFile=tuning", "TuningLevel=0")
    assert not untuned.tuned
    assert not (tmp_path / "tuning").exists()

    (tmp_path / "tuning").write_text("gemm_f32_64_32;4;1;1\n")  # As Arm NN leaves it.
    assert on_gpu("TuningFile=tuning", "TuningLevel=1").tuned
    for level in 0, 1:
        again = on_gpu("TuningFile=tuning", f"TuningLevel={level}")
        assert (again.tuned, again.compiled, again.notices) == (False, False, "")


def test_tuned_parameters(libraries, tmp_path):
    program = build_application(tmp_path / "tuned", libraries, SOURCE.with_name("tuned.cpp"))
    runs = [Start(program, tmp_path, "GpuAcc") for _ in range(2)]
    assert [(run.status, run.tuned, run.compiled) for run in runs] == [
        (0, True, True),
        (0, False, False),
    ]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"PINNACE_OPENCL_LIBRARY": "/absent/libOpenCL.so"}, "there is no OpenCL loader"),
        ({"SPY_FAILS": "clBuildProgram"}, "does not build"),
    ],
)
def test_a_broken_driver_is_an_error_unless_another_backend_is_listed(start, variables, cause):
    alone = start("GpuAcc", **variables)
    assert alone.status == 1
    assert cause in alone.notices.splitlines()[-1]
    helped = start("GpuAcc,CpuAcc", **variables)
    assert cause in helped.notices
    np.testing.assert_array_equal(helped.output, start("CpuAcc").output)
