"""What it takes an engine to answer a model."""

from collections.abc import Callable

import numpy as np
from onnx_models.inputs import Array, next_step

from suite import engines
from suite.cases import ModelFile

DECODED_TOKENS = 32

Run = Callable[[list[Array]], list[Array]]


def decode(file: ModelFile, run: Run, logits: Array) -> None:
    """Decodes with the cache, and fills a row of `logits` in each step."""
    inputs = {port.name: port.values for port in file.inputs}
    names = [port.name for port in file.outputs]
    for step, row in enumerate(logits):
        outputs = dict(zip(names, run([inputs[port.name] for port in file.inputs]), strict=True))
        row[:] = outputs["logits"][0, -1]
        inputs = next_step(inputs, outputs)
        if file.forced_tokens:
            inputs["input_ids"].fill(file.forced_tokens[step])


def answer(file: ModelFile, run: Run) -> list[Array]:
    outputs = run(file.arrays)
    if not file.decodes:
        return outputs
    logits = np.empty((DECODED_TOKENS, outputs[0].shape[-1]), outputs[0].dtype)
    decode(file, run, logits)
    return [logits]


def answer_of(engine: str, file: ModelFile, setting: str) -> list[Array]:
    return answer(file, engines.loader(engine)(file, 1, setting).run)


def count_multiply_adds(file: ModelFile) -> int:
    from suite.engines.pinnace import open_runner

    runner = open_runner(file, 0)
    counts: list[int] = []

    def counting_run(arrays: list[Array]) -> list[Array]:
        counts.extend(step.multiply_adds for step in runner.time_nodes(*arrays))
        return runner.run(*arrays)

    if file.decodes:
        decode(file, counting_run, np.empty_like(file.outputs[0].values))
    else:
        counting_run(file.arrays)
    return sum(counts)
