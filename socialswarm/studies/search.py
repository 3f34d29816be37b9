"""A search for the network on which a swarm does best."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from .. import checks, draws
from ..swarm import Schedule, Swarm
from .mutations import Network, mutant
from .prediction import share_below
from .study import Study

BREEDERS = 4  # one graph in this many survives a generation


class Search(NamedTuple):
    """What `search_graphs` found.

    Attributes
    ----------
    graph : networkx graph or Schedule
        The winner.
    history : DataFrame
        A row for each network in each round: its `trials`, mean degree `k` and `score`. The `k`
        of a schedule counts every edge that it ever has.
    seed : int
        Repeats the search.
    """

    graph: Network
    history: pd.DataFrame
    seed: int


def search_graphs(
    starts: Iterable[Network],
    rival: Swarm,
    problems: Any,
    iterations: int,
    *,
    trials: int = 10,
    generations: int = 5,
    regular: bool = False,
    decimals: int | None = None,
    seed: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    progress: bool = True,
) -> Search:
    """Evolve networks to beat a rival swarm, whose other settings they all share.

    A network's score in a round is the chance that one of its trials ends better than one of the
    rival's, averaged over the problems. In each generation every network runs fresh trials, and
    the best quarter survive and breed. Then comes a race: the better half go on with twice the
    trials, until one is left. Every round costs about the same.

    The winner's scores are what it was chosen by, so they flatter it. Judge it in a new study.

    Parameters
    ----------
    starts : list of networkx graphs or Schedules
        The first generation, whose number is that of every later one. A graph must be connected,
        along its arrows if it is directed. Its children gain, lose or move a few edges. A
        `Schedule` must begin at step 1. Its children also shift, split or drop a stage.
    rival : Swarm
        The swarm to beat. It has as many particles as the starts have nodes.
    problems : list or dict
        As in `Study`.
    iterations : int
        The length of each trial.
    trials : int
        Of each network on each problem, in a generation.
    generations : int
        How many times the networks breed before the race.
    regular : bool
        Make each change to an edge at every node, as if the nodes stood in a circle. A network
        that looks the same from every node, such as a ring, then has only such children.
    decimals : int, optional
        Round best values to so many decimals, so that digits of no interest tie.
    seed : int, optional
        By default one is drawn.
    folder : str or path, optional
        Keeps each round as a study, so that a search with a seed resumes.
    jobs : int
        Cores to use; -1 for all.
    progress : bool
        Show a progress bar for slow rounds.

    Returns
    -------
    Search
        The winner as `graph`, the `history` of scores, and the `seed`.

    Examples
    --------
    >>> import socialswarm as ss
    >>> ring, gbest = ss.topologies.ring(12), ss.topologies.gbest(12)
    >>> starts = [ring, ss.Schedule({1: ring, 5: gbest})]
    >>> sphere = [ss.problems.sphere(5)]
    >>> search_graphs(starts, ss.Swarm(ring), sphere, 60, generations=0, seed=1).graph
    Schedule(at 1, 5)
    """
    trials, seed = checks.whole("trials", trials), draws.seed_or_new(seed)
    generations = checks.whole("generations", generations, 0)
    decimals = None if decimals is None else checks.whole("decimals", decimals, -15, 15)
    iterations, regular = checks.whole("iterations", iterations), checks.flag("regular", regular)
    graphs = _checked(starts, rival, iterations)
    problems = list(problems) if isinstance(problems, Iterator) else problems
    size, rng, names = len(graphs), np.random.default_rng(seed), count(len(graphs))

    def run(name: str, swarms: dict[str, Swarm], trials: int) -> pd.DataFrame:
        from ..statistics.responses import losses  # scipy.stats is slow to import

        own_seed = int(draws.derive(seed, "search", name).item())
        study = Study(swarms, problems, trials, iterations, seed=own_seed, paired=False)
        where = None if folder is None else Path(folder, name)
        table = study.run(where, jobs=jobs, progress=progress).table
        return table.assign(
            loss=losses(table) if decimals is None else losses(table).round(decimals)
        )

    rivals = run("rival", {"rival": rival}, size * trials).groupby("problem")["loss"]
    to_beat = {problem: np.sort(losses) for problem, losses in rivals}
    history: list[pd.DataFrame] = []
    while len(graphs) > 1:
        number = len(history)
        swarms = {name: _on(graph, rival) for name, graph in graphs.items()}
        table = run(f"round-{number}", swarms, trials)
        table["score"] = table.groupby("problem")["loss"].transform(
            lambda losses: 1 - share_below(to_beat[losses.name], losses.to_numpy())
        )
        scores = table.groupby("graph")[["score", "k"]].mean()
        scores = scores.sort_values("score", ascending=False, kind="stable")
        history.append(scores.reset_index().assign(round=number, trials=trials))
        breeding = number < generations
        kept = -(-len(graphs) // (BREEDERS if breeding else 2))
        graphs = {name: graphs[name] for name in scores.index[:kept]}
        if breeding:
            parents = list(graphs.values())
            for k in range(size - kept):
                graphs[f"graph {next(names)}"] = mutant(parents[k % kept], iterations, regular, rng)
        else:
            trials *= 2
    (winner,) = graphs.values()
    columns = ["round", "graph", "trials", "k", "score"]
    return Search(winner, pd.concat(history, ignore_index=True)[columns], seed)


def _on(network: Network, rival: Swarm) -> Swarm:
    """Give the rival's settings to another network. A schedule of its own is no such setting."""
    rewire = None if isinstance(rival.rewire, Schedule) else rival.rewire
    return rival.replace(graph=network, rewire=rewire)


def _checked(starts: Iterable[Network], rival: Swarm, iterations: int) -> dict[str, Network]:
    if not isinstance(rival, Swarm):
        raise TypeError(f"rival must be a Swarm; got {rival!r}")
    given = [starts] if isinstance(starts, nx.Graph | Schedule) else list(starts)
    checks.whole("the number of starts", len(given), 2)
    networks = {}
    for number, start in enumerate(given):
        graph = Swarm(start).adjacency.graph()  # in the particles' order, without loops or repeats
        if isinstance(start, Schedule):
            sound = 1 in start.adjacencies and max(start.adjacencies) <= iterations
        else:
            sound = nx.is_strongly_connected(graph.to_directed())
        if len(graph) != rival.size or not sound:
            raise ValueError(
                f"starts must be connected graphs of the rival's {rival.size} nodes, or schedules "
                f"on as many that begin at step 1 and end by step {iterations:,}; "
                f"number {number} is not: {start}"
            )
        networks[f"graph {number}"] = start if isinstance(start, Schedule) else graph
        _on(start, rival)  # refuses settings that do not go with it
    return networks
