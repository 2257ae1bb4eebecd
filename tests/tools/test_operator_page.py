"""docs/operators.md is what its tool writes, and shows all that it must."""

import re

import pytest
from armnn.registry import LAYERS
from operator_page import BUILT_INS, PAGE, render


def first_cells():
    return set(re.findall(r"^\| `?(\w+)`? \|", PAGE.read_text(), re.MULTILINE))


@pytest.mark.unsanitized
def test_the_page_is_current():
    assert PAGE.read_text() == render(), "run ./dev operators"


def test_it_shows_every_layer_of_arm_nn():
    assert len(first_cells() & set(LAYERS)) == 78


def test_it_shows_at_least_145_built_ins():
    assert len(first_cells() & BUILT_INS.keys()) >= 145
