"""Runs many varied graphs, and keeps apart what predicts from what is predicted."""

from dataclasses import dataclass
from pathlib import Path

import command
import networkx as nx
import numpy as np
import pandas as pd

import socialswarm as ss

from .design import FUNCTIONS, ITERATIONS, MAIN, PARTICLES
from .scores import percentiles

SEEDS = {
    "graphs": 11,
    "split": 12,
    "probes": 13,
    "fitting": 14,
    "testing": 15,
    "search": 16,
    "contest": 17,
}

# Nothing is fitted to these, or chosen by them. Two are new; two are old ones moved and turned.
UNSEEN = [
    ss.problems.ackley(30),
    ss.problems.schwefel(30),
    ss.problems.rastrigin(20, shift=1, rotate=1),
    ss.problems.rosenbrock(20, shift=1, rotate=1),
]

# Best values are compared to the finest of the paper's criteria. Otherwise the sphere, where
# nearly every graph gets below 1e-5, would decide everything by its last digits.
DECIMALS, EVERY_DIGIT = 5, "sphere-30, every digit"

# Flow is measured in short runs of its own, on a function that is never an outcome.
PROBE, PROBE_ITERATIONS = ss.problems.sphere(10, shift=1), 100
GRAPH_MEASURES = ["k", "C", "sdk", "sdC", "mean_path_length", "diameter", "algebraic_connectivity"]
# Final diversity says how far a swarm has converged, which is an outcome and not a flow.
FLOW_MEASURES = [name for name in ss.flow.MEASURES if name != "final_diversity"]


@dataclass(frozen=True)
class Survey:
    """The outcomes are percentiles of the best value, with a column a function."""

    graphs: dict[str, nx.Graph]
    measures: pd.DataFrame  # by graph: its family, its measures, and its mean flow in the probes
    probes: pd.DataFrame  # by graph and trial
    fitting: pd.DataFrame  # by graph: one trial on each of the paper's functions
    testing: pd.DataFrame  # by held-out graph and trial: on the unseen functions too


def as_compared(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with their best values rounded, and those on the sphere again as they were."""
    exact = trials[trials["problem"] == "sphere-30"].assign(problem=EVERY_DIGIT)
    return pd.concat([trials.round({"best_value": DECIMALS}), exact], ignore_index=True)


def survey(fitted: int, held_out: int, repeats: int, probes: int, out: Path, jobs: int) -> Survey:
    """Run `fitted` graphs once, and `held_out` others `repeats` times."""
    drawn = ss.topologies.varied(PARTICLES, fitted + held_out, SEEDS["graphs"])
    graphs = {f"graph {number}": graph for number, graph in enumerate(drawn)}
    swarms = {name: MAIN.swarm(graph) for name, graph in graphs.items()}
    shuffled = np.random.default_rng(SEEDS["split"]).permutation(list(graphs)).tolist()

    def run(
        stage: str, names: list[str], problems: list, trials: int, iterations: int, **more
    ) -> pd.DataFrame:
        chosen = {name: swarms[name] for name in names}
        more |= {"seed": SEEDS[stage], "paired": False, "checkpoints": [iterations]}
        return command.run(
            ss.Study(chosen, problems, trials, iterations, **more), out / stage, jobs
        )

    def outcomes(stage: str, names: list[str], problems: list, trials: int) -> pd.DataFrame:
        table = as_compared(run(stage, names, problems, trials, ITERATIONS, graph_measures=False))
        table["percentile"] = percentiles(table)
        return table.pivot(index=["graph", "trial"], columns="problem", values="percentile")

    flow = run("probes", shuffled, [PROBE], probes, PROBE_ITERATIONS, flow=FLOW_MEASURES)
    flow = flow.set_index(["graph", "trial"])
    measures = flow[GRAPH_MEASURES + FLOW_MEASURES].groupby("graph").mean()
    measures["family"] = [graphs[name].graph["family"] for name in measures.index]
    fitting = outcomes("fitting", shuffled[:fitted], FUNCTIONS, 1).droplevel("trial")
    testing = outcomes("testing", shuffled[fitted:], FUNCTIONS + UNSEEN, repeats)
    return Survey(graphs, measures, flow[FLOW_MEASURES], fitting, testing)
