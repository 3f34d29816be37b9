"""Selection of parents. Arrays have a row for each trial and a column for each string."""

import numpy as np

SCALINGS = ("running-mean", "raw", "window", "sigma")


def shares(cost: np.ndarray, scaling: str, earlier: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each string's share of the children, and the mean fitness of each population.

    `earlier` is the mean fitness of the generations before. A string whose value is not finite
    has no share, and leaves the others' scaling alone.
    """
    fitness, count = -cost, cost.shape[1]
    finite: np.ndarray | bool = True
    if (worst := fitness.min()) == -np.inf:
        finite = cost < np.inf
        fitness, count = np.where(finite, fitness, 0.0), np.maximum(finite.sum(axis=1)[:, None], 1)
        worst = fitness.min()
    if scaling in ("window", "sigma"):  # these ignore scale, and at size 1 nothing overflows
        fitness /= np.maximum(np.abs(fitness).max(axis=1, keepdims=True), 1e-300)
    elif worst < 0:
        raise ValueError(
            f"scaling={scaling!r} needs a fitness of at least 0; got {worst:g}. "
            "Use scaling='window' or 'sigma'"
        )
    mean = _total(fitness / count)
    if scaling == "running-mean":
        fitness -= earlier / 2
    elif scaling == "window":
        fitness -= fitness.min(axis=1, keepdims=True, where=finite, initial=np.inf)
    elif scaling == "sigma":
        fitness -= mean - 2 * np.sqrt(_total(finite * np.square(fitness - mean)) / count)
    share = np.maximum(fitness, 0.0) * (finite / count)
    if not (some := share.any(axis=1, keepdims=True)).all():  # if all shares are 0, make them equal
        share = np.where(some, share, finite)
        share[~share.any(axis=1)] = 1.0
    return share, mean


def universal_sample(share: np.ndarray, wanted: int, offset: np.ndarray) -> np.ndarray:
    """Pick `wanted` parents for each trial, as rising indices into the flattened `share`.

    This is stochastic universal sampling. Each string has a slice of a roulette wheel as wide as
    its share, and evenly spaced pointers pick the parents. `offset` is a uniform random number for
    each trial, which spins the wheel.
    """
    wheel = share.cumsum(axis=1)
    passed = (wheel / wheel[:, -1:] * wanted + offset).astype(np.intp)
    passed = np.minimum(passed, wanted) + wanted * np.arange(len(share))[:, None]
    return np.bincount(passed.ravel())[:-1].cumsum()  # how many strings each pointer lies past


def _total(terms: np.ndarray) -> np.ndarray:
    """Each row's sum from left to right, an order that no batch or machine changes."""
    return terms.cumsum(axis=1)[:, -1:]
