"""TFLite's own NNAPI delegate, unmodified, for LiteRT's interpreter.

No Linux wheel that we know offers it. That of tflite-support holds it, and has a symbol table that
says where. `./dev test` installs release 0.4.4, and the layout of the options is that release's.
"""

import ctypes
import subprocess
from ctypes import c_bool, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from functools import cache

from support.command import ROOT

PYBINDS = ROOT / "build/tflite-support/tensorflow_lite_support/python/task/vision/pybinds"
MODULE = PYBINDS / "_pywrap_image_classifier.so"
EXPORTED = "PyInit__pywrap_image_classifier"
FROM_TABLE = "_ZN6tflite21StatefulNnApiDelegateC1EPK20NnApiSLDriverImplFL5NS0_7OptionsE"
FROM_FUNCTIONS = "_ZN6tflite21StatefulNnApiDelegateC1EPK5NnApiNS0_7OptionsE"
OPEN_SYSTEM_LIBRARY = "_Z19NnApiImplementationv"


class Options(ctypes.Structure):
    _fields_ = (
        ("preference", c_int),
        ("accelerator", c_char_p),
        ("cache_dir", c_char_p),
        ("model_token", c_char_p),
        ("disallow_nnapi_cpu", c_bool),
        ("most_partitions", c_int),
        ("allow_fp16", c_bool),
        ("priority", c_int),
        ("timeouts", c_uint64 * 3),
        ("allow_dynamic_dimensions", c_bool),
        ("use_burst", c_bool),
        ("executions_cached", c_uint32),
        ("the_rest", c_uint64 * 10),
    )


@cache
def symbol_offsets():
    listing = subprocess.check_output(["nm", "--portability", "--defined-only", MODULE], text=True)
    return {words[0]: words[2] for words in map(str.split, listing.splitlines())}


def call(symbol, *pointers):
    distance = int(symbol_offsets()[symbol], 16) - int(symbol_offsets()[EXPORTED], 16)
    address = ctypes.cast(ctypes.CDLL(MODULE)[EXPORTED], c_void_p).value + distance
    return ctypes.CFUNCTYPE(c_void_p, *[c_void_p] * len(pointers))(address)(*pointers)


class StockDelegate:
    """With no `owner`, TFLite opens libneuralnetworks.so."""

    def __init__(self, owner=None, **options):
        self.storage = (c_uint64 * 512)()
        given = Options(
            preference=1, accelerator=b"pinnace-sl", priority=100, executions_cached=4, **options
        )
        if owner is None:
            call(FROM_FUNCTIONS, self.storage, call(OPEN_SYSTEM_LIBRARY), ctypes.byref(given))
        else:
            get_table = owner.native["ANeuralNetworks_getSLDriverImpl"]
            get_table.restype = c_void_p
            call(FROM_TABLE, self.storage, get_table(), ctypes.byref(given))

    def _get_native_delegate_pointer(self):
        return ctypes.addressof(self.storage)
