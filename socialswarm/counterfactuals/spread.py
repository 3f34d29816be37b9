"""The causal spread of a discovery: withhold it in a fork, and compare."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import checks, draws
from ..driver import run
from ..driver.progress import progress_bar
from ..flow import Trace
from ..flow.distances import hops_from
from ..swarm import Swarm
from .forks import side_by_side

if TYPE_CHECKING:
    from ..agents import SwarmModel

_DELAYS = ("lineage", "catch_up", "catch_up_withheld", "changed")


@dataclass(frozen=True, eq=False, repr=False)
class CausalSpread:
    """Runs with and without one discovery being told.

    Attributes:
        table: A row for each run and each particle but the finder, with its `distance` from the
            finder and four delays (inf for never): `lineage`, `catch_up`, `catch_up_withheld`
            and `changed`.
        runs: A row a run: the discovery, how many particles each delay reached, how many the
            telling `caused` to catch up, and the `gain` in the swarm's best value due to it.
        skipped: The seeds that made no such discovery.
    """

    table: pd.DataFrame
    runs: pd.DataFrame
    skipped: tuple[int, ...] = ()

    def summary(self) -> pd.DataFrame:
        """The mean over the runs of each count and of the gain, with its 95% interval."""
        from ..statistics.groups import Groups
        from ..statistics.intervals import mean

        names, each = [*_DELAYS, "caused", "gain"], np.arange(len(self.runs))
        one = Groups(pd.DataFrame(index=[0]), np.zeros_like(each), each)
        rows = [[name, *np.ravel(mean(self.runs[name].to_numpy(float), one))] for name in names]
        table = pd.DataFrame(rows, columns=["measure", "mean", "mean_low", "mean_high"])
        others = len(self.table) // len(self.runs)
        table.iloc[: len(_DELAYS), 1:] = table.iloc[: len(_DELAYS), 1:].clip(0, others)
        return table

    def __repr__(self) -> str:
        means = self.runs[["lineage", "catch_up", "caused"]].mean()
        return (
            f"<CausalSpread: {len(self.runs)} runs, {len(self.skipped)} skipped; on average "
            "{:.1f} particles by lineage, {:.1f} by catch-up, {:.1f} caused>".format(*means)
        )


def causal_spread(
    swarm: Swarm,
    problem: Any,
    seeds: int | Iterable[int] = 30,
    *,
    after: int = 10,
    steps: int = 50,
    particle: Hashable = None,
    progress: bool = True,
) -> CausalSpread:
    """What telling a typical discovery does: in each run, withhold one and compare.

    Args:
        seeds: The runs' seeds, or how many to take from 0 up.
        after: The discovery is the first new swarm best from this iteration on. A run that makes
            none within `steps` more is skipped.
        steps: How long to follow both forks after the discovery.
        particle: Take this particle's first discovery instead, be it the swarm's best or not.
    """
    after, steps = checks.whole("after", after, 0), checks.whole("steps", steps)
    many = seeds if isinstance(seeds, Iterable) else range(checks.whole("seeds", seeds))
    chosen = [checks.whole("a seed", seed, 0, 2**64 - 1) for seed in many]
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError(f"seeds must be one or more different numbers; got {seeds!r}")
    if not isinstance(swarm, Swarm):
        raise TypeError(f"swarm must be an ss.Swarm(graph); got {swarm!r}")
    if particle is not None and particle not in swarm.nodes:
        raise KeyError(f"the graph has no node {particle!r}")
    runs, skipped = [], []
    with progress_bar(len(chosen), "runs", progress) as advance:
        for done, seed in enumerate(chosen, 1):
            trace = run(swarm, problem, after + steps, seed=seed, trace=True, progress=False).trace
            assert trace is not None
            ids = trace.records
            if particle is not None:
                ids = np.flatnonzero(trace.events.particle == trace.nodes.index(particle))
            ids = ids[trace.events.iteration[ids] >= after]
            if len(ids):
                runs.append(_compare(*_forks_at(swarm, problem, trace, ids[0]), ids[0], steps))
            else:
                skipped.append(seed)
            advance(done)
    if not runs:
        raise ValueError(
            f"no run made such a discovery in iterations {after} to {after + steps}; lower `after`"
        )
    return _gathered(runs, tuple(skipped))


def effect_of(
    swarm: Swarm,
    problem: Any,
    trace: Trace,
    discovery: int,
    *,
    futures: int = 30,
    steps: int = 50,
    progress: bool = True,
) -> CausalSpread:
    """What telling one particular discovery does, over many futures of the run that made it.

    The run of `trace` is repeated up to the discovery. The first future is the one that it had;
    each other draws from a new seed from there on, the same with and without the telling.
    """
    futures, steps = checks.whole("futures", futures), checks.whole("steps", steps)
    if not isinstance(trace, Trace):
        raise TypeError(f"trace must be an ss.Trace; got {trace!r}")
    discovery = checks.whole("discovery", discovery, 0, len(trace.events.value) - 1)
    told, withheld = _forks_at(swarm, problem, trace, discovery)
    runs = []
    with progress_bar(futures, "futures", progress) as advance:
        for k, seed in enumerate(draws.derive(trace.seed, "future", np.arange(futures)).tolist()):
            a, b = told.fork(), withheld.fork()
            if k:
                a.reseed(seed)
                b.reseed(seed)
            runs.append(_compare(a, b, discovery, steps))
            advance(k + 1)
    return _gathered(runs)


def _forks_at(
    swarm: Swarm, problem: Any, trace: Trace, discovery: int
) -> tuple[SwarmModel, SwarmModel]:
    """Two models at the end of a discovery's iteration: in the second, nobody has heard of it."""
    from ..agents import SwarmModel

    told = SwarmModel(swarm, problem, trace.seed)
    t = int(trace.events.iteration[discovery])
    for _ in range(t - 1):
        told.step()
    withheld = told.fork()  # before the step, within which others may hear of it
    if t:
        told.step()
    replayed, upto = told.trace, slice(discovery + 1)
    pairs = zip(replayed.events, trace.events, strict=True)
    if replayed.nodes != trace.nodes or not all(np.array_equal(a[upto], b[upto]) for a, b in pairs):
        raise ValueError(
            f"this swarm and problem do not repeat the trace up to discovery {discovery}: give "
            "those of its run, which must have had no intervention and no noise in its objective"
        )
    withheld.withhold(particle=trace.nodes[trace.events.particle[discovery]], iteration=t)
    if t:
        withheld.step()
    return told, withheld


def _compare(
    told: SwarmModel, withheld: SwarmModel, discovery: int, steps: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """One run's rows of `CausalSpread.table`, and its row of `runs`."""
    t, adjacency = told.iteration, told.adjacency
    changed = side_by_side(told, withheld, steps).particles
    trace = told.trace
    finder, cost = int(trace.events.particle[discovery]), trace.costs[discovery]
    lineage = np.full(len(trace.nodes), np.inf)
    joined = trace.cascade(discovery)
    lineage[trace.events.particle[joined["discovery"]]] = joined["delay"]
    delays = {
        "lineage": lineage,
        "catch_up": _caught_up(trace, cost, t),
        "catch_up_withheld": _caught_up(withheld.trace, cost, t),
        "changed": changed["delay"],
    }
    table = (
        changed[["particle"]].assign(distance=hops_from([finder], adjacency), **delays).drop(finder)
    )
    counts = {name: int(np.isfinite(table[name]).sum()) for name in _DELAYS}
    row = {
        "seed": told.seed,
        "discovery": int(discovery),
        "iteration": t,
        "finder": trace.nodes[finder],
        "value": float(trace.events.value[discovery]),
        **counts,
        "caused": counts["catch_up"] - counts["catch_up_withheld"],
        "gain": withheld.best.cost - told.best.cost,
    }
    table.insert(0, "seed", told.seed)
    return table, row


def _caught_up(trace: Trace, cost: float, t: int) -> np.ndarray:
    """Each particle's delay from iteration `t` until it was as good; NaN if it was before."""
    ids = np.flatnonzero(trace.costs <= cost)
    delay = np.full(len(trace.nodes), np.inf)
    np.minimum.at(delay, trace.events.particle[ids], trace.events.iteration[ids] - t)
    return np.where(delay < 0, np.nan, delay)


def _gathered(
    runs: list[tuple[pd.DataFrame, dict[str, Any]]], skipped: tuple[int, ...] = ()
) -> CausalSpread:
    tables, rows = zip(*runs, strict=True)
    return CausalSpread(pd.concat(tables, ignore_index=True), pd.DataFrame(rows), skipped)
