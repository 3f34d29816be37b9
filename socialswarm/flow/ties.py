"""How the network of who followed whom falls apart as its weakest ties are dropped.

Dropping the ties up to a threshold leaves n components, less one for each stronger tie in a
maximum spanning forest. So an area under the curve of components is a sum over that forest.
"""

import numpy as np

from .influence import mutual
from .loops import Loop
from .recording import Recording


def interaction_diversity(trace: Recording, first: int, last: int, window: int) -> float:
    """Give Oliveira and others' measure, averaged over the whole windows from step `first` on."""
    return _forest_weight(trace, first, last, window, as_oliveira=True)


def tie_strength(trace: Recording, first: int, last: int, window: int) -> float:
    """Give the weight of the forest over n, averaged in the same way."""
    return _forest_weight(trace, first, last, window, as_oliveira=False)


def _forest_weight(
    trace: Recording, first: int, last: int, window: int, as_oliveira: bool
) -> float:
    """Sum the thresholds up to which the forests' ties stand, scaled to 1 at most."""
    n, windows, total = len(trace.nodes), (last - first + 1) // window, 0.0
    for steps in trace.blocks(first, first + windows * window - 1, multiple=window):
        keys, weights = mutual(trace, steps, window)
        order = weights.argsort()
        keys, weights, count = keys[order], weights[order], len(steps) // window
        if as_oliveira:
            weights = weights.round(9)  # sums of shares that are equal must count as one weight
            _as_oliveira(keys, weights, n, np.full((count, 3), -1.0), rounds=len(keys))
        total += _kruskal(keys, weights, n, np.arange(count * n), rounds=3 * len(keys))
    return total / (2 * window * n * windows)


@Loop
def _as_oliveira(keys: np.ndarray, weights: np.ndarray, n: int, levels: np.ndarray) -> None:
    """Turn rising weights into the thresholds up to which those ties stand on the authors' curve.

    Their curve has a point at each weight that occurs, starts at the lowest, and changes halfway
    between two points. `levels` holds each window's lowest, previous and present weight.
    """
    for tie, weight in enumerate(weights):
        k, pair = divmod(keys[tie], n * n)
        if pair % (n + 1) == 0:  # following oneself is no tie
            continue
        if levels[k, 0] < 0:
            levels[k, 0] = levels[k, 1] = levels[k, 2] = weight
        elif weight > levels[k, 2]:
            levels[k, 1], levels[k, 2] = levels[k, 2], weight
        weights[tie] = (weight + levels[k, 1]) / 2 - levels[k, 0]


@Loop
def _kruskal(keys: np.ndarray, weights: np.ndarray, n: int, up: np.ndarray) -> float:
    """Sum the weights of each window's maximum spanning forest. Its ties come weakest first.

    Each window has n nodes of its own. `up` leads from a node to the root of its component.
    """
    total = 0.0
    for tie in range(len(keys) - 1, -1, -1):
        a, j = divmod(keys[tie], n)
        b = a // n * n + j
        while up[a] != a:
            up[a] = a = up[up[a]]
        while up[b] != b:
            up[b] = b = up[up[b]]
        if a != b:
            up[a] = b
            total += weights[tie]
    return total
