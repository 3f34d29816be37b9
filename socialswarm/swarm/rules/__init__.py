"""How a particle moves. Each rule is written once, and runs in all three engines."""

from .bare_bones import BareBones
from .base import BUILT_IN as RULES
from .base import Rule
from .binary import Binary
from .comprehensive_learning import ComprehensiveLearning
from .constriction import Constriction
from .fully_informed import FullyInformed
from .imitation import Imitation
from .inertia import Inertia
from .standard_2007 import Standard2007
from .standard_2011 import Standard2011
from .unified import Unified
from .vector import Heard, Me, VectorRule

RULES |= {
    rule.__name__: rule
    for rule in (
        Constriction,
        Inertia,
        FullyInformed,
        BareBones,
        Binary,
        Imitation,
        Standard2007,
        Standard2011,
        ComprehensiveLearning,
        Unified,
    )
}

__all__ = [
    "RULES",
    "BareBones",
    "Binary",
    "ComprehensiveLearning",
    "Constriction",
    "FullyInformed",
    "Heard",
    "Imitation",
    "Inertia",
    "Me",
    "Rule",
    "Standard2007",
    "Standard2011",
    "Unified",
    "VectorRule",
]
