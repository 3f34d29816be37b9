"""What is measured on each trial."""

import numpy as np
import pandas as pd

from socialswarm import checks

from .groups import Groups, codes, cross, firsts


def standardize(table: pd.DataFrame) -> pd.Series:
    """Put best values on one scale: standard deviations from their problem's mean.

    A trial without a finite value is put one standard deviation behind its problem's worst. Where
    all trials are equal, all score 0.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.

    Returns
    -------
    pandas.Series
        A score a trial. Negative is better, also on a maximized problem.

    Examples
    --------
    >>> table = pd.DataFrame({"problem": "f", "maximize": True, "best_value": [1.0, 2.0, 3.0]})
    >>> standardize(table).round(6).tolist()
    [1.0, 0.0, -1.0]
    """
    problem = codes(table, ["problem"])
    loss = pd.Series(losses(table)).replace(np.inf, np.nan)
    # Scale by a power of two first, since the square of 1e-200 or 1e200 is no float.
    loss = np.ldexp(loss, -np.frexp(loss.abs().groupby(problem).transform("max").fillna(0))[1])
    finite = loss.groupby(problem)
    spread = finite.transform("std")
    loss = loss.fillna(finite.transform("max") + spread.where(spread > 0, 1))
    loss -= loss.groupby(problem).transform("min")  # equal values become exactly 0
    filled = loss.groupby(problem)
    scores = (loss - filled.transform("mean")) / filled.transform("std")
    return pd.Series(scores.fillna(0).to_numpy(), index=table.index, name="performance")


def numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    """Give a column as floats, with NaN where it is missing."""
    try:
        return table[column].astype("Float64").to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise ValueError(f"{column!r} must hold numbers; got {table[column].dtype}") from None


def losses(table: pd.DataFrame) -> np.ndarray:
    """Give the best values, negated where maximized, and infinite for a trial with none."""
    values = numbers(table, "best_value")
    return np.where(np.isfinite(values), values * signs(table), np.inf)


def signs(table: pd.DataFrame) -> np.ndarray:
    """Give each trial's factor from value to loss: -1 if its problem is maximized, or else 1."""
    return np.where(table["maximize"].to_numpy(dtype=bool), -1.0, 1.0)


def time_unit(table: pd.DataFrame, unit: str | None = None) -> str:
    """Choose what time is counted in: by default, the same as the study's budget."""
    unit = str(table["budget_unit"].iloc[0]) if unit is None else unit
    checks.choice("unit", unit, ["iterations", "evaluations"])
    return unit


def times(table: pd.DataFrame, unit: str | None = None) -> np.ndarray:
    """Give the times to criterion: infinite for a failure, NaN where there is no criterion."""
    return numbers(table, f"{time_unit(table, unit)}_to_criterion")


def measure(table: pd.DataFrame, name: str, setting: str) -> np.ndarray:
    """Give a column of the table, or else "performance" or "time"."""
    checks.choice(setting, name, ["performance", "time", *table.columns])
    if name in table.columns:
        values = numbers(table, name)
    else:
        values = times(table) if name == "time" else standardize(table).to_numpy()
    if name != "best_value" and np.isnan(values).all():
        raise ValueError(
            f"no trial has a value for {setting}={name!r}; "
            "success and times need a problem with a criterion"
        )
    return values


def times_for_median(
    table: pd.DataFrame, groups: Groups, median_over: str
) -> tuple[np.ndarray, Groups]:
    """Give the times for a median: each run's, or each replicate's mean over the problems."""
    checks.choice("median_over", median_over, ["runs", "replicates"])
    time = times(table)
    rows = np.flatnonzero(~np.isnan(time))
    time, groups = time[rows], groups.take(rows)
    if median_over == "runs" or not len(rows):
        return time, groups
    replicate = cross(groups.group, codes(table, ["algorithm", "replicate"])[rows])
    cell = cross(replicate, codes(table, ["problem"])[rows])
    owner = replicate[firsts(cell)]
    problems = np.bincount(owner)
    means = np.bincount(owner, np.bincount(cell, time) / np.bincount(cell)) / problems
    groups = groups.take(firsts(replicate))
    # A mean that lacks a problem cannot be compared with the others.
    whole = problems == pd.Series(problems).groupby(groups.group).transform("max").to_numpy()
    return means[whole], groups.take(whole)
