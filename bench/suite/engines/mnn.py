"""MNN's modules, at its normal precision, which is float32."""

from functools import partial
from typing import Any

import MNN
import numpy as np
from onnx_models.inputs import Array

from suite.cases import ModelFile
from suite.engines import Session

DTYPES = {
    "float32": MNN.expr.float,
    "int32": MNN.expr.int,
    "int8": MNN.expr.int8,
    "uint8": MNN.expr.uint8,
}


def variable(array: Array, declared: Any) -> Any:
    plain = array.astype(np.int32) if array.dtype == np.int64 else array
    if DTYPES.get(plain.dtype.name) != declared.dtype:
        raise TypeError(f"the converted model does not take {array.dtype}")
    layout = declared.data_format
    if plain.dtype == np.int8:  # Its Python API makes no constant of this type.
        wide = MNN.expr.const(plain.astype(np.int32), list(plain.shape), layout, MNN.expr.int)
        narrow = MNN.expr.cast(wide, declared.dtype)
        narrow.fix_as_const()
        return narrow
    if plain.size == 0:
        return MNN.expr.placeholder(list(plain.shape), layout, declared.dtype)
    return MNN.expr.const(plain, list(plain.shape), layout, declared.dtype)


def load(file: ModelFile, threads: int, setting: str) -> Session:
    settings = {"backend": "CPU", "numThread": threads, "precision": "normal"}
    module = MNN.nn.load_module_from_file(
        str(file.path),
        [port.name for port in file.inputs],
        [port.name for port in file.outputs],
        shape_mutable=file.decodes,
        rearrange=True,
        runtime_manager=MNN.nn.create_runtime_manager([settings]),
    )
    declared = module.get_info()["inputs"]

    def run(arrays: list[Array]) -> list[Array]:
        results = module.forward(list(map(variable, arrays, declared)))
        if not results:
            raise RuntimeError("it fails while running the converted model")
        return [result.read().copy() for result in results]

    return Session(run, lambda: partial(module.forward, list(map(variable, file.arrays, declared))))
