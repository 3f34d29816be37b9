"""A swarm on a problem: where its particles start, and what limits them."""

from functools import cached_property
from typing import Any

import numpy as np

from .. import checks, draws
from ..arithmetic import Real, clamp
from ..problems.problem import FAR, Problem
from .boundaries import BOUNDARIES, clip, inside, restrained
from .rules import Rule, VectorRule
from .swarm import Swarm
from .validation import vmax_share

RUNAWAY = 1e6  # a speed of this many initial ranges a step counts as divergence


class SearchSpace:
    """What every engine needs to know of a swarm's settings on one problem."""

    def __init__(self, swarm: Swarm, problem: Problem) -> None:
        self.swarm, self.problem, self.binary = swarm, problem, swarm.rule.binary
        self.rules = tuple(rule.for_problem(problem) for rule in swarm.rules)
        self.n, self.d = swarm.size, problem.dimensions
        checks.fits(f"{self.n:,} particles in {self.d:,} dimensions", 96.0 * self.n * self.d)
        self.width = problem.start[1] - problem.start[0]
        self.bounded = problem.bounds is not None
        walls = problem.bounds.T if self.bounded else np.repeat([[-FAR], [FAR]], self.d, axis=1)
        self.low, self.high = walls[0].copy(), walls[1].copy()
        self.boundary = BOUNDARIES[swarm.boundary] if self.bounded else None
        share = vmax_share(swarm.vmax)
        self.vmax: Any = swarm.vmax if share is None else share * self.width
        self._tiled: tuple[np.ndarray, ...] = (np.empty(0),)

    def start(self, seeds: Any, roles: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Give the first positions and velocities, each of shape (seeds, n, d).

        `roles` has each trial's `Swarm.role`, where they differ.
        """
        keys = draws.key(draws.counter(seeds)[:, None], "start", 0, np.arange(self.n))
        r1, r2 = draws.uniforms(keys, self.d, 2)
        (low, high), how = self.problem.start, self.swarm.initial_velocity
        x = np.rint(r1) if self.binary else np.minimum(low + r1 * self.width, high)
        self.problem.put_x0(x)
        if how == "uniform":
            v = (r2 - 0.5) * self.width
        elif how == "bounds" and self.bounded:
            v = self.low + r2 * (self.high - self.low) - x
        else:
            v = (low + r2 * self.width - x) / (1 if how == "bounds" else 2)
        moving = np.array([rule.has_velocity and how != "zero" for rule in self.rules])
        moving = moving[self.swarm.role if roles is None else roles]
        return x, np.where(moving[..., None], self.limit(v), 0.0)

    def fly(self, rule: Rule, x: Real, v: Real, p: Real, g: Real, r: Any, t: int) -> Any:
        """Give the position and velocity after a coordinate-wise move, before any wall."""
        v = self.limit(rule.velocity(x, v, p, g, r, t))
        return rule.position(x, v, p, g, r, t), v

    def restrain(self, start: np.ndarray, x: Real, v: Real) -> tuple[Real, Real]:
        """Hold any other move from `start` to Vmax."""
        return (x, v) if self.vmax is None else restrained(start, x, v, self.vmax)

    def limit(self, v: Real) -> Real:
        """`v` held to Vmax."""
        return v if self.vmax is None else clamp(v, -self.vmax, self.vmax)

    def confine(self, x: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply the boundary, if it is one that brings particles back."""
        if self.boundary is None:
            return x, v
        low, high = (self.low, self.high) if x.ndim == 1 else self._walls(x.shape)
        within = inside(x, low, high)
        if np.count_nonzero(within) < x.size:
            (out,), x, v = (~within).ravel().nonzero(), x.copy(), v.copy()
            flat_x, flat_v, low, high = x.ravel(), v.ravel(), low.ravel(), high.ravel()
            for j in out.tolist() if len(out) < 4 else [out]:  # a few are quicker one by one
                flat_x[j], flat_v[j] = self.boundary(flat_x[j], flat_v[j], low[j], high[j])
        return x, v

    def allows(self, x: np.ndarray) -> bool:
        """Whether the objective may see all of these points."""
        if not self.bounded:
            return np.maximum.reduce(np.abs(x), axis=None) <= FAR
        return np.count_nonzero(inside(x, *self._walls(x.shape))) == x.size

    def outside(self, x: np.ndarray) -> list[int]:
        """Give the rows of `x` that have left the bounds."""
        if not self.bounded:
            return []
        return np.flatnonzero(~inside(x, *self._walls(x.shape)).all(axis=1)).tolist()

    def _walls(self, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
        """The bounds in full, since broadcasting along short rows is slow."""
        walls = self._tiled
        if walls[0].shape != shape:
            walls = self._tiled = tuple(
                np.broadcast_to(a, shape).copy() for a in (self.low, self.high)
            )
        return walls

    def diverged(self, x: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Whether each of the (trials, n, d) swarms has exploded."""
        limit = RUNAWAY * self.width.max()
        held = (np.abs(v).max(axis=(1, 2)) <= limit) & (np.abs(x).max(axis=(1, 2)) <= FAR)
        if self.boundary is not clip or self.vmax is not None:
            return ~held
        at_wall = ((x == self.low) | (x == self.high)) & (self.low < self.high)
        pinned = at_wall.sum(axis=(1, 2)) > self.n * np.sum(self.low < self.high) / 4
        return ~held | (pinned & (pinned.any() and self._explodes))

    @cached_property
    def _explodes(self) -> bool:
        """Whether a rule's explosion is what pins particles to the walls."""
        return any(_explodes(rule) for rule in self.rules if not isinstance(rule, VectorRule))


def _explodes(rule: Rule) -> bool:
    """Whether the rule, late in a run and without walls, flings particles ever farther."""
    x, v, best, t = np.ones(255), np.zeros(255), np.zeros(255), 10**9
    for r in zip(*draws.uniforms(draws.key(0, np.arange(200)), 255, 4), strict=True):
        g = x + rule.pull(x, best, r[3]) if rule.hears_all else best
        v = rule.velocity(x, v, best, g, r[: rule.draws], t)
        x = rule.position(x, v, best, g, r[: rule.draws], t)
    return not np.median(np.abs(x)) <= RUNAWAY


def spatial_diversity(x: np.ndarray) -> np.ndarray:
    """The mean distance of the particles, (..., n, d), from their centroid."""
    x = np.ascontiguousarray(x)
    away = x - x.sum(axis=-2, keepdims=True) / x.shape[-2]
    return np.sqrt((away * away).sum(axis=-1)).sum(axis=-1) / x.shape[-2]
