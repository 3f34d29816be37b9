"""Clerc and Kennedy's constriction."""

from dataclasses import dataclass

from ... import checks
from ...arithmetic import Real
from .base import Draws, Rule


@dataclass(frozen=True)
class Constriction(Rule):
    """The standard particle swarm: v ← χ (v + U(0, φ)(p - x) + U(0, φ)(g - x)).

    Parameters
    ----------
    chi : float
        The constriction coefficient χ, which damps the velocity.
    phi : float
        The greatest acceleration φ toward each of the two bests.

    References
    ----------
    Clerc and Kennedy's Type 1″, as used in Kennedy and Mendes (2002), "Population structure and
    particle swarm performance".

    Examples
    --------
    >>> Constriction(chi=0.5, phi=2).velocity(x=1, v=2, p=5, g=-3, r=(0.75, 0.25), t=1)
    3.0
    """

    chi: float = 0.729844
    phi: float = 2.05

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.positive("chi", self.chi)
        checks.number("phi", self.phi, 0)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Accelerate toward both bests, and constrict."""
        return self.chi * (v + self.phi * (r[0] * (p - x) + r[1] * (g - x)))
