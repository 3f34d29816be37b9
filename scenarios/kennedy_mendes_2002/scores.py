"""From tables of trials to the paper's three measures."""

import numpy as np
import pandas as pd

import socialswarm as ss

from .design import FUNCTIONS
from .published import MEASURES

NAMES = [function.name for function in FUNCTIONS]
TIMES = [f"time {name}" for name in NAMES]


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
    by_swarm = runs.groupby("swarm")
    table = by_swarm[["performance", "proportion", *TIMES]].apply(measured)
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


def measured(runs: pd.DataFrame) -> pd.Series:
    """The three measures of some runs, with the median time over all their trials."""
    means = [runs[name].to_numpy().mean() for name in MEASURES[:2]]
    return pd.Series([*means, np.median([runs[name] for name in TIMES])], MEASURES)


def combined(table: pd.DataFrame) -> pd.Series:
    """The paper's "rough measure of goodness": the mean rank on the three measures."""
    worse = table[MEASURES] * [1, -1, 1]
    return worse.rank().mean(axis=1)


def spearman(a: pd.Series | np.ndarray, b: pd.Series | np.ndarray) -> float:
    """The rank correlation; NaN if either is constant."""
    ranks = [pd.Series(np.asarray(x)).rank().to_numpy() for x in (a, b)]
    return np.corrcoef(ranks)[0, 1] if np.ptp(ranks, axis=1).all() else np.nan
