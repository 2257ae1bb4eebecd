"""Models that do next to nothing, so that a test sees what the command itself does."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers


def tensor(dtype, shape, name="x", scale=None, zero_point=0):
    """A size of -1 is unknown, and 2 by default."""
    quantization = scale and schema.QuantizationParametersT(
        scale=np.atleast_1d(scale).tolist(),
        zeroPoint=[zero_point] * np.size(scale),
    )
    return schema.TensorT(
        name=name,
        type=getattr(schema.TensorType, np.dtype(dtype).name.upper()),
        shape=[2 if size == -1 else size for size in shape],
        shapeSignature=list(shape),
        quantization=quantization,
    )


def save(folder, graphs, **fields):
    model = schema.ModelT(version=3, subgraphs=graphs, buffers=[schema.BufferT()], **fields)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    path = folder / "model.tflite"
    path.write_bytes(builder.Output())
    return path


def echo_graph(*tensors):
    indices = list(range(len(tensors)))
    return schema.SubGraphT(tensors=tensors, inputs=indices, outputs=indices, operators=[])


def echo(folder, *tensors):
    """Its outputs are its inputs."""
    return save(folder, [echo_graph(*tensors)])


def signatures(folder, **tensor_by_signature):
    """Each signature echoes one tensor."""
    definitions = [
        schema.SignatureDefT(
            signatureKey=key,
            subgraphIndex=index,
            inputs=[schema.TensorMapT(name="in", tensorIndex=0)],
            outputs=[schema.TensorMapT(name="out", tensorIndex=0)],
        )
        for index, key in enumerate(tensor_by_signature)
    ]
    graphs = [echo_graph(each) for each in tensor_by_signature.values()]
    return save(folder, graphs, signatureDefs=definitions)


def one_operator(folder, code, inputs, outputs, order=None, **fields):
    """`order` gives the positions of the operator's results that the model lists as outputs."""
    sources = list(range(len(inputs)))
    results = [len(inputs) + i for i in range(len(outputs))]
    graph = schema.SubGraphT(
        tensors=[*inputs, *outputs],
        inputs=sources,
        outputs=[results[i] for i in order] if order else results,
        operators=[schema.OperatorT(inputs=sources, outputs=results, **fields)],
    )
    return save(folder, [graph], operatorCodes=[code])


def builtin(name):
    code = getattr(schema.BuiltinOperator, name)
    return schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=min(code, 127))


def custom(name):
    code = builtin("CUSTOM")
    code.customCode = name
    return code


def detector(folder, anchors, classes, order=None):
    """Takes encodings, scores with the background first, and anchors."""
    options = {
        "max_detections": 4,
        "max_classes_per_detection": 1,
        "num_classes": classes,
        "nms_score_threshold": 0.1,
        "nms_iou_threshold": 0.5,
    } | {f"{axis}_scale": 1.0 for axis in "yxhw"}
    shapes = [[1, anchors, 4], [1, anchors, classes + 1], [anchors, 4]]
    return one_operator(
        folder,
        custom("TFLite_Detection_PostProcess"),
        [tensor("float32", shape, f"in{i}") for i, shape in enumerate(shapes)],
        [tensor("float32", [], f"out{i}") for i in range(4)],
        order,
        customOptions=list(flexbuffers.Dumps(options)),
    )
