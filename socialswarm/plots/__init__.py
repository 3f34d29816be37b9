"""Figures of plain data. Each function takes matplotlib axes, or makes some, and returns them."""

from .curves import convergence
from .estimates import ecdf, intervals
from .flow import influence, leaders
from .graphs import layout, network
from .spread import cascade, delay_by_distance, difference, takeover

__all__ = [
    "cascade",
    "convergence",
    "delay_by_distance",
    "difference",
    "ecdf",
    "influence",
    "intervals",
    "layout",
    "leaders",
    "network",
    "takeover",
]
