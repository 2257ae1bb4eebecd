"""Limits: what a model may ask of the machine."""

from dataclasses import asdict, dataclass

from pinnace._errors import InvalidArgumentError, checked
from pinnace._types import integer


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Past one of these, a call raises LimitExceededError. None stands for the default.

    Attributes:
        memory: The bytes of tensors and packed weights in a model, its programs and their runners.
        rank: The dimensions of a tensor, up to 8.
        nodes: The nodes of a model as it is imported.
        nesting: The levels of If and While within each other, up to 32.
        folding_work: The work of constant folding in a compile. The rest is left to each run.
        node_work: The multiply-adds or comparisons of one node.
        loop_iterations: The iterations of all the loops of one run.
    """

    memory: int | None = None
    rank: int | None = None
    nodes: int | None = None
    nesting: int | None = None
    folding_work: int | None = None
    node_work: int | None = None
    loop_iterations: int | None = None

    def __post_init__(self) -> None:
        plain_limits(self)


def plain_limits(limits: Limits | None) -> dict[str, int]:
    """Those that are set, by name."""
    given = {} if limits is None else asdict(checked("the limits", limits, Limits))
    plain = {
        name: integer(f"the limit on {name}", value)
        for name, value in given.items()
        if value is not None
    }
    for name, value in plain.items():
        if value < 0:
            raise InvalidArgumentError(f"the limit on {name} is {value}, and cannot be negative")
    return plain
