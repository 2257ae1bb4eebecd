"""Builds an `.armnn` file layer by layer, with none of Pinnace's code."""

from dataclasses import dataclass, replace

import numpy as np

from .encoding import encode, fields_of
from .layout import OPTIONS

DTYPES = {
    "Float32": np.float32,
    "Float16": np.float16,
    "Uint8": np.uint8,
    "Int8": np.int8,
    "SymmetricInt8": np.int8,
    "Int16": np.int16,
    "Int32": np.int32,
    "Int64": np.int64,
    "Bool": np.bool_,
}
QUANTIZED = ("Uint8", "Int8", "SymmetricInt8", "Int16")
BINARY_KINDS = {
    "Addition": "Add",
    "Division": "Div",
    "Maximum": "Maximum",
    "Minimum": "Minimum",
    "Multiplication": "Mul",
    "Subtraction": "Sub",
}


@dataclass(frozen=True)
class Tensor:
    """With a list of scales, there is one for each index along `axis`."""

    shape: tuple
    element: str
    scale: float | list = 1.0
    zero_point: int = 0
    axis: int = 0
    values: np.ndarray | None = None
    source: dict | None = None

    def of_shape(self, *shape):
        return replace(self, shape=shape, values=None, source=None)

    def _scales(self):
        shape = [-1 if axis == self.axis else 1 for axis in range(len(self.shape))]
        return np.float32(self.scale).reshape(shape).astype(float)

    @property
    def real(self):
        return (self.values.astype(float) - self.zero_point) * self._scales()

    def stored(self, real):
        """What a tensor of this type has for these real numbers."""
        dtype, real = DTYPES[self.element], np.reshape(real, self.shape)
        if self.element in (*QUANTIZED, "Int32"):
            limits = np.iinfo(dtype)
            real = np.clip(np.rint(real / self._scales()) + self.zero_point, limits.min, limits.max)
        return real.astype(dtype)

    def holding(self, real):
        return replace(self, values=self.stored(real))

    def type_table(self):
        table = {"shape": self.shape, "element": self.element, "zero_point": self.zero_point}
        if not self.shape:
            table |= {"shape": [1], "rank_kind": "Scalar"}
        if isinstance(self.scale, list):
            return table | {"scales": self.scale, "scales_axis": self.axis}
        return table | {"scale": self.scale}

    def table(self):
        size = self.values.itemsize
        return {
            "type": self.type_table(),
            "elements_type": f"Bytes{size}",
            "elements": {"data": np.ascontiguousarray(self.values).ravel().view(f"i{size}")},
        }


def as_table(value):
    if isinstance(value, dict):
        return {name: as_table(each) for name, each in value.items()}
    return value.table() if isinstance(value, Tensor) else value


def integers(values, element="Int32"):
    return Tensor(np.shape(values), element).holding(values)


class Network:
    """Its layers are given as release 20.08 has them. `newest` respells them as the last do."""

    def __init__(self, element="Float32", newest=False):
        self.element = element
        self.newest = newest
        self.feeds = []
        self.outputs = []
        self.table = {"layers": [], "input_ids": [], "output_ids": []}
        self.table["versions"] = {"binding_ids": 1}
        if newest:
            self.table["versions"] |= {"depthwise_weights": 1, "weights_as_inputs": 1}
        self._random = np.random.default_rng(0)

    def type(self, *shape, reach=4, element=None):
        """If it is quantized, it spans a little more than ±reach."""
        element = element or self.element
        if element not in QUANTIZED:
            return Tensor(shape, element)
        steps = 30011 if element == "Int16" else 113
        return Tensor(shape, element, reach / steps, {"Uint8": 121, "Int8": 5}.get(element, 0))

    def draw(self, *shape, low=-2, high=2, element=None, like=None):
        like = like or self.type(reach=max(-low, high), element=element)
        real = self._random.uniform(low, high, shape)
        return like.of_shape(*shape).holding(real > 0 if like.element == "Bool" else real)

    def feed(self, tensor):
        self.feeds.append(tensor.values)
        (output,) = self._add_port("Input", [], [tensor])
        return output

    def input(self, *shape, **options):
        return self.feed(self.draw(*shape, **options))

    def constant(self, tensor):
        (output,) = self.add("Constant", [], tensor, value=tensor)
        head = self.table["layers"][-1]["layer"]["head"]
        head["outputs"][0]["type"]["is_constant"] = self.newest
        return output

    def output(self, *tensors):
        for tensor in tensors:
            self.outputs.append(tensor)
            self._add_port("Output", [tensor], [])

    def add(self, layer, operands, *results, **fields):
        """`fields` are the layer's options and its constants. It returns a list."""
        if self.newest:
            layer, operands = self._respell(layer, operands, fields)
        names = fields_of(f"{layer}Layer").keys() & fields.keys()
        table = {name: as_table(fields.pop(name)) for name in sorted(names)}
        if layer in OPTIONS:
            table["options"] = fields
        else:
            assert not fields
        table["head"], results = self._head(layer, operands, results)
        self.table["layers"].append({"layer_type": layer, "layer": table})
        return results

    def kinds(self):
        return {entry["layer_type"] for entry in self.table["layers"]}

    def encode(self):
        return encode(self.table)

    def _respell(self, layer, operands, fields):
        if layer in BINARY_KINDS:
            fields["kind"] = BINARY_KINDS[layer]
            return "ElementwiseBinary", operands
        if layer == "DepthwiseConvolution2d":
            old = fields["weights"]
            values = old.values.transpose(2, 3, 1, 0).reshape(1, *old.shape[2:], -1)
            fields["weights"] = replace(old, shape=values.shape, values=values, axis=3)
        if layer in ("Convolution2d", "DepthwiseConvolution2d", "FullyConnected"):
            held = [fields.pop(name) for name in ("weights", "bias") if name in fields]
            return layer, [*operands, *map(self.constant, held)]
        return layer, operands

    def _head(self, layer, operands, results):
        index = len(self.table["layers"])
        head = {
            "index": index,
            "name": f"{layer.lower()}{index}",
            "code": layer,
            "inputs": [{"index": i, "source": x.source} for i, x in enumerate(operands)],
            "outputs": [{"index": i, "type": y.type_table()} for i, y in enumerate(results)],
        }
        return head, [replace(y, source={"layer": index, "slot": i}) for i, y in enumerate(results)]

    def _add_port(self, layer, operands, results):
        ids = self.table[f"{layer.lower()}_ids"]
        ids.append(3 * len(ids) + 2)  # Neither places in a list nor indices of layers.
        head, results = self._head(layer, operands, results)
        binding = {"head": head, "id": ids[-1]}
        self.table["layers"].append({"layer_type": layer, "layer": {"binding": binding}})
        return results
