"""A study's answer in sentences: which is best, how sure that is, and where it differs."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from functools import cached_property
from math import comb
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..statistics.comparisons import ALPHA, MAX_PAIRS
from ..statistics.intervals import FEWEST
from . import glossary
from .formats import readable

if TYPE_CHECKING:
    from ..studies.results import Results

MOST_COMPARED = 14  # algorithms whose every pair is tested
MOST_NAMED = 5  # in one sentence


class Answer:
    """The ranking of a study's algorithms, and the tests of its leader against the others."""

    def __init__(self, results: Results) -> None:
        self.results, self.refusal = results, ""
        self.order: list[str] = results.table["algorithm"].unique().tolist()
        self.ranking: pd.DataFrame | None = None
        if len(self.order) > 1:
            try:
                self.ranking = results.rank()
                self.order = self.ranking["algorithm"].tolist()
            except ValueError as unfair:
                self.refusal = str(unfair)
        self.leader = self.order[0]

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Tests over all problems: of every pair or, among many algorithms, against the leader."""
        if len(self.order) <= MOST_COMPARED:
            return self.results.compare()
        tests = self.results.compare(baseline=self.leader)
        # The leader was picked after the fact, so the correction counts every pair.
        tests["p_holm"] = np.minimum(tests["p_value"] * comb(len(self.order), 2), 1)
        return tests.assign(better=tests["ahead"].where(tests["p_holm"] < ALPHA, None))

    @cached_property
    def by_problem(self) -> pd.DataFrame | None:
        """Each other algorithm against the leader on each problem, if that can be tested."""
        problems = self.results.table["problem"].nunique()
        if self.ranking is None or problems * len(self.order) > MAX_PAIRS:
            return None
        if problems > 1:
            tests = self.results.compare(["problem", "algorithm"], baseline=self.leader)
        else:
            tests = self._against_leader().assign(problem=self.results.table["problem"].iloc[0])
        verdict = np.select(
            [tests["better"].isna(), tests["better"] == self.leader], ["unclear", "worse"], "better"
        )
        tests = tests.assign(algorithm=tests["first"], versus_leader=verdict)
        return tests[["problem", "algorithm", "versus_leader", "p_holm"]]

    def paragraphs(self) -> list[str]:
        """Say what is missing, which algorithm is best, and on which problems that differs."""
        if self.refusal:
            found = [f"The algorithms cannot be ranked fairly: {self.refusal}."]
        elif self.ranking is None:
            found = [f"There are results for {_name(self.leader)} alone, so nothing is compared."]
        else:
            found = [self._overall(self.ranking), self._exceptions()]
        return [text for text in (self._missing(), *found) if text]

    def _against_leader(self) -> pd.DataFrame:
        """Give the leader's tests, best rival first. Each has the rival as `first`."""
        tests = self.comparisons
        turned = tests.assign(
            first=tests["second"], second=tests["first"], effect=1 - tests["effect"]
        )
        both = pd.concat([tests, turned])
        return (
            both[both["second"] == self.leader].set_index("first").loc[self.order[1:]].reset_index()
        )

    def _missing(self) -> str:
        missing = self.results.missing
        if missing.empty:
            return ""
        lacking, failed = (missing["planned"] - missing["finished"]).sum(), missing["failed"].sum()
        errors = f", {failed:,} of them because they raised an error" if failed else ""
        return (
            f"This study is incomplete: it lacks {lacking:,} of its trials{errors}. They are of "
            f"{listed(missing['algorithm'].unique())}, on {listed(missing['problem'].unique())}. "
            "What follows rests on the finished trials alone. Run the study again to complete it."
        )

    def _overall(self, ranking: pd.DataFrame) -> str:
        tests, leader = self._against_leader(), _name(self.leader)
        clear, rival = tests["better"] == self.leader, _name(tests["first"][0])
        chance = (
            f"A trial of {leader} ends better than one of {rival}, the next in rank, "
            f"{1 - tests['effect'][0]:.0%} of the time (50% is even)."
        )
        if clear.all():
            others = rival if len(tests) == 1 else "every other algorithm"
            return (
                f"The best is {leader}. It beats {others} by more than chance explains "
                f"({_p(tests['p_holm'].max())}). {chance}"
            )
        tied = ranking.loc[ranking["rank"] == ranking["rank"].iloc[0], "algorithm"]
        first = (
            f"First place goes to {leader}"
            if len(tied) == 1
            else f"First place is shared by {listed(tied)}"
        )
        unbeaten = listed(tests.loc[~clear, "first"], "or")
        if len(tests) > 2 and not clear.any():
            unbeaten = "any of the others"
        text = (
            f"No algorithm is clearly the best. {first}, but the tests do not show that "
            f"{'it' if len(tied) == 1 else leader} beats {unbeaten}. "
        )
        if clear.any():
            beaten = tests[clear]
            text += f"It clearly beats {listed(beaten['first'])} ({_p(beaten['p_holm'].max())}). "
        # Even if every replicate agrees, a paired test's p is no less than this.
        replicates = int(tests["replicates"].max())
        least = 2.0 ** (1 - replicates) * comb(len(self.order), 2) * self.results.paired
        if replicates < FEWEST or least >= ALPHA:
            return f"{text}The tests need more independent trials; they have {replicates}."
        return text + chance

    def _exceptions(self) -> str:
        tests = self.by_problem
        if tests is None or tests["problem"].nunique() < 2:
            return ""
        lost: dict[str, list[str]] = {}  # the problems with each finding
        rest: dict[str, list[str]] = {}
        leader = _name(self.leader)
        for problem in self.results.table["problem"].unique():
            own = tests[tests["problem"] == problem]
            better, worse = (
                own.loc[own["versus_leader"] == v, "algorithm"] for v in ("better", "worse")
            )
            if len(better):
                lost.setdefault(f"{leader} is clearly beaten by {listed(better)}", []).append(
                    problem
                )
            elif len(worse):
                beaten = "all the others" if 1 < len(worse) == len(own) else listed(worse)
                rest.setdefault(f"{leader} clearly beats {beaten}", []).append(problem)
            else:
                rest.setdefault(f"nothing clearly differs from {leader}", []).append(problem)
        findings = [f"On {listed(names)}, {what}." for what, names in (lost | rest).items()]
        if len(findings) > MOST_NAMED:
            findings[MOST_NAMED:] = ["The table by problem in the report has the rest."]
        start = (
            "The answer depends on the problem."
            if lost
            else f"On no problem is {leader} clearly beaten."
        )
        return " ".join([start, *findings])


def printed(results: Results) -> str:
    """Write the ranking, the answer and what the columns mean, for a terminal."""
    answer = Answer(results)
    blocks = [textwrap.fill(text, 88, break_on_hyphens=False) for text in answer.paragraphs()]
    if answer.ranking is not None:
        columns = ["algorithm", "rank", "rank_low", "rank_high", "wins", "effect"]
        table = readable(answer.ranking[columns]).assign(effect=answer.ranking["effect"].round(2))
        notes = [
            textwrap.fill(
                glossary.RANKING[name], 88, initial_indent=f"{name:8}", subsequent_indent=" " * 8
            )
            for name in table.columns[1:]
        ]
        blocks = [table.to_string(index=False), *blocks, "\n".join(notes)]
    return "\n\n".join(blocks)


def listed(names: Iterable[object], last: str = "and") -> str:
    """Join names as in a sentence, with a count in place of the end of a long list."""
    words = list(map(_name, names))
    if len(words) > MOST_NAMED + 1:
        words[MOST_NAMED:] = [f"{len(words) - MOST_NAMED:,} more"]
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {last} {words[-1]}"


def _name(name: object) -> str:
    """Give a name for use in a sentence: in quotes unless it is one word."""
    return f"“{name}”" if " " in str(name) else str(name)


def _p(value: float) -> str:
    return (
        "corrected p < 0.001"
        if value < 0.001
        else f"corrected p ≤ {np.ceil(value * 1000) / 1000:g}"
    )
