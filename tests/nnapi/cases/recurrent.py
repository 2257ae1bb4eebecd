from dataclasses import dataclass

import numpy as np

from ..client import Operand
from ..registry import FLOATS, case, quantized

BATCH, FEATURES, CELLS = 2, 5, 6
FORMS = [
    "plain",
    "cifg",
    "peephole",
    "projection",
    "norm",
    "cifg+peephole+projection+bias+norm",
    "peephole+projection+bias+norm",
]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


ACTIVATIONS = {
    0: lambda x: x,
    1: lambda x: x.clip(0),
    3: lambda x: x.clip(0, 6),
    4: np.tanh,
    6: sigmoid,
}


@dataclass
class Cell:
    """Each list has an operand for the input, forget, cell and output gates."""

    weights: list
    recurrent: list
    peepholes: list  # With none for the cell gate.
    biases: list
    norms: list
    projection: list  # And its bias.

    def operands(self):
        return [*self.weights, *self.recurrent, *self.peepholes, *self.biases, *self.projection]

    def step(self, x, state, cell, activation=np.tanh, cell_clip=np.inf, state_clip=np.inf):
        def real(operand):
            return 0 if operand is None or operand.stored is None else operand.real

        def gate(index, seen_cell):
            peephole = [*self.peepholes[:2], None, self.peepholes[2]][index]
            sums = x.real @ self.weights[index].real.T + state.real @ self.recurrent[index].real.T
            sums += real(peephole) * seen_cell
            if self.norms[index].stored is not None:
                sums = (sums - sums.mean(1, keepdims=True)) / sums.std(1, keepdims=True)
                sums *= self.norms[index].real
            return sums + self.biases[index].real

        forget = sigmoid(gate(1, cell.real))
        share = 1 - forget if self.weights[0].stored is None else sigmoid(gate(0, cell.real))
        new_cell = (forget * cell.real + share * activation(gate(2, 0))).clip(-cell_clip, cell_clip)
        new_state = sigmoid(gate(3, new_cell)) * activation(new_cell)
        if self.projection[0].stored is not None:
            new_state = new_state @ self.projection[0].real.T + real(self.projection[1])
            new_state = new_state.clip(-state_clip, state_clip)
        return new_state, new_cell


def draw_cell(draw, form, matrices=None, vectors=None):
    parts = form.split("+")

    def each_gate(kind, *shape, count=4, is_there=True):
        gates = [draw.tensor(*shape, low=-0.8, high=0.8, kind=kind) for _ in range(count)]
        absent = count if not is_there else int("cifg" in parts)
        return [gate.holding(None) for gate in gates[:absent]] + gates[absent:]

    width = 3 if "projection" in parts else CELLS
    projection = draw.tensor(width, CELLS, low=-1, high=1, kind=matrices)
    bias = draw.tensor(width, low=-0.2, high=0.2, kind=vectors)
    return Cell(
        each_gate(matrices, CELLS, FEATURES),
        each_gate(matrices, CELLS, width),
        each_gate(vectors, CELLS, count=3, is_there="peephole" in parts),
        each_gate(vectors, CELLS),
        each_gate(vectors, CELLS, is_there="norm" in parts),
        [
            x if name in parts else x.holding(None)
            for name, x in [("projection", projection), ("bias", bias)]
        ],
    )


def as_bias(operand, scale):
    return (
        Operand("int32", None)
        if operand.stored is None
        else quantized("int32", operand.real, scale)
    )


@case("LSTM", FLOATS, form=FORMS, activation=[4])
@case("LSTM", FLOATS, form=["plain"], activation=[0, 1, 3, 6])
def lstm(draw, form, activation):
    layer = draw_cell(draw, form)
    x, cell = draw.tensor(BATCH, FEATURES, high=9), draw.tensor(BATCH, CELLS)
    state = draw.tensor(BATCH, layer.recurrent[1].shape[1])
    clips = [0.0, 0.0] if form == "plain" else [1.25, 0.375]
    limits = [clip or np.inf for clip in clips]
    new_state, new_cell = layer.step(x, state, cell, ACTIVATIONS[activation], *limits)
    norms = [] if form == "plain" else layer.norms
    scratch = np.zeros((BATCH, CELLS * (3 if "cifg" in form else 4)))
    inputs = [x, *layer.operands(), state, cell, activation, *clips, *norms]
    return inputs, [draw.fitting(real) for real in (scratch, new_state, new_cell, new_state)]


# A step of the cell is 2⁻⁹, and the gates' 16-bit arithmetic is good to about that.
@case("QUANTIZED_LSTM", "int8", steps=2, form=FORMS)
def quantized_lstm(draw, form):
    layer = draw_cell(draw, form, "symmetric8", "symmetric16")
    x = draw.tensor(BATCH, FEATURES)
    state = quantized(
        "int8", draw.rng.uniform(-1, 1, (BATCH, layer.recurrent[1].shape[1])), 0.01, 20
    )
    cell = quantized("symmetric16", draw.rng.uniform(-2, 2, (BATCH, CELLS)), 2**-9)
    hidden = (-9, 0.009) if "projection" in form else (state.zero_point, state.scale)
    for index, (weights, norm) in enumerate(zip(layer.weights, layer.norms, strict=True)):
        step = norm.scale / 1024 if "norm" in form else x.scale * weights.scale
        layer.biases[index] = as_bias(layer.biases[index], step)
    layer.projection[1] = as_bias(layer.projection[1], hidden[1] * layer.projection[0].scale)
    new_state, new_cell = layer.step(x, state, cell, np.tanh, 1.25, 0.375)
    scales = [0.001, 0.0007, 0.0005, 0.0009] if "norm" in form else [2**-12] * 4
    inputs = [x, *layer.operands(), state, cell, *layer.norms, 1.25, 0.375, *scales, *hidden]
    new_state = draw.like(state, new_state)
    return inputs, [new_state, draw.like(cell, new_cell), new_state]


@case("QUANTIZED_16BIT_LSTM", "uint8", steps=2)
def quantized_16bit_lstm(draw):
    layer = draw_cell(draw, "plain", "float32", "float32")
    for matrices in layer.weights, layer.recurrent:
        matrices[:] = [quantized("uint8", matrix.real, 0.007, 120) for matrix in matrices]
    layer.biases = [as_bias(bias, 0.007 / 128) for bias in layer.biases]
    x, state = (
        draw.fixed(draw.rng.uniform(-1, 1, (BATCH, size)), 1 / 128, 128)
        for size in (FEATURES, CELLS)
    )
    cell = quantized("symmetric16", draw.rng.uniform(-2, 2, (BATCH, CELLS)), 2**-11)
    new_state, new_cell = layer.step(x, state, cell)
    inputs = [x, *layer.weights, *layer.recurrent, *layer.biases, cell, state]
    return inputs, [draw.like(cell, new_cell), draw.like(state, new_state)]
