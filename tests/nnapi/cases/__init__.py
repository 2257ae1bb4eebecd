"""Expected values come from NumPy, by the formulas in NNAPI's documentation."""

from . import elementwise, images, movement, products, recurrent, reductions  # noqa: F401
