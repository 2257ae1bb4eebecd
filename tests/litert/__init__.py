"""Compares `pinnace run` with LiteRT's reference kernels on small generated models."""
