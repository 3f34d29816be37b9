"""The kernel's smallest loops over a row."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from ...arithmetic import formula
from ...draws import GAMMA, mix
from .jit import restrict


@formula
def outputs(key, bits, count):
    """Fill `bits` with `split(key, j)`. In a loop of its own, which runs faster than one fused."""
    for j in range(count):
        key += GAMMA
        bits[j] = mix(key)


@formula
def copy(source, target, count):
    restrict()
    for j in range(count):
        target[j] = source[j]
