"""Do the binary swarm and the imitators favor the same networks, and why?"""

from dataclasses import replace

import estimates
import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

import socialswarm as ss

from .barkoczi_galesic import imitators
from .networks import FAST, SLOW
from .runs import SEED, STEPS, Runs

LEARNERS = ["best of 3", "common of 3", "swarm", "swarm hearing 3"]
MEASURES = {"best": "the best value found", "mean_value": "the group's mean value"}
EVALUATIONS, LONGER = 20_000, 200_000


def group_of(learner: str, graph: nx.Graph) -> ss.Swarm:
    """One of the LEARNERS on a network."""
    if not learner.startswith("swarm"):
        return imitators(learner, graph)
    attention = None if learner == "swarm" else 3
    return ss.Swarm(graph, ss.Binary(), initial_velocity="zero", attention=attention)


def copies(trace: ss.Trace) -> float:
    """The share of improvements that were exact copies of a neighbor's best."""
    return trace.discoveries.query("iteration > 0")["copied"].mean()


def last_record(trace: ss.Trace) -> float:
    """The step in which the final best was found."""
    return trace.events.iteration[trace.best]


def reach(trace: ss.Trace) -> float:
    """The share of the group that ends as good as the final best."""
    values = trace.events.value
    return (values[trace.held[-1]] == values[trace.best]).mean()


FLOW = {"catch_up_speed": ss.flow.MEASURES["catch_up_speed"]} | {
    measure.__name__: measure for measure in (copies, last_record, reach)
}


def add_to(report: ss.Report, runs: Runs, graphs: dict[str, nx.Graph]) -> None:
    """Run all the learners at equal evaluations, and write the section."""
    runs = replace(runs, evaluations=EVALUATIONS)
    groups = {(s, name): group_of(s, graph) for s in LEARNERS for name, graph in graphs.items()}
    runs.add("learners", groups)
    report.heading("The binary swarm beside the imitators")
    _preferences(report, runs, list(graphs))
    fewer = replace(runs, landscapes=max(runs.landscapes // 4, 2))
    _flow(report, fewer, graphs)
    _knockouts(report, runs, graphs[SLOW])
    _more_time(report, replace(fewer, evaluations=LONGER), graphs)


def _preferences(report: ss.Report, runs: Runs, names: list[str]) -> None:
    rows = [
        {"learner": learner}
        | estimates.columns("best", runs.lead((learner, SLOW), (learner, FAST), "best"))
        | estimates.columns("mean", runs.lead((learner, SLOW), (learner, FAST)))
        for learner in LEARNERS
    ]
    report.table("slow-or-fast", pd.DataFrame(rows), f"The lead of {SLOW} over {FAST}.")
    groups = [(learner, name) for learner in LEARNERS for name in names]
    rows = [(*group, runs.at(group, "best").mean(), runs.at(group).mean()) for group in groups]
    report.table(
        "learners",
        pd.DataFrame(rows, columns=["learner", "network", "best", "mean"]),
        f"After {EVALUATIONS:,} evaluations.",
    )
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for ax, (measure, label) in zip(axes, MEASURES.items(), strict=True):
        for learner, marker in zip(LEARNERS, "osD^", strict=True):
            ends = [estimates.mean(runs.at((learner, name), measure)) for name in names]
            middle, low, _ = pd.DataFrame(ends).T.to_numpy()
            ax.errorbar(middle, names, xerr=middle - low, marker=marker, label=learner)
        ax.set(xlabel=f"{label} after {EVALUATIONS:,} evaluations", xlim=(0.5, 1))
    axes[0].invert_yaxis()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=len(LEARNERS))
    report.figure("social-learning-swarm", figure, "From the fastest network to the slowest.")


def _flow(report: ss.Report, runs: Runs, graphs: dict[str, nx.Graph]) -> None:
    groups = {(s, name): group_of(s, graphs[name]) for s in LEARNERS[:3] for name in (FAST, SLOW)}
    table = runs.study("flow", groups, flow=FLOW).table
    means = table.groupby("algorithm", sort=False)[["iterations", *FLOW]].mean()
    meanings = {name: measure.__doc__ for name, measure in FLOW.items()}
    meanings["catch_up_speed"] = "The mean of 1 / the steps that others take to match a record."
    report.table("flow", means, f"Means of {runs.landscapes} traces each.", columns=meanings)


def _knockouts(report: ss.Report, runs: Runs, graph: nx.Graph) -> None:
    """On the ring of cliques: cut all five bridges, or silence one agent."""
    bridges = sorted(graph.edges, key=lambda edge: len(nx.common_neighbors(graph, *edge)))[:5]
    cuts = [ss.Cut(*edge) for edge in bridges]
    intact = {learner: group_of(learner, graph) for learner in LEARNERS[:3]}
    runs.add(
        "cut", {(name, "cliques"): swarm.replace(events=cuts) for name, swarm in intact.items()}
    )
    agents = {"on_a_bridge": bridges[0][0], "inside": min(set(graph).difference(*bridges))}
    cut, silenced = [], []
    for learner, swarm in intact.items():
        pair = (learner, "cliques"), (learner, SLOW)
        cut.append(
            {"learner": learner}
            | estimates.columns("best", runs.lead(*pair, "best"))
            | estimates.columns("mean", runs.lead(*pair))
        )
        table = ss.counterfactuals.knockout(
            swarm,
            runs.family,
            max(runs.landscapes // 2, 2),
            STEPS,
            particles=agents.values(),
            on="mean_value",
            seed=SEED,
            folder=runs.folder / "knockouts" / learner,
            jobs=runs.jobs,
        )
        effects = table[["effect", "effect_low", "effect_high"]].to_numpy()
        silenced.append({"learner": learner})
        for place, effect in zip(agents, effects, strict=True):
            silenced[-1] |= estimates.columns(place, effect)
    report.table("bridges", pd.DataFrame(cut), "The change from cutting the five bridges.")
    caption = "The chance that silencing one agent lowers the group's mean value; 0.5 is no effect."
    report.table("knockouts", pd.DataFrame(silenced), caption)


def _more_time(report: ss.Report, runs: Runs, graphs: dict[str, nx.Graph]) -> None:
    """If the slow swarm's mean lags only because news is still on its way, time must cure it."""
    runs.add("longer", {("swarm", name): group_of("swarm", graphs[name]) for name in (SLOW, FAST)})
    slow, fast = ("swarm", SLOW), ("swarm", FAST)
    lag = estimates.mean(runs.at(slow, "best") - runs.at(slow))
    claims = [
        ss.Claim("On the slow network, the mean is near the best", "", *lag, below=0.01),
        ss.Claim(
            "The mean is higher than on the fast network", "", *runs.lead(slow, fast), above=0
        ),
    ]
    report.claims("longer", claims, f"The swarm after {LONGER:,} evaluations.")
