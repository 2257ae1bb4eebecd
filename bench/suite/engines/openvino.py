"""OpenVINO's CPU plugin, set for latency."""

from functools import partial

import openvino
from onnx_models.inputs import Array

from suite.cases import ModelFile
from suite.engines import Session


def load(file: ModelFile, threads: int, setting: str) -> Session:
    core = openvino.Core()
    model = core.read_model(file.path)
    if not file.decodes and model.is_dynamic():
        model.reshape({index: list(array.shape) for index, array in enumerate(file.arrays)})
    properties = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        # Otherwise it computes in bfloat16 or float16 wherever the processor has them.
        "INFERENCE_PRECISION_HINT": "f32",
        "KV_CACHE_PRECISION": "f32",
    }
    compiled = core.compile_model(model, "CPU", properties)
    # A decoder's requests take turns, so that each reads the other's outputs where they lie.
    requests = [compiled.create_infer_request() for _ in range(2 if file.decodes else 1)]

    def run(arrays: list[Array]) -> list[Array]:
        requests.reverse()
        outputs = requests[0].infer(arrays, share_inputs=file.decodes, share_outputs=file.decodes)
        return list(outputs.to_tuple())

    return Session(run, lambda: partial(requests[0].infer, share_outputs=True))
