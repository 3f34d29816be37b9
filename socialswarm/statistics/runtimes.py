"""Times to the criterion. A failed trial is censored: it would have needed more time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .groups import Columns, Groups, beside, require_equal_effort, require_same_problems
from .intervals import Ordered, Tally, named
from .responses import numbers, time_unit, times


def expected_running_time(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    unit: str | None = None,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Estimate the mean time to meet the criterion, if every failure is followed by a restart.

    That is the time spent by all trials, each up to its success, over the number of successes.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups.
    unit : {"iterations", "evaluations"}, optional
        What time is counted in. By default, the same as the budget.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row a group: `n`, `successes`, and `expected_iterations` or `expected_evaluations` with
        its 95% interval. It is infinite if no trial succeeded.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> found = expected_running_time(table, paired=True).set_index("algorithm")
    >>> found["expected_iterations"].idxmin()
    'gbest'
    """
    groups, unit = _groups(table, by, unit, allow_unequal_sizes, paired)
    rows, success, spent = _observed(table, unit)
    groups = groups.take(rows)
    # Measure time in units of the longest trial. Then successes / (successes + time) is a share,
    # equal to 1 / (1 + expected time), and the interval for a share gives the one wanted.
    longest = max(numbers(table, f"total_{unit}")[rows].max(), 1)
    tally = Tally.of(groups, success, success + spent / longest)
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = np.bincount(groups.group, spent, len(groups)) / tally.hits
        low, high = (longest * (1 / tally.bound(upper) - 1) for upper in (True, False))
    return groups.frame(
        {
            "n": tally.rows.astype(int),
            "successes": tally.hits.astype(int),
            **named(f"expected_{unit}", (expected, low, high)),
        }
    )


def ecdf(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    unit: str | None = None,
    at: Sequence[float] | None = None,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Estimate the share of trials that have met their criterion by each time.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups.
    unit : {"iterations", "evaluations"}, optional
        What time is counted in. By default, the same as the budget.
    at : list of float, optional
        The times wanted. By default 0, the time of each success, and the group's last time.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row for each group and time, with the `proportion` and its 95% interval at that time.
        After a group's last failure has ended, the proportion is unknown: NaN.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> ecdf(table, at=[10], paired=True)["proportion"].tolist()
    [0.0, 0.0]

    References
    ----------
    Kaplan and Meier (1958), "Nonparametric estimation from incomplete observations".
    """
    groups, unit = _groups(table, by, unit, allow_unequal_sizes, paired)
    wanted = None if at is None else np.atleast_1d(np.asarray(at, dtype=float))
    if wanted is not None and (wanted.ndim > 1 or not (np.isfinite(wanted) & (wanted >= 0)).all()):
        raise ValueError(f"at must be finite times of 0 or more; got {at!r}")
    rows, success, spent = _observed(table, unit)
    groups = groups.take(rows)
    if "stop_reason" in table:  # a stalled trial was not cut off: more time would not have helped
        stalled = table["stop_reason"].isin(["stalled"]).to_numpy()[rows] & ~success
        spent = np.where(stalled, numbers(table, f"total_{unit}")[rows].max(), spent)
    solved = Ordered(np.where(success, spent, np.inf), groups)
    # A failure still counts as running at its last time, and is censored just after.
    gone = Ordered(np.where(success, spent, np.nextafter(spent, np.inf)), groups)
    watched = (gone.starts + gone.sizes)[gone.group] - np.arange(len(rows))
    unsolved = pd.Series(1 - success[gone.order] / watched).groupby(gone.group).cumprod().to_numpy()

    parts = []
    for g in np.flatnonzero(gone.sizes).tolist():
        span = slice(gone.starts[g], gone.starts[g] + gone.sizes[g])
        own = gone.order[span]
        time = wanted
        if time is None:
            time = np.unique(np.r_[0, spent[own][success[own]], spent[own[-1]]])
        left = gone.count(g, time)
        share = 1 - np.r_[1, unsolved[span]][left]
        share[(left == len(own)) & (share < 1)] = np.nan
        parts.append((np.full(len(time), g), time, share, solved.count(g, time), left))
    group, time, share, fewest, most = map(np.concatenate, zip(*parts, strict=True))
    low, high = solved.lowest(fewest, group).bound(False), gone.lowest(most, group).bound(True)
    results = pd.DataFrame({unit: time, **named("proportion", (share, low, high))})
    return beside(groups.keys.iloc[group], results)


def _groups(
    table: pd.DataFrame, by: Columns, unit: str | None, allow_unequal_sizes: bool, paired: bool
) -> tuple[Groups, str]:
    groups, unit = Groups.of(table, by, paired), time_unit(table, unit)
    if unit == "iterations":
        require_equal_effort(table.assign(budget_unit=unit), groups, allow_unequal_sizes)
    require_same_problems(table, groups)
    return groups, unit


def _observed(table: pd.DataFrame, unit: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the rows with a criterion, whether each met it, and the time until it did or ended."""
    time = times(table, unit)
    rows = np.flatnonzero(~np.isnan(time))
    if not len(rows):
        raise ValueError("running times need a problem with a criterion; this study has none")
    success = np.isfinite(time[rows])
    return rows, success, np.where(success, time[rows], numbers(table, f"total_{unit}")[rows])
