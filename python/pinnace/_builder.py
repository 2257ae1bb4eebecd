"""ModelBuilder: makes a Model in code."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from pinnace import _core
from pinnace._arrays import Tensor, as_array, dense
from pinnace._core import Value
from pinnace._errors import ArgumentTypeError, checked, wrong_type
from pinnace._limits import Limits, plain_limits
from pinnace._model import Model
from pinnace._program import Attribute
from pinnace._types import (
    Quantization,
    ShapeLike,
    TensorType,
    dtype_named,
    integer,
    plain_quantization,
    plain_shape,
    type_fields,
)

Attributes: TypeAlias = Mapping[str, bool | int | float | str | bytes | Sequence[int]]


class ModelBuilder:
    """Builds a Model in code. Each call checks what it adds; one that raises adds nothing.

    builder = ModelBuilder()
    x = builder.input("x", np.float32, (None, 4))
    builder.output("y", builder.add("Unary", [x], {"kind": "tanh"}))
    model = builder.build()
    """

    def __init__(self) -> None:
        self._handle = _core.ModelBuilder()

    def input(
        self,
        name: str,
        dtype: DTypeLike,
        shape: ShapeLike,
        quantization: Quantization | None = None,
    ) -> Value:
        """Adds an input. None in `shape` is a dimension that each run sets."""
        what = f"input {checked('name', name, str)!r}"
        plain = dtype_name(what, dtype), plain_shape(what, shape), plain_quantization(quantization)
        return self._handle.input(name, plain)

    def constant(self, tensor: Tensor, quantization: Quantization | None = None) -> Value:
        """Adds a copy of `tensor`."""
        array = dense(as_array("the constant", tensor))
        return self._handle.constant(array, array.dtype.name, plain_quantization(quantization))

    def variable(
        self, name: str, initial: Tensor, quantization: Quantization | None = None
    ) -> None:
        """Declares state that lasts between runs, which ReadVariable and AssignVariable name."""
        array = dense(as_array(f"variable {checked('name', name, str)!r}", initial))
        self._handle.variable(name, array, array.dtype.name, plain_quantization(quantization))

    def add(
        self,
        op: str,
        inputs: Iterable[Value | None],
        attributes: Attributes | None = None,
        output_quantization: Quantization | None = None,
    ) -> Value:
        """Adds a node that has one output. None among the inputs omits an optional one."""
        plain = plain_node(op, inputs, attributes)
        return self._handle.add(*plain, plain_quantization(output_quantization))

    def add_node(
        self,
        op: str,
        inputs: Iterable[Value | None],
        attributes: Attributes | None = None,
        *,
        output_quantization: Iterable[Quantization | None] = (),
        bodies: Iterable[Model] = (),
        name: str = "",
    ) -> list[Value]:
        """Adds a node and returns all its outputs. `bodies` are for control flow."""
        return self._handle.add_node(
            *plain_node(op, inputs, attributes),
            [plain_quantization(quantization) for quantization in output_quantization],
            [checked(f"a body of {op}", body, Model)._handle for body in bodies],
            checked("name", name, str),
        )

    def output(self, name: str, value: Value) -> None:
        """Makes `value` the model's next output."""
        self._handle.output(checked("name", name, str), checked(f"output {name!r}", value, Value))

    def type(self, value: Value) -> TensorType:
        """The type that was inferred for `value`."""
        return TensorType(*type_fields(self._handle.type(checked("value", value, Value))))

    def build(self, limits: Limits | None = None) -> Model:
        """The model so far. The builder stays usable."""
        return Model(self._handle.build(plain_limits(limits)), limits)


def dtype_name(what: str, dtype: DTypeLike) -> str:
    try:
        return (dtype_named(dtype) if isinstance(dtype, str) else np.dtype(dtype)).name
    except TypeError as error:
        raise ArgumentTypeError(f"{what}: {error}") from None


def plain_node(
    op: str, inputs: Iterable[Value | None], attributes: Attributes | None
) -> tuple[str, list[Value], list[tuple[str, Attribute | bytes]]]:
    checked("op", op, str)
    if not isinstance(inputs, Iterable):
        raise wrong_type(f"the inputs of {op}", "a list", inputs)
    if not isinstance(attributes, Mapping | None):
        raise wrong_type(f"the attributes of {op}", "a dict", attributes)
    return (
        op,
        [Value() if v is None else checked(f"an input of {op}", v, Value) for v in inputs],
        [
            (checked("an attribute's name", name, str), plain_attribute(f"{op}'s {name!r}", value))
            for name, value in (attributes or {}).items()
        ],
    )


def plain_attribute(what: str, value: Any) -> Attribute | bytes:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool | str):
        return value
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if isinstance(value, int):
        return integer(what, value)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, Sequence):
        return [integer(what, item) for item in value]
    raise wrong_type(what, "a bool, a number, a string or a list of integers", value)
