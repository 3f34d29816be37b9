"""Pairwise tests on ranks, which heavy tails, ties and infinite times cannot upset."""

from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from socialswarm import checks

from .groups import Columns, Groups, beside, codes, contests, require_equal_effort
from .responses import losses, measure

ALPHA = 0.05
MAX_PAIRS = 20_000
MAX_EXACT = 100  # differences up to which the signed-rank test counts every pattern of signs


class Sample(NamedTuple):
    """A group's trials, in the order of `place`: by problem, then from best to worst."""

    place: np.ndarray
    problem: np.ndarray
    unit: np.ndarray

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(*(field[rows] for field in self))


def compare(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    on: str = "best_value",
    baseline: Any = None,
    higher_is_better: bool | None = None,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Test every pair of groups, or each against `baseline`, on "best_value", "time" or a column.

    Columns of `by` that describe the problem split the comparisons; the others name the groups,
    by a tuple if there are several. Lower is better, except for "success", a maximized problem's
    best value, and with `higher_is_better=True`.

    A row a pair: `first`, `second`, the `test`, the `replicates` that it rests on (blocks, or the
    smaller group's), `effect` (the chance that a trial of the first beats one of the second on
    the same problem, ties counting half), `p_value`, `p_holm` (corrected for all the rows), and
    `better` (the better group where `p_holm` is under 0.05, else None).
    """
    groups = Groups.of(table, by, paired)
    require_equal_effort(table, groups, allow_unequal_sizes)
    shared, contest = contests(table, groups)
    own = groups.keys.drop(columns=shared)
    labels = [row[0] if len(row) == 1 else row for row in own.itertuples(index=False, name=None)]
    pairs = _pairs(labels, contest, baseline)
    samples = _samples(table, groups, _losses(table, on, higher_is_better))
    test, replicates, effect, lead, p = zip(
        *(_test(samples[a], samples[b]) for a, b in pairs), strict=True
    )
    holm = _holm(np.array(p))
    better = [
        labels[a if ahead > 0 else b] if corrected < ALPHA else None
        for (a, b), ahead, corrected in zip(pairs, lead, holm, strict=True)
    ]
    results = {
        "first": [labels[a] for a, _ in pairs],
        "second": [labels[b] for _, b in pairs],
        "test": test,
        "replicates": replicates,
        "effect": effect,
        "p_value": p,
        "p_holm": holm,
        "better": pd.Series(better, dtype=object),
    }
    return beside(groups.keys[shared].iloc[[a for a, _ in pairs]], pd.DataFrame(results))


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
    return [Sample(place, problem, groups.unit).take(rows) for rows in np.split(order, cuts)]


def _test(a: Sample, b: Sample) -> tuple[str, int, float, float, float]:
    """The test's name, its replicates, the effect, the first's lead in the test, and p."""
    a, b = a.take(np.isin(a.problem, b.problem)), b.take(np.isin(b.problem, a.problem))
    if not len(a.place):
        return "none", 0, np.nan, 0, np.nan
    effect = _means(a.problem, _standing(a, b))[1].mean()
    order = np.argsort(np.r_[a.place, b.place])
    both = Sample(*map(np.concatenate, zip(a, b, strict=True))).take(order)
    score_a, score_b = _standing(a, both), _standing(b, both)

    # Units in both groups are blocks. Test within them, or without them if that keeps more.
    only_a, only_b = ~np.isin(a.unit, b.unit), ~np.isin(b.unit, a.unit)
    _, x, rows_x = _means(a.unit[only_a], score_a[only_a])
    _, y, rows_y = _means(b.unit[only_b], score_b[only_b])
    problems = a.problem.max() + 1
    cell_a, mean_a, _ = _means(a.unit * np.int64(problems) + a.problem, score_a)
    cell_b, mean_b, _ = _means(b.unit * np.int64(problems) + b.problem, score_b)
    cells, i, j = np.intersect1d(cell_a, cell_b, assume_unique=True, return_indices=True)
    _, differences, _ = _means(cells // problems, mean_a[i] - mean_b[j])
    x, y, differences = (v.round(12) for v in (x, y, differences))  # so that equal means tie
    if len(differences) >= min(len(x), len(y)):
        return "signed-rank", len(differences), effect, *_signed_rank(differences)
    u, p = stats.mannwhitneyu(x, y) if np.ptp(np.r_[x, y]) else (0, 1.0)
    if np.median(rows_x) != np.median(rows_y):
        # Means of more trials vary less, which the rank-sum test can mistake for a shift.
        p = max(p, _welch(x, y))
    return "rank-sum", min(len(x), len(y)), effect, u - len(x) * len(y) / 2, p


def _standing(sample: Sample, among: Sample) -> np.ndarray:
    """The share of `among`'s trials on its problem that each trial beats, ties counting half."""
    start, end = (np.searchsorted(among.problem, sample.problem, s) for s in ("left", "right"))
    middle = sum(np.searchsorted(among.place, sample.place, s) for s in ("left", "right")) / 2
    return (end - middle) / (end - start)


def _means(key: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys, index, counts = np.unique(key, return_inverse=True, return_counts=True)
    return keys, np.bincount(index, values) / counts, counts


def _signed_rank(differences: np.ndarray) -> tuple[float, float]:
    """Wilcoxon's test: the positive ranks' excess, and p."""
    differences = differences[differences != 0]
    doubled = (2 * stats.rankdata(np.abs(differences))).astype(int)
    lead = doubled @ np.sign(differences)
    if len(differences) > MAX_EXACT:
        return lead, stats.wilcoxon(differences).pvalue
    # SciPy's exact test takes no ties, so add up the distribution of the positive ranks' sum.
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for rank in doubled:
        chances[rank:] += chances[:-rank].copy()
    smaller = int(doubled.sum() - abs(lead)) // 2
    return lead, min(1.0, 2 * chances[: smaller + 1].sum() / chances.sum())


def _welch(x: np.ndarray, y: np.ndarray) -> float:
    if min(len(x), len(y)) < 2:
        return 1.0
    if not np.ptp(x) and not np.ptp(y):
        return 0.0
    moments = [m for side in (x, y) for m in (side.mean(), side.std(ddof=1), len(side))]
    return stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue


def _holm(p: np.ndarray) -> np.ndarray:
    from statsmodels.stats.multitest import multipletests

    tested = ~np.isnan(p)
    corrected = p.copy()
    if tested.any():
        corrected[tested] = multipletests(p[tested], method="holm")[1]
    return corrected
