"""The models by name. This imports nothing but the standard library."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Family = Literal["minilm", "piper", "resnet", "vit", "whisper", "gpt2"]
Arithmetic = Literal["float32", "float16", "static int8", "dynamic int8", "int4 weights"]


@dataclass(frozen=True)
class HubFile:
    repository: str
    file: str


@dataclass(frozen=True)
class TorchExport:
    repository: str
    torchscript: bool = False  # The older exporter, which wrote most of the files on hubs.


@dataclass(frozen=True)
class Quantized:
    """The model named `original`, after ONNX Runtime's static quantizer."""

    original: str
    form: Literal["QDQ", "QOperator"]


@dataclass(frozen=True)
class QuantizedWeights:
    """The model named `original`, after ONNX Runtime's dynamic or its MatMulNBits quantizer."""

    original: str
    bits: Literal[8, 4]


@dataclass(frozen=True)
class Model:
    family: Family  # The models of a family take the same inputs.
    source: HubFile | TorchExport | Quantized | QuantizedWeights
    arithmetic: Arithmetic = "float32"
    optional: bool = False  # A mirror of the hub may lack it: no failure, unless it is named.


def minilm(file: str, arithmetic: Arithmetic, *, optional: bool = False) -> Model:
    return Model("minilm", HubFile("Xenova/all-MiniLM-L6-v2", f"onnx/{file}"), arithmetic, optional)


PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

MODELS = {
    "minilm": minilm("model.onnx", "float32"),
    "minilm-quantized": minilm("model_quantized.onnx", "dynamic int8"),
    "minilm-fp16": minilm("model_fp16.onnx", "float16", optional=True),
    "minilm-q4": minilm("model_q4.onnx", "int4 weights", optional=True),
    "piper": Model("piper", HubFile("rhasspy/piper-voices", PIPER_VOICE)),
    "resnet50": Model("resnet", TorchExport("timm/resnet50.a1_in1k")),
    "resnet18": Model("resnet", TorchExport("timm/resnet18.a1_in1k")),
    "resnet18-qdq": Model("resnet", Quantized("resnet18", "QDQ"), "static int8"),
    "resnet18-qoperator": Model("resnet", Quantized("resnet18", "QOperator"), "static int8"),
    "vit": Model("vit", TorchExport("google/vit-base-patch16-224")),
    "whisper-encoder": Model("whisper", TorchExport("openai/whisper-tiny")),
    "distilgpt2": Model("gpt2", TorchExport("distilbert/distilgpt2")),
    "distilgpt2-int8": Model("gpt2", QuantizedWeights("distilgpt2", 8), "dynamic int8"),
    "distilgpt2-int4": Model("gpt2", QuantizedWeights("distilgpt2", 4), "int4 weights"),
    "distilgpt2-torchscript": Model("gpt2", TorchExport("distilbert/distilgpt2", torchscript=True)),
}


def model_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.onnx"


def known_name(name: str) -> str:
    if name not in MODELS:
        raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(MODELS)}")
    return name


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds `folder`, and `names`, which is empty when all the models are meant."""
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="holds each model as NAME.onnx")
    names = f"any of {', '.join(MODELS)} (default: all)"
    parser.add_argument("names", metavar="NAME", nargs="*", type=known_name, help=names)
