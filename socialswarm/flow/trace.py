"""The record of one run's information flow, and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from .. import checks
from . import cascades, frames, influence, leadership, lineage, networks, storage, ties
from .influence import Tally
from .recording import Recording

if TYPE_CHECKING:
    import pandas as pd

WINDOW = 50  # steps, for interaction diversity and tie strength


class Trace(Recording):
    """Who learned what from whom in one run.

    Get one from ``ss.run(..., trace=True).trace``, ``model.trace`` or `Trace.load`. It holds each
    particle's informant at each step, and each discovery (a new personal best) with its parent.
    Steps count from 1. Where a method takes `first` and `last`, both steps are included, and the
    default is the whole run. docs/flow.md defines every column.

    Attributes
    ----------
    nodes : tuple
        The particles' labels. In arrays, a particle is an index into this.
    informants : numpy.ndarray
        Whom each particle followed, a row a step; -1 for nobody.
    events : named tuple of arrays
        The `iteration`, `particle` and `value` of each discovery, and whether it was `planted`.
    positions : numpy.ndarray
        Where the particles were after the last step.
    trajectory : numpy.ndarray or None
        Where they were after each iteration from 0, if the run was asked to keep that.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(nx.path_graph("abc"))
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 30, seed=1, trace=True).trace
    >>> sorted(trace.influence_graph().edges)
    [('a', 'b'), ('b', 'a'), ('b', 'c'), ('c', 'b')]
    >>> trace.influence()[["particle", "ancestry_share"]].round(2)
      particle  ancestry_share
    0        a            0.62
    1        b            0.15
    2        c            0.23
    >>> oldest = trace.ancestry()["id"].iloc[0]  # where the final best came from
    >>> trace.cascade(oldest)[["particle", "delay"]]
      particle  delay
    0        a      0
    1        b      2
    2        c      6
    >>> float(trace.takeover(oldest).max())
    1.0
    >>> len(trace.moves()), len(trace.voices(last=10)), trace.unused_edges(), len(trace.graph())
    (90, 30, [], 3)
    >>> round(trace.interaction_diversity(), 2), round(trace.tie_strength(), 2)
    (0.03, 0.19)
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     trace.save(f"{folder}/run.npz")
    ...     Trace.load(f"{folder}/run.npz").iterations
    30
    """

    @cached_property
    def discoveries(self) -> pd.DataFrame:
        """A row a discovery: id, iteration, particle, value, parent, copied and origin."""
        return frames.discoveries(self, np.arange(len(self.events.value)))

    def moves(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """Tabulate each particle's informant, what it heard and its best, for each step.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.

        Returns
        -------
        pandas.DataFrame
            A row for each particle and step.
        """
        return frames.moves(self, *self._window(first, last))

    def voices(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """Tabulate each discovery that guided a move, with its source, share and age.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.

        Returns
        -------
        pandas.DataFrame
            A row for each use of a discovery.
        """
        return frames.voices(self, *self._window(first, last))

    def graph(self, iteration: int = 1) -> nx.Graph:
        """Give the graph that a step was taken on, before any links failed.

        Parameters
        ----------
        iteration : int
            The step, from 1.

        Returns
        -------
        networkx.Graph
        """
        step = checks.whole("iteration", iteration, 1, max(1, self.iterations))
        return networks.graph_at(self, step)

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
        """Tabulate whom a discovery reached.

        Parameters
        ----------
        discovery : int
            Its id.
        definition : {"lineage", "copies", "catch-up"}
            Count the particles that made a descendant of it, those that took over this very
            solution, or those that became at least as good by whatever means.

        Returns
        -------
        pandas.DataFrame
            A row a particle, the finder first and then in order of `delay`. It also has the
            `discovery` with which each joined, its `iteration`, the `distance` from the finder,
            whether it is a `descendant` and, if so, the `path` of particles that it came by.
        """
        return cascades.cascade(self, self._discovery(discovery), definition)

    def takeover(self, discovery: int | None = None, definition: str = "lineage") -> pd.Series:
        """Give the share of the swarm that a discovery has reached, over time.

        Parameters
        ----------
        discovery : int, optional
            Its id; by default that of the best start.
        definition : {"lineage", "copies", "catch-up"}
            Who counts as reached, as in `cascade`.

        Returns
        -------
        pandas.Series
            The share at each delay.
        """
        return cascades.takeover(self, self._discovery(discovery, 0), definition)

    def ancestry(self, discovery: int | None = None) -> pd.DataFrame:
        """Tabulate the discoveries that one was built on.

        Parameters
        ----------
        discovery : int, optional
            Its id; by default that of the final best.

        Returns
        -------
        pandas.DataFrame
            Those rows of `discoveries`, oldest first and ending with the discovery itself. `weight`
            is 1 unless moves use several bests; then it is the ancestor's share of the credit.
        """
        ids, weights = lineage.ancestors(self, self._discovery(discovery, -1))
        return frames.discoveries(self, ids).assign(weight=weights)

    # Influence

    def influence_graph(self, first: int = 1, last: int | None = None) -> nx.DiGraph:
        """Give the graph of who informed whom.

        On u → v, `weight` counts the steps in which v followed u, and `discoveries` those of them
        in which v improved. A node's `followed_self` counts the steps in which it followed itself.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.

        Returns
        -------
        networkx.DiGraph
        """
        return networks.influence_graph(self, *self._window(first, last))

    def influence(
        self,
        first: int = 1,
        last: int | None = None,
        centralities: frames.Centralities | None = None,
    ) -> pd.DataFrame:
        """Tabulate each particle's influence beside its place in the graph.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.
        centralities : dict, optional
            More columns, as in ``{"betweenness": nx.betweenness_centrality}``.

        Returns
        -------
        pandas.DataFrame
            A row a particle. `ancestry_share` is its part in the final best's ancestry,
            `discovery_share` its share of the guidance that led others to discoveries, and
            `share` its share of all following, fruitful or not.
        """
        return frames.influence_shares(self, *self._window(first, last), centralities or {})

    def unused_edges(self, first: int = 1, last: int | None = None) -> list[tuple[Hashable, ...]]:
        """List the edges along which nobody followed; in an undirected graph, either way.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.

        Returns
        -------
        list of (u, v)
        """
        window, n = self._window(first, last), len(self.nodes)
        edges, used = influence.edge_use(self, *window, influence.follows(self, *window))
        return [(self.nodes[key // n], self.nodes[key % n]) for key in edges[~used].tolist()]

    @cached_property
    def leaders(self) -> pd.DataFrame:
        """A row an iteration: who held the swarm's best after it, and whether that `changed`."""
        return frames.leaders(self)

    def interaction_diversity(
        self, first: int = 1, last: int | None = None, window: int | Iterable[int] | None = None
    ) -> float:
        """Measure how slowly the network of following falls apart as weak ties are dropped.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.
        window : int or list of int, optional
            The steps are cut into windows this long: by default 50, or all if there are fewer.

        Returns
        -------
        float
            From 0 to 1: the mean over the windows, and over their lengths if there are several.

        References
        ----------
        Oliveira, Pinheiro, Andrade, Bastos-Filho and Menezes (2016). Communication diversity in
        particle swarm optimizers. ANTS 2016, 77-88.
        """
        return self._over_windows(ties.interaction_diversity, first, last, window)

    def tie_strength(
        self, first: int = 1, last: int | None = None, window: int | Iterable[int] | None = None
    ) -> float:
        """Measure how strong the ties are that hold the swarm together, from 0 to 1.

        A tie's weight is how often two particles followed each other. The measure is the weight of
        the maximum spanning forest of those ties, over the number of particles.

        Parameters
        ----------
        first, last : int, optional
            The steps to count.
        window : int or list of int, optional
            As in `interaction_diversity`.

        Returns
        -------
        float
            The mean over the windows.
        """
        return self._over_windows(ties.tie_strength, first, last, window)

    # Files

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trace to one file, in NumPy's .npz format.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        storage.save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Trace:
        """Read a file that `save` wrote, in this version or an earlier one. No code in it runs.

        Parameters
        ----------
        path : str or path
            The file to read.

        Returns
        -------
        Trace
        """
        return storage.load(cls, path)

    @cached_property
    def _follows(self) -> Tally:
        return influence.follows(self, 1, self.iterations)

    def _over_windows(
        self, measure: Callable[..., float], first: int, last: int | None, window: object
    ) -> float:
        first, last = self._window(first, last)
        steps = last - first + 1
        if not steps:
            raise ValueError(f"{measure.__name__} needs at least one step; the trace has none")
        given = list(window) if isinstance(window, Iterable) else [window]
        lengths = [min(WINDOW, steps)] if window is None else given or [window]
        checked = [checks.whole("window", length, 1, steps) for length in lengths]
        return sum(measure(self, first, last, length) for length in checked) / len(checked)

    def _window(self, first: int, last: int | None) -> tuple[int, int]:
        first = checks.whole("first", first, 1, max(1, self.iterations))
        if last is None:
            return first, self.iterations
        return first, checks.whole("last", last, first, self.iterations)

    def _discovery(self, given: int | None, record: int | None = None) -> int:
        """Check an id. If none is given, take that of one of the records."""
        if not len(self.events.value):
            raise ValueError("the trace has no discovery: the objective gave no finite value")
        if given is None and record is not None:
            return int(self.records[record])
        return checks.whole("discovery", given, 0, len(self.events.value) - 1)

    def __repr__(self) -> str:
        copies = 0 if self.copied is None else int(self.copied.sum())
        found = f"{len(self.events.value):,} discoveries"
        if copies:
            found = f"{len(self.events.value) - copies:,} inventions, {copies:,} copies"
        return f"<Trace: {len(self.nodes)} particles, {self.iterations:,} iterations, {found}>"
