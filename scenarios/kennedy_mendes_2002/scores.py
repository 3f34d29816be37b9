"""From tables of trials to the paper's three measures."""

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy

import socialswarm as ss

from .design import FUNCTIONS
from .published import MEASURES

NAMES = [function.name for function in FUNCTIONS]
TIMES = [f"time {name}" for name in NAMES]

Columns = dict[str, np.ndarray]  # a table, as a bootstrap's statistic gets it


def percentiles(trials: pd.DataFrame) -> pd.Series:
    """Each trial's place among those on its function, from 0 for the best value to 100."""
    within = trials["best_value"].fillna(np.inf).groupby(trials["problem"])
    return 100 * (within.rank() - 0.5) / within.transform("size")


def runs(trials: pd.DataFrame, *keep: str) -> pd.DataFrame:
    """A row for each run of a swarm through the five functions: the paper's observation.

    It has the means over the functions (`performance`, `proportion` and `iterations`, infinite
    if any failed), and each function's time and percentile, the latter under the function's name.
    """
    trials = trials.assign(
        performance=ss.statistics.standardize(trials),
        proportion=trials["success"].astype(float),
        percentile=percentiles(trials),
    )
    wide = trials.pivot(
        index=["swarm", "trial", *keep],
        columns="problem",
        values=["performance", "proportion", "iterations_to_criterion", "percentile"],
    )
    times = wide["iterations_to_criterion"]
    means = {name: wide[name].mean(axis=1) for name in ("performance", "proportion")}
    table = pd.DataFrame(means | {"iterations": times.mean(axis=1)})
    return table.join([times.add_prefix("time "), wide["percentile"]]).reset_index()


def aggregated(runs: pd.DataFrame) -> pd.DataFrame:
    """A row a swarm, with the median time over all its trials, and its `combined` score."""
    by_swarm, columns = runs.groupby("swarm"), {name: runs[name].to_numpy() for name in runs}
    table = pd.DataFrame(
        {swarm: measured(columns, own) for swarm, own in by_swarm.indices.items()}
    ).T
    table["k"] = by_swarm["k"].first()
    return table.assign(combined=combined(table))


def summary(
    trials: pd.DataFrame, by: list[str], keep: str = "iterations", **options: str
) -> pd.DataFrame:
    """The three measures of each group with their intervals, and any other that is to be kept."""
    table = ss.statistics.summary(trials, by=by, paired=False, **options)
    table = table.rename(columns=lambda name: name.replace("median_iterations", "iterations"))
    measures = [name for name in table if name.startswith((*MEASURES, keep))]
    return table[[*by, "n", *measures]].rename(columns={"n": "trials"})


def measured(runs: Columns, rows: np.ndarray) -> dict[str, float]:
    """The three measures of some of the runs, with the median time over all their trials."""
    means = {name: runs[name][rows].mean() for name in ("performance", "proportion")}
    return means | {"iterations": np.median([runs[name][rows] for name in TIMES])}


def means(groups: SeriesGroupBy) -> pd.DataFrame:
    """Each group's mean `percentile`, with the normal interval of many independent values."""
    mean, reach = groups.mean(), 1.96 * groups.sem()
    return pd.DataFrame(
        {"percentile": mean, "percentile_low": mean - reach, "percentile_high": mean + reach}
    )


def combined(table: pd.DataFrame) -> pd.Series:
    """The paper's "rough measure of goodness": the mean rank on the three measures."""
    worse = table[MEASURES] * [1, -1, 1]
    return worse.rank().mean(axis=1)


def spearman(a: np.ndarray, b: np.ndarray) -> float:
    """The rank correlation; NaN if either is constant. SciPy's is too slow for a bootstrap."""
    a, b = _centered_ranks(a), _centered_ranks(b)
    return (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum()) if a.any() and b.any() else np.nan


def _centered_ranks(values: np.ndarray) -> np.ndarray:
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - ties / 2 - len(values) / 2)[place]
