"""Barkoczi and Galesic's (2016) model in plain Mesa: what one would write without socialswarm.

speed.py times it. Run by itself, it checks that both give the same means:

python benchmarks/mesa_baseline.py [LANDSCAPES]
"""

import sys
from collections import Counter

import mesa
import networkx as nx
import numpy as np
import pandas as pd
from mesa.discrete_space import FixedAgent, Network

import socialswarm as ss

BITS, K = 15, 7


def nk_payoffs(rng: np.random.Generator) -> list[float]:
    """The payoff of every string on a new landscape. A string is held as a whole number."""
    strings, total = np.arange(2**BITS), np.zeros(2**BITS)
    for bit in range(BITS):
        mask = (1 << bit) | (1 << rng.choice(BITS, K, replace=False)).sum()
        total += rng.random(2**BITS)[strings & mask]
    return ((total / total.max()) ** 8).tolist()


class Learner(FixedAgent):
    """Copies a better string from a sample of its neighbors, or else tries one bit."""

    def __init__(self, model: "Group", cell: mesa.discrete_space.Cell) -> None:
        super().__init__(model)
        self.cell = cell
        self.string = self.candidate = self.random.getrandbits(BITS)
        self.payoff = model.payoffs[self.string]
        self.neighbors: list[Learner] = []

    def meet(self) -> None:
        """Look up the neighbors once, since the network never changes."""
        self.neighbors = list(self.cell.neighborhood.agents)

    def step(self) -> None:
        """Decide what to try."""
        sample = self.random.sample(self.neighbors, self.model.sample)
        if self.model.choose == "best":
            picked = max(sample, key=lambda other: other.payoff).string
        else:
            counts = Counter(other.string for other in sample)
            most = max(counts.values())
            common = [string for string, count in counts.items() if count == most]
            picked = self.random.choice(common) if most > 1 else self.string
        if self.model.payoffs[picked] > self.payoff:
            self.candidate = picked
        else:
            self.candidate = self.string ^ (1 << self.random.randrange(BITS))

    def advance(self) -> None:
        """Keep it if it is better."""
        payoff = self.model.payoffs[self.candidate]
        if payoff > self.payoff:
            self.string, self.payoff = self.candidate, payoff


class Group(mesa.Model):
    """A learner on each node of a graph, on one landscape."""

    def __init__(self, graph: nx.Graph, choose: str, sample: int, seed: int) -> None:
        super().__init__(rng=seed)
        self.choose, self.sample, self.payoffs = choose, sample, nk_payoffs(self.rng)
        self.grid = Network(graph, random=self.random)
        for cell in self.grid.all_cells:
            Learner(self, cell)
        self.agents.do("meet")
        self.datacollector = mesa.DataCollector({"mean": lambda m: m.agents.agg("payoff", np.mean)})
        self.datacollector.collect(self)

    def step(self) -> None:
        """All decide, and then all move."""
        self.agents.do("step")
        self.agents.do("advance")
        self.datacollector.collect(self)


def with_mesa(
    graph: nx.Graph, choose: str, sample: int, landscapes: int, steps: int = 200
) -> np.ndarray:
    """The group's mean payoff: a row a landscape, and a column for each step from 0."""
    curves = []
    for seed in range(landscapes):
        model = Group(graph, choose, sample, seed)
        for _ in range(steps):
            model.step()
        curves.append(model.datacollector.get_model_vars_dataframe()["mean"])
    return np.array(curves)


def with_socialswarm(
    graph: nx.Graph, choose: str, sample: int, landscapes: int, steps: int = 200
) -> np.ndarray:
    """The same table from a study, with landscapes and random numbers of its own."""
    study = ss.Study(
        {"group": ss.Swarm(graph, ss.Imitation(choose), attention=sample)},
        [ss.ProblemFamily(ss.problems.nk, bits=BITS, k=K, partners="all")],
        landscapes,
        steps,
        seed=1,
        checkpoints=range(steps + 1),
        track=["mean_value"],
        graph_measures=False,
    )
    return study.run(progress=False).tracks["mean_value"].to_numpy()


def agreement(landscapes: int, steps: tuple[int, ...] = (5, 20, 200)) -> pd.DataFrame:
    """Both means on the fully connected network, and how many standard errors apart they are."""
    graph, rows = nx.complete_graph(100), []
    for choose, sample in [("best", 3), ("best", 9), ("common", 3), ("common", 9)]:
        theirs = with_mesa(graph, choose, sample, landscapes, max(steps))
        ours = with_socialswarm(graph, choose, sample, 5 * landscapes, max(steps))
        for step in steps:
            a, b = pd.Series(theirs[:, step]), pd.Series(ours[:, step])
            z = (a.mean() - b.mean()) / np.hypot(a.sem(), b.sem())
            rows.append((f"{choose} of {sample}", step, a.mean(), b.mean(), z))
    return pd.DataFrame(rows, columns=["strategy", "step", "mesa", "socialswarm", "z"])


if __name__ == "__main__":
    table = agreement(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
    print(table.round(3).to_string(index=False))
    if table["z"].abs().max() > 3:
        sys.exit("Some means differ by more than 3 standard errors.")
