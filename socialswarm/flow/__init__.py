"""Who learned what from whom. Reads runs, starts none."""

from .measures import MEASURES
from .trace import Trace

__all__ = ["MEASURES", "Trace"]
