"""What a swarm is: its graph, rule, boundaries and starts. Nothing here loops over time."""

from .contacts import read_contacts
from .rewiring import AdaptiveRandom, Schedule, Situation
from .rules import BareBones, Binary, Constriction, FullyInformed, Inertia, Rule
from .swarm import Swarm

__all__ = [
    "AdaptiveRandom",
    "BareBones",
    "Binary",
    "Constriction",
    "FullyInformed",
    "Inertia",
    "Rule",
    "Schedule",
    "Situation",
    "Swarm",
    "read_contacts",
]
