"""How the network of who followed whom falls apart as its weakest ties are dropped.

Dropping the ties up to a threshold leaves n components, less one for each stronger tie in a
maximum spanning forest. So an area under the curve of components is a sum over that forest.
"""

from collections.abc import Callable

import numpy as np

from .influence import follows, tally
from .recording import Recording

Lasting = Callable[[np.ndarray, np.ndarray], np.ndarray]


def interaction_diversity(trace: Recording, first: int, last: int, window: int) -> float:
    """Give Oliveira and others' measure, averaged over the whole windows from step `first` on."""
    return _forest_weight(trace, first, last, window, _as_oliveira)


def tie_strength(trace: Recording, first: int, last: int, window: int) -> float:
    """Give the weight of the forest over n, averaged in the same way."""
    return _forest_weight(trace, first, last, window, lambda _, weights: weights)


def _as_oliveira(windows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the threshold up to which each tie stands on the authors' curve.

    Their curve has a point at each weight that occurs, starts at the lowest, and changes halfway
    between two points.
    """
    weights = weights.round(9)  # sums of shares that are equal must count as one weight
    order = np.lexsort((weights, windows))
    windows, weights = windows[order], weights[order]
    starts = np.diff(windows, prepend=-1) != 0
    rises = starts | (np.diff(weights, prepend=-1) != 0)
    at = np.arange(len(order))
    lowest, level = (np.maximum.accumulate(at * marked) for marked in (starts, rises))
    lasting = np.empty(len(order))
    lasting[order] = (weights + weights[np.maximum(level - 1, lowest)]) / 2 - weights[lowest]
    return lasting


def _forest_weight(trace: Recording, first: int, last: int, window: int, lasting: Lasting) -> float:
    """Sum `lasting(windows, weights)` of the ties over the forests, scaled to 1 at most."""
    from scipy.sparse import csgraph, csr_array

    n, windows, total = len(trace.nodes), (last - first + 1) // window, 0.0
    for steps in trace.blocks(first, first + windows * window - 1, multiple=window):
        keys, totals = follows(trace, steps[0], steps[-1], window)
        k, i, j = np.unravel_index(keys, (windows, n, n))
        pairs = (k * n + np.minimum(i, j)) * n + np.maximum(i, j)
        keys, totals = tally(pairs[i != j], totals[i != j])
        row, j = np.divmod(keys, n)  # each window has its own nodes
        k, size = row // n, len(steps) // window * n
        columns, starts = k * n + j, np.searchsorted(row, np.arange(size + 1))
        ties = -lasting(k, totals), columns.astype(np.int32), starts.astype(np.int32)
        forest = csgraph.minimum_spanning_tree(csr_array(ties, (size, size)), overwrite=True)
        total -= forest.data.sum()
    return float(total / (2 * window * n * windows))
