"""What would have happened otherwise: forks of a model, stepped side by side and compared."""

from .forks import Difference, difference
from .spread import CausalSpread, causal_spread, effect_of

__all__ = ["CausalSpread", "Difference", "causal_spread", "difference", "effect_of"]
