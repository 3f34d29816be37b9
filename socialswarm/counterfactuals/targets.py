"""What a knockout takes out, particles or edges, and what is observed of each in intact runs."""

from collections.abc import Hashable, Iterable
from functools import lru_cache, partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..driver import run
from ..flow import Trace, influence
from ..flow.frames import Centralities, labels, looked_up, shares
from ..problems import sphere
from ..studies import Results
from ..swarm import Connect, Cut, Schedule, Silence, Swarm

COUNTS = {"discovery_share": influence.fruitful, "share": influence.follows}
SHARES = ("ancestry_share", *COUNTS)


class Particles:
    """The particles to silence from step `at`; by default all."""

    columns = (
        *("particle", *SHARES, "degree", "closeness", "betweenness"),
        *("discoveries_guided", "followed", "followed_self"),
    )

    def __init__(self, swarm: Swarm, given: Iterable[Hashable] | None, at: int) -> None:
        chosen = _listed("particles", swarm.nodes if given is None else given)
        for label in (label for label in chosen if label not in swarm.nodes):
            raise ValueError(f"particles must be nodes of the graph; got {label!r}")
        self.swarm, self.at = swarm, at
        self.rows = _distinct(
            "particles", [swarm.adjacency.index[label] for label in chosen], given
        )
        chosen = [swarm.nodes[i] for i in self.rows]
        self.names = pd.DataFrame({"particle": labels(chosen)})
        self.events = {f"silence {label!r}": Silence(label, at) for label in chosen}
        self.flow = {f"{name}_from_{at}": partial(_node_shares, name, at) for name in SHARES}

    def observed(self, intact: Results) -> pd.DataFrame:
        """Give each particle's mean shares of influence."""
        nodes = intact.nodes
        means = nodes[list(self.flow)].groupby(np.arange(len(nodes)) % self.swarm.size).mean()
        return pd.DataFrame(means.to_numpy()[self.rows], columns=SHARES)

    def centralities(self, iterations: int, more: Centralities) -> pd.DataFrame:
        """Give each particle's place in the graph, unless that differs from trial to trial."""
        if not isinstance(self.swarm.rewire, Schedule | None):
            if more:
                raise ValueError("centralities need one graph for all trials; this swarm rewires")
            return pd.DataFrame()
        changes = [event for event in self.swarm.events if isinstance(event, Cut | Connect)]
        bare = Swarm(self.swarm.graph, rewire=self.swarm.rewire, events=changes)
        steps = iterations if changes or bare.rewire else 1  # a run that only records the graphs
        trace = run(bare, sphere(1), steps, seed=0, trace=True, progress=False).trace
        assert trace is not None
        more = {"betweenness": nx.betweenness_centrality, **more}
        table = trace.influence(min(self.at, trace.iterations), centralities=more)
        return table[["degree", "closeness", *more]].iloc[self.rows].reset_index(drop=True)


class Edges:
    """The edges to cut from step `at`; True for all."""

    columns = ("u", "v", *COUNTS, "betweenness")

    def __init__(self, swarm: Swarm, given: Any, at: int) -> None:
        if swarm.rewire is not None:
            raise ValueError(
                f"edges can be knocked out only of a swarm with rewire=None; got {swarm.rewire!r}, "
                "which could bring a cut edge back"
            )
        self.graph, n, index = swarm.graph, swarm.size, swarm.adjacency.index
        self.pairs = _listed("edges", self.graph.edges if given is True else given)
        for edge in self.pairs:
            if not (
                isinstance(edge, tuple | list) and len(edge) == 2 and self.graph.has_edge(*edge)
            ):
                raise ValueError(f"edges must be pairs (u, v) that the graph has; got {edge!r}")
        keys = [frozenset(index[a] * n + index[b] for a, b in self._ways(*e)) for e in self.pairs]
        _distinct("edges", keys, given)
        for event in (event for event in swarm.events if isinstance(event, Cut | Connect)):
            if any(way in map(tuple, self.pairs) for way in self._ways(event.u, event.v)):
                raise ValueError(f"edges must list only edges that no event changes; got {event}")
        u, v = zip(*self.pairs, strict=True)
        self.names = pd.DataFrame({"u": labels(u), "v": labels(v)})
        self.events = {f"cut {u!r}, {v!r}": Cut(u, v, at) for u, v in self.pairs}
        self.flow = {
            f"{name}_from_{at}_on_{min(ways)}": partial(_edge_share, name, at, tuple(sorted(ways)))
            for name in COUNTS
            for ways in keys
        }

    def observed(self, intact: Results) -> pd.DataFrame:
        """Give each edge's mean shares of influence."""
        means = intact.table[list(self.flow)].mean().to_numpy()
        return pd.DataFrame(dict(zip(COUNTS, means.reshape(len(COUNTS), -1), strict=True)))

    def centralities(self, iterations: int, more: Centralities) -> pd.DataFrame:
        """Give each edge's place in the graph."""
        columns = {}
        for name, function in {"betweenness": nx.edge_betweenness_centrality, **more}.items():
            scores = {way: s for e, s in function(self.graph).items() for way in self._ways(*e)}
            columns[name] = looked_up(name, scores, list(map(tuple, self.pairs)))
        return pd.DataFrame(columns)

    def _ways(self, u: Hashable, v: Hashable) -> list[tuple[Hashable, Hashable]]:
        return [(u, v)] if self.graph.is_directed() else [(u, v), (v, u)]


def _listed(name: str, given: Any) -> list[Any]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not listed:
        raise ValueError(f"{name} must be a list of one or more {name}; got {given!r}")
    return listed


def _distinct(name: str, keys: list[Any], given: Any) -> list[Any]:
    if len(set(keys)) < len(keys):
        raise ValueError(f"{name} must all be different; got {given!r}")
    return keys


def _node_shares(name: str, at: int, trace: Trace) -> np.ndarray:
    if name == "ancestry_share":
        return shares(influence.ancestral(trace, at, trace.iterations))
    return shares(influence.exerted(COUNTS[name](trace, at, trace.iterations), len(trace.nodes))[0])


def _edge_share(name: str, at: int, keys: tuple[int, ...], trace: Trace) -> float:
    counts, total = _counted(name, at, trace)
    return float(influence.totals_at(counts, np.array(keys)).sum() / (total or np.nan))


@lru_cache(maxsize=1)  # the edges of a trace are asked for one after another
def _counted(name: str, at: int, trace: Trace) -> tuple[influence.Tally, float]:
    counts = COUNTS[name](trace, at, trace.iterations)
    return counts, influence.exerted(counts, len(trace.nodes))[0].sum()
