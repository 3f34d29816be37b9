"""The graphs of a batch of trials, stacked into flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import checks
from ..problems.objective import distinct
from ..swarm import Swarm
from ..swarm.adjacency import Adjacency, spans


class Edges(NamedTuple):
    """Particle i of trial k hears the edges from `indptr[graph[k], i]` to the next one's.

    They are in order of source. A particle's own best is no edge.
    """

    graph: np.ndarray
    indptr: np.ndarray
    sources: np.ndarray
    weights: np.ndarray
    amounts: np.ndarray  # a row for each of `Swarm.effects`
    include_self: bool
    complete: bool  # everyone hears the best, so no edge is listed
    # If asked for, the same edges by source: a row each, with the edge and its listener.
    out: np.ndarray = np.empty((0, 2), np.intp)
    out_indptr: np.ndarray = np.empty((0, 0), np.intp)

    @classmethod
    def of(cls, swarm: Swarm, trials: Sequence[tuple[Adjacency, frozenset[int]]]) -> "Edges":
        """Stack each trial's graph, without the edges from the particles that go unheard in it."""
        n, complete = swarm.size, swarm.everyone_hears_the_best
        graphs, graph = distinct(trials)
        if complete:
            none = np.empty(0, np.intp)
            graphs, graph = [(Adjacency((), none, none, np.empty(0), True), frozenset())], 0 * graph
        size = sum(adjacency.size for adjacency, _ in graphs)
        checks.fits(f"listening on {size:,} edges", 120.0 * size)
        sources, targets, weights = (
            np.concatenate([getattr(adjacency, name) for adjacency, _ in graphs])
            for name in ("sources", "targets", "weights")
        )
        amounts = np.empty((len(swarm.effects), len(sources)))
        if swarm.effects:
            amounts[:] = np.concatenate([swarm.amounts(adjacency) for adjacency, _ in graphs], 1)
        firsts = n * np.arange(len(graphs))
        offset = firsts.repeat([adjacency.size for adjacency, _ in graphs])
        listeners = targets + offset
        if silent := [n * g + i for g, (_, those) in enumerate(graphs) for i in those]:
            e = np.flatnonzero(~np.isin(sources + offset, silent))
            sources, listeners, weights = sources[e], listeners[e], weights[e]
            amounts = amounts.take(e, axis=1)
        indptr = np.searchsorted(listeners, firsts[:, None] + np.arange(n + 1))
        return cls(graph, indptr, sources, weights, amounts, swarm.include_self, complete)

    def with_out_edges(self) -> "Edges":
        """Give the edges with `out` filled in."""
        if len(self.out) == len(self.sources):
            return self
        graphs, n = len(self.indptr), self.indptr.shape[1] - 1
        rows = np.arange(graphs * n).repeat(np.diff(self.indptr).ravel())
        speakers = rows - rows % n + self.sources
        order = speakers.argsort(kind="stable")
        indptr = np.searchsorted(speakers[order], n * np.arange(graphs)[:, None] + np.arange(n + 1))
        return self._replace(out=np.column_stack([order, rows[order] % n]), out_indptr=indptr)

    def with_room(self, links: int) -> "Edges":
        """Give each trial its own copy, which ends in room for so many links from each particle."""
        indptr = self.indptr[self.graph]
        count = indptr[:, -1] - indptr[:, 0]
        ends = np.maximum(count, links * (indptr.shape[1] - 1)).cumsum()
        sources = np.zeros(ends[-1], np.intp)
        sources[spans(ends - count, count)] = self.sources[spans(indptr[:, 0], count)]
        indptr = indptr + (ends - indptr[:, -1])[:, None]
        graph, weights = np.arange(len(ends)), np.ones(len(sources))
        return self._replace(graph=graph, indptr=indptr, sources=sources, weights=weights)

    @property
    def most(self) -> int:
        """The most edges that any trial has."""
        return int((self.indptr[:, -1] - self.indptr[:, 0]).max())
