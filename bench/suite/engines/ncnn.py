"""ncnn, without the half-precision storage and arithmetic that it has on by default."""

from functools import partial
from typing import Any

import ncnn
import numpy as np
from onnx_models.inputs import Array

from suite.cases import ModelFile
from suite.engines import Session


def matrix(array: Array) -> Any:
    """It has no batch axis, and no 64-bit integers."""
    item = array[0] if array.ndim > 1 and len(array) == 1 else array
    plain = np.array(
        item, np.int32 if item.dtype == np.int64 else None, copy=None, order="C", ndmin=1
    )
    return ncnn.Mat(plain).clone()


def load(file: ModelFile, threads: int, setting: str) -> Session:
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_packed = net.opt.use_bf16_storage = False
    net.opt.use_winograd_convolution = setting != "no Winograd"
    if net.load_param(str(file.path)) or net.load_model(str(file.path.with_suffix(".bin"))):
        raise RuntimeError("it does not load the converted model")
    inputs = net.input_names()
    outputs = sorted(net.output_names(), key=lambda name: (len(name), name))  # out9, then out10.

    def extract(matrices: list[Any]) -> list[Any]:
        extractor = net.create_extractor()
        for name, value in zip(inputs, matrices, strict=True):
            extractor.input(name, value)
        statuses, results = zip(*map(extractor.extract, outputs), strict=True)
        if any(statuses):
            raise RuntimeError("it fails while running the converted model")
        return list(results)

    return Session(
        lambda arrays: [np.array(result) for result in extract(list(map(matrix, arrays)))],
        lambda: partial(extract, list(map(matrix, file.arrays))),
    )
