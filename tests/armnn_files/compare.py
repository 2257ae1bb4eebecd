"""Runs a file here, and compares the outputs."""

import numpy as np
import pinnace
from litert.compare import assert_close

from .network import QUANTIZED


def run_pinnace(content, feeds, backend="reference"):
    program = pinnace.compile(content, backends=[backend], optimize=backend != "reference")
    return pinnace.Runner(program).run(feeds)


def assert_same(net, outputs, expected, steps, where=""):
    for tensor, got, want in zip(net.outputs, outputs, expected, strict=True):
        if not tensor.shape:  # Arm NN says [1] of a scalar.
            got, want = got.reshape(()), want.reshape(())
        assert np.ptp(want.astype(float)) > 0 or want.size == 1 or "Fill" in net.kinds()
        assert_close(got, want, steps if tensor.element in QUANTIZED else 0, 2e-5, where)
