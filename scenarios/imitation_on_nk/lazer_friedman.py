"""The 2007 model: every neighbor is heard, and the best is copied."""

import estimates
import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

import socialswarm as ss

from .networks import AGENTS, FULL
from .runs import STEPS, Group, Runs

LANDSCAPES = ss.ProblemFamily(ss.problems.nk, bits=20, k=5)
EARLY = 5  # the step that stands for "at first"
PLAIN, RING = "plain", "ring"


def designs() -> dict[str, dict[Group, ss.Swarm | ss.GraphFamily]]:
    """The groups of each experiment. A random network is drawn anew for each landscape."""
    rule = ss.Imitation()
    full, ring = (ss.Swarm(make(AGENTS), rule) for make in (nx.complete_graph, nx.cycle_graph))
    both = {FULL: full, RING: ring}

    def family(generator, **parameters) -> ss.GraphFamily:
        return ss.GraphFamily(generator, swarm={"rule": rule}, n=AGENTS, **parameters)

    return {
        "Networks": {(PLAIN, name): swarm for name, swarm in both.items()},
        "Random networks": {
            (PLAIN, f"density {p}"): family(nx.fast_gnp_random_graph, p=p)
            for p in (0.01, 0.03, 0.1)
        },
        "Small worlds": {
            (PLAIN, f"{p:.0%} shortcuts"): family(nx.newman_watts_strogatz_graph, k=2, p=p)
            for p in (0.05, 0.2, 1.0)
        },
        "Communication rate": {
            (f"rate {rate}", name): swarm.replace(rule=ss.Imitation(rate=rate))
            for name, swarm in both.items()
            for rate in (0.5, 0.1)
        },
        "Copying errors": {
            (f"errors {noise}", name): swarm.replace(noise=noise)
            for name, swarm in both.items()
            for noise in (0.05, 0.2)
        },
    }


def claims(runs: Runs) -> list[ss.Claim]:
    """Each is a difference in the group's mean value, but for the one on variety."""
    full, ring = (PLAIN, FULL), (PLAIN, RING)
    thin, sparse, dense = ((PLAIN, f"density {p}") for p in (0.01, 0.03, 0.1))
    world, early = (PLAIN, "20% shortcuts"), ("mean_value", EARLY)
    leads = {
        "At first, fully connected beats the ring": (full, ring, *early),
        "In the end, the ring beats fully connected": (ring, full),
        "The ring keeps more distinct strings (step 10)": (ring, full, "distinct", 10),
        "In the end, density 0.03 beats 0.1": (sparse, dense),
        "In the end, density 0.03 beats 0.01, which falls apart": (sparse, thin),
        "At first, shortcuts (20%) help the ring": (world, ring, *early),
        "In the end, they hurt it": (ring, world),
    }
    for name in (FULL, RING):
        for change, how in {"rate 0.1": "rare talk", "errors 0.2": "careless copying"}.items():
            plain, changed = (PLAIN, name), (change, name)
            leads[f"At first, {how} ({change}) hurts: {name}"] = (plain, changed, *early)
            leads[f"In the end, {how} ({change}) helps: {name}"] = (changed, plain)
    return [ss.Claim(text, "", *runs.lead(*lead), above=0) for text, lead in leads.items()]


def add_to(report: ss.Report, runs: Runs) -> None:
    """Run the experiments, and write their section."""
    experiments = designs()
    groups = {group: swarm for each in experiments.values() for group, swarm in each.items()}
    runs.add("groups", groups)

    report.heading("Lazer and Friedman 2007")
    report.claims(
        "claims-2007",
        claims(runs),
        f"The claims as commonly described, and what follows from them. Each measures a lead in "
        f'the group\'s mean value; "at first" is step {EARLY} and "in the end" step {STEPS}.',
    )
    rows = [
        {"learning": group[0], "network": group[1]}
        | estimates.columns("at_first", estimates.mean(runs.at(group, step=EARLY)))
        | estimates.columns("in_the_end", estimates.mean(runs.at(group)))
        | {"best": runs.at(group, "best").mean(), "distinct": runs.at(group, "distinct").mean()}
        for group in groups
    ]
    caption = "The group's mean value; and in the end its best value and distinct strings."
    report.table("means-2007", pd.DataFrame(rows), caption)

    figure = Figure(figsize=(11, 7), layout="constrained")
    variety, *axes = figure.subplots(2, 3).flat
    ends = {name: (PLAIN, name) for name in (FULL, RING)}
    runs.draw(variety, ends, "distinct")
    variety.set(title="Variety", ylabel="distinct strings")
    variety.legend(fontsize=8)
    for ax, (title, shown) in zip(axes, experiments.items(), strict=True):
        labels = {", ".join(group[::-1]).removesuffix(f", {PLAIN}"): group for group in shown}
        runs.draw(ax, ends | labels)
        ax.set(title=title, ylabel="the group's mean value", ylim=(0, 1.1))
        ax.legend(fontsize=7, loc="upper left")
    report.figure("social-learning-2007", figure, "Means over the landscapes, with 95% bands.")
