"""The 2016 model: a few neighbors are heard, and the best or the most common string is copied."""

import estimates
import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

import socialswarm as ss

from .networks import FAST, FULL, LATTICE, SLOW
from .runs import STEPS, Runs

LANDSCAPES = ss.ProblemFamily(ss.problems.nk, bits=15, k=7, partners="all")
STRATEGIES = {f"{how} of {heard}": (how, heard) for how in ("best", "common") for heard in (3, 9)}

# The group's mean value at time 200, which we averaged over the 1,000 runs a network that Barkoczi
# and Galesic store at github.com/dnlbrkc/social_learning.
AUTHORS = pd.DataFrame(
    {
        FULL: [0.614, 0.543, 0.829, 0.542],
        FAST: [0.619, 0.553, 0.842, 0.541],
        LATTICE: [0.645, 0.612, 0.705, 0.567],
        SLOW: [0.705, 0.650, 0.538, 0.507],
    },
    list(STRATEGIES),
)
AUTHORS_ERROR = 0.007  # no standard error of those is greater
AGREEMENT = 0.03


def imitators(strategy: str, graph: nx.Graph) -> ss.Swarm:
    """A group that follows one of the strategies."""
    how, heard = STRATEGIES[strategy]
    return ss.Swarm(graph, ss.Imitation(how), attention=heard)


def claims(runs: Runs) -> list[ss.Claim]:
    """Which network wins under each strategy, and whether our means are the authors'."""
    found = []
    for strategy, (how, _) in STRATEGIES.items():
        winner, loser = (SLOW, FAST) if how == "best" else (FAST, SLOW)
        theirs = AUTHORS.loc[strategy, winner] - AUTHORS.loc[strategy, loser]
        lead = runs.lead((strategy, winner), (strategy, loser))
        text = f"Under {strategy}, {winner} beats {loser}"
        found.append(ss.Claim(text, f"{theirs:.3f}", *lead, above=0))
    for strategy, theirs in AUTHORS[FULL].items():
        gap = estimates.mean(runs.at((strategy, FULL)) - theirs, AUTHORS_ERROR)
        text = f"Under {strategy}, fully connected, our mean less theirs is near 0"
        found.append(ss.Claim(text, "", *gap, above=-AGREEMENT, below=AGREEMENT))
    return found


def add_to(report: ss.Report, runs: Runs, graphs: dict[str, nx.Graph]) -> None:
    """Run the four strategies on each network, and write their section."""
    groups = {(s, name): imitators(s, graph) for s in STRATEGIES for name, graph in graphs.items()}
    runs.add("strategies", groups)

    report.heading("Barkoczi and Galesic 2016")
    shapes = [
        (name, nx.average_shortest_path_length(graph), nx.average_clustering(graph))
        for name, graph in graphs.items()
    ]
    report.table("networks", pd.DataFrame(shapes, columns=["network", "mean_path", "clustering"]))
    report.claims("claims-2016", claims(runs), "Leads in the group's mean value at the end.")
    rows = [
        {"strategy": strategy, "network": name}
        | estimates.columns("ours", estimates.mean(runs.at((strategy, name))))
        | {"authors": AUTHORS.reindex(columns=list(graphs)).loc[strategy, name]}
        for strategy, name in groups
    ]
    means = pd.DataFrame(rows).eval("difference = ours - authors")
    report.table(
        "means-2016",
        means,
        "The group's mean value at the end. The authors' are our averages of the runs that Daniel "
        "Barkoczi and Mirta Galesic publish at github.com/dnlbrkc/social_learning.",
    )

    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for ax, strategy in zip(figure.subplots(1, 4, sharey=True), STRATEGIES, strict=True):
        runs.draw(ax, {name: (strategy, name) for name in graphs})
        for line in list(ax.lines):
            if line.get_label() in AUTHORS:
                theirs = AUTHORS.loc[strategy, line.get_label()]
                ax.plot(STEPS, theirs, "<", color=line.get_color(), clip_on=False, zorder=3)
        ax.set(title=strategy, ylim=(0, 0.9))
    figure.axes[0].set_ylabel("the group's mean value")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=len(graphs))
    caption = "Means over the landscapes, with 95% bands. Triangles mark the authors' means."
    report.figure("social-learning-2016", figure, caption)
