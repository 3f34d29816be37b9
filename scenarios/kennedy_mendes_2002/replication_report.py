"""The page of population_structure.py."""

import pandas as pd

import socialswarm as ss

from . import drawings, published, scores
from .claims import claims
from .design import MAIN, OTHER_READINGS, special_graphs
from .findings import RESPONSES, Findings

SHOWN = 4  # graphs in a drawing, at most


def winners_of(found: Findings) -> dict[str, pd.Index]:
    """The finalists to draw, by the caption of the paper's figure that they answer to."""
    second = found.second.sort_values("performance")
    both = second["performance"].rank() - second["proportion"].rank()
    perfect = (second["proportion"] == 1).sum()
    reliable = second.sort_values("proportion", ascending=False, kind="stable")
    return {
        f"Figure 3. The most reliable finalists (with no failure: {perfect})": reliable.index[
            :SHOWN
        ],
        "Figure 4. The three best on proportion and performance together": both.nsmallest(3).index,
        "Figure 5. The four best in performance": second.index[:SHOWN],
    }


def page(
    found: Findings, others: dict[str, Findings], graphs: pd.DataFrame, retest: pd.DataFrame
) -> ss.Report:
    report = ss.Report("Kennedy and Mendes (2002), run again")
    report.text(
        f"The main reading: {_sizes(found)} Particles move in {MAIN.order} order with φ = "
        f"{MAIN.phi}, {MAIN.initial_velocity} initial velocities, no Vmax and no bounds. Trials "
        "are unpaired. Brackets hold 95% intervals. Performance is the standardized best value "
        "at 1,000 iterations, where negative is better; proportion is the share of trials that "
        f"met the criterion by {found.outcome.size.run_on:,}; iterations is the median time to it."
    )
    _verdicts(report, found, others)
    _random_graphs(report, found)
    _special_graphs(report, found)
    _functions(report, found)
    _second_stage(report, found, graphs, retest)
    report.heading("Appendix")
    cells = scores.summary(found.appendix, published.FACTORS, median_over="replicates")
    cells = _beside(cells, published.APPENDIX.drop(columns="n"), published.FACTORS)
    report.table("appendix", cells, "Each cell, with and without self together.")
    return report


def _verdicts(report: ss.Report, found: Findings, others: dict[str, Findings]) -> None:
    parts = claims(found)
    judged = {MAIN.name: _rows(parts)} | {name: _rows(claims(f)) for name, f in others.items()}
    verdicts = pd.DataFrame({name: rows["verdict"] for name, rows in judged.items()})
    tally = verdicts.apply(pd.Series.value_counts).reindex(
        ["holds", "does not hold", "cannot tell"]
    )
    tally = tally.fillna(0).astype(int).rename_axis("verdict")
    print(tally.to_string())

    report.heading("The paper's claims")
    report.text(
        f"Of {len(verdicts)} claims, {tally.iloc[0, 0]} hold, {tally.iloc[1, 0]} do not, and of "
        f"{tally.iloc[2, 0]} we cannot tell. A claim holds if its whole interval meets the "
        "condition, and does not hold if none of it does. The intervals are not corrected for "
        "their number, so a verdict or two that only just came out may be wrong."
    )
    for part, own in parts.items():
        report.claims(f"claims {part}", own, part)

    report.heading("How the verdicts move with what the paper left unstated")
    changes = "; ".join(
        f"“{reading.name}” has {reading.change}"
        for reading in OTHER_READINGS
        if reading.name in others
    )
    report.text(f"Each other reading changes one choice: {changes}.")
    if (other := next(iter(others.values()))).outcome.size != found.outcome.size:
        report.text(
            f"They are smaller: {_sizes(other)} The main reading is shown at that size too, so "
            "that the effect of size is not taken for that of a choice."
        )
    report.table("tally", tally)
    moves = verdicts.nunique(axis=1) > 1
    reverses = (verdicts == "holds").any(axis=1) & (verdicts == "does not hold").any(axis=1)
    measured = pd.DataFrame({name: rows["measured"] for name, rows in judged.items()})
    report.text(f"Claims that hold under one reading and fail under another: {reverses.sum()}.")
    if reverses.any():
        report.table("reversals", measured[reverses])
    caption = f"Every verdict; {moves.sum()} claims do not have the same one throughout."
    order = judged[MAIN.name].index
    report.table("verdicts by reading", verdicts.loc[order].fillna("not tested"), caption)
    report.details("The estimates behind them", measured.loc[order].to_string(na_rep=""))
    report.tables["estimates-by-reading"] = measured.loc[order]  # too wide for the page


def _random_graphs(report: ss.Report, found: Findings) -> None:
    report.heading("Random graphs")
    for measure in RESPONSES:
        table = found.anova(measure, graph_as_unit=False).set_index("effect")
        by_graph = found.effects.loc[measure]
        table = table[["F", "df", "df_error", "p_value"]].astype({"df_error": int})
        table = table.assign(**{"p with the graph as unit": by_graph["p_value"]})
        caption = f"Analysis of variance of {'the rank of ' * (measure == 'iterations')}{measure}."
        report.table(f"anova {measure}", table.join(by_graph.filter(like="share")), caption)
    table = _beside(
        scores.summary(found.appendix, ["k"], median_over="replicates"), published.TABLE_2, ["k"]
    )
    caption = (
        "Table 2. Iterations is the median of a run's mean over the functions, infinite if any "
        "failed."
    )
    report.table("table 2", table, caption)
    table = found.random_estimates.loc[[f"{a} ~ {b}" for a, b in published.TABLE_3]]
    table = table.assign(paper=list(published.TABLE_3.values())).rename_axis("measures")
    report.table("table 3", table, "Table 3. Spearman correlations among the three measures.")


def _special_graphs(report: ss.Report, found: Findings) -> None:
    report.heading("Special graphs")
    graphs, special = special_graphs(), found.outcome.special
    lattice = graphs["von-neumann"]
    first = {"gbest": graphs["gbest"], "ring (lbest)": graphs["ring"]}
    report.figure("figure 1", drawings.networks(first), "Figure 1. The two usual topologies.")
    second = {"von Neumann": lattice, "von Neumann, flattened": drawings.unrolled(lattice, 5)}
    second |= {name: graphs[name] for name in ("pyramid", "star")}
    second["small (a stand-in)"] = graphs["small"]
    report.figure(
        "figure 2", drawings.networks(second, across=5), "Figure 2. The other special graphs."
    )

    ranks, trials = found.ranking(), found.outcome.size.special_trials
    report.text(
        "Groups are ranked as in the paper, by the mean of three ranks. Here, iterations is the "
        "median over all of a group's trials. The paper's 70 groups are 72 here, as all six "
        "special graphs run with and without self."
    )
    few = min(trials, published.SPECIAL_TRIALS)
    for name, count, placed in [
        ("as in the paper", few, found.ranking(trials=few)),
        ("longer", trials, ranks),
    ]:
        table = scores.summary(found.ranked_trials(count), ["group"])
        table = table[table["group"].isin(special["group"])]
        table = table.join(placed[["rank", "rank_low", "rank_high"]], on="group").sort_values(
            "rank"
        )
        caption = f"With {count} trials of each special graph on each function."
        if count == few:
            table = _beside(table, published.SPECIAL, ["group"])
        else:
            caption += (
                " The claims use these. More trials of the star widen the unit of performance."
            )
        report.table(f"special graphs {name}", table, caption)
    report.figure(
        "ranking",
        drawings.ranking(ranks),
        f"All groups, with {trials} trials of each special graph.",
    )


def _functions(report: ss.Report, found: Findings) -> None:
    report.heading("By function")
    random = found.appendix.assign(group="k = " + found.appendix["k"].astype(str))
    trials = pd.concat([random, found.outcome.special.query("include_self")], ignore_index=True)
    trials = trials.assign(percentile=scores.percentiles(trials))
    trials["group"] = pd.Categorical(trials["group"], trials["group"].unique())
    by = ["problem", "group"]
    units = trials.groupby([*by, "graph", "trial"], observed=True)["percentile"].mean()
    percentile = scores.means(units.groupby(by, observed=True))
    table = scores.summary(trials, by, keep="median_best_value").join(percentile, on=by)
    table = table.drop(columns=table.filter(like="performance"))
    caption = "Random graphs by k, and the special graphs with self. A lower percentile is better."
    report.figure("by function", drawings.by_function(table), caption)
    report.table("by function", table)
    columns = ["F", "df", "df_error", "epsilon", "p_value", "share", "share_low", "share_high"]
    caption = (
        "Random graphs: the effect of k on the percentile, and how it depends on the function."
    )
    report.table("k by function", found.interaction[columns].drop("problem"), caption)


def _second_stage(
    report: ss.Report, found: Findings, graphs: pd.DataFrame, retest: pd.DataFrame
) -> None:
    report.heading("Second stage")
    second, size = found.second, found.outcome.size
    report.text(
        f"The {len(second)} graphs with the best single runs, by the mean of three ranks, ran "
        f"{size.finalist_trials} more times on fresh seeds. They were chosen for being alike in "
        "that run, which by itself weakens any correlation with it. Of all the random graphs, "
        f"{(graphs['k'] == 10).mean():.0%} have k = 10."
    )
    report.figure("second stage", drawings.second_stage(second), "A dot a finalist.")
    estimates = found.second_estimates.rename_axis("quantity")
    caption = (
        "Spearman correlations of the single run with the later ones; none where all finalists tie."
    )
    report.table(
        "single runs", estimates.filter(like="single", axis=0).dropna(subset="value"), caption
    )
    report.table(
        "top twenty", estimates.filter(like="in the top", axis=0), "Shares of the top 20 finalists."
    )
    everyone = scores.aggregated(found.second_runs)
    places = (everyone[published.MEASURES] * [1, -1, 1]).rank().add_suffix(" place")
    caption = f"Von Neumann and gbest among the finalists, on {size.finalist_trials} runs each."
    report.table("special among finalists", places.drop(second.index).rename_axis("swarm"), caption)

    for caption, swarms in winners_of(found).items():
        chosen = found.outcome.chosen.loc[swarms, "graph"]
        titles = [swarm.replace(" sdk", "\nsdk") for swarm in swarms]
        drawn = dict(zip(titles, graphs["network"][chosen], strict=True))
        report.figure(caption[:8], drawings.networks(drawn), caption + ".")
    finalists = found.outcome.finalists
    drawn = finalists["swarm"].isin(retest["swarm"])
    groups = {
        "drawn above, in the trials that chose them": finalists[drawn],
        "drawn above, on fresh seeds": retest.assign(algorithm=retest["algorithm"] + " again"),
        "the other finalists": finalists[~drawn],
    }
    trials = pd.concat(
        [rows.assign(group=name) for name, rows in groups.items()], ignore_index=True
    )
    caption = "The best of many noisy scores owe much to luck, so the winners ran once more."
    report.table("winners again", scores.summary(trials, ["group"]), caption)


def _beside(ours: pd.DataFrame, printed: pd.DataFrame, on: list[str]) -> pd.DataFrame:
    """Our table with each of the paper's columns just before ours of the same name."""
    table = ours.merge(printed, "left", on, suffixes=("", " in the paper"))
    order = [name for own in ours for name in (f"{own} in the paper", own) if name in table]
    return table[order]


def _rows(parts: dict[str, list[ss.Claim]]) -> pd.DataFrame:
    return pd.DataFrame([claim.row() for part in parts.values() for claim in part]).set_index(
        "claim"
    )


def _sizes(found: Findings) -> str:
    size, graphs = found.outcome.size, found.outcome.random["graph"].nunique()
    return (
        f"{graphs:,} random graphs, {size.special_trials} runs of each special graph, and "
        f"{len(found.second)} finalists with {size.finalist_trials} runs each."
    )
