"""Descent among discoveries: each descends from those that guided the move that made it.

Most rules follow one informant, so discoveries form a forest of parents. Under a rule that hears
all, a discovery descends from every one that pulled on the move.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .listening import blocks, found_in, heard, voices

if TYPE_CHECKING:
    from .trace import Trace


class Links(NamedTuple):
    child: np.ndarray
    guide: np.ndarray
    share: np.ndarray


def parents(trace: Trace) -> np.ndarray:
    """For each discovery, the id of the informant's discovery that guided the move, or -1."""
    found = np.full(len(trace.events.value), -1, trace.held.dtype)
    for steps in blocks(trace, 1, trace.iterations):
        ids = found_in(trace, steps)
        t, i = trace.events.iteration[ids], trace.events.particle[ids]
        found[ids] = heard(trace, t, i, trace.informants[t - 1, i])
    return found


def chain(trace: Trace, discovery: int) -> np.ndarray:
    """A discovery's parent, that one's parent and so on: the oldest first, and itself last."""
    ids, parent = [], trace.parents.item
    while discovery >= 0:
        ids.append(discovery)
        discovery = parent(discovery)
    return np.array(ids[::-1], np.intp)


def inherit(trace: Trace, line: np.ndarray) -> np.ndarray:
    """For each discovery, the last place in `line` that it is or descends from, or -1.

    Each discovery in `line` must descend from the one before.
    """
    place = np.full(len(trace.events.value) + 1, -1, trace.held.dtype)  # the last is nobody's
    place[line] = np.arange(len(line))
    if trace.weighting is None:
        up = np.append(trace.parents, -1)
        up[line] = line
        while not np.array_equal(up, further := up.take(up)):  # twice as far each time
            up = further
        return place[up[:-1]]
    for steps in _blocks_from(trace, line[0]):
        for child, guide, _ in _by_step(trace, steps):
            np.maximum.at(place, child, place[guide])
            while trace.order != "synchronous" and (place[guide] > place[child]).any():
                np.maximum.at(place, child, place[guide])
    return place[:-1]


def carriers(trace: Trace, discovery: int) -> np.ndarray:
    """For each descendant of a discovery, the best of that lineage that guided it; otherwise -1."""
    member = inherit(trace, np.array([discovery])) >= 0
    carrier = np.where(member & (trace.weighting is None), trace.parents, -1)
    lowest = np.full(len(member) if trace.weighting else 0, np.inf)
    for steps in _blocks_from(trace, discovery) if trace.weighting else ():
        child, guide, _ = _links(trace, steps)
        child, guide = child[member[guide]], guide[member[guide]]
        np.minimum.at(lowest, child, trace.costs[guide])
        best = trace.costs[guide] == lowest[child]
        carrier[child[best]] = guide[best]
    carrier[discovery] = -1
    return carrier


def ancestors(trace: Trace, discovery: int) -> tuple[np.ndarray, np.ndarray]:
    """A discovery and those that it descends from, the oldest first, and the weight of each.

    Walk back from the discovery, choosing each guide with its share of the move: the weight is
    the chance of passing through that ancestor.
    """
    if trace.weighting is None:
        ids = chain(trace, discovery)
        return ids, np.ones(len(ids))
    weight = np.zeros(len(trace.events.value))
    weight[discovery] = 1
    for steps in reversed(list(blocks(trace, 1, int(trace.events.iteration[discovery])))):
        for child, guide, share in reversed(_by_step(trace, steps)):
            low, high = child.min(), child.max() + 1
            fresh, within = weight[low:high], (guide >= low) & (guide < high)
            while fresh.any():  # more than once only where news travels within a step
                passed = fresh[child - low] * share
                np.add.at(weight, guide, passed)
                fresh = np.zeros(high - low)
                np.add.at(fresh, guide[within] - low, passed[within])
    weight[discovery] = 0
    ids = np.flatnonzero(weight)
    return np.append(ids, discovery), np.append(weight[ids], 1)


def _blocks_from(trace: Trace, discovery: int) -> Iterator[range]:
    return blocks(trace, max(1, int(trace.events.iteration[discovery])), trace.iterations)


def _links(trace: Trace, steps: range) -> Links:
    ids = found_in(trace, steps)
    t, i = trace.events.iteration[ids], trace.events.particle[ids]
    move, source, share = voices(trace, t, i)
    return Links(ids[move], heard(trace, t[move], i[move], source), share)


def _by_step(trace: Trace, steps: range) -> list[Links]:
    """The links into the discoveries of each step that made any."""
    links = _links(trace, steps)
    order = np.argsort(links.child, kind="stable")
    child, guide, share = (column[order] for column in links)
    ends = np.flatnonzero(np.diff(trace.events.iteration[child], prepend=-1, append=-1)).tolist()
    return [Links(child[k], guide[k], share[k]) for k in map(slice, ends, ends[1:])]
