"""Many trials: their design, running, storage, statistics and report."""

from .families import GraphFamily, ProblemFamily
from .report import Claim, Report
from .results import Results, load_results
from .study import Study

__all__ = ["Claim", "GraphFamily", "ProblemFamily", "Report", "Results", "Study", "load_results"]
