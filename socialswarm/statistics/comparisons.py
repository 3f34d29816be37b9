"""Which groups differ: a test for each pair, corrected for their number."""

from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from socialswarm import checks

from . import pair_tests
from .groups import Columns, Groups, beside, codes, contests, require_equal_effort
from .pair_tests import Sample
from .responses import losses, measure

ALPHA = 0.05
MAX_PAIRS = 20_000
TESTS = {
    "pooled-ranks": pair_tests.pooled_ranks,
    "signed-rank": pair_tests.signed_rank,
    "rank-sum": pair_tests.rank_sum,
}


def compare(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    on: str = "best_value",
    baseline: Any = None,
    test: str = "pooled-ranks",
    higher_is_better: bool | None = None,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Test whether groups differ: every pair, or each group against a baseline.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups. Columns that describe the problem split the
        comparisons, so `["problem", "algorithm"]` tests within each problem.
    on : str
        "best_value", "time" (to the criterion), "success", or any column of numbers.
    baseline : optional
        The group to test the others against; a tuple if several columns name the groups.
    test : {"pooled-ranks", "signed-rank", "rank-sum"}
        "pooled-ranks" ranks the two groups' trials together within each problem and tests those
        ranks, so it can pool problems. The others test raw values on one problem, and equal
        `scipy.stats.wilcoxon` and `scipy.stats.mannwhitneyu`.
    higher_is_better : bool, optional
        For a column of your own, where lower is better by default.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row a pair: `first`, `second`, the `test` and the `replicates` that it rests on. `effect`
        is the chance that a trial of the first beats one of the second on the same problem, with
        ties as half. `ahead` is the group that the test favors, however slightly. `p_holm` is
        `p_value` corrected for all the rows. `better` names the group that is ahead where `p_holm`
        is under 0.05, and is otherwise None.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> compare(table, paired=True)[["first", "second", "better"]]
       first second better
    0  gbest   ring  gbest

    References
    ----------
    Holm (1979), "A simple sequentially rejective multiple test procedure". The effect is the A of
    Vargha and Delaney (2000).
    """
    checks.choice("test", test, TESTS)
    groups = Groups.of(table, by, paired)
    if test == "signed-rank" and not paired:
        raise ValueError("test='signed-rank' needs a paired study; use test='rank-sum'")
    require_equal_effort(table, groups, allow_unequal_sizes)
    shared, contest = contests(table, groups)
    labels = group_labels(groups.keys.drop(columns=shared))
    pairs = _pairs(labels, contest, baseline)
    samples = _samples(table, groups, _losses(table, on, higher_is_better))
    effect, name, replicates, lead, p = zip(
        *(_test(test, samples[a], samples[b]) for a, b in pairs), strict=True
    )
    holm = _holm(np.array(p))
    ahead = [
        labels[a if margin > 0 else b] if margin else None
        for (a, b), margin in zip(pairs, lead, strict=True)
    ]
    better = [group if q < ALPHA else None for group, q in zip(ahead, holm, strict=True)]
    results = {
        "first": [labels[a] for a, _ in pairs],
        "second": [labels[b] for _, b in pairs],
        "test": name,
        "replicates": replicates,
        "effect": effect,
        "ahead": pd.Series(ahead, dtype=object),
        "p_value": p,
        "p_holm": holm,
        "better": pd.Series(better, dtype=object),
    }
    return beside(groups.keys[shared].iloc[[a for a, _ in pairs]], pd.DataFrame(results))


def group_labels(keys: pd.DataFrame) -> list[Any]:
    """Name each group by its value in one column, or by a tuple for several."""
    return [row[0] if len(row) == 1 else row for row in keys.itertuples(index=False, name=None)]


def _losses(table: pd.DataFrame, on: str, higher_is_better: bool | None) -> np.ndarray:
    if on in ("best_value", "performance"):  # standardizing keeps the order, but can round it away
        if higher_is_better is not None:
            raise ValueError(f"higher_is_better cannot be set for {on!r}: each problem says which")
        return losses(table)
    higher = on == "success" if higher_is_better is None else higher_is_better
    return measure(table, on, "on") * (-1 if checks.flag("higher_is_better", higher) else 1)


def _pairs(labels: list[Any], contest: np.ndarray, baseline: Any) -> list[tuple[int, int]]:
    rivals = pd.Series(contest).groupby(contest).indices.values()
    if baseline is None:
        count = sum(comb(len(members), 2) for members in rivals)
        if count > MAX_PAIRS:
            raise ValueError(
                f"compare takes at most {MAX_PAIRS:,} pairs; got {count:,}. "
                "Name a baseline=, or use rank"
            )
        pairs = [pair for members in rivals for pair in combinations(members, 2)]
    else:
        chosen = {g for g, label in enumerate(labels) if label in {baseline}}
        if not chosen:
            known = list(dict.fromkeys(labels))
            raise ValueError(f"baseline must be a group, such as {known[:20]}; got {baseline!r}")
        pairs = [(a, b) for ours in rivals for b in ours if b in chosen for a in ours if a != b]
    if not pairs:
        raise ValueError("by must give two or more groups that ran on the same problem; got one")
    return pairs


def _samples(table: pd.DataFrame, groups: Groups, loss: np.ndarray) -> list[Sample]:
    problem = codes(table, ["problem"])
    place = problem * len(loss) + np.unique(loss, return_inverse=True)[1]
    order = np.lexsort((place, groups.group))
    order = order[~np.isnan(loss[order])]
    cuts = np.searchsorted(groups.group[order], np.arange(1, len(groups)))
    return [Sample(place, problem, groups.unit, loss).take(rows) for rows in np.split(order, cuts)]


def _test(test: str, a: Sample, b: Sample) -> tuple[Any, ...]:
    """Give the effect, then the test's outcome, on the problems that both groups met."""
    a, b = a.take(np.isin(a.problem, b.problem)), b.take(np.isin(b.problem, a.problem))
    if not len(a.place):
        return np.nan, *pair_tests.UNTESTED
    return pair_tests.effect(a, b), *TESTS[test](a, b)


def _holm(p: np.ndarray) -> np.ndarray:
    from statsmodels.stats.multitest import multipletests

    tested = ~np.isnan(p)
    corrected = p.copy()
    if tested.any():
        corrected[tested] = multipletests(p[tested], method="holm")[1]
    return corrected
