"""Draws the data set: noisy pictures of one shape, in any colour, size, place and rotation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float64]


def polygon(x: Plane, y: Plane, sides: int) -> Plane:
    """How far each point is outside a regular polygon with its corners on the unit circle."""
    normals = 2 * np.pi * np.arange(sides) / sides
    reach = np.max([x * np.cos(a) + y * np.sin(a) for a in normals], axis=0)
    outside: Plane = reach - np.cos(np.pi / sides)
    return outside


def bar(x: Plane, y: Plane) -> Plane:
    outside: Plane = np.maximum(np.abs(x) - 1, np.abs(y) - 0.25)
    return outside


# Each gives about the distance from a point to the shape's edge, negative inside it.
SHAPES: dict[str, Callable[[Plane, Plane], Plane]] = {
    "circle": lambda x, y: np.hypot(x, y) - 0.85,
    "ring": lambda x, y: np.abs(np.hypot(x, y) - 0.75) - 0.2,
    "triangle": lambda x, y: polygon(x, y, 3),
    "square": lambda x, y: polygon(x, y, 4),
    "cross": lambda x, y: np.minimum(bar(x, y), bar(y, x)),
    "bar": bar,
}


def draw(shape: str, side: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    radius = rng.uniform(0.55, 0.85)
    centre = rng.uniform(radius - 1, 1 - radius, 2)
    angle = rng.uniform(0, 2 * np.pi)
    steps = (np.arange(side) + 0.5) * 2 / side - 1
    x, y = np.meshgrid((steps - centre[0]) / radius, (steps - centre[1]) / radius)
    cos, sin = np.cos(angle), np.sin(angle)
    pixels_outside = SHAPES[shape](x * cos + y * sin, y * cos - x * sin) * radius * side / 2
    cover = np.clip(0.5 - pixels_outside, 0, 1)[..., None]

    paper, ink = rng.uniform(0, 255, (2, 3))
    while np.linalg.norm(paper - ink) < 120:
        ink = rng.uniform(0, 255, 3)
    noise = rng.normal(0, rng.uniform(0, 12), (side, side, 3))
    picture: NDArray[np.uint8] = np.clip(paper + cover * (ink - paper) + noise, 0, 255).astype("u1")
    return picture


def draw_set(
    count: int, side: int, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Pictures, and the index in SHAPES of what each one shows."""
    names = list(SHAPES)
    classes = rng.integers(len(names), size=count)
    return np.stack([draw(names[i], side, rng) for i in classes]), classes
