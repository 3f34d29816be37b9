"""One number from a trace: what `Study(flow=True)` adds as columns. NaN where none is defined.

Each function takes a `Trace` and gives a float. Users reach them by name, through `MEASURES`.

>>> import socialswarm as ss
>>> trace = ss.run(ss.Swarm(ss.topologies.gbest(1)), ss.problems.sphere(2), 9, trace=True).trace
>>> MEASURES["leader_changes"](trace)
0.0
"""

from collections.abc import Callable

import numpy as np

from ..swarm.search_space import spatial_diversity
from . import influence, lineage
from .loops import Loop
from .trace import Trace


def spread_speed(trace: Trace) -> float:
    """Measure how fast the final best and its chain of parents spread, by lineage.

    The mean of 1 / delay over those discoveries and all particles but the finder. A particle that
    is never reached counts as 0, and one reached within the same step as 1. It is NaN if some of
    that descent cannot be known.
    """
    if not len(trace.records):
        return np.nan
    try:
        line = lineage.chain(trace, trace.best)
        lineage.check_known(trace, line[0])
    except lineage.UnknownDescent:
        return np.nan
    return _speed(trace, line, lineage.inherit(trace, line))


def catch_up_speed(trace: Trace) -> float:
    """Give the same mean of 1 / delay for every record, until others were at least as good."""
    if not len(trace.records):
        return np.nan
    matched = np.full(len(trace.costs), -1, np.int32)
    _match(trace.costs[trace.records], trace.costs, matched, rounds=4 * len(matched))
    return _speed(trace, trace.records, matched)


def influence_gini(trace: Trace) -> float:
    """Give the Gini coefficient of being followed: 0 if equal, 1 - 1 / n if one has all."""
    n = len(trace.nodes)
    ranked = np.sort(influence.exerted(trace._follows, n)[0])
    if not ranked.any():
        return np.nan
    return float(((ranked - ranked[::-1]) * np.arange(1 - n, n, 2)).sum() / (2 * n * ranked.sum()))


def unused_edge_share(trace: Trace) -> float:
    """Give the share of the graph's edges along which nobody ever followed."""
    _, used = influence.edge_use(trace, 1, trace.iterations, trace._follows)
    return np.count_nonzero(~used) / len(used) if len(used) else np.nan


def leader_changes(trace: Trace) -> float:
    """Count how often the swarm's best passed from one particle to another."""
    leaders = trace.events.particle[trace.records]
    return float(np.count_nonzero(leaders[1:] != leaders[:-1]))


def interaction_diversity(trace: Trace) -> float:
    """Give `Trace.interaction_diversity` with its default window."""
    return trace.interaction_diversity() if trace.iterations else np.nan


def final_diversity(trace: Trace) -> float:
    """Give the particles' mean distance from their centroid after the last step."""
    with np.errstate(all="ignore"):
        return float(spatial_diversity(trace.positions.astype(float)))


def _speed(trace: Trace, line: np.ndarray, place: np.ndarray) -> float:
    """Give the mean of 1 / delay, where discovery d takes `line` up to `place[d]` to its finder."""
    (t, i, _, _), n = trace.events, len(trace.nodes)
    if n == 1:
        return np.nan
    arrival = np.full((len(line) + 2, n), np.inf)  # the last row takes the places of -1
    total = _sum_speeds(t, i, line, place, arrival, rounds=len(t) + arrival.size)
    return total / (len(line) * (n - 1))


@Loop
def _sum_speeds(
    t: np.ndarray, finder: np.ndarray, line: np.ndarray, place: np.ndarray, arrival: np.ndarray
) -> float:
    for d in range(len(t) - 1, -1, -1):  # so that the earliest stays
        arrival[place[d], finder[d]] = t[d]
    total = 0.0
    for k in range(len(line) - 1, -1, -1):
        found, own, speeds = t[line[k]], finder[line[k]], 0.0
        for i in range(arrival.shape[1]):
            arrival[k, i] = first = min(arrival[k, i], arrival[k + 1, i])
            speeds += (i != own) / max(1.0, first - found)
        total += speeds
    return total


@Loop
def _match(records: np.ndarray, costs: np.ndarray, matched: np.ndarray) -> None:
    """Bisect the falling `records` for the last one that each cost is as good as."""
    left = len(records) + 1
    while left > 1:
        half = left // 2
        for d, cost in enumerate(costs):
            matched[d] += half * (cost <= records[matched[d] + half])
        left -= half


MEASURES: dict[str, Callable[[Trace], float]] = {
    measure.__name__: measure
    for measure in (
        spread_speed,
        catch_up_speed,
        influence_gini,
        unused_edge_share,
        leader_changes,
        interaction_diversity,
        final_diversity,
    )
}
