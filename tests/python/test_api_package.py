"""The package as a whole: its stub, its version, its command, and the examples that use it."""

import ast
from pathlib import Path

import numpy as np
import pinnace
from built_models import output_of, python
from nanobind.stubgen import StubGen
from PIL import Image
from support import command
from support.command import ROOT, SHAPES, SHARED, VISION, needs_shared

EXAMPLES = ROOT / "examples/python"


def test_the_stub_is_current():
    generator = StubGen(pinnace._core)
    generator.put(pinnace._core)
    stored = Path(pinnace.__file__).with_name("_core.pyi").read_text()
    assert ast.unparse(ast.parse(stored)) == ast.unparse(ast.parse(generator.get())), (
        "docs/python.md shows how to write it again"
    )


def test_the_version_is_the_commands():
    assert pinnace.__version__ in command.output_of("--version").split()


def test_python_m_starts_the_command_that_was_installed_with_it(tmp_path):
    record = tmp_path / "site-packages/pinnace-1.dist-info/RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("pinnace/__init__.py,,\n../bin/pinnace,,\n")
    (tmp_path / "bin").symlink_to(command.PINNACE.parent)
    words = ["inspect", SHAPES / "shapes.tflite"]
    assert output_of("-m", "pinnace", *words, path=[record.parents[1]]) == command.output_of(*words)


def test_ray_is_optional():
    script = (
        "import sys; sys.modules['ray'] = None; import pinnace; print('in'); import pinnace.ray"
    )
    done = python("-c", script)
    assert done.stdout == "in\n"
    assert "pip install 'pinnace[ray]'" in done.stderr.splitlines()[-1]


def best_class(*words):
    score, label = output_of(EXAMPLES / "classify.py", *words).splitlines()[0].split(maxsplit=1)
    assert 0.5 < float(score) <= 1
    return label


def test_classify_finds_the_triangle():
    assert (
        best_class(SHAPES / "shapes.tflite", SHAPES / "labels.txt", SHAPES / "sample.png")
        == "triangle"
    )


@needs_shared
def test_classify_finds_the_chickadee():
    labels = SHARED / "models/labels/imagenet_labels.txt"
    assert (
        best_class(VISION / "mobilenet_v2_uint8.tflite", labels, SHARED / "photos/bird.bmp")
        == "chickadee"
    )


@needs_shared
def test_detect_boxes_the_person_and_the_tie(tmp_path):
    model, labels = (
        VISION / "ssd_mobilenet_v1_uint8.tflite",
        SHARED / "models/labels/coco_labels.txt",
    )
    photo, result = SHARED / "photos/grace_hopper.bmp", tmp_path / "boxes.png"
    lines = output_of(EXAMPLES / "detect.py", model, labels, photo, result).splitlines()
    boxes = {label: list(map(int, box)) for _, label, *box in map(str.split, lines)}
    assert boxes.keys() == {"person", "tie"}

    drawn = Image.open(result)
    left, top, right, bottom = boxes["tie"]
    # The tie is narrow, in the middle, and below the face. The person fills the portrait.
    assert 0.35 < left / drawn.width < 0.5 < right / drawn.width < 0.65
    assert drawn.height * 0.6 < top < bottom
    np.testing.assert_allclose(boxes["person"], [0, 0, *drawn.size], atol=50)
    assert drawn.getpixel((left, (top + bottom) // 2)) == (255, 0, 0)
