"""Measures how far one engine's outputs are from another's, and says how far they may be."""

import numpy as np

from onnx_models.catalog import Arithmetic, Family, Model
from onnx_models.engines import Engine
from onnx_models.inputs import Array, Tensors, greedy_tokens, next_step

DECODED_TOKENS = 32

# The largest error, as a share of the output's largest magnitude.
BOUNDS: dict[Arithmetic, float] = {
    # Sums in another order. Turning off ONNX Runtime's optimizations moves an output by up to 3e-6.
    "float32": 1e-4,
    # The weights unpack exactly, and the rest is float32.
    "int4 weights": 1e-4,
    # Engines round to float16 at different places, by up to 5e-4 each time.
    "float16": 1e-2,
    # A value near a tie rounds either way, and later layers spread that. A step of ResNet-18's
    # output is 5e-3, and ONNX Runtime's float and integer kernels end up to four steps apart.
    # Saturating kernels are off by 3.7e-2 or more, as is the model before it was quantized.
    "static int8": 3e-2,
    # The same, but far stronger: changing MiniLM's float constants in their last bits moves its
    # output by up to 6e-2, as far as quantizing did. So this bound catches only gross faults.
    "dynamic int8": 1.2e-1,
}

# Piper's waveform moves by up to 2e-4 when its weights change in their last bits.
WAVEFORM_BOUND = 2e-3
# With dynamic int8, turning off ONNX Runtime's optimizations moves a padded batch by 1.4e-1.
INT8_DECODER_BOUND = 3e-1


class MismatchError(Exception):
    """A difference that no bound could allow."""


def error_bound(model: Model) -> float:
    if (model.family, model.arithmetic) == ("gpt2", "dynamic int8"):
        return INT8_DECODER_BOUND
    return WAVEFORM_BOUND if model.family == "piper" else BOUNDS[model.arithmetic]


def describe(array: Array) -> str:
    return f"{array.dtype}{list(array.shape)}"


def relative_error(name: str, actual: Array, expected: Array) -> float:
    if describe(actual) != describe(expected):
        raise MismatchError(f"'{name}' is {describe(actual)}, not {describe(expected)}")
    difference = np.abs(np.subtract(actual, expected, dtype=np.float64)).max()
    if not np.isfinite(difference):
        raise MismatchError(f"'{name}' is not finite")
    return float(difference / np.abs(expected).max())


def largest_error(actual: Tensors, expected: Tensors) -> float:
    if list(actual) != list(expected):
        raise MismatchError(f"the outputs are {list(actual)}, not {list(expected)}")
    return max(relative_error(name, actual[name], expected[name]) for name in expected)


def decoding_error(engine: Engine, peer: Engine, prompt: Tensors) -> float:
    """Each engine decodes from its own cache, so errors add up as they would in use."""
    errors = []
    inputs = peer_inputs = prompt
    for step in range(DECODED_TOKENS):
        actual, expected = engine(inputs), peer(peer_inputs)
        errors.append(largest_error(actual, expected))
        tokens, peer_tokens = (greedy_tokens(each).ravel().tolist() for each in (actual, expected))
        # Quantized activations may tip a choice. Then the bound judges, and the peer chooses.
        if tokens != peer_tokens and errors[-1] <= BOUNDS["float32"]:
            raise MismatchError(f"step {step} chose the tokens {tokens}, not {peer_tokens}")
        inputs, peer_inputs = next_step(inputs, actual), next_step(peer_inputs, expected)
        inputs["input_ids"] = peer_inputs["input_ids"]
    return max(errors)


def model_error(family: Family, engine: Engine, peer: Engine, inputs: Tensors) -> float:
    """The largest error in any output, and for a language model in any step of decoding."""
    if family == "gpt2":
        return decoding_error(engine, peer, inputs)
    return largest_error(engine(inputs), peer(inputs))
