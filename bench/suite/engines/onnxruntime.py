"""ONNX Runtime's CPU provider, with every optimization unless the setting is "plain"."""

from collections.abc import Callable
from functools import partial

import onnxruntime

from suite.cases import ModelFile
from suite.engines import Session


def load(file: ModelFile, threads: int, setting: str) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if setting == "plain":
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    elif not file.decodes:
        for name, size in file.named_sizes.items():  # Knowing them lets it fold more.
            options.add_free_dimension_override_by_name(name, size)
    if setting == "x64quantprecision":
        options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(file.path, options, providers=["CPUExecutionProvider"])
    names = [port.name for port in file.inputs]
    outputs = [port.name for port in file.outputs]

    def repeater() -> Callable[[], object]:
        binding = session.io_binding()
        for port in file.inputs:
            binding.bind_cpu_input(port.name, port.values)
        for name in outputs:
            binding.bind_output(name)
        return partial(session.run_with_iobinding, binding)

    return Session(
        lambda arrays: session.run(outputs, dict(zip(names, arrays, strict=True))), repeater
    )
