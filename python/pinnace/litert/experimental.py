"""The names that TensorFlow keeps under `tf.lite.experimental`."""

from pinnace.litert.interpreter import OpResolverType, load_delegate

__all__ = ["OpResolverType", "load_delegate"]
