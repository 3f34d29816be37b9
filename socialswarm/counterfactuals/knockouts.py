"""Whose voice matters: silence each particle, or cut each edge, and compare paired runs."""

import os
from collections.abc import Collection, Hashable, Iterable
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from .. import checks
from ..flow.frames import Centralities, check_centralities
from ..statistics import intervals
from ..statistics.groups import Groups
from ..studies import Results, Study
from ..swarm import Swarm
from .experiments import as_swarm, completed, run_options
from .targets import Edges, Particles

OUTCOMES = ("best_value", "mean_value")
EFFECTS = ("effect", "effect_low", "effect_high", "p_value", "p_holm", "worse", "better", "tied")


def knockout(
    swarm: Swarm | nx.Graph,
    problem: Any,
    trials: int = 200,
    iterations: int = 1000,
    *,
    particles: Iterable[Hashable] | None = None,
    edges: bool | Iterable[tuple[Hashable, Hashable]] = False,
    at: int = 1,
    on: str = "best_value",
    centralities: Centralities | None = None,
    seed: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    executor: Any = None,
    engine: str = "auto",
    progress: bool = True,
    harmless: Collection[str] = (),
) -> pd.DataFrame:
    """Measure how much each particle's voice, or each edge, matters to the result.

    Each trial is run intact, and once more for each particle with that particle silenced. These
    runs share their starts and random numbers, so they differ by the silence alone.

    Parameters
    ----------
    swarm : Swarm or networkx.Graph
        The intact swarm.
    problem : Problem or ProblemFamily
        One problem, or a family that gives each trial its own instance.
    trials : int
        Pairs of runs for each particle or edge.
    iterations : int
        The steps of a run.
    particles : list of labels, optional
        The particles to silence, one at a time. By default, all.
    edges : bool or list of pairs
        Cut these edges, one at a time, in place of silencing particles. True means all.
    at : int
        The first step without the voice or edge.
    on : {"best_value", "mean_value"}
        Judge a run by its best value, or by the mean of the particles' final bests.
    centralities : dict, optional
        More columns: functions from the graph to a dict by node, or by edge.
    seed : int, optional
        By default one is drawn, or taken from `folder`. It is kept in the result's `attrs`.
    folder : path, optional
        Where to keep the trials, so that a second call runs only those that are missing.
    jobs, executor, engine, progress, harmless
        As in `Study.run`.

    Returns
    -------
    pandas.DataFrame
        A row a `particle`, or an edge `u`, `v`. `effect` is the chance that a run without it ends
        worse than its paired run, with ties as half: 0.5 is no effect. `effect_low` and
        `effect_high` bound its 95% interval. `p_value` is from the sign test of the counts `worse`
        and `better`, and `p_holm` corrects it for all rows. Beside these stand the influence
        observed in the intact runs, such as `share`, and centralities.

    References
    ----------
    Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of
    Statistics 6, 65-70.

    Examples
    --------
    Nobody hears the last particle of a one-way chain, so silencing it changes nothing.

    >>> import socialswarm as ss
    >>> chain = nx.path_graph("abc", nx.DiGraph)
    >>> table = knockout(chain, ss.problems.sphere(2), trials=20, iterations=30, seed=1)
    >>> table[["particle", "effect", "tied", "share"]].tail(1)
      particle  effect  tied  share
    2        c     0.5    20    0.0
    """
    options = run_options(locals())
    swarm, on = as_swarm(swarm), checks.choice("on", on, OUTCOMES)
    at = checks.whole("at", at, 1, checks.whole("iterations", iterations))
    if edges is not False and particles is not None:
        raise ValueError("give particles or edges, not both")
    targets = Particles(swarm, particles, at) if edges is False else Edges(swarm, edges, at)
    check_centralities(centralities or {}, [*EFFECTS, *targets.columns])
    study = partial(
        Study,
        problems=[problem],
        trials=trials,
        iterations=iterations,
        checkpoints=[iterations],
        track=[on] if on == "mean_value" else [],
        graph_measures=False,
    )
    swarms = {name: swarm.replace(events=[*swarm.events, e]) for name, e in targets.events.items()}
    intact = study({"intact": swarm}, seed=seed, flow=targets.flow)
    changed = study(swarms, seed=intact.seed)
    if len(intact.problems) > 1:
        raise ValueError(f"problem must be a family with one level; got {len(intact.problems)}")
    places = targets.centralities(iterations, centralities or {})
    before = completed(intact, folder, "intact", options)
    if changed.seed != intact.seed:  # the folder had one
        changed = study(swarms, seed=intact.seed)
    after = completed(changed, folder, "knockouts", options)
    effects = _effects(_costs(after, on, swarms), _costs(before, on, ["intact"]))
    table = pd.concat([targets.names, effects, targets.observed(before), places], axis=1)
    table.attrs["seed"] = intact.seed
    return table


def _costs(results: Results, on: str, names: Iterable[str]) -> np.ndarray:
    """Give how each run ended, the lower the better: a row a swarm, a column a trial."""
    table = results.table
    values = (
        table[on] if on in table else results.tracks[on].iloc[:, -1][table["trial_id"]].to_numpy()
    )
    costs = table.assign(cost=np.where(table["maximize"], -values, values))
    return (
        costs.pivot(index="algorithm", columns="trial", values="cost").loc[list(names)].to_numpy()
    )


def _effects(without: np.ndarray, intact: np.ndarray) -> pd.DataFrame:
    from scipy.stats import binom
    from statsmodels.stats.multitest import multipletests

    (targets, trials), lost, won = without.shape, without > intact, without < intact
    worse, better = lost.sum(axis=1), won.sum(axis=1)
    groups = Groups(pd.DataFrame(index=range(targets)), *np.indices(without.shape).reshape(2, -1))
    effect = intervals.proportion((0.5 + 0.5 * lost - 0.5 * won).ravel(), groups)
    p = np.minimum(1, 2 * binom.cdf(np.minimum(worse, better), worse + better, 0.5))
    columns = *effect, p, multipletests(p, method="holm")[1], worse, better, trials - worse - better
    return pd.DataFrame(dict(zip(EFFECTS, columns, strict=True)))
