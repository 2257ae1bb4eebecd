"""LiteRT's Python interface on Pinnace: a script written for it needs only its import changed.

It stands for `tflite_runtime`, `ai_edge_litert`, their `interpreter` modules and `tf.lite`.
"""

from pinnace.litert import experimental, interpreter
from pinnace.litert.interpreter import (
    Delegate,
    Interpreter,
    OpResolverType,
    SignatureRunner,
    load_delegate,
)

__all__ = [
    "Delegate",
    "Interpreter",
    "OpResolverType",
    "SignatureRunner",
    "experimental",
    "interpreter",
    "load_delegate",
]
