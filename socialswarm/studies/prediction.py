"""Predicts one column of a table from others, and says how well any prediction could do."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from .. import checks

KNOTS = np.linspace(0, 1, 9)
PENALTIES = np.geomspace(1e-3, 1e5, 33)
MAX_FEATURES = 40


class Predictor:
    """A smooth model of `target`: a curve for each feature, and a product for each pair.

    A feature counts only by its rank among the rows that the model was fitted on, so its scale,
    outliers and infinities do no harm. A missing value counts as the median. The curves are
    piecewise linear, and a ridge penalty is chosen by leaving out one row at a time, so rows
    should be independent: one for each graph.

    Parameters
    ----------
    table : DataFrame
        The rows to fit, at least 3.
    features : str or list of str
        The columns to predict from, at most 40.
    target : str
        The column to predict. It must be finite.

    Examples
    --------
    >>> table = pd.DataFrame({"k": range(101), "y": [abs(k - 50) for k in range(101)]})
    >>> Predictor(table, ["k"], "y").predict(pd.DataFrame({"k": [25, 75]})).round().tolist()
    [25.0, 25.0]
    """

    def __init__(self, table: pd.DataFrame, features: str | Iterable[str], target: str) -> None:
        self.features = [features] if isinstance(features, str) else list(features)
        checks.whole("the number of features", len(self.features), 1, MAX_FEATURES)
        checks.whole("the number of rows", len(table), 3)
        if target in self.features:
            raise ValueError(f"features must not include the target; got {target!r} as both")
        y = _numbers(table, "target", target)
        if not np.isfinite(y).all():
            bad = np.count_nonzero(~np.isfinite(y))
            raise ValueError(f"target must be finite; {target!r} is not in {bad:,} rows")
        columns = (_numbers(table, "a feature", name) for name in self.features)
        self._seen = [np.sort(column[~np.isnan(column)]) for column in columns]
        terms = self._terms(table)
        self._center, self._mean = terms.mean(axis=0), y.mean()
        self._weights = _ridge(terms - self._center, y - self._mean)

    def predict(self, table: pd.DataFrame) -> pd.Series:
        """Predict the target.

        Parameters
        ----------
        table : DataFrame
            Any rows that have the features.

        Returns
        -------
        Series
            A prediction for each row.
        """
        values = self._mean + (self._terms(table) - self._center) @ self._weights
        return pd.Series(values, table.index, name="prediction")

    def _terms(self, table: pd.DataFrame) -> np.ndarray:
        ranks = [
            share_below(seen, _numbers(table, "a feature", name))
            for name, seen in zip(self.features, self._seen, strict=True)
        ]
        bends = [np.maximum(rank - knot, 0) for rank in ranks for knot in KNOTS[:-1]]
        return np.column_stack(bends + [(a - 0.5) * (b - 0.5) for a, b in combinations(ranks, 2)])


def cross_validate(
    table: pd.DataFrame,
    features: str | Iterable[str],
    target: str,
    *,
    folds: int | str = 5,
    seed: int = 0,
) -> pd.Series:
    """Predict each row by a `Predictor` that was fitted without it.

    Parameters
    ----------
    table, features, target
        As in `Predictor`.
    folds : int or str
        A number of random parts, which are left out in turn. Or a column: rows that share its
        value, such as a family of graphs, are then left out together.
    seed : int
        Fixes the random parts.

    Returns
    -------
    Series
        A prediction for each row.

    Examples
    --------
    >>> table = pd.DataFrame({"k": range(101), "y": [abs(k - 50) for k in range(101)]})
    >>> bool(cross_validate(table, "k", "y").corr(table["y"]) > 0.99)
    True
    """
    features = [features] if isinstance(features, str) else list(features)
    if isinstance(folds, str):
        column = table[checks.choice("folds", folds, table.columns)]
        fold, levels = pd.factorize(column, use_na_sentinel=False)
        checks.whole(f"the number of values of {folds!r}", len(levels), 2)
    else:
        rng = np.random.default_rng(checks.whole("seed", seed, 0, 2**64))
        fold = rng.permutation(len(table)) % checks.whole("folds", folds, 2, len(table))
    predicted = np.empty(len(table))
    for left_out in (fold == k for k in np.unique(fold)):
        predicted[left_out] = Predictor(table[~left_out], features, target).predict(table[left_out])
    return pd.Series(predicted, table.index, name="prediction")


def noise_ceiling(repeats: pd.DataFrame | np.ndarray) -> float:
    """Estimate the R² that a perfect model would reach on the means of repeated measurements.

    Parameters
    ----------
    repeats : DataFrame or array
        A row for each graph, and a column for each independent measurement of it.

    Returns
    -------
    float
        The share of the means' variance that is not noise. It can fall below 0 where there is
        next to no signal.

    Examples
    --------
    >>> noise_ceiling([[0, 2], [2, 4], [4, 6]])
    0.75
    """
    values = np.asarray(repeats, float)
    if values.ndim != 2 or min(values.shape) < 2:
        raise ValueError(f"repeats must have 2 or more rows and columns; got shape {values.shape}")
    noise = values.var(axis=1, ddof=1).mean() / values.shape[1]
    spread = values.mean(axis=1).var(ddof=1)
    return float(1 - noise / spread) if spread > 0 else np.nan


def share_below(seen: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Give the share of the sorted `seen` below each value, with ties as half; ½ if unknown."""
    below = np.searchsorted(seen, values, "left") + np.searchsorted(seen, values, "right")
    return np.where(np.isnan(values) | (not len(seen)), 0.5, below / max(2 * len(seen), 1))


def _numbers(table: pd.DataFrame, setting: str, name: str) -> np.ndarray:
    from ..statistics.responses import numbers  # scipy.stats is slow to import

    return numbers(table, checks.choice(setting, name, table.columns))


def _ridge(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Fit centered x and y under the penalty with the least leave-one-out error."""
    spread, axes = np.linalg.eigh(x.T @ x)
    z, shrink = x @ axes, 1 / (spread[:, None].clip(0) + PENALTIES)
    weights = (z.T @ y)[:, None] * shrink
    leverage = 1 / len(y) + np.square(z) @ shrink
    errors = np.square((y[:, None] - z @ weights) / (1 - leverage)).sum(axis=0)
    return axes @ weights[:, errors.argmin()]
