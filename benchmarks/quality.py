"""How many BBOB targets each library's optimizer reaches: python benchmarks/quality.py

Each of the 24 functions has 51 targets, from 100 down to 1e-8 above its optimum. Only a run's first
1,000 d evaluations count. Instances 1 to 10 are for this report: try other settings on others.
"""

import logging
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import count, product

import ioh
import numpy as np
import pandas as pd
import peers
from scipy import optimize

import socialswarm as ss

TARGETS = np.logspace(2, -8, 51)
INSTANCES = {5: range(1, 11), 20: range(1, 4)}  # by dimension
GROUPS = {5: "separable", 9: "mild", 14: "ill-conditioned", 19: "many minima", 24: "irregular"}


def socialswarm(function, d, budget, seed):
    ss.minimize(function, [(-5, 5)] * d, evaluations=budget, seed=seed, progress=False)


def recommended(function, d, budget, seed):
    swarm = ss.variants.recommended(20, budget // 20)
    ss.minimize(function, [(-5, 5)] * d, evaluations=budget, seed=seed, swarm=swarm, progress=False)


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


def differential_evolution(function, d, budget, seed):
    """Its tolerance is relative, so BBOB's offsets would stop it early. Here it is 0."""
    for restart in count():
        optimize.differential_evolution(function, [(-5, 5)] * d, tol=0, rng=[seed, restart])


def cma_es(function, d, budget, seed):
    """With restarts that double the population, each from a random point."""
    import cma

    rng, options = np.random.default_rng(seed), {"bounds": [-5, 5], "seed": seed, "verbose": -9}
    cma.fmin2(function, lambda: rng.uniform(-5, 5, d), 2, options, restarts=9)


SEARCHES = [socialswarm, recommended, pyswarms, pygmo, pymoo, differential_evolution, cma_es]


class Finished(Exception):
    """The budget is spent, or the last target reached."""


def reached(search, d, number, instance):
    """The share of one problem's targets that a search reaches."""
    problem, errors, budget = ioh.get_problem(number, instance, d), [], 1000 * d
    optimum, last = problem.optimum.y, float(TARGETS[-1])

    def function(x):
        value = problem(x)
        errors.append(value - optimum)
        if len(errors) == budget or errors[-1] <= last:
            raise Finished
        return value

    try:
        search(function, d, budget, 100 * instance + number)
    except Finished:
        return np.mean(np.nanmin(errors) <= TARGETS)
    raise RuntimeError(f"{search.__name__} spent {len(errors)} of {budget}")


def scores(searches, workers=None):
    """A row a problem, a column a search."""
    problems = [(d, *rest) for d in INSTANCES for rest in product(range(1, 25), INSTANCES[d])]
    with ProcessPoolExecutor(workers) as pool:
        columns = {
            search.__name__: list(
                pool.map(reached, [search] * len(problems), *zip(*problems, strict=True))
            )
            for search in searches
        }
    return pd.DataFrame(columns, pd.MultiIndex.from_tuples(problems, names=["d", "f", "instance"]))


def show(table):
    """Print the means, our leads, and the means by BBOB's groups of functions."""
    print("Targets reached, in percent", table.groupby("d").mean().round(1).T, sep="\n")
    print("\nOur lead in points, with its 95% interval over the instances of each function")
    for d, rows in table.groupby("d"):
        leads = rows.rsub(rows["socialswarm"], axis=0).drop(columns="socialswarm").reset_index("f")
        means = ss.studies.bootstrap(leads, lambda t: t.drop(columns="f").mean(), strata="f")
        print(f"{d}-D", means.round(1), sep="\n")
    groups = pd.cut(table.index.get_level_values("f"), [0, *GROUPS], labels=list(GROUPS.values()))
    print(
        "\nBy group",
        table.groupby(["d", groups], observed=True).mean().round().to_string(),
        sep="\n",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # pyswarms writes a log file where it is imported
        show(100 * scores(SEARCHES))
