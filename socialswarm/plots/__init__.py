"""Figures of plain data. Each function takes matplotlib axes, or makes some, and returns them."""

from .curves import convergence
from .graphs import layout, network

__all__ = ["convergence", "layout", "network"]
