"""LiteRT's interpreter, with its XNNPACK delegate unless the setting is "plain"."""

from ai_edge_litert.interpreter import Interpreter, OpResolverType
from onnx_models.inputs import Array

from suite.cases import ModelFile
from suite.engines import Session


def load(file: ModelFile, threads: int, setting: str) -> Session:
    interpreter = Interpreter(
        str(file.path),
        num_threads=threads,
        experimental_op_resolver_type=OpResolverType[
            "BUILTIN_REF" if setting == "plain" else "AUTO"
        ],
        experimental_default_delegate_latest_features=setting == "latest features",
    )
    inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()
    for port, array in zip(inputs, file.arrays, strict=True):
        if tuple(port["shape"]) != array.shape:
            interpreter.resize_tensor_input(port["index"], array.shape)
    interpreter.allocate_tensors()

    def run(arrays: list[Array]) -> list[Array]:
        for port, array in zip(inputs, arrays, strict=True):
            interpreter.set_tensor(port["index"], array)
        interpreter.invoke()
        return [interpreter.get_tensor(port["index"]) for port in outputs]

    return Session(run, lambda: interpreter.invoke)
