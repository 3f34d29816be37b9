"""The causal spread of a discovery: run with and without its being told, and compare."""

import os
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from .. import checks, draws
from ..driver import run
from ..flow import Trace
from ..flow.frames import labels
from ..problems.problem import as_problem
from ..statistics.groups import Groups
from ..statistics.intervals import mean
from ..studies import Results
from ..swarm import Reseed, Swarm
from .experiments import as_swarm, completed, run_options
from .withholding import DELAYS, Choice, WithholdingStudy, until


@dataclass(frozen=True, eq=False, repr=False)
class CausalSpread:
    """Runs with and without one discovery being told, from `causal_spread` or `effect_of`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each run and each particle but the finder, with its `distance` from the finder
        and four delays (inf for never): `lineage`, `catch_up`, `catch_up_withheld` and `changed`.
    runs : pandas.DataFrame
        A row a run: the discovery, how many particles each delay reached, how many the telling
        `caused` to catch up, and the `gain` in the swarm's best value due to it.
    skipped : tuple of int
        The seeds that made no such discovery.

    Examples
    --------
    >>> import socialswarm as ss
    >>> spread = causal_spread(ss.topologies.ring(5), ss.problems.sphere(2), 3, steps=20)
    >>> len(spread.runs), len(spread.table)
    (3, 12)
    >>> spread.summary()["measure"].tolist()
    ['lineage', 'catch_up', 'catch_up_withheld', 'changed', 'caused', 'gain']
    """

    table: pd.DataFrame
    runs: pd.DataFrame
    skipped: tuple[int, ...] = ()

    def summary(self) -> pd.DataFrame:
        """Tabulate the mean over the runs of each count and of the gain, with its 95% interval.

        Returns
        -------
        pandas.DataFrame
            A row a measure.
        """
        names, each = [*DELAYS, "caused", "gain"], np.arange(len(self.runs))
        one = Groups(pd.DataFrame(index=[0]), np.zeros_like(each), each)
        rows = [[name, *np.ravel(mean(self.runs[name].to_numpy(float), one))] for name in names]
        table = pd.DataFrame(rows, columns=["measure", "mean", "mean_low", "mean_high"])
        others = len(self.table) // len(self.runs)
        table.iloc[: len(DELAYS), 1:] = table.iloc[: len(DELAYS), 1:].clip(0, others)
        return table

    def __repr__(self) -> str:
        means = self.runs[["lineage", "catch_up", "caused"]].mean(skipna=False)
        return (
            f"<CausalSpread: {len(self.runs)} runs, {len(self.skipped)} skipped; on average "
            "{:.1f} particles by lineage, {:.1f} by catch-up, {:.1f} caused>".format(*means)
        )


def causal_spread(
    swarm: Swarm | nx.Graph,
    problem: Any,
    seeds: int | Iterable[int] = 30,
    *,
    after: int = 10,
    steps: int = 50,
    particle: Hashable = None,
    folder: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    executor: Any = None,
    engine: str = "auto",
    progress: bool = True,
    harmless: Collection[str] = (),
) -> CausalSpread:
    """Measure what telling a typical discovery does: in each run, withhold one and compare.

    Parameters
    ----------
    swarm : Swarm or networkx.Graph
        The swarm.
    problem : Problem
        What it searches.
    seeds : int or list of int
        The runs' seeds, or how many to take from 0 up.
    after : int
        The discovery is the first new swarm best from this iteration on. A run that makes none
        within `steps` more is skipped.
    steps : int
        How long to follow both runs after the discovery.
    particle : hashable, optional
        Take this particle's first discovery instead, be it the swarm's best or not.
    folder : path, optional
        Where to keep the runs, so that a second call makes only those that are missing.
    jobs, executor, engine, progress, harmless
        As in `Study.run`.

    Returns
    -------
    CausalSpread

    Examples
    --------
    With no edges, telling causes nothing.

    >>> import socialswarm as ss
    >>> spread = causal_spread(nx.empty_graph(5), ss.problems.sphere(2), 3, after=0, steps=10)
    >>> spread.runs["caused"].tolist()
    [0, 0, 0]
    """
    options = run_options(locals())
    after, steps = checks.whole("after", after, 0), checks.whole("steps", steps)
    if not isinstance(seeds, Iterable):
        checks.fits(f"{checks.whole('seeds', seeds):,} runs", 10_000.0 * seeds)
    many = seeds if isinstance(seeds, Iterable) else range(int(seeds))
    chosen = [checks.whole("a seed", seed, 0, 2**64 - 1) for seed in many]
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError(f"seeds must be one or more different numbers; got {seeds!r}")
    swarm = as_swarm(swarm)
    if particle is not None and particle not in swarm.nodes:
        raise KeyError(f"the graph has no node {particle!r}")
    choice = Choice(after, after + steps, steps, swarm.adjacency.index.get(particle))
    runs = {f"seed {seed}": (swarm, seed) for seed in chosen}
    study = WithholdingStudy(runs, as_problem(problem), choice)
    results = completed(study, folder, choice.name, options)
    if results.table["discovery"].isna().all():
        raise ValueError(
            f"no run made such a discovery in iterations {after} to {after + steps}; lower `after`"
        )
    return _gathered(results, dict(zip(runs, chosen, strict=True)), swarm.nodes)


def effect_of(
    swarm: Swarm | nx.Graph,
    problem: Any,
    trace: Trace,
    discovery: int,
    *,
    futures: int = 30,
    steps: int = 50,
    folder: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    executor: Any = None,
    engine: str = "auto",
    progress: bool = True,
    harmless: Collection[str] = (),
) -> CausalSpread:
    """Measure what telling one particular discovery does, over many futures of its run.

    The run is repeated up to the discovery. The first future is the one that it had. Each other
    draws from a new seed from there on, the same with and without the telling.

    Parameters
    ----------
    swarm, problem
        Those of the run.
    trace : Trace
        The run.
    discovery : int
        The discovery's id.
    futures : int
        How many futures to compare.
    steps : int
        How long to follow each.
    folder : path, optional
        Where to keep the runs, so that a second call makes only those that are missing.
    jobs, executor, engine, progress, harmless
        As in `Study.run`.

    Returns
    -------
    CausalSpread

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm, sphere = ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2)
    >>> trace = ss.run(swarm, sphere, 10, seed=1, trace=True).trace
    >>> effect_of(swarm, sphere, trace, trace.best, futures=4, steps=5).runs["seed"].nunique()
    4
    """
    options = run_options(locals())
    futures, steps = checks.whole("futures", futures), checks.whole("steps", steps)
    checks.fits(f"{futures:,} futures", 10_000.0 * futures)
    if not isinstance(trace, Trace):
        raise TypeError(f"trace must be an ss.Trace; got {trace!r}")
    discovery = checks.whole("discovery", discovery, 0, len(trace.events.value) - 1)
    swarm, problem, t = as_swarm(swarm), as_problem(problem), int(trace.events.iteration[discovery])
    again = run(until(swarm, t + 1), problem, t + 1, seed=trace.seed, trace=True, progress=False)
    assert again.trace is not None
    pairs, upto = zip(again.trace.events, trace.events, strict=True), slice(discovery + 1)
    if swarm.nodes != trace.nodes or not all(np.array_equal(a[upto], b[upto]) for a, b in pairs):
        raise ValueError(
            f"this swarm and problem do not repeat the trace up to discovery {discovery}: give "
            "those of its run, with any interventions in it as the swarm's events"
        )
    seeds = [trace.seed, *draws.derive(trace.seed, "future", np.arange(1, futures)).tolist()]
    names = [f"seed {trace.seed}, future {k}" for k in range(futures)]
    swarms = [swarm, *(swarm.replace(events=[*swarm.events, Reseed(s, t + 1)]) for s in seeds[1:])]
    runs = {name: (future, trace.seed) for name, future in zip(names, swarms, strict=True)}
    choice = Choice(t, t, steps, discovery=discovery)
    study = WithholdingStudy(runs, problem, choice)
    results = completed(study, folder, choice.name, options)
    return _gathered(results, dict(zip(names, seeds, strict=True)), swarm.nodes)


def _gathered(results: Results, seeds: dict[str, int], nodes: tuple[Hashable, ...]) -> CausalSpread:
    """Tabulate a `WithholdingStudy`. `seeds` has the seed to show for each of its swarms."""
    n, trials = len(nodes), results.table
    order = pd.Index(trials["algorithm"]).get_indexer(list(seeds))
    found = trials["discovery"].notna().to_numpy()[order]
    trials, all_seeds = trials.iloc[order[found]], pd.Series(list(seeds.values())).to_numpy()
    by_node = {
        name: results.nodes[name].to_numpy().reshape(-1, n)[order[found]]
        for name in ("distance", *DELAYS)
    }
    finder = trials["finder"].to_numpy(int)
    others = np.arange(n) != finder[:, None]
    counts: dict[str, Any] = {k: (np.isfinite(by_node[k]) & others).sum(axis=1) for k in DELAYS}
    if (unknown := np.isnan(by_node["lineage"]).all(axis=1)).any():
        counts["lineage"] = np.where(unknown, np.nan, counts["lineage"])
    run, particle = np.nonzero(others)
    table = {
        "seed": all_seeds[found][run],
        "particle": labels(nodes)[particle],
        **{name: values[others] for name, values in by_node.items()},
    }
    runs = {
        "seed": all_seeds[found],
        "discovery": trials["discovery"].to_numpy(int),
        "iteration": trials["found_at"].to_numpy(int),
        "finder": labels(nodes)[finder],
        "value": trials["found_value"].to_numpy(),
        **counts,
        "caused": counts["catch_up"] - counts["catch_up_withheld"],
        "gain": trials["gain"].to_numpy(),
    }
    return CausalSpread(pd.DataFrame(table), pd.DataFrame(runs), tuple(all_seeds[~found].tolist()))
