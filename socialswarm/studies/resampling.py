"""Intervals for any statistic of a table, by drawing its independent units again."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .. import checks

TAIL = 0.025
FEWEST_DF = 5  # units less strata; fewer show too little of their variation


def bootstrap(
    table: pd.DataFrame,
    statistic: Callable[[Any], Mapping[Hashable, float] | pd.Series],
    *,
    unit: str | None = None,
    strata: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    arrays: bool = False,
) -> pd.DataFrame:
    """Give 95% intervals for a statistic of your own, by resampling a table's rows.

    Use it on ranks, shares, medians and correlations. Rank raw best values first: their mean hangs
    on rare bad trials, which no resampling can supply if the study has not met them.

    Parameters
    ----------
    table : pandas.DataFrame
        The rows to resample.
    statistic : callable
        Takes a table, and returns a dict or Series of named numbers.
    unit : str, optional
        A column. Rows that share its value, such as one graph's, are drawn together.
    strata : str, optional
        A column. Units are drawn within each of its values, so each keeps its size.
    resamples, seed : int
        The number of resamples, and their seed.
    arrays : bool
        Give `statistic` a dict of NumPy columns, which is many times quicker than a table.

    Returns
    -------
    pandas.DataFrame
        A row for each named number: `value`, `value_low` and `value_high`. The interval is the
        percentile one, widened for small samples. It is NaN unless there are five more units than
        strata, and infinite if the statistic is often NaN.

    Examples
    --------
    >>> table = pd.DataFrame({"x": range(101)})
    >>> mean, low, high = bootstrap(table, lambda t: {"mean": t["x"].mean()}).loc["mean"]
    >>> mean, 43 < low < 46, 54 < high < 57
    (50.0, True, True)

    References
    ----------
    Hesterberg (2015), "What teachers should know about the bootstrap": the expanded interval.
    """
    rng = np.random.default_rng(checks.whole("seed", seed, 0, 2**64))
    if table.empty:
        raise ValueError("the table has no rows")
    units = np.arange(len(table)) if unit is None else _codes(table, "unit", unit)
    stratum = 0 * units if strata is None else _codes(table, "strata", strata)
    home = stratum[np.unique(units, return_index=True)[1]]
    if (home[units] != stratum).any():
        raise ValueError(f"each {unit!r} must lie in one {strata!r}; got one that spans several")
    members, sizes = np.argsort(home, kind="stable"), np.bincount(home)
    start, size = np.repeat(sizes.cumsum() - sizes, sizes), np.repeat(sizes, sizes)

    columns = {name: table[name].to_numpy() for name in table if checks.flag("arrays", arrays)}

    def of(rows: np.ndarray) -> Any:
        return statistic({k: v[rows] for k, v in columns.items()} if arrays else table.take(rows))

    value = pd.Series(of(np.arange(len(table))), dtype=float)
    drawn = np.empty((checks.whole("resamples", resamples), len(value)))
    for row in drawn:
        times = np.bincount(members[start + rng.integers(size)], minlength=len(home))
        again = of(np.repeat(np.arange(len(table)), times[units]))
        row[:] = [again.get(name, np.nan) for name in value.index]
    df = len(home) - len(sizes)
    tail = _tail(len(home), max(df, 1))
    low = np.quantile(np.where(np.isnan(drawn), -np.inf, drawn), tail, axis=0, method="lower")
    high = np.quantile(np.where(np.isnan(drawn), np.inf, drawn), 1 - tail, axis=0, method="higher")
    known = 0 if df >= FEWEST_DF else np.nan
    return pd.DataFrame({"value": value, "value_low": low + known, "value_high": high + known})


def _tail(units: int, df: int) -> float:
    """Give the share of resamples to leave out at each end, which is less for few units."""
    from scipy import special

    return special.ndtr(np.sqrt(units / df) * special.stdtrit(df, TAIL))


def _codes(table: pd.DataFrame, setting: str, column: str) -> np.ndarray:
    checks.choice(setting, column, table.columns)
    return pd.factorize(table[column], use_na_sentinel=False)[0]
