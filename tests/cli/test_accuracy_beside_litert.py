"""`pinnace accuracy` beside LiteRT, with Pillow to prepare the pictures and NumPy to count."""

import runpy

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from PIL import Image
from sklearn.datasets import load_digits
from support.command import SHAPES, SHARED, VISION, json_of, needs_shared


def resized(path, size):
    """In floats, since Pillow would otherwise round after each axis."""
    planes = Image.open(path).split()
    return np.dstack([plane.convert("F").resize(size, Image.BILINEAR) for plane in planes])


def resized_and_cut(path, shorter_side, side):
    sizes = Image.open(path).size
    width, height = (shorter_side * size // min(sizes) for size in sizes)
    top, left = round((height - side) / 2), round((width - side) / 2)
    return resized(path, (width, height))[top : top + side, left : left + side]


def litert_scores(model, inputs, kernels=OpResolverType.AUTO):
    interpreter = Interpreter(str(model), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    scores = []
    for each in inputs:
        interpreter.reset_all_variables()
        interpreter.set_tensor(
            source["index"], each.astype(source["dtype"]).reshape(source["shape"])
        )
        interpreter.invoke()
        scores.append(interpreter.get_tensor(result["index"])[0].astype(float))
    return np.array(scores)


def assert_same(report, scores, truths):
    """Every figure is equal, and neither top-1 nor top-5 is all or nothing."""
    order = np.argsort(-scores, kind="stable")
    found = order == np.array(truths)[:, None]
    hits = [found[:, :k].sum() for k in range(1, 6)]
    assert (report["samples"], report["skipped"]) == (len(truths), 0)
    assert [top["hits"] for top in report["top"]] == hits
    assert 0.2 * len(truths) < hits[0] < hits[4] < len(truths)

    expected = np.zeros((scores.shape[1],) * 2, int)
    np.add.at(expected, (truths, order[:, 0]), 1)
    matrix = np.diag([each["hits"] for each in report["classes"]])
    for confusion in report["confusions"]:
        matrix[confusion["truth"], confusion["predicted"]] = confusion["count"]
    np.testing.assert_array_equal(matrix, expected)
    assert [each["samples"] for each in report["classes"]] == expected.sum(1).tolist()
    assert [each["predictions"] for each in report["classes"]] == expected.sum(0).tolist()


def saved(image, path):
    path.parent.mkdir(exist_ok=True)
    image.save(path)
    return path


@needs_shared
def test_handwritten_digits_in_a_folder_for_each_class(tmp_path):
    """The UCI digits of Alpaydin and Kaynak, for a model that was trained on MNIST's.

    The model is an LSTM, so state that one picture left would change the next one's scores.
    """
    model, digits = SHARED / "models/mixed/mnist_lstm_fp32.tflite", load_digits()
    paths = [
        saved(Image.fromarray(np.pad(np.uint8(ink * 255 / 16), 2)), tmp_path / f"{digit}/{i}.png")
        for i, (ink, digit) in enumerate(zip(digits.images, digits.target, strict=True))
    ]
    scores = litert_scores(model, (resized(path, (28, 28)) / 255 for path in paths))
    report = json_of("accuracy", model, tmp_path, "--std", 255, "--threads", 3)
    assert len(paths) == 1797
    assert_same(report, scores, digits.target)


@pytest.mark.unsanitized
def test_an_int8_model_in_the_imagenet_layout(tmp_path):
    """Its scores often tie. The pictures are noisier than those that it was trained on."""
    model, rng = SHAPES / "shapes.tflite", np.random.default_rng(1)
    pictures, truths = runpy.run_path(SHAPES / "draw.py")["draw_set"](600, 32, rng)
    pictures = (pictures + rng.normal(0, 25, pictures.shape)).clip(0, 255).astype(np.uint8)
    for i, picture in enumerate(pictures):
        saved(Image.fromarray(picture), tmp_path / f"val/{i:03}.PNG")
    names = np.array((SHAPES / "labels.txt").read_text().split())
    np.savetxt(tmp_path / "truth.txt", names[truths], "%s")

    scores = litert_scores(model, pictures.astype(int) - 128, OpResolverType.BUILTIN_REF)
    words = [model, tmp_path / "val", "--truth", tmp_path / "truth.txt"]
    words += ["--labels", SHAPES / "labels.txt", "--backends", "reference"]
    assert_same(json_of("accuracy", *words), scores, truths)


@needs_shared
def test_mobilenet_on_a_list_of_parts_of_photos(tmp_path):
    model, rng = VISION / "mobilenet_v1_025_224_fp32.tflite", np.random.default_rng(0)
    labels = SHARED / "models/labels/imagenet_labels.txt"
    names = labels.read_text().splitlines()
    subjects = {"bird": "chickadee", "cat": "Egyptian cat", "grace_hopper": "military uniform"}
    entries = []
    for photo, subject in subjects.items():
        whole = Image.open(SHARED / f"photos/{photo}.bmp").convert("RGB")
        for i in range(16):
            corners = np.concatenate([rng.uniform(0, 0.25, 2), rng.uniform(0.75, 1, 2)])
            part = whole.rotate(rng.uniform(-15, 15)).crop(tuple(corners * np.tile(whole.size, 2)))
            entries.append((saved(part, tmp_path / f"{photo} {i}.bmp"), subject))
    (tmp_path / "list.csv").write_text("".join(f"{path.name},{name}\n" for path, name in entries))

    inputs = (resized_and_cut(path, 256, 224) / 127.5 - 1 for path, _ in entries)
    report = json_of("accuracy", model, tmp_path / "list.csv", "--labels", labels, "--resize", 256)
    assert_same(report, litert_scores(model, inputs), [names.index(name) for _, name in entries])
