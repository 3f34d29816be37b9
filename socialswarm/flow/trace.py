"""The record of one run's information flow. docs/flow.md defines each measure."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from .. import checks
from . import cascades, frames, influence, leadership, lineage, storage
from .influence import Tally
from .recording import Recording

if TYPE_CHECKING:
    import pandas as pd

WINDOW = 50  # steps, for interaction diversity


class Trace(Recording):
    """Each particle's informant at each step, and each discovery with its parent.

    Steps count from 1. Where a method takes `first` and `last`, both steps are included, and the
    default is the whole run.

    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(nx.path_graph("abc"))
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 30, seed=1, trace=True).trace
    >>> sorted(trace.influence_graph().edges)
    [('a', 'b'), ('b', 'a'), ('b', 'c'), ('c', 'b')]
    """

    @cached_property
    def discoveries(self) -> pd.DataFrame:
        """A row a discovery: id, iteration, particle, value, and parent (-1 for none)."""
        return frames.discoveries(self, np.arange(len(self.events.value)))

    def moves(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """A row a particle a step: its informant, and its best's id and value after the step."""
        return frames.moves(self, *self._window(first, last))

    def voices(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """A row for each discovery that guided a move, with its source and share of the pull."""
        return frames.voices(self, *self._window(first, last))

    def graph(self, iteration: int = 1) -> nx.Graph:
        """The graph that a step was taken on, before any links failed."""
        step = checks.whole("iteration", iteration, 1, max(1, self.iterations))
        graph = self.adjacency_at(step).graph()
        nx.set_node_attributes(graph, dict(zip(self.nodes, self.places, strict=False)), "pos")
        return graph

    @property
    def rewirings(self) -> tuple[int, ...]:
        """The steps that were the first on a new graph."""
        return tuple(step for step, _ in self.adjacencies[1:] if step <= self.iterations)

    # Cascades

    @cached_property
    def records(self) -> np.ndarray:
        """The ids of the discoveries that ended an iteration as the swarm's new best."""
        return leadership.records(self)

    @property
    def best(self) -> int:
        """The id of the final best."""
        return self._discovery(None, -1)

    def cascade(self, discovery: int, definition: str = "lineage") -> pd.DataFrame:
        """Whom a discovery reached: a row a particle, the finder first and then in order of delay.

        Args:
            definition: "lineage", for the particles that made a descendant of it, or "catch-up",
                for those that became at least as good, by whatever means.

        The columns give the particle, the discovery with which it joined and its iteration, the
        delay, the graph distance from the finder, whether that discovery is a descendant and, if
        so, the path of particles that it came by.
        """
        return cascades.cascade(self, self._discovery(discovery), definition)

    def takeover(self, discovery: int | None = None, definition: str = "lineage") -> pd.Series:
        """The share of the swarm in a cascade, by delay. By default, in the best start's."""
        return cascades.takeover(self, self._discovery(discovery, 0), definition)

    def ancestry(self, discovery: int | None = None) -> pd.DataFrame:
        """The discoveries that one was built on, and last itself. By default, the final best.

        `weight` is 1 unless the rule hears every neighbor; then it is the ancestor's share of the
        credit among all lines of descent.
        """
        ids, weights = lineage.ancestors(self, self._discovery(discovery, -1))
        return frames.discoveries(self, ids).assign(weight=weights)

    # Influence

    def influence_graph(self, first: int = 1, last: int | None = None) -> nx.DiGraph:
        """Who informed whom. On u → v, `weight` counts the steps in which v followed u, and
        `discoveries` those of them in which v improved. Nodes count theirs in `followed_self`.
        """
        return frames.influence_graph(self, *self._window(first, last))

    def influence(
        self,
        first: int = 1,
        last: int | None = None,
        centralities: frames.Centralities | None = None,
    ) -> pd.DataFrame:
        """Each particle's share of all the following of others, beside its degree and closeness.

        `centralities` adds columns, as in `{"betweenness": nx.betweenness_centrality}`.
        """
        return frames.influence_shares(self, *self._window(first, last), centralities or {})

    def unused_edges(self, first: int = 1, last: int | None = None) -> list[tuple[Hashable, ...]]:
        """The edges along which nobody followed; in an undirected graph, either way."""
        window, n = self._window(first, last), len(self.nodes)
        edges, used = influence.edge_use(self, *window, self._follows(*window))
        return [(self.nodes[key // n], self.nodes[key % n]) for key in edges[~used].tolist()]

    @cached_property
    def leaders(self) -> pd.DataFrame:
        """A row an iteration: who held the swarm's best after it, and whether that `changed`."""
        return frames.leaders(self)

    def interaction_diversity(
        self, first: int = 1, last: int | None = None, window: int | Iterable[int] | None = None
    ) -> float:
        """How many separate strong ties carry the flow, after Oliveira and others (2016).

        The steps are cut into windows of `window` steps: by default 50, or all if there are
        fewer. Given several lengths, the result is the mean over them.
        """
        first, last = self._window(first, last)
        steps = last - first + 1
        if not steps:
            raise ValueError("interaction diversity needs at least one step; the trace has none")
        given = list(window) if isinstance(window, Iterable) else [window]
        lengths = [min(WINDOW, steps)] if window is None else given or [window]
        checked = [checks.whole("window", length, 1, steps) for length in lengths]
        each = [influence.interaction_diversity(self, first, last, length) for length in checked]
        return float(sum(each) / len(each))

    # Files

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trace to one file, in NumPy's .npz format."""
        storage.save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Trace:
        """Read a file that `save` wrote. No code in it can run."""
        return storage.load(cls, path)

    @cached_property
    def _all_follows(self) -> Tally:
        return influence.follows(self, 1, self.iterations)

    def _follows(self, first: int, last: int) -> Tally:
        whole = (first, last) == (1, self.iterations)
        return self._all_follows if whole else influence.follows(self, first, last)

    def _window(self, first: int, last: int | None) -> tuple[int, int]:
        first = checks.whole("first", first, 1, max(1, self.iterations))
        if last is None:
            return first, self.iterations
        return first, checks.whole("last", last, first, self.iterations)

    def _discovery(self, given: int | None, record: int | None = None) -> int:
        """A checked id. If none is given, that of one of the records."""
        if not len(self.events.value):
            raise ValueError("the trace has no discovery: the objective gave no finite value")
        if given is None and record is not None:
            return int(self.records[record])
        return checks.whole("discovery", given, 0, len(self.events.value) - 1)

    def __repr__(self) -> str:
        return (
            f"<Trace: {len(self.nodes)} particles, {self.iterations:,} iterations, "
            f"{len(self.events.value):,} discoveries>"
        )
