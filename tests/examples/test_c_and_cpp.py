"""Runs the C and C++ examples, and compares what they find and draw with LiteRT's answers."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from PIL import Image
from support.command import PINNACE, SHAPES, SHARED, VISION, call, needs_shared

DEMO = (SHAPES / "shapes.tflite", SHAPES / "labels.txt")
IMAGENET = (VISION / "mobilenet_v2_uint8.tflite", SHARED / "models/labels/imagenet_labels.txt")
SSD = (VISION / "ssd_mobilenet_v1_uint8.tflite", SHARED / "models/labels/coco_labels.txt")
SAMPLE = SHAPES / "sample.png"
PHOTOS = SHARED / "photos"


@pytest.fixture(params=["c", "cpp"])
def example(request):
    return lambda name, *words: call(*words, program=[PINNACE.with_name(f"{name}_{request.param}")])


def found_by(done):
    assert done.returncode == 0, done.stderr
    lines = (line.split(" ", 1) for line in done.stdout.splitlines())
    return [(label, float(score)) for score, label in lines]


def error_from(done):
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def litert_outputs(model, photo):
    interpreter = Interpreter(str(model))
    interpreter.allocate_tensors()
    (image,) = interpreter.get_input_details()
    _, height, width, _ = image["shape"]
    pixels = np.asarray(Image.open(photo).convert("RGB").resize((width, height), Image.BILINEAR))
    stored = pixels.astype(int) + np.iinfo(image["dtype"]).min
    interpreter.set_tensor(image["index"], stored[None].astype(image["dtype"]))
    interpreter.invoke()
    for output in interpreter.get_output_details():
        scale, zero_point = output["quantization"]
        yield (interpreter.get_tensor(output["index"])[0].astype(float) - zero_point) * (scale or 1)


def near(score):
    """The two sides resize the photo with different filters."""
    return pytest.approx(score, abs=0.06)


@pytest.mark.parametrize(
    ("files", "photo", "label"),
    [
        (DEMO, SAMPLE, "triangle"),
        pytest.param(IMAGENET, PHOTOS / "bird.bmp", "chickadee", marks=needs_shared),
    ],
)
def test_classify(example, files, photo, label):
    (scores,) = litert_outputs(files[0], photo)
    assert found_by(example("classify", *files, photo)) == [(label, near(scores.max()))]


@needs_shared
@pytest.mark.parametrize(
    ("photo", "labels"), [("cat.bmp", ["cat"]), ("grace_hopper.bmp", ["person", "tie"])]
)
def test_detect(example, tmp_path, photo, labels):
    boxes, _, scores, _ = litert_outputs(SSD[0], PHOTOS / photo)
    found = found_by(example("detect", *SSD, PHOTOS / photo, tmp_path / "boxes.png"))
    assert found == list(zip(labels, map(near, scores[scores >= 0.6]), strict=True))

    drawn = np.asarray(Image.open(tmp_path / "boxes.png"))
    changed = (drawn != np.asarray(Image.open(PHOTOS / photo).convert("RGB"))).any(axis=2)
    assert (drawn[changed] == (0, 255, 0)).all()
    slack = 12
    near_an_edge = np.zeros_like(changed)
    for box in boxes[: len(found)].clip(0, 1) * (changed.shape * 2):
        top, left, bottom, right = box.astype(int)
        across, down = slice(left + slack, right - slack), slice(top + slack, bottom - slack)
        for y in (top, bottom):
            rows = slice(max(y - slack, 0), y + slack)
            assert changed[rows, across].all(axis=1).any()
            near_an_edge[rows, max(left - slack, 0) : right + slack] = True
        for x in (left, right):
            columns = slice(max(x - slack, 0), x + slack)
            assert changed[down, columns].all(axis=0).any()
            near_an_edge[max(top - slack, 0) : bottom + slack, columns] = True
    assert not (changed & ~near_an_edge).any()


def test_files_as_other_tools_save_them(example, tmp_path):
    labels, photo = tmp_path / "labels.txt", tmp_path / "small.jpg"
    labels.write_text(DEMO[1].read_text(), encoding="utf-8-sig", newline="\r\n")
    Image.open(SAMPLE).resize((28, 30)).save(photo, quality=95)
    assert found_by(example("classify", DEMO[0], labels, photo))[0][0] == "triangle"


def test_bad_input(example, tmp_path):
    absent, short = tmp_path / "absent", tmp_path / "short.txt"
    short.write_text("circle\n")
    assert "absent: cannot read" in error_from(example("classify", absent, DEMO[1], SAMPLE))
    assert "cannot read the picture" in error_from(example("classify", *DEMO, short))
    for labels in (absent, short):
        assert f"label from {labels}" in error_from(example("classify", DEMO[0], labels, SAMPLE))
    assert "expected one uint8 input" in error_from(example("detect", *DEMO, SAMPLE, absent))
    assert example("classify").returncode == example("detect").returncode == 2


@needs_shared
def test_a_model_of_the_other_kind(example, tmp_path):
    result = tmp_path / "boxes.png"
    assert "expected an 8-bit model" in error_from(example("classify", *SSD, SAMPLE))
    assert "expected" in error_from(example("detect", *IMAGENET, SAMPLE, result))
    assert not result.exists()


@needs_shared
def test_a_result_that_cannot_be_written(example, tmp_path):
    done = example("detect", *SSD, PHOTOS / "cat.bmp", tmp_path / "absent/boxes.png")
    assert done.returncode == 1
    assert "cannot write" in done.stderr
