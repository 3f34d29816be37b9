"""The move of Standard PSO 2007."""

from dataclasses import dataclass

from ... import checks
from ...arithmetic import select
from .base import Draws
from .vector import Heard, Me, Moved, VectorRule

W, C = 0.7213475204444817, 1.1931471805599454  # 1 / (2 ln 2), and ½ + ln 2


@dataclass(frozen=True)
class Standard2007(VectorRule):
    """The move of Standard PSO 2007: v ← w v + U(0, c)(p - x) + U(0, c)(g - x).

    Unlike `Inertia`, it drops the last term for a particle that is its own best informant.

    Parameters
    ----------
    w : float
        The inertia.
    c : float
        The greatest acceleration toward each of the two bests.

    References
    ----------
    Clerc and others (2007), the C program "Standard PSO 2007".

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(20), Standard2007())
    >>> ss.run(swarm, ss.problems.sphere(5), 200, seed=1).success
    True
    """

    w: float = W
    c: float = C

    hears_all = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("c", self.c, 0)

    def move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Accelerate toward its own best, and toward another's if that is better."""
        social = select(me.own_informant, 0.0, self.c)
        v = self.w * me.v + self.c * r[0] * (me.p - me.x) + social * r[1] * (me.g - me.x)
        return me.x + v, v, heard.best

    move_all = move
