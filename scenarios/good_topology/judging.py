"""The one test on BBOB, which neither the searches nor the construction have seen."""

from itertools import product
from pathlib import Path

import command
import ioh
import pandas as pd

import socialswarm as ss

from .chances import errors
from .design import ITERATIONS, SEEDS

DIMENSIONS, FUNCTIONS = (10, 20), range(1, 25)
GROUPS = {
    "separable": range(1, 6),
    "mildly conditioned": range(6, 10),
    "ill-conditioned": range(10, 15),
    "many minima": range(15, 20),
    "irregular minima": range(20, 25),
}


def judge(
    swarms: dict[str, ss.Swarm], functions: range, instances: int, out: Path, jobs: int
) -> pd.DataFrame:
    """Run each swarm once on each instance. Give the errors, with instances as trials."""
    cases = list(product(DIMENSIONS, functions, range(1, instances + 1)))
    problems = {f"{name(d, f)}, instance {i}": ioh.get_problem(f, i, d) for d, f, i in cases}
    study = ss.Study(swarms, problems, 1, ITERATIONS, seed=SEEDS["bbob"], paired=False)
    trials = command.run(study, out, jobs)
    trials[["problem", "trial"]] = trials["problem"].str.split(", instance ", expand=True)
    return errors(trials)


def name(d: int, function: int) -> str:
    return f"f{function} in {d}-D"


def subsets(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Give the rows of each dimension, and of each of BBOB's groups of functions."""
    cases = {f"{d}-D": product([d], FUNCTIONS) for d in DIMENSIONS}
    cases |= {group: product(DIMENSIONS, functions) for group, functions in GROUPS.items()}
    problems = table.index.get_level_values("problem")
    rows = {key: table[problems.isin([name(*c) for c in each])] for key, each in cases.items()}
    return {key: subset for key, subset in rows.items() if len(subset)}
