"""The files of the networks that have random weights."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from networks import architectures, dense_prediction, weights
from networks.layers import Network
from networks.weights import Weighted

from suite import answers, conversions
from suite.cases import FLOAT_TOLERANCE, Format, ModelFile, Port
from suite.process import isolated

PROBE = "saturation_probe"
PRODUCT = "matrix_product_1024"
NETWORKS: dict[str, Callable[[], Network]] = architectures.CLASSIFIERS | {
    PRODUCT: partial(architectures.matrix_product, 1024)
}
# These have no int8 form.
FLOAT_NETWORKS = architectures.FLOAT_CLASSIFIERS | dense_prediction.NETWORKS

# ncnn's and MNN's activations are symmetric or clipped, which gives errors up to 0.43. The answer
# to another picture is off by more than 1.
OWN_QUANTIZATION_TOLERANCE = 0.5
# Saturating sums are off by 0.3, and exact ones by less than 0.01.
PROBE_TOLERANCE = 0.1


def network(name: str) -> Network:
    return (NETWORKS | FLOAT_NETWORKS)[name]()


def weighted(name: str) -> Weighted:
    if name == PROBE:
        return weights.saturation_probe()
    return weights.with_random_weights(network(name))


def channels_first_file(source: Weighted, format: Format, path: Path) -> ModelFile:
    inputs = [Port("input", weights.channels_first(source.samples[0]))]
    return ModelFile(format, path, inputs, [Port("output", weights.channels_first(source.answer))])


def write_onnx(name: str, int8: bool, folder: Path) -> ModelFile:
    from networks import to_onnx

    source, path = weighted(name), folder / "model.onnx"
    (to_onnx.write_int8 if int8 else to_onnx.write_float)(source, path)
    return channels_first_file(source, "onnx", path)


def write_for_openvino(name: str, int8: bool, folder: Path) -> ModelFile:
    from networks import to_onnx

    source, path = weighted(name), folder / "model.onnx"
    to_onnx.write_int8_for_openvino(source, path)
    return channels_first_file(source, "openvino", path)


def write_ncnn(name: str, int8: bool, folder: Path) -> ModelFile:
    from networks import to_ncnn

    source, path = weighted(name), folder / "model.param"
    to_ncnn.write(source, path, int8=int8)
    return channels_first_file(source, "ncnn", path)


def write_tflite(name: str, int8: bool, folder: Path) -> ModelFile:
    from networks import to_tflite

    source, path = weighted(name), folder / "model.tflite"
    to_tflite.write(source, path, int8=int8)
    x, y = Port("input", source.samples[0]), Port("output", source.answer)
    if int8:

        def in_steps(port: Port, span: weights.Range) -> Port:
            step, zero_point = to_tflite.int8_grid(span)
            return Port(port.name, port.values / step + zero_point, zero_point)

        x = in_steps(x, source.ranges[source.network.input])
        x = replace(x, values=np.rint(x.values).clip(-128, 127).astype(np.int8))
        y = in_steps(y, source.ranges[source.network.output])
    return ModelFile("tflite", path, [x], [y])


def write_quantized_mnn(name: str, int8: bool, folder: Path) -> ModelFile:
    from networks import to_onnx

    source, path = weighted(name), folder / "model.onnx"
    to_onnx.write_float(source, path)
    samples = list(map(weights.channels_first, source.samples))
    file = conversions.to_quantized_mnn(channels_first_file(source, "onnx", path), samples, folder)
    path.unlink()
    return file


WRITERS: dict[Format, Callable[[str, bool, Path], ModelFile]] = {
    "onnx": write_onnx,
    "tflite": write_tflite,
    "ncnn": write_ncnn,
    "openvino": write_for_openvino,
    "mnn": write_quantized_mnn,
}
INT8_ONLY = ("openvino", "mnn")


def tolerance(name: str, int8: bool, file: ModelFile) -> float:
    if not int8:
        return FLOAT_TOLERANCE
    if name == PROBE:
        return PROBE_TOLERANCE
    if file.format in answers.JUDGES:
        own_error = file.error(answers.judges_answer(file))  # 0.09 to 0.23 for the classifiers.
        return min(answers.INT8_MARGIN * own_error, OWN_QUANTIZATION_TOLERANCE)
    return OWN_QUANTIZATION_TOLERANCE


def make_file(name: str, int8: bool, format: Format, folder: Path) -> ModelFile:
    file = isolated(WRITERS[format], name, int8, folder)
    return replace(file, tolerance=tolerance(name, int8, file))
