"""Whom a discovery reached, by lineage, by copying or by catching up."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from .. import checks
from . import lineage
from .distances import hops_in_time
from .frames import labels
from .recording import Recording

if TYPE_CHECKING:
    import pandas as pd

DEFINITIONS = ("lineage", "copies", "catch-up")


def members(trace: Recording, discovery: int, definition: str) -> np.ndarray:
    """Mark the discoveries that are in a cascade."""
    if checks.choice("definition", definition, DEFINITIONS) == "catch-up":
        return trace.costs <= trace.costs[discovery]
    if definition == "copies":
        return lineage.copies(trace, discovery)
    lineage.check_known(trace, discovery)
    return lineage.inherit(trace, np.array([discovery])) >= 0


def arrivals(trace: Recording, discovery: int, member: np.ndarray) -> np.ndarray:
    """Give the id of the discovery with which each particle joined, the finder's first."""
    t, particle, _, planted = trace.events
    ids, first = np.flatnonzero(member), np.full(len(trace.nodes), len(t))
    np.minimum.at(first, particle[ids], ids)
    first = np.sort(first[first < len(t)])
    since = first > discovery if planted[discovery] else t[first] >= t[discovery]
    return np.append(discovery, first[since & (particle[first] != particle[discovery])])


def cascade(trace: Recording, discovery: int, definition: str) -> pd.DataFrame:
    """Tabulate whom a discovery reached, when, and by which path."""
    import pandas as pd

    member = members(trace, discovery, definition)
    ids = arrivals(trace, discovery, member)
    t, particle = trace.events.iteration[ids].astype(int), trace.events.particle[ids]
    doubt = np.inf  # from this iteration on, a discovery may descend from it unseen
    if definition == "catch-up":
        member = lineage.inherit(trace, np.array([discovery])) >= 0
        for first in lineage.unexplained(trace, discovery)[:1]:
            doubt = trace.events.iteration[first]
    paths, unknown = _paths(trace, discovery, ids, member), ~member[ids] & (t >= doubt)
    descendant = pd.arrays.BooleanArray(member[ids], unknown) if unknown.any() else member[ids]
    deadlines = np.zeros(len(trace.nodes))
    deadlines[particle] = t
    return pd.DataFrame(
        {
            "particle": labels(trace.nodes)[particle],
            "discovery": ids,
            "iteration": t,
            "delay": t - t[0],
            "distance": distances(trace, discovery, deadlines)[particle],
            "descendant": descendant,
            "path": pd.Series(
                [None if lost else path for path, lost in zip(paths, unknown, strict=True)],
                dtype=object,
            ),
        }
    )


def distances(trace: Recording, discovery: int, deadlines: np.ndarray) -> np.ndarray:
    """Give the hops that a discovery needed to reach each particle by its step in `deadlines`."""
    first, finder = trace.first_heard(discovery), int(trace.events.particle[discovery])
    graphs = trace.graphs_during(first, max(first, trace.iterations))
    return hops_in_time(finder, graphs, deadlines, one_a_step=trace.order == "synchronous")


def takeover(trace: Recording, discovery: int, definition: str) -> pd.Series:
    """Give the share of the swarm in a cascade at each delay."""
    import pandas as pd

    t = trace.events.iteration[arrivals(trace, discovery, members(trace, discovery, definition))]
    reached = np.bincount(t - t[0], minlength=trace.iterations - t[0] + 1).cumsum()
    return pd.Series(reached / len(trace.nodes), name=definition).rename_axis("delay")


def _paths(trace: Recording, discovery: int, ids: np.ndarray, member: np.ndarray) -> list[tuple]:
    """Give the particles by which each of `ids` descends from the discovery; none if it doesn't."""
    carrier, teller = (column.item for column in lineage.carriers(trace, discovery, member))
    finder = trace.events.particle.item
    known: dict[int, tuple] = {-1: (), discovery: (finder(discovery),)}
    for end in ids.tolist():
        walk, at = [], end
        while at not in known:
            walk.append(at)
            at = carrier(at)
        hands = [*known[at], *(i for k in reversed(walk) for i in (teller(k), finder(k)))]
        # A particle that builds on its own discovery is no further hop.
        known[end] = tuple(i for i, _ in groupby(hands)) if known[at] else ()
    return [tuple(trace.nodes[i] for i in known[end]) for end in ids.tolist()]
