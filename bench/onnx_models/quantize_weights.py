"""Quantizes a language model's weights with ONNX Runtime's tools, which need no samples."""

from pathlib import Path

import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from onnx_models.catalog import QuantizedWeights

BLOCK = 32
PLAIN_GEMM = {"alpha": 1, "beta": 1, "transA": 0, "transB": 0}


def with_plain_products(path: Path) -> onnx.ModelProto:
    """The tools pass over a Gemm, and over an output projection that transposes the embedding."""
    model = onnx.load(path)
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        if node.op_type == "Transpose" and node.input[0] in constants:
            array = numpy_helper.to_array(constants[node.input[0]]).transpose(attributes["perm"])
            model.graph.initializer.append(numpy_helper.from_array(array, node.output[0]))
        elif node.op_type == "Gemm" and attributes.items() <= PLAIN_GEMM.items():
            x, weights, bias = node.input
            product = f"{node.name}_product"
            nodes.append(helper.make_node("MatMul", [x, weights], [product], node.name))
            nodes.append(helper.make_node("Add", [product, bias], node.output, f"{node.name}_add"))
        else:
            nodes.append(node)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model


def quantize_weights(source: QuantizedWeights, original: Path, path: Path) -> None:
    model = with_plain_products(original)
    if source.bits == 8:
        quantization.quantize_dynamic(model, path)
    else:
        # It alone needs onnx_ir.
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

        quantizer = MatMulNBitsQuantizer(model, bits=4, block_size=BLOCK, is_symmetric=True)
        quantizer.process()
        quantizer.model.save_model_to_file(str(path))
