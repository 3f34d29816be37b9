"""Who matters? Does observed influence, or a central place, predict what silencing a node does?

Silences each node of four real networks in turn. See docs/who-matters.md.
"""

import command
import estimates
import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

import socialswarm as ss

NETWORKS = {
    "Florentine families": nx.florentine_families_graph,
    "Southern women": nx.davis_southern_women_graph,
    "Karate club": nx.karate_club_graph,
    "Les Misérables": nx.les_miserables_graph,
}
PROBLEMS = {"sphere": ss.problems.sphere(10), "Rastrigin": ss.problems.rastrigin(10)}
PREDICTORS = {
    "share": "Its share of all following",
    "discovery_share": "Its share of the following that led to a discovery",
    "ancestry_share": "Its share of the discoveries that the final best was built on",
    "degree": "How many hear it",
    "closeness": "Its mean of 1 / distance to the others",
    "betweenness": "The share of shortest paths that pass through it",
    "rerun": "Its effect in a second knockout with other seeds, which shows how noisy effects are",
}


def knockouts(network: str, problem: str, options) -> pd.DataFrame:
    """A row a node. The predictors come from other runs than the effects, so share no luck."""
    trials, iterations = (20, 30) if options.quick else (400, 300)
    print(f"{network}, {problem}", flush=True)
    table, other = (
        ss.counterfactuals.knockout(
            NETWORKS[network](),
            PROBLEMS[problem],
            trials,
            iterations,
            seed=seed,
            folder=options.out / "runs" / f"{network}, {problem}, seed {seed}",
            jobs=options.jobs,
        )
        for seed in (1, 2)
    )
    return table.assign(**other.assign(rerun=other["effect"])[list(PREDICTORS)])


def largest(table: pd.DataFrame) -> dict:
    """How many nodes clearly matter, and the one whose effect is farthest from none."""
    clear = table.loc[table["p_holm"] < 0.05, "effect"]
    top = table.astype(object).loc[(table["effect"] - 0.5).abs().idxmax()]
    counts = {"nodes": len(table), "missed": (clear > 0.5).sum(), "harmful": (clear < 0.5).sum()}
    shown = ["effect", "effect_low", "effect_high", "rerun"]
    return counts | {"largest": str(top["particle"])} | top[shown].to_dict()


def main() -> None:
    options = command.options(__file__, __doc__)
    networks = list(NETWORKS)[: 2 if options.quick else None]
    tables = {(p, n): knockouts(n, p, options) for p in PROBLEMS for n in networks}

    def each(describe) -> pd.DataFrame:
        index = pd.MultiIndex.from_tuples(tables, names=["problem", "network"])
        return pd.DataFrame(map(describe, tables.values())).set_index(index)

    report = ss.Report("Who matters?")
    report.table(
        "effects",
        each(largest),
        "The effect is the chance that a run with the node silenced ends worse; 0.5 is none.",
        columns={
            "missed": "Nodes whose silence makes runs worse (p < 0.05 after Holm's correction)",
            "harmful": "Nodes whose silence makes them better",
        },
    )
    for method in ("pearson", "spearman"):
        fits = each(lambda t, m=method: t[list(PREDICTORS)].corrwith(t["effect"], method=m))
        caption = f"{method.title()}'s correlation with the effect, over a network's nodes."
        report.table(method, fits.round(2), caption, columns=PREDICTORS)
    alike = each(lambda t: t[list(PREDICTORS)[:3]].corrwith(t["degree"]))
    report.table("with-degree", alike.round(2), "Pearson's correlation of influence with degree.")
    shown = ["particle", "share", "ancestry_share", "effect", "effect_low", "effect_high"]
    followed = tables["sphere", networks[-1]].nlargest(3, "share")[shown]
    report.table("most-followed", followed, f"The most followed of {networks[-1]}, on the sphere.")
    estimates.print_tables(report)

    figure = Figure(figsize=(3 * len(networks), 6), layout="constrained")
    axes = figure.subplots(len(PROBLEMS), len(networks), sharey="row").flat
    for ax, ((problem, network), table) in zip(axes, tables.items(), strict=True):
        legend = ss.plots.knockout(table, ax, against="share").get_legend()
        ax.set(title=f"{network}, {problem}", xlabel="share of all following", ylabel="")
        ax.locator_params("x", nbins=4)
        ax.margins(x=0.2)
        for crowded in (legend, *ax.texts[2:]):  # name only the two largest effects
            crowded.remove()
    figure.supylabel("chance that its silence makes a run worse", fontsize="medium")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    report.figure("who-matters", figure, "A dot a node, with its 95% interval.")
    for (problem, network), table in tables.items():
        report.table(f"nodes-{problem}-{network}", table, f"{network}, {problem}.")
    command.publish(report, options)


if __name__ == "__main__":
    main()
