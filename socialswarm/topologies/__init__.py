"""Graphs to put a swarm on. All are plain networkx graphs."""

from .description import describe, measurable
from .files import read_graph
from .named import NAMED, gbest, pyramid, ring, small, star, von_neumann
from .specification import to_specification
from .varied_graphs import varied

__all__ = [
    "NAMED",
    "describe",
    "gbest",
    "measurable",
    "pyramid",
    "read_graph",
    "ring",
    "small",
    "star",
    "to_specification",
    "varied",
    "von_neumann",
]
