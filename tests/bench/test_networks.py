import math

import numpy as np
import pytest
from networks import architectures, dense_prediction, evaluate, weights
from networks.layers import Network
from suite import generated, workloads


# The "GFLOPS" of torchvision's model table, and for v1 the "Mult-Adds" of its paper.
@pytest.mark.parametrize(
    ("name", "millions"),
    [
        ("mobilenet_v1", 569),
        ("mobilenet_v2", 301),
        ("mobilenet_v3", 217),
        ("resnet18", 1814),
        ("resnet50", 4089),
        ("efficientnet_b0", 386),
        ("densenet121", 2834),
        ("shufflenet_v2", 145),
        ("convnext_tiny", 4456),
    ],
)
def test_multiply_adds_are_as_published(name, millions):
    assert round(generated.network(name).multiply_adds() / 1e6) == millions


# Caffe's GoogLeNet without its auxiliary classifiers, and Ultralytics' fused YOLOv8n without the
# 16 constants that decode its boxes.
@pytest.mark.parametrize(("name", "count"), [("googlenet", 6_998_552), ("yolov8n", 3_151_904 - 16)])
def test_parameters_are_as_published(name, count):
    layers = [layer for layer in generated.network(name).layers if layer.weight_shape]
    assert sum(math.prod(layer.weight_shape) + layer.channels for layer in layers) == count


def test_gelu_follows_the_error_function():
    x = np.linspace(-8, 8, 1001)
    expected = [each * (1 + math.erf(each / 2**0.5)) / 2 for each in x]
    np.testing.assert_allclose(evaluate.gelu(x), expected, rtol=0, atol=1e-6)


def every_kind_of_layer():
    net = Network((1, 48, 48, 3))
    x = net.max_pool(net.conv(net.input, 16, 7, 2, "relu"), 3, 2)
    block = architectures.inverted_residual
    x = block(net, x, 48, 16, 5, 1, "hard_swish", (8, "relu", "hard_sigmoid"))
    x = block(net, x, 48, 24, 3, 2, "silu", (8, "silu", "sigmoid"))
    x = net.add(net.conv(x, 32, 3, 2, "relu6"), net.conv(x, 32, 1, 2), "relu")
    net.dense(net.dense(net.mean(x), 64, "hard_swish"), 50)
    return net


@pytest.mark.parametrize(("int8", "limit"), [(False, 1e-4), (True, 0.15)])
@pytest.mark.parametrize(("format", "engine"), [("onnx", "onnxruntime"), ("tflite", "litert")])
def test_a_formats_own_runtime_agrees_with_numpy(
    format, engine, int8, limit, tmp_path, monkeypatch
):
    monkeypatch.setitem(generated.NETWORKS, "small", every_kind_of_layer)
    file = generated.WRITERS[format]("small", int8, tmp_path)
    error = file.error(workloads.answer_of(engine, file, "plain"))
    assert error < limit
    assert (error > 1e-3) == int8


def blocks_of_float_classifiers():
    net = Network((1, 48, 48, 3))
    x = net.max_pool(net.layer_norm(net.conv(net.input, 16, 2, 2)), 3, 2, ceil_mode=True)
    x = architectures.inception_module(net, architectures.convnext_block(net, x), (4,) * 6)
    x = architectures.shuffle_unit(net, architectures.shuffle_unit(net, x, 12, 2), 12, 1)
    net.dense(net.layer_norm(net.mean(net.average_pool(net.batch_norm(x, "relu")))), 50)
    return net


@pytest.mark.parametrize(
    "network",
    [
        blocks_of_float_classifiers,
        lambda: dense_prediction.yolov8n(side=64),
        lambda: dense_prediction.unet(side=32, width=4),
        lambda: dense_prediction.tcn(frames=100, width=8),
    ],
    ids=["classifiers", "yolov8n", "unet", "tcn"],
)
@pytest.mark.parametrize(("format", "engine"), [("onnx", "onnxruntime"), ("tflite", "litert")])
def test_it_also_agrees_on_the_float_networks(format, engine, network, tmp_path, monkeypatch):
    monkeypatch.setitem(generated.FLOAT_NETWORKS, "small", network)
    file = generated.WRITERS[format]("small", False, tmp_path)
    assert file.error(workloads.answer_of(engine, file, "plain")) < 1e-4


def test_random_weights_fill_int8_and_keep_activations_in_range():
    source = weights.with_random_weights(architectures.mobilenet_v3_large())
    assert all(0.1 < high - low < 20 for low, high in source.ranges.values())
    stored = np.concatenate([source.int8_weights(layer)[0].ravel() for layer in source.weights])
    assert (stored.min(), stored.max()) == (-127, 127)
    assert np.mean(np.abs(stored) > 63) == pytest.approx(0.5, abs=0.02)


def test_the_probe_fails_sums_of_pairs_that_saturate(tmp_path):
    source = weights.saturation_probe()
    stored, steps = source.int8_weights(source.network.output)
    step = source.ranges[source.network.input][1] / 255
    pixels = np.rint(source.samples[0] / step).reshape(-1, 1, 32, 2)
    pairs = (pixels * stored.reshape(64, 32, 2)).sum(axis=-1)
    file = generated.channels_first_file(source, "onnx", tmp_path)

    def error(pairs):
        return file.error([(pairs.sum(axis=-1) * step * steps).T])

    assert error(pairs) < generated.PROBE_TOLERANCE / 10
    assert 2 * generated.PROBE_TOLERANCE < error(pairs.clip(-32768, 32767)) < math.inf
