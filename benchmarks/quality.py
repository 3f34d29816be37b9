"""How many BBOB targets each library's swarm reaches as it comes: python benchmarks/quality.py

Each of the 24 functions has 51 targets, from 100 down to 1e-8 above its optimum. Only a run's first
1,000 d evaluations count. Instances 1 to 10 are for this report: try other settings on others.
"""

import logging
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import ioh
import numpy as np
import pandas as pd
import peers
from scipy import stats

import socialswarm as ss

TARGETS = np.logspace(2, -8, 51)


def socialswarm(function, d, budget, seed):
    ss.minimize(function, [(-5, 5)] * d, evaluations=budget, seed=seed, progress=False)


def pyswarms(function, d, budget, seed):
    """It has no defaults, so it gets the standard coefficients and 20 particles."""
    from pyswarms.single import GlobalBestPSO

    logging.disable(logging.INFO)
    np.random.seed(seed)  # noqa: NPY002 (its only source of random numbers)
    options, high = {"w": peers.W, "c1": peers.C, "c2": peers.C}, np.full(d, 5.0)
    swarm = GlobalBestPSO(20, d, options, bounds=(-high, high))
    swarm.optimize(lambda x: np.array(list(map(function, x))), budget // 20, verbose=False)


def pygmo(function, d, budget, seed):
    """It has no default population, so it gets 20."""
    import pygmo as pg

    population = pg.population(peers.PygmoProblem(function, 5, d), 20, seed=seed)
    pg.algorithm(pg.pso(gen=budget // 20, seed=seed)).evolve(population)


def pymoo(function, d, budget, seed):
    from pymoo.algorithms.soo.nonconvex.pso import PSO
    from pymoo.optimize import minimize

    problem = peers.pymoo_problem(lambda x: np.array(list(map(function, x))), 5, d)
    minimize(problem, PSO(), ("n_eval", budget), seed=seed)


def reached(search, d, number, instance):
    """The share of one problem's targets that a search reaches."""
    problem, values, budget = ioh.get_problem(number, instance, d), [], 1000 * d
    search(lambda x: values.append(problem(x)) or values[-1], d, budget, 100 * instance + number)
    assert len(values) >= budget, f"{search.__name__} spent {len(values)} of {budget}"
    return np.mean(np.nanmin(values[:budget]) - problem.optimum.y <= TARGETS)


def scores(searches, instances):
    """A row a problem, a column a search."""
    problems = list(product((5, 20), range(1, 25), instances))
    with ProcessPoolExecutor() as pool:
        columns = {
            search.__name__: list(
                pool.map(reached, [search] * len(problems), *zip(*problems, strict=True))
            )
            for search in searches
        }
    return pd.DataFrame(columns, pd.MultiIndex.from_tuples(problems, names=["d", "f", "instance"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # pyswarms writes a log file where it is imported
        table = 100 * scores([socialswarm, pyswarms, pygmo, pymoo], range(1, 11))
    print("Targets reached, in percent", table.groupby("d").mean().round(1), sep="\n")
    print("\nOur lead in points, with its 95% interval over instances")
    for (d, means), peer in product(
        table.groupby(["d", "instance"]).mean().groupby("d"), table.columns[1:]
    ):
        lead = means["socialswarm"] - means[peer]
        low, high = stats.ttest_1samp(lead, 0).confidence_interval()
        print(f"{d:>2}-D, over {peer:<8} {lead.mean():5.1f} [{low:.1f}, {high:.1f}]")
