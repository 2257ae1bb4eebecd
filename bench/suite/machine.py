"""The machine that the suite runs on."""

import json
import os
import platform
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Peak:
    instructions: str
    gmacs_per_second: float


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int
    isa: str
    peaks: dict[str, Peak]  # Of one core, for "fp32" and "int8".


def available_memory() -> int:
    (kibibytes,) = re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())
    return 1024 * int(kibibytes)


def processor_name() -> str:
    # On Arm /proc/cpuinfo has only part numbers, which lscpu knows the names of.
    listing = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    return " and ".join(re.findall(r"^\s*Model name:\s*(.+)", listing, re.M)) or platform.machine()


def measure(peak_program: Path) -> Machine:
    found = json.loads(subprocess.check_output(peak_program))
    peaks = {precision: Peak(**peak) for precision, peak in found["peaks"].items()}
    return Machine(processor_name(), len(os.sched_getaffinity(0)), found["isa"], peaks)


def with_higher_peaks(first: Machine, second: Machine) -> Machine:
    """Whatever else runs on the core only ever lowers a peak."""
    peaks = {
        name: max(peak, second.peaks[name], key=lambda each: each.gmacs_per_second)
        for name, peak in first.peaks.items()
    }
    return replace(first, peaks=peaks)
