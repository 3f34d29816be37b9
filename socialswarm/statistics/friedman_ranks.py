"""Friedman's test across problems, with Nemenyi's critical difference."""

import numpy as np
import pandas as pd
from scipy import stats

from socialswarm import checks

from .comparisons import ALPHA
from .groups import Columns, Groups, codes, require_equal_effort
from .responses import losses


def friedman(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    average: str = "mean",
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Rank the groups on each problem, and test whether their mean ranks differ.

    Each problem is one observation, so this asks about problems in general and needs many of
    them. `plots.critical_difference` draws the result.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups.
    average : {"mean", "median"}
        What sums up a group's best values on one problem.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row a group, best first, with its `mean_rank`. The other columns are the same in every
        row: the number of `problems`, the `statistic` and `p_value` of
        `scipy.stats.friedmanchisquare`, and Nemenyi's `critical_difference`, the least gap between
        two mean ranks that is significant at 0.05.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> problems = [ss.problems.sphere(2), ss.problems.sphere(3)]
    >>> table = ss.Study(graphs, problems, 10, 60, seed=1).run().table
    >>> friedman(table, paired=True)["mean_rank"].tolist()
    [1.0, 2.0]

    References
    ----------
    Demšar (2006), "Statistical comparisons of classifiers over multiple data sets".
    """
    checks.choice("average", average, ["mean", "median"])
    groups = Groups.of(table, by, paired)
    require_equal_effort(table, groups, allow_unequal_sizes)
    cells = pd.Series(losses(table)).groupby([codes(table, ["problem"]), groups.group])
    values = cells.agg(average).unstack().to_numpy()
    problems, k = values.shape
    if min(problems, k) < 2:
        raise ValueError(
            f"friedman needs two or more problems and two or more groups; got {problems} and {k}. "
            "On one problem, use compare"
        )
    if np.isnan(values).any():
        raise ValueError(
            f"friedman needs every group on every problem; {np.isnan(values).sum():,} of the "
            f"{values.size:,} pairs have no trial. Finish the study, or filter the table"
        )
    ranks = stats.rankdata(values, axis=1)
    centered = ranks - (k + 1) / 2
    spread = np.square(centered).sum()  # ties make it smaller, which is their correction
    statistic = (k - 1) * np.square(centered.sum(axis=0)).sum() / spread if spread else 0.0
    q = stats.studentized_range.ppf(1 - ALPHA, k, np.inf) / np.sqrt(2)
    result = groups.frame({"mean_rank": ranks.mean(axis=0)}).assign(
        problems=problems,
        statistic=statistic,
        p_value=stats.chi2.sf(statistic, k - 1),
        critical_difference=q * np.sqrt(k * (k + 1) / (6 * problems)),
    )
    return result.sort_values("mean_rank", kind="stable", ignore_index=True)
