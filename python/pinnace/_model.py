"""Model: loading, inspecting and saving a network."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from mmap import mmap
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import numpy as np

from pinnace import _core
from pinnace._arrays import Array
from pinnace._errors import (
    ArgumentTypeError,
    InvalidArgumentError,
    MissingFileError,
    UnreadableFileError,
    checked,
    wrong_type,
)
from pinnace._limits import Limits, plain_limits
from pinnace._ports import Ports
from pinnace._types import (
    ShapeLike,
    TensorInfo,
    describe,
    metadata_from_plain,
    plain_shape,
    type_fields,
)

FilePath: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = bytes | bytearray | memoryview | mmap | Array
FileFormat: TypeAlias = Literal["pinnace", "armnn", "armnn_newest"]  # In the order of C++'s.


class Model:
    """A validated network. It is immutable, and pickles as the bytes of a `.pinnace` file.

    `Model.load`, `Model.from_bytes` and `ModelBuilder.build` make one.
    """

    def __init__(self, handle: _core.Model, limits: Limits | None = None) -> None:
        if not isinstance(handle, _core.Model):
            raise ArgumentTypeError("make a Model with Model.load or Model.from_bytes")
        self._handle = handle
        self._limits = limits
        self._inputs = tuple(
            TensorInfo(*type_fields(plain), name, tuple(shape), metadata_from_plain(metadata))
            for name, plain, shape, metadata in handle.inputs()
        )
        self._outputs = tuple(
            TensorInfo(*type_fields(plain), name, None, metadata_from_plain(metadata))
            for name, plain, _, metadata in handle.outputs()
        )

    @staticmethod
    def load(path: FilePath, limits: Limits | None = None) -> Model:
        """Loads a `.tflite`, `.onnx`, `.armnn` or `.pinnace` file, which must not then change."""
        try:
            return Model(_core.Model.load(encode_path(path), plain_limits(limits)), limits)
        except UnreadableFileError as error:
            if is_missing(path):
                raise MissingFileError(*error.args) from None
            raise

    @staticmethod
    def from_bytes(content: Content, limits: Limits | None = None) -> Model:
        """Loads a model from a copy of a file's bytes."""
        try:
            view = memoryview(content)  # type: ignore[arg-type, unused-ignore]
        except TypeError:
            raise wrong_type("the model", "bytes or another buffer", content) from None
        with view:
            dense = view if view.c_contiguous else view.tobytes()
            return Model(_core.Model.from_bytes(dense, plain_limits(limits)), limits)

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        """The inputs, in the order in which a run takes them."""
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        """The outputs, in the order in which a run returns them."""
        return self._outputs

    @property
    def signatures(self) -> tuple[str, ...]:
        """The names of the file's signatures: its named entry points."""
        return tuple(self._handle.signatures())

    def signature(self, name: str) -> Model:
        """The model that a signature runs, with that signature's inputs and outputs."""
        return Model(
            self._handle.signature(checked("the signature's name", name, str)), self._limits
        )

    def with_input_shapes(self, shapes: Sequence[ShapeLike] | Mapping[str, ShapeLike]) -> Model:
        """This model for inputs of other shapes, in which None is an unknown dimension.

        Give a list with a shape for each input, or a dict with those that change. The dimensions
        that a `.tflite` file fixes may change too, as long as its operators fit the new ones.
        """
        ports = Ports("input", self.inputs)
        if isinstance(shapes, Mapping):
            for name in shapes:
                ports.check_name(name)
            shapes = [shapes.get(tensor.name, tensor.shape) for tensor in self.inputs]
        plain = [plain_shape(what, shape) for what, shape, _ in ports.label(ports.in_order(shapes))]
        return Model(self._handle.with_input_shapes(plain), self._limits)

    def save(self, path: FilePath) -> None:
        """Writes the model as a `.pinnace` or an `.armnn` file, by the extension."""
        self._handle.save(encode_path(path))

    def to_bytes(self, format: FileFormat = "pinnace") -> bytes:
        """The bytes that `save` writes. "armnn_newest" is the layout of Arm NN's last releases."""
        formats = get_args(FileFormat)
        if checked("the format", format, str) not in formats:
            raise InvalidArgumentError(f"the format {format!r} is not one of {', '.join(formats)}")
        return self._handle.to_bytes(formats.index(format))

    def __copy__(self) -> Model:
        return self

    def __deepcopy__(self, memo: object) -> Model:
        return self

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[bytes, Limits | None]]:
        return Model.from_bytes, (self.to_bytes(), self._limits)

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{tensor.name!r}: {describe(tensor.dtype, tensor.shape)}" for tensor in side)
            for side in (self.inputs, self.outputs)
        )
        return f"<pinnace.Model ({inputs}) -> ({outputs})>"


def as_model(source: Model | FilePath | Content) -> Model:
    if isinstance(source, Model):
        return source
    if isinstance(source, str | os.PathLike):
        return Model.load(source)
    if isinstance(source, bytes | bytearray | memoryview | mmap | np.ndarray):
        return Model.from_bytes(source)
    raise wrong_type("the model", "a Model, a path or bytes", source)


def encode_path(path: FilePath) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise wrong_type("the path", "str or os.PathLike", path)
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"the path {os.fspath(path)!r} holds a null character")
    return encoded


def is_missing(path: FilePath) -> bool:
    try:
        Path(os.fsdecode(path)).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
