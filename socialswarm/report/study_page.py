"""The report on a study."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import pandas as pd

from .. import plots
from ..flow import MEASURES
from ..studies.columns import GRAPH_MEASURES
from .page import Report, panels

if TYPE_CHECKING:
    from ..studies.results import Results

MOST_LINES, MOST_RANKED, MOST_PANELS = 14, 60, 12  # that one figure can show


def on_study(results: Results, title: str) -> Report:
    report, table, budget = Report(title), results.table, results.budget
    algorithms, problems = (table[kind].unique().tolist() for kind in ("algorithm", "problem"))
    going_on = f", going on to {budget.run_on:,} to meet a criterion" if budget.run_on else ""
    report.text(
        f"{len(table):,} trials of {budget.amount:,} {budget.unit}{going_on}. Algorithms: "
        f"{len(algorithms):,}. Problems: {len(problems):,}. Seed {results.seed}, "
        f"{'paired' if results.paired else 'unpaired'}. Brackets hold 95% intervals."
    )
    _troubles(report, results)

    report.heading("Ranking")
    shown = algorithms[:MOST_LINES]
    ranking = None
    try:
        ranking = results.rank()
    except ValueError as unfair:
        report.text(f"There is none, and no tests: {unfair}.")
    if ranking is not None:
        report.table(
            "ranking",
            ranking,
            "By mean rank on the measures of Kennedy and Mendes (2002). Performance is the mean "
            "standardized best value, where negative is better. Proportion is the share of trials "
            "that met the criterion, and the median time counts failures as infinite.",
        )
        _measures(report, results, ranking["algorithm"].tolist()[:MOST_RANKED])
        if len(algorithms) > MOST_LINES:
            shown = ranking["algorithm"].tolist()[:MOST_LINES]
        elif len(algorithms) > 1:
            report.table(
                "comparisons",
                results.compare(),
                "Each pair on best values. The effect is the chance that a trial of the first "
                "beats one of the second; a better one is named where Holm's p is under 0.05.",
            )

    report.heading("By problem")
    by_problem = results.summary(["problem", "algorithm"], allow_unequal_sizes=True)
    report.table("by-problem", by_problem.drop(columns="replicates"))
    _progress(report, results, shown, problems, ranking is not None)
    _graphs(report, results, shown)
    report.heading("Settings")
    settings = json.dumps(results.settings, indent=1, ensure_ascii=False)
    report.details("Every setting, and the libraries' versions", settings)
    report.tables["trials"] = table  # for `export` alone
    return report


def _troubles(report: Report, results: Results) -> None:
    table = results.table
    counts = {
        "diverged": table["diverged"].sum(),
        "met values that were NaN or infinite": (table["non_finite"] > 0).sum(),
        "stalled before spending their budget": (table["stop_reason"] == "stalled").sum(),
    }
    for what, count in counts.items():
        if count:
            report.text(f"{count:,} of the trials {what}.")
    if len(results.failures):
        failures = results.failures[["trial_id", "error"]]
        report.table("failures", failures, "These trials raised an error, and are not counted.")


def _measures(report: Report, results: Results, order: list[str]) -> None:
    summary = results.summary().set_index("algorithm").loc[order].reset_index()
    names = ["performance", "proportion", f"median_{results.budget.unit}"]
    names = [name for name in names if summary[name].notna().any()]
    axes = panels(len(names), 3, (10 / max(2, len(names)), 1 + 0.25 * len(order)))
    for name, ax in zip(names, axes, strict=True):
        plots.intervals(summary, name, ax).tick_params(labelleft=ax is axes[0])
    report.figure("measures", axes[0], "The measures with their intervals, in order of rank.")


def _progress(
    report: Report, results: Results, shown: list[str], problems: list[str], comparable: bool
) -> None:
    report.heading("Progress")
    if results.table["algorithm"].nunique() > len(shown) or len(problems) > MOST_PANELS:
        problems = problems[:MOST_PANELS]
        report.text(f"Figures show the first {len(shown)} algorithms and {len(problems)} problems.")
    axes = panels(len(problems), 2, (5.4, 3.6))
    for problem, ax in zip(problems, axes, strict=True):
        curves = results.curves_by("algorithm", problem)
        plots.convergence({k: curves[k] for k in shown if k in curves}, ax, title=problem)
    report.figure("convergence", axes[0], "Medians, in bands from the first to third quartile.")
    if comparable and results.table["success"].notna().any():
        solved = results.ecdf()
        in_order = [solved[solved["algorithm"] == name] for name in shown]
        ax = plots.ecdf(pd.concat(in_order), panels(1, 1, (7, 4))[0])
        report.figure("ecdf", ax, "Time to the criterion, over all problems.")
        running = results.expected_running_time(["problem", "algorithm"])
        report.table("running-times", running, "Expected running time: the time spent per success.")


def _graphs(report: Report, results: Results, shown: list[str]) -> None:
    swarms = results.table.dropna(subset="graph_id")
    if swarms.empty:
        return
    report.heading("Graphs")
    measures = [c for c in swarms if c in ("particles", *GRAPH_MEASURES, *MEASURES)]
    means = swarms.groupby("algorithm", sort=False)[measures].mean()
    report.table("graphs", means, "Means over the trials. C counts neighbors in common.")
    drawn = swarms[swarms["algorithm"].isin(shown) & (swarms["particles"] <= 500)]
    drawn = drawn.drop_duplicates("algorithm").drop_duplicates("graph_id")
    if len(drawn):
        axes = panels(len(drawn), 4, (2.7, 2.8))
        for row, ax in zip(drawn.to_dict("records"), axes, strict=True):
            plots.network(results.graph(row["trial_id"]), ax, title=row["algorithm"])
        report.figure("networks", axes[0], "The graph of each algorithm's first trial.")
