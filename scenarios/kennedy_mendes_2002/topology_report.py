"""The page of what_makes_a_good_topology.py. Its claims' tests were fixed before it was run."""

import networkx as nx
import pandas as pd

import socialswarm as ss

from . import contest, drawings, scores
from .claims import judged
from .contest import AS_DENSE, LATTICE, WINNER
from .design import PARTICLES
from .predictions import MEASURES, NOT_SEEN, OUTCOMES, SEEN, Predictions
from .survey import GRAPH_MEASURES, PROBE, PROBE_ITERATIONS

RELIABILITY = 0.01  # a smaller loss in the proportion of successes would not matter


def page(
    found: Predictions, winner: nx.Graph, history: pd.DataFrame, trials: pd.DataFrame
) -> ss.Report:
    report = ss.Report("What makes a good topology?")
    report.text(
        f"{len(found.survey.graphs):,} connected graphs of {PARTICLES} nodes, no two of them "
        "isomorphic, run as in the main reading of Kennedy and Mendes (2002), with self. A "
        "trial's outcome is the percentile of its best value at 1,000 iterations among the "
        "trials on its function: lower is better. Values that agree to five decimals tie, except "
        "in the outcome named “every digit”. Brackets hold 95% intervals."
    )
    chances = {
        rival: contest.chances(trials, rival, found.resamples) for rival in (LATTICE, AS_DENSE)
    }
    differences = contest.differences(trials, found.resamples)
    claims = _claims(found, chances, differences)
    report.claims("findings", claims)
    for claim in claims:
        print("{verdict}: {claim}: {measured}".format(**claim.row()))
    _prediction(report, found)
    _transfer(report, found)
    _search(report, winner, history)
    _contest(report, trials, chances, differences)
    return report


def _claims(
    found: Predictions, chances: dict[str, pd.DataFrame], differences: pd.DataFrame
) -> list[ss.Claim]:
    claims = [
        judged(f"{text} (R²)", "", found.models.loc[model], "R²", above=0)
        for text, model in [
            ("Graph measures predict held-out graphs", "graph measures"),
            ("Flow measures predict held-out graphs", "flow measures"),
            ("Together they predict a held-out family", "both, family held out"),
            ("Other graph measures add to k", "graph measures over k alone"),
            ("Flow adds to the graph measures", "both over graph measures"),
        ]
    ]
    row = found.transfer.loc[NOT_SEEN, "both"]
    claims.append(
        judged("The predictions carry over to unseen functions (r)", "", row, "r", above=0)
    )
    claims += [
        judged(f"The winner beats {rival} on {outcome} (chance)", "", table.loc[outcome], above=0.5)
        for rival, table in chances.items()
        for outcome in (SEEN, NOT_SEEN)
    ]
    for text, measure, limit in [
        ("It has better standardized performance than von Neumann", "performance", {"below": 0}),
        ("It needs fewer iterations than von Neumann", "iterations", {"below": 0}),
        (
            "It succeeds about as often as von Neumann, or more",
            "proportion",
            {"above": -RELIABILITY},
        ),
    ]:
        claims.append(judged(f"{text} (difference)", "", differences.loc[measure], **limit))
    return claims


def _prediction(report: ss.Report, found: Predictions) -> None:
    report.heading("Predicting graphs that were held out")
    repeats, probes = (
        found.repeats(SEEN).shape[1],
        len(found.survey.probes) // len(found.survey.graphs),
    )
    report.text(
        f"Models are fitted on {len(found.fitting):,} graphs with one trial on each of the "
        f"paper's five functions, and judged on {len(found.testing):,} others with {repeats} "
        "trials on each. The ceiling is the R² that a perfect model would reach, given the noise "
        f"among those trials. Flow is measured in {probes} separate runs of {PROBE_ITERATIONS} "
        f"iterations on {PROBE.name}, with seeds of their own, so that it shares no luck with an "
        "outcome."
    )
    examples = found.fitting[found.fitting["k"].between(3.5, 6)].groupby("family").head(1)
    drawn = {family: found.survey.graphs[name] for name, family in examples["family"].items()}
    report.figure("families", drawings.networks(drawn), "A sparse graph from each family.")
    models = found.models.drop(columns=["r", "r_low", "r_high"]).rename_axis("measures")
    report.table(
        "models", models, "Predicting a graph's mean percentile on the paper's five functions."
    )
    probed = found.probe_ceilings.rename(
        columns=lambda name: name.replace("value", "signal in the probes")
    )
    caption = (
        "Each measure alone. The signal is the share of a flow measure's variance that is not "
        "noise."
    )
    report.table("measures", found.measures.join(probed).rename_axis("measure"), caption)
    shown = list(
        dict.fromkeys([found.best_measure, "k", "mean_path_length", "sdk", "spread_speed"])
    )[:4]
    curves = {name: _binned(found.fitting, name, [SEEN]) for name in shown}
    caption = (
        f"The fitted graphs, in bins. Cross-validation among them picks {found.best_measure} as "
        "the best single measure."
    )
    report.figure("profiles", drawings.profiles(curves), caption)
    best = found.fitting.loc[found.most_promising(len(found.fitting) // 10), MEASURES]
    quartiles = best.quantile([0.25, 0.5, 0.75]).T.set_axis(
        ["first quartile", "median", "third quartile"], axis=1
    )
    quartiles["median of all"] = found.fitting[MEASURES].median()
    report.table(
        "good graphs",
        quartiles.rename_axis("measure"),
        "The tenth of the graphs that the model rates best.",
    )
    report.table(
        "functions",
        found.functions.rename_axis("function"),
        "A model for each function, from all the measures.",
    )


def _transfer(report: ss.Report, found: Predictions) -> None:
    report.heading("Predicting functions that were held out")
    table = found.transfer.filter(regex="^r").unstack().loc[list(OUTCOMES)]
    table.columns = [model + end.removeprefix("r") for end, model in table.columns]
    ceiling = found.transfer.xs("both", level=1).filter(regex="^ceiling").clip(lower=0) ** 0.5
    caption = (
        "The correlation of each outcome on the held-out graphs with the predictions for the "
        "paper's five. The ceiling is the highest that noise allows. The last four functions "
        "were never fitted on."
    )
    report.table("transfer", table.join(ceiling).rename_axis("outcome"), caption)
    name = found.best_measure
    curves = {
        title: _binned(found.testing, name, OUTCOMES[title], bins=8) for title in (SEEN, NOT_SEEN)
    }
    report.figure(
        "by function", drawings.profiles(curves, name), "The held-out graphs, function by function."
    )


def _search(report: ss.Report, winner: nx.Graph, history: pd.DataFrame) -> None:
    report.heading("The search")
    rounds = history.groupby("round").agg(
        graphs=("graph", "size"), trials=("trials", "first"), mean_k=("k", "mean"),
        mean_score=("score", "mean"), best_score=("score", "max"),
    )  # fmt: skip
    report.text(
        "It starts from the fitted graphs that the model rates best, breeds them, and ends in a "
        "race. A score is the chance of ending better than von Neumann on the paper's functions. "
        "The best scores were chosen for being high, so they are no evidence; the contest below "
        "is."
    )
    report.table("search", rounds)
    graphs = {WINNER: winner, LATTICE: ss.topologies.von_neumann(PARTICLES)}
    report.figure("winner", drawings.networks(graphs))
    described = {
        name: ss.topologies.describe(graph, GRAPH_MEASURES) for name, graph in graphs.items()
    }
    report.table("winner", pd.DataFrame(described).T.rename_axis("graph"))
    report.details("The winner's edges", "\n".join(nx.generate_edgelist(winner, data=False)))


def _contest(
    report: ss.Report,
    trials: pd.DataFrame,
    chances: dict[str, pd.DataFrame],
    differences: pd.DataFrame,
) -> None:
    report.heading("The contest")
    report.text(
        f"{trials['trial'].nunique()} fresh trials each on every function. Random graphs with as "
        "many edges as the winner, a new one for each run, show whether the search found more "
        "than a density."
    )
    report.figure("contest", drawings.contest(chances))
    named = (
        t.rename(columns=lambda c, rival=rival: c.replace("value", f"against {rival}"))
        for rival, t in chances.items()
    )
    report.table(
        "chances",
        pd.concat(named, axis=1).rename_axis("outcome"),
        "The chance that the winner's trial ends better, with ties as half.",
    )
    seen = contest.on_seen(trials)
    report.table(
        "three measures",
        scores.summary(seen, ["algorithm"]),
        "The paper's three measures, on its functions.",
    )
    report.table("differences", differences.rename_axis("measure"), "The winner less von Neumann.")
    table = ss.statistics.summary(trials, by=["problem", "algorithm"], paired=False)
    report.table(
        "best values",
        table.filter(regex="^(problem|algorithm|median_best)"),
        "Best values at 1,000 iterations.",
    )


def _binned(
    table: pd.DataFrame, measure: str, outcomes: list[str], bins: int = 14
) -> dict[str, pd.DataFrame]:
    """For each outcome, its mean among graphs that are alike in a measure."""
    groups = table.groupby(table[measure].rank(pct=True).mul(bins).clip(upper=bins - 0.5) // 1)
    return {
        name: scores.means(groups[name]).set_axis(groups[measure].median()) for name in outcomes
    }
