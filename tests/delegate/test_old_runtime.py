"""The same library in tflite-runtime 2.14, which needs NumPy 1 and so its own environment."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from litert.registry import all_cases
from support.command import ROOT, VISION, needs_shared, output_of

from .host import left_and_all
from .support import (
    LIBRARY,
    MODELS,
    assert_case_gives,
    assert_matches_recording,
    build_case,
    delegated,
    recorded,
)

NOT_IN_ITS_PYTHON = {"bfloat16", "uint16"}


@needs_shared
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="tflite-runtime ends with Python 3.11")
@pytest.mark.unsanitized
def test_models_and_operators(tmp_path):
    for model in MODELS:
        (tmp_path / model.name).symlink_to(model)
        np.savez(tmp_path / f"{model.stem}.npz", 1, *recorded(model, "input"))
    cases = {}
    for case in all_cases():
        net, expected, _ = build_case(case, seed=0)
        types = {x.dtype.name for x in net.feeds + expected}
        if not types & NOT_IN_ITS_PYTHON and not left_and_all(delegated(net))[0]:
            cases[str(case)] = case, net, expected
            (tmp_path / f"{case}.tflite").write_bytes(net.serialize())
            np.savez(tmp_path / f"{case}.npz", net.runs, *net.feeds)

    host = Path(__file__).with_name("host.py")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "build/old-runtime")}
    python = [sys.executable, "-S"]
    report = json.loads(output_of(host, LIBRARY, tmp_path, program=python, env=environment))

    def outputs_of(name):
        with np.load(tmp_path / f"{name}.out.npz") as saved:
            return list(saved.values())

    for model in MODELS:
        left, nodes = report[model.stem]
        assert len(left) <= 0.05 * len(nodes) or model.parent != VISION
        assert_matches_recording(model, outputs_of(model.stem))
    loaded = cases.keys() & report.keys()
    assert len(loaded) > 0.9 * len(cases)
    for name in sorted(loaded):
        case, net, expected = cases[name]
        assert report[name][0] == [], name
        assert_case_gives(case, net, outputs_of(name), expected)
