"""What the events do to one trial of a batch."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..flow.recorder import Recorder
from ..problems import Problem
from ..swarm.adjacency import Adjacency


@dataclass(eq=False)
class Trial:
    """One trial of a batch, as the events see it between two steps."""

    batch: Any  # the `Bulk` that holds it
    k: int  # its place among the live trials; -1 once it has ended
    problem: Problem
    seed: int
    adjacency: Adjacency
    recorder: Recorder | None
    unheard: frozenset[int] = frozenset()
    withheld: set[tuple[int, int]] = field(default_factory=set)  # (particle, iteration)

    def rewire(self, adjacency: Adjacency) -> None:
        if adjacency is not self.adjacency:
            self.batch.swarm.check_graph(adjacency, max(0, self.batch.state.slots - 1))
            self.adjacency, self.batch.edges_changed = adjacency, True
            if self.recorder:
                self.recorder.rewire(self.batch.t, adjacency)

    def silence(self, i: int) -> None:
        if i not in self.unheard:
            self.unheard, self.batch.edges_changed = self.unheard | {i}, True
            self._note("silenced", i)

    def remove(self, i: int) -> None:
        if self.batch.state.active[self._row(i)]:
            self.batch.state.active[self._row(i)] = False
            self.unheard, self.batch.edges_changed = self.unheard | {i}, True
            self._note("removed", i)

    def withhold(self, i: int, iteration: int) -> None:
        state, row = self.batch.state, self._row(i)
        if (i, iteration) not in self.withheld:
            self.withheld.add((i, iteration))
            self._note("withheld", i, iteration)
            if state.standing[row].imag // state.n == iteration:  # it is on offer already
                ring = state.offered(row, np.arange(state.slots))
                state.copy(state.earlier(row), ring[state.tags[ring] == state.tags[row]])

    def plant(self, i: int, position: np.ndarray, cost: float) -> None:
        state, row, t = self.batch.state, self._row(i), self.batch.t - 1
        if cost < state.standing[row].real and state.active[row]:
            state.remember(row, position[None], np.array([cost]), t)
            if state.slots and (i, t) not in self.withheld:
                state.offer(row)
            self.batch.plants.append((self.k, self.batch.t, i, cost))
            if self.recorder:
                self.recorder.discover([t], [i], [cost], [True], [False])

    def reseed(self, seed: int) -> None:
        self.seed = self.batch.seeds[self.k] = seed
        self.batch.keys[self.k] = self.batch.keys_of(seed)
        self.batch.objective.reseed(self.k, seed)
        self._note("reseeded", seed)

    def _row(self, i: int) -> np.ndarray:
        return np.array([self.k * self.batch.state.n + i])

    def _note(self, kind: str, *entry: int) -> None:
        if self.recorder:
            self.recorder.note(kind, (*entry, self.batch.t))
