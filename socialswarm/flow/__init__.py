"""Who learned what from whom. Reads runs, starts none."""

from .trace import Trace

__all__ = ["Trace"]
