"""Results by name: label files, classifiers, detectors and segmenters."""

import numpy as np
import pytest
from support.command import SHAPES, SHARED, VISION, call, error_of, input_flags, needs_shared
from tiny_models import detector, echo, tensor


def rows_of(*words):
    """The cells of each row under the heading, of which the last may hold spaces."""
    done = call("run", *words)
    assert done.returncode == 0, done.stderr
    heading, *lines = done.stdout.splitlines()
    return [line.split(maxsplit=len(heading.split()) - 1) for line in lines]


def labels_flag(folder, text):
    (folder / "labels.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return ["--labels", folder / "labels.txt"]


def classify(folder, labels, scores=((0.2, 0.1, 0.7),), dtype="float32", **quantization):
    scores = np.array(scores, dtype)
    model = echo(folder, tensor(dtype, scores.shape, **quantization))
    return [model, *input_flags(folder, scores), *labels_flag(folder, labels)]


@pytest.mark.parametrize(
    "text",
    [
        "cat\nsea lion\ncafé\n",
        "cat\nsea lion\ncafé",
        "\ufeffcat\r\nsea lion\r\ncafé\r\n\r\n  \r\n",
        "cat\rsea lion\rcafé\r",
        "\n cat\t\n\nsea lion \ncafé\n",
        "0 cat\n1  sea lion\n2\tcafé\n",
        "2: café\n0:cat\n1,sea lion\n",
        "1 cat\n2 sea lion\n3 café\n",
        "n01440764 cat\nn01443537 sea lion\nn01484850 café\n",
        "???\ncat\nsea lion\ncafé\n",
        "0 __Background__\n1 cat\n2 sea lion\n3 café\n",
    ],
)
def test_files_as_people_have_them(tmp_path, text):
    assert rows_of(*classify(tmp_path, text)) == [
        ["0.700", "2", "café"],
        ["0.200", "0", "cat"],
        ["0.100", "1", "sea lion"],
    ]


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("7\n8\n9\n", "9"),
        ("1 euro\n2 euros\n5 euros\n", "5 euros"),
        ("1 euro\n2 euro\n3 euro\n", "3 euro"),
        ("0 cat\n2 dog\n", "dog"),
        ("cat\n\ndog\n", "dog"),
        (b"a\nb\n\x1b[2J\xe9", r"\x1b[2J\xe9"),
    ],
)
def test_numbers_gaps_and_control_characters(tmp_path, text, best):
    assert rows_of(*classify(tmp_path, text), "--top", 1) == [["0.700", "2", best]]


def test_a_missing_background_is_added_with_a_warning(tmp_path):
    done = call("run", *classify(tmp_path, "cat\ndog\n"))
    assert "warning: 2 labels for 3 classes" in done.stderr
    assert done.stdout.split()[5::3] == ["dog", "background", "cat"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\n", "has 1 label, but the model has 3 classes"),
        ("a\nb\nc\nd\n", "has 4 labels, but the model has 3 classes"),
        ("background\na\n", "has 2 labels, but the model has 3 classes"),
        ("1 star\n3 moons\n2 suns\n", "numbered from 1 but out of order"),
        ("\n\n", "no labels"),
        ("a\nb\nc\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_does_not_fit(tmp_path, text, cause):
    assert cause in error_of("run", *classify(tmp_path, text), "--output-dir", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_scores_are_dequantized(tmp_path):
    words = classify(tmp_path, "a\nb\n", [[-64, 64]], "int8", scale=1 / 256, zero_point=-128)
    assert rows_of(*words) == [["0.750", "1", "b"], ["0.250", "0", "a"]]


def test_nan_comes_last(tmp_path):
    words = classify(tmp_path, "a\nb\nc\n", [[np.nan, 1, 2]])
    assert [row[-1] for row in rows_of(*words)] == ["c", "b", "a"]


def test_a_batch_has_a_table_for_each_item(tmp_path):
    rows = rows_of(*classify(tmp_path, "a\nb\n", [[1, 0], [0, 1]]), "--top", 1)
    assert [row[-1] for row in rows if row] == ["a", "label", "b"]


def test_a_segmenter_gives_shares(tmp_path):
    words = classify(tmp_path, "a\nb\nc\n", np.eye(3)[[[[2, 2], [0, 2]]]])
    assert rows_of(*words) == [["75.0%", "2", "c"], ["25.0%", "0", "a"]]


def test_a_single_mask_is_not_taken_for_a_class(tmp_path):
    words = classify(tmp_path, "person\n", np.zeros((1, 2, 2, 1)))
    assert "single mask" in error_of("run", *words)


def test_other_outputs_are_not_guessed_at(tmp_path):
    assert "class scores" in error_of("run", *classify(tmp_path, "a\nb\n", [[1, 0]], "int64"))
    model = echo(tmp_path, tensor("float32", [2], "a"), tensor("float32", [2], "b"))
    inputs = input_flags(tmp_path, *np.zeros((2, 2), np.float32))
    assert "needs one output" in error_of("run", model, *inputs, *labels_flag(tmp_path, "a\nb\n"))


def detect(folder, labels, order=None):
    """With encodings of 0, each box is its anchor: a centre (y, x), a height and a width."""
    anchors = np.array([[0.2, 0.3, 0.2, 0.2], [0.7, 0.6, 0.4, 0.2]], np.float32)
    scores = np.array([[[0, 0.5, 0], [0, 0, 1]]], np.float32)
    inputs = input_flags(folder, np.zeros((1, 2, 4), np.float32), scores, anchors)
    return [detector(folder, 2, 2, order), *inputs, *labels_flag(folder, labels)]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 0, 3, 1), (3, 2, 1, 0), (2, 1, 0)])
@pytest.mark.parametrize("labels", ["cat\ndog\n", "???\ncat\ndog\n"])
def test_detections_in_any_order_of_outputs(tmp_path, labels, order):
    assert rows_of(*detect(tmp_path, labels, order)) == [
        ["1.000", "0.500", "0.500", "0.700", "0.900", "1", "dog"],
        ["0.500", "0.200", "0.100", "0.400", "0.300", "0", "cat"],
    ]


def test_a_detector_that_cannot_be_named(tmp_path):
    assert "1 label, but the model has 2 classes" in error_of("run", *detect(tmp_path, "cat\n"))
    assert "boxes, classes and scores" in error_of("run", *detect(tmp_path, "a\nb\n", (0, 2)))


def test_the_demo():
    words = ["--input", SHAPES / "sample.png", "--labels", SHAPES / "labels.txt"]
    assert rows_of(SHAPES / "shapes.tflite", *words)[0][-1] == "triangle"


def names_in(photo, model, labels):
    words = ["--input", SHARED / f"photos/{photo}.bmp"]
    words += ["--labels", SHARED / f"models/labels/{labels}_labels.txt"]
    return [row[-1] for row in rows_of(VISION / f"{model}.tflite", *words)]


@needs_shared
@pytest.mark.parametrize("model", ["v2_int8", "v2_uint8", "v1_025_224_fp32"])
@pytest.mark.parametrize(
    ("photo", "name"), [("cat", " cat"), ("bird", "chickadee"), ("dragonfly", "dragonfly")]
)
def test_mobilenet_names_the_photo(model, photo, name):
    # The smallest model puts the dragonfly fourth, in LiteRT too.
    rank = 3 if (model, photo) == ("v1_025_224_fp32", "dragonfly") else 0
    assert name in names_in(photo, f"mobilenet_{model}", "imagenet")[rank]


@needs_shared
@pytest.mark.parametrize(("photo", "name"), [("cat", "cat"), ("grace_hopper", "person")])
def test_a_real_detector_and_segmenter(photo, name):
    assert name in names_in(photo, "ssd_mobilenet_v1_uint8", "coco")[:2]
    assert set(names_in(photo, "deeplabv3_fp32", "pascal_voc")[:2]) == {"background", name}
