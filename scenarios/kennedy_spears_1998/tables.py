"""The tables of the report."""

from collections.abc import Iterable, Mapping
from operator import itemgetter

import pandas as pd

from . import published
from .design import BUDGET, GAS, swarm_name
from .runs import Estimate, Runs, share

EARLY_AND_LATE = [2000, BUDGET]
SWEEP_MARKS = {  # the sweep's measures that the paper prints
    "share at the optimum": 1.0,
    f"share there by {published.SLOWEST_SWARM:,}": 1.0,
    **{f"F for algorithm at {at:,}": published.APPENDIX["algorithm"][at] for at in EARLY_AND_LATE},
}


def with_swarm(runs: Runs, neighborhood: str, vmax: float) -> Runs:
    """The paper's experiment: its three GAs, and that swarm as PS."""
    return runs.only({name: name for name in GAS} | {swarm_name(neighborhood, vmax): "PS"})


def outcomes(runs: Runs, by: list[str]) -> pd.DataFrame:
    """How each group of runs ended."""
    groups = runs.table.groupby(by)["success"]
    table = pd.DataFrame([share(hits).columns("share at the optimum") for _, hits in groups])
    table.index = groups.size().index
    for name, measure in {
        "evaluations to it": lambda r: r.time,
        "final fitness": lambda r: r.at(BUDGET),
        "area": lambda r: r.area,
    }.items():
        found = runs.estimate(lambda r, measure=measure: measure(r).stack().groupby(by).mean())
        most = BUDGET if name == "evaluations to it" else 1
        table = table.assign(**found.map(lambda x, most=most: x.clip(0, most)).columns(name))
    return table


def manova(readings: Mapping[str, Runs]) -> pd.DataFrame:
    table = pd.DataFrame({"published F": published.MANOVA["F"]})
    table["published df"] = _degrees(published.MANOVA)
    for reading, runs in readings.items():
        table = table.assign(**runs.f_estimate(lambda r: r.manova["F"]).columns(f"F {reading}"))
        table[f"df {reading}"] = _degrees(runs.manova)
    table["F needed for 0.0001"] = runs.manova["critical"]
    return table


def appendix(f: Estimate, effects: Iterable[str]) -> pd.DataFrame:
    """Some effects' F over time, each beside the published one."""
    columns = {}
    for effect in effects:
        columns |= f.map(itemgetter(effect)).columns(effect)
        columns[f"{effect}, published"] = published.APPENDIX[effect]
    return pd.DataFrame(columns)


def sweep(runs: Runs, settings: Iterable[tuple[str, float]]) -> pd.DataFrame:
    """For each swarm: how it ends at L = 100, and the F that it would give the paper's table."""
    rows = []
    for neighborhood, vmax in settings:
        paper = with_swarm(runs, neighborhood, vmax)
        own = paper.table.query("algorithm == 'PS' and L == 100")
        row = {"neighborhood": neighborhood, "Vmax": vmax}
        row |= share(own["success"]).columns("share at the optimum")
        soon = own["evaluations_to_criterion"] <= published.SLOWEST_SWARM
        row |= share(soon).columns(f"share there by {published.SLOWEST_SWARM:,}")
        final = paper.estimate(lambda r: r.at(BUDGET).loc[100, "PS"].mean())
        row |= final.map(lambda x: min(x, 1.0)).columns("final fitness")
        f = paper.f_estimate(lambda r: r.f_at(EARLY_AND_LATE)["algorithm"])
        for at in EARLY_AND_LATE:
            row |= f.map(itemgetter(at)).columns(f"F for algorithm at {at:,}")
        rows.append(row)
    return pd.DataFrame(rows)


def _degrees(table: pd.DataFrame) -> pd.Series:
    return table.apply(lambda row: f"({row['df']:g}, {round(row['df_error'], 2):g})", axis=1)
