"""The cpu backend on other instruction sets and processors. `./dev cross` runs the emulated."""

import os
import platform
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from support.command import (
    ROOT,
    SHAPES,
    SHARED,
    VISION,
    call,
    input_flags,
    json_of,
    needs_shared,
    run_to_arrays,
)

AVX2 = {"avx2", "fma", "bmi1", "bmi2"}
AVX512 = AVX2 | {"avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw"}

# The instruction sets, the best last, with what /proc/cpuinfo lists where they can run.
ISAS = {
    "x86_64": {
        "baseline": set(),
        "sse4": {"sse4_2", "popcnt"},
        "avx2": AVX2,
        "avx_vnni": AVX2 | {"avx_vnni"},
        "avx512": AVX512,
        "avx512_vnni": AVX512 | {"avx512_vnni"},
    },
    "aarch64": {
        "baseline": set(),
        "neon": {"asimd"},
        "neon_dot": {"asimddp"},
        "neon_i8mm": {"asimddp", "i8mm"},
    },
    "armv7l": {"baseline": set(), "neon": {"neon", "vfpv4"}},
}
NATIVE_ISAS = ISAS.get(platform.machine(), {"baseline": set()})
NATIVE_FEATURES = set(Path("/proc/cpuinfo").read_text().split())

# The families that reach the int8 matrix kernels.
INT8_PRODUCTS = [
    "pointwise",
    "*convolution",
    "fully_connected",
    "one_row",
    "mat_mul",
    "hybrid",
    "int16x8",
    "lstm",
    "rnn",
    "svdf",
]


@dataclass
class Processor:
    name: str
    architecture: str
    best_isa: str
    families: tuple = ("*",)

    def command(self, program):
        preset = {"aarch64": "aarch64", "arm": "armv7", "x86_64": "release"}[self.architecture]
        binary = ROOT / "build" / preset / "bin" / program
        return [f"qemu-{self.architecture}", "-cpu", self.name, str(binary)]

    def as_param(self):
        marks = [pytest.mark.emulated, *[pytest.mark.armv7] * (self.architecture == "arm")]
        return pytest.param(self, id=self.name.split(",")[0], marks=marks)


PROCESSORS = [
    Processor("cortex-a53", "aarch64", "neon"),
    Processor("cortex-a76", "aarch64", "neon_dot"),
    # The real algorithm for pointer authentication is slow to emulate.
    Processor(
        "max,sve=off,pauth-impdef=on",
        "aarch64",
        "neon_i8mm",
        tuple(f"*/{family}" for family in INT8_PRODUCTS),
    ),
    Processor("cortex-a7", "arm", "neon"),
    Processor("Nehalem", "x86_64", "sse4"),
]
on_each_processor = pytest.mark.parametrize("processor", [each.as_param() for each in PROCESSORS])


def capped_at(isa):
    return os.environ | {"PINNACE_ISA": isa}


def isa_in_use(**options):
    (cpu,) = (each for each in json_of("backends", **options) if each["name"] == "cpu")
    (isa,) = set(re.findall(r"\w+", cpu["description"])) & set().union(*ISAS.values())
    return isa


REAL_MODELS = ["mobilenet_v1_025_128_uint8", "mobilenet_v2_int8", "mobilenet_v2_uint8", "vww_int8"]


@pytest.fixture(
    scope="module",
    params=["shapes", *(pytest.param(name, marks=needs_shared) for name in REAL_MODELS)],
)
def assert_same_bits(request, tmp_path_factory):
    """Compares a run of a quantized model with one on this machine's best code and one thread."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "shapes":
        # Noise leaves the network unsure, so that several scores are away from 0 and 1.
        model = SHAPES / "shapes.tflite"
        picture = np.random.default_rng(0).integers(-40, 40, (1, 32, 32, 3), np.int8)
    else:
        model = VISION / f"{request.param}.tflite"
        picture = np.load(model.with_suffix(".npz"))["input_0"]
    words = [model, *input_flags(folder, picture), "--backends", "cpu", "--strict"]
    (expected,) = run_to_arrays(folder, *words, "--threads", 1)
    assert expected.min() < expected.max()

    def check(threads, **options):
        (got,) = run_to_arrays(folder, *words, "--threads", threads, **options)
        np.testing.assert_array_equal(got, expected, f"at {threads} threads")

    return check


@pytest.mark.parametrize("isa", NATIVE_ISAS)
def test_same_bits_on_each_instruction_set(assert_same_bits, isa):
    if not NATIVE_ISAS[isa] <= NATIVE_FEATURES:
        pytest.skip(f"this processor lacks {isa}")
    assert isa_in_use(env=capped_at(isa)) == isa
    for threads in (1, 2, 3, 4):
        assert_same_bits(threads, env=capped_at(isa))


@on_each_processor
def test_same_bits_on_each_processor(assert_same_bits, processor):
    for threads in (1, 2, 3, 4):
        assert_same_bits(threads, program=processor.command("pinnace"))


@pytest.mark.emulated
def test_same_bits_on_arm_without_simd(assert_same_bits):
    options = {"program": PROCESSORS[0].command("pinnace"), "env": capped_at("baseline")}
    assert isa_in_use(**options) == "baseline"
    assert_same_bits(1, **options)


@on_each_processor
def test_the_best_instruction_set_is_picked(processor):
    assert isa_in_use(program=processor.command("pinnace")) == processor.best_isa


def test_the_best_native_instruction_set_is_picked():
    available = [isa for isa, needed in NATIVE_ISAS.items() if needed <= NATIVE_FEATURES]
    assert isa_in_use(env=capped_at("")) == available[-1]


@pytest.mark.emulated
@pytest.mark.armv7
def test_armv7_without_fused_multiply_add_gets_scalar_kernels():
    processor = Processor("cortex-a9", "arm", "baseline")
    assert isa_in_use(program=processor.command("pinnace")) == processor.best_isa


@on_each_processor
def test_kernels(processor):
    flags = ["--gtest_brief=1", f"--gtest_filter={':'.join(processor.families)}"]
    done = call(*flags, program=processor.command("cpu_test"), timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"PASSED  \] [1-9]", done.stdout)


@needs_shared
@on_each_processor
def test_real_models_give_the_recorded_outputs(tmp_path, processor):
    wrapper = tmp_path / "pinnace"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(processor.command("pinnace"))} "$@"\n')
    wrapper.chmod(0o755)
    models = [VISION / "mobilenet_v2_int8.tflite", VISION / "mobilenet_v1_025_224_fp32.tflite"]
    parity = [sys.executable, "-B", SHARED / "tools/parity.py"]
    done = call(*models, "--pinnace", wrapper, "--backends", "cpu", program=parity)
    assert done.returncode == 0, done.stdout + done.stderr
