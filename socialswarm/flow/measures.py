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
    return _speed(trace, line, lineage.inherit(trace, line).astype(float))


def catch_up_speed(trace: Trace) -> float:
    """Give the same mean of 1 / delay for every record, until others were at least as good."""
    if not len(trace.records):
        return np.nan
    return _speed(trace, trace.records, -trace.costs)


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
    return float(np.mean(~used)) if len(used) else np.nan


def leader_changes(trace: Trace) -> float:
    """Count how often the swarm's best passed from one particle to another."""
    return float(np.count_nonzero(np.diff(trace.events.particle[trace.records])))


def interaction_diversity(trace: Trace) -> float:
    """Give `Trace.interaction_diversity` with its default window."""
    return trace.interaction_diversity() if trace.iterations else np.nan


def final_diversity(trace: Trace) -> float:
    """Give the particles' mean distance from their centroid after the last step."""
    with np.errstate(all="ignore"):
        return float(spatial_diversity(trace.positions.astype(float)))


def _speed(trace: Trace, line: np.ndarray, level: np.ndarray) -> float:
    """Give the mean of 1 / delay for the discoveries in `line`, whose `level` must rise.

    One of them reaches a particle when that makes a discovery of at least its level.
    """
    (t, i, _, _), n = trace.events, len(trace.nodes)
    if n == 1:
        return np.nan
    speeds, pairs = np.zeros(n), len(line) * (n - 1)
    _add_speeds(t, i, level, line, np.zeros(n, int), speeds, rounds=len(t) + pairs)
    return float(speeds.sum() / pairs)


@Loop
def _add_speeds(
    t: np.ndarray,
    finder: np.ndarray,
    level: np.ndarray,
    line: np.ndarray,
    reached: np.ndarray,
    speeds: np.ndarray,
) -> None:
    """Sum 1 / delay by particle. `reached` counts the discoveries in `line` that each has had."""
    for d, i in enumerate(finder):
        k, speed = reached[i], 0.0
        while k < len(line) and level[line[k]] <= level[d]:
            speed += (finder[line[k]] != i) / max(1, t[d] - t[line[k]])
            k += 1
        reached[i] = k
        speeds[i] += speed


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
