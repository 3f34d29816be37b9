"""Statistics on a study's table, as plain functions that return tidy DataFrames."""

from .comparisons import compare
from .dynamics import anova_over_time, manova
from .rankings import rank
from .responses import standardize
from .runtimes import ecdf, expected_running_time
from .summaries import summary
from .variance import anova

__all__ = [
    "anova",
    "anova_over_time",
    "compare",
    "ecdf",
    "expected_running_time",
    "manova",
    "rank",
    "standardize",
    "summary",
]
