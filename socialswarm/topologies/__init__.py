"""Graphs to put a swarm on. All are plain networkx graphs."""

from socialswarm.topologies.files import read_graph
from socialswarm.topologies.named import NAMED, gbest, pyramid, ring, small, star, von_neumann

__all__ = ["NAMED", "gbest", "pyramid", "read_graph", "ring", "small", "star", "von_neumann"]
