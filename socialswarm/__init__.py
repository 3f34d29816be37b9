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
from .topologies import read_graph

if TYPE_CHECKING:
    from . import plots, studies, viewer
    from .agents import Particle, SwarmModel
    from .studies import (
        Claim,
        GraphFamily,
        ProblemFamily,
        Report,
        Results,
        Study,
        counterfactuals,
        load_results,
        statistics,
    )

__version__ = "0.1.0"

__all__ = [
    "AdaptiveRandom",
    "AskTell",
    "BareBones",
    "Binary",
    "Claim",
    "Constriction",
    "FullyInformed",
    "GeneticAlgorithm",
    "GraphFamily",
    "Inertia",
    "Particle",
    "Problem",
    "ProblemFamily",
    "Report",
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
    "studies",
    "topologies",
    "viewer",
]


def __getattr__(name: str) -> Any:
    """Load on first use the parts that bring in Mesa, pandas or matplotlib."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("plots", "studies", "viewer"):
        return import_module(f".{name}", __name__)
    if name in ("counterfactuals", "statistics"):
        return import_module(f".studies.{name}", __name__)
    home = ".agents" if name in ("Particle", "SwarmModel") else ".studies"
    return getattr(import_module(home, __name__), name)


def __dir__() -> list[str]:
    return __all__
