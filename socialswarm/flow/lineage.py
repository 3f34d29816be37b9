"""Descent among discoveries: each descends from those that guided the move that made it.

Where each move follows one informant, discoveries form a forest of parents. Where a move uses
several bests, its discovery descends from all of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .loops import Loop
from .recording import NOBODY, UNKNOWN, Recording


class UnknownDescent(ValueError):
    """An answer depends on a best that was heard, but is no recorded discovery."""

    def __init__(self, what: str, discovery: int) -> None:
        super().__init__(what, discovery)

    def __str__(self) -> str:
        return (
            "{} cannot be known: the move that made discovery {} used a best that a subclass "
            "made up, and that is no earlier discovery of the run".format(*self.args)
        )


class Links(NamedTuple):
    """Which discoveries guided which, in order of child."""

    child: np.ndarray
    guide: np.ndarray
    teller: np.ndarray  # the guide's finder, unless another particle relayed it
    share: np.ndarray


def chain(trace: Recording, discovery: int) -> np.ndarray:
    """Give a discovery's parent, that one's parent and so on: the oldest first, itself last."""
    ids = np.empty(len(trace.parents), np.intp)
    ids = ids[: _climb(trace.parents, int(discovery), ids, rounds=trace.iterations)][::-1].copy()
    if trace.parents[ids[0]] == UNKNOWN:
        raise UnknownDescent(f"the ancestry of discovery {discovery}", ids[0])
    return ids


@Loop
def _climb(parents: np.ndarray, at: int, ids: np.ndarray) -> int:
    count = 0
    while at >= 0:
        ids[count], at, count = at, parents[at], count + 1
    return count


def origins(trace: Recording) -> np.ndarray:
    """Give each discovery's invention: itself, or the one of which it is a copy; -2 unknown."""
    if trace.copied is None:
        return np.full(len(trace.costs), UNKNOWN)
    return _roots(np.where(trace.copied, trace.parents, np.arange(len(trace.costs))))


def copies(trace: Recording, discovery: int) -> np.ndarray:
    """Mark a discovery, its copies, their copies and so on."""
    if trace.copied is None:
        raise ValueError("this trace was saved in format 1, which did not record copies")
    up = np.where(trace.copied, trace.parents, NOBODY)
    up[discovery] = discovery
    roots = _roots(up)
    for doubtful in np.flatnonzero(up[discovery:] == UNKNOWN)[:1] + discovery:
        raise UnknownDescent(f"the copies of discovery {discovery}", doubtful)
    return roots == discovery


def inherit(trace: Recording, line: np.ndarray) -> np.ndarray:
    """Give for each discovery the last place in `line` that it is or descends from, or -1.

    Each discovery in `line` must descend from the one before. Only known descent counts.
    """
    place = np.full(len(trace.costs) + 2, -1, trace.parents.dtype)  # the last two: -2 and -1
    place[line] = np.arange(len(line))
    t = trace.events.iteration
    if trace.packed is None:
        _pass_on(place, np.arange(len(t)), trace.parents, t, rounds=len(t))
    else:
        for links in _links_after(trace, line[0]):
            _pass_on(place, links.child, links.guide, t, rounds=len(links.child))
    return place[:-2]


def unexplained(trace: Recording, discovery: int) -> np.ndarray:
    """Give the discoveries with an unknown guide, from the step of `discovery` on."""
    tags = trace.tags if trace.packed is None else trace.packed.tag
    if tags.min(initial=0) > UNKNOWN and trace.parents.min(initial=0) > UNKNOWN:
        return np.empty(0, np.intp)
    found = [links.child[links.guide == UNKNOWN] for links in _links_after(trace, discovery)]
    return np.setdiff1d(np.concatenate([[discovery], *found]), [discovery])


def check_known(trace: Recording, discovery: int) -> None:
    """Refuse to list a discovery's descendants if some cannot be known."""
    for doubtful in unexplained(trace, discovery)[:1]:
        raise UnknownDescent(f"the lineage of discovery {discovery}", doubtful)


def carriers(trace: Recording, discovery: int, member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give for each `member` of a lineage the best member that guided it, and who told that one."""
    carrier, teller = np.full((2, len(member)), NOBODY, trace.parents.dtype)
    lowest, member = np.full(len(member), np.inf), np.append(member, [False, False])
    for links in _links_after(trace, discovery):
        inside = member[links.guide] & member[links.child]
        child, guide, told_by, _ = (column[inside] for column in links)
        np.minimum.at(lowest, child, trace.costs[guide])
        best = trace.costs[guide] == lowest[child]
        carrier[child[best]], teller[child[best]] = guide[best], told_by[best]
    return carrier, teller


def ancestors(trace: Recording, discovery: int) -> tuple[np.ndarray, np.ndarray]:
    """Give a discovery and those that it descends from, the oldest first, and the weight of each.

    Walk back from the discovery, choosing each guide with its share of the move: the weight is
    the chance of passing through that ancestor.
    """
    if trace.packed is None:
        ids = chain(trace, discovery)
        return ids, np.ones(len(ids))
    weight = np.zeros(len(trace.costs) + 2)  # the last two: -2 and -1
    weight[discovery] = 1
    for steps in reversed(list(trace.blocks(1, int(trace.events.iteration[discovery])))):
        for child, guide, _, share in reversed(_by_step(trace, _links(trace, steps))):
            low, high = child[0], child[-1] + 1
            fresh, within = weight[low:high], (guide >= low) & (guide < high)
            while fresh.any():  # more than once only where news travels within a step
                passed = fresh[child - low] * share
                np.add.at(weight, guide, passed)
                fresh = np.zeros(high - low)
                np.add.at(fresh, guide[within] - low, passed[within])
            if weight[UNKNOWN]:
                doubtful = child[(guide == UNKNOWN) & (weight[child] > 0)][0]
                raise UnknownDescent(f"the ancestry of discovery {discovery}", doubtful)
    weight[discovery] = 0
    ids = np.flatnonzero(weight[:-2])
    return np.append(ids, discovery), np.append(weight[ids], 1)


def _roots(up: np.ndarray) -> np.ndarray:
    """Follow `up` from each discovery until it points to itself, or to -1 or -2."""
    up = np.append(up, [UNKNOWN, NOBODY])
    while (up != (further := up.take(up))).any():  # twice as far each time
        up = further
    return up[:-2]


@Loop
def _pass_on(place: np.ndarray, child: np.ndarray, guide: np.ndarray, t: np.ndarray) -> None:
    """Raise each child's place to the highest among its guides, their guides and so on.

    Within a step a guide can have a higher id than its child. Such a step is gone through again.
    """
    start = 0
    while start < len(child):
        k, step, ahead, raised = start, t[child[start]], False, False
        while k < len(child) and t[child[k]] == step:
            ahead |= guide[k] > child[k]
            own, told = place[child[k]], place[guide[k]]
            place[child[k]], raised = max(own, told), raised | (told > own)
            k += 1
        if not (ahead and raised):
            start = k


def _links_after(trace: Recording, discovery: int) -> Iterator[Links]:
    """Give the links from the first step that could use a discovery, a block at a time."""
    first = trace.first_heard(discovery)
    return (_links(trace, steps) for steps in trace.blocks(first, trace.iterations))


def _links(trace: Recording, steps: range) -> Links:
    ids, moves = trace.found_in(steps)
    heard = trace.voices_of(moves)
    child = heard.each(ids)
    return Links(child, trace.guides(child, heard.tag), heard.source, heard.shares)


def _by_step(trace: Recording, links: Links) -> list[Links]:
    steps = trace.events.iteration[links.child]
    ends = np.flatnonzero(np.diff(steps, prepend=-1, append=-1)).tolist()
    return [Links(*(column[k] for column in links)) for k in map(slice, ends, ends[1:])]
