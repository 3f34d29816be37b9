"""Who followed whom, summed over steps. The pair "i informs j" has the key i * n + j."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from . import leadership, lineage
from .loops import Loop
from .recording import BLOCK, Recording


class Tally(NamedTuple):
    """A sparse sum: the keys that occur, in rising order, and the total of each."""

    keys: np.ndarray
    totals: np.ndarray


def tally(keys: np.ndarray, amounts: np.ndarray | None = None) -> Tally:
    """Sum the amounts by key, or count the keys."""
    if len(keys) and keys.max() < 8 * len(keys) + 2**14:
        totals = np.bincount(keys, amounts)
        keys = np.flatnonzero(totals != 0)
        return Tally(keys, totals[keys].astype(float, copy=False))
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


def follows(trace: Recording, first: int, last: int) -> Tally:
    """Count the steps in which each particle followed each other one, or itself."""
    return merged(_voices(trace, steps, len(steps), False) for steps in trace.blocks(first, last))


def mutual(trace: Recording, steps: range, window: int) -> Tally:
    """Count the same for each pair i <= j either way, and for each `window` of the steps apart.

    A window's keys are n² above those of the window before.
    """
    return _voices(trace, steps, window, True)


def _voices(trace: Recording, steps: range, window: int, either_way: bool) -> Tally:
    n, moves = len(trace.nodes), trace.moves_in(steps)
    start, source, share = None, trace.informants.ravel()[moves], None
    size = len(source)
    if trace.packed is not None:
        start, source, _, share = trace.packed
        start = start[moves.start : moves.stop + 1]
        size = int(start[-1] - start[0])
    most = min(size, len(steps) // window * n * n)
    keys, sums, entry = np.empty(most, np.intp), np.empty(most), np.full((min(n, 32), n), -1)
    how = len(steps), window, either_way
    count = _sum_voices(start, source, share, *how, keys, sums, entry, rounds=size)
    return tally(keys[:count], sums[:count])


@Loop
def _sum_voices(
    start: np.ndarray | None,
    source: np.ndarray,
    share: np.ndarray | None,
    steps: int,
    window: int,
    either_way: bool,
    keys: np.ndarray,
    sums: np.ndarray,
    entry: np.ndarray,
) -> int:
    """Fill `keys` and `sums` for each window, source and listener, and give their number.

    `start` is None if each move has one voice, and `share` if a move's voices are equal.
    Listeners are taken a few at a time: `entry` holds each pair's latest place, a row a listener.
    """
    (few, n), count = entry.shape, 0
    for k in range(steps // window):
        for group in range(0, n, few):
            first_entry = count
            for step in range(k * window, (k + 1) * window):
                for row in range(min(few, n - group)):
                    j, move = group + row, step * n + group + row
                    low = move if start is None else start[move]
                    voices = 1 if start is None else start[move + 1] - low
                    for voice in range(voices):
                        i = source[low + voice]
                        if i < 0:
                            continue
                        at = entry[row, i]
                        if at < first_entry:
                            at = entry[row, i] = count
                            pair = j * n + i if either_way and j < i else i * n + j
                            keys[at], sums[at], count = k * n * n + pair, 0.0, count + 1
                        sums[at] += 1 / voices if share is None else share[low + voice]
    return count


def fruitful(trace: Recording, first: int, last: int) -> Tally:
    """Count the same as `follows`, for only the moves that made a discovery."""

    def count(steps: range) -> Tally:
        ids, moves = trace.found_in(steps)
        heard = trace.voices_of(moves)
        listeners = heard.each(trace.events.particle[ids])
        return tally(_keys(trace, heard.source, listeners), heard.share)

    return merged(map(count, trace.blocks(first, last)))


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
    graphs = trace.graphs_during(first, last)
    many = max(1, BLOCK // max([1, *(graph.size for graph, _ in graphs)]))

    def count(start: int) -> Tally:
        some = graphs[start : start + many]
        sources, targets = zip(*((graph.sources, graph.targets) for graph, _ in some), strict=True)
        steps = np.array([len(steps) for _, steps in some], float).repeat(list(map(len, sources)))
        return tally(_keys(trace, np.concatenate(sources), np.concatenate(targets)), steps)

    return merged(map(count, range(0, len(graphs), many))), any(g.directed for g, _ in graphs)


def edge_use(trace: Recording, first: int, last: int, counts: Tally) -> tuple[np.ndarray, ...]:
    """Give the keys of the edges that stood in any of these steps, and whether each was followed.

    Where all the graphs are undirected, an edge stands once and counts as used either way.
    """
    n, ((edges, _), directed) = len(trace.nodes), stood(trace, first, last)
    if directed:
        return edges, totals_at(counts, edges) > 0
    source, listener = np.divmod(edges, n)
    both_ways = np.array([edges, listener * n + source]).compress(source < listener, axis=1)
    return both_ways[0], totals_at(counts, both_ways).sum(axis=0) > 0


def totals_at(counts: Tally, keys: np.ndarray) -> np.ndarray:
    """Look up the totals of some keys; 0 for those that do not occur."""
    if not len(counts.keys):
        return np.zeros(keys.shape)
    at = counts.keys[:-1].searchsorted(keys)
    return counts.totals[at] * (counts.keys[at] == keys)


def _keys(trace: Recording, sources: np.ndarray, listeners: np.ndarray) -> np.ndarray:
    return sources * np.intp(len(trace.nodes)) + listeners


def _sum(parts: list[Tally]) -> Tally:
    if len(parts) == 1:
        return parts[0]
    nothing = Tally(np.empty(0, np.intp), np.empty(0))
    return tally(*map(np.concatenate, zip(nothing, *parts, strict=True)))
