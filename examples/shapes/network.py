"""The layers of a convolutional network with their gradients. Tensors are channels last."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Tap = tuple[slice, slice, slice]


class Layer(Protocol):
    def forward(self, x: Floats) -> Floats: ...

    def backward(self, dy: Floats) -> Floats:
        """From the gradient of the last `forward`'s result to that of its argument."""


class Parameter:
    """An array that Adam trains."""

    def __init__(self, value: Floats) -> None:
        self.value = value
        self.gradient = np.zeros_like(value)
        self._mean = np.zeros_like(value)
        self._square = np.zeros_like(value)

    def update(self, rate: float) -> None:
        self._mean += 0.1 * (self.gradient - self._mean)
        self._square += 0.01 * (self.gradient**2 - self._square)
        self.value -= rate * self._mean / (np.sqrt(self._square) + 1e-8)


class Weighted:
    """A layer with weights in TensorFlow Lite's layout, and a bias for each output channel."""

    def __init__(self, shape: tuple[int, ...], channel_axis: int, rng: np.random.Generator) -> None:
        self.channel_axis = channel_axis
        fan_in = np.prod(shape) / shape[channel_axis]
        self.weights = Parameter(rng.normal(0, np.sqrt(2 / fan_in), shape).astype(np.float32))
        self.bias = Parameter(np.zeros(shape[channel_axis], np.float32))


class Window:
    """A square window that slides over a square picture with "same" padding."""

    def __init__(self, size: int, stride: int, side: int) -> None:
        self._size, self._stride, self._side = size, stride, side
        self._span = (side - 1) // stride * stride + 1
        self._padding = max(self._span - 1 + size - side, 0)

    def _taps(self) -> Iterator[Tap]:
        lines = [slice(i, i + self._span, self._stride) for i in range(self._size)]
        return ((slice(None), rows, columns) for rows in lines for columns in lines)

    def gather(self, x: Floats) -> Floats:
        """[batch, rows, columns, taps, channels]."""
        around = (self._padding // 2, self._padding - self._padding // 2)
        padded = np.pad(x, ((0, 0), around, around, (0, 0)))
        return np.stack([padded[tap] for tap in self._taps()], axis=3)

    def scatter(self, patches: Floats) -> Floats:
        """The transpose of `gather`."""
        side = self._side + self._padding
        padded = np.zeros((len(patches), side, side, patches.shape[-1]), np.float32)
        for i, tap in enumerate(self._taps()):
            padded[tap] += patches[:, :, :, i]
        inside = slice(self._padding // 2, self._padding // 2 + self._side)
        return padded[:, inside, inside]


class Convolution(Weighted):
    """Followed by ReLU."""

    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int, rng: np.random.Generator
    ) -> None:
        super().__init__((outputs, size, size, inputs), 0, rng)
        self.size, self.stride = size, stride
        self._matrix = self.weights.value.reshape(outputs, -1)

    def forward(self, x: Floats) -> Floats:
        self._window = Window(self.size, self.stride, x.shape[1])
        self._patches = self._window.gather(x)
        sums = self._patches.reshape(-1, self._matrix.shape[1]) @ self._matrix.T
        self._y: Floats = np.maximum(sums + self.bias.value, 0)
        return self._y.reshape(*self._patches.shape[:3], -1)

    def backward(self, dy: Floats) -> Floats:
        dy = dy.reshape(self._y.shape) * (self._y > 0)
        rows = self._patches.reshape(len(dy), -1)
        self.weights.gradient = (dy.T @ rows).reshape(self.weights.value.shape)
        self.bias.gradient = dy.sum(axis=0)
        return self._window.scatter((dy @ self._matrix).reshape(self._patches.shape))


class Depthwise(Weighted):
    """3 x 3, followed by ReLU."""

    def __init__(self, channels: int, stride: int, rng: np.random.Generator) -> None:
        super().__init__((1, 3, 3, channels), 3, rng)
        self.stride = stride
        self._matrix = self.weights.value.reshape(9, channels)

    def forward(self, x: Floats) -> Floats:
        self._window = Window(3, self.stride, x.shape[1])
        self._patches = self._window.gather(x)
        sums = np.einsum("nyxtc,tc->nyxc", self._patches, self._matrix)
        y: Floats = np.maximum(sums + self.bias.value, 0)
        self._active = y > 0
        return y

    def backward(self, dy: Floats) -> Floats:
        dy = dy * self._active
        self.weights.gradient = np.einsum("nyxtc,nyxc->tc", self._patches, dy).reshape(1, 3, 3, -1)
        self.bias.gradient = dy.sum(axis=(0, 1, 2))
        return self._window.scatter(dy[:, :, :, None] * self._matrix)


class Pool:
    """Over square tiles that do not overlap."""

    def __init__(self, size: int) -> None:
        self.size = size

    def _tiles(self, x: Floats) -> Floats:
        self._shape = x.shape
        side = x.shape[1] // self.size
        return x.reshape(len(x), side, self.size, side, self.size, -1)

    def _spread(self, dy: Floats, shares: NDArray[np.float32 | np.bool]) -> Floats:
        dx: Floats = dy[:, :, None, :, None] * shares
        return dx.reshape(self._shape)


class MaxPool(Pool):
    def forward(self, x: Floats) -> Floats:
        tiles = self._tiles(x)
        y: Floats = tiles.max(axis=(2, 4))
        self._winners = tiles == y[:, :, None, :, None]
        return y

    def backward(self, dy: Floats) -> Floats:
        return self._spread(dy, self._winners)


class AveragePool(Pool):
    def forward(self, x: Floats) -> Floats:
        y: Floats = self._tiles(x).mean(axis=(2, 4))
        return y

    def backward(self, dy: Floats) -> Floats:
        return self._spread(dy, np.full((self.size, 1, self.size, 1), self.size**-2, np.float32))


class Dense(Weighted):
    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        super().__init__((outputs, inputs), 0, rng)

    def forward(self, x: Floats) -> Floats:
        self._x = x
        return x.reshape(len(x), -1) @ self.weights.value.T + self.bias.value

    def backward(self, dy: Floats) -> Floats:
        self.weights.gradient = dy.T @ self._x.reshape(len(dy), -1)
        self.bias.gradient = dy.sum(axis=0)
        return (dy @ self.weights.value).reshape(self._x.shape)
