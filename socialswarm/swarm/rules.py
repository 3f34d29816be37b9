"""How a particle moves. Each rule is written once and runs in all three engines."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np

from .. import checks
from ..arithmetic import Real, clamp, formula, logistic_beats, normal, select

Draws: TypeAlias = Sequence[Real]


@dataclass(frozen=True)
class Rule:
    """A move in two parts: a new velocity, then a new position.

    A subclass is a frozen dataclass whose fields are its settings. Its methods work coordinate by
    coordinate, on floats and arrays alike, and leave their arguments as they are:

    - x, v, p: the particle's position, velocity and personal best
    - g: its informant's best; for a rule that hears all, x plus the weighted mean `pull`
    - r: `draws` uniforms in (0, 1), at most 4
    - t: the iteration, from 1
    """

    draws: ClassVar[int] = 2
    binary: ClassVar[bool] = False  # positions are bits
    hears_all: ClassVar[bool] = False  # every neighbor pulls, not only the best

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.type in (float, "float") or isinstance(value, float):
                vars(self)[field.name] = checks.number(field.name, value)
            elif isinstance(value, np.generic):
                vars(self)[field.name] = value.item()

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """The new velocity. A rule that has none leaves this out."""
        return v

    def position(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """The new position, given the new velocity."""
        return x + v

    def pull(self, x: Real, q: Real, r: Real) -> Real:
        """The pull of one neighbor's best `q`, with a uniform `r` drawn on that edge."""
        return q - x

    @property
    def has_velocity(self) -> bool:
        return type(self).velocity is not Rule.velocity

    @property
    def weighting(self) -> str:
        """How the pulls of a rule that hears all are weighted: its `weights` setting, if any."""
        return getattr(self, "weights", "equal")

    @property
    def built_in(self) -> bool:
        return type(self).__module__ == __name__

    def settings(self) -> dict[str, Any]:
        """Every setting, as plain data."""
        return {"name": type(self).__name__, **dataclasses.asdict(self)}


@dataclass(frozen=True)
class Constriction(Rule):
    """v ← χ (v + U(0, φ)(p - x) + U(0, φ)(g - x)). Clerc and Kennedy's Type 1″; φ is per term."""

    chi: float = 0.729844
    phi: float = 2.05

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.positive("chi", self.chi)
        checks.number("phi", self.phi, 0)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        return self.chi * (v + self.phi * (r[0] * (p - x) + r[1] * (g - x)))


@dataclass(frozen=True)
class Inertia(Rule):
    """v ← w v + U(0, c₁)(p - x) + U(0, c₂)(g - x). Shi and Eberhart (1998).

    Given `final` and `over`, w moves linearly to `final` over that many iterations, then stays.
    """

    w: float = 0.729844
    c1: float = 1.49618
    c2: float = 1.49618
    final: float | None = None
    over: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("c1", self.c1, 0)
        checks.number("c2", self.c2, 0)
        if (self.final is None) != (self.over is None):
            raise ValueError(
                "a scheduled inertia needs both final and over; "
                f"got final={self.final!r}, over={self.over!r}"
            )
        if self.over is not None:
            vars(self)["final"] = checks.number("final", self.final)
            vars(self)["over"] = checks.whole("over", self.over)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        w = _scheduled(self.w, self.final, self.over, t)
        return w * v + self.c1 * r[0] * (p - x) + self.c2 * r[1] * (g - x)


@formula
def _scheduled(start: float, final: Any, over: Any, t: int) -> float:
    if final is None:
        return start
    return start + (final - start) * (min(t - 1, over) / over)


@dataclass(frozen=True)
class FullyInformed(Rule):
    """v ← χ (v + Σ wₖ U(0, 2φ)(pₖ - x) / Σ wₖ) over all neighbors k.

    After Mendes, Kennedy and Neves (2004). χ and φ mean what they do in `Constriction`: the total
    acceleration is 2φ = 4.1. `weights` is "equal", "edge" or "fitness".
    """

    chi: float = 0.729844
    phi: float = 2.05
    weights: str = "equal"

    draws = 0
    hears_all = True

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.positive("chi", self.chi)
        checks.number("phi", self.phi, 0)
        checks.choice("weights", self.weights, ("equal", "edge", "fitness"))

    def pull(self, x: Real, q: Real, r: Real) -> Real:
        return 2.0 * self.phi * r * (q - x)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        return self.chi * (v + (g - x))


@dataclass(frozen=True)
class BareBones(Rule):
    """x ← N((p + g) / 2, |p - g|), with no velocity. Kennedy (2003)."""

    def position(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        return 0.5 * (p + g) + np.abs(p - g) * normal(r[0], r[1])


@dataclass(frozen=True)
class Binary(Rule):
    """v ← v + U(0, φ)(p - x) + U(0, φ)(g - x) within ±Vmax; a bit is 1 with chance 1 / (1 + e⁻ᵛ).

    As in Kennedy and Spears (1998), whose printed Vmax of 2 cannot settle 100 bits.
    """

    phi: float = 2.0
    vmax: float = 4.0

    draws = 3
    binary = True

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("phi", self.phi, 0)
        checks.number("vmax", checks.positive("vmax", self.vmax), 0, 700)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        return clamp(v + self.phi * (r[0] * (p - x) + r[1] * (g - x)), -self.vmax, self.vmax)

    def position(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        return select(logistic_beats(v, r[2]), 1.0, 0.0)


RULES: dict[str, type[Rule]] = {
    rule.__name__: rule for rule in (Constriction, Inertia, FullyInformed, BareBones, Binary)
}
