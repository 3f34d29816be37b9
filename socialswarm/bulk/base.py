"""What the two bulk engines share: a batch's state, its changing graphs and its traces."""

from collections.abc import Sequence

import numpy as np

from .. import draws
from ..flow import Trace
from ..flow.old_recorder import Recorder
from ..problems import Problem
from ..problems.objective import Objective, distinct
from ..swarm import Schedule, Situation, Swarm
from ..swarm.adjacency import Adjacency
from ..swarm.order import priorities, shuffles
from ..swarm.rewiring import next_adjacencies
from ..swarm.search_space import SearchSpace


class Bulk:
    """Trials of swarms of one `Swarm.kind` on problems of one `Problem.kind`.

    Arrays have one entry a live trial on their first axis. The edges that trial k's particle i
    hears are `sources[indptr[graph[k], i] : indptr[graph[k], i + 1]]`.
    """

    x: np.ndarray
    v: np.ndarray
    p: np.ndarray
    per_trial: tuple[str, ...] = ("seeds", "priority", "_costs", "_improved")

    def __init__(
        self, swarms: Sequence[Swarm], problems: Sequence[Problem], seeds: np.ndarray, trace: bool
    ) -> None:
        self.swarm, self.space = swarms[0], SearchSpace(swarms[0], problems[0])
        self.objective = Objective(problems, seeds)
        self.seeds = draws.counter(seeds)
        self.priority = priorities(self.seeds, self.space.n)
        self.adjacencies = [swarm.adjacency for swarm in swarms]
        self.tracing = trace
        self.recorders: list[Recorder | None] = [None] * len(swarms)
        if trace:
            pairs = zip(swarms, self.seeds.tolist(), strict=True)
            self.recorders = [Recorder(self.space, seed, swarm.adjacency) for swarm, seed in pairs]
        self._costs = np.full(self.priority.shape, np.inf)  # kept only to trace or rewire
        self._improved = np.ones(len(swarms), bool)
        self.stack_edges()

    def run(
        self, t: int, turns: np.ndarray | None, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take steps on the current graphs. Give costs and, if tracing, informants.

        Both are (trials, steps, n). `allowance` is drawn down in place.
        """
        raise NotImplementedError

    def advance(
        self, t: int, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        turns, parts, done = self.turns(t, steps), [], 0
        while done < steps:
            span = min(steps - done, self.rewire(t + done) or steps)
            order = None if turns is None else turns[:, done : done + span]
            costs, informants = self.run(t + done, order, span, allowance)
            self.note(t + done, costs, informants)
            parts.append(costs)
            done += span
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1), turns

    def turns(self, t: int, steps: int) -> np.ndarray | None:
        """The order of turns, or None where it is the particles' own."""
        if t == 0 or self.swarm.order != "shuffled":
            return None
        return shuffles(self.seeds, np.arange(t, t + steps), self.space.n)

    def rewire(self, t: int) -> int | None:
        """Set the graphs for step `t`. Give the steps until they may change again, if ever."""
        rewire = self.swarm.rewire
        if rewire is None or t == 0:
            return None
        values = self.space.problem.sign * self._costs
        facts = zip(
            self._improved.tolist(), self.seeds.tolist(), self.adjacencies, values, strict=True
        )
        adjacencies = next_adjacencies(
            rewire, [Situation(t, *f) for f in facts], self.swarm.weighted
        )
        if adjacencies != self.adjacencies:
            for old, new, recorder in zip(
                self.adjacencies, adjacencies, self.recorders, strict=True
            ):
                if recorder and new is not old:
                    recorder.rewire(t, new)
            self.adjacencies = adjacencies
            self.stack_edges()
        if isinstance(rewire, Schedule):
            return next((at - t for at in rewire.adjacencies if at > t), None)
        return 1

    def note(self, t: int, costs: np.ndarray, informants: np.ndarray) -> None:
        """Follow the personal bests, for the traces and for rewiring."""
        if not self.tracing and self.swarm.rewire is None:
            return
        bests = np.fmin.accumulate(np.concatenate([self._costs[:, None], costs], axis=1), axis=1)
        before, after = bests[:, -2:].min(axis=2).T
        self._costs, self._improved = bests[:, -1], (after < before) | (t == 0)
        for k, recorder in enumerate(self.recorders):
            if recorder:
                recorder.add(bests[k, 1:], informants[k])

    def stack_edges(self) -> None:
        """Lay out what each particle hears on each distinct graph, in order of source."""
        (adjacencies, self.graph), n = distinct(self.adjacencies), self.space.n
        if self.swarm.everyone_hears_the_best:  # and so no edge is looked at
            none = np.empty(0, np.intp)
            adjacencies, self.graph = [Adjacency((), none, none, np.empty(0), True)], 0 * self.graph
        sources, targets, weights = (
            np.concatenate([getattr(adjacency, name) for adjacency in adjacencies])
            for name in ("sources", "targets", "weights")
        )
        firsts = n * np.arange(len(adjacencies))
        listeners = targets + firsts.repeat([len(adjacency.sources) for adjacency in adjacencies])
        if self.swarm.include_self:
            selves = np.arange(n * len(adjacencies))
            at = np.searchsorted(listeners * n + sources, selves * n + selves % n)
            sources, weights = np.insert(sources, at, selves % n), np.insert(weights, at, 1.0)
            listeners = np.insert(listeners, at, selves)
        self.sources, self.weights = sources, weights
        self.indptr = np.searchsorted(listeners, firsts[:, None] + np.arange(n + 1))

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        return self.space.diverged(self.x[trials], self.v[trials])

    def take_trace(self, trial: int) -> Trace:
        recorder, self.recorders[trial] = self.recorders[trial], None
        assert recorder is not None
        return recorder.trace(self.x[trial].copy())

    def keep(self, trials: np.ndarray) -> None:
        """Drop every trial but these."""
        for name in self.per_trial:
            setattr(self, name, getattr(self, name)[trials])
        self.adjacencies = [self.adjacencies[k] for k in trials]
        self.recorders = [self.recorders[k] for k in trials]
        self.graph = self.graph[trials]
        self.objective.keep(trials)
