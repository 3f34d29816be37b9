"""A claim with the measure that decides it, and the table of verdicts."""

from collections.abc import Iterable, Mapping

import pandas as pd

import socialswarm as ss

from .runs import Estimate

Test = tuple[str, ss.Claim]  # what is measured, and the claim


def test(section: str, text: str, measure: str, estimate: Estimate, **limits: float) -> Test:
    return measure, ss.Claim(text, section, *estimate, **limits)


def verdicts(readings: Mapping[str, Iterable[Test]]) -> pd.DataFrame:
    """A row a claim, with its test and then its verdict under each reading."""
    rows = []
    for tests in zip(*readings.values(), strict=True):
        measure, claim = tests[0]
        row = {"section": claim.published, "claim": claim.text}
        row["holds if"] = f"{measure}: {claim.row()['holds if']}"
        for reading, (_, judged) in zip(readings, tests, strict=True):
            row[reading] = judged.verdict
            row |= Estimate(judged.estimate, judged.low, judged.high).columns(
                f"measured {reading}" if len(readings) > 1 else "measured"
            )
        rows.append(row)
    return pd.DataFrame(rows)
