"""`pinnace accuracy` on a model whose three scores are the colour of a picture."""

import os
import pty
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from PIL import Image
from support.command import call, error_of, json_of, output_of
from tiny_models import builtin, echo, save, tensor

NAMES = ["red", "sea green", "blue"]

# The truth of each picture, its colour, and so the rank of its truth: 1, 2, 1, 3, 1, 2.
PICTURES = [
    (0, (9, 5, 1)),
    (0, (5, 9, 1)),
    (1, (1, 9, 5)),
    (1, (5, 1, 9)),
    (2, (1, 5, 9)),
    (2, (9, 1, 5)),
]
TRUTHS = [truth for truth, _ in PICTURES]
HITS = [3, 5, 6]


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("labels.txt", NAMES)
    return echo(tmp_path, tensor("float32", [1, 1, 1, 3]))


def write(name, lines, ending="\n"):
    Path(name).write_bytes("".join(f"{line}{ending}" for line in lines).encode())
    return name


def paint(root, path_of):
    paths = [root / path_of(number, truth) for number, truth in enumerate(TRUTHS, 1)]
    for path, (_, colour) in zip(paths, PICTURES, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 3), colour).save(path, "PNG")
    return root


def class_folders(folder, names=NAMES):
    return paint(folder / "data", lambda number, truth: f"{names[truth]}/{number}.png")


def flat_folder(folder):
    return paint(folder / "data", lambda number, _: f"val_{number}.JPEG")


def hits_of(*words):
    return [top["hits"] for top in json_of("accuracy", *words)["top"]]


def test_the_report(tmp_path, model):
    done = call("accuracy", model, class_folders(tmp_path), "--labels", "labels.txt", "--top", 2)
    assert not done.stderr
    assert done.stdout.splitlines() == [
        "6 samples",
        "         accuracy  right  95% interval",
        "  top-1    50.00%      3  18.76% to 81.24%",
        "  top-2    83.33%      5  43.65% to 96.99%",
        "Classes, the weakest first",
        "  samples   top-1    top-2  predictions  class",
        "        2  50.00%  100.00%            2  0 red",
        "        2  50.00%   50.00%            2  1 sea green",
        "        2  50.00%  100.00%            2  2 blue",
        "Commonest confusions",
        "  samples  class        taken for",
        "        1  0 red        1 sea green",
        "        1  1 sea green  2 blue",
        "        1  2 blue       0 red",
    ]


@pytest.mark.parametrize(
    ("folders", "labels"),
    [
        (["Red", "sea_green", "BLUE"], NAMES),
        (["n00000003", "n00000002", "n00000001"], ["n00000003 a", "n00000002 b", "n00000001 c"]),
        (["scarlet", "lime", "navy"], ["0:red, scarlet", "1:lime,green", "2:x: blue, navy"]),
        (["2", "1", "0"], ["2", "1", "0"]),
        (["0", "1", "2"], NAMES),
        (["00", "01", "02"], None),
        (["Z", "a", "b"], None),
        (NAMES, ["background", *NAMES]),
    ],
)
def test_how_folders_name_classes(tmp_path, model, folders, labels):
    flags = ["--labels", write("labels.txt", labels)] if labels else []
    assert hits_of(model, class_folders(tmp_path, folders), *flags) == HITS


def test_sorted_order_is_announced_and_may_follow_a_background(tmp_path, model):
    data = paint(tmp_path / "data", lambda number, _: f"{'ab'[number % 2]}/{number}.png")
    done = call("accuracy", model, data, "--top", 1)
    assert "a background and then the data's labels in sorted order" in done.stderr
    assert "33.33%" in done.stdout.splitlines()[2]  # Pictures 2 and 5.


def test_litter_is_ignored_and_subfolders_are_not(tmp_path, model):
    data = paint(tmp_path / "data", lambda number, truth: f"{truth}/day {number}/a.png")
    for name in ["0/.DS_Store", "1/Thumbs.db", ".ipynb_checkpoints/a.png", "README"]:
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_bytes(b"\0")
    report = json_of("accuracy", model, data)
    assert (report["samples"], report["skipped"]) == (6, 0)


@pytest.mark.parametrize(
    ("heading", "form", "ending"),
    [
        ([], "{file} {name}", "\n"),
        ([], "{file}\t{number}", "\r\n"),
        (["\ufefffile,label"], '"{file}","{name}"', "\r\n"),
        ([], "{file};{name}", "\n\n"),
    ],
)
def test_lists(tmp_path, model, heading, form, ending):
    paint(tmp_path / "set", lambda number, _: f"my, pictures/a {number}.Png")
    lines = [
        form.format(file=f"my, pictures/a {number}.Png", name=NAMES[truth], number=truth)
        for number, truth in enumerate(TRUTHS, 1)
    ]
    labels = ["--labels", "labels.txt"]
    assert hits_of(model, write("set/list.csv", heading + lines, ending), *labels) == HITS
    assert hits_of(model, "set", "--truth", write("far.csv", heading + lines), *labels) == HITS


@pytest.mark.parametrize("between", ["/", "\\"])
def test_a_backslash_in_a_list_parts_folders_unless_a_name_has_it(tmp_path, model, between):
    paint(tmp_path, lambda number, _: f"set{between}{number}.png")
    lines = [f"set\\{number}.png,{truth}" for number, truth in enumerate(TRUTHS, 1)]
    assert hits_of(model, write("list.csv", lines, "\r\n")) == HITS


@pytest.mark.parametrize(
    ("lines", "flags", "hits"),
    [
        (TRUTHS, [], HITS),
        (TRUTHS, ["--range", "2:4"], [1, 2, 3]),
        (TRUTHS[1:4], ["--range", "2:4"], [1, 2, 3]),
        (TRUTHS, ["--range", "5:0"], [1, 2, 2]),
        (TRUTHS, ["--exclude", "out.txt"], [2, 4, 4]),
        (TRUTHS, ["--exclude", "out.txt", "--range", "2:5"], [2, 3, 3]),
        (TRUTHS, ["--exclude", "empty.txt"], HITS),
    ],
)
def test_the_imagenet_layout(tmp_path, model, lines, flags, hits):
    write("out.txt", [4, 1, 4], "\r\n")
    write("empty.txt", [])
    truth = write("truth.txt", [NAMES[truth] for truth in lines], "\r\n")
    words = [model, flat_folder(tmp_path), "--truth", truth, "--labels", "labels.txt"]
    assert hits_of(*words, *flags) == hits


def test_a_name_that_two_classes_share(tmp_path, model):
    words = [model, flat_folder(tmp_path), "--truth", write("truth.txt", ["crane"] * 6)]
    words += ["--labels", write("labels.txt", ["crane", "frog", "crane, bird"])]
    assert hits_of(*words) == [4, 6, 6]
    assert "'crane' names 2 classes" in call("accuracy", *words).stderr


def test_numbers_that_are_off_by_one(tmp_path, model):
    words = [model, flat_folder(tmp_path), "--truth", write("truth.txt", [0, 0, 1, 1])]
    words += ["--range", "2:5"]
    assert "may need an offset of +1" in call("accuracy", *words).stderr
    assert hits_of(*words, "--label-offset", 1) == [4, 4, 4]


@pytest.mark.parametrize("threads", [1, 4])
def test_unreadable_pictures_are_named_skipped_and_counted(tmp_path, model, threads):
    data = class_folders(tmp_path)
    (data / "red/1.png").write_bytes((data / "red/1.png").read_bytes()[:40])
    (data / 'blue/"\x1b.jpg').write_bytes(b"")
    (data / "blue/gone.png").symlink_to("nowhere")
    Image.new("RGB", (1, 1)).save(data / "blue/new.webp")
    words = ["accuracy", model, data, "--labels", "labels.txt", "--threads", threads]

    report = json_of(*words)
    assert (report["samples"], report["skipped"], report["top"][0]["accuracy"]) == (5, 4, 0.4)
    causes = {
        'blue/"\x1b.jpg': "empty",
        "blue/gone.png": "No such file",
        "blue/new.webp": "not a JPEG, PNG or BMP",
        "red/1.png": "cut off",
    }
    for skipped, (name, cause) in zip(report["skipped_files"], causes.items(), strict=True):
        assert skipped["file"] == str(data / name)
        assert cause in skipped["reason"]
    done = call(*words)
    assert done.stdout.startswith("5 samples, and 4 skipped\n")
    assert done.stderr.count("warning: skipped ") == 4
    assert '"\\x1b.jpg: the file is empty' in done.stderr


def test_arrays_as_samples_and_nan_as_a_miss(tmp_path):
    np.save("a.npy", np.float32([[1, 0]]))
    np.save("b.npy", np.float32([[1, np.nan]]))
    words = [echo(tmp_path, tensor("float32", [-1, 2])), write("list", ["a.npy 0", "b.npy 0"])]
    report = json_of("accuracy", *words)
    assert (report["nan_samples"], [top["hits"] for top in report["top"]]) == (1, [1, 1])
    assert output_of("accuracy", *words).startswith("2 samples (1 with NaN scores)")
    assert "apply to photos" in error_of("accuracy", *words, "--std", 255)


def test_one_of_several_outputs(tmp_path):
    tensors = [tensor("float32", [1, 1, 1, 3], name) for name in ["colour", "negative"]]
    negate = schema.OperatorT(inputs=[0], outputs=[1])
    graph = schema.SubGraphT(tensors=tensors, inputs=[0], outputs=[1, 0], operators=[negate])
    model = save(tmp_path, [graph], operatorCodes=[builtin("NEG")])
    words = [model, class_folders(tmp_path, "012")]
    assert "2 outputs; --output names" in error_of("accuracy", *words)
    assert "it has 'negative', 'colour'" in error_of("accuracy", *words, "--output", "scores")
    assert hits_of(*words, "--output", "colour") == HITS
    assert hits_of(*words, "--output", "negative") == [1, 3, 6]


@pytest.mark.parametrize(
    ("truths", "flags", "cause"),
    [
        ("aabbcc", ["--labels", "five.txt"], "has 5 labels, but the model has 3 classes"),
        ("abcdee", [], "the data has 5 labels, but the model has 3 classes"),
        ("112233", [], "has 3 labels, one of which stands for class 3, but the model has 3"),
        ([*NAMES, *NAMES[:2], "pink"], ["--labels", "labels.txt"], "4 labels, and not 'pink'"),
        ("aabbcc", ["--label-offset", 1], "needs labels that are numbers"),
        ("00112", [], "has 5 labels, but data has 6 pictures"),
        ([0, 0, "", 1, 2, 2], [], "line 3: the label is blank"),
        (TRUTHS, ["--range", "2:7"], "goes to sample 7, but the data has 6 samples"),
        (TRUTHS, ["--exclude", "five.txt"], "'a' is not the number of a sample, from 1 to 6"),
        (TRUTHS, ["--exclude", "truth.txt"], "'0' is not the number"),
        ([1, 2] * 3, ["--exclude", "truth.txt", "--range", "1:2"], "every sample"),
        (["val_1.JPEG 0", "val_2.JPEG"], [], "line 2: expected a picture's file and then its"),
        (["a.png 0", "b.png 1"], [], "none of 2 samples can be read, such as data/a.png: cannot"),
    ],
)
def test_data_that_does_not_fit(tmp_path, model, truths, flags, cause):
    flat_folder(tmp_path)
    write("five.txt", "abcde")
    words = ["accuracy", model, "data", "--truth", write("truth.txt", truths), *flags]
    assert cause in error_of(*words)


@pytest.mark.parametrize(
    ("dtype", "shape", "cause"),
    [
        ("float32", [1, 2, 2, 3], "not one sample's scores"),
        ("float32", [1, 1, 1, 1], "not one sample's scores"),
        ("int64", [1, 1, 1, 3], "not one sample's scores"),
        ("float32", [1, 3], "given a photo"),
    ],
)
def test_a_model_that_does_not_fit_is_no_reason_to_skip(tmp_path, dtype, shape, cause):
    model = echo(tmp_path, tensor(dtype, shape))
    message = error_of("accuracy", model, class_folders(tmp_path, "012"))
    assert cause in message
    assert "can be read" not in message


def test_a_flat_folder_needs_its_truth(tmp_path, model):
    assert "--truth names" in error_of("accuracy", model, flat_folder(tmp_path))


@pytest.mark.parametrize("text", ["0:5", "3:2", "4", "a:b", "-1:2"])
def test_a_range_that_makes_no_sense(model, text):
    assert "FIRST:LAST" in error_of("accuracy", model, "data", f"--range={text}", status=2)


def test_a_terminal_sees_a_bar_that_is_then_erased(tmp_path, model):
    reader, terminal = pty.openpty()
    with os.fdopen(reader, "rb", 0) as screen:
        done = call("accuracy", model, class_folders(tmp_path, "012"), stderr=terminal)
        os.write(terminal, b"end\n")
        shown = screen.readline()
        os.close(terminal)
    assert done.stdout.startswith("6 samples")
    assert b"] 0/6" in shown
    assert shown.endswith(b"\r\x1b[Kend\r\n")
