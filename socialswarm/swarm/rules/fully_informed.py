"""Mendes, Kennedy and Neves's fully informed swarm."""

from dataclasses import dataclass

from ... import checks
from ...arithmetic import Real
from .base import WEIGHTINGS, Draws, Rule


@dataclass(frozen=True)
class FullyInformed(Rule):
    """Every neighbor k pulls: v ← χ (v + Σ wₖ U(0, 2φ)(pₖ - x) / Σ wₖ).

    Parameters
    ----------
    chi, phi : float
        As in `Constriction`. The total acceleration is 2φ = 4.1 in both.
    weights : {"equal", "edge", "fitness"}
        Whether wₖ is 1, the edge's weight, or greater for a better neighbor.

    References
    ----------
    Mendes, Kennedy and Neves (2004), "The fully informed particle swarm: simpler, maybe better".

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.von_neumann(20), FullyInformed(), include_self=False)
    >>> ss.run(swarm, ss.problems.sphere(10), 300, seed=1).success
    True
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
        checks.choice("weights", self.weights, WEIGHTINGS)

    def pull(self, x: Real, q: Real, r: Real) -> Real:
        """Accelerate toward one neighbor's best."""
        return 2.0 * self.phi * r * (q - x)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Add the mean pull, and constrict."""
        return self.chi * (v + (g - x))
