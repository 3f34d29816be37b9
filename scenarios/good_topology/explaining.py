"""Why the recommended network wins, and where: fresh trials on the training functions."""

from pathlib import Path

import command
import numpy as np
import pandas as pd

import socialswarm as ss

from .chances import against_the_better, by_problem, errors
from .design import DECIMALS, ITERATIONS, PARTICLES, SEEDS, circle, lattices, swarm

RECOMMENDED, SPARSE, DENSE = "recommended", "sparse stage only", "dense stage only"
FLOW = ["spread_speed", "influence_gini", "leader_changes", "interaction_diversity"]


def variations() -> dict[str, ss.Swarm]:
    """Give the recommended network, and others that each differ from it in one part."""
    whole = ss.variants.recommended(PARTICLES, ITERATIONS)
    ((switch, later),) = whole.rewire.adjacencies.items()
    sparse, dense = whole.graph, later.graph()

    def staged(first, second):
        return swarm(ss.Schedule({1: first, switch: second}))

    return {
        RECOMMENDED: whole,
        "with self": whole.replace(include_self=True),
        SPARSE: swarm(sparse),
        DENSE: swarm(dense),
        "dense first, then sparse": staged(dense, sparse),
        "first the next four": staged(circle(range(1, 5)), dense),
        "first von Neumann": staged(ss.topologies.von_neumann(PARTICLES), dense),
        "then gbest": staged(sparse, ss.topologies.gbest(PARTICLES)),
    }


def parts(
    winners: dict[str, ss.Swarm], problems: dict, trials: int, out: Path, jobs: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the errors of the variations and winners, and the stages' chances over time."""
    swarms = variations() | winners | lattices()
    study = ss.Study(swarms, problems, trials, ITERATIONS, seed=SEEDS["parts"], paired=False)
    table = command.run(study, out, jobs).set_index("trial_id")
    table = table.sort_values(["problem", "trial"])
    curves = ss.load_results(out).curves.loc[table.index].sub(table["optimum"], axis=0)

    def of(name: str) -> np.ndarray:
        """A row for each checkpoint and problem."""
        return curves[table["algorithm"] == name].round(DECIMALS).to_numpy().T.reshape(-1, trials)

    rival, _ = lattices()
    over_time = {
        name: by_problem(of(name), of(rival)).reshape(-1, len(problems)).mean(axis=1)
        for name in (RECOMMENDED, SPARSE, DENSE)
    }
    return errors(table), pd.DataFrame(over_time, curves.columns)


def flow(problems: dict, trials: int, out: Path, jobs: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the stages' mean flow measures, and their median diversity as a share of the first."""
    known = variations()
    swarms = {name: known[name] for name in (RECOMMENDED, SPARSE, DENSE)} | lattices()
    options = {"seed": SEEDS["flow"], "flow": FLOW, "track": ["diversity"]}
    table = command.run(ss.Study(swarms, problems, trials, ITERATIONS, **options), out, jobs)
    diversity = ss.load_results(out).tracks["diversity"].loc[table["trial_id"]]
    shares = diversity.div(diversity[0], axis=0).groupby(table["algorithm"].to_numpy()).median()
    means = table.groupby("algorithm")[FLOW].mean()
    return means.loc[list(swarms)], shares.loc[list(swarms)].T


def sizes(cases: list[tuple], problems: dict, trials: int, out: Path, jobs: int) -> pd.DataFrame:
    """Give the chance against the better lattice for each (particles, iterations)."""
    rows = {}
    for n, iterations in cases:
        swarms = {RECOMMENDED: ss.variants.recommended(n, iterations)} | lattices(n)
        options = {"seed": SEEDS["sizes"], "paired": False, "checkpoints": [iterations]}
        study = ss.Study(swarms, problems, trials, iterations, **options)
        table = errors(command.run(study, out / f"{n}x{iterations}", jobs))
        rows[n, iterations] = against_the_better(table, list(lattices(n))).loc[RECOMMENDED]
    return pd.DataFrame(rows).T.infer_objects().rename_axis(["particles", "iterations"])
