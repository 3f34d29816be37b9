"""What would have happened otherwise: runs that differ by one intervention, compared."""

from .forks import Difference, difference
from .knockouts import knockout
from .spread import CausalSpread, causal_spread, effect_of

__all__ = ["CausalSpread", "Difference", "causal_spread", "difference", "effect_of", "knockout"]
