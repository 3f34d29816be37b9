"""The claims of the paper's sections 6 and 7, each with the measure that decides it.

"Every run" is read as over 95% and "almost never" as under 20%: limits that the paper's own counts
would pass. Where a claim covers several cells or rivals, the least favorable one decides.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from .design import BUDGET, GAS
from .effects import of_the_appendix, of_the_manova
from .published import SLOWEST_SWARM
from .runs import Runs, lead, share
from .verdicts import Test, test

CROSSING = ["GA", "GA_c"]
EVERY, ALMOST_NEVER = 0.95, 0.2
NEGLIGIBLE = 0.01  # in fitness: one bit in a hundred


def of_the_paper(runs: Runs) -> list[Test]:
    """The claims on four algorithms named GA_c, GA_m, GA and PS."""
    parts = (_the_optimum, _the_race, _the_problems, of_the_manova, of_the_appendix)
    return [each for part in parts for each in part(runs)]


def _the_optimum(runs: Runs) -> Iterator[Test]:
    table = runs.table
    when, long = table["evaluations_to_criterion"], table["L"] == 100
    failed, of = when > BUDGET, {a: table["algorithm"] == a for a in [*GAS, "PS"]}

    def counted(section: str, text: str, hits: pd.Series, **limits: float) -> Test:
        return test(section, text, f"share of {len(hits)} runs", share(hits), **limits)

    yield counted("7", "PS finds the optimum in every run", ~failed[of["PS"]], above=EVERY)
    yield counted(
        "7",
        f"PS needs at most {SLOWEST_SWARM:,} evaluations",
        when[of["PS"]] <= SLOWEST_SWARM,
        above=EVERY,
    )
    yield counted(
        "7",
        "Even the most reliable GA misses the optimum in some runs",
        min((failed[of[name]] for name in GAS), key=np.sum),
        above=0,
    )
    yield counted(
        "7",
        "At L = 100, GA_m almost never finds the optimum (published: 1 of 40)",
        ~failed[of["GA_m"] & long],
        below=ALMOST_NEVER,
    )
    yield counted(
        "6.4",
        "At L = 20, every run is at the optimum by 5,000 evaluations",
        when[~long] <= 5000,
        above=EVERY,
    )
    yield counted("6.4", "At L = 100, a great many runs fail", failed[long], above=ALMOST_NEVER)
    yield counted(
        "6.1",
        "Most runs end at the optimum or near it (0.95 or more)",
        table["best_value"] >= 0.95,
        above=0.5,
    )


def _the_race(runs: Runs) -> Iterator[Test]:
    yield test(
        "6.1",
        "All algorithms improve over time",
        "least gain in fitness, of any algorithm in any cell",
        runs.least(lambda r: r.at(BUDGET) - r.at(20)),
        above=0,
    )
    yield test(
        "7",
        "GA_m always starts fastest",
        "its least lead at 1,000, in any cell",
        runs.least(lambda r: lead(r.at(1000), "GA_m")),
        above=0,
    )
    yield test(
        "6.2",
        "PS starts slower than GA_m, but faster than GA and GA_c",
        "least of those gaps at 1,000, over all cells together",
        runs.least(lambda r: _in_order(r.at(1000).mean(), "GA_m", "PS", CROSSING)),
        above=0,
    )
    yield test(
        "6.2",
        "At L = 100, GA and GA_c rush, flatten out, then pick up",
        "least excess of the gain per 1,000 before 1,000, and from 6,000 to 10,000, over that "
        "from 2,000 to 4,000",
        runs.least(
            lambda r: [
                (_pace(r, *span) - _pace(r, 2000, 4000))[CROSSING]
                for span in [(20, 1000), (6000, 10_000)]
            ]
        ),
        above=0,
    )
    yield test(
        "7",
        "At L = 100, GA_m levels out",
        "its gain in the second half of the run over that in the first",
        runs.estimate(lambda r: (_pace(r, 10_000, BUDGET) / _pace(r, 20, 10_000))["GA_m"]),
        below=0.25,
    )
    yield test(
        "6.6",
        "At L = 100, GA and GA_c end above GA_m",
        "their least lead at 20,000, at either P",
        runs.least(lambda r: -lead(r.at(BUDGET).loc[100], "GA_m")[CROSSING]),
        above=0,
    )
    yield test(
        "6.2",
        "At L = 100, PS is the first to overtake GA_m",
        "least lead in evaluations of its mean curve's crossing, at either P",
        runs.least(lambda r: lead(-_overtaking(r), "PS")),
        above=0,
    )
    sooner = "least lead in mean evaluations to the optimum"
    yield test(
        "6.6, 7",
        "At L = 100, PS reaches the optimum first",
        sooner,
        runs.least(lambda r: lead(-r.time.loc[100], "PS")),
        above=0,
    )
    yield test(
        "6.2, 7",
        "At L = 20 and P = 100, PS reaches the optimum first",
        sooner,
        runs.least(lambda r: lead(-r.time.loc[[(20, 100)]], "PS")),
        above=0,
    )
    yield test(
        "6.2",
        "At L = 20 and P = 20, GA_m reaches the optimum first and PS second",
        sooner,
        runs.least(lambda r: _in_order(-r.time.loc[20].loc[20], "GA_m", "PS", CROSSING)),
        above=0,
    )
    yield test(
        "6.6",
        "At L = 20, GA_m reaches the optimum first, then PS, then GA and GA_c",
        f"{sooner}, over both P together",
        runs.least(lambda r: _in_order(-r.time.loc[20].mean(), "GA_m", "PS", CROSSING)),
        above=0,
    )
    yield test(
        "7",
        "GA, with both operators, is the worst performer",
        "least lead of another in area, over all cells together",
        runs.least(lambda r: lead(-r.area, "GA").mean()),
        above=0,
    )


def _the_problems(runs: Runs) -> Iterator[Test]:
    yield test(
        "6.3, 6.5",
        "More peaks hurt GA and GA_c",
        "the lesser of their losses in area from P = 20 to 100",
        runs.least(lambda r: _fall(r.area, "P").mean()[CROSSING]),
        above=0,
    )
    for name in ("GA_m", "PS"):
        yield test(
            "6.5",
            f"More peaks hardly affect {name}",
            "its loss in area from P = 20 to 100",
            runs.estimate(lambda r, name=name: _fall(r.area, "P")[name].mean()),
            above=-NEGLIGIBLE,
            below=NEGLIGIBLE,
        )
    yield test(
        "7",
        "More peaks hurt GA most",
        "least excess of its loss in area over another's",
        runs.least(lambda r: lead(_fall(r.area, "P"), "GA").mean()),
        above=0,
    )
    yield test(
        "6.7",
        "More peaks lower performance at each L",
        "the lesser loss in area, over all algorithms together",
        runs.least(lambda r: _fall(r.area, "P").mean(axis=1)),
        above=0,
    )
    yield test(
        "6.7",
        "Longer strings hurt more where there are more peaks",
        "interaction in area, over all algorithms together",
        runs.estimate(lambda r: _interaction(r).mean()),
        above=0,
    )
    yield test(
        "6.8",
        "GA and GA_c dip most where both L and P are high",
        "the lesser of their interactions in area",
        runs.least(lambda r: _interaction(r)[CROSSING]),
        above=0,
    )
    for name, sign, how in [("GA_m", -1, "most"), ("PS", 1, "least")]:
        yield test(
            "6.6",
            f"Longer strings affect {name} {how}",
            "least gap to another in the rise of mean evaluations to the optimum",
            runs.least(lambda r, a=name, sign=sign: lead(sign * _fall(r.time, "L"), a).mean()),
            above=0,
        )
    yield test(
        "6.9",
        "The algorithms start level",
        "least difference between two at evaluation 20",
        runs.least(lambda r: [a - b for a, b in permutations(r.at(20).mean(), 2)]),
        above=-2 * NEGLIGIBLE,
    )
    for factor, sign, text in [("P", -1, "More peaks"), ("L", 1, "Shorter strings")]:
        yield test(
            "6.9",
            f"{text} give a better start",
            "gain in fitness at evaluation 20",
            runs.estimate(lambda r, f=factor, sign=sign: sign * _fall(r.at(20), f).mean(axis=None)),
            above=0,
        )


def _in_order(measure: pd.Series, first: str, second: str, rest: list[str]) -> list[float]:
    return [measure[first] - measure[second], *(measure[second] - measure[rest])]


def _fall(measure: pd.DataFrame, factor: str) -> pd.DataFrame:
    """A measure at the factor's low level, less that at its high level."""
    return measure.xs(20, level=factor) - measure.xs(100, level=factor)


def _interaction(runs: Runs) -> pd.Series:
    """How much more area the peaks cost at L = 100 than at L = 20."""
    loss = _fall(runs.area, "P")
    return loss.loc[100] - loss.loc[20]


def _pace(runs: Runs, start: int, end: int) -> pd.Series:
    """The gain per 1,000 evaluations at L = 100."""
    return (runs.at(end) - runs.at(start)).loc[100].mean() / (end - start) * 1000


def _overtaking(runs: Runs) -> pd.DataFrame:
    """When each mean curve at L = 100 passes GA_m's for good; the budget if it never does."""

    def crossing(ahead: pd.Series) -> float:
        if (ahead > 0).all():
            return ahead.index[0]
        last = ahead.loc[ahead.index[ahead <= 0][-1] :].iloc[:2]
        return np.interp(0, last, last.index)

    curves = runs.mean_curves.loc[100]
    ahead = curves.drop("GA_m", level="algorithm") - curves.xs("GA_m", level="algorithm")
    return ahead.apply(crossing, axis=1).unstack()
