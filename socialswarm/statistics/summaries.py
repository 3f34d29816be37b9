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
    """Say how well each group did: its best values, its successes and its speed.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups.
    median_over : {"runs", "replicates"}
        Take the median time over all trials, or over each replicate's mean across the problems.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row a group. The proportion and the medians have 95% intervals, in `<name>_low` and
        `<name>_high`.

        - `n`, `replicates`: the trials, and the independent replicates that they form.
        - `performance`: the mean of `standardize`. Negative is better.
        - `proportion`: the share of trials that met their problem's criterion.
        - `median_iterations` (or `median_evaluations`, as the budget is): the time to meet it. A
          failure counts as infinite.
        - `median_best_value`: NaN unless the group is of one problem.
        - `no_value`: the trials that never found a finite value, which count as the worst.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> summary(table, paired=True)[["algorithm", "n", "replicates"]]
      algorithm   n  replicates
    0     gbest  10          10
    1      ring  10          10

    References
    ----------
    Kennedy and Mendes (2002), "Population structure and particle swarm performance".
    """
    groups = Groups.of(table, by, paired)
    require_equal_effort(table, groups, allow_unequal_sizes)
    require_same_problems(table, groups)
    time, soonest, latest = intervals.median(*times_for_median(table, groups, median_over))
    return groups.frame(
        {
            "n": np.bincount(groups.group),
            "replicates": groups.count(groups.unit),
            "performance": groups.mean(standardize(table).to_numpy()),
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
