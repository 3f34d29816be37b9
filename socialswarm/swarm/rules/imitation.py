"""Social learning: copy a better neighbor, or else try one bit."""

from dataclasses import dataclass

import numpy as np

from ... import checks
from ...arithmetic import Real, formula, select
from .base import Draws
from .vector import Heard, Me, Moved, VectorRule


@dataclass(frozen=True)
class Imitation(VectorRule):
    """Copy a better neighbor's bit string, or else try one bit of your own.

    A particle picks a string that it heard from others. If that is strictly better than its own,
    it tries it. Otherwise it tries its own with one bit flipped. It keeps what it tried if that
    is strictly better.

    Parameters
    ----------
    choose : {"best", "common"}
        Pick the best string heard, or the most common one. "common" picks nothing where no string
        is heard twice, and breaks other ties at random.
    rate : float
        The chance that a particle looks at the others in a step.

    References
    ----------
    Lazer and Friedman (2007), "The network structure of exploration and exploitation".
    Barkoczi and Galesic (2016), "Social learning strategies modify the effect of network structure
    on group performance".

    Examples
    --------
    >>> import socialswarm as ss
    >>> group = ss.Swarm(ss.topologies.gbest(30), Imitation("common"), attention=3)
    >>> ss.run(group, ss.problems.peaks(12, 3, seed=1), 100, seed=1).best_value
    1.0
    """

    choose: str = "best"
    rate: float = 1.0

    draws = 0
    particle_draws = 3  # whether to look, which bit to flip, and which of equally common strings
    binary = True
    has_velocity = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("choose", self.choose, ("best", "common"))
        checks.number("rate", self.rate, 0, 1)

    @property
    def hears_all(self) -> bool:  # type: ignore[override]
        """Whether it needs more than the best string."""
        return self.choose == "common"

    def move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Try a copy, or one flipped bit."""
        k = heard.best
        if u[0] < self.rate and k >= 0 and heard.costs[k] < me.cost:
            if self.hears_all:
                k = -1 if _in_majority(me, heard) else _most_common(heard, me.place, u[2])
            if k >= 0 and heard.costs[k] < me.cost:
                return heard.positions[k], me.v, k
        return _flipped(me, u[1]), me.v, -1

    def move_all(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Do the same for many particles."""
        k, (rows, d) = heard.best, me.p.shape
        if self.hears_all:
            strings, others = heard.positions, (heard.owners >= 0) & (heard.owners != me.place)
            same = strings @ strings.mT + (1 - strings) @ (1 - strings).mT == d
            counts = (same & others[:, None]).sum(axis=2) * others
            tied = (counts == counts.max(axis=1, keepdims=True)) & (counts > 1)
            passed = tied.cumsum(axis=1) > np.floor(u[2] * tied.sum(axis=1, keepdims=True))
            k = np.where(passed[:, -1:], passed.argmax(axis=1, keepdims=True), -1)
        picked = np.arange(rows), k[:, 0]
        copies = (u[0] < self.rate) & (k >= 0) & (heard.costs[picked][:, None] < me.cost)
        return (
            np.where(copies, heard.positions[picked], _flipped(me, u[1])),
            me.v,
            np.where(copies, k, -1),
        )


@formula
def _flipped(me: Me, u: Real) -> Real:
    """Its own string with the bit flipped that the draw `u` picks."""
    return select(me.coordinates == np.floor(u * len(me.coordinates)), 1.0 - me.p, me.p)


@formula
def _in_majority(me: Me, heard: Heard) -> bool:
    """Whether most others hold its string, and none of them at a better value. A quick way out."""
    lead, outdone = 0, False
    for k in range(len(heard.costs)):
        same = (heard.positions[k] == me.p).all()
        lead += (heard.owners[k] != me.place) * (2 * same - 1)
        outdone |= same & (heard.costs[k] < me.cost)
    return lead > 0 and not outdone


@formula
def _most_common(heard: Heard, own: int, u: float) -> int:
    """One of the holders of the most common strings among others', by the draw `u`; or -1."""
    m, most, tied = len(heard.costs), 0, 0
    tallies = np.zeros(2 * m, np.int64)  # each string's count at its first holder; that holder
    for k in range(m):
        first = k
        if heard.owners[k] != own:
            for other in range(k):
                if tallies[other] and (heard.positions[k] == heard.positions[other]).all():
                    first = other
                    break
            tallies[first] += 1
        tallies[m + k], most = first, max(most, tallies[first])
    if most < 2:
        return -1
    for k in range(m):
        tied += tallies[tallies[m + k]] == most
    left = int(u * tied)
    for k in range(m):
        left -= tallies[tallies[m + k]] == most
        if left < 0:
            break
    return k
