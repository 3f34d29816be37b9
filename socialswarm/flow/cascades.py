"""Whom a discovery reached, by lineage or by catching up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import checks
from .distances import hops_from
from .frames import labels
from .lineage import carriers, inherit

if TYPE_CHECKING:
    import pandas as pd

    from .trace import Trace

DEFINITIONS = ("lineage", "catch-up")


def arrivals(trace: Trace, discovery: int, definition: str) -> np.ndarray:
    """The id of the discovery with which each reached particle joined, the finder's first."""
    t, particle, _, planted = trace.events
    if checks.choice("definition", definition, DEFINITIONS) == "lineage":
        ids = np.flatnonzero(inherit(trace, np.array([discovery])) >= 0)
    else:
        ids = np.flatnonzero(trace.costs <= trace.costs[discovery])
    first = np.full(len(trace.nodes), len(t))
    np.minimum.at(first, particle[ids], ids)
    first = np.sort(first[first < len(t)])
    since = first > discovery if planted[discovery] else t[first] >= t[discovery]
    return np.append(discovery, first[since & (first != discovery)])


def cascade(trace: Trace, discovery: int, definition: str) -> pd.DataFrame:
    import pandas as pd

    ids = arrivals(trace, discovery, definition)
    t, particle = trace.events.iteration[ids].astype(int), trace.events.particle[ids]
    first_heard = max(1, t[0] + (trace.order == "synchronous" or trace.events.planted[discovery]))
    paths = _paths(trace, discovery, ids)
    return pd.DataFrame(
        {
            "particle": labels(trace.nodes)[particle],
            "discovery": ids,
            "iteration": t,
            "delay": t - t[0],
            "distance": hops_from(particle[:1].tolist(), trace.adjacency_at(first_heard))[particle],
            "descendant": [bool(path) for path in paths],
            "path": pd.Series(paths, dtype=object),
        }
    )


def takeover(trace: Trace, discovery: int, definition: str) -> pd.Series:
    import pandas as pd

    t = trace.events.iteration[arrivals(trace, discovery, definition)]
    reached = np.bincount(t - t[0], minlength=trace.iterations - t[0] + 1).cumsum()
    return pd.Series(reached / len(trace.nodes), name=definition).rename_axis("delay")


def _paths(trace: Trace, discovery: int, ids: np.ndarray) -> list[tuple]:
    """The particles by which each of `ids` descends from the discovery; empty if it does not."""
    carrier, finder = carriers(trace, discovery).item, trace.events.particle.item
    known: dict[int, tuple] = {-1: (), discovery: (trace.nodes[finder(discovery)],)}
    for end in ids.tolist():
        walk, at = [], end
        while at not in known:
            walk.append(at)
            at = carrier(at)
        path = known[at]
        if path:  # a particle that builds on its own discovery is no further hop
            hops = zip(walk, [*walk[1:], at], strict=False)
            path += tuple(trace.nodes[finder(a)] for a, b in hops if finder(a) != finder(b))[::-1]
        known[end] = path
    return [known[end] for end in ids.tolist()]
