"""Checks on the numbers that size a graph."""

from numbers import Integral

MAX_EDGES = 20_000_000  # about 3 GB as a networkx graph


def whole(name: str, value: object, least: int) -> int:
    """Return `value` as an int, or say what `name` should have been."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    return int(value)


def affordable(what: str, edges: int) -> None:
    """Refuse to build more edges than memory is likely to hold."""
    if edges > MAX_EDGES:
        raise ValueError(f"{what} would have {edges:,} edges; the limit is {MAX_EDGES:,}")
