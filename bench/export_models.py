"""Fetches or exports well-known ONNX models, and skips those that the folder has.

The files of a hub need only huggingface_hub. The rest need bench/requirements.txt.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from onnx_models.catalog import (
    MODELS,
    HubFile,
    Model,
    Quantized,
    QuantizedWeights,
    TorchExport,
    add_model_arguments,
    model_path,
)


def write(model: Model, folder: Path, path: Path) -> None:
    """Writes the model to `path`. One that it is made from is kept in `folder`."""
    match source := model.source:
        case HubFile():
            shutil.copyfile(hf_hub_download(source.repository, source.file), path)
        case TorchExport():
            from onnx_models.from_torch import EXPORTERS

            EXPORTERS[model.family](source, path)
        case Quantized():
            from onnx_models.quantize import quantize

            quantize(source, provide(folder, source.original), path)
        case QuantizedWeights():
            from onnx_models.quantize_weights import quantize_weights

            quantize_weights(source, provide(folder, source.original), path)


def provide(folder: Path, name: str) -> Path:
    """The model's file in the folder, which is made if it is not there."""
    path = model_path(folder, name)
    if not path.exists():
        # The model arrives last, after its external data, so no half-made one passes for done.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = model_path(Path(scratch), name)
            write(MODELS[name], folder, draft)
            for file in sorted(draft.parent.iterdir(), key=lambda file: file == draft):
                file.replace(folder / file.name)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_model_arguments(parser)
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names or MODELS:
        try:
            print(provide(args.folder, name))
        except EntryNotFoundError:
            if args.names or not MODELS[name].optional:
                raise
            print(f"{name}: skipped, as the hub did not give it")


if __name__ == "__main__":
    main()
