"""Trains the demo's classifier, and writes it, its labels and a sample picture beside this file."""

from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from draw import SHAPES, draw, draw_set
from export import to_tflite
from network import AveragePool, Convolution, Dense, Depthwise, Floats, Layer, MaxPool, Weighted
from numpy.typing import NDArray
from PIL import Image

FOLDER = Path(__file__).parent
SIDE = 32
STEPS = 2000
BATCH = 32
PEAK_RATE = 0.005
HELD_OUT = 2000


def build(rng: np.random.Generator) -> list[Layer]:
    return [
        Convolution(3, 16, size=3, stride=2, rng=rng),
        Convolution(16, 24, size=3, stride=1, rng=rng),
        MaxPool(2),
        Depthwise(24, stride=1, rng=rng),
        Convolution(24, 48, size=1, stride=1, rng=rng),
        Depthwise(48, stride=2, rng=rng),
        Convolution(48, 64, size=1, stride=1, rng=rng),
        AveragePool(4),
        Dense(64, len(SHAPES), rng),
    ]


def scaled(pictures: NDArray[np.uint8]) -> Floats:
    """What the quantized input, pixel - 128 at a scale of 1/128, stands for."""
    return (pictures.astype(np.float32) - 128) / np.float32(128)


def logits(layers: list[Layer], pictures: NDArray[np.uint8]) -> Floats:
    x = scaled(pictures)
    for layer in layers:
        x = layer.forward(x)
    return x


def train(layers: list[Layer], rng: np.random.Generator) -> None:
    """Minimizes cross entropy. Every batch is newly drawn, so no picture is seen twice."""
    for step in range(STEPS):
        pictures, classes = draw_set(BATCH, SIDE, rng)
        scores = logits(layers, pictures)
        gradient = np.exp(scores - scores.max(axis=1, keepdims=True))
        gradient /= gradient.sum(axis=1, keepdims=True)
        gradient[np.arange(BATCH), classes] -= 1
        rate = PEAK_RATE * min(step / 100, 1) * (1 - step / STEPS)
        for layer in reversed(layers):
            gradient = layer.backward(gradient)
            if isinstance(layer, Weighted):
                layer.weights.update(rate)
                layer.bias.update(rate)


def litert_classes(model: bytes, pictures: NDArray[np.uint8]) -> list[int]:
    interpreter = Interpreter(model_content=model, num_threads=1)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    classes = []
    for picture in (pictures.astype(np.int16) - 128).astype(np.int8):
        interpreter.set_tensor(source["index"], picture[None])
        interpreter.invoke()
        classes.append(int(interpreter.get_tensor(result["index"]).argmax()))
    return classes


def main() -> None:
    training, held_out, sample = np.random.default_rng(0).spawn(3)
    layers = build(training)
    train(layers, training)
    model = to_tflite(layers, scaled(draw_set(256, SIDE, training)[0]))

    pictures, classes = draw_set(HELD_OUT, SIDE, held_out)
    print(f"accuracy on {HELD_OUT} held-out pictures")
    print(f"  float32 in NumPy: {np.mean(logits(layers, pictures).argmax(axis=1) == classes):.1%}")
    print(f"  int8 in LiteRT:   {np.mean(litert_classes(model, pictures) == classes):.1%}")

    (FOLDER / "shapes.tflite").write_bytes(model)
    (FOLDER / "labels.txt").write_text("".join(f"{name}\n" for name in SHAPES))
    Image.fromarray(draw("triangle", 3 * SIDE, sample)).save(FOLDER / "sample.png")


if __name__ == "__main__":
    main()
