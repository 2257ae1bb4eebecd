"""pinnace.ray: on a real local Ray instance, and called directly for the shapes of batches."""

import json
import runpy
import tempfile
from pathlib import Path

import numpy as np
import pinnace
import pytest
from built_models import difference_and_sum, negate, output_of, running_total
from PIL import Image
from pinnace.ray import Predictor
from support.command import SHAPES

pytestmark = pytest.mark.unsanitized


def run_without_outside_calls(*words):
    """Runs a script that starts Ray, with all of Ray's calls to other hosts turned off."""
    with tempfile.TemporaryDirectory() as home:  # A short path, since Ray's sockets lie under it.
        # Without this file Ray asks the clouds' metadata services where it is, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        output_of(
            *words,
            HOME=home,
            RAY_TMPDIR=home,
            # Each of Ray's many processes would otherwise compile all that it imports.
            PYTHONDONTWRITEBYTECODE="",
            RAY_USAGE_STATS_ENABLED="0",
            # On Linux too, this binds to loopback, and skips the search for an outward address.
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        )


def test_two_workers_give_the_answers_of_a_serial_run(tmp_path):
    model = SHAPES / "shapes.tflite"
    folder, meeting, result = tmp_path / "pictures", tmp_path / "meeting", tmp_path / "rows.json"
    folder.mkdir()
    meeting.mkdir()
    draw_set = runpy.run_path(SHAPES / "draw.py")["draw_set"]
    pictures, classes = draw_set(61, 32, np.random.default_rng(0))
    for index, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / f"{index:02}.png")

    run_without_outside_calls(
        Path(__file__).with_name("ray_job.py"), model, folder, meeting, result
    )

    rows = sorted(json.loads(result.read_text()), key=lambda row: row["path"])
    runner = pinnace.Runner(pinnace.compile(model, threads=1))
    serial = [runner.run((picture ^ 128).view(np.int8)[np.newaxis])[0][0] for picture in pictures]
    np.testing.assert_array_equal([row["scores"] for row in rows], serial)
    assert np.mean(np.argmax(serial, axis=1) == classes) > 0.75
    assert len({row["worker"] for row in rows}) == 2
    # Each compiled once, for the three CPUs that it was given.
    assert all(row["compilations"] == [3] for row in rows)
    assert rows[0].keys() == {"path", "scores", "worker", "compilations"}


@pytest.mark.parametrize("rows", [0, 1, 3, 4, 9])
@pytest.mark.parametrize("shape", [(None, 3), (1, 3), (4, 3), (3,)])
def test_a_batch_of_any_size_fits_any_model(shape, rows):
    batch = {"x": np.arange(rows * 3, dtype=np.float32).reshape(rows, 3), "id": np.arange(rows)}
    result = Predictor(negate(shape).build(), keep="id")(batch | {"other": batch["id"]})
    assert result.keys() == {"id", "y"}
    np.testing.assert_array_equal(result["y"], -batch["x"], strict=True)
    np.testing.assert_array_equal(result["id"], batch["id"])


@pytest.mark.parametrize("length", [1, 2])
def test_a_row_that_is_a_whole_input_keeps_its_rank(length):
    rows = np.ones((4, length, 3), np.float32)
    assert Predictor(negate().build())({"x": rows})["y"].shape == rows.shape


def test_no_state_passes_from_row_to_row():
    assert Predictor(running_total().build())({"step": np.int32([1, 2, 3])})["total"].tolist() == [
        1,
        2,
        3,
    ]


PAIRS = np.ones((3, 2), np.int32)


@pytest.mark.parametrize(
    ("options", "batch", "message"),
    [
        ({}, {"a": PAIRS}, r"the batch has no column 'b'; it has \['a'\]"),
        ({"keep": ["id"]}, {"a": PAIRS, "b": PAIRS}, "the batch has no column 'id'"),
        ({"keep": ["sum"]}, {}, r"cannot keep \['sum'\]"),
        ({}, {"a": PAIRS, "b": PAIRS[:2]}, "expected columns of one length"),
        ({}, {"a": PAIRS, "b": PAIRS / 2}, r"input 'b': expected int32\[2\], but got float64"),
        ({"preprocess": lambda batch: batch["a"]}, {"a": PAIRS}, "expected 2 inputs, but got 1"),
    ],
)
def test_a_batch_that_does_not_fit_is_refused(options, batch, message):
    with pytest.raises(pinnace.Error, match=message):
        Predictor(difference_and_sum().build(), **options)(batch)
