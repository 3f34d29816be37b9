"""Judges a search's winner on seeds, and on functions, that the search never saw."""

from pathlib import Path

import command
import networkx as nx
import numpy as np
import pandas as pd
from scipy.stats import rankdata

import socialswarm as ss

from . import scores
from .design import FUNCTIONS, ITERATIONS, MAIN, PARTICLES
from .predictions import OUTCOMES, SEEN
from .survey import SEEDS, UNSEEN, as_compared

WINNER, LATTICE, AS_DENSE = "the winner", "von Neumann", "random graphs as dense"


def contest(winner: nx.Graph, trials: int, run_on: int, out: Path, jobs: int) -> pd.DataFrame:
    """Trials of the winner, of von Neumann, and of a fresh graph with as many edges each time."""
    k = 2 * winner.size() / PARTICLES
    algorithms = {
        WINNER: MAIN.swarm(winner),
        LATTICE: MAIN.swarm(ss.topologies.von_neumann(PARTICLES)),
        AS_DENSE: ss.GraphFamily(
            ss.topologies.to_specification, n=PARTICLES, k=k, swarm=MAIN.settings
        ),
    }
    tables = []
    for name, problems, limit in [("seen", FUNCTIONS, run_on), ("unseen", UNSEEN, None)]:
        study = ss.Study(
            algorithms,
            problems,
            trials,
            ITERATIONS,
            run_on=limit,
            seed=SEEDS["contest"],
            paired=False,
        )
        tables.append(command.run(study, out / name, jobs))
    return pd.concat(tables, ignore_index=True)


def chances(trials: pd.DataFrame, rival: str, resamples: int) -> pd.DataFrame:
    """For each outcome, the chance that the winner's trial ends better than the rival's."""
    table = as_compared(trials[trials["algorithm"].isin([WINNER, rival])])
    table = table.pivot(index=["algorithm", "trial"], columns="problem", values="best_value")
    problems = table.columns
    columns = {name: problems.get_indexer(names) for name, names in OUTCOMES.items()}
    table = table.fillna(np.inf).assign(rival=table.index.get_level_values(0) == rival)

    def chance(runs: pd.DataFrame) -> dict[str, float]:
        values = runs.to_numpy(float)
        ranks, theirs = rankdata(values[:, :-1], axis=0), values[:, -1] == 1
        wins = 0.5 + (ranks[theirs].mean(axis=0) - ranks[~theirs].mean(axis=0)) / len(runs)
        return {name: wins[own].mean() for name, own in columns.items()}

    return ss.studies.bootstrap(
        table.reset_index(drop=True), chance, strata="rival", resamples=resamples
    )


def on_seen(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials["problem"].isin(OUTCOMES[SEEN])]


def differences(trials: pd.DataFrame, resamples: int) -> pd.DataFrame:
    """The winner less von Neumann, on the paper's three measures and functions."""
    runs = scores.runs(on_seen(trials).assign(swarm=trials["algorithm"]))

    def difference(runs: scores.Columns) -> dict[str, float]:
        winner, lattice = (scores.measured(runs, runs["swarm"] == s) for s in (WINNER, LATTICE))
        return {name: winner[name] - lattice[name] for name in winner}

    return ss.studies.bootstrap(runs, difference, strata="swarm", resamples=resamples, arrays=True)
