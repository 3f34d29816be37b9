"""Checks of settings. Each error names the setting, what is allowed and what was received."""

import math
from collections.abc import Iterable
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def whole(name: str, value: Any, low: int = 1, high: int = 2**62) -> int:
    """Give `value` as an int from `low` to `high`. A float such as 1e4 is accepted."""
    if not (_is_number(value) and low <= value <= high and value == int(value)):
        most = f" and at most {high:,}" if _is_number(value) and value > high else ""
        raise ValueError(f"{name} must be a whole number of at least {low}{most}; got {value!r}")
    return int(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Give `value` as a finite float from `low` to `high`."""
    if not (_is_number(value) and math.isfinite(value) and low <= value <= high):
        span = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
        span = "" if low == -math.inf else span
        raise ValueError(f"{name} must be a finite number{span}; got {value!r}")
    return float(value)


def positive(name: str, value: Any) -> float:
    """Give `value` as a finite float above zero."""
    if not (_is_number(value) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a finite number above 0; got {value!r}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    """Give `value` as a bool. Text such as "False" is refused: it would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}")
    return bool(value)


def choice(name: str, value: T, allowed: Iterable[T]) -> T:
    """Give `value`, if it is one of `allowed`."""
    options = list(allowed)
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}")
    return value


def fits(what: str, size: float) -> None:
    """Refuse a job of `size` bytes that the memory cannot hold."""
    if size >= 2**28 and size > 0.8 * (memory := memory_limit()):
        raise MemoryError(
            f"{what} would need about {size / 1e9:,.1f} GB; "
            f"this process may use {memory / 1e9:,.1f} GB of memory"
        )


def memory_limit(root: Path = Path("/")) -> int:
    """Give the machine's memory in bytes, or less where a container or a cluster's job limits it.

    Linux lists the process's control groups. Each of them, and each above it, may set a limit.
    """
    import psutil

    limits, listing = [psutil.virtual_memory().total], root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, path = line.split(":", 2)
        file = "memory.limit_in_bytes" if controllers else "memory.max"  # versions 1 and 2
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                text = (root / "sys/fs/cgroup" / controllers / folder / file).read_text()
                limits.append(int(text))
    return min(limits)
