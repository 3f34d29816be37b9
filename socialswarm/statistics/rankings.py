"""Rankings of groups, and how certain each rank is."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse, stats

from socialswarm import checks

from .groups import (
    Columns,
    Groups,
    beside,
    codes,
    components,
    contests,
    require_equal_effort,
    require_same_problems,
)
from .head_to_head import Matches, matches, points
from .intervals import FEWEST, TAIL, Ordered
from .responses import losses, measure, standardize, time_unit, times, times_for_median

MEASURES = ("wins", "best_value", "proportion", "time", "performance", "mean_rank")
MAX_GROUPS = 20_000
MAX_RANKS = 20_000_000  # groups times resamples
MAX_MATCHES = 500_000_000  # groups times trials, for "wins"
# Rare bad trials decide a mean of best values. A rank by that mean has a true 95% interval over the
# 2002 paper's five functions together, but not on one of them alone.
FEWEST_PROBLEMS = 5
CONTENDERS = 50  # the leading groups, among which "wins" finds `share_first`

Statistic = Callable[[np.ndarray], np.ndarray]  # units' weights -> groups' values, by resample
Draws = Callable[[], Iterator[np.ndarray]]  # the units' weights, some resamples at a time


def rank(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    on: str = "wins",
    median_over: str = "runs",
    resamples: int = 1000,
    seed: int = 0,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Rank the groups from best to worst, and say how certain each rank is.

    By default every group meets every other. It wins if its trials usually beat the other's on the
    same problem. Only the order of the values counts, and no third group affects a match.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups. Columns that describe the problem split the
        ranking, so `["problem", "algorithm"]` ranks within each problem.
    on : {"wins", "best_value", "proportion", "time", "performance", "mean_rank"}
        What to rank by. "best_value" is the mean percentile of a group's trials within their
        problems. The next three are the measures of `summary`. "mean_rank" is the ranking of
        Kennedy and Mendes (2002): the mean of a group's ranks on those three.
    median_over : {"runs", "replicates"}
        How the median time is taken, as in `summary`.
    resamples, seed : int
        The number of bootstrap resamples, and their seed.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row a group, best first. It has the measures ranked by, which by default are `wins` (a
        draw counts half) and `effect` (the mean chance of beating another group's trial). Then
        come `rank`, its 95% interval `rank_low` to `rank_high`, and `share_first`, the share of
        resamples in which the group came first. These last three are NaN for a group of under six
        replicates, and for a ranking that uses "performance" on under five problems.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> rank(table, paired=True)[["algorithm", "wins", "rank"]]
      algorithm  wins  rank
    0     gbest   1.0   1.0
    1      ring   0.0   2.0

    References
    ----------
    Kennedy and Mendes (2002), "Population structure and particle swarm performance".
    """
    checks.choice("on", on, MEASURES)
    checks.choice("median_over", median_over, ["runs", "replicates"])
    resamples, seed = checks.whole("resamples", resamples), checks.whole("seed", seed, 0, 2**64)
    groups = Groups.of(table, by, paired)
    if len(groups) > MAX_GROUPS or len(groups) * resamples > MAX_RANKS:
        raise ValueError(
            f"rank takes at most {MAX_GROUPS:,} groups, and {MAX_RANKS:,} groups times resamples; "
            f"got {len(groups):,} groups and {resamples:,} resamples"
        )
    require_equal_effort(table, groups, allow_unequal_sizes)
    require_same_problems(table, groups)
    contest = contests(table, groups)[1]
    rivals = list(pd.Series(contest).groupby(contest).indices.values())
    draws = _draws(groups, resamples, seed)
    if on == "wins":
        parts = _by_wins(table, groups, rivals, draws)
    else:
        parts = _by_measures(_statistics(table, groups, on, median_over), groups, rivals, draws)
    result = pd.concat(parts, ignore_index=True).set_axis(np.concatenate(rivals)).sort_index()
    if on != "mean_rank":
        result = result.drop(columns="mean_rank", errors="ignore")
    unknown = groups.count(groups.unit) < FEWEST
    if "performance" in result:
        unknown |= groups.count(codes(table, ["problem"])) < FEWEST_PROBLEMS
    result.loc[unknown, ["rank_low", "rank_high", "share_first"]] = np.nan
    order = np.lexsort((-result.get("effect", result["rank"]), result["rank"], contest))
    return beside(groups.keys, result).iloc[order].reset_index(drop=True)


def _by_wins(
    table: pd.DataFrame, groups: Groups, rivals: list[np.ndarray], draws: Draws
) -> Iterator[pd.DataFrame]:
    """Rank each contest by wins, in a league where every group meets every other."""
    if (most := max(map(len, rivals))) * len(table) > MAX_MATCHES:
        raise ValueError(
            f"on='wins' takes at most {MAX_MATCHES:,} groups times trials; got {most:,} groups "
            f"and {len(table):,} trials. Rank them with on='best_value'"
        )
    trials = losses(table), codes(table, ["problem"]), groups.group, groups.unit
    replicates = groups.count(groups.unit)

    def league(members: np.ndarray) -> Iterator[tuple[Matches, np.ndarray]]:
        """Give each member's matches, with the number of replicates in each match."""
        rows = np.isin(groups.group, members)
        loss, problem, group, unit = (column[rows] for column in trials)
        met = matches(loss, problem, group, unit, groups.unit.max() + 1)
        return zip(
            met, (np.minimum(replicates[members], n) for n in replicates[members]), strict=True
        )

    for members in rivals:
        size = len(members)
        wins, total, ahead, behind = np.zeros((4, size))
        for (effect, influence), n in league(members):
            df = np.maximum(n - 1, 1)
            error = np.sqrt(influence.power(2).sum(axis=1) * n / df)
            # Bonferroni's correction, as one wrong match among many would make a rank wrong.
            reach = np.where(n < FEWEST, 1, error * stats.t.isf(TAIL / max(size - 1, 1), df))
            wins, total = wins + points(effect), total + effect
            ahead += points(effect + reach) == 0
            behind += points(effect - reach) == 1
        best, worst = stats.rankdata(-wins, "min"), stats.rankdata(-wins, "max")
        leaders, first = np.sort(np.lexsort((-total, -wins))[:CONTENDERS]), np.zeros(size)
        first[leaders] = _share_first(list(league(members[leaders])), draws)
        columns = {
            "wins": wins - 0.5,  # less its draw with itself
            "effect": (total - 0.5) / (size - 1) if size > 1 else np.nan,
            "rank": (best + worst) / 2,
            "rank_low": np.minimum(best, 1 + ahead),
            "rank_high": np.maximum(worst, size - behind),
            "share_first": first,
        }
        yield pd.DataFrame(columns)


def _share_first(league: list[tuple[Matches, np.ndarray]], draws: Draws) -> np.ndarray:
    """Give the share of bootstrap resamples in which each group has the most wins."""
    size = len(league)
    effect = np.concatenate([met.effect for met, _ in league])[:, None]
    influence = sparse.vstack([met.influence for met, _ in league])
    n = np.concatenate([n for _, n in league])[:, None]
    shares = []
    for weights in draws():
        moved = effect + influence @ weights * n / np.maximum(n - 1, 1)  # n - 1 units are drawn
        wins = points(moved).reshape(size, size, -1).sum(axis=0)
        leads = wins == wins.max(axis=0)
        shares.append(leads / leads.sum(axis=0))
    return np.hstack(shares).mean(axis=1)


def _by_measures(
    statistics: dict[str, Statistic], groups: Groups, rivals: list[np.ndarray], draws: Draws
) -> Iterator[pd.DataFrame]:
    """Rank each contest by the mean of its groups' ranks on one or more measures."""
    values = {}
    for name, statistic in statistics.items():
        with np.errstate(invalid="ignore"):
            own = statistic(np.ones((groups.unit.max() + 1, 1), dtype=int))
            again = np.hstack([statistic(weights) for weights in draws()])
        # Row 0 is the study itself. A group that a resample misses keeps its own value there.
        values[name] = np.hstack([own, np.where(np.isnan(again), own, again)]).T
    for members in rivals:
        scores = [v[:, members] * (-1 if name == "proportion" else 1) for name, v in values.items()]
        columns = {name: value[0, members] for name, value in values.items()}
        names = ["mean_rank", "rank", "rank_low", "rank_high", "share_first"]
        yield pd.DataFrame(columns | dict(zip(names, _places(scores), strict=True)))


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
        running = np.r_[0, np.cumsum(weights[unit])]
        before, after = running[ordered.starts], running[ordered.starts + ordered.sizes]
        size = after - before
        middles = (np.searchsorted(running, before + k) for k in ((size + 1) // 2, size // 2 + 1))
        low, high = (ordered.values.take(middle - 1, mode="clip") for middle in middles)
        return np.where(size > 0, low / 2 + high / 2, np.nan)

    return lambda weights: np.column_stack([median(column) for column in weights.T])


def _draws(groups: Groups, resamples: int, seed: int) -> Draws:
    """How often each unit counts in each resample. Groups that share units are drawn together."""
    pool = components(groups.unit, groups.group)
    order = np.argsort(pool, kind="stable")
    sizes = np.bincount(pool)
    # Drawing one fewer than there are undoes the bootstrap's bias toward a small variance.
    drawn = np.maximum(sizes - 1, 1)
    start, size = np.repeat(np.cumsum(sizes) - sizes, drawn), np.repeat(sizes, drawn)
    batch = max(1, min(1000, 2**22 // len(pool)))

    def draws() -> Iterator[np.ndarray]:
        rng = np.random.default_rng(seed)
        for done in range(0, resamples, batch):
            count = min(batch, resamples - done)
            picks = order[start + (rng.random((count, len(size))) * size).astype(int)]
            cells = picks * count + np.arange(count)[:, None]
            yield np.bincount(cells.ravel(), minlength=len(pool) * count).reshape(-1, count)

    return draws


def _places(scores: list[np.ndarray]) -> np.ndarray:
    """Give mean_rank, rank, rank_low, rank_high and share_first. Scores have a row a resample."""
    ranks = [_ranks(score, "average") for score in scores if not np.isnan(score[0]).all()]
    if not ranks:
        return np.full((5, scores[0].shape[1]), np.nan)
    mean_rank = np.mean(ranks, axis=0)
    best, worst = _ranks(mean_rank, "min"), _ranks(mean_rank, "max")
    place = (best[0] + worst[0]) / 2
    ahead, behind = _clear_leads(best[1:])
    low, high = np.minimum(best[0], 1 + ahead), np.maximum(worst[0], len(place) - behind)
    return np.array([mean_rank[0], place, low, high, ((best == 1) / worst)[1:].mean(axis=0)])


def _clear_leads(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count, for each group, the others that clearly beat it and those that it clearly beats.

    One group clearly beats another if it is ahead in 97.5% of the resamples. A rank's interval is
    made from these counts, since percentiles of the rank itself are too narrow among near ties.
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
