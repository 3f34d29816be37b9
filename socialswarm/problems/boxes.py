"""Bounds and initial ranges: one (low, high) pair a coordinate."""

import math
from typing import Any

import numpy as np

FAR = 1e100  # no point beyond this is evaluated, bounds or not


def as_box(name: str, given: Any) -> np.ndarray | None:
    """Give the pairs as a read-only (d, 2) array."""
    if given is None:
        return None
    if hasattr(given, "lb"):
        given = np.column_stack(np.broadcast_arrays(given.lb, given.ub))
    if not np.iterable(given) or not (pairs := list(given)):
        raise ValueError(f"{name} must hold one (low, high) pair a coordinate; got {given!r}")
    for j, pair in enumerate(pairs):
        try:
            low, high = map(float, pair)
        except (TypeError, ValueError):
            low = high = math.nan
        if not -FAR <= low <= high <= FAR:
            raise ValueError(
                f"{name} must hold a pair (low, high) with low <= high, within ±{FAR:g}, at each "
                f"coordinate; coordinate {j} has {np.asarray(pair).tolist()!r}"
            )
    box = np.array(pairs, dtype=float)
    if len(box) == 2 and (box[:, 0] == box[:, 1]).all() and box[0, 0] < box[1, 0]:
        raise ValueError(
            f"{name} {box.tolist()} would fix both coordinates. Give one (low, high) pair a "
            "coordinate, not all the lows and then all the highs"
        )
    box.flags.writeable = False
    return box


def check_inside(name: str, points: np.ndarray, bounds: np.ndarray | None) -> None:
    """Refuse any row of `points` that lies outside `bounds`, or is not finite."""
    if bounds is not None and points.shape[1] != len(bounds):
        raise ValueError(
            f"{name} has {points.shape[1]} coordinates and bounds has {len(bounds)}: "
            f"coordinate {min(points.shape[1], len(bounds))} is missing from one"
        )
    low, high = (-FAR, FAR) if bounds is None else bounds.T
    for j in np.flatnonzero(~((points >= low) & (points <= high)).all(axis=0)):
        allowed = "be finite" if bounds is None else f"lie in {bounds[j].tolist()}"
        got = points[:, j].squeeze().tolist()
        raise ValueError(f"{name} must {allowed} at coordinate {j}; got {got}")
