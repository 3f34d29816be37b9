"""Graphs that change during a run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from .. import checks, draws
from ..arithmetic import Real, formula
from ..topologies.labels import ordered
from .adjacency import Adjacency, same_attributes


@dataclass
class Situation:
    """What a rewiring function sees before each step.

    Attributes
    ----------
    iteration : int
        The step about to be taken.
    improved : bool
        Whether the last step improved the swarm's best. True before the first.
    seed : int
        The trial's seed.

    Examples
    --------
    >>> import socialswarm as ss
    >>> def nearby(now):  # neighborhoods in space
    ...     graph = nx.empty_graph(now.positions)
    ...     nx.set_node_attributes(graph, now.positions, "x")
    ...     graph.add_edges_from(nx.geometric_edges(graph, radius=60, pos_name="x"))
    ...     return graph
    >>> swarm = ss.Swarm(nx.empty_graph(10), rewire=nearby)
    >>> ss.run(swarm, ss.problems.sphere(2), 50, seed=1, trace=True).trace.graph(50).size()
    45
    """

    iteration: int
    improved: bool
    seed: int
    _adjacency: Adjacency
    _best_values: np.ndarray
    _positions: np.ndarray

    @cached_property
    def graph(self) -> nx.Graph:
        """The current graph, with its attributes. Change it in place, or return another."""
        return self._adjacency.graph()

    @cached_property
    def best_values(self) -> dict[Hashable, float]:
        """The value of each particle's personal best, by label."""
        return dict(zip(self._adjacency.nodes, self._best_values.tolist(), strict=True))

    @cached_property
    def positions(self) -> dict[Hashable, np.ndarray]:
        """Each particle's position, by label."""
        return dict(zip(self._adjacency.nodes, self._positions.copy(), strict=True))

    @cached_property
    def rng(self) -> np.random.Generator:
        """A generator that depends on the seed and the step alone."""
        return np.random.default_rng(draws.key(self.seed, "rewire", self.iteration))


Rewire: TypeAlias = Callable[[Situation], Any]


def next_adjacencies(rewire: Rewire, situations: list[Situation]) -> list[Adjacency]:
    """Give each trial's graph for the coming step: the current object if nothing changes."""
    if isinstance(rewire, AdaptiveRandom):
        return rewire.redraw(situations)
    return [_next_adjacency(rewire, situation) for situation in situations]


def _next_adjacency(rewire: Rewire, situation: Situation) -> Adjacency:
    old, new = situation._adjacency, rewire(situation)
    if new is None:
        new = vars(situation).get("graph", old)
    if not isinstance(new, Adjacency):
        new = Adjacency.of(new, old.nodes).on(old)
    same = new is old or (new.same_edges(old) and same_attributes(new.node_data, old.node_data))
    return old if same else new


class Schedule:
    """Graphs that take over at set steps, for a swarm's `rewire`.

    `ss.Swarm(schedule)` makes a swarm with a particle on each node that the schedule names.

    Parameters
    ----------
    graphs : dict
        Each graph under the first step that is taken on it. It stands until the next one. A node
        that it does not list has no edges meanwhile.

    Attributes
    ----------
    nodes : tuple
        The nodes of all the graphs.
    end : int or None
        The last step for which `read_contacts` had data. A longer run is refused.

    Examples
    --------
    >>> import socialswarm as ss
    >>> late_gbest = Schedule({100: ss.topologies.gbest(20)})
    >>> swarm = ss.Swarm(ss.topologies.ring(20), rewire=late_gbest)
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 150, trace=True).trace
    >>> trace.graph(99).size(), trace.graph(100).size()
    (20, 190)
    """

    end: int | None = None

    def __init__(self, graphs: Mapping[int, nx.Graph | Adjacency]) -> None:
        for graph in graphs.values():
            if not isinstance(graph, nx.Graph | Adjacency):
                raise TypeError(f"a schedule must map steps to networkx graphs; got {graph!r}")
        self.nodes = ordered(set().union(*{id(g.nodes): g.nodes for g in graphs.values()}.values()))
        steps = sorted((checks.whole("a schedule's iteration", t), graphs[t]) for t in graphs)
        self.adjacencies = {
            t: graph if isinstance(graph, Adjacency) else Adjacency.of(graph, self.nodes)
            for t, graph in steps
        }

    def first_graph(self) -> nx.Graph:
        """Give the graph of `ss.Swarm(schedule)`: every edge, if the schedule starts at step 1.

        An edge's weight is the sum of its weights in the schedule's graphs.
        """
        used = self.adjacencies.values() if 1 in self.adjacencies else ()
        graph = nx.empty_graph(self.nodes, nx.DiGraph if any(a.directed for a in used) else None)
        totals: dict[tuple[Hashable, Hashable], float] = defaultdict(float)
        for adjacency, times in Counter(used).items():
            graph.add_nodes_from(zip(self.nodes, adjacency.node_data or (), strict=False))
            columns = adjacency.sources, adjacency.targets, times * adjacency.weights
            data = adjacency.edge_data or ({},) * adjacency.size
            for j, i, weight, attributes in zip(*(c.tolist() for c in columns), data, strict=True):
                graph.add_edges_from([(self.nodes[j], self.nodes[i], attributes)])
                totals[self.nodes[j], self.nodes[i]] += weight
        nx.set_edge_attributes(graph, totals, "weight")
        return graph

    def __call__(self, situation: Situation) -> Adjacency | None:
        """Give the graph that takes over now, if any."""
        scheduled = self.adjacencies.get(situation.iteration)
        return scheduled and scheduled.on(situation._adjacency)

    def __repr__(self) -> str:
        steps = list(map(str, self.adjacencies))
        shown = steps if len(steps) < 9 else [*steps[:3], f"... {len(steps) - 4:,} more", steps[-1]]
        return f"Schedule(at {', '.join(shown)})"


@dataclass(frozen=True)
class AdaptiveRandom:
    """The topology of Standard PSO 2007, for a swarm's `rewire`: random links, drawn anew.

    All links are drawn anew after any step that fails to improve the swarm's best, and at the
    start if the swarm's graph has no edges.

    Parameters
    ----------
    k : int
        Each particle informs so many others, drawn with replacement.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(nx.empty_graph(20), rewire=AdaptiveRandom(k=3))
    >>> ss.run(swarm, ss.problems.sphere(5), 200, seed=1).success
    True
    """

    k: int = 3

    def __post_init__(self) -> None:
        vars(self)["k"] = checks.whole("k", self.k)

    def __call__(self, situation: Situation) -> Adjacency:
        """Give the graph for the coming step."""
        return self.redraw([situation])[0]

    def redraw(self, situations: list[Situation]) -> list[Adjacency]:
        """Do the same for several trials at one step, with their links drawn as one array."""
        adjacencies = [now._adjacency for now in situations]
        t, n = situations[0].iteration, len(adjacencies[0].nodes)
        due = [
            k
            for k, now in enumerate(situations)
            if not now.improved or (t == 1 and not adjacencies[k].size)
        ]
        if not due:
            return adjacencies
        seeds, informer = draws.counter([situations[k].seed for k in due]), np.arange(n)
        keys = draws.key(seeds[:, None], "rewire", t, informer)
        listeners = informed(keys[..., None], draws.counter(np.arange(self.k)), n).astype(np.intp)
        # Number each link by trial, target and source: sorting them is then all that is left.
        links = (listeners + n * np.arange(len(due))[:, None, None]) * n + informer[:, None]
        links = np.unique(links[listeners != informer[:, None]])
        ends = np.searchsorted(links, n * n * np.arange(len(due) + 1)).tolist()
        sources, targets, weights = links % n, links // n % n, np.ones(len(links))
        for k, e in zip(due, map(slice, ends, ends[1:]), strict=True):
            old = adjacencies[k]
            adjacencies[k] = Adjacency(
                old.nodes, sources[e], targets[e], weights[e], True, old.node_data
            )
        return adjacencies


@formula
def informed(key: draws.Key, link: draws.Key, n: int) -> Real:
    """Whom one of a particle's random links informs, from that particle's key for the step."""
    return np.floor(draws.halves(draws.split(key, link))[0] * n)
