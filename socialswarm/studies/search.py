"""A search for the graph on which a swarm does best."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from .. import checks, draws
from ..swarm import Swarm
from .prediction import share_below
from .study import Study

BREEDERS = 4  # one graph in this many survives a generation
MOST_CHANGES = 6  # to the edges of one child


class Search(NamedTuple):
    """The winner, a row for each graph in each round, and the seed."""

    graph: nx.Graph
    history: pd.DataFrame
    seed: int


def search_graphs(
    starts: Iterable[nx.Graph],
    rival: Swarm,
    problems: Any,
    iterations: int,
    *,
    trials: int = 10,
    generations: int = 5,
    decimals: int | None = None,
    seed: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    progress: bool = True,
) -> Search:
    """Evolve connected, undirected graphs to beat `rival`, whose other settings they all share.

    A graph's `score` in a round is the chance that one of its trials ends better than one of the
    rival's, averaged over the problems. In each generation every graph runs `trials` fresh trials,
    and the best quarter survive and breed by gaining, losing or moving a few edges. Then comes a
    race: the better half go on with twice the trials, until one graph is left. Every round costs
    about the same, and is a study in `folder`, so a search with a seed resumes.

    With `decimals`, best values are rounded to that many, so that digits of no interest tie.

    The winner's scores are what it was chosen by, so they flatter it. Judge it in a new study.
    """
    trials, seed = checks.whole("trials", trials), draws.seed_or_new(seed)
    generations = checks.whole("generations", generations, 0)
    decimals = None if decimals is None else checks.whole("decimals", decimals, -15, 15)
    graphs = _checked(starts, rival)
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
        swarms = {name: rival.replace(graph=graph) for name, graph in graphs.items()}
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
            for child in range(size - kept):
                graphs[f"graph {next(names)}"] = _mutant(parents[child % kept], rng)
        else:
            trials *= 2
    (winner,) = graphs.values()
    columns = ["round", "graph", "trials", "k", "score"]
    return Search(winner, pd.concat(history, ignore_index=True)[columns], seed)


def _checked(starts: Iterable[nx.Graph], rival: Swarm) -> dict[str, nx.Graph]:
    if not isinstance(rival, Swarm):
        raise TypeError(f"rival must be a Swarm; got {rival!r}")
    given = [starts] if isinstance(starts, nx.Graph) else list(starts)
    checks.whole("the number of starts", len(given), 2)
    graphs = {}
    for number, start in enumerate(given):
        graph = Swarm(start).adjacency.graph()  # in the particles' order, without loops or repeats
        if len(graph) != rival.size or graph.is_directed() or not nx.is_connected(graph):
            raise ValueError(
                f"starts must be connected, undirected graphs of the rival's {rival.size} nodes; "
                f"number {number} is not: {start}"
            )
        graphs[f"graph {number}"] = graph
    return graphs


def _mutant(parent: nx.Graph, rng: np.random.Generator) -> nx.Graph:
    """A connected copy in which a few edges are added, removed or moved."""
    child, nodes = parent.copy(), list(parent)
    for _ in range(rng.integers(1, MOST_CHANGES + 1)):
        change = rng.choice(["add", "remove", "move"])
        edges = list(child.edges)
        if change != "remove" and len(absent := np.argwhere(np.triu(_gaps(child), 1))):
            child.add_edge(*(nodes[i] for i in rng.choice(absent)))
        if change != "add" and edges:
            edge = edges[rng.integers(len(edges))]
            child.remove_edge(*edge)
            if not nx.has_path(child, *edge):
                child.add_edge(*edge)
    return child


def _gaps(graph: nx.Graph) -> np.ndarray:
    return nx.to_numpy_array(graph, weight=None) == 0
