import numpy as np
import pandas as pd
import pytest

LIMIT = 1000.0


def table_of(values, *, time=None, **columns):
    """A one-problem table from {algorithm: best values}; `time` has the same shape."""
    table = pd.DataFrame(
        [(name, i, v) for name, column in values.items() for i, v in enumerate(column)],
        columns=["algorithm", "trial", "best_value"],
    )
    table["replicate"], table["problem"] = table["trial"], "f"
    time = np.nan if time is None else np.concatenate(list(time.values()), dtype=float)
    return finish(table, time).assign(**columns)


def finish(table, time):
    table = table.assign(particles=20, maximize=False, budget_unit="iterations")
    table["trial_id"] = table.index.astype(str)
    table["iterations_to_criterion"] = time
    time = table["iterations_to_criterion"]
    table["success"] = np.isfinite(time).astype("boolean").mask(time.isna())
    table["total_iterations"] = np.minimum(time.fillna(LIMIT), LIMIT)
    table["evaluations_to_criterion"] = 20 * time
    table["total_evaluations"] = 20 * table["total_iterations"]
    return table


def simulated(
    seed, algorithms=2, replicates=20, trials=1, problems=3, graph=0.0, block=0.0, shift=0.0, cut=0
):
    """A study whose trials have a standard normal `latent` value, plus `shift` by algorithm.

    `graph` is the share of its variance that a replicate of one algorithm has in common, and
    `block` the share that a (problem, trial) has. A trial succeeds where latent < cut.
    """
    rng = np.random.default_rng(seed)
    shape = (algorithms, replicates, trials, problems)
    latent = (
        np.sqrt(graph) * rng.normal(size=(algorithms, replicates, 1, 1))
        + np.sqrt(block) * rng.normal(size=shape[1:])
        + np.sqrt(1 - graph - block) * rng.normal(size=shape)
        + np.reshape(shift, (-1, 1, 1, 1))
    ).ravel()
    algorithm, replicate, trial, problem = np.indices(shape).reshape(4, -1)
    table = pd.DataFrame(
        {
            "algorithm": pd.Categorical.from_codes(algorithm, [f"a{i}" for i in range(algorithms)]),
            "problem": pd.Categorical.from_codes(problem, [f"f{i}" for i in range(problems)]),
            "replicate": replicate,
            "trial": replicate * trials + trial,
            "latent": latent,
            "best_value": np.exp(5 * latent) * 10.0**problem,
        }
    )
    return finish(table, np.where(latent < cut, LIMIT * np.exp(latent - cut), np.inf))


@pytest.fixture(name="table_of")
def table_of_fixture():
    return table_of


@pytest.fixture(name="simulated")
def simulated_fixture():
    return simulated


@pytest.fixture(
    params=[
        {},
        {"block": 0.6},
        {"graph": 0.5, "trials": 4, "replicates": 12},
        {"graph": 0.4, "block": 0.4, "trials": 4, "replicates": 12},
    ],
    ids=["unpaired", "paired", "family", "paired family"],
)
def design(request):
    """Settings for `simulated`. The study is paired where they have "block"."""
    return request.param
