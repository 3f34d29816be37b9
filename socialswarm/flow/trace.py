"""The record of one run's information flow."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..swarm.flight import shuffles
from ..swarm.wiring import Wiring

if TYPE_CHECKING:
    import pandas as pd


class Events(NamedTuple):
    """Discoveries as arrays, in order of iteration and then particle. A position is an id.

    Each particle's start is its first discovery, at iteration 0. A planted one follows the
    discoveries of the iteration after which it was planted.
    """

    iteration: np.ndarray
    particle: np.ndarray
    value: np.ndarray
    planted: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Each particle's informant at each step, and each discovery with its parent."""

    nodes: tuple[Hashable, ...]
    informants: np.ndarray  # (iterations, particles): row t - 1 is step t; -1 for nobody
    events: Events
    wirings: tuple[tuple[int, Wiring], ...]  # each graph, with the first step taken on it
    positions: np.ndarray  # (particles, dimensions), after the last step
    seed: int
    maximize: bool
    order: str
    include_self: bool
    link_failure: float
    weighting: str | None  # None unless the rule hears every neighbor
    silenced: tuple[tuple[int, int], ...] = ()  # (particle, first step unheard)
    withheld: tuple[
        tuple[int, int, int], ...
    ] = ()  # (particle, iteration found, first step unheard)

    @property
    def iterations(self) -> int:
        return len(self.informants)

    @cached_property
    def discoveries(self) -> pd.DataFrame:
        """A row a discovery: id, iteration, particle, value, and parent (-1 for none)."""
        import pandas as pd

        labels = pd.Index(self.nodes, tupleize_cols=False)
        return pd.DataFrame(
            {
                "id": np.arange(len(self.parents)),
                "iteration": self.events.iteration,
                "particle": labels[self.events.particle],
                "value": self.events.value,
                "parent": self.parents,
            }
        )

    @cached_property
    def parents(self) -> np.ndarray:
        """For each discovery, the id of the informant's discovery that guided the move, or -1."""
        t, i, _, planted = self.events
        moved = np.flatnonzero((t > 0) & ~planted)
        parents = np.full(len(t), -1)
        t, i = t[moved], i[moved]
        parents[moved] = self.heard(t, i, self.informants[t - 1, i])
        return parents

    def heard(self, t: np.ndarray, listener: np.ndarray, source: np.ndarray) -> np.ndarray:
        """The id of the discovery that `source` offered `listener` in step `t`, or -1."""
        ids, keys = self._by_particle
        source = source.astype(np.int64)
        at = np.searchsorted(keys, source * self._span + self._moment(t, listener)) - 1
        latest = np.append(ids, -1)  # at == -1 finds nothing
        owner, found = (np.append(column, -1) for column in self.events[1::-1])
        for particle, iteration, since in sorted(self.withheld, reverse=True):
            affected = (source == particle) & (listener != particle) & (t >= since)
            for _ in range(2):  # one found and one planted may share an iteration
                at -= affected & (owner[latest[at]] == particle) & (found[latest[at]] == iteration)
        return np.where(owner[latest[at]] == source, latest[at], -1)

    @property
    def _span(self) -> int:
        return (self.iterations + 1) * (len(self.nodes) + 1)

    @cached_property
    def _by_particle(self) -> tuple[np.ndarray, np.ndarray]:
        """Ids in order of particle and then moment, and a key that rises in that order."""
        t, i, _, planted = self.events
        n = len(self.nodes)
        moment = np.where(planted, t * np.int64(n + 1) + n, self._moment(t, i))
        ids = np.argsort(i, kind="stable")
        return ids, (i.astype(np.int64) * self._span + moment)[ids]

    def _moment(self, t: np.ndarray, i: np.ndarray) -> np.ndarray:
        """When particle i had its turn in step t, on a clock that ticks n + 1 times a step."""
        turn = 0 if self.order == "synchronous" else i
        if self.order == "shuffled":
            turn = self._turns[t, i]
        return t * np.int64(len(self.nodes) + 1) + turn

    @cached_property
    def _turns(self) -> np.ndarray:
        n = len(self.nodes)
        turns = np.empty((self.iterations + 1, n), self.informants.dtype)
        for t in np.array_split(np.arange(len(turns)), 1 + turns.size // 2**20):
            turns[t[:, None], shuffles(self.seed, t, n)[0]] = np.arange(n)
        return turns

    def __repr__(self) -> str:
        return (
            f"<Trace: {len(self.nodes)} particles, {self.iterations:,} iterations, "
            f"{len(self.events.value):,} discoveries>"
        )
