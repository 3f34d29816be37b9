"""Figures of plain data. Each function takes matplotlib axes, or makes some, and returns them."""

from .curves import convergence
from .distributions import boxes
from .estimates import ecdf, intervals
from .flow import influence, leaders
from .graphs import layout, network
from .knockouts import knockout
from .mean_ranks import critical_difference
from .spread import cascade, delay_by_distance, difference, takeover

__all__ = [
    "boxes",
    "cascade",
    "convergence",
    "critical_difference",
    "delay_by_distance",
    "difference",
    "ecdf",
    "influence",
    "intervals",
    "knockout",
    "layout",
    "leaders",
    "network",
    "takeover",
]
