"""Who followed whom, summed over steps. The pair "i informs j" has the key i * n + j."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from . import leadership, lineage
from .recording import Moves, Recording


class Tally(NamedTuple):
    """A sparse sum: the keys that occur, in rising order, and the total of each."""

    keys: np.ndarray
    totals: np.ndarray


def tally(keys: np.ndarray, amounts: np.ndarray | None = None) -> Tally:
    """Sum the amounts by key, or count the keys."""
    if len(keys) and keys.max() < 8 * len(keys):
        totals = np.bincount(keys, amounts)
        keys = np.flatnonzero(totals != 0)
        return Tally(keys, totals[keys].astype(float))
    keys, which = np.unique(keys, return_inverse=True)
    return Tally(keys, np.bincount(which, amounts, len(keys)).astype(float))


def merged(parts: Iterable[Tally]) -> Tally:
    """Make one tally of many, with few of them in memory at a time."""
    held, waiting = [], 0
    for part in parts:
        held.append(part)
        waiting += len(part.keys)
        if waiting > 2**18 + len(held[0].keys):
            held, waiting = [_sum(held)], 0
    return _sum(held)


def follows(trace: Recording, first: int, last: int, window: int | None = None) -> Tally:
    """Count the steps in which each particle followed each other one, or itself.

    With `window`, each run of so many steps is tallied apart, its keys n² above the last one's.
    """
    n = len(trace.nodes)

    def count(steps: range) -> Tally:
        apart = (np.arange(steps.start, steps.stop) - first) // (window or last) * n * n
        listeners = (apart.repeat(n).reshape(-1, n) + np.arange(n)).ravel()
        return _pairs(trace, trace.moves_in(steps), listeners)

    return merged(map(count, trace.blocks(first, last)))


def fruitful(trace: Recording, first: int, last: int) -> Tally:
    """Count the same as `follows`, for only the moves that made a discovery."""
    found = map(trace.found_in, trace.blocks(first, last))
    return merged(_pairs(trace, moves, trace.events.particle[ids]) for ids, moves in found)


def exerted(counts: Tally, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Give how much the others followed each particle, and how much it followed itself."""
    source, listener = np.divmod(counts.keys, n)
    own = source == listener
    return np.bincount(source, counts.totals * ~own, n), np.bincount(source, counts.totals * own, n)


def ancestral(trace: Recording, first: int, last: int) -> np.ndarray:
    """Give each particle's weight in the final best's ancestry; 0 if that cannot be known."""
    ids, weights = np.empty(0, int), np.empty(0)
    with suppress(lineage.UnknownDescent):
        for best in leadership.records(trace)[-1:]:
            ids, weights = lineage.ancestors(trace, best)
    step = trace.events.iteration[ids].clip(1)  # starts count with the first step
    inside = (first <= step) & (step <= max(1, last))
    return np.bincount(trace.events.particle[ids], weights * inside, len(trace.nodes))


def stood(trace: Recording, first: int, last: int) -> tuple[Tally, bool]:
    """Count the steps in which each edge stood, and say whether any graph was directed."""
    n, graphs = np.intp(len(trace.nodes)), trace.graphs_during(first, last)
    counts = (tally(w.sources * n + w.targets, np.full(len(w.sources), len(t))) for w, t in graphs)
    return merged(counts), any(graph.directed for graph, _ in graphs)


def edge_use(trace: Recording, first: int, last: int, counts: Tally) -> tuple[np.ndarray, ...]:
    """Give the keys of the edges that stood in any of these steps, and whether each was followed.

    Where all the graphs are undirected, an edge stands once and counts as used either way.
    """
    n, ((edges, _), directed) = len(trace.nodes), stood(trace, first, last)
    if directed:
        return edges, totals_at(counts, edges) > 0
    source, listener = np.divmod(edges, n)
    edges, back = edges[source < listener], (listener * n + source)[source < listener]
    return edges, totals_at(counts, edges) + totals_at(counts, back) > 0


def totals_at(counts: Tally, keys: np.ndarray) -> np.ndarray:
    """Look up the totals of some keys; 0 for those that do not occur."""
    if not len(counts.keys):
        return np.zeros(len(keys))
    at = np.searchsorted(counts.keys, keys).clip(max=len(counts.keys) - 1)
    return counts.totals[at] * (counts.keys[at] == keys)


def _pairs(trace: Recording, moves: Moves, listeners: np.ndarray) -> Tally:
    """Tally the voices of some moves. `listeners` holds each move's part of the key."""
    heard = trace.voices_of(moves)
    keys = np.multiply(heard.source, len(trace.nodes), dtype=np.intp)
    keys += heard.each(listeners)
    return tally(keys, heard.share)


def _sum(parts: list[Tally]) -> Tally:
    if len(parts) == 1:
        return parts[0]
    nothing = Tally(np.empty(0, np.intp), np.empty(0))
    return tally(*map(np.concatenate, zip(nothing, *parts, strict=True)))
