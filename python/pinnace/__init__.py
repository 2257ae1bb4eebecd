"""Pinnace runs neural networks.

runner = pinnace.Runner(pinnace.compile("classifier.tflite"))
(scores,) = runner.run(pixels)
"""

from pinnace import _core
from pinnace._accuracy import AccuracyTally, ClassResult, Confusion
from pinnace._backends import BackendInfo, SkippedFile, backends, skipped_plugins
from pinnace._builder import ModelBuilder
from pinnace._core import Cancellation, Value
from pinnace._custom import CustomNode, CustomOperator
from pinnace._delegate_path import delegate_path
from pinnace._errors import (
    BackendFailedError,
    CancelledError,
    DeadlineExceededError,
    Error,
    ErrorCode,
    InvalidArgumentError,
    InvalidModelError,
    LimitExceededError,
    OutOfMemoryError,
    UnreadableFileError,
    UnsupportedError,
    UnwritableFileError,
)
from pinnace._limits import Limits
from pinnace._model import Model
from pinnace._profiling import Counter, CounterInfo, Trace, counters, read_counter, trace_event
from pinnace._program import Edge, NodePlacement, Program, Refusal, compile
from pinnace._runner import NodeTiming, Runner
from pinnace._types import Quantization, TensorInfo, TensorMetadata, TensorType
from pinnace._watching import WatchedTensor

__version__ = _core.version()

__all__ = [
    "AccuracyTally",
    "BackendFailedError",
    "BackendInfo",
    "Cancellation",
    "CancelledError",
    "ClassResult",
    "Confusion",
    "Counter",
    "CounterInfo",
    "CustomNode",
    "CustomOperator",
    "DeadlineExceededError",
    "Edge",
    "Error",
    "ErrorCode",
    "InvalidArgumentError",
    "InvalidModelError",
    "LimitExceededError",
    "Limits",
    "Model",
    "ModelBuilder",
    "NodePlacement",
    "NodeTiming",
    "OutOfMemoryError",
    "Program",
    "Quantization",
    "Refusal",
    "Runner",
    "SkippedFile",
    "TensorInfo",
    "TensorMetadata",
    "TensorType",
    "Trace",
    "UnreadableFileError",
    "UnsupportedError",
    "UnwritableFileError",
    "Value",
    "WatchedTensor",
    "__version__",
    "backends",
    "compile",
    "counters",
    "delegate_path",
    "read_counter",
    "skipped_plugins",
    "trace_event",
]
