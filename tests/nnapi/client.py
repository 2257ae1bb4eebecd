"""A client of NNAPI's C interface. Its numbers are those of Android's headers."""

import ctypes
import os
import shutil
import tempfile
from ctypes import POINTER, byref, c_float, c_int32, c_size_t, c_uint32, c_void_p
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
from support.command import BUILD

LIBRARY = BUILD / "lib/libpinnace_nnapi.so"

Result = IntEnum(
    "Result",
    """NO_ERROR OUT_OF_MEMORY INCOMPLETE UNEXPECTED_NULL BAD_DATA OP_FAILED BAD_STATE UNMAPPABLE
    OUTPUT_INSUFFICIENT_SIZE UNAVAILABLE_DEVICE MISSED_DEADLINE_TRANSIENT""",
    start=0,
)
Operation = IntEnum(
    "Operation",
    """ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE
    EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D
    LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU1 RELU6
    RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH BATCH_TO_SPACE_ND DIV MEAN PAD
    SPACE_TO_BATCH_ND SQUEEZE STRIDED_SLICE SUB TRANSPOSE ABS ARGMAX ARGMIN
    AXIS_ALIGNED_BBOX_TRANSFORM BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN
    BOX_WITH_NMS_LIMIT CAST CHANNEL_SHUFFLE DETECTION_POSTPROCESSING EQUAL EXP EXPAND_DIMS GATHER
    GENERATE_PROPOSALS GREATER GREATER_EQUAL GROUPED_CONV_2D HEATMAP_MAX_KEYPOINT
    INSTANCE_NORMALIZATION LESS LESS_EQUAL LOG LOGICAL_AND LOGICAL_NOT LOGICAL_OR LOG_SOFTMAX
    MAXIMUM MINIMUM NEG NOT_EQUAL PAD_V2 POW PRELU QUANTIZE QUANTIZED_16BIT_LSTM RANDOM_MULTINOMIAL
    REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_SUM ROI_ALIGN ROI_POOLING RSQRT
    SELECT SIN SLICE SPLIT SQRT TILE TOPK_V2 TRANSPOSE_CONV_2D UNIDIRECTIONAL_SEQUENCE_LSTM
    UNIDIRECTIONAL_SEQUENCE_RNN RESIZE_NEAREST_NEIGHBOR QUANTIZED_LSTM IF WHILE ELU HARD_SWISH FILL
    RANK BATCH_MATMUL PACK MIRROR_PAD REVERSE""",
    start=0,
)

# Each kind of operand, with its code and how it is stored.
KINDS = {
    "scalar_float32": (0, np.float32),
    "scalar_int32": (1, np.int32),
    "float32": (3, np.float32),
    "int32": (4, np.int32),
    "uint8": (5, np.uint8),
    "scalar_bool": (6, np.uint8),
    "symmetric16": (7, np.int16),
    "float16": (8, np.float16),
    "bool": (9, np.uint8),
    "scalar_float16": (10, np.float16),
    "channels": (11, np.int8),
    "uint16": (12, np.uint16),
    "symmetric8": (13, np.int8),
    "int8": (14, np.int8),
    "model": (15, np.uint32),
}


class OperandType(ctypes.Structure):
    _fields_ = (
        ("code", c_int32),
        ("rank", c_uint32),
        ("dimensions", POINTER(c_uint32)),
        ("scale", c_float),
        ("zero_point", c_int32),
    )


class ChannelScales(ctypes.Structure):
    _fields_ = (("axis", c_uint32), ("count", c_uint32), ("scales", POINTER(c_float)))


def numbers(values):
    return (c_uint32 * len(values))(*values)


def counted(values):
    return len(values), numbers(values)


def operand_type(kind, shape=(), scale=0.0, zero_point=0):
    return byref(OperandType(KINDS[kind][0], *counted(shape), scale, zero_point))


def buffer_of(array):
    return (None, c_size_t(0)) if array is None else (array.ctypes, c_size_t(array.nbytes))


@dataclass
class Operand:
    kind: str
    stored: np.ndarray | None  # Nothing if it is omitted.
    scale: float = 0.0
    zero_point: int = 0
    channel_scales: np.ndarray | None = field(default=None, repr=False)
    axis: int = 0

    def __post_init__(self):
        self.scale = float(np.float32(self.scale))
        if self.stored is not None:
            self.stored = np.array(self.stored, KINDS[self.kind][1], order="C")

    @property
    def shape(self):
        return () if self.stored is None else self.stored.shape

    @property
    def real(self):
        if self.kind == "bool":
            return self.stored != 0
        steps = self.stored.astype(float) - self.zero_point
        if self.channel_scales is not None:
            return np.moveaxis(
                np.moveaxis(steps, self.axis, -1) * self.channel_scales, -1, self.axis
            )
        return steps * (self.scale or 1)

    def holding(self, stored):
        return replace(self, stored=stored)

    def type(self, shape=None):
        shape = self.shape if shape is None else shape
        return operand_type(self.kind, shape, self.scale, self.zero_point)


class ResultError(Exception):
    def __init__(self, function, result):
        super().__init__(f"{function} gave {Result(result).name}")
        self.result = result


class Library:
    """A copy of its own, since a library reads its options once."""

    def __init__(self, ours=None, armnn=None):
        with tempfile.TemporaryDirectory() as folder:
            self.native = ctypes.CDLL(shutil.copy(LIBRARY, Path(folder)))
        given = {"PINNACE_NNAPI_OPTIONS": ours, "ARMNN_SL_OPTIONS": armnn}
        with mock.patch.dict(os.environ):
            for variable, words in given.items():
                os.environ.pop(variable, None)
                if words is not None:
                    os.environ[variable] = words
            self.device = c_void_p()
            self.opened = self.result("_getDevice", 0, byref(self.device))

    def result(self, function, *arguments):
        return self.native[f"ANeuralNetworks{function}"](*arguments)

    def call(self, function, *arguments):
        if result := self.result(function, *arguments):
            raise ResultError(function, result)

    def create(self, function, *arguments):
        return Handle(self, function, *arguments)


@cache
def library(ours=None):
    return Library(ours)


class Handle:
    """An object of NNAPI. Its methods are the C functions of its class, and raise if they fail."""

    def __init__(self, owner, function, *arguments, family=None):
        self.library, self.family = owner, family or function.split("_")[0]
        self._as_parameter_ = c_void_p()
        owner.call(function, *arguments, byref(self._as_parameter_))

    def __getattr__(self, name):
        return lambda *arguments: self.library.call(f"{self.family}_{name}", self, *arguments)

    def get(self, ctype, name, *arguments):
        answer = ctype()
        getattr(self, name)(*arguments, byref(answer))
        return answer.value

    def free(self):
        self.library.result(f"{self.family}_free", self)
        self._as_parameter_ = c_void_p()

    def __del__(self):
        self.free()


class Model(Handle):
    def __init__(self, owner=None):
        super().__init__(owner or library(), "Model_create")
        self.operand_count = self.operation_count = 0
        self.constants = []

    def operand(self, kind, shape=(), scale=0.0, zero_point=0):
        self.addOperand(operand_type(kind, shape, scale, zero_point))
        self.operand_count += 1
        return self.operand_count - 1

    def declare(self, operand, shape=None):
        shape = operand.shape if shape is None else shape
        index = self.operand(operand.kind, shape, operand.scale, operand.zero_point)
        if operand.channel_scales is not None:
            count = len(operand.channel_scales)
            scales = ChannelScales(operand.axis, count, (c_float * count)(*operand.channel_scales))
            self.setOperandSymmPerChannelQuantParams(index, byref(scales))
        return index

    def constant(self, operand):
        if isinstance(operand, int):
            operand = Operand("scalar_int32", operand)
        index = self.declare(operand)
        self.constants.append(operand)
        self.setOperandValue(index, *buffer_of(operand.stored))
        return index

    def operation(self, name, inputs, outputs):
        self.addOperation(Operation[name], *counted(inputs), *counted(outputs))
        self.operation_count += 1

    def complete(self, inputs, outputs):
        self.identifyInputsAndOutputs(*counted(inputs), *counted(outputs))
        self.finish()
        return self

    def supported(self):
        answers = (ctypes.c_bool * self.operation_count)()
        self.getSupportedOperationsForDevices(byref(self.library.device), 1, answers)
        return list(answers)

    def compilation(self):
        device = byref(self.library.device)
        return self.library.create("Compilation_createForDevices", self, device, 1)

    def compile(self):
        compilation = self.compilation()
        compilation.finish()
        return compilation


class Execution(Handle):
    """With the arrays that are given as its first arguments."""

    def __init__(self, compilation, inputs=(), outputs=()):
        super().__init__(compilation.library, "Execution_create", compilation)
        self.arrays = [*inputs, *outputs]
        for index, array in enumerate(inputs):
            self.setInput(index, None, *buffer_of(array))
        for index, array in enumerate(outputs):
            self.setOutput(index, None, *buffer_of(array))

    def output_shape(self, index):
        dimensions = numbers([0] * self.get(c_uint32, "getOutputOperandRank", index))
        if len(dimensions):
            self.getOutputOperandDimensions(index, dimensions)
        return tuple(dimensions)

    def start(self):
        return Handle(self.library, "Execution_startCompute", self, family="Event")

    def start_after(self, *events, timeout=0):
        handles = (c_void_p * len(events))(*(event._as_parameter_ for event in events))
        arguments = self, handles, len(events), ctypes.c_uint64(timeout)
        function = "Execution_startComputeWithDependencies"
        return Handle(self.library, function, *arguments, family="Event")


def addition(owner=None, shape=(2, 3), output_shape=None):
    """A finished model that adds its two inputs."""
    model = Model(owner)
    a, b = model.operand("float32", shape), model.operand("float32", shape)
    total = model.operand("float32", shape if output_shape is None else output_shape)
    model.operation("ADD", [a, b, model.constant(0)], [total])
    return model.complete([a, b], [total])


def result_of(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except ResultError as error:
        return error.result
    return Result.NO_ERROR
