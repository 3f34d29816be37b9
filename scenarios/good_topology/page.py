"""The report's figures, and the words and tables about the searches and the test on BBOB."""

import networkx as nx
import pandas as pd
from kennedy_mendes_2002.drawings import COLORS, GRAY, panels
from matplotlib.figure import Figure

import socialswarm as ss
from socialswarm.studies.search import Search

from .chances import against_the_better, by_problem, chances
from .design import lattices
from .explaining import RECOMMENDED
from .judging import subsets


def verdict(report: ss.Report, bbob: pd.DataFrame) -> None:
    """Add the test on BBOB. Its measure, rival and limits were fixed before it ran."""
    found = against_the_better(bbob, list(lattices()))
    *estimate, rival = found.loc[RECOMMENDED]
    report.heading("The test on BBOB")
    report.text(
        "Each figure is the chance that a trial ends with a smaller error than one of the rival's "
        "on the same function, with ties as half. Brackets are 95% intervals."
    )
    report.claims("claim", [ss.Claim(f"Our network beats {rival}", "", *estimate, above=0.5)])
    each = {name: chances(bbob, name) for name in lattices()}
    table = pd.concat(each, names=["against", "network"]).reset_index()
    report.table("bbob", table, "Every network against each lattice.")
    by_kind = {kind: chances(rows, rival).loc[RECOMMENDED] for kind, rows in subsets(bbob).items()}
    table = pd.DataFrame(by_kind).T.rename_axis("functions").reset_index()
    report.table("bbob by kind", table, f"The recommended network against {rival}.")
    ours, theirs = (bbob[name].unstack() for name in (RECOMMENDED, rival))
    table = pd.DataFrame({"chance": by_problem(ours.to_numpy(), theirs.to_numpy())}, ours.index)
    report.table("bbob by function", table.sort_values("chance").reset_index(), "Each function.")


def searched(report: ss.Report, searches: dict[str, Search], problems: int) -> None:
    """Add what each search tried and found."""
    rows = [
        {
            "search": kind,
            "networks": found.history["graph"].nunique(),
            "trials": problems * found.history["trials"].sum(),
            "mean score, first round": found.history.groupby("round")["score"].mean().iloc[0],
            "mean score, last round": found.history.groupby("round")["score"].mean().iloc[-1],
            "winner": _in_words(found.graph, kind != "directed"),
        }
        for kind, found in searches.items()
    ]
    report.heading("The searches")
    report.table("searches", pd.DataFrame(rows), "Trials do not count those of the rival.")


def _in_words(network: nx.DiGraph | ss.Schedule, regular: bool) -> str:
    if isinstance(network, ss.Schedule):
        stages = network.adjacencies.items()
        return "; ".join(f"from step {t}, {_in_words(a.graph(), regular)}" for t, a in stages)
    if regular:
        return f"i informs i + {', '.join(map(str, sorted(network[0])))}"
    return f"{network.size()} arrows"


def over_time(chance: pd.DataFrame, diversity: pd.DataFrame) -> Figure:
    """Draw how far apart the particles are, and who is ahead, through a run."""
    figure, (left, right) = panels(2, 4.6, 3.8)
    for color, name in zip([*COLORS[:3], "black", GRAY], diversity, strict=True):
        left.semilogy(diversity[name], color=color, label=name)
        if name in chance:
            right.plot(chance[name], color=color)
    right.axhline(0.5, color="black")
    left.set(xlabel="iteration", ylabel="median diversity,\nas a share of the first")
    right.set(xlabel="iteration", ylabel="chance of leading von Neumann\nwithout self")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
