"""How often do the 95% intervals of a 20-trial study hold the truth?

python benchmarks/interval_coverage.py [FOLDER] [--draws 400]

The truth is the same statistic on 2,000 trials of four graphs on the five functions of Kennedy and
Mendes (2002). Each small study is 20 of those trials, drawn at random.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import socialswarm as ss
from socialswarm import problems, statistics

TRUTH, SMALL = 2000, 20
GRAPHS = ["gbest", "ring", "von-neumann", "star"]
PAPER = {"rule": ss.Constriction(phi=2.01), "order": "sequential", "initial_velocity": "uniform"}
DESIGNS = {"default": ({}, None), "paper": (PAPER, 10_000)}  # the swarm's settings, and run_on
RANKINGS = ["wins", "best_value", "proportion", "time", "performance", "mean_rank"]


def large_study(settings: dict, run_on: int | None, folder: Path) -> pd.DataFrame:
    swarms = {name: ss.Swarm(ss.topologies.NAMED[name](20), **settings) for name in GRAPHS}
    makers = problems.sphere, problems.rastrigin, problems.griewank, problems.rosenbrock
    functions = [*(make(30) for make in makers), problems.schaffer_f6()]
    study = ss.Study(swarms, functions, TRUTH, 1000, run_on=run_on, seed=1, checkpoints=[1000])
    return study.run(folder, jobs=-1).table


def estimates(table: pd.DataFrame) -> pd.DataFrame:
    """Every estimate that has an interval: for each problem, and pooled over them."""
    return pd.concat(_estimates(table)).set_index(["interval", "scope", "of"]).astype(float)


def _estimates(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for scope, by in {"pooled": ["algorithm"], "by problem": ["algorithm", "problem"]}.items():
        options = {"by": by, "paired": True}
        found = {
            "summary": statistics.summary(table, **options),
            "expected_running_time": statistics.expected_running_time(table, **options),
            "ecdf": statistics.ecdf(table, at=[250, 500, 750, 1000], **options),
            **{f"rank on {on}": statistics.rank(table, on=on, **options) for on in RANKINGS},
        }
        for function, result in found.items():
            of = list(result.filter([*by, "iterations"]).itertuples(index=False, name=None))
            for name in (name for name in result if f"{name}_low" in result):
                columns = {"value": name, "low": f"{name}_low", "high": f"{name}_high"}
                labels = {"interval": f"{function}: {name}", "scope": scope, "of": of}
                yield pd.DataFrame(labels | {k: result[v] for k, v in columns.items()})


def coverage(table: pd.DataFrame, draws: int) -> pd.Series:
    """For each single interval, the share of the small studies in which it holds the truth."""
    table = table[table.columns[: table.columns.get_loc("graph_id") + 1]]
    truth, rng, held = estimates(table)["value"].dropna(), np.random.default_rng(1), []
    for _ in range(draws):
        chosen = rng.choice(TRUTH, SMALL, replace=False)
        found = estimates(table[table["trial"].isin(chosen)]).reindex(truth.index)
        held.append(truth.between(found["low"], found["high"])[found["low"].notna()])
    return pd.concat(held, axis=1).mean(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("out/coverage"))
    parser.add_argument("--draws", type=int, default=400, help="small studies of each design")
    given = parser.parse_args()
    tables = [large_study(*design, given.folder / name) for name, design in DESIGNS.items()]
    # The star's bad values set the scale of standardized scores, so try without it too.
    tables += [table[table["algorithm"] != "star"] for table in tables]
    held = pd.concat(coverage(table, given.draws) for table in tables)
    print(held.groupby("interval", sort=False).agg(["size", "mean", "min"]).round(3).to_string())


if __name__ == "__main__":
    main()
