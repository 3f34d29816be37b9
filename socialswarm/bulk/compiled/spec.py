"""What tells one kernel from another."""

import dataclasses
from typing import Any, NamedTuple

import numba

from ...swarm import Rule
from ...swarm.boundaries import Boundary
from ...swarm.search_space import SearchSpace
from .layout import SHORT
from .objectives import objective_spec


class Spec(NamedTuple):
    """All that is fixed at compile time."""

    rule: Any  # the class
    settings: tuple[tuple[str, Any], ...]  # the rule's, by name and Numba type
    weighting: str
    limited: bool  # whether there is a Vmax
    bounded: bool
    boundary: Boundary | None
    objective: Any  # from `objective_spec`
    d: int

    @property
    def width(self) -> int:
        multiple = 1 if self.d < 3 else 8 if self.d <= SHORT else 4
        return -(-self.d // multiple) * multiple


def numeric_settings(rule: Rule) -> dict[str, Any]:
    """The settings that a rule's formulas can read as `self`."""
    values = ((field.name, getattr(rule, field.name)) for field in dataclasses.fields(rule))
    return {name: value for name, value in values if not isinstance(value, str)}


def spec_of(space: SearchSpace) -> Spec:
    rule = space.rule
    return Spec(
        rule=type(rule),
        settings=tuple(
            (name, numba.typeof(value)) for name, value in numeric_settings(rule).items()
        ),
        weighting=rule.weighting,
        limited=space.vmax is not None,
        bounded=space.bounded,
        boundary=space.boundary,
        objective=objective_spec(space.problem),
        d=space.d,
    )
