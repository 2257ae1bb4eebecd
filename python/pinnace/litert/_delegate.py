"""Turns the options of Arm NN's TFLite delegate into Pinnace's."""

import os
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pinnace

_ARMNN_LIBRARY = re.compile(r"libarmnnDelegate\.so(\.\d+)*")
_BACKENDS = {"CpuAcc": "cpu", "CpuRef": "reference", "GpuAcc": "opencl"}
_TUNINGS = ("none", "quick", "full", "full")


class _ForeignDelegateError(ValueError, OSError):
    """LiteRT raises OSError if a library is missing and ValueError if its device is."""


@dataclass(frozen=True)
class Settings:
    """Where and how a model runs."""

    backends: tuple[str, ...]
    threads: int = 0
    strict: bool = False
    reduced_precision: bool = False
    backend_options: Mapping[str, Mapping[str, str]] | None = None


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"it must be one of {', '.join(choices)}")
        return text.lower()

    return parse


def _integer(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"it must be a whole number from {least} to {most}")
        return int(text)

    return parse


def _boolean(text: str) -> bool:
    return _one_of("true", "false", "1", "0")(text) in ("true", "1")


def _on_unless_zero(text: str) -> bool:
    return not text.startswith("0")


def _backend_names(text: str) -> list[str]:
    names = list(dict.fromkeys(text.replace(",", " ").split()))
    for name in names:
        if name not in _BACKENDS:
            raise ValueError(f"the backend {name!r} is not one of {', '.join(_BACKENDS)}")
    return names


_NO_PROFILE = "no profile is recorded; `pinnace bench` times a model"
_NO_TUNING = "Arm NN's tuning files are neither read nor written"
_NO_CACHE = "Arm NN's cached networks are neither read nor written"

# How each option is parsed, and what a user who turns it on will miss, if anything.
_OPTIONS: dict[str, tuple[Callable[[str], Any], str | None]] = {
    "backends": (_backend_names, None),
    "number-of-threads": (_integer(0, 64), None),
    "disable-tflite-runtime-fallback": (_boolean, None),
    "logging-severity": (_one_of("trace", "debug", "info", "warning", "error", "fatal"), None),
    "enable-fast-math": (_boolean, None),
    "infer-output-shape": (_boolean, None),
    "allow-expanded-dims": (_boolean, None),
    "memory-import": (_boolean, None),
    "reduce-fp32-to-fp16": (_boolean, None),
    "debug-data": (_boolean, "intermediate tensors are not printed"),
    "serialize-to-dot": (str, "no graph is written"),
    "dynamic-backends-path": (str, "Arm NN's backends are not loaded"),
    "gpu-tuning-level": (_integer(0, len(_TUNINGS) - 1), None),
    "gpu-tuning-file": (str, _NO_TUNING),
    "gpu-mlgo-tuning-file": (str, _NO_TUNING),
    "save-cached-network": (_boolean, None),
    "cached-network-filepath": (str, _NO_CACHE),
    "enable-internal-profiling": (_on_unless_zero, _NO_PROFILE),
    "enable-external-profiling": (_boolean, _NO_PROFILE),
    "gpu-enable-profiling": (_on_unless_zero, _NO_PROFILE),
    "gpu-kernel-profiling-enabled": (_boolean, _NO_PROFILE),
    # These only refine the four above, which give the warning.
    "internal-profiling-detail": (_integer(0, 2), None),
    "timeline-profiling": (_boolean, None),
    "file-only-external-profiling": (_boolean, None),
    "outgoing-capture-file": (str, None),
    "incoming-capture-file": (str, None),
    "counter-capture-period": (_integer(0, 2**32 - 1), None),
    "profiling-file-format": (_one_of("binary"), None),
}


def _parse(key: str, value: object) -> Any:
    if key not in _OPTIONS:
        known = ", ".join(sorted(_OPTIONS))
        raise ValueError(f"Arm NN's delegate has no option {key!r}; it has {known}")
    try:
        return _OPTIONS[key][0](str(value).strip())
    except ValueError as error:
        raise ValueError(f"the option {key!r} cannot be {value!r}: {error}") from None


def _choose_backends(names: list[str], strict: bool) -> tuple[list[str], list[str]]:
    """Pinnace's backends for Arm NN's, and those of Arm NN's that have none on this machine."""
    available = {backend.name for backend in pinnace.backends() if backend.available}
    chosen = [_BACKENDS[name] for name in names if _BACKENDS[name] in available]
    missing = [name for name in names if _BACKENDS[name] not in available]
    if strict and not chosen:
        raise ValueError(
            f"{', '.join(missing)} is not available here, and "
            "'disable-tflite-runtime-fallback' allows no other backend"
        )
    # `cpu` plays the part of TFLite's own kernels, which take what the delegate leaves.
    if not strict and not {"cpu", "reference"}.intersection(chosen):
        chosen.append("cpu")
    return chosen, missing


def _settings_for(
    library: str | os.PathLike[str], options: Mapping[str, object] | None
) -> Settings:
    if not _ARMNN_LIBRARY.fullmatch(PurePath(library).name):
        raise _ForeignDelegateError(
            f"the delegate {os.fspath(library)!r} is not supported: "
            "Pinnace stands in only for Arm NN's, libarmnnDelegate.so"
        )
    values = {key: _parse(key, value) for key, value in (options or {}).items()}
    strict = values.get("disable-tflite-runtime-fallback", False)
    # Arm NN's own default is CpuRef, which is for checking results and far too slow for use.
    backends, missing = _choose_backends(values.get("backends") or ["CpuAcc"], strict)
    for name in missing:
        message = f"{name} is not available here, so the model runs on {', '.join(backends)}"
        warnings.warn(message, stacklevel=4)
    for key, value in values.items():
        if value and (loss := _OPTIONS[key][1]):
            warnings.warn(f"the option {key!r} has no effect in Pinnace: {loss}", stacklevel=4)
    tuning = {"opencl": {"tuning": _TUNINGS[values.get("gpu-tuning-level", 0)]}}
    return Settings(
        tuple(backends),
        values.get("number-of-threads", 0),
        strict,
        values.get("reduce-fp32-to-fp16", False),
        tuning if "opencl" in backends else None,
    )


class Delegate:
    """What `load_delegate` returns, for `Interpreter`. It takes the same arguments."""

    def __init__(
        self, library: str | os.PathLike[str], options: Mapping[str, object] | None = None
    ) -> None:
        self._settings = _settings_for(library, options)


def load_delegate(
    library: str | os.PathLike[str], options: Mapping[str, object] | None = None
) -> Delegate:
    """Takes the options of Arm NN's delegate for Pinnace. No library is opened.

    Raises:
        ValueError: An option or backend is unknown, or a value is wrong. For a library other than
            libarmnnDelegate.so, the exception is an OSError as well.
    """
    return Delegate(library, options)
