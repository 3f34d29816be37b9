"""Three searches on the training functions: scheduled, regular and freely directed networks."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

import socialswarm as ss
from socialswarm.studies.search import Search

from .design import DECIMALS, ITERATIONS, PARTICLES, SEEDS, circle, swarm

ALL, ODD = range(1, PARTICLES), range(1, PARTICLES, 2)


class Effort(NamedTuple):
    """The size of one search."""

    population: int
    generations: int
    trials: int


def scheduled() -> list[ss.Schedule]:
    """Give sparse beginnings crossed with dense endings, of kinds that did well in trial runs."""
    beginnings = [(1, 3, 7, 9), ALL[:4], (1, 5, 9, 13, 17), ALL[:6]]
    endings = [
        {400: ALL},
        {550: ALL},
        {400: ODD},
        {400: ALL[:12]},
        {300: ALL[:9]},
        {300: ALL[:9], 600: ALL},
        {300: ODD, 650: ALL},
        {250: ALL[:9], 500: ALL[:14]},
    ]
    return [
        ss.Schedule({step: circle(hops) for step, hops in ({1: first} | later).items()})
        for later, first in product(endings, beginnings)
    ]


def regular() -> list[nx.DiGraph]:
    """Give circles of each degree from 3 to 18: one with the shortest hops, and one at random."""
    rng = np.random.default_rng(SEEDS["regular"])
    pairs = ((ALL[:k], [1, *rng.permutation(ALL[1:])[: k - 1].tolist()]) for k in range(3, 19))
    return [circle(hops) for pair in pairs for hops in pair]


def directed() -> list[nx.DiGraph]:
    """Give graphs of many families and densities, with each edge as two arrows."""
    return [g.to_directed() for g in ss.topologies.varied(PARTICLES, 32, SEEDS["directed"])]


STARTS = {"scheduled": scheduled, "regular": regular, "directed": directed}


def search(kind: str, effort: Effort, problems: dict, out: Path, jobs: int) -> Search:
    """Run or resume one of the searches."""
    print(f"Searching {kind} networks", flush=True)
    return ss.studies.search_graphs(
        STARTS[kind]()[: effort.population],
        swarm(ss.topologies.von_neumann(PARTICLES)),
        problems,
        ITERATIONS,
        trials=effort.trials,
        generations=effort.generations,
        regular=kind != "directed",
        decimals=DECIMALS,
        seed=SEEDS[kind],
        folder=out / kind,
        jobs=jobs,
    )
