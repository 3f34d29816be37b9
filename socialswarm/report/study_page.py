"""The report on a study."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from . import glossary
from .answer import MOST_COMPARED, Answer, listed
from .formats import figure
from .page import Report, panels

if TYPE_CHECKING:
    from ..studies.results import Results

MOST_PANELS = 12  # problems in one figure
MOST_DRAWN = 500  # nodes in a drawing of a graph


def on_study(results: Results, title: str) -> Report:
    """Make the report that `Results.report` returns."""
    report, answer = Report(title), Answer(results)
    report.lead(*answer.paragraphs())
    _design(report, results)
    if answer.ranking is not None:
        _ranking(report, answer, answer.ranking)
    _by_problem(report, answer)
    _curves(report, answer)
    if results.table["success"].notna().any():
        _successes(report, answer)
    if not answer.refusal and len(answer.order) <= MOST_COMPARED:
        _for_a_paper(report, answer)
    _graphs(report, results, answer.order[:MOST_COMPARED])
    report.heading("Settings")
    settings = json.dumps(results.settings, indent=1, ensure_ascii=False)
    report.details("Every setting, and the libraries' versions", settings)
    report.tables["trials"] = results.table  # for `export` alone
    return report


def _design(report: Report, results: Results) -> None:
    """Say what was run, and what went wrong."""
    table, budget = results.table, results.budget
    algorithms, problems = table[["algorithm", "problem"]].nunique()
    shared = "share their random starts" if results.paired else "have random starts of their own"
    report.text(
        f"A trial is one run of an algorithm on a problem, here for {budget.amount:,} "
        f"{budget.unit}. Trials: {len(table):,}. Algorithms: {algorithms:,}. Problems: "
        f"{problems:,}. The algorithms {shared}, from seed {results.seed}. Brackets hold 95% "
        "confidence intervals."
    )
    counts = {
        "diverged": table["diverged"].sum(),
        "met values that were NaN or infinite": (table["non_finite"] > 0).sum(),
        "stalled before spending their budget": (table["stop_reason"] == "stalled").sum(),
    }
    for what, count in counts.items():
        if count:
            report.text(f"{count:,} of the trials {what}.")
    if len(results.missing):
        report.table("missing", results.missing, "What is missing.", columns=glossary.MISSING)
    if len(results.failures):
        failures = results.failures[["trial_id", "error"]]
        report.table("failures", failures, "These trials raised an error, and are not counted.")


def _ranking(report: Report, answer: Answer, ranking: pd.DataFrame) -> None:
    report.heading("Ranking")
    report.table(
        "ranking",
        ranking[["algorithm", "rank", "rank_low", "rank_high", "wins", "effect", "share_first"]],
        "Every algorithm meets every other. Only the order of the best values within a problem "
        "counts, and all problems count equally.",
        columns=glossary.RANKING,
        marked=ranking["rank"] == ranking["rank"].min(),
    )
    if len(ranking) <= MOST_COMPARED:
        tests = answer.comparisons
        report.table(
            "comparisons",
            tests[["first", "second", "effect", "p_value", "p_holm"]].assign(
                better=tests["better"].fillna("unclear")
            ),
            f"Each pair over all problems. The test: {' or '.join(tests['test'].unique())}.",
            columns=glossary.COMPARISONS,
        )


def _in_order(table: pd.DataFrame, answer: Answer) -> pd.DataFrame:
    """Rows by problem as the study has them, and then by the algorithm's rank."""
    orders = {"problem": answer.results.table["problem"].unique(), "algorithm": answer.order}
    return table.sort_values(
        [name for name in orders if name in table],
        key=lambda column: pd.Series(pd.Index(orders[str(column.name)]).get_indexer(column)),
        kind="stable",
        ignore_index=True,
    )


def _by_problem(report: Report, answer: Answer) -> None:
    trials, keys = answer.results.table, ["problem", "algorithm"]
    summary = _in_order(answer.results.summary(keys, allow_unequal_sizes=True), answer)
    lacking = "|^no_value" if summary["no_value"].any() else ""
    table = summary.filter(regex=f"^problem$|^algorithm$|^n$|^median_best_value{lacking}")
    higher = trials.loc[trials["maximize"], "problem"].unique()
    caption = "Lower values are better."
    if len(higher) == trials["problem"].nunique():
        caption = "Higher values are better."
    elif len(higher):
        caption = f"Lower values are better, except on {listed(higher)}."
    loss = table["median_best_value"] * table["problem"].isin(higher).map({True: -1, False: 1})
    best = loss == loss.groupby(table["problem"]).transform("min")
    if answer.by_problem is not None:
        table = table.merge(answer.by_problem, how="left", on=keys)
        table.loc[table["algorithm"] == answer.leader, "versus_leader"] = "(the leader)"
        caption += " A shaded row has its problem's best median."
    report.heading("By problem")
    marked = best & (answer.by_problem is not None)
    report.table("by-problem", table, caption, columns=glossary.OUTCOMES, marked=marked)


def _curves(report: Report, answer: Answer) -> None:
    """Where the trials ended, and how they got there."""
    results, shown = answer.results, answer.order[:MOST_COMPARED]
    table = _in_order(results.table[results.table["algorithm"].isin(shown)], answer)
    problems = table["problem"].unique()[:MOST_PANELS]
    if len(shown) < len(answer.order) or len(problems) < results.table["problem"].nunique():
        report.text(f"Figures show the first {len(shown)} algorithms and {len(problems)} problems.")
    columns = 2 if max(map(len, shown)) < 20 else 1
    axes = panels(len(problems), columns, (9 / columns, 1.2 + 0.28 * len(shown)))
    for problem, ax in zip(problems, axes, strict=True):
        plots.boxes(table, problem, ax)
    report.figure(
        "boxes",
        axes[0],
        "The trials' best values. A box covers the middle half, the black line is the median, and "
        "dots are outliers.",
    )

    report.heading("Progress")
    axes = panels(len(problems), 2, (4.5, 3.4) if len(problems) > 1 else (7, 4.2))
    for problem, ax in zip(problems, axes, strict=True):
        curves = results.curves_by("algorithm", problem)
        # An algorithm that has no trial here keeps its place, and so its color.
        none = results.curves.iloc[:1] * float("nan")
        plots.convergence({k: curves.get(k, none) for k in shown}, ax, title=problem, legend=False)
    _legend_above(axes[0].figure)
    report.figure(
        "convergence",
        axes[0],
        "The best value so far. A line is the median trial, and its bars cover the middle half of "
        "the trials.",
    )


def _legend_above(drawing: Figure) -> None:
    """Make room above the panels for one legend, where it covers no line."""
    lines, names = drawing.axes[0].get_legend_handles_labels()
    columns = max(1, int(11 * drawing.get_figwidth()) // (max(map(len, names)) + 7))
    drawing.set_figheight(drawing.get_figheight() + 0.22 * -(-len(names) // columns))
    drawing.legend(lines, names, loc="outside upper center", ncols=columns, frameon=False)


def _successes(report: Report, answer: Answer) -> None:
    results, keys = answer.results, ["problem", "algorithm"]
    budget, problems = results.budget, results.settings["problems"]
    table = results.summary(keys, allow_unequal_sizes=True).dropna(subset="proportion")
    table = table.filter(regex=f"^problem$|^algorithm$|^proportion|^median_{budget.unit}")
    running = results.expected_running_time(keys, allow_unequal_sizes=True)
    table = _in_order(table.merge(running.drop(columns=["n", "successes"])), answer)
    criteria = {
        name: problems.get(name, {}).get("settings", {}).get("criterion")
        for name in table["problem"]
    }
    known = [
        f"{figure(value)} on {listed([name])}"
        for name, value in criteria.items()
        if value is not None
    ]
    report.heading("Success and speed")
    report.text(
        "A problem's criterion is the value that counts as solving it"
        + (
            f": {'; '.join(known[:MOST_PANELS])}{'; …' * (len(known) > MOST_PANELS)}."
            if known
            else "."
        )
        + (
            f" Trials go on for up to {budget.run_on:,} {budget.unit} to meet it."
            if budget.run_on
            else ""
        )
    )
    report.table("running-times", table, columns=glossary.OUTCOMES)
    if not answer.refusal:
        solved = _in_order(results.ecdf(), answer)
        shown = solved[solved["algorithm"].isin(answer.order[:MOST_COMPARED])]
        ax = plots.ecdf(shown, panels(1, 1, (7, 4))[0])
        caption = "The share of all trials that have met their criterion by each time."
        report.figure("ecdf", ax, caption)


def _for_a_paper(report: Report, answer: Answer) -> None:
    results, compared = answer.results, answer.ranking is not None
    paper = results.paper_table(baseline=answer.leader if compared else None, holm=True)
    report.heading("For a paper")
    report.text(
        "This is the form that papers use. It tests raw values, and one bad trial can decide a "
        "mean, so its marks can differ from the verdicts above."
    )
    report.paper_table("paper-table", paper)
    trials = results.table.groupby(["problem", "algorithm"]).size().unstack()
    if compared and len(trials) > 1 and trials.notna().all(axis=None):
        ranks = results.friedman()
        ax = plots.critical_difference(ranks, panels(1, 1, (8, 2 + 0.22 * len(ranks)))[0])
        report.tables["friedman"] = ranks
        report.figure(
            "critical-difference",
            ax,
            "Each algorithm's rank by mean best value, averaged over the problems. A black bar "
            "joins those that Friedman's and Nemenyi's tests cannot tell apart. These count each "
            "problem once, so they need many problems to find a difference.",
        )


def _graphs(report: Report, results: Results, shown: list[str]) -> None:
    swarms = results.table.dropna(subset="graph_id")
    if swarms.empty:
        return
    report.heading("Networks")
    means = swarms.groupby("algorithm", sort=False)
    for name, meanings, caption in [
        ("graphs", glossary.GRAPHS, "The shape of each network, as means over the trials."),
        ("flow", glossary.FLOW, "How information flowed, as means over the trials."),
    ]:
        if measures := [column for column in meanings if column in swarms]:
            report.table(name, means[measures].mean(), caption, columns=meanings)
    drawn = swarms[swarms["algorithm"].isin(shown) & (swarms["particles"] <= MOST_DRAWN)]
    drawn = drawn.drop_duplicates("algorithm").drop_duplicates("graph_id")
    if len(drawn):
        axes = panels(len(drawn), 4, (2.4, 2.6))
        for row, ax in zip(drawn.to_dict("records"), axes, strict=True):
            title = row["algorithm"].replace(", ", ",\n")
            plots.network(results.graph(row["trial_id"]), ax, title=title)
        report.figure("networks", axes[0], "The network of each algorithm's first trial.")
