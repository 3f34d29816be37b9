"""Graphs that change during a run."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from .. import checks, draws
from .adjacency import Adjacency


@dataclass
class Situation:
    """What a rewiring function sees before each step."""

    iteration: int  # the step about to be taken
    improved: bool  # whether the last step improved the swarm's best; true before the first
    seed: int
    _adjacency: Adjacency
    _best_values: np.ndarray

    @cached_property
    def graph(self) -> nx.Graph:
        """The current graph. Change it in place, or return another."""
        return self._adjacency.graph()

    @cached_property
    def best_values(self) -> dict[Hashable, float]:
        """Each particle's personal best, by label."""
        return dict(zip(self._adjacency.nodes, self._best_values.tolist(), strict=True))

    @cached_property
    def rng(self) -> np.random.Generator:
        """A generator that depends on the seed and the iteration alone."""
        return np.random.default_rng(draws.key(self.seed, "rewire", self.iteration))


Rewire: TypeAlias = Callable[[Situation], Any]


def next_adjacencies(
    rewire: Rewire, situations: list[Situation], weighted: bool
) -> list[Adjacency]:
    """Each trial's adjacency for the coming step: the current object if nothing changes."""
    if isinstance(rewire, AdaptiveRandom):
        return rewire.redraw(situations)
    return [_next_adjacency(rewire, situation, weighted) for situation in situations]


def _next_adjacency(rewire: Rewire, situation: Situation, weighted: bool) -> Adjacency:
    old, new = situation._adjacency, rewire(situation)
    if new is None:
        new = vars(situation).get("graph", old)
    if not isinstance(new, Adjacency):
        new = Adjacency.of(new, old.nodes)
    if new is old or new.same_edges(old):
        return old
    if weighted:
        new.check_weights()
    return new


class Schedule:
    """Switch graphs at set iterations: with `Schedule({100: g})`, step 100 is the first on g."""

    def __init__(self, graphs: Mapping[int, nx.Graph]) -> None:
        self.adjacencies = {
            checks.whole("a schedule's iteration", t): Adjacency.of(graphs[t])
            for t in sorted(graphs)
        }

    def __call__(self, situation: Situation) -> Adjacency | None:
        return self.adjacencies.get(situation.iteration)

    def __repr__(self) -> str:
        return f"Schedule(at {', '.join(map(str, self.adjacencies))})"


@dataclass(frozen=True)
class AdaptiveRandom:
    """The topology of Standard PSO 2007: each particle informs `k` others, drawn with replacement.

    All links are drawn anew after any iteration that fails to improve the swarm's best, and at
    the start if the swarm's graph has no edges.
    """

    k: int = 3

    def __post_init__(self) -> None:
        vars(self)["k"] = checks.whole("k", self.k)

    def __call__(self, situation: Situation) -> Adjacency:
        return self.redraw([situation])[0]

    def redraw(self, situations: list[Situation]) -> list[Adjacency]:
        """For several trials at one iteration, with their links drawn as one array."""
        adjacencies = [now._adjacency for now in situations]
        t, n = situations[0].iteration, len(adjacencies[0].nodes)
        due = [
            k
            for k, now in enumerate(situations)
            if not now.improved or (t == 1 and not len(adjacencies[k].sources))
        ]
        if not due:
            return adjacencies
        seeds, informer = draws.counter([situations[k].seed for k in due]), np.arange(n)
        (r,) = draws.uniforms(draws.key(seeds[:, None], "rewire", t, informer), self.k)
        # Number each link by trial, target and source: sorting them is then all that is left.
        links = ((r * n).astype(np.intp) + n * np.arange(len(due))[:, None, None]) * n
        links = np.unique((links + informer[:, None])[links // n % n != informer[:, None]])
        ends = np.searchsorted(links, n * n * np.arange(len(due) + 1)).tolist()
        sources, targets, weights = links % n, links // n % n, np.ones(len(links))
        for k, edges in zip(due, map(slice, ends, ends[1:]), strict=True):
            adjacencies[k] = Adjacency(
                adjacencies[k].nodes, sources[edges], targets[edges], weights[edges], True
            )
        return adjacencies
