"""What the arguments of Interpreter and the options of Arm NN's delegate ask of compile."""

import re
from pathlib import Path
from types import SimpleNamespace

import pinnace
import pytest
from pinnace.litert import Delegate, Interpreter, OpResolverType, load_delegate
from support.command import SHAPES

pytestmark = pytest.mark.filterwarnings("error")

ARMNN = "libarmnnDelegate.so"
NO_FALLBACK = "disable-tflite-runtime-fallback"


@pytest.fixture
def compiled(monkeypatch):
    """Runs a model, and gives the backends, threads and strictness that it was compiled with."""
    calls = []
    real = pinnace.compile
    monkeypatch.setattr(pinnace, "compile", lambda m, **o: calls.append(o) or real(m, **o))

    def run(options=None, **arguments):
        if options is not None:
            arguments["experimental_delegates"] = [load_delegate(ARMNN, options)]
        interpreter = Interpreter(SHAPES / "shapes.tflite", **arguments)
        interpreter.allocate_tensors()
        interpreter.invoke()
        return ",".join(calls[-1]["backends"]), calls[-1]["threads"], calls[-1]["strict"]

    return run


def pretend_backends(monkeypatch, **available):
    found = [SimpleNamespace(name=name, available=flag) for name, flag in available.items()]
    monkeypatch.setattr(pinnace, "backends", lambda: found)


def test_without_a_delegate(compiled):
    assert compiled() == ("cpu", 1, False)
    assert compiled(num_threads=3, experimental_delegates=[]) == ("cpu", 3, False)
    assert compiled(experimental_disable_delegate_clustering=True) == ("cpu", 1, False)
    assert compiled(experimental_op_resolver_type=OpResolverType.BUILTIN_REF)[0] == "reference"


@pytest.mark.parametrize(
    ("options", "num_threads", "expected"),
    [
        ({}, None, ("cpu", 0, False)),
        ({"backends": ""}, 2, ("cpu", 2, False)),
        ({"backends": "CpuRef"}, None, ("reference", 0, False)),
        ({"backends": "CpuAcc, CpuRef,CpuAcc"}, None, ("cpu,reference", 0, False)),
        ({"number-of-threads": "3", "backends": "CpuAcc"}, 2, ("cpu", 3, False)),
        ({"number-of-threads": 4}, None, ("cpu", 4, False)),
        ({"backends": "CpuRef", NO_FALLBACK: True}, None, ("reference", 0, True)),
        ({NO_FALLBACK: "0"}, None, ("cpu", 0, False)),
    ],
)
def test_options_reach_the_compiler(compiled, options, num_threads, expected):
    assert compiled(options, num_threads=num_threads) == expected


@pytest.mark.parametrize(("level", "tuning"), [(0, "none"), (1, "quick"), (2, "full"), (3, "full")])
def test_the_tuning_level_reaches_the_gpu(monkeypatch, level, tuning):
    pretend_backends(monkeypatch, cpu=True, reference=True, opencl=True)
    calls, real = [], pinnace.compile
    monkeypatch.setattr(pinnace, "compile", lambda m, **o: calls.append(o) or real(m))
    delegate = load_delegate(ARMNN, {"backends": "GpuAcc", "gpu-tuning-level": level})
    Interpreter(SHAPES / "shapes.tflite", experimental_delegates=[delegate]).allocate_tensors()
    assert calls[-1]["backend_options"] == {"opencl": {"tuning": tuning}}


def test_the_gpu_is_used_where_there_is_one(monkeypatch):
    pretend_backends(monkeypatch, cpu=True, reference=True, opencl=True)
    assert load_delegate(ARMNN, {"backends": "GpuAcc"})._settings.backends == ("opencl", "cpu")
    assert load_delegate(ARMNN, {"backends": "CpuAcc,GpuAcc"})._settings.backends == (
        "cpu",
        "opencl",
    )
    assert load_delegate(ARMNN, {"backends": "GpuAcc", NO_FALLBACK: 1})._settings.backends == (
        "opencl",
    )


def test_a_missing_gpu_is_skipped(monkeypatch, compiled):
    pretend_backends(monkeypatch, cpu=True, reference=True, opencl=False)
    for names in ("GpuAcc", "GpuAcc,CpuAcc"):
        with pytest.warns(UserWarning, match="GpuAcc is not available here, so .* runs on cpu"):
            assert compiled({"backends": names})[0] == "cpu"
    with pytest.raises(ValueError, match="GpuAcc is not available"):
        compiled({"backends": "GpuAcc", NO_FALLBACK: "true"})


@pytest.mark.parametrize(
    "library", ["/opt/armnn/libarmnnDelegate.so.29", "libarmnnDelegate.so.29.1", Path("a") / ARMNN]
)
def test_the_library_may_have_a_folder_and_a_version(library):
    assert load_delegate(library=library)._settings.backends == ("cpu",)


@pytest.mark.parametrize("kind", [ValueError, OSError])
@pytest.mark.parametrize("library", ["libedgetpu.so.1.0", f"{ARMNN}/libvx_delegate.so"])
def test_other_delegates_are_refused_by_name(library, kind):
    with pytest.raises(kind, match=re.escape(library)):
        load_delegate(library, {"device": "usb"})


def test_the_class_takes_what_the_function_does(compiled):
    delegate = Delegate(ARMNN, {"backends": "CpuRef"})
    assert compiled(experimental_delegates=[delegate])[0] == "reference"
    with pytest.raises(ValueError, match="libedgetpu"):
        Delegate("libedgetpu.so.1")


def test_a_delegate_from_elsewhere_is_refused(compiled):
    with pytest.raises(ValueError, match="the delegate 'gpu'"):
        compiled(experimental_delegates=["gpu"])


def test_options_that_nobody_would_miss_are_silent():
    options = {
        "logging-severity": "INFO",
        "enable-fast-math": "true",
        "infer-output-shape": "true",
        "allow-expanded-dims": "true",
        "memory-import": "true",
        "gpu-tuning-level": "3",
        "save-cached-network": "true",
        "internal-profiling-detail": "2",
        "timeline-profiling": "true",
        "file-only-external-profiling": "true",
        "outgoing-capture-file": "out.bin",
        "incoming-capture-file": "in.bin",
        "counter-capture-period": "10000",
        "profiling-file-format": "binary",
    }
    assert load_delegate(ARMNN, options)._settings == load_delegate(ARMNN)._settings


@pytest.mark.parametrize("is_on", [False, True])
def test_reducing_to_fp16_permits_reduced_precision(monkeypatch, is_on):
    programs = []
    real = pinnace.Runner
    monkeypatch.setattr(pinnace, "Runner", lambda p, **o: programs.append(p) or real(p, **o))
    delegate = load_delegate(ARMNN, {"reduce-fp32-to-fp16": is_on})
    Interpreter(SHAPES / "shapes.tflite", experimental_delegates=[delegate]).allocate_tensors()
    assert f"reduced_precision={is_on}" in repr(programs[-1])


@pytest.mark.parametrize(
    ("key", "on", "off"),
    [
        ("debug-data", 1, False),
        ("serialize-to-dot", "graph.dot", ""),
        ("dynamic-backends-path", "backends", ""),
        ("gpu-tuning-file", "tuned.bin", ""),
        ("gpu-mlgo-tuning-file", "tuned.mlgo", ""),
        ("cached-network-filepath", "network.bin", ""),
        ("enable-internal-profiling", "yes", "0"),
        ("enable-external-profiling", "true", "false"),
        ("gpu-enable-profiling", "1", "0"),
        ("gpu-kernel-profiling-enabled", "true", "false"),
    ],
)
def test_an_option_that_would_be_missed_warns_once(key, on, off):
    load_delegate(ARMNN, {key: off})
    with pytest.warns(UserWarning, match=f"'{key}' has no effect") as caught:
        load_delegate(ARMNN, {key: on})
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("backend", "CpuAcc", "no option 'backend'"),
        ("backends", "CpuAcc,EthosNAcc", "the backend 'EthosNAcc'"),
        ("number-of-threads", "65", "'number-of-threads' cannot be '65': .* 0 to 64"),
        ("number-of-threads", -1, "0 to 64"),
        ("gpu-tuning-level", "fast", "0 to 3"),
        ("logging-severity", "loud", "trace, debug"),
        ("enable-fast-math", "maybe", "true, false"),
    ],
)
def test_wrong_options_are_errors(key, value, message):
    with pytest.raises(ValueError, match=message):
        load_delegate(ARMNN, {key: value})
