"""Rankings, and how they vary when the study's units are drawn again."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from socialswarm import checks

from .groups import (
    Columns,
    Groups,
    codes,
    components,
    contests,
    require_equal_effort,
    require_same_problems,
)
from .intervals import TAIL, Ordered, named
from .responses import losses, measure, standardize, time_unit, times, times_for_median

MEASURES = ("mean_rank", "performance", "proportion", "time", "best_value")
FEWEST = 6  # replicates; with fewer, all of them agree on an order too often by chance
MAX_GROUPS = 20_000
MAX_RANKS = 20_000_000  # groups times resamples

Statistic = Callable[[np.ndarray], np.ndarray]  # a weight for each unit -> a value for each group


def rank(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    on: str = "mean_rank",
    median_over: str = "runs",
    resamples: int = 1000,
    seed: int = 0,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """The groups from best to worst, within each problem if `by` has columns that describe it.

    `on` is one of `summary`'s measures ("performance", "proportion" or "time"); "mean_rank", the
    mean of a group's ranks on those three, as in Kennedy and Mendes (2002), or on performance alone
    where there is no criterion; or "best_value", the mean `percentile` of a group's trials within
    their problems.

    Columns: the measures; `rank`, where ties share their mean place; its 95% interval, the places
    left by the groups that are ahead or behind in 97.5% of the bootstrap's resamples; and
    `share_first`, the share of resamples in which the group led. A group of under six replicates
    has neither.
    """
    checks.choice("on", on, MEASURES)
    resamples, seed = checks.whole("resamples", resamples), checks.whole("seed", seed, 0, 2**64)
    groups = Groups.of(table, by, paired)
    if len(groups) > MAX_GROUPS or len(groups) * resamples > MAX_RANKS:
        raise ValueError(
            f"rank takes at most {MAX_GROUPS:,} groups, and {MAX_RANKS:,} groups times resamples; "
            f"got {len(groups):,} groups and {resamples:,} resamples"
        )
    require_equal_effort(table, groups, allow_unequal_sizes)
    require_same_problems(table, groups)
    statistics = _statistics(table, groups, on, median_over)

    # Row 0 is the study itself; the others are resamples.
    values = {name: np.empty((resamples + 1, len(groups))) for name in statistics}
    draw = _resampler(groups, np.random.default_rng(seed))
    for i in range(resamples + 1):
        weights = draw() if i else np.ones(groups.unit.max() + 1)
        for name, statistic in statistics.items():
            with np.errstate(invalid="ignore"):
                value = statistic(weights)
            # A resample may miss a group that is in only some blocks.
            values[name][i] = np.where(np.isnan(value), values[name][0], value) if i else value

    contest = contests(table, groups)[1]
    places = np.full((5, len(groups)), np.nan)
    for members in pd.Series(contest).groupby(contest).indices.values():
        scores = [v[:, members] * (-1 if name == "proportion" else 1) for name, v in values.items()]
        places[:, members] = _places(scores)
    mean_rank, place, low, high, first = places
    unknown = np.where(groups.count(groups.unit) >= FEWEST, 0, np.nan)
    columns = {name: value[0] for name, value in values.items()}
    if on == "mean_rank":
        columns[on] = mean_rank
    columns |= named("rank", (place, low + unknown, high + unknown))
    result = groups.frame(columns | {"share_first": first + unknown})
    return result.iloc[np.lexsort((place, contest))].reset_index(drop=True)


def _statistics(
    table: pd.DataFrame, groups: Groups, on: str, median_over: str
) -> dict[str, Statistic]:
    timed = times_for_median(table, groups, median_over)
    if on == "best_value":
        within = pd.Series(losses(table)).groupby(codes(table, ["problem"]))
        percentile = 100 * (within.rank() - 0.5) / within.transform("size")
        return {"percentile": _mean(percentile.to_numpy(), groups)}
    wanted = {on}
    if on == "mean_rank":
        wanted = {"performance"} if np.isnan(times(table)).all() else set(MEASURES)
    statistics = {}
    if "performance" in wanted:
        statistics["performance"] = _mean(standardize(table).to_numpy(), groups)
    if wanted & {"proportion", "time"}:
        success = measure(table, "success", "on")
        if "proportion" in wanted:
            statistics["proportion"] = _mean(success, groups)
        if "time" in wanted:
            statistics[f"median_{time_unit(table)}"] = _median(*timed)
    return statistics


def _mean(values: np.ndarray, groups: Groups) -> Statistic:
    known = ~np.isnan(values)
    totals = groups.take(known).by_unit(values[known])
    counts = groups.take(known).by_unit(np.ones(known.sum()))
    units = totals.shape[1]
    return lambda weights: (totals @ weights[:units]) / (counts @ weights[:units])


def _median(values: np.ndarray, groups: Groups) -> Statistic:
    ordered = Ordered(values, groups)
    unit = groups.unit[ordered.order]

    def median(weights: np.ndarray) -> np.ndarray:
        running = np.r_[0, np.cumsum(weights.astype(np.int64)[unit])]
        before, after = running[ordered.starts], running[ordered.starts + ordered.sizes]
        size = after - before
        middles = (np.searchsorted(running, before + k) for k in ((size + 1) // 2, size // 2 + 1))
        low, high = (ordered.values.take(middle - 1, mode="clip") for middle in middles)
        return np.where(size > 0, low / 2 + high / 2, np.nan)

    return median


def _resampler(groups: Groups, rng: np.random.Generator) -> Callable[[], np.ndarray]:
    """Draws how often each unit counts. Groups that share units are resampled together."""
    pool = components(groups.unit, groups.group)
    order = np.argsort(pool, kind="stable")
    sizes = np.bincount(pool)
    # Drawing one fewer than there are undoes the bootstrap's bias toward a small variance.
    draws = np.maximum(sizes - 1, 1)
    start, size = np.repeat(np.cumsum(sizes) - sizes, draws), np.repeat(sizes, draws)

    def draw() -> np.ndarray:
        picks = start + (rng.random(len(size)) * size).astype(int)
        return np.bincount(order[picks], minlength=len(pool))

    return draw


def _places(scores: list[np.ndarray]) -> np.ndarray:
    """Mean rank, rank, its interval and share first, from scores by resample and group."""
    ranks = [_ranks(score, "average") for score in scores if not np.isnan(score[0]).all()]
    if not ranks:
        return np.full((5, 1), np.nan)
    mean_rank = np.mean(ranks, axis=0)
    best, worst = _ranks(mean_rank, "min"), _ranks(mean_rank, "max")
    place = (best[0] + worst[0]) / 2
    ahead, behind = _clear_leads(best[1:])
    low, high = np.minimum(best[0], 1 + ahead), np.maximum(worst[0], len(place) - behind)
    return np.array([mean_rank[0], place, low, high, ((best == 1) / worst)[1:].mean(axis=0)])


def _clear_leads(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group, how many others are ahead of it in nearly all resamples, and behind it.

    The percentiles of a group's own rank would be too narrow among groups that nearly tie.
    """
    resamples, size = ranks.shape
    by_group = np.nan_to_num(ranks.T, nan=size).astype(np.min_scalar_type(size), order="C")
    ahead, behind = np.zeros((2, size), dtype=int)
    for group, own in enumerate(by_group):
        wins = np.bitwise_count(np.packbits(by_group < own, axis=1)).sum(axis=1)
        clear = wins >= (1 - TAIL) * (resamples + 1)
        ahead[group] = clear.sum()
        behind += clear
    return ahead, behind


def _ranks(scores: np.ndarray, ties: str) -> np.ndarray:
    # Rounded, so that the order of a sum breaks no tie.
    return pd.DataFrame(scores.round(12)).rank(axis=1, method=ties).to_numpy()
