"""Who followed whom, summed over steps. The pair "i informs j" has the key i * n + j."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .recording import Recording


class Tally(NamedTuple):
    """A sparse sum: the keys that occur, in rising order, and the total of each."""

    keys: np.ndarray
    totals: np.ndarray


def tally(keys: np.ndarray, amounts: np.ndarray) -> Tally:
    if len(keys) and keys.max() < 8 * len(keys):
        totals = np.bincount(keys, amounts)
        return Tally(np.flatnonzero(totals), totals[totals != 0])
    keys, which = np.unique(keys, return_inverse=True)
    return Tally(keys, np.bincount(which, amounts, len(keys)))


def merged(parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> Tally:
    """One tally of many keys and amounts, with few of them in memory at a time."""
    held, waiting = [(np.empty(0, np.intp), np.empty(0))], 0
    for part in parts:
        held.append(part)
        waiting += len(part[0])
        if waiting > 2**18 + len(held[0][0]):
            held, waiting = [tally(*map(np.concatenate, zip(*held, strict=True)))], 0
    return tally(*map(np.concatenate, zip(*held, strict=True)))


def follows(trace: Recording, first: int, last: int, window: int | None = None) -> Tally:
    """The steps in which each particle followed each other one, or itself.

    With `window`, each run of so many steps is tallied apart, its keys n² above the last one's.
    """
    n = len(trace.nodes)

    def count(steps: range) -> Tally:
        move, source, _, share = trace.voices_of(trace.moves_in(steps))
        t, listener = np.divmod(move, n)
        if window:
            listener = listener + (steps.start + t - first) // window * n * n
        return tally(source * np.intp(n) + listener, share)

    return merged(map(count, trace.blocks(first, last)))


def fruitful(trace: Recording, first: int, last: int) -> Tally:
    """The same as `follows`, for only the moves that made a discovery."""

    def count(steps: range) -> Tally:
        ids, moves = trace.found_in(steps)
        move, source, _, share = trace.voices_of(moves)
        return tally(source * np.intp(len(trace.nodes)) + trace.events.particle[ids[move]], share)

    return merged(map(count, trace.blocks(first, last)))


def exerted(counts: Tally, n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each particle, how much the others followed it, and how much it followed itself."""
    source, listener = np.divmod(counts.keys, n)
    own = source == listener
    return np.bincount(source, counts.totals * ~own, n), np.bincount(source, counts.totals * own, n)


def edge_use(
    trace: Recording, first: int, last: int, counts: Tally
) -> tuple[np.ndarray, np.ndarray]:
    """The keys of the edges that stood in any of these steps, and whether each was followed.

    Where all the graphs are undirected, an edge stands once and counts as used either way.
    """
    n, adjacencies = (
        len(trace.nodes),
        [adjacency for adjacency, _ in trace.graphs_during(first, last)],
    )
    edges = merged(
        (w.sources.astype(np.intp) * n + w.targets, np.ones(len(w.sources))) for w in adjacencies
    ).keys
    if any(adjacency.directed for adjacency in adjacencies):
        return edges, np.isin(edges, counts.keys)
    edges = edges[edges // n < edges % n]
    return edges, np.isin(edges, _undirected(counts.keys, n))


def interaction_diversity(trace: Recording, first: int, last: int, window: int) -> float:
    """Oliveira and others' measure, averaged over the whole windows from step `first` on.

    Dropping the edges at or below a threshold leaves n components, less one for each edge above
    it in a maximum spanning forest. So over all thresholds from 0 to 1, one minus the mean number
    of components over n is that forest's weight over n.
    """
    from scipy.sparse import csgraph, csr_array

    n, windows, weight = len(trace.nodes), (last - first + 1) // window, 0.0
    for steps in trace.blocks(first, first + windows * window - 1, multiple=window):
        counts = follows(trace, steps[0], steps[-1], window)
        keys, totals = tally(_undirected(counts.keys, n), counts.totals)
        row, column = keys // n, keys // (n * n) * n + keys % n  # each window has its own nodes
        size, ends = len(steps) // window * n, (row.astype(np.int32), column.astype(np.int32))
        graph = csr_array((-totals * (row != column), ends), (size, size))
        weight -= csgraph.minimum_spanning_tree(graph, overwrite=True).data.sum()
    return weight / (2 * window * n * windows)


def _undirected(keys: np.ndarray, n: int) -> np.ndarray:
    """The keys with the lower index of each pair first."""
    i, j = keys // n % n, keys % n
    return keys + (i > j) * (j - i) * (n - 1)
