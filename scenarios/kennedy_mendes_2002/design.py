"""The paper's functions and graphs, and the ways to read what it leaves unstated."""

import math
from dataclasses import dataclass
from typing import Any

import networkx as nx
import pandas as pd

import socialswarm as ss

from . import published

PARTICLES = 20
ITERATIONS = 1000
FUNCTIONS = [
    ss.problems.sphere(30),
    ss.problems.rastrigin(30),
    ss.problems.griewank(30),
    ss.problems.rosenbrock(30),
    ss.problems.schaffer_f6(),
]


@dataclass(frozen=True)
class Reading:
    """The choices that the paper leaves open, and the φ that it may have misprinted."""

    name: str
    change: str = ""
    order: str = "sequential"
    vmax: str | None = None
    bounded: bool = False
    initial_velocity: str = "uniform"
    phi: float = 2.01

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords for `ss.Swarm`."""
        rule = ss.Constriction(phi=self.phi)
        return {
            "rule": rule,
            "order": self.order,
            "vmax": self.vmax,
            "initial_velocity": self.initial_velocity,
        }

    def swarm(self, graph: nx.Graph, include_self: bool = True) -> ss.Swarm:
        return ss.Swarm(graph, include_self=include_self, **self.settings)

    @property
    def problems(self) -> list[ss.Problem]:
        return [f.replace(bounds=f.init_range) if self.bounded else f for f in FUNCTIONS]


MAIN = Reading("main")
OTHER_READINGS = [
    Reading("synchronous", "synchronous updates", order="synchronous"),
    Reading("Vmax", "Vmax at half the initial range's width", vmax="range"),
    Reading("bounds", "positions clipped to the initial range", bounded=True),
    Reading("zero velocity", "particles that start at rest", initial_velocity="zero"),
    Reading("phi 2.05", "the φ that belongs to the printed χ", phi=2.05),
]


@dataclass(frozen=True)
class Size:
    """How much of the study to run. The defaults are the paper's."""

    share: float = 1  # of each cell's graphs
    special_trials: int = published.SPECIAL_TRIALS
    finalists: int = 306
    finalist_trials: int = 20
    run_on: int = 10_000
    resamples: int = 1000


def special_graphs() -> dict[str, nx.Graph]:
    return {name: build(PARTICLES) for name, build in ss.topologies.NAMED.items()}


def random_graphs(share: float, seed: int) -> pd.DataFrame:
    """A row a graph, by name: its cell, the cell's levels, its number there, and the network."""
    cells = published.APPENDIX.assign(count=published.APPENDIX["n"] // 2).to_dict("records")
    cells.append({"k": 4, "n": 0, "count": published.GRAPHS_WITH_K_4})
    rows = []
    for cell in cells:
        levels = {factor: cell[factor] for factor in published.FACTORS if factor in cell}
        name = " ".join(f"{factor}={level}" for factor, level in levels.items())
        count = math.ceil(share * cell["count"])
        graphs = ss.topologies.to_specification(PARTICLES, **levels, seed=seed, count=count)
        about = {"cell": name, **levels, "cell_graphs": cell["count"], "paper_n": cell["n"]}
        rows += [
            {"graph": f"{name} #{number}", **about, "number": number, "network": graph}
            for number, graph in enumerate(graphs)
        ]
    return pd.DataFrame(rows).set_index("graph")


def share_of(graphs: pd.DataFrame, share: float) -> pd.DataFrame:
    """The first graphs of each cell."""
    return graphs[graphs["number"] < share * graphs["cell_graphs"]]
