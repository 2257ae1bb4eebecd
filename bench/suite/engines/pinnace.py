"""Pinnace, through its Python package."""

from functools import partial

import pinnace

from suite.cases import ModelFile
from suite.engines import Session


def open_runner(file: ModelFile, threads: int) -> pinnace.Runner:
    model = pinnace.Model.load(file.path)
    if not file.decodes:
        model = model.with_input_shapes([array.shape for array in file.arrays])
    options = {"cpu": {"weight_cache": "on"}} if file.cache_dir else {}
    program = pinnace.compile(
        model, threads=threads, cache_dir=file.cache_dir, backend_options=options
    )
    return pinnace.Runner(program)


def load(file: ModelFile, threads: int, setting: str) -> Session:
    runner = open_runner(file, threads)
    return Session(lambda arrays: runner.run(*arrays), lambda: partial(runner.run, *file.arrays))
