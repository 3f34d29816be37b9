"""Particle swarms on any network, to ask how its shape changes what a group can find."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import arithmetic, flow, problems, topologies, variants
from .driver import AskTell, Optimizer, Result, minimize, run
from .flow import Trace
from .genetic import GeneticAlgorithm
from .problems import Problem
from .swarm import (
    AdaptiveRandom,
    BareBones,
    Binary,
    Connect,
    Constriction,
    Cut,
    FullyInformed,
    Imitation,
    Inertia,
    Plant,
    Remove,
    Reseed,
    Rule,
    Schedule,
    Silence,
    Situation,
    Swarm,
    VectorRule,
    Withhold,
    read_contacts,
)
from .topologies import read_graph

if TYPE_CHECKING:
    from . import counterfactuals, plots, statistics, studies, viewer
    from .agents import Best, Particle, SwarmModel
    from .bulk.compiled.objectives import njit
    from .report import Claim, Report
    from .studies import GraphFamily, ProblemFamily, Results, Study, load_results

__version__ = "0.1.0"

__all__ = [
    "AdaptiveRandom",
    "AskTell",
    "BareBones",
    "Best",
    "Binary",
    "Claim",
    "Connect",
    "Constriction",
    "Cut",
    "FullyInformed",
    "GeneticAlgorithm",
    "GraphFamily",
    "Imitation",
    "Inertia",
    "Optimizer",
    "Particle",
    "Plant",
    "Problem",
    "ProblemFamily",
    "Remove",
    "Report",
    "Reseed",
    "Result",
    "Results",
    "Rule",
    "Schedule",
    "Silence",
    "Situation",
    "Study",
    "Swarm",
    "SwarmModel",
    "Trace",
    "VectorRule",
    "Withhold",
    "arithmetic",
    "counterfactuals",
    "flow",
    "load_results",
    "minimize",
    "njit",
    "plots",
    "problems",
    "read_contacts",
    "read_graph",
    "run",
    "statistics",
    "studies",
    "topologies",
    "variants",
    "viewer",
]

_HOMES = {
    **dict.fromkeys(["Best", "Particle", "SwarmModel"], "agents"),
    **dict.fromkeys(["Claim", "Report"], "report"),
    **dict.fromkeys(["GraphFamily", "ProblemFamily", "Results", "Study"], "studies"),
    "load_results": "studies",
    "njit": "bulk.compiled.objectives",
}


def __getattr__(name: str) -> Any:
    """Load on first use the parts that bring in Mesa, pandas or matplotlib."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name not in _HOMES:
        return import_module(f".{name}", __name__)
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
