"""The library, its options, and plugins."""

import os
import re
import sys

import pinnace
import pytest
from pinnace.litert._delegate import _OPTIONS as ARMNN_KEYS
from support.command import ROOT, call, output_of

from .host import invoke, left_and_all
from .support import LIBRARY, SAMPLE, delegate, delegated, negated_sum


def report_of(settings, capfd):
    net = negated_sum()
    interpreter = delegated(net, settings)
    assert invoke(interpreter, net.feeds)[0].tolist() == [-11, -22]
    return capfd.readouterr().err


def test_it_exports_only_its_entry_points_and_needs_no_library_of_ours():
    symbols = output_of("--dynamic", "--defined-only", "--just-symbols", LIBRARY, program=["nm"])
    assert symbols.split() == ["tflite_plugin_create_delegate", "tflite_plugin_destroy_delegate"]
    needed = re.findall(r"NEEDED.*\[(.+)\]", output_of("-d", LIBRARY, program=["readelf"]))
    assert "libc.so.6" in needed
    assert not any("pinnace" in name for name in needed)


def test_the_package_finds_it():
    assert LIBRARY.samefile(pinnace.delegate_path())


def test_it_is_silent_unless_asked(capfd):
    assert report_of({}, capfd) == ""
    assert "runs on cpu\n" in report_of({"report": "True"}, capfd)
    assert "runs on reference\n" in report_of(
        {"backends": "CpuRef", "logging-severity": "info"}, capfd
    )


@pytest.mark.parametrize("key", [*ARMNN_KEYS, "reduce-fp32-to-bf16"])
def test_each_key_of_armnn_works_or_gives_a_notice(key, capfd, tmp_path):
    working = {
        "backends": "CpuAcc, CpuRef",
        "counter-capture-period": 1,
        "disable-tflite-runtime-fallback": "true",
        "dynamic-backends-path": tmp_path,
        "enable-fast-math": "true",
        "enable-internal-profiling": 1,
        "gpu-tuning-level": 1,
        "logging-severity": "warning",
        "number-of-threads": 2,
        "reduce-fp32-to-fp16": "true",
    }
    value = (working | {"profiling-file-format": "binary"}).get(key, 1)
    notice = re.search(f"'{key}' .*has no effect", report_of({key: value}, capfd))
    assert bool(notice) == (key not in working)


def test_notices_can_be_silenced(capfd):
    assert report_of({"debug-data": True, "logging-severity": "error"}, capfd) == ""
    assert report_of({"debug-data": False, "enable-internal-profiling": 0}, capfd) == ""


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"backend": "cpu"}, "there is no option 'backend'; there are backends, "),
        ({"backends": "CpuAcc,Npu"}, "Npu"),
        ({"report": "yes"}, "'report' cannot be 'yes': it must be one of true, false"),
        ({"number-of-threads": 65}, "from 0 to 64"),
        ({"threads": "-1"}, "from 0 to 256"),
        ({"threads": "2 3"}, "from 0 to 256"),
        ({"plugin-dir": "/no/such/folder"}, "/no/such/folder"),
        ({"cpu.fuse": "no"}, "'cpu' has no option 'fuse'"),
        ({"cpv.winograd": "no"}, "cpv"),
        (SAMPLE | {"sample.fuse": "perhaps"}, "'fuse' is 'yes' or 'no'"),
    ],
)
def test_a_wrong_option_is_an_error(settings, message):
    with pytest.raises(ValueError, match=message):
        delegate(settings)


def test_a_plugin_adds_and_litert_does_the_rest(capfd):
    settings = SAMPLE | {"sample.fuse": "no", "report": True}
    assert left_and_all(delegated(negated_sum(), settings))[0] == ["NEG"]
    assert "from node 0 runs on sample\n" in report_of(settings, capfd)


@pytest.mark.parametrize("own", [{}, {"gpu-tuning-level": 1}, {"opencl.tuning": "quick"}], ids=str)
def test_an_absent_gpu_is_skipped(own):
    script = (
        "import sys; from ai_edge_litert.interpreter import Interpreter, load_delegate\n"
        f"delegate = load_delegate(sys.argv[1], {own | {'backends': 'GpuAcc', 'report': True}})\n"
        "Interpreter(sys.argv[2], experimental_delegates=[delegate])"
    )
    model = ROOT / "examples/shapes/shapes.tflite"
    environment = os.environ | {"PINNACE_OPENCL_LIBRARY": "/no/such/library.so"}
    done = call("-c", script, LIBRARY, model, program=[sys.executable], env=environment)
    assert done.returncode == 0, done.stderr
    notice, _, partition = done.stderr.splitlines()
    assert "the backend 'GpuAcc' is skipped, as it is unavailable" in notice
    assert partition.endswith("runs on cpu")
