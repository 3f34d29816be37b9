"""Many trials: their design, running, storage and results."""

from .families import GraphFamily, ProblemFamily
from .prediction import Predictor, cross_validate, noise_ceiling
from .resampling import bootstrap
from .results import Results, load_results
from .search import search_graphs
from .study import Study

__all__ = [
    "GraphFamily",
    "Predictor",
    "ProblemFamily",
    "Results",
    "Study",
    "bootstrap",
    "cross_validate",
    "load_results",
    "noise_ceiling",
    "search_graphs",
]
