"""How a particle moves. Each rule is written once, and runs in all three engines."""

from .bare_bones import BareBones
from .base import BUILT_IN as RULES
from .base import Rule
from .binary import Binary
from .constriction import Constriction
from .fully_informed import FullyInformed
from .imitation import Imitation
from .inertia import Inertia
from .vector import Heard, Me, VectorRule

RULES |= {
    rule.__name__: rule
    for rule in (Constriction, Inertia, FullyInformed, BareBones, Binary, Imitation)
}

__all__ = [
    "RULES",
    "BareBones",
    "Binary",
    "Constriction",
    "FullyInformed",
    "Heard",
    "Imitation",
    "Inertia",
    "Me",
    "Rule",
    "VectorRule",
]
