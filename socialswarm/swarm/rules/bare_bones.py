"""Kennedy's bare bones swarm."""

from dataclasses import dataclass

import numpy as np

from ...arithmetic import Real, normal
from .base import Draws, Rule


@dataclass(frozen=True)
class BareBones(Rule):
    """A swarm with no velocity and no settings: x ← N((p + g) / 2, |p - g|).

    References
    ----------
    Kennedy (2003), "Bare bones particle swarms".

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(20), BareBones())
    >>> ss.run(swarm, ss.problems.sphere(5), 200, seed=1).success
    True
    """

    def position(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Draw a point around the middle of the two bests."""
        return 0.5 * (p + g) + np.abs(p - g) * normal(r[0], r[1])
