"""The paper's three experiments under one reading: random graphs, special graphs, finalists."""

from dataclasses import dataclass
from pathlib import Path

import command
import networkx as nx
import pandas as pd

import socialswarm as ss

from . import scores
from .design import ITERATIONS, Reading, Size, share_of, special_graphs

SEEDS = {"graphs": 1, "random": 2, "special": 3, "finalists": 4, "retest": 5}


@dataclass(frozen=True)
class Outcome:
    """Tables of trials, and `chosen`: each finalist's measures in the run that won its place."""

    size: Size
    random: pd.DataFrame
    special: pd.DataFrame
    chosen: pd.DataFrame
    finalists: pd.DataFrame


@dataclass(frozen=True)
class Experiment:
    """Each stage is an unpaired study with a seed and a folder of its own, and resumes there."""

    graphs: pd.DataFrame
    reading: Reading
    out: Path
    jobs: int

    def run(self, size: Size) -> Outcome:
        graphs = share_of(self.graphs, size.share)
        random = self.trials("random", both_ways(graphs["network"].to_dict()), 1, size)
        random = in_cells(random, graphs)
        special = self.trials("special", both_ways(special_graphs()), size.special_trials, size)

        # A graph enters the second stage once, with the setting of self that did better.
        single = scores.runs(random, "graph", "include_self", "k").set_index("swarm")
        single = single.assign(combined=scores.combined(single))
        chosen = single.sort_values("combined", kind="stable").drop_duplicates("graph")
        chosen = chosen.head(size.finalists)
        finalists = self.again("finalists", chosen, size.finalist_trials, size)
        return Outcome(size, random, special, chosen, finalists)

    def again(self, stage: str, chosen: pd.DataFrame, trials: int, size: Size) -> pd.DataFrame:
        """Fresh trials of some of the random graphs' swarms."""
        networks = self.graphs["network"]
        swarms = {
            r.Index: (r.graph, networks[r.graph], r.include_self) for r in chosen.itertuples()
        }
        return self.trials(stage, swarms, trials, size)

    def trials(
        self, stage: str, swarms: dict[str, tuple[str, nx.Graph, bool]], trials: int, size: Size
    ) -> pd.DataFrame:
        study = ss.Study(
            {name: self.reading.swarm(*made_of) for name, (_, *made_of) in swarms.items()},
            self.reading.problems,
            trials,
            ITERATIONS,
            run_on=size.run_on,
            seed=SEEDS[stage],
            paired=False,
            checkpoints=[ITERATIONS],
        )
        table = command.run(study, self.out / self.reading.name / stage, self.jobs)
        swarm = table["algorithm"]
        return table.assign(
            swarm=swarm,
            group=swarm,
            graph=swarm.map(lambda name: swarms[name][0]),
            include_self=swarm.map(lambda name: swarms[name][2]),
        )


SELF = {True: ", self", False: ", no self"}


def both_ways(graphs: dict[str, nx.Graph]) -> dict[str, tuple[str, nx.Graph, bool]]:
    """Each graph with and without self, by the swarm's name."""
    return {name + SELF[s]: (name, graph, s) for name, graph in graphs.items() for s in SELF}


def in_cells(trials: pd.DataFrame, graphs: pd.DataFrame) -> pd.DataFrame:
    """Gives the factors their cells' levels, and makes each graph a replicate of its group.

    The statistics then take a graph's ten trials, with and without self, as one unit.
    """
    design = graphs.drop(columns="network").astype({"C": "Int64"})
    trials = trials.rename(columns={"C": "measured_C"}).drop(columns=["k", "sdk", "sdC"])
    trials = trials.join(design, on="graph")
    group = trials["cell"] + trials["include_self"].map(SELF)
    return trials.assign(group=group, algorithm=group, replicate=trials["number"])
