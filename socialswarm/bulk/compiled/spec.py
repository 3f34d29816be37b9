"""What tells one kernel from another."""

import dataclasses
from typing import Any, NamedTuple

import numba

from ...arithmetic import formula
from ...problems.built_in import BuiltIn
from ...swarm import Rule
from ...swarm.boundaries import Boundary
from ...swarm.search_space import SearchSpace

SHORT = 16


class Spec(NamedTuple):
    """All that is fixed at compile time."""

    rule: Any  # the class
    settings: tuple[tuple[str, Any], ...]  # the rule's, by name and Numba type
    weighting: str
    limited: bool  # whether there is a Vmax
    bounded: bool
    boundary: Boundary | None
    objective: Any  # a built-in formula, or the user's Numba function
    rows: int  # of a built-in's data
    d: int

    @property
    def width(self) -> int:
        multiple = 1 if self.d < 3 else 8 if self.d <= SHORT else 4
        return -(-self.d // multiple) * multiple


@formula
def span(row: Any, width: int) -> int:
    """The width, hidden from LLVM where it is short: it would unroll the loop, not vectorize it."""
    return len(row) & -8 if 2 < width <= SHORT else width


def numeric_settings(rule: Rule) -> dict[str, Any]:
    """The settings that a rule's formulas can read as `self`."""
    values = ((field.name, getattr(rule, field.name)) for field in dataclasses.fields(rule))
    return {name: value for name, value in values if not isinstance(value, str)}


def spec_of(space: SearchSpace) -> Spec:
    function, rule = space.problem.function, space.rule
    return Spec(
        rule=type(rule),
        settings=tuple(
            (name, numba.typeof(value)) for name, value in numeric_settings(rule).items()
        ),
        weighting=rule.weighting,
        limited=space.vmax is not None,
        bounded=space.bounded,
        boundary=space.boundary,
        objective=function.formula if isinstance(function, BuiltIn) else function,
        rows=len(function.data) if isinstance(function, BuiltIn) else 0,
        d=space.d,
    )
