"""Finds the TFLite delegate that the package carries."""

from pathlib import Path

from pinnace import _core


def delegate_path() -> str:
    """The library to give to `load_delegate` of LiteRT or TensorFlow Lite."""
    return str(Path(_core.__file__).with_name("libpinnace_delegate.so"))
