"""The paper's closing suggestions as claims. All are tried at L = 100, where GA_m falls short."""

from collections.abc import Iterator

from .design import BUDGET, GAS
from .runs import Runs, lead
from .verdicts import Test, test

ENDS_ABOVE = [  # the claim, and the algorithm that must end above another for it to hold
    ("A mutation rate of 1/L helps", "1/L", "GA_m"),
    ("A rate proportional to 1/L that keeps the disruption of L = 20 helps", "0.02/L", "GA_m"),
    ("A falling mutation rate helps", "falling", "GA_m"),
    ("One elite string helps at a high mutation rate", "1/L, 1 elite", "1/L"),
    ("With one elite string, a high rate beats a low one", "1/L, 1 elite", "0.001, 1 elite"),
    ("With ten elite strings, a high rate beats a low one", "1/L, 10 elite", "0.001, 10 elite"),
]


def of_the_suggestions(runs: Runs) -> Iterator[Test]:
    for text, name, rival in ENDS_ABOVE:
        yield test(
            "7",
            text,
            f"lead of “{name}” over “{rival}” at 20,000",
            runs.estimate(lambda r, a=name, b=rival: lead(r.at(BUDGET), a)[b].mean()),
            above=0,
        )
    yield test(
        "7",
        "A shift from mutation to crossover beats all three GAs",
        "least lead of “shift” in area",
        runs.least(lambda r: lead(r.area, "shift")[list(GAS)].mean()),
        above=0,
    )
    yield test(
        "7",
        "The crossover in that shift adds to what its falling mutation rate does",
        "lead of “shift” over “falling” in area",
        runs.estimate(lambda r: lead(r.area, "shift")["falling"].mean()),
        above=0,
    )
