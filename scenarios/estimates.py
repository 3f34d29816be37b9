"""Means with 95% intervals, for the scenarios' tables and claims."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

import socialswarm as ss

Estimate = tuple[float, float, float]  # the value, and the ends of its interval


def mean(values: ArrayLike, other_error: float = 0.0) -> Estimate:
    """Student's interval for independent values. To compare paired runs, pass their differences.

    `other_error` is the standard error of a published number that was subtracted from them.
    """
    values = np.asarray(values, float)
    error = np.hypot(values.std(ddof=1) / np.sqrt(len(values)), other_error)
    middle, half = values.mean(), stats.t.ppf(0.975, len(values) - 1) * error
    return float(middle), float(middle - half), float(middle + half)


def columns(name: str, estimate: Estimate) -> dict[str, float]:
    """The three columns that a `Report` shows as one."""
    return dict(zip([name, f"{name}_low", f"{name}_high"], estimate, strict=True))


def print_tables(report: ss.Report) -> None:
    """Print each table of a report, with its intervals in brackets."""
    for name, table in report.tables.items():
        text = ss.Report.readable(
            table.drop(columns=["holds_above", "holds_below"], errors="ignore")
        )
        print(f"\n{name}\n{text.to_string(index=False)}")
