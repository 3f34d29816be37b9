"""The hear phase: which of a source's bests reaches a listener, if any, and how it is blurred.

Each effect of an imperfect link is one entry of `EFFECTS`. The engines apply those that a swarm
sets, and know none of them by name. No effect touches a particle's own best.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..arithmetic import Real, formula, normal, select
from ..draws import Key, halves, split

LOST = np.inf  # the age of news that does not arrive


class Effect(NamedTuple):
    """One way in which a link may be imperfect. Each edge has an amount of it; 0 does nothing.

    `age(amount, source, listener, key)` gives how many steps old the news is, or LOST. The ages
    that several effects give are added. `blur(amount, q, width, r)` gives one coordinate of the
    position q as it is heard: `width` is the initial range's, or None on bits, and `r` holds two
    uniforms.
    """

    purpose: str  # of its draws. `key` is that of the purpose in this step
    check: Callable[[str, Any], float]  # of an amount
    age: Callable[..., Real] | None = None
    blur: Callable[..., Real] | None = None
    delays: bool = False  # whether `age` may be above 0, up to the amount


@formula
def delayed(steps: Real, source: Key, listener: Key, key: Key) -> Real:
    return steps


@formula
def failed(chance: Real, source: Key, listener: Key, key: Key) -> Real:
    """One draw serves both directions, so a link is down both ways."""
    r, _ = halves(split(split(key, np.minimum(source, listener)), np.maximum(source, listener)))
    return select(r >= chance, 0.0, LOST)


@formula
def blurred(noise: Real, q: Real, width: Real, r: Any) -> Real:
    if width is None:
        return select(r[0] < noise, 1.0 - q, q)
    return q + noise * width * normal(r[0], r[1])


def _share(name: str, value: Any) -> float:
    return checks.number(name, value, 0, 1)


EFFECTS = {
    "delay": Effect("delay", partial(checks.whole, low=0), delayed, delays=True),
    "link_failure": Effect("link", _share, age=failed),
    "noise": Effect("blur", _share, blur=blurred),
}


@formula
def candidate(key: Key, turn: Key, choices: Any) -> Real:
    """Attention: one of the first `choices` neighbors, counted from 0, for this turn of the draw.

    To draw k of m without replacement, take turns with m - k + 1, ..., m choices. Where the
    candidate is taken already, take the last of the choices instead (Floyd's algorithm).
    """
    r, _ = halves(split(key, turn))
    return np.floor(r * choices)
