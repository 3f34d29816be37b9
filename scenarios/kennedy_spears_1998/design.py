"""The algorithms and problems of the paper, of the sweep and of the closing suggestions."""

from collections.abc import Mapping
from typing import Any

import socialswarm as ss

SEED = 1998
POPULATION, BUDGET = 100, 20_000
MEASUREMENTS = [20, *range(1000, BUDGET + 1, 1000)]
LEVELS = [20, 100]  # of both P and L

GA = ss.GeneticAlgorithm(POPULATION, crossover_rate=0.6, mutation_rate=0.001)
GA_M = GA.replace(crossover_rate=0)
GAS = {"GA_c": GA.replace(mutation_rate=0), "GA_m": GA_M, "GA": GA}

NEIGHBORHOODS = {
    "ring": ss.topologies.ring,
    "von Neumann": ss.topologies.von_neumann,
    "gbest": ss.topologies.gbest,
}
VMAXES = [2, 2.5, 3, 4, 5, 6]
READINGS = {"as printed": ("ring", 2), "as it fits": ("ring", 4)}

FALLING = GA_M.replace(final_mutation_rate=0.0001, over=BUDGET)
SUGGESTIONS = {
    "1/L": GA_M.replace(mutation_rate="1/L"),
    "0.02/L": GA_M.replace(mutation_rate=0.0002),  # at L = 100, as disruptive as 0.001 at L = 20
    "falling": FALLING,
    "0.001, 1 elite": GA_M.replace(elitism=1),
    "1/L, 1 elite": GA_M.replace(mutation_rate="1/L", elitism=1),
    "0.001, 10 elite": GA_M.replace(elitism=10),
    "1/L, 10 elite": GA_M.replace(mutation_rate="1/L", elitism=10),
    "shift": FALLING.replace(final_crossover_rate=0.6),
}


def swarm_name(neighborhood: str, vmax: float) -> str:
    return f"PS, {neighborhood}, Vmax {vmax:g}"


def swarms(*settings: tuple[str, float]) -> dict[str, ss.Swarm]:
    """The paper's swarm by name, for each neighborhood and Vmax."""
    return {
        swarm_name(neighborhood, vmax): ss.Swarm(
            NEIGHBORHOODS[neighborhood](POPULATION),
            ss.Binary(phi=2, vmax=vmax),
            order="sequential",
            initial_velocity="zero",
        )
        for neighborhood, vmax in settings
    }


def peaks(L: int, P: int, seed: int) -> ss.Problem:
    """The generator under the paper's letters, which then name the study's factors."""
    return ss.problems.peaks(L, P, seed)


def study(
    algorithms: Mapping[str, Any], trials: int, L: list[int] = LEVELS, P: list[int] = LEVELS
) -> ss.Study:
    """One run of each algorithm on each of `trials` problems a cell.

    All meet the same problems, but from starts of their own: had the paper's four shared theirs,
    its F for algorithm at evaluation 20 would be exactly 0, and it is 0.18.
    """
    return ss.Study(
        algorithms,
        [ss.ProblemFamily(peaks, L=L, P=P)],
        trials,
        evaluations=BUDGET,
        checkpoints=MEASUREMENTS,
        paired=False,
        seed=SEED,
        graph_measures=False,
    )
