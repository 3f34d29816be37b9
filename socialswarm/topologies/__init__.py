"""Graphs to put a swarm on. All are plain networkx graphs."""

from socialswarm.topologies.description import describe, measurable
from socialswarm.topologies.files import read_graph
from socialswarm.topologies.named import NAMED, gbest, pyramid, ring, small, star, von_neumann
from socialswarm.topologies.specification import to_specification
from socialswarm.topologies.varied_graphs import varied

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
