"""The importer's cases, through the host's structs and back, against LiteRT's reference kernels."""

import os

import pytest
from litert.registry import all_cases

from .host import invoke, left_and_all
from .support import assert_case_gives, build_case, delegated

SEEDS = range(int(os.environ.get("PINNACE_LITERT_CASES", 5)))

LEFT_TO_THE_HOST = {
    *("ASSIGN_VARIABLE", "CALL_ONCE", "IF", "READ_VARIABLE", "STABLEHLO_COMPOSITE"),
    *("VAR_HANDLE", "WHILE", "MULTINOMIAL", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM"),
    *("BUCKETIZE", "REDUCE_WINDOW"),
}
OPERATORS = sorted({case.operator for case in all_cases()})


@pytest.mark.parametrize("operator", OPERATORS)
def test_operator(operator):
    is_taken = False
    for case in (case for case in all_cases() if case.operator == operator):
        for seed in SEEDS:
            net, expected, is_beyond_litert = build_case(case, seed)
            # With "reference" listed, no node is left for being slow.
            interpreter = delegated(net, {"backends": "cpu,reference"})
            left, _ = left_and_all(interpreter)
            is_taken |= operator not in left
            if not (left and is_beyond_litert):
                outputs = [y for _ in range(net.runs) for y in invoke(interpreter, net.feeds)]
                assert_case_gives(case, net, outputs, expected)
    assert is_taken == (operator not in LEFT_TO_THE_HOST)
