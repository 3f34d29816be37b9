"""What a swarm is: its graph, links, rules, events and walls. Nothing here loops over time."""

from .contacts import read_contacts
from .events import Connect, Cut, Plant, Remove, Reseed, Silence, Withhold
from .rewiring import AdaptiveRandom, Schedule, Situation
from .rules import (
    BareBones,
    Binary,
    Constriction,
    FullyInformed,
    Imitation,
    Inertia,
    Rule,
    VectorRule,
)
from .swarm import Swarm

__all__ = [
    "AdaptiveRandom",
    "BareBones",
    "Binary",
    "Connect",
    "Constriction",
    "Cut",
    "FullyInformed",
    "Imitation",
    "Inertia",
    "Plant",
    "Remove",
    "Reseed",
    "Rule",
    "Schedule",
    "Silence",
    "Situation",
    "Swarm",
    "VectorRule",
    "Withhold",
    "read_contacts",
]
