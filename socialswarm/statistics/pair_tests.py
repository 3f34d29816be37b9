"""Tests of two groups' trials. Heavy tails, ties and infinite values cannot upset them."""

from typing import NamedTuple

import numpy as np
from scipy import stats

MAX_EXACT = 100  # the test on pooled ranks is exact for up to this many differences


class Sample(NamedTuple):
    """A group's trials, in the order of `place`: by problem, then from best to worst."""

    place: np.ndarray
    problem: np.ndarray
    unit: np.ndarray
    loss: np.ndarray

    def take(self, rows: np.ndarray) -> "Sample":
        """Select some of the trials."""
        return Sample(*(field[rows] for field in self))


class Outcome(NamedTuple):
    """What a test found."""

    test: str
    replicates: int
    lead: float  # positive if the first group is ahead
    p: float


UNTESTED = Outcome("none", 0, 0, np.nan)


def effect(a: Sample, b: Sample) -> float:
    """Find the chance that a trial of `a` beats one of `b`, with equal weight for each problem."""
    return _means(a.problem, _standing(a, b))[1].mean()


def pooled_ranks(a: Sample, b: Sample) -> Outcome:
    """Rank both groups' trials together within each problem, and test the units' mean ranks."""
    order = np.argsort(np.r_[a.place, b.place])
    both = Sample(*map(np.concatenate, zip(a, b, strict=True))).take(order)
    score_a, score_b = _standing(a, both), _standing(b, both)

    # Test the shared units in pairs or the others as two samples, whichever keeps more units.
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
        return Outcome("signed-rank on pooled ranks", len(differences), *_wilcoxon(differences))
    lead, p = _mann_whitney(x, y)
    if np.median(rows_x) != np.median(rows_y):
        # Means of more trials vary less, which the rank-sum test can mistake for a shift.
        p = max(p, _welch(x, y))
    return Outcome("rank-sum on pooled ranks", min(len(x), len(y)), lead, p)


def signed_rank(a: Sample, b: Sample) -> Outcome:
    """Apply `scipy.stats.wilcoxon` to the raw values of the units that both groups have."""
    (unit_a, x), (unit_b, y) = _raw(a), _raw(b)
    _, i, j = np.intersect1d(unit_a, unit_b, assume_unique=True, return_indices=True)
    if not len(i):
        return UNTESTED
    differences = np.subtract(y[j], x[i], out=np.zeros(len(i)), where=y[j] != x[i])  # inf ties inf
    changed = differences[differences != 0]
    p = stats.wilcoxon(differences).pvalue if len(changed) and len(i) > 1 else 1.0
    return Outcome("signed-rank", len(i), stats.rankdata(np.abs(changed)) @ np.sign(changed), p)


def rank_sum(a: Sample, b: Sample) -> Outcome:
    """Apply `scipy.stats.mannwhitneyu` to the units' raw values."""
    (_, x), (_, y) = _raw(a), _raw(b)
    return Outcome("rank-sum", min(len(x), len(y)), *_mann_whitney(y, x))


def _raw(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Each unit and its mean value."""
    if np.ptp(sample.problem):
        raise ValueError(
            "a test on raw values takes one problem at a time, since problems differ in scale: "
            "add 'problem' to by=, or use test='pooled-ranks'"
        )
    return _means(sample.unit, sample.loss)[:2]


def _mann_whitney(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """How far the ranks of x exceed chance, and p."""
    if (np.r_[x, y] == x[0]).all():
        return 0.0, 1.0
    u, p = stats.mannwhitneyu(x, y)
    return u - len(x) * len(y) / 2, p


def _standing(sample: Sample, among: Sample) -> np.ndarray:
    """Give the share of `among` that each trial beats on its problem, ties counting half."""
    start, end = (np.searchsorted(among.problem, sample.problem, s) for s in ("left", "right"))
    middle = sum(np.searchsorted(among.place, sample.place, s) for s in ("left", "right")) / 2
    return (end - middle) / (end - start)


def _means(key: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys, index, counts = np.unique(key, return_inverse=True, return_counts=True)
    return keys, np.bincount(index, values) / counts, counts


def _wilcoxon(differences: np.ndarray) -> tuple[float, float]:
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
