"""Photos as inputs. Pillow gives the expected pixels."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy.ndimage import map_coordinates
from support.command import call, error_of, input_flags, run_to_arrays
from tiny_models import echo, tensor

RAW = ["--mean", "0"]


def noise(height, width, channels=3):
    return np.random.default_rng(0).integers(0, 256, (height, width, channels), np.uint8)


def saved(folder, image, kind="PNG", **options):
    path = folder / "photo.dat"  # The content tells the format, and the name does not.
    image.save(path, kind, **options)
    return path


def seen(folder, photo, source, *flags):
    return run_to_arrays(folder, echo(folder, source), "--input", photo, *flags)[0]


def seen_whole(folder, photo):
    return seen(folder, photo, tensor("uint8", [-1, -1, -1, 3]))[0].astype(int)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("PNG", "RGB", {}),
        ("PNG", "L", {}),
        ("PNG", "P", {}),
        ("PNG", "1", {}),
        ("BMP", "RGB", {}),
        ("BMP", "P", {}),
        ("JPEG", "RGB", {"subsampling": 0}),
        ("JPEG", "RGB", {"subsampling": 0, "progressive": True}),
        ("JPEG", "L", {}),
        ("JPEG", "CMYK", {"subsampling": 0}),
    ],
)
def test_formats(tmp_path, kind, mode, options):
    photo = saved(tmp_path, Image.fromarray(noise(9, 13)).convert(mode), kind, **options)
    expected = np.array(Image.open(photo).convert("RGB"))
    rounding = 3 if kind == "JPEG" else 0  # Decoders may round the inverse transform differently.
    np.testing.assert_allclose(seen_whole(tmp_path, photo), expected, atol=rounding)


def test_16_bits(tmp_path):
    photo = saved(tmp_path, Image.fromarray(np.array([[0, 100 * 257, 65535]], np.uint16)))
    assert seen_whole(tmp_path, photo).tolist() == [[[0] * 3, [100] * 3, [255] * 3]]


def test_16_bits_of_colour_and_alpha(tmp_path):
    """Pillow cannot write this, so the file is made as the PNG specification lays it out."""
    row = np.array([[10, 20, 30, 255], [0, 0, 0, 0], [0, 0, 255, 51]]) * 257
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 3, 1, 16, 6, 0, 0, 0),
        b"IDAT": zlib.compress(b"\0" + row.astype(">u2").tobytes()),
        b"IEND": b"",
    }
    photo = tmp_path / "deep.png"
    photo.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + b"".join(
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
            for kind, body in chunks.items()
        )
    )
    assert seen_whole(tmp_path, photo).tolist() == [[[10, 20, 30], [255] * 3, [204, 204, 255]]]


def test_a_progressive_jpeg_with_subsampled_colour(tmp_path):
    smooth = Image.fromarray(noise(3, 4)).resize((67, 45), Image.BICUBIC)
    photo = saved(tmp_path, smooth, "JPEG", progressive=True, subsampling=2, quality=90)
    np.testing.assert_allclose(seen_whole(tmp_path, photo), Image.open(photo), atol=4)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white(tmp_path, mode):
    image = Image.fromarray(noise(5, 6, 4)).convert(mode)
    white = Image.new("RGBA", image.size, "white")
    expected = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    np.testing.assert_allclose(seen_whole(tmp_path, saved(tmp_path, image)), expected, atol=1)


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize(("kind", "byte_order"), [("JPEG", "<"), ("JPEG", ">"), ("PNG", ">")])
def test_exif_orientation(tmp_path, kind, byte_order, orientation):
    exif = Image.Exif()
    exif.endian = byte_order
    exif.update({0x010F: "a camera", 0x0112: orientation})
    photo = saved(tmp_path, Image.fromarray(noise(8, 12)), kind, exif=exif, subsampling=0)
    expected = ImageOps.exif_transpose(Image.open(photo))
    np.testing.assert_allclose(seen_whole(tmp_path, photo), expected, atol=3)


def test_exif_behind_a_padded_marker(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = saved(tmp_path, Image.fromarray(noise(8, 12)), "JPEG", exif=exif, subsampling=0)
    photo.write_bytes(photo.read_bytes().replace(b"\xff\xe1", b"\xff\xff\xff\xe1", 1))
    expected = ImageOps.exif_transpose(Image.open(photo))
    np.testing.assert_allclose(seen_whole(tmp_path, photo), expected, atol=3)


def by_pillow(pixels, height, width, method=Image.BILINEAR):
    planes = [Image.fromarray(pixels[..., c].astype(np.float32)) for c in range(3)]
    return np.dstack([plane.resize((width, height), method) for plane in planes]).clip(0, 255)


def by_scipy(pixels, height, width, shift):
    rows = (np.arange(height) + shift) * pixels.shape[0] / height - shift
    columns = (np.arange(width) + shift) * pixels.shape[1] / width - shift
    points = np.meshgrid(rows, columns, range(3), indexing="ij")
    return map_coordinates(pixels.astype(float), points, order=1, mode="nearest")


def preprocessed(folder, pixels, *flags, shape=(1, 16, 20, 3)):
    photo = saved(folder, Image.fromarray(pixels))
    return seen(folder, photo, tensor("float32", shape), *RAW, *flags)[0]


@pytest.mark.parametrize("size", [(200, 301), (17, 23), (5, 4), (1, 1), (3, 90)])
@pytest.mark.parametrize(
    ("flags", "resize"),
    [
        ([], by_pillow),
        (["--filter", "bicubic"], lambda *given: by_pillow(*given, Image.BICUBIC)),
        (["--filter", "half-pixel"], lambda *given: by_scipy(*given, 0.5)),
        (["--filter", "top-left"], lambda *given: by_scipy(*given, 0)),
    ],
)
def test_filters(tmp_path, size, flags, resize):
    pixels = noise(*size)
    got = preprocessed(tmp_path, pixels, *flags)
    np.testing.assert_allclose(got, resize(pixels, 16, 20), atol=1e-2)


@pytest.mark.parametrize(
    ("size", "resized", "corner"),
    [((50, 70), (23, 32), (4, 6)), ((90, 41), (50, 23), (17, 2)), ((10, 11), (23, 25), (4, 2))],
)
def test_resize_then_cut_from_the_middle(tmp_path, size, resized, corner):
    """As in torchvision, the longer side rounds down, and margins of 3.5 and 2.5 become 4 and 2."""
    pixels, (top, left) = noise(*size), corner
    expected = by_pillow(pixels, *resized)[top : top + 16, left : left + 20]
    np.testing.assert_allclose(preprocessed(tmp_path, pixels, "--resize", 23), expected, atol=1e-2)


def test_crop_then_stretch(tmp_path):
    """As in TensorFlow, margins of 3.125 and 4.6875 round down."""
    pixels = noise(50, 75)
    got = preprocessed(tmp_path, pixels, "--crop", 0.875)
    np.testing.assert_allclose(got, by_pillow(pixels[3:47, 4:71], 16, 20), atol=1e-2)


def test_unknown_sizes_follow_the_crop_and_the_resize(tmp_path):
    flags = ["--crop", 0.5, "--resize", 10]
    assert preprocessed(tmp_path, noise(40, 60), *flags, shape=[1, -1, -1, 3]).shape == (10, 15, 3)


@pytest.mark.parametrize(
    ("shape", "arrange"),
    [
        ([1, 3, 4, 5], lambda image: np.array(image).transpose(2, 0, 1)),
        ([4, 5, 3], np.array),
        ([1, 4, 5, 1], lambda image: np.array(image.convert("L"))),
        ([1, 1, 4, 5], lambda image: np.array(image.convert("L"))),
        ([1, 4, 5], lambda image: np.array(image.convert("L"))),
    ],
)
def test_layouts(tmp_path, shape, arrange):
    image = Image.fromarray(noise(4, 5))
    got = seen(tmp_path, saved(tmp_path, image), tensor("float32", shape), *RAW)
    np.testing.assert_allclose(got, arrange(image).reshape(shape), atol=0.51)


@pytest.mark.parametrize(
    ("dtype", "quantization", "flags", "expected"),
    [
        ("float32", {}, [], [-1, -0.6, 1]),
        ("float16", {}, [], [-1, -0.6, 1]),
        ("uint8", {"scale": 1 / 128, "zero_point": 128}, [], [0, 51, 255]),
        ("int8", {"scale": 1 / 255, "zero_point": -128}, [], [-128, -77, 127]),
        ("int32", {}, [], [0, 51, 255]),
        ("float32", {}, ["--std", "255"], [0, 0.2, 1]),
        ("float32", {}, ["--mean", "-10,1,5", "--std", "2,5,10"], [5, 10, 25]),
        ("float32", {}, ["--bgr", "--mean", "0,51,51", "--std", "255"], [1, 0, -0.2]),
        ("int8", {"scale": 0.005, "zero_point": 3}, ["--std", "255"], [3, 43, 127]),
    ],
)
def test_scaling(tmp_path, dtype, quantization, flags, expected):
    photo = saved(tmp_path, Image.new("RGB", (3, 3), (0, 51, 255)))
    got = seen(tmp_path, photo, tensor(dtype, [1, 1, 1, 3], **quantization), *flags)
    np.testing.assert_allclose(got.ravel(), np.array(expected, dtype), atol=1e-6)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_cut_off_photo(tmp_path, kind, kept):
    photo = saved(tmp_path, Image.fromarray(noise(30, 30)), kind)
    photo.write_bytes(photo.read_bytes()[: int(kept * photo.stat().st_size)])
    model = echo(tmp_path, tensor("uint8", [1, 8, 8, 3]))
    assert "the photo is cut off" in error_of("run", model, "--input", photo)


@pytest.mark.parametrize("height", [10_000, -10_000])
def test_the_size_limit(tmp_path, height):
    photo = saved(tmp_path, Image.new("RGB", (1, 1)), "BMP")
    data = bytearray(photo.read_bytes())
    struct.pack_into("<ii", data, 18, 20_000, height)
    photo.write_bytes(data)
    message = error_of("run", echo(tmp_path, tensor("uint8", [1, 8, 8, 3])), "--input", photo)
    assert "20000 x 10000 pixels, past the limit of 128000000" in message


def test_the_size_limit_can_be_set(tmp_path):
    photo = saved(tmp_path, Image.new("RGB", (10, 10)), "PNG")
    words = ["run", echo(tmp_path, tensor("uint8", [1, 8, 8, 3])), "--input", photo, "--limit"]
    assert "10 x 10 pixels, past the limit of 99" in error_of(*words, "pixels=99")
    assert call(*words, "pixels=100").returncode == 0


@pytest.mark.parametrize(
    ("shape", "flags", "cause"),
    [
        ([1, 10], [], "expected float32[1, 10], given a photo"),
        ([2, 8, 8, 3], [], "expected float32[2, 8, 8, 3], given a photo"),
        ([1, 8, 8, 4], [], "expected float32[1, 8, 8, 4], given a photo"),
        ([1, 8, 8, 1], ["--mean", "1,2,3"], "has one channel"),
        ([1, 8, 8, 3], ["--resize", "7"], "leaves 7 pixels on a side where the input needs 8"),
    ],
)
def test_a_model_that_cannot_take_it(tmp_path, shape, flags, cause):
    photo = saved(tmp_path, Image.new("RGB", (8, 8)))
    model = echo(tmp_path, tensor("float32", shape))
    assert cause in error_of("run", model, "--input", photo, *flags)


@pytest.mark.parametrize("flags", [RAW, ["--crop", "0.5"], ["--bgr"]])
def test_flags_for_photos_are_not_ignored(tmp_path, flags):
    words = [echo(tmp_path, tensor("float32", [])), *input_flags(tmp_path, np.float32(1))]
    assert "apply to photos" in error_of("run", *words, *flags)


@pytest.mark.parametrize(
    "flags", [["--crop", "0"], ["--crop", "87.5"], ["--resize", "0"], ["--filter", "lanczos"]]
)
def test_flags_that_make_no_sense(flags):
    assert flags[0] in error_of("run", "model.tflite", *flags, status=2)
