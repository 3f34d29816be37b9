"""Particle swarms on any network: how does its shape change what a group can find?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import arithmetic, flow, problems, topologies
from .driver import AskTell, Result, minimize, run
from .flow import Trace
from .genetic import GeneticAlgorithm
from .problems import Problem
from .swarm import (
    AdaptiveRandom,
    BareBones,
    Binary,
    Constriction,
    FullyInformed,
    Inertia,
    Rule,
    Schedule,
    Situation,
    Swarm,
)

if TYPE_CHECKING:
    from . import plots, viewer
    from .agents import Particle, SwarmModel
    from .studies import GraphFamily, ProblemFamily, Results, Study, counterfactuals, load_results, statistics
    from .topologies import read_graph

__version__ = "0.1.0"

__all__ = [
    "AdaptiveRandom",
    "AskTell",
    "BareBones",
    "Binary",
    "Constriction",
    "FullyInformed",
    "GeneticAlgorithm",
    "GraphFamily",
    "Inertia",
    "Particle",
    "Problem",
    "ProblemFamily",
    "Result",
    "Results",
    "Rule",
    "Schedule",
    "Situation",
    "Study",
    "Swarm",
    "SwarmModel",
    "Trace",
    "arithmetic",
    "counterfactuals",
    "flow",
    "load_results",
    "minimize",
    "plots",
    "problems",
    "read_graph",
    "run",
    "statistics",
    "topologies",
    "viewer",
]

# Loaded on first use, since they bring in Mesa, pandas or matplotlib.
_LAZY_MODULES = {"plots": "plots", "viewer": "viewer", "statistics": "studies.statistics", "counterfactuals": "studies.counterfactuals"}
_LAZY_NAMES = {
    "read_graph": "topologies",
    **dict.fromkeys(["Particle", "SwarmModel"], "agents"),
    **dict.fromkeys(
        ["GraphFamily", "ProblemFamily", "Results", "Study", "load_results"], "studies"
    ),
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return import_module(f".{_LAZY_MODULES[name]}", __name__)
    if name in _LAZY_NAMES:
        return getattr(import_module(f".{_LAZY_NAMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
