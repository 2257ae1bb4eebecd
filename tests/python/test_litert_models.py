"""pinnace.litert beside LiteRT, on real models and in the ways that applications use them."""

import numpy as np
import pytest
from litert_peer import assert_alike, on_both
from PIL import Image
from support.command import SHARED, VISION, needs_shared

pytestmark = needs_shared

MODELS = [
    "deeplabv3_fp32",
    "face_detection_short_fp16",
    "mobilenet_v1_025_128_uint8",
    "mobilenet_v2_int8",
    "pose_detection_sparse",
    "resnet8_fp32",
    "ssd_mobilenet_v1_uint8",
    "vww_int8",
]


def photo(name, details):
    _, height, width, _ = details["shape"]
    return np.asarray(Image.open(SHARED / f"photos/{name}.bmp").resize((width, height)))


def encode(pixels, details):
    if details["dtype"] == np.uint8:
        return pixels
    if details["dtype"] == np.int8:
        return (pixels.astype(np.int16) - 128).astype(np.int8)
    return pixels.astype(np.float32) / 127.5 - 1


@pytest.mark.parametrize("model", MODELS)
def test_details_and_constants(model):
    def script(tflite):
        interpreter = tflite.Interpreter(model_path=str(VISION / f"{model}.tflite"))
        tensors = interpreter.get_tensor_details()
        vectors = [each["index"] for each in tensors if len(each["shape"]) == 1]
        constants = [interpreter.get_tensor(index) for index in vectors[:1]]
        interpreter.allocate_tensors()
        ports = interpreter.get_input_details(), interpreter.get_output_details()
        return tensors, constants, ports, interpreter.get_signature_list()

    assert_alike(script)


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        ("resnet8_fp32", [2, 32, 32, 3]),
        ("vww_int8", [2, 96, 96, 3]),
        ("vww_int8", [1, 128, 160, 3]),
        ("face_detection_short_fp16", [1, 160, 192, 3]),
        ("mobilenet_v1_025_128_uint8", [1, 125, 127, 3]),
    ],
)
def test_resized_models(model, shape):
    def script(tflite):
        interpreter = tflite.Interpreter(
            VISION / f"{model}.tflite",
            experimental_op_resolver_type=tflite.OpResolverType.BUILTIN_REF,
        )
        interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], shape)
        interpreter.allocate_tensors()
        (picture,) = interpreter.get_input_details()
        batch = np.stack([photo(name, picture) for name in ("cat", "grace_hopper")[: shape[0]]])
        interpreter.set_tensor(picture["index"], encode(batch, picture))
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    for ours, theirs in zip(*on_both(script), strict=True):
        bound = 1e-4 * np.abs(theirs).max() if theirs.dtype.kind == "f" else 1
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours.astype(float), theirs.astype(float), rtol=0, atol=bound)


@pytest.mark.parametrize("model", ["v1_025_224_fp32", "v2_int8", "v2_uint8"])
def test_a_classifier_that_writes_through_a_view(model):
    labels = (SHARED / "models/labels/imagenet_labels.txt").read_text().splitlines()

    def script(tflite):
        interpreter = tflite.Interpreter(str(VISION / f"mobilenet_{model}.tflite"), num_threads=2)
        interpreter.allocate_tensors()
        picture, scores = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
        interpreter.tensor(picture["index"])()[0][:, :] = encode(photo("bird", picture), picture)
        interpreter.invoke()
        return labels[interpreter.tensor(scores["index"])().argmax()]

    ours, theirs = on_both(script)
    assert ours == theirs
    assert "chickadee" in ours


# LiteRT's Delegate fails in __del__ when its library is missing.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_detector_that_tries_an_edge_tpu_and_hard_codes_its_indices():
    def script(tflite):
        try:
            delegates = [tflite.load_delegate("libedgetpu.so.1.0", {"device": "usb"})]
        except (ValueError, OSError):
            delegates = []
        interpreter = tflite.Interpreter(
            model_content=(VISION / "ssd_mobilenet_v1_uint8.tflite").read_bytes(),
            experimental_delegates=delegates,
        )
        interpreter.allocate_tensors()
        best = []
        for frame in ("cat", "grace_hopper"):
            interpreter.set_tensor(175, photo(frame, interpreter.get_input_details()[0])[None])
            interpreter.invoke()
            boxes, classes, scores = (interpreter.get_tensor(i)[0] for i in (167, 168, 169))
            best.append([classes[0], scores[0], *boxes[0], interpreter.tensor(170)()[0]])
        return best

    # LiteRT's default kernels round in another way, which moves a score by a few steps of 1/256.
    np.testing.assert_allclose(*on_both(script), atol=0.03)
