"""What tells one kernel from another."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...swarm import AdaptiveRandom, Rule, VectorRule
from ...swarm.boundaries import Boundary
from ...swarm.search_space import SearchSpace
from ..base import purposes
from .layout import SHORT
from .objectives import objective_spec
from .rule_code import NotCompilable, attributes_read, frozen


@dataclass(frozen=True)
class RuleSpec:
    """What is compiled in of a rule. Rules that differ only in their numbers share one."""

    code: Hashable  # the fingerprints of `methods`
    settings: tuple[tuple[str, Any], ...]  # what they read of self: a kind of number, or a constant
    draws: int
    hears_all: bool
    weighting: str | None
    particle_draws: int | None  # None for a coordinate-wise rule
    memory: np.dtype | None
    built_in: bool
    methods: dict[str, Any] = field(compare=False, repr=False)

    @classmethod
    def of(cls, rule: Rule, d: int) -> "RuleSpec":
        vector = rule if isinstance(rule, VectorRule) else None
        names = ("move",) if vector else ("velocity", "position", "pull")
        code, methods = zip(*(frozen(getattr(type(rule), name)) for name in names), strict=True)
        read = sorted(set().union(*map(attributes_read, methods)))
        return cls(
            code=code,
            settings=tuple((name, _kind(name, getattr(rule, name))) for name in read),
            draws=rule.draws,
            hears_all=rule.hears_all,
            weighting=rule.weighting,
            particle_draws=vector and vector.particle_draws,  # type: ignore[arg-type]
            memory=vector and vector.first_state(d).dtype,  # type: ignore[arg-type]
            built_in=rule.built_in,
            methods=dict(zip(names, methods, strict=True)),
        )

    def numbers(self, rule: Rule) -> list[float]:
        """Give the settings that are not compiled in."""
        return [getattr(rule, name) for name, kind in self.settings if isinstance(kind, type)]


class Spec(NamedTuple):
    """All that is fixed at compile time. A setting at its default leaves no code behind."""

    rules: tuple[RuleSpec, ...]  # distinct
    effects: tuple[str, ...]  # of links
    attentive: bool
    keeps_offers: bool
    redraws: bool  # the kernel draws the links of `AdaptiveRandom` itself
    purposes: tuple[str, ...]
    binary: bool
    limited: bool  # whether there is a Vmax
    bounded: bool
    boundary: Boundary | None
    objective: Any  # from `objective_spec`; None if Python evaluates the points
    d: int

    @classmethod
    def of(cls, space: SearchSpace, tracing: bool) -> "Spec":
        swarm = space.swarm
        lists = any(rule.hears_all for rule in swarm.rules)
        redraws = isinstance(swarm.rewire, AdaptiveRandom) and not (
            tracing or swarm.events or swarm.effects or swarm.attention or lists
        )
        return cls(
            rules=tuple(dict.fromkeys(RuleSpec.of(rule, space.d) for rule in space.rules)),
            effects=tuple(swarm.effects),
            attentive=swarm.attention is not None,
            keeps_offers=swarm.keeps_offers,
            redraws=redraws,
            purposes=purposes(swarm),
            binary=space.binary,
            limited=space.vmax is not None,
            bounded=space.bounded,
            boundary=space.boundary,
            objective=objective_spec(space.problem),
            d=space.d,
        )

    @property
    def width(self) -> int:
        """The length of a padded row."""
        multiple = 1 if self.d < 3 else 8 if self.d <= SHORT else 4
        return -(-self.d // multiple) * multiple

    @property
    def announces(self) -> bool:
        """Whether a new best can be passed to its listeners, so that they need not look for it."""
        return not (self.attentive or self.keeps_offers or self.redraws)

    @property
    def built_in(self) -> bool:
        """Whether all the code is ours, so that the kernel may be cached on disk."""
        ours = self.objective is None or self.objective.built_in
        return ours and all(rule.built_in for rule in self.rules)


def _kind(name: str, value: Any) -> Any:
    if name.startswith("_"):
        raise NotCompilable(f"it reads self.{name}; give that a name without the underscore")
    if isinstance(value, str | None):
        return value
    for kind, types in ((bool, bool | np.bool_), (int, int | np.integer), (float, float)):
        if isinstance(value, types) and (kind is not int or abs(value) <= 2**53):
            return kind
    raise NotCompilable(f"it reads self.{name}, which is no number, text or None")
