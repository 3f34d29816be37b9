"""Intervals for any statistic of a table, by drawing its independent units again."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .. import checks

TAIL = 0.025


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
    """A row for each number that `statistic` names: `value`, `value_low` and `value_high`.

    The interval holds the middle 95% of the resamples. One in which the statistic is NaN counts
    against both ends, so a statistic that is often undefined gets an infinite interval. The
    interval is too narrow with a handful of units in a stratum, or where rare outliers matter.

    Args:
        unit: A column. Rows that share its value, such as one graph's, are drawn together.
        strata: A column. Units are drawn within each of its values, which keeps a design's cells.
        arrays: Give `statistic` a dict of NumPy columns, which is many times quicker than a table.

    >>> table = pd.DataFrame({"x": range(101)})
    >>> mean, low, high = bootstrap(table, lambda t: {"mean": t["x"].mean()}).loc["mean"]
    >>> mean, 43 < low < 46, 54 < high < 57
    (50.0, True, True)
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
    low = np.quantile(np.where(np.isnan(drawn), -np.inf, drawn), TAIL, axis=0, method="lower")
    high = np.quantile(np.where(np.isnan(drawn), np.inf, drawn), 1 - TAIL, axis=0, method="higher")
    known = np.where(len(home) > len(sizes), 0, np.nan)  # lone units show no variation
    return pd.DataFrame({"value": value, "value_low": low + known, "value_high": high + known})


def _codes(table: pd.DataFrame, setting: str, column: str) -> np.ndarray:
    checks.choice(setting, column, table.columns)
    return pd.factorize(table[column], use_na_sentinel=False)[0]
