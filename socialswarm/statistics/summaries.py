"""The three measures of Kennedy and Mendes (2002), with intervals."""

import numpy as np
import pandas as pd

from . import intervals
from .groups import Columns, Groups, codes, firsts, require_equal_effort, require_same_problems
from .intervals import named
from .responses import losses, numbers, signs, standardize, time_unit, times_for_median


def summary(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    median_over: str = "runs",
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """A row a group, with each measure's 95% interval in `<measure>_low` and `<measure>_high`.

    - `n`, `replicates`: the trials, and the independent units that they form.
    - `performance`: the mean standardized best value. Negative is better.
    - `proportion`: the share of trials that met their criterion.
    - `median_iterations` (or `median_evaluations`, as the budget is): the time to criterion, with
      failures as infinite. The median is over all "runs", or over "replicates" of a replicate's
      mean over the problems.
    - `median_best_value`: NaN unless the group is of one problem.
    - `no_value`: the trials that never found a finite value, which count as the worst.
    """
    groups = Groups.of(table, by, paired)
    require_equal_effort(table, groups, allow_unequal_sizes)
    require_same_problems(table, groups)
    time, soonest, latest = intervals.median(*times_for_median(table, groups, median_over))
    return groups.frame(
        {
            "n": np.bincount(groups.group),
            "replicates": groups.count(groups.unit),
            **named("performance", intervals.mean(standardize(table).to_numpy(), groups)),
            **named("proportion", intervals.proportion(numbers(table, "success"), groups)),
            **named(f"median_{time_unit(table)}", (time, np.maximum(soonest, 0), latest)),
            **named("median_best_value", _median_best_value(table, groups)),
            "no_value": np.bincount(groups.group, np.isinf(losses(table))).astype(int),
        }
    )


def _median_best_value(table: pd.DataFrame, groups: Groups) -> intervals.Estimate:
    rows = (groups.count(codes(table, ["problem"])) == 1)[groups.group]
    sign = signs(table)[firsts(groups.group)]
    center, best, worst = sign * np.array(intervals.median(losses(table)[rows], groups.take(rows)))
    return center, np.minimum(best, worst), np.maximum(best, worst)
