"""What the library exports, and the table through which a support library is used."""

import ctypes
import os
import subprocess
from ctypes import (
    CFUNCTYPE,
    POINTER,
    byref,
    c_bool,
    c_char_p,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_uint32,
    c_uint64,
    c_void_p,
)

import numpy as np

from .client import LIBRARY, Execution, Library, Model, Result, addition, library, result_of

FEATURE_LEVEL_6 = 1_000_006

# The members of NnApiSLDriverImplFL5, in order.
PUBLIC = {
    "Burst": "create free",
    "Compilation": """createForDevices finish free getPreferredMemoryAlignmentForInput
        getPreferredMemoryAlignmentForOutput getPreferredMemoryPaddingForInput
        getPreferredMemoryPaddingForOutput setCaching setPreference setPriority setTimeout""",
    "Device": "getExtensionSupport getFeatureLevel getName getType getVersion wait",
    "Event": "createFromSyncFenceFd free getSyncFenceFd wait",
    "Execution": """burstCompute compute create enableInputAndOutputPadding free getDuration
        getOutputOperandDimensions getOutputOperandRank setInput setInputFromMemory setLoopTimeout
        setMeasureTiming setOutput setOutputFromMemory setReusable setTimeout
        startComputeWithDependencies""",
    "MemoryDesc": "addInputRole addOutputRole create finish free setDimensions",
    "Memory": "copy createFromAHardwareBuffer createFromDesc createFromFd free",
    "Model": """addOperand addOperation create finish free getExtensionOperandType
        getExtensionOperationType getSupportedOperationsForDevices identifyInputsAndOutputs
        relaxComputationFloat32toFloat16 setOperandExtensionData setOperandSymmPerChannelQuantParams
        setOperandValue setOperandValueFromMemory setOperandValueFromModel""",
    "": """getDefaultLoopTimeout getDevice getDeviceCount getMaximumLoopTimeout
        getRuntimeFeatureLevel""",
}
NAMES = [
    f"ANeuralNetworks{group}_{name}" for group, names in PUBLIC.items() for name in names.split()
]
FOR_THE_SHIM = """setCachingFromFds getNumberOfCacheFilesNeeded getPerformanceInfo
    forEachOperandPerformanceInfo getVendorExtensionCount getVendorExtensionName
    forEachVendorExtensionOperandTypeInformation"""
HEAD = {"session": c_int32, "version": c_int64, "hash": c_void_p, "devices": c_char_p}
CLASSES = {"input_class": c_int, "output_class": c_int}
FLAGS = {"caching": c_bool, "control_flow": c_bool, "dynamic": c_bool}
OF_COMPILATION = HEAD | {"error": c_int32} | CLASSES | {"time": c_uint64} | FLAGS
TIMES = {"runtime": c_uint64, "driver": c_uint64, "hardware": c_uint64}
OF_EXECUTION = HEAD | {"mode": c_int} | CLASSES | {"error": c_uint32} | TIMES | FLAGS


class Table(ctypes.Structure):
    _fields_ = (
        ("level", c_int64),
        ("public", c_void_p * len(NAMES)),
        *((name, CFUNCTYPE(c_int)) for name in FOR_THE_SHIM.split()),
        ("of_compilation", c_void_p * len(OF_COMPILATION)),
        ("of_execution", c_void_p * len(OF_EXECUTION)),
        ("register", CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)),
    )


def table_of(owner):
    get = owner.native["ANeuralNetworks_getSLDriverImpl"]
    get.restype = POINTER(Table)
    return get().contents


def test_it_exports_nnapi_and_nothing_else():
    listing = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY]
    outside_the_table = ["_getSLDriverImpl", "Compilation_create", "Execution_startCompute"]
    expected = NAMES + [f"ANeuralNetworks{name}" for name in outside_the_table]
    assert sorted(subprocess.check_output(listing, text=True).split()) == sorted(expected)
    assert "libpinnace.so" not in subprocess.check_output(["readelf", "-d", LIBRARY], text=True)


def test_the_order_of_the_public_functions():
    table = table_of(library())
    assert table.level == FEATURE_LEVEL_6
    assert list(table.public) == [
        ctypes.cast(library().native[name], c_void_p).value for name in NAMES
    ]


def test_the_device():
    owner = library()

    def ask(ctype, function, *arguments):
        answer = ctype()
        owner.call(function, *arguments, byref(answer))
        return answer.value

    assert ask(c_uint32, "_getDeviceCount") == 1
    assert result_of(ask, c_void_p, "_getDevice", 1) == Result.BAD_DATA
    assert ask(c_char_p, "Device_getName", owner.device) == b"pinnace-sl"
    assert ask(c_char_p, "Device_getVersion", owner.device).count(b".") == 2
    assert ask(c_int32, "Device_getType", owner.device) == 2  # CPU
    assert ask(c_int64, "Device_getFeatureLevel", owner.device) == FEATURE_LEVEL_6
    assert not ask(c_bool, "Device_getExtensionSupport", owner.device, b"com.example.extension")
    assert owner.result("Device_wait", owner.device) == Result.NO_ERROR
    assert owner.result("Device_wait", library("--compute reference").device) == Result.BAD_DATA


def test_the_functions_that_only_the_table_has():
    table, device = table_of(library()), library().device
    compilation, token = addition().compilation(), bytes(32)
    assert table.setCachingFromFds(compilation, None, 0, None, 0, token) == Result.NO_ERROR
    assert (
        table.setCachingFromFds(compilation, byref(c_int(1)), 1, None, 0, token) == Result.BAD_DATA
    )

    counts = [c_uint32(9) for _ in range(3)]
    assert table.getNumberOfCacheFilesNeeded(device, byref(counts[0]), byref(counts[1])) == 0
    assert table.getVendorExtensionCount(device, byref(counts[2])) == 0
    assert [count.value for count in counts] == [0, 0, 0]
    assert table.getVendorExtensionName(device, 0, byref(c_char_p())) == Result.BAD_DATA

    ratios = (c_float * 2)()
    assert table.getPerformanceInfo(device, 1, ratios) == 0
    assert list(ratios) == [1, 1]
    assert table.getPerformanceInfo(device, 4, ratios) == Result.BAD_DATA

    class OperandPerformance(ctypes.Structure):
        _fields_ = (("code", c_int32), ("time", c_float), ("energy", c_float))

    seen = []
    visit = CFUNCTYPE(None, OperandPerformance, c_void_p)(
        lambda one, at: seen.append((one.code, one.energy, at))
    )
    assert table.forEachOperandPerformanceInfo(device, c_void_p(7), visit) == 0
    assert seen == [(code, 1, 7) for code in range(15)]
    assert (
        table.forEachVendorExtensionOperandTypeInformation(device, 0, None, visit)
        == Result.BAD_DATA
    )


def test_diagnostics(tmp_path):
    owner, reports = Library(), []
    table = table_of(owner)

    def listener(fields, getters):
        def record(context, report):
            pairs = zip(fields.items(), getters, strict=True)
            got = {name: CFUNCTYPE(ctype, c_void_p)(get)(report) for (name, ctype), get in pairs}
            reports.append(got | {"context": context, "hash": ctypes.string_at(got["hash"], 32)})

        return CFUNCTYPE(None, c_void_p, c_void_p)(record)

    listeners = (
        listener(OF_COMPILATION, table.of_compilation),
        listener(OF_EXECUTION, table.of_execution),
    )
    table.register(*listeners, 7)
    model = Model(owner)
    x, y = model.operand("float16", [2]), model.operand("uint8", (), 1.0)
    model.operation("QUANTIZE", [x], [y])
    compilation = model.complete([x], [y]).compilation()
    compilation.setCaching(bytes(tmp_path), bytes(32))
    compilation.finish()
    Execution(compilation, [np.float16([1, 2])], [np.uint8([0, 0])]).start().wait()
    result_of(Execution(compilation, [np.float16([1, 2])], [np.uint8([0])]).compute)
    addition(owner).compile()

    compiled, ran, failed, other = reports
    common = {
        "context": 7,
        "session": os.getpid(),
        "version": FEATURE_LEVEL_6,
        "hash": compiled["hash"],
    }
    common |= {
        "input_class": 3,
        "output_class": 4,
        "caching": True,
        "control_flow": False,
        "dynamic": True,
    }
    assert compiled.items() >= (common | {"error": 0}).items()
    assert ran.items() >= (common | {"error": 0, "mode": 1}).items()
    assert failed.items() >= (common | {"error": 8, "mode": 2, "hardware": 2**64 - 1}).items()
    assert 0 < ran["hardware"] <= ran["driver"] <= ran["runtime"] < 2**63
    assert 0 < compiled["time"] < 2**63
    assert ran["devices"].startswith(b"pinnace-sl=")
    assert other["hash"] != compiled["hash"]
    assert (other["caching"], other["dynamic"]) == (False, False)


def test_null_arguments_crash_nothing():
    for name in [
        *NAMES,
        "ANeuralNetworksCompilation_create",
        "ANeuralNetworksExecution_startCompute",
    ]:
        result = library().native[name](*[None] * 6)
        if not name.endswith(("_free", "LoopTimeout", "RuntimeFeatureLevel")):
            assert result == Result.UNEXPECTED_NULL, name
