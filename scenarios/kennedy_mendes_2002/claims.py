"""The paper's claims, each with the test that it must pass.

The tests were fixed before the study was run. Where the paper gives only words, they mean:

- no effect: a smaller share of the variance than the weakest effect that the paper reports;
- among the best, or the worst: in that quarter of the groups;
- very little correlation: within ±0.3; a very high one: beyond ±0.7;
- a large proportion, or most: over half.
"""

from collections.abc import Iterator

import pandas as pd

from socialswarm import Claim

from . import published
from .design import Size
from .findings import EFFECTS, RESPONSES, Findings

LITTLE, VERY_HIGH = 0.3, 0.7
BETTER = {"performance": {"below": 0}, "proportion": {"above": 0}, "iterations": {"below": 0}}
PROSE = {
    "ring, no self": "the selfless ring",
    "ring, self": "the ring",
    "gbest, self": "gbest",
    "von-neumann, self": "von Neumann",
}


def claims(found: Findings) -> dict[str, list[Claim]]:
    """The claims of each part of the paper."""
    return {
        "Analyses of variance": list(_effects(found)),
        "Connectivity": list(_connectivity(found)),
        "Special graphs": list(_special(found)),
        "Second stage": list(_second_stage(found)),
    }


def judged(text: str, printed: str, row: pd.Series, name: str = "value", **limits: float) -> Claim:
    """A claim about the estimate `name` in a row that holds its interval too."""
    return Claim(text, printed, *row[[name, f"{name}_low", f"{name}_high"]].astype(float), **limits)


def _effects(found: Findings) -> Iterator[Claim]:
    for effect in EFFECTS:
        name = effect.removeprefix("include_")
        for measure in RESPONSES:
            row = found.effects.loc[measure, effect]
            if effect == "k":
                yield judged(
                    f"k affects {measure} (share of variance)", "significant", row, "share", above=0
                )
            elif (name, measure) == ("self", "proportion"):
                text = "Without self, more trials succeed (difference in proportion)"
                yield judged(
                    text, "F = 7.94", found.random_estimates.loc["no self - self"], above=0
                )
            else:
                text = f"{name} has no effect on {measure} (share of variance)"
                yield judged(text, "not significant", row, "share", below=published.WEAKEST_EFFECT)


def _connectivity(found: Findings) -> Iterator[Claim]:
    estimate, table = found.random_estimates.loc, published.TABLE_2.set_index("k")
    for measure, best in [("performance", 5), ("iterations", 5), ("proportion", 3)]:
        for other in table.index.drop(best):
            printed = f"{table.loc[best, measure] - table.loc[other, measure]:.3g}"
            row = estimate[f"{measure}: k={best} - k={other}"]
            yield judged(
                f"k = {best} beats k = {other} in {measure} (difference)",
                printed,
                row,
                **BETTER[measure],
            )
    for (a, b), rho in published.TABLE_3.items():
        text = f"Good {a} goes with good {b} (Spearman)"
        yield judged(text, f"{rho}", estimate[f"{a} ~ {b}"], **{"above" if rho > 0 else "below": 0})
    for name, column in {"k": "k", "C": "measured_C"}.items():
        text = f"Path length correlates very highly with {name} (Spearman)"
        yield judged(text, "stated", estimate[f"paths ~ {column}"], below=-VERY_HIGH)
    text = "Topology interacts with function (share of variance of k × function)"
    yield judged(text, "cited", found.interaction.loc["k × problem"], "share", above=0)
    text = "On the unimodal sphere, k = 10 beats k = 3 (difference in the best value's percentile)"
    yield judged(text, "cited", estimate["sphere-30: k=10 - k=3"], below=0)
    text = (
        "On the multimodal Rastrigin, k = 3 beats k = 10 (difference in the best value's "
        "percentile)"
    )
    yield judged(text, "cited", estimate["rastrigin-30: k=3 - k=10"], below=0)


def _special(found: Findings) -> Iterator[Claim]:
    ranks = {on: found.ranking(on) for on in ("mean_rank", "performance", "proportion", "time")}
    ranks["replicates"] = found.ranking(median_over="replicates")
    n = len(ranks["time"])
    best, worst = {"below": n / 4 + 0.5}, {"above": 3 * n / 4 + 0.5}
    last, bottom = {"above": n - 0.5}, {"above": n - 2.5}
    for text, printed, group, on, limit in [
        (
            "Von Neumann is among the best in performance",
            2,
            "von-neumann, self",
            "performance",
            best,
        ),
        ("Von Neumann is among the best in proportion", 3, "von-neumann, self", "proportion", best),
        (
            "So is selfless von Neumann in performance",
            4,
            "von-neumann, no self",
            "performance",
            best,
        ),
        ("So is selfless von Neumann in proportion", 3, "von-neumann, no self", "proportion", best),
        ("The pyramid is among the best overall", 9, "pyramid, self", "mean_rank", best),
        ("The star is one of the worst three", 69, "star, self", "mean_rank", bottom),
        ("Selfless gbest is the worst of all", 70, "gbest, no self", "mean_rank", last),
        (
            "Selfless gbest is the worst, with times as in Table 2",
            70,
            "gbest, no self",
            "replicates",
            last,
        ),
        ("The ring is among the worst overall", 64, "ring, self", "mean_rank", worst),
        ("gbest is among the fastest", 2, "gbest, self", "time", best),
    ]:
        row = ranks[on].loc[group]
        yield judged(f"{text} (rank of {n})", f"{printed} of 70", row, "rank", **limit)
    for winner, loser, measure, printed in [
        ("ring, no self", "ring, self", "performance", "61st and 64th"),
        ("gbest, self", "ring, self", "iterations", "-351"),
        ("ring, self", "gbest, self", "proportion", "0.09"),
        ("von-neumann, self", "gbest, self", "proportion", "0.13"),
        ("von-neumann, self", "ring, self", "proportion", "0.04"),
        ("von-neumann, self", "gbest, self", "performance", "stated"),
        ("von-neumann, self", "ring, self", "performance", "stated"),
    ]:
        row = found.special_estimates.loc[f"{measure}: {winner} - {loser}"]
        text = f"In {measure}, {PROSE[winner]} beats {PROSE[loser]} (difference)"
        yield judged(text, printed, row, **BETTER[measure])


def _second_stage(found: Findings) -> Iterator[Claim]:
    estimate = found.second_estimates.loc
    for measure in ("performance", "iterations"):
        text = f"A finalist's single run says very little of its {measure} (Spearman)"
        row = estimate[f"single ~ aggregated {measure}"]
        yield judged(text, "very little", row, above=-LITTLE, below=LITTLE)
    text = "Most finalists have k = 10 (share)"
    yield judged(text, "a large proportion", estimate["share of k=10"], above=0.5)
    if found.outcome.size.finalists >= Size.finalists:  # the top 20 of fewer are another matter
        yield from _top_twenty(found)
    text = "Connectivity speeds convergence (Spearman of k and iterations)"
    yield judged(text, "stated", estimate["k ~ iterations"], below=0)
    text = "Connectivity does not help to find optima (Spearman of k and proportion)"
    yield judged(text, "stated", estimate["k ~ proportion"], below=0.1)
    for measure, printed in [
        ("proportion", "7th"),
        ("performance", "15th"),
    ]:
        text = f"Von Neumann beats the average finalist in {measure} (difference)"
        yield judged(text, printed, found.lattice_estimates.loc[measure], **BETTER[measure])


def _top_twenty(found: Findings) -> Iterator[Claim]:
    estimate = found.second_estimates.loc
    text = "k = 10 drops out of the top 20 when run again (fall in share)"
    yield judged(text, "to none", estimate["k=10 falls by"], above=0)
    for measure, k, printed in [
        ("proportion", 5, 16),
        ("performance", 5, 12),
        ("iterations", 10, 19),
    ]:
        text = f"Most of the top 20 in {measure} have k = {k} (share)"
        yield judged(text, f"{printed / 20}", estimate[f"k={k} in the top by {measure}"], above=0.5)
