import numpy as np

from ..network import Tensor
from ..registry import Known, covers

BATCH, WIDTH, CELLS, PROJECTED = 2, 3, 5, 4
MODES = "Plain Coupled Peephole Projection Peephole/Projection/Norm Coupled/Peephole/Norm"


def flags_of(mode):
    names = {
        "coupled": "Coupled",
        "peephole": "Peephole",
        "projection": "Projection",
        "layer_norm": "Norm",
    }
    return {flag: word in mode for flag, word in names.items()}


def state_size(mode):
    return PROJECTED if "Projection" in mode else CELLS


def weights_of(net, mode, **types):
    """`types` has the type of each sort of weights that is not the net's own."""
    gates = ["forget", "cell", "output"] + ([] if "Coupled" in mode else ["input"])
    shapes = {"x": (CELLS, WIDTH), "h": (CELLS, state_size(mode)), "bias": (CELLS,)}
    shapes |= {"c": (CELLS,)} if "Peephole" in mode else {}
    shapes |= {"norm": (CELLS,)} if "Norm" in mode else {}
    wanted = {f"{sort}_{gate}": (sort, shapes[sort]) for sort in shapes for gate in gates}
    wanted.pop("c_cell", None)
    if "Projection" in mode:
        wanted["projection"] = ("projection", (PROJECTED, CELLS))
        wanted["bias_projection"] = ("bias_projection", (PROJECTED,))
    return {
        name: net.draw(*shape, low=-0.9, high=0.9, like=types.get(sort))
        for name, (sort, shape) in wanted.items()
    }


def step(weights, x, state, cell, cell_clip=np.inf, projection_clip=np.inf, curve=np.tanh):
    """The formula of Android's LSTM, which Arm NN's follow. It gives the new state and cell."""
    w = {name: tensor.real for name, tensor in weights.items()}

    def gate(name, seen):
        total = x @ w[f"x_{name}"].T + state @ w[f"h_{name}"].T + w.get(f"c_{name}", 0) * seen
        if f"norm_{name}" in w:
            total = (total - total.mean(1, keepdims=True)) / total.std(1, keepdims=True)
            total *= w[f"norm_{name}"]
        total += w[f"bias_{name}"]
        return curve(total) if name == "cell" else 1 / (1 + np.exp(-total))

    forget = gate("forget", cell)
    admit = gate("input", cell) if "x_input" in w else 1 - forget
    cell = np.clip(forget * cell + admit * gate("cell", 0), -cell_clip, cell_clip)
    state = gate("output", cell) * curve(cell)
    if "projection" in w:
        state = state @ w["projection"].T + w["bias_projection"]
        state = np.clip(state, -projection_clip, projection_clip)
    return state, cell


CLIPS = {"cell_clip": 1.25, "projection_clip": 0.75}


@covers("Lstm", "Float32", f"{MODES} Peephole/ReLu Peephole/ReLu6 Coupled/Sigmoid Coupled/Linear")
def lstm(net, layer, mode):
    out = state_size(mode)
    operands = [net.input(BATCH, size) for size in (WIDTH, out, CELLS)]
    scratch = CELLS * (3 if "Coupled" in mode else 4)
    types = [net.type(BATCH, size) for size in (scratch, out, CELLS, out)]
    activation = {"Linear": 0, "ReLu": 1, "ReLu6": 3, "Sigmoid": 6}.get(mode.split("/")[-1], 4)
    weights = weights_of(net, mode)
    options = {"activation": activation, **CLIPS, **flags_of(mode)}
    # The reader of release 20.08 wants this peephole even of a layer that has none.
    spare = {} if "Coupled" in mode else {"c_input": net.draw(CELLS)}
    _, *outputs = net.add(layer, operands, *types, weights=spare | weights, **options)
    if activation != 0:
        return outputs
    state, cell = step(weights, *(x.real for x in operands), **CLIPS, curve=np.positive)
    return Known(
        outputs,
        [state, cell, state],
        "with no activation, it leaves out the cell",
        "activation none",
    )


@covers("UnidirectionalSequenceLstm", "Float32", f"{MODES} TimeMajor OneOutput")
def sequence_lstm(net, layer, mode):
    time, out = 0 if mode == "TimeMajor" else 1, state_size(mode)
    lead = (4, BATCH) if time == 0 else (BATCH, 4)
    x, state, cell = net.input(*lead, WIDTH), net.input(BATCH, out), net.input(BATCH, CELLS)
    weights = weights_of(net, mode)
    now, states = (state.real, cell.real), []
    for row in np.moveaxis(x.real, time, 0):
        now = step(weights, row, *now, **CLIPS)
        states.append(now[0])
    values = [*now, np.stack(states, time)][-1 if mode == "OneOutput" else 0 :]
    types = [net.type(*each.shape) for each in values]
    options = {"activation": 4, "time_major": time == 0, **CLIPS, **flags_of(mode)}
    return Known(net.add(layer, [x, state, cell], *types, weights=weights, **options), values)


@covers("UnidirectionalSequenceLstm", "Float32 Int8", "Int8Weights", steps=3)
def sequence_lstm_of_bytes(net, layer, mode):
    is_integer = net.element == "Int8"
    x, state = (net.input(*shape, low=-1, high=1) for shape in [(BATCH, 2, WIDTH), (BATCH, CELLS)])
    cell = net.input(BATCH, CELLS, like=Tensor((), "Int16", 2**-9) if is_integer else None)
    matrix = Tensor((), "SymmetricInt8", 2**-7)
    bias = Tensor((), "Int32", x.scale * matrix.scale) if is_integer else None
    weights = weights_of(net, mode, x=matrix, h=matrix, bias=bias)
    first = step(weights, x.real[:, 0], state.real, cell.real)
    last = step(weights, x.real[:, 1], *first)
    types = [state, cell, state.of_shape(BATCH, 2, CELLS)]
    y = net.add(layer, [x, state, cell], *types, weights=weights, activation=4, **flags_of(mode))
    return Known(y, [*last, np.stack([first[0], last[0]], 1)])


@covers("QLstm", "Int8", f"{MODES} NoBias Coupled/Peephole/Projection/NoBias", steps=2)
def q_lstm(net, layer, mode):
    out, byte, word = state_size(mode), Tensor((), "Int8", 2**-7), Tensor((), "Int16", 2**-15)
    x = net.input(BATCH, WIDTH, low=-1, high=1, like=byte)
    state = net.input(BATCH, out, low=-1, high=1, like=byte)
    cell = net.input(BATCH, CELLS, like=Tensor((), "Int16", 2**-9))
    matrix = Tensor((), "SymmetricInt8", 2**-7)
    weights = weights_of(
        net,
        mode,
        **dict.fromkeys(["x", "h", "projection"], matrix),
        c=word,
        norm=word,
        bias=Tensor((), "Int32", 2**-25 if "Norm" in mode else 2**-14),
        bias_projection=Tensor((), "Int32", 2**-14),
    )
    if "NoBias" in mode:
        weights |= {name: w.holding(0 * w.real) for name, w in weights.items() if "bias" in name}
    scales = {"input_scale": 2**-12, "forget_scale": 2**-11, "cell_scale": 2**-10}
    options = {"output_scale": 2**-12, "hidden_scale": 2**-7, **scales, **flags_of(mode)}
    types = [y.of_shape(*y.shape) for y in (state, cell, state)]
    outputs = net.add(layer, [x, state, cell], *types, weights=weights, **options)
    if "Norm" in mode or "NoBias" in mode:
        return outputs
    state, cell = step(weights, x.real, state.real, cell.real)
    return Known(outputs, [state, cell, state], "it adds the gates' biases only after a layer norm")


@covers("QuantizedLstm", "Uint8", steps=2)
def quantized_lstm(net, layer, mode):
    byte = Tensor((), "Uint8", 2**-7, 128)
    x = net.input(BATCH, WIDTH, low=-1, high=1, like=byte)
    cell = net.input(BATCH, CELLS, like=Tensor((), "Int16", 2**-11))
    state = net.input(BATCH, CELLS, low=-1, high=1, like=byte)
    matrix = Tensor((), "Uint8", 2**-7, 120)
    weights = weights_of(net, mode, x=matrix, h=matrix, bias=Tensor((), "Int32", 2**-14))
    types = [y.of_shape(*y.shape) for y in (cell, state)]
    outputs = net.add(layer, [x, cell, state], *types, weights=weights)
    values = step(weights, x.real, state.real, cell.real)[::-1]
    return Known(outputs, values, "it writes the layer, but CpuRef has no kernel for it")
