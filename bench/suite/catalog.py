"""Gathers each case's files, in the formats that the chosen engines read."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from onnx_models.catalog import MODELS

from suite import answers, conversions, generated, given, transformers, workloads
from suite.cache import cached
from suite.cases import Case, Format, Group, ModelFile
from suite.process import UnavailableError, isolated

CONVERTERS: dict[Format, Callable[[ModelFile, Path], ModelFile]] = {
    "mnn": conversions.to_mnn,
    "ncnn": conversions.to_ncnn,
}


@dataclass(frozen=True)
class Entry:
    """A case that is not made yet."""

    name: str
    group: Group
    make: Callable[[], Case]


def converted(file: ModelFile, format: Format, folder: Path) -> ModelFile:
    return isolated(CONVERTERS[format], file, folder)


def add_file(case: Case, format: Format, make: Callable[[], ModelFile]) -> None:
    try:
        case.files.append(make())
    except UnavailableError as error:
        case.missing[format] = str(error)


@dataclass(frozen=True)
class Catalog:
    folder: Path
    transformers_folder: Path
    formats: set[Format]

    def entries(self, paths: list[Path]) -> list[Entry]:
        """The suite's own models, and then the given ones."""
        entries = []
        for precision in ("fp32", "int8"):
            for network in generated.NETWORKS | generated.FLOAT_NETWORKS:
                group: Group = "int8" if precision == "int8" else "fp32"
                group = "product" if network == generated.PRODUCT else group
                if precision == "fp32" or network in generated.NETWORKS:
                    make = partial(self.network, network, precision, group)
                    entries.append(Entry(f"{network}-{precision}", group, make))
        for name in transformers.INPUTS:
            entries.append(Entry(name, "transformer", partial(self.transformer, name)))
        for path in given.find_models(paths):
            name = os.fsencode(path.name).decode(errors="replace")
            entries.append(Entry(name, "given", partial(self.given, name, path.absolute())))
        return entries

    def probe(self) -> Case:
        return self.network(generated.PROBE, "int8", "int8")

    def network(self, network: str, precision: str, group: Group) -> Case:
        case = Case(f"{network}-{precision}", group, quantized=precision == "int8")
        if network != generated.PROBE:
            case.multiply_adds = generated.network(network).multiply_adds()
        for format in generated.WRITERS:
            if format in self.formats and (case.quantized or format not in generated.INT8_ONLY):
                make = partial(generated.make_file, network, case.quantized, format)
                add_file(case, format, partial(cached, self.folder / case.name / format, make))
        self.convert(case, self.folder / case.name, "mnn")
        return case

    def transformer(self, name: str) -> Case:
        path = transformers.provide(name, self.transformers_folder, self.folder / "export-venv")
        folder = self.folder / name
        file = cached(folder / "onnx", lambda _: transformers.describe(name, path), [path])
        file, arithmetic = replace(file, path=path), MODELS[name].arithmetic
        case = Case(name, "transformer", quantized=arithmetic == "dynamic int8")
        self.of_one_file(case, file, folder)
        if arithmetic == "int4 weights":
            make = partial(transformers.with_int8_activations, file)
            add_file(case, "onnx", partial(cached, folder / "int8-activations", make, [path]))
        return case

    def given(self, name: str, path: Path) -> Case:
        answers.load_model(path)  # It names what is wrong with a broken file.
        case = Case(name, "given", quantized=isolated(given.has_8_bit_constants, path))
        folder = self.folder / "given" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        return self.of_one_file(case, given.describe(path, case.quantized), folder)

    def of_one_file(self, case: Case, file: ModelFile, folder: Path) -> Case:
        case.files.append(file)
        with suppress(UnavailableError):  # The race says why Pinnace cannot run it.
            case.multiply_adds = isolated(workloads.count_multiply_adds, file)
        for format in CONVERTERS:
            self.convert(case, folder, format)
        return case

    def convert(self, case: Case, folder: Path, format: Format) -> None:
        if format not in self.formats:
            return
        for file in [file for file in case.files if file.format in answers.FORMATS.values()]:
            place = folder / f"{format}-from-{file.format}"
            sources = [*filter(Path.exists, [file.path, file.path.with_suffix(".npz")])]
            make = partial(converted, file, format)
            add_file(case, format, partial(cached, place, make, sources))
