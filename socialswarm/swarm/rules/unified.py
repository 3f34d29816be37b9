"""Parsopoulos and Vrahatis's unified swarm."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ... import checks
from ...arithmetic import Real, formula, select
from .base import Draws
from .vector import Heard, Me, Moved, VectorRule


@dataclass(frozen=True)
class Unified(VectorRule):
    """A blend of a global and a local swarm: v ← u G + (1 - u) L.

    G is the velocity that `Constriction` gives toward the best of all that a particle hears. L is
    the same, with draws of its own, toward the best of those that it hears within `radius` places
    on the ring of particles. On a complete graph these are the gbest and lbest swarms.

    In a trace the two bests have the shares u and 1 - u, to a hundredth or better.

    Parameters
    ----------
    unification : float
        The factor u, from 0 for the local swarm to 1 for the global one.
    radius : int
        How many places on each side count as local.
    chi, phi : float
        As in `Constriction`.

    References
    ----------
    Parsopoulos and Vrahatis (2004), "UPSO: a unified particle swarm optimization scheme".

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.gbest(20), Unified(0.2))
    >>> ss.run(swarm, ss.problems.sphere(5), 200, seed=1).success
    True
    """

    unification: float = 0.5
    radius: int = 1
    chi: float = 0.729
    phi: float = 2.05

    draws = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("unification", self.unification, 0, 1)
        vars(self)["radius"] = checks.whole("radius", self.radius)
        checks.positive("chi", self.chi)
        checks.number("phi", self.phi, 0)

    @cached_property
    def votes(self) -> int:
        """How many times a move names a best, so that whole numbers give each its share."""
        return Fraction(self.unification).limit_denominator(100).denominator

    def move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Find the local best, and blend the two velocities."""
        k = -1
        for other in range(len(heard.owners)):
            near = _is_near(heard.owners[other], me, self.radius)
            if near and (k < 0 or heard.costs[other] < heard.costs[k]):
                k = other
        local = me.p if k < 0 else heard.positions[k]
        v = _velocity(me, local, r, self.unification, self.chi, self.phi)
        return me.x + v, v, _used(heard.best, k, self.unification, self.votes)

    def move_all(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Do the same for many particles."""
        near = _is_near(heard.owners, me, self.radius) & (heard.owners >= 0)
        k = np.where(near, heard.costs, np.inf).argmin(axis=1, keepdims=True)
        k[~near.any(axis=1)] = -1
        local = np.where(k < 0, me.p, heard.positions[np.arange(len(k)), k[:, 0]])
        v = _velocity(me, local, r, self.unification, self.chi, self.phi)
        return me.x + v, v, _used(heard.best, k, self.unification, self.votes)


@formula
def _is_near(owner: Any, me: Me, radius: int) -> Any:
    apart = np.abs(owner - me.place)
    return (apart <= radius) | (me.size - apart <= radius)


@formula
def _velocity(me: Me, local: Real, r: Draws, u: float, chi: float, phi: float) -> Real:
    return chi * (
        me.v
        + phi * u * (r[0] * (me.p - me.x) + r[1] * (me.g - me.x))
        + phi * (1.0 - u) * (r[2] * (me.p - me.x) + r[3] * (local - me.x))
    )


@formula
def _used(best: Any, local: Any, u: float, votes: int) -> Any:
    return select(np.arange(votes) + 0.5 < u * votes, best, local)
