"""Many trials: their design, running, storage, statistics and report."""

from .families import GraphFamily, ProblemFamily
from .results import Results, load_results
from .study import Study

__all__ = ["GraphFamily", "ProblemFamily", "Results", "Study", "load_results"]
