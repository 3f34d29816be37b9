"""The one measure of every comparison: the chance of ending better than a rival."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import socialswarm as ss

from .design import DECIMALS

RESAMPLES = 1000


def errors(trials: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each problem and trial, and a column of errors for each algorithm."""
    trials = trials.assign(error=(trials["best_value"] - trials["optimum"]).round(DECIMALS))
    return trials.pivot(index=["problem", "trial"], columns="algorithm", values="error")


def by_problem(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Give, for each row, the chance that one of our errors is below one of theirs; ties half."""
    ranks, n = rankdata(np.hstack([ours, theirs]), axis=1), ours.shape[1]
    return 0.5 + (ranks[:, n:].mean(axis=1) - ranks[:, :n].mean(axis=1)) / ranks.shape[1]


def chances(table: pd.DataFrame, rival: str) -> pd.DataFrame:
    """Give each other column's mean chance against `rival`, resampling each problem's trials."""
    table = table.sort_index()
    shape, others = (table.index.unique("problem").size, -1), table.columns.drop(rival)

    def mean(runs: dict[str, np.ndarray]) -> dict[str, float]:
        theirs = runs[rival].reshape(shape)
        return {name: by_problem(runs[name].reshape(shape), theirs).mean() for name in others}

    rows = table.reset_index("problem")
    found = ss.studies.bootstrap(rows, mean, strata="problem", resamples=RESAMPLES, arrays=True)
    return found.rename(columns=lambda name: name.replace("value", "chance"))


def against_the_better(table: pd.DataFrame, rivals: list[str]) -> pd.DataFrame:
    """Give each other column's chance against whichever of `rivals` it does worse against."""
    each = [
        chances(table, rival).drop(rivals, errors="ignore").assign(rival=rival) for rival in rivals
    ]
    lowest = pd.concat(each).sort_values("chance", kind="stable").groupby(level=0).head(1)
    return lowest.loc[each[0].index]
