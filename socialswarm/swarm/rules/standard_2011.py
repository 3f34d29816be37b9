"""The move of Standard PSO 2011."""

from dataclasses import dataclass

from ... import checks
from ...arithmetic import norm, normal, select
from .base import Draws
from .standard_2007 import C, W
from .vector import Heard, Me, Moved, VectorRule


@dataclass(frozen=True)
class Standard2011(VectorRule):
    """The move of Standard PSO 2011, which does not depend on the axes: v ← w v + x′ - x.

    The point x′ lies in the ball around G = x + c (p + g - 2x) / 3 that reaches to x. Its
    direction and its distance from G are both uniform. For a particle that is its own best
    informant, G = x + c (p - x) / 2.

    Parameters
    ----------
    w : float
        The inertia.
    c : float
        How far G lies toward the bests.

    References
    ----------
    Clerc (2012), "Standard particle swarm optimisation: from 2006 to 2011".

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(20), Standard2011())
    >>> ss.run(swarm, ss.problems.sphere(5), 200, seed=1).success
    True
    """

    w: float = W
    c: float = C

    particle_draws = 1
    hears_all = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("c", self.c, 0)

    def move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Accelerate toward a random point around the center of gravity, G."""
        # Where g is p, a quarter of the two pulls is half of one.
        to_center = self.c / select(me.own_informant, 4.0, 3.0) * ((me.p - me.x) + (me.g - me.x))
        direction = normal(r[0], r[1])
        v = self.w * me.v + to_center + u[0] * norm(to_center) / norm(direction) * direction
        return me.x + v, v, heard.best

    move_all = move
