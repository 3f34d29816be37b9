"""Times jobs that take turns. Each figure is the best of a few rounds, after a warm-up."""

import sys
import time

import numpy as np
import pandas as pd
from peers import ITERATIONS, N

import socialswarm as ss

GBEST = ss.Swarm(ss.topologies.gbest(N))


def race(jobs, rounds=3):
    """Each job's shortest time, and what it returned."""
    returned = {name: job() for name, job in jobs.items()}
    seconds = dict.fromkeys(jobs, np.inf)
    for _ in range(rounds):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            seconds[name] = min(seconds[name], time.perf_counter() - began)
    return pd.Series(seconds), returned


def show(title, table):
    print(f"\n{title}\n{pd.DataFrame(table).to_string(float_format='{:,.3g}'.format, na_rep='')}")
    sys.stdout.flush()


def study(problem, trials, swarm=GBEST, iterations=ITERATIONS, measures=True, **how):
    def job():
        design = ss.Study(
            {"a": swarm}, [problem], trials, iterations, seed=1, graph_measures=measures
        )
        return design.run(progress=False, **how).table.best_value

    return job
