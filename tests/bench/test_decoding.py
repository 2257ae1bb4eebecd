from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx_models import inputs, quantize_weights
from onnx_models.catalog import QuantizedWeights
from suite import answers, transformers, workloads
from suite.cases import ModelFile, Port


@pytest.mark.parametrize(("forced", "fed"), [((), [2, 2, 2]), ((5, 0, 7, 1), [5, 0, 7])])
def test_a_decoder_is_fed_the_forced_tokens_or_else_its_own(forced, fed):
    ports = [Port(*each) for each in transformers.prompt().items()]
    outputs = [Port(name, np.empty(0)) for name in ("logits", *inputs.GPT2_PRESENT)]
    file = ModelFile("onnx", Path(), ports, outputs, decodes=True, forced_tokens=forced)
    seen, logits = [], np.zeros((4, 3))

    def run(arrays):
        seen.append(arrays[0][0, -1])
        return [np.array([[[0, 0, len(seen)]]]), *arrays[3:]]

    workloads.decode(file, run, logits)
    assert seen[1:] == fed
    assert logits[:, 2].tolist() == [1, 2, 3, 4]


@pytest.fixture
def tied_model(tmp_path):
    """As in GPT-2, the layers are Gemms and the output projection is the embedding."""
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 20]>
        tied (int64[length] ids) => (float[length, 40] logits) {
            [embed] x = Gather(embedding, ids)
            [layer] y = Gemm<alpha=1.0, transB=0>(x, weights, bias)
            [tie] projection = Transpose<perm=[1, 0]>(embedding)
            [project] logits = MatMul(y, projection)
        }""")
    random = np.random.default_rng(0)
    shapes = {"embedding": (40, 32), "weights": (32, 32), "bias": (32,)}
    arrays = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, n) for n, x in arrays.items())
    onnx.save(model, tmp_path / "tied.onnx")
    embedding, weights, bias = arrays.values()
    return tmp_path / "tied.onnx", (embedding @ weights + bias) @ embedding.T


def test_every_product_is_quantized_and_still_answers(tied_model, tmp_path):
    original, expected = tied_model
    path = tmp_path / "int8.onnx"
    quantize_weights.quantize_weights(QuantizedWeights("tied", 8), original, path)
    operators = [node.op_type for node in onnx.load(path).graph.node]
    assert operators.count("MatMulInteger") == 2
    file = ModelFile("onnx", path, [Port("ids", np.arange(40))], [Port("logits", expected)])
    assert file.error(workloads.answer_of("onnxruntime", file, "x64quantprecision")) < 0.05


def test_free_dimensions_are_sized_before_any_engine_loads(tied_model):
    assert answers.described(tied_model[0], [np.arange(7)]).named_sizes == {"length": 7}
