"""Kennedy and Eberhart's binary swarm."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from ... import checks
from ...arithmetic import Real, clamp, logistic_beats, select
from ...problems import Problem
from .base import Draws, Rule


@dataclass(frozen=True)
class Binary(Rule):
    """A swarm on bit strings, in which a velocity sets a bit's chance of being 1.

    v ← v + U(0, φ)(p - x) + U(0, φ)(g - x), held to ±Vmax. The chance is 1 / (1 + e⁻ᵛ).

    Parameters
    ----------
    phi : float
        The greatest acceleration toward each of the two bests.
    vmax : float, optional
        The limit on velocity. It sets how often a settled bit still flips. By default it is 4 up
        to 100 bits and 4 + ln(L / 100) for a length L above that, so that a settled string flips
        about two bits a step at any length. The paper's printed 2 cannot settle 100 bits.

    References
    ----------
    Kennedy and Spears (1998), "Matching algorithms to problems".

    Examples
    --------
    >>> import socialswarm as ss
    >>> Binary().for_problem(ss.problems.peaks(400, 1, seed=1))
    Binary(phi=2.0, vmax=5.386)
    """

    phi: float = 2.0
    vmax: Any = None

    draws = 3
    binary = True

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("phi", self.phi, 0)
        if self.vmax is not None:
            vars(self)["vmax"] = checks.number("vmax", checks.positive("vmax", self.vmax), 0, 700)

    def for_problem(self, problem: Problem) -> Self:
        """Fill in Vmax for the problem's length."""
        if self.vmax is not None:
            return self
        # Rounded, so that it is the same number on every machine.
        return replace(self, vmax=round(4 + max(0.0, math.log(problem.dimensions / 100)), 3))

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Accelerate toward both bests, up to Vmax."""
        return clamp(v + self.phi * (r[0] * (p - x) + r[1] * (g - x)), -self.vmax, self.vmax)

    def position(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Draw the bit."""
        return select(logistic_beats(v, r[2]), 1.0, 0.0)
