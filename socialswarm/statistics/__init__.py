"""Statistics on a study's table, as plain functions that return tidy DataFrames."""

from .comparisons import compare
from .dynamics import anova_over_time, manova
from .friedman_ranks import friedman
from .paper_tables import PaperTable, paper_table
from .rankings import rank
from .responses import standardize
from .runtimes import ecdf, expected_running_time
from .summaries import summary
from .variance import anova

__all__ = [
    "PaperTable",
    "anova",
    "anova_over_time",
    "compare",
    "ecdf",
    "expected_running_time",
    "friedman",
    "manova",
    "paper_table",
    "rank",
    "standardize",
    "summary",
]
