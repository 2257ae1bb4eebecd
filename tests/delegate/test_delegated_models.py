"""The real models in LiteRT with the delegate, against their recordings."""

import re

import pytest
from ai_edge_litert.interpreter import Interpreter
from support.command import VISION, needs_shared

from .host import invoke, left_and_all
from .support import MODELS, assert_matches_recording, delegate, recorded

pytestmark = needs_shared


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.stem)
def test_model(model, capfd):
    delegates = [delegate({"report": True})]
    interpreter = Interpreter(str(model), experimental_delegates=delegates, num_threads=2)
    left, nodes = left_and_all(interpreter)
    assert len(left) < len(nodes)
    if model.parent == VISION:
        assert len(left) <= 0.05 * len(nodes)
        report = re.search(r"takes (\d+) of (\d+) nodes", capfd.readouterr().err)
        assert [*map(int, report.groups())] == [len(nodes) - len(left), len(nodes)]
    assert_matches_recording(model, invoke(interpreter, recorded(model, "input")))
