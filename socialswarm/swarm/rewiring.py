"""Graphs that change during a run."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from .. import checks, draws
from .wiring import Wiring


@dataclass
class Situation:
    """What a rewiring function sees before each step."""

    iteration: int  # the step about to be taken
    improved: bool  # whether the last step improved the swarm's best; true before the first
    seed: int
    _wiring: Wiring
    _best_values: np.ndarray

    @cached_property
    def graph(self) -> nx.Graph:
        """The current graph. Change it in place, or return another."""
        return self._wiring.graph()

    @cached_property
    def best_values(self) -> dict[Hashable, float]:
        """Each particle's personal best, by label."""
        return dict(zip(self._wiring.nodes, self._best_values.tolist(), strict=True))

    @cached_property
    def rng(self) -> np.random.Generator:
        """A generator that depends on the seed and the iteration alone."""
        return np.random.default_rng(draws.key(self.seed, "rewire", self.iteration))


Rewire: TypeAlias = Callable[[Situation], Any]


def next_wiring(rewire: Rewire, situation: Situation, weighted: bool) -> Wiring:
    """The wiring for the coming step: the current object if nothing changes."""
    old, new = situation._wiring, rewire(situation)
    if new is None:
        new = vars(situation).get("graph", old)
    if not isinstance(new, Wiring):
        new = Wiring.of(new, old.nodes)
    if new is old or new.same_edges(old):
        return old
    if weighted:
        new.check_weights()
    return new


class Schedule:
    """Switch graphs at set iterations: with `Schedule({100: g})`, step 100 is the first on g."""

    def __init__(self, graphs: Mapping[int, nx.Graph]) -> None:
        self.wirings = {
            checks.whole("a schedule's iteration", t): Wiring.of(graphs[t]) for t in sorted(graphs)
        }

    def __call__(self, situation: Situation) -> Wiring | None:
        return self.wirings.get(situation.iteration)

    def __repr__(self) -> str:
        return f"Schedule(at {', '.join(map(str, self.wirings))})"


@dataclass(frozen=True)
class AdaptiveRandom:
    """The topology of Standard PSO 2007: each particle informs `k` others, drawn with replacement.

    All links are drawn anew after any iteration that fails to improve the swarm's best, and at
    the start if the swarm's graph has no edges.
    """

    k: int = 3

    def __post_init__(self) -> None:
        vars(self)["k"] = checks.whole("k", self.k)

    def __call__(self, situation: Situation) -> Wiring | None:
        old, t = situation._wiring, situation.iteration
        if situation.improved and (t > 1 or len(old.sources)):
            return None
        n = len(old.nodes)
        r = draws.uniforms(draws.key(situation.seed, "rewire", t, np.arange(n)), self.k)[0]
        return Wiring.from_edges(
            old.nodes, np.arange(n).repeat(self.k), (r * n).astype(np.intp).ravel()
        )
