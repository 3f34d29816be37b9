"""The genetic algorithms that Kennedy and Spears (1998) set against the binary swarm."""

from .algorithm import GeneticAlgorithm
from .engine import GeneticEngine

__all__ = ["GeneticAlgorithm", "GeneticEngine"]
