"""The list of cases: each is one layer, in one mode, on one type of element."""

import importlib
import itertools
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from . import cases
from .network import Network

FLOATS = "Float32 Float16"
EIGHT_BITS = "Float32 Uint8 Int8"
ALL = "Float32 Float16 Uint8 Int8 Int16"


@dataclass(frozen=True)
class Known:
    """What a case returns where Arm NN 20.08 cannot judge it: outputs, and their real values.

    `fault` says what that release does wrong. Without one, it lacks the layer or the mode.
    `refusal` is what our writer says, if it cannot write the layer again.
    """

    outputs: list
    values: list
    fault: str = ""
    refusal: str = ""


@dataclass(frozen=True)
class Case:
    layer: str
    mode: str
    element: str
    add: Callable
    steps: int

    def __str__(self):
        return "-".join(filter(None, [self.layer, self.mode, self.element]))

    def build(self, newest=False):
        """A finished Network, and what is known of its outputs, if anything."""
        net = Network(self.element, newest)
        result = self.add(net, self.layer, self.mode)
        known = result if isinstance(result, Known) else None
        net.output(*(known.outputs if known else result))
        assert newest or self.layer in net.kinds()
        return net, known


CASES = []


def covers(layers, elements, modes="", *, steps=1):
    """Lists `add(net, layer, mode)`, which returns its outputs, for each of the three's words.

    Quantized outputs may be `steps` off: Arm NN rounds a float where we round an exact sum.
    """

    def register(add):
        for words in itertools.product(layers.split(), modes.split() or [""], elements.split()):
            CASES.append(Case(*words, add, steps))
        return add

    return register


def all_cases():
    for module in pkgutil.iter_modules(cases.__path__):
        importlib.import_module(f"{cases.__name__}.{module.name}")
    return sorted(CASES, key=str)
