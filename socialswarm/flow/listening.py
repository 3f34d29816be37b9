"""What each particle heard in each step, worked out from a trace a block of steps at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import draws
from ..swarm.adjacency import spans
from ..swarm.links import fitness_weight, link_holds
from ..swarm.order import shuffles

if TYPE_CHECKING:
    from .trace import Trace

BLOCK = 2**19  # voices in memory at a time


class Voices(NamedTuple):
    """Who guided some moves. The shares of one move add up to 1, unless it heard nobody."""

    move: np.ndarray  # a position among the moves asked about
    source: np.ndarray
    share: np.ndarray


def holdings(trace: Trace) -> np.ndarray:
    """The id of each particle's personal best after each iteration, from 0; -1 for none."""
    t, i, _, _ = trace.events
    kind = np.int32 if len(t) < 2**31 else np.int64
    held = np.full((trace.iterations + 1, len(trace.nodes)), -1, kind)
    held[t, i] = np.arange(len(t), dtype=kind)  # a planted best comes last, and so stays
    return np.maximum.accumulate(held, axis=0, out=held)


def turns(trace: Trace) -> np.ndarray:
    """When each particle had its turn in each step; row 0 is unused."""
    n, kind = len(trace.nodes), trace.informants.dtype
    places = np.broadcast_to(np.arange(n, dtype=kind), (trace.iterations + 1, n))
    if trace.order != "shuffled":
        return places
    shuffled = places.copy()
    for steps in blocks(trace, 1, trace.iterations):
        t = np.arange(steps.start, steps.stop)
        seeds = _seeds(trace, t)
        for seed in np.unique(seeds):
            these = t[seeds == seed]
            shuffled[these[:, None], shuffles(seed, these, n)[0]] = places[0]
    return shuffled


def heard(trace: Trace, t: np.ndarray, listener: np.ndarray, source: np.ndarray) -> np.ndarray:
    """The id of the discovery that `source` offered `listener` in step `t`, or -1."""
    held, found = trace.held, trace.events.iteration
    if trace.order == "synchronous":
        ids = held[t - 1, source]
    else:
        ids = held[t - (trace._turns[t, source] >= trace._turns[t, listener]), source]
        for late in np.flatnonzero(trace.events.planted)[::-1]:  # put there only after its step
            ids[(ids == late) & (t == found[late])] = _replaced(trace, late)
    for particle, iteration, since in sorted(trace.withheld, reverse=True):
        secret = held[min(iteration, trace.iterations), particle]
        if secret >= 0 and found[secret] == iteration:
            ids[(ids == secret) & (listener != particle) & (t >= since)] = _replaced(trace, secret)
    ids[source < 0] = -1
    return ids


def voices(trace: Trace, t: np.ndarray, listener: np.ndarray) -> Voices:
    """Who guided the move of each `listener` in step `t`, which must be in rising order."""
    informant = trace.informants[t - 1, listener]
    if trace.weighting is None:
        move = np.flatnonzero(informant >= 0)
        return Voices(move, informant[move].astype(np.intp), np.ones(len(move)))
    move, source, weight = _neighbors(trace, t, listener)
    when, who = t[move], listener[move]
    ids = heard(trace, when, who, source)
    audible = ids >= 0
    for particle, since in trace.silenced:
        audible &= (source != particle) | (who == particle) | (when < since)
    if trace.link_failure:
        keys = draws.key(_seeds(trace, t), "link", t)[move]
        audible &= link_holds(keys, draws.counter(who), draws.counter(source), trace.link_failure)
    move, source, ids, weight = move[audible], source[audible], ids[audible], weight[audible]
    if trace.weighting == "equal":
        weight = np.ones(len(move))
    elif trace.weighting == "fitness":
        best = heard(trace, t, listener, informant)[move]
        with np.errstate(all="ignore"):
            weight = fitness_weight(trace.costs[ids], trace.costs[best])
        move, source, weight = move[weight > 0], source[weight > 0], weight[weight > 0]
    return Voices(move, source, weight / np.bincount(move, weight)[move])


def blocks(trace: Trace, first: int, last: int, multiple: int = 1) -> Iterator[range]:
    """The steps from `first` to `last`, in stretches that are a `multiple` long."""
    width = len(trace.nodes)
    if trace.weighting is not None:
        width += max(len(adjacency.sources) for _, adjacency in trace.adjacencies)
    length = multiple * max(1, BLOCK // (width * multiple))
    return (range(t, min(t + length, last + 1)) for t in range(first, last + 1, length))


def moves(trace: Trace, steps: range) -> tuple[np.ndarray, np.ndarray]:
    """The step and the particle of every move in some steps."""
    n = len(trace.nodes)
    return np.arange(steps.start, steps.stop).repeat(n), np.tile(np.arange(n), len(steps))


def found_in(trace: Trace, steps: range) -> np.ndarray:
    """The ids of the discoveries that moves made in some steps."""
    times = trace.events.iteration
    low, high = np.searchsorted(times, np.array([steps.start, steps.stop], times.dtype))
    return low + np.flatnonzero(~trace.events.planted[low:high])


def _neighbors(trace: Trace, t: np.ndarray, listener: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each edge into a mover on the graph of its step: the move, the source and the weight."""
    own = np.arange(len(t) if trace.include_self else 0)
    parts = [(own, listener[own].astype(np.intp), np.ones(len(own)))]
    for adjacency, steps in trace.graphs_during(int(t[0]), int(t[-1])) if len(t) else ():
        low, high = np.searchsorted(t, np.array([steps.start, steps.stop], t.dtype))
        indptr = np.searchsorted(adjacency.targets, np.arange(len(trace.nodes) + 1))
        start, count = indptr[listener[low:high]], np.diff(indptr)[listener[low:high]]
        edge = spans(start, count)
        parts.append(
            (np.arange(low, high).repeat(count), adjacency.sources[edge], adjacency.weights[edge])
        )
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _replaced(trace: Trace, discovery: int) -> int:
    """The personal best that a discovery replaced, or -1."""
    finder = trace.events.particle
    return np.flatnonzero(finder[:discovery] == finder[discovery]).max(initial=-1)


def _seeds(trace: Trace, t: np.ndarray) -> np.ndarray:
    """The seed that each step drew from."""
    seeds = np.full(len(t), trace.seed, np.uint64)
    for seed, since in trace.reseeded:
        seeds[t >= since] = seed
    return seeds
