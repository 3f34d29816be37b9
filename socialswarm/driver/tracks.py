"""Reads the particles' own bests during a batch: curves of the whole group, and where each ends."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import draws
from ..problems import Problem
from ..swarm.search_space import spatial_diversity
from .loop import BatchRun
from .noise import FOR_A_CURVE, fresh_cost


class Group(NamedTuple):
    """The particles of some trials. Arrays are (trials, n) or (trials, n, d)."""

    problem: Problem
    positions: np.ndarray
    bests: np.ndarray
    best_costs: np.ndarray
    active: np.ndarray  # false for a removed particle


def mean_value(group: Group) -> np.ndarray:
    """Give the mean value of the personal bests."""
    total = np.where(group.active, group.best_costs, 0.0).sum(axis=1)
    return group.problem.sign * total / group.active.sum(axis=1)


def distinct(group: Group) -> np.ndarray:
    """Count the different positions among the personal bests, by a 64-bit hash of each."""
    if group.problem.bits is None:
        words = (group.bests + 0.0).view(np.uint64)  # adding 0 makes -0 and 0 one number
    else:
        powers = np.arange(group.problem.bits)
        places = np.where(powers[:, None] // 48 == np.unique(powers // 48), 1.0, 0.0)
        words = (group.bests @ (places * 2.0 ** (powers[:, None] % 48))).astype(np.uint64)
    salted = words + draws.key(0, np.arange(words.shape[2]))
    hashes = np.sort(np.where(group.active, draws.mix(salted).sum(axis=2) | 1, 0), axis=1)
    return (hashes[:, 0] > 0) + (hashes[:, 1:] != hashes[:, :-1]).sum(axis=1)


def diversity(group: Group) -> np.ndarray:
    """Give the particles' mean distance from their centroid."""
    return spread(group.positions, group.active)


def spread(positions: np.ndarray, active: np.ndarray | None) -> np.ndarray:
    """Give the spatial diversity of each trial's active particles; by default, of all."""
    positions = positions.astype(float)
    found = spatial_diversity(positions)
    if active is not None:
        for k in np.flatnonzero(~active.all(axis=1)):
            found[k] = spatial_diversity(positions[k, active[k]])
    return found


TRACKS: dict[str, Callable[[Group], np.ndarray]] = {
    track.__name__: track for track in (mean_value, distinct, diversity)
}


def check_has_bests(algorithm: object) -> None:
    """Refuse an algorithm that has no particles, and so no personal bests."""
    if not hasattr(algorithm, "nodes"):
        raise ValueError(
            "track and particle_bests read the personal bests of a Swarm's particles; "
            f"got a {type(algorithm).__name__}"
        )


class Tracker:
    """Reads tracks at the checkpoints and, if asked, each particle's best at the budget.

    Under a budget of evaluations, a checkpoint is read at the end of the step that reaches it.
    """

    def __init__(
        self, names: Sequence[str], checkpoints: np.ndarray, final: bool, trials: int, noisy: bool
    ) -> None:
        self.checkpoints, self.final, self.noisy = checkpoints, final, noisy
        self.tracks = {name: np.empty((trials, len(checkpoints))) for name in names}
        self.done = np.zeros(trials, np.intp)  # checkpoints read
        self.values: list[np.ndarray] = [np.empty(0)] * trials  # of the final bests
        self.positions: list[np.ndarray] = [np.empty(0)] * trials
        self._next = np.append(checkpoints if names else [], np.inf)
        self._before: tuple[np.ndarray, np.ndarray] | None = None
        self._held: np.ndarray | None = None  # the bests' costs, where the steps' costs give them

    def follow_costs(self, trials: int, n: int) -> None:
        """Work out `mean_value` from what the steps cost, so that the engine need not stop.

        That takes a budget of iterations, and bests that only their own evaluations change.
        """
        if [*self.tracks] == ["mean_value"] and not self.noisy:
            self._held = np.full((trials, n), np.inf)

    def before_steps(self, run: BatchRun, steps: int) -> int:
        """Give how many of these steps may be taken before something must be read."""
        counted, self._before = run.live[run.in_budget[run.live]], None
        if not len(counted) or self._held is not None:
            return steps
        ahead = self._next[self.done[counted]]
        if not run.by_evaluations:
            return int(min(steps, ahead.min() - run.t + 1))
        spent = run.evaluations[counted]
        if run.budget.run_on and spent.max() + run.n > run.budget.amount:  # it may go on past it
            engine: Any = run.engine
            self._before = engine.p.copy(), engine.best_costs.copy()
        return int(max(1, min(steps, (ahead - spent).min() / run.n)))

    def after_steps(self, run: BatchRun, costs: np.ndarray) -> None:
        """Read the checkpoints that these steps reached."""
        if self._held is not None:
            return self._read_costs(run, costs)
        used = (run.evaluations if run.by_evaluations else run.iterations)[run.live]
        reached = np.searchsorted(self._next, used, "right")
        k = np.flatnonzero(run.in_budget[run.live] & (reached > self.done[run.live]))
        self._read(run, k, reached[k])

    def close(self, run: BatchRun, k: np.ndarray) -> None:
        """Read the end of some live trials. One that stalled keeps its last state."""
        early = k[self.done[run.live[k]] < len(self._next) - 1]
        self._read(run, early, np.full(len(early), len(self.checkpoints)))
        if self.final:
            group = self._group(run, k, FOR_A_CURVE)
            for trial, costs, bests in zip(run.live[k], group.best_costs, group.bests, strict=True):
                self.values[trial] = run.problem.sign * costs
                self.positions[trial] = np.where(costs[:, None] < np.inf, bests, np.nan)

    def _read(self, run: BatchRun, k: np.ndarray, reached: np.ndarray) -> None:
        if not len(k):
            return
        trials, group = run.live[k], self._group(run, k, "mean_value" in self.tracks)
        first = self.done[trials]
        for name, track in self.tracks.items():
            values = TRACKS[name](group)
            for later in range((reached - first).max()):
                track[trials, np.minimum(first + later, reached - 1)] = values
        self.done[trials] = reached

    def _read_costs(self, run: BatchRun, costs: np.ndarray) -> None:
        """Read from the live trials' costs in the last steps."""
        assert self._held is not None
        held, first = self._held[run.live], run.t - costs.shape[1]
        totals = np.empty((costs.shape[1], len(held)))
        for step, total in enumerate(totals):
            np.fmin(held, costs[:, step], out=held).sum(axis=1, out=total)
        due = slice(*np.searchsorted(self.checkpoints, [first, run.t]))
        means = run.problem.sign * totals[self.checkpoints[due] - first] / run.n
        self.tracks["mean_value"][run.live, due] = means.T
        self._held[run.live], self.done[run.live] = held, due.stop

    def _group(self, run: BatchRun, k: np.ndarray, evaluations: int) -> Group:
        """Gather some live trials. Noisy bests get so many fresh evaluations each."""
        engine: Any = run.engine
        at = slice(None) if len(k) == len(run.live) else k
        bests, costs = engine.p[at], engine.best_costs[at]
        if self._before is not None:
            late = run.unevaluated[at]
            bests = np.where(late[..., None], self._before[0][at], bests)
            costs = np.where(late, self._before[1][at], costs)
        if self.noisy and evaluations:
            costs, keys = costs.copy(), draws.key(run.seeds[run.live[k]], "judge bests", run.t)
            for j, i in np.argwhere(costs < np.inf).tolist():
                key = draws.key(keys[j], i)
                costs[j, i] = fresh_cost(run.problem, bests[j, i], key, int(evaluations))
        return Group(run.problem, engine.x[at], bests, costs, engine.active[at])
