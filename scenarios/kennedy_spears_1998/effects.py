"""The paper's claims about its F statistics."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import published
from .runs import Estimate, Runs
from .verdicts import Test, test


def of_the_manova(runs: Runs) -> Iterator[Test]:
    def least_ratio(ratios: Any) -> Estimate:
        return runs.least(lambda r: np.log(ratios(r.manova["F"]))).map(np.exp)

    weak = ["time × algorithm × P", "time × algorithm × P × L"]
    yield test(
        "6",
        "Every multivariate effect is significant at 0.0001",
        "least ratio of F to its critical value",
        least_ratio(lambda f: f / runs.manova["critical"]),
        above=1,
    )
    yield test(
        "6.4, 7",
        "Next to time, L has by far the largest effect",
        "least ratio of its F to another's",
        least_ratio(lambda f: f["time × L"] / f.drop(["time", "time × L"])),
        above=2,
    )
    yield test(
        "6.5, 6.8",
        "Algorithm × P and algorithm × P × L are the weakest effects",
        "least ratio of another's F to theirs",
        least_ratio(lambda f: np.divide.outer(f.drop(weak).to_numpy(), f[weak].to_numpy())),
        above=1,
    )


def of_the_appendix(runs: Runs) -> Iterator[Test]:
    for effect, turns in {
        "algorithm": [20, 4000, 11_000, 18_000],
        "P": [20, 2000, 8000, 20_000],
        "L": [20, 2000, 20_000],
        "algorithm × L": [20, 4000],
        "algorithm × P": [1000, 7000],
        "P × L": [3000, 7000],
    }.items():
        signs = np.sign(np.diff(published.APPENDIX.loc[turns, effect]))
        moves = [
            f"{'rises' if sign > 0 else 'falls'} until {at:,}"
            for sign, at in zip(signs, turns[1:], strict=True)
        ]
        yield test(
            "6.9",
            f"From evaluation {turns[0]:,}, F for {effect} {', '.join(moves)}",
            "least of those moves, in √F",
            runs.least(
                lambda r, e=effect, t=turns, s=signs: s * np.diff(r.f_over_time.loc[t, e] ** 0.5)
            ),
            above=0,
        )
