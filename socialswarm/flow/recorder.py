"""Collects what an engine reports of one trial, and makes a trace of it."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..problems import Problem
from ..swarm import Swarm
from ..swarm.adjacency import Adjacency
from .packing import Voices, index_type, joined, narrowed, pack
from .recording import INTERVENTIONS, Events, PackedVoices
from .trace import Trace

__all__ = ["Recorder", "Voices", "trace_size"]


def trace_size(iterations: float, swarm: Any) -> float:
    """Estimate the bytes that a trace may need, were every move a discovery."""
    voices = 0
    if getattr(swarm, "many_voices", False):  # a rule of the second level mostly uses a few bests
        hears_all = any(rule.hears_all for rule in swarm.rules)
        heard = min(swarm.adjacency.size, int(swarm.attentions.sum()))
        voices = swarm.size + (heard if hears_all else swarm.size)
    return iterations * (28.0 * swarm.size + 26.0 * voices)


class Recorder:
    """Keeps the discoveries, moves, graphs and interventions of one trial.

    An engine must not change an array that it has handed over. `Recording` explains tags.
    """

    def __init__(self, swarm: Swarm, problem: Problem, seed: int) -> None:
        self.swarm, self.problem, self.seed = swarm, problem, seed
        self._index = index_type(swarm.size)
        self._kinds: tuple[Any, ...] = np.int32, self._index, float, bool, bool
        self._adjacencies = [(1, swarm.adjacency)]
        self._found: list[tuple[np.ndarray, ...]] = []
        self._moves: list[tuple[np.ndarray, np.ndarray]] = []
        self._voices: list[PackedVoices] = []
        self._notes: list[tuple[str, tuple[int, ...]]] = []

    def discover(
        self, iterations: Any, particles: Any, costs: Any, planted: Any, copied: Any
    ) -> None:
        """Record new personal bests: each particle's in the order in which it held them.

        A `planted` best was put there after its iteration. A `copied` one has the position that
        its finder heard from its informant, another particle.
        """
        columns = iterations, particles, costs, planted, copied
        self._found.append(tuple(map(np.asarray, columns, self._kinds)))

    def move(self, informants: Any, tags: Any, voices: Voices | None = None) -> None:
        """Record the next steps, a row each: who told each particle its main best, and which.

        `voices` lists all the bests that each move used, if that can be more than the one.
        """
        informants = np.asarray(informants, self._index)
        self._moves.append((informants, np.asarray(tags)))
        if voices is not None:
            self._voices.append(pack(voices, informants))

    def rewire(self, first_step: int, adjacency: Adjacency) -> None:
        """Record the graph that steps use from `first_step` on."""
        if not adjacency.complete:  # a graph may change at every step: keep a few bytes an edge
            sources, weights = adjacency.sources, adjacency.weights
            adjacency = replace(
                adjacency,
                sources=sources.astype(self._index),
                targets=adjacency.targets.astype(self._index),
                weights=_ones(len(sources)) if (weights == 1).all() else weights,
            )
        self._adjacencies.append((first_step, adjacency))

    def note(self, kind: str, entry: tuple[int, ...]) -> None:
        """Record an intervention. `kind` is one of `INTERVENTIONS`, the trace's fields."""
        self._notes.append((kind, tuple(map(int, entry))))

    def logs(self) -> list[list[Any]]:
        """Give the lists of what was recorded. They only grow, and their entries never change."""
        return [self._adjacencies, self._found, self._moves, self._voices, self._notes]

    def trace(self, positions: np.ndarray) -> Trace:
        """Make the trace so far, given where the particles are now."""
        n = self.swarm.size
        found = self._found or [tuple(np.empty(0, kind) for kind in self._kinds)]
        t, i, cost, planted, copied = map(np.concatenate, zip(*found, strict=True))
        rank = t * np.int64(n + 1) + np.where(planted, n, i)
        order = np.argsort(rank, kind="stable") if (rank[1:] < rank[:-1]).any() else slice(None)
        moves = self._moves or [(np.empty((0, n), self._index),) * 2]
        informants, tags = map(np.concatenate, zip(*moves, strict=True))
        notes: dict[str, Any] = dict.fromkeys(INTERVENTIONS, ())
        for kind, entry in self._notes:
            notes[kind] += (entry,)
        return Trace(
            nodes=self.swarm.nodes,
            informants=informants,
            tags=narrowed(tags),
            events=Events(t[order], i[order], self.problem.sign * cost[order], planted[order]),
            adjacencies=tuple(dict(self._adjacencies).items()),
            positions=positions,
            seed=self.seed,
            maximize=self.problem.maximize,
            order=self.swarm.order,
            copied=copied[order],
            packed=joined(self._voices) if self._voices else None,
            node_data=self.swarm.adjacency.node_data,
            **notes,
        )


@lru_cache(maxsize=1024)
def _ones(size: int) -> np.ndarray:
    return np.broadcast_to(1.0, size)
