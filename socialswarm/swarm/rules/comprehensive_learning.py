"""Liang, Qin, Suganthan and Baskar's comprehensive learning swarm."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import checks
from ...arithmetic import Real, exp, formula, select
from .base import Draws
from .inertia import scheduled
from .vector import Heard, Me, Moved, VectorRule

OWN = -1  # as an exemplar, or as a place among the bests heard


@dataclass(frozen=True)
class ComprehensiveLearning(VectorRule):
    """Each coordinate follows an exemplar of its own: vⱼ ← w vⱼ + U(0, c)(exemplar's pⱼ - xⱼ).

    A coordinate's exemplar is the particle itself or, by chance, the better of two that it hears,
    drawn at random. That chance rises from 0.05 for the first particle to 0.5 for the last, and
    at least one coordinate gets such a draw. A particle chooses again after `gap` steps in a row
    without a new best. While it cannot hear an exemplar, it follows its own best there.

    In a trace each best has the share of the coordinates that followed it.

    Parameters
    ----------
    w, final : float
        The inertia falls linearly from `w` to `final`, and then stays.
    over : int
        The number of steps that this takes.
    c : float
        The greatest acceleration.
    gap : int
        The refreshing gap.

    References
    ----------
    Liang, Qin, Suganthan and Baskar (2006), "Comprehensive learning particle swarm optimizer for
    global optimization of multimodal functions".

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(10), ComprehensiveLearning(over=500))
    >>> ss.run(swarm, ss.problems.sphere(2), 500, seed=1).success
    True
    """

    w: float = 0.9
    final: float = 0.4
    over: int = 1000
    c: float = 1.49445
    gap: int = 7

    draws = 4  # the acceleration, whether to learn from another, and the two to choose between
    particle_draws = 1  # which coordinate learns from another if none would

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("c", self.c, 0)
        vars(self).update(over=checks.whole("over", self.over), gap=checks.whole("gap", self.gap))

    def state(self, d: int) -> dict[str, Any]:
        """Name each coordinate's exemplar, and the step in which they were chosen."""
        return {"exemplars": np.full(d, OWN), "chosen": 0}

    def move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Choose exemplars if it is time to, and accelerate toward them."""
        state, d, m = me.state, len(me.x), len(heard.owners)
        if m > 0 and _is_due(state.chosen, me.found, self.gap, t):
            a, b = (r[2] * m).astype(np.int64), (r[3] * m).astype(np.int64)
            winners = select(heard.costs[a] < heard.costs[b], heard.owners[a], heard.owners[b])
            learns = r[1] < _learning_chance(me)
            learns[int(u[0] * d)] |= not learns.any()
            state.exemplars[:], state.chosen = select(learns, winners, OWN), t
        places = np.full(me.size + 1, OWN)  # of each particle in `heard`; the last is for OWN
        places[heard.owners] = np.arange(m)
        used, target = places[state.exemplars], me.p.copy()
        for j in range(d):
            if used[j] != OWN:
                target[j] = heard.positions[used[j], j]
        v = scheduled(self.w, self.final, self.over, t) * me.v + self.c * r[0] * (target - me.x)
        return me.x + v, v, used

    def move_all(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Do the same for many particles."""
        state, m = me.state, (heard.owners >= 0).sum(axis=1, keepdims=True)
        i, j = np.indices(me.x.shape, sparse=True)
        due = ((m > 0) & _is_due(state.chosen[:, None], me.found, self.gap, t))[:, 0]
        a, b = ((i, (draws * m).astype(np.int64)) for draws in r[2:])
        winners = np.where(heard.costs[a] < heard.costs[b], heard.owners[a], heard.owners[b])
        learns = r[1] < _learning_chance(me)
        learns |= (j == np.floor(u[0] * j.size)) & ~learns.any(axis=1, keepdims=True)
        state.exemplars[due], state.chosen[due] = np.where(learns, winners, OWN)[due], t
        matches = (state.exemplars[..., None] == heard.owners[:, None]) & (heard.owners >= 0)[
            :, None
        ]
        used = np.where(matches.any(axis=2), matches.argmax(axis=2), OWN)
        target = np.where(used == OWN, me.p, heard.positions[i, used, j])
        v = scheduled(self.w, self.final, self.over, t) * me.v + self.c * r[0] * (target - me.x)
        return me.x + v, v, used


@formula
def _is_due(chosen: Any, found: Any, gap: int, t: int) -> Any:
    """Whether it has no exemplars yet, or has followed them for `gap` steps without a new best."""
    return (chosen == 0) | ((t - chosen >= gap) & (t - found > gap))


@formula
def _learning_chance(me: Me) -> Real:
    return 0.05 + 0.45 * (exp(10.0 * me.place / max(me.size - 1, 1)) - 1.0) / (exp(10.0) - 1.0)
