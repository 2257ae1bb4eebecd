"""The transformers, which have their published weights, and how to fetch or export them."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from onnx_models import inputs
from onnx_models.catalog import MODELS, HubFile, model_path

from suite import answers, workloads
from suite.cache import BENCH
from suite.cases import ModelFile
from suite.process import UnavailableError, last_line

MINILM_TOKENS = 128
EXPORT_MEMORY = 4e9
# Once rounding has made two engines choose different tokens, their logits cannot be compared.
FORCED_TOKENS = tuple(np.resize(inputs.PROMPTS[1], workloads.DECODED_TOKENS).tolist())
# Where engines round the activations to int8 moves the logits by up to 0.02. The model before it
# was quantized is off by 0.14 or more, and so are the logits of the step before.
QUANTIZED_TOLERANCE = 0.06
INT8_ACCURACY_LEVEL = 4


def long_text() -> inputs.Tensors:
    first, *words, last = inputs.SENTENCES[2]
    return inputs.sentences([[first, *np.resize(words, MINILM_TOKENS - 2), last]])


def prompt() -> inputs.Tensors:
    return inputs.prompts(inputs.PROMPTS[:1])


INPUTS: dict[str, Callable[[], inputs.Tensors]] = {
    "minilm": long_text,
    "vit": lambda: inputs.pictures(1),
    "whisper-encoder": lambda: inputs.spectrograms(1),
    "distilgpt2": prompt,
    "distilgpt2-int8": prompt,
    "distilgpt2-int4": prompt,
}


def run_step(what: str, *command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UnavailableError(f"{what} failed: {last_line(done.stderr)}")


def provide(name: str, folder: Path, venv: Path) -> Path:
    """The model's file. Only if it is not there are the tools to make it installed in `venv`."""
    path = model_path(folder, name)
    if path.exists():
        return path
    requirements = BENCH / "requirements.txt"
    packages: list[str | Path] = ["--requirement", requirements]
    if isinstance(MODELS[name].source, HubFile):
        packages = ["--constraint", requirements, "huggingface_hub"]
    elif os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < EXPORT_MEMORY:
        raise UnavailableError("there is too little memory to export it; see --transformers")
    print(f"Making {path}, with the tools in {venv}", file=sys.stderr)
    run_step("making a virtual environment", sys.executable, "-m", "venv", venv)
    pip = (venv / "bin/pip", "install", "--disable-pip-version-check", "--no-compile")
    run_step("installing the tools that export it", *pip, *packages)
    run_step("exporting it", venv / "bin/python", BENCH / "export_models.py", folder, name)
    return path


def describe(name: str, path: Path) -> ModelFile:
    named = INPUTS[name]()
    file = answers.described(path, [named[port.name] for port in answers.load_model(path).inputs])
    file = replace(file, decodes=MODELS[name].family == "gpt2")
    if MODELS[name].arithmetic == "float32":
        return answers.expecting(file, answers.judges_answer(file))
    file = replace(file, forced_tokens=FORCED_TOKENS, tolerance=QUANTIZED_TOLERANCE)
    # ONNX Runtime's plain integer kernels may saturate.
    setting = "x64quantprecision" if MODELS[name].arithmetic == "dynamic int8" else "plain"
    return answers.expecting(file, answers.judges_answer(file, setting))


def with_int8_activations(file: ModelFile, folder: Path) -> ModelFile:
    """ONNX Runtime's faster setting for int4 weights is an attribute, and so takes another file."""
    import onnx

    model, path = onnx.load(file.path), folder / "model.onnx"
    for node in model.graph.node:
        if node.op_type == "MatMulNBits":
            node.attribute.append(onnx.helper.make_attribute("accuracy_level", INT8_ACCURACY_LEVEL))
    onnx.save(model, path)
    return replace(file, path=path, origin=f"accuracy level {INT8_ACCURACY_LEVEL}")
