"""How the difference between two forks spreads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import checks
from ..flow.distances import hops_from
from ..flow.frames import labels

if TYPE_CHECKING:
    from ..agents import SwarmModel


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """How two forks came apart. A particle differs once its position, velocity or best does.

    Attributes
    ----------
    curve : pandas.DataFrame
        A row a step from the fork: `delay`, `iteration`, the share of particles that have
        `differed`, the `mean_gap`, and the `best_value` and `best_value_what_if`.
    particles : pandas.DataFrame
        A row a particle: its `distance` from the intervention, and the `delay` until it first
        differed (inf if it never did).
    gaps : pandas.DataFrame
        How far apart each particle's two positions are: a row a delay, a column a label.
    model, what_if : SwarmModel
        The two forks after the last step.

    Examples
    --------
    >>> import socialswarm as ss
    >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(9)), ss.problems.sphere(2), seed=1)
    >>> difference(model, model.fork(), steps=3).gaps.shape
    (4, 9)
    """

    curve: pd.DataFrame
    particles: pd.DataFrame
    gaps: pd.DataFrame
    model: SwarmModel
    what_if: SwarmModel

    def __repr__(self) -> str:
        differed, steps = np.isfinite(self.particles["delay"]), len(self.curve) - 1
        return f"<Difference: {differed.sum()} of {len(differed)} particles by delay {steps}>"


def difference(model: SwarmModel, what_if: SwarmModel, steps: int = 50) -> Difference:
    """Step copies of a model and of its changed fork side by side. Neither is itself stepped.

    Parameters
    ----------
    model, what_if : SwarmModel
        A model, and a fork of it with an intervention. They must be at the same iteration.
    steps : int
        How long to follow them.

    Returns
    -------
    Difference
        When each particle first differed, and by how much.

    Examples
    --------
    >>> import socialswarm as ss
    >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(9)), ss.problems.sphere(2), seed=1)
    >>> what_if = model.fork()
    >>> what_if.plant(0, [0, 0])
    >>> difference(model, what_if, steps=1)
    <Difference: 3 of 9 particles by delay 1>
    """
    steps = checks.whole("steps", steps)
    _check_forks(model, what_if)
    checks.fits(f"{steps:,} steps of two models", 400.0 * steps * model.swarm.size)
    return _side_by_side(model.fork(), what_if.fork(), steps)


def _check_forks(a: SwarmModel, b: SwarmModel) -> None:
    from ..agents import SwarmModel

    for name, model in (("model", a), ("what_if", b)):
        if not isinstance(model, SwarmModel):
            raise TypeError(f"{name} must be an ss.SwarmModel; got {model!r}")
    shared = {
        "seed": (a.seed, b.seed),
        "iteration": (a.iteration, b.iteration),
        "problem": (a.problem.name, b.problem.name),
        "dimensions": (a.problem.dimensions, b.problem.dimensions),
        "nodes": (a.swarm.nodes, b.swarm.nodes),
    }
    for name, (ours, theirs) in shared.items():
        if ours != theirs:
            raise ValueError(f"the models must have the same {name}; got {ours!r} and {theirs!r}")


def _side_by_side(a: SwarmModel, b: SwarmModel, steps: int) -> Difference:
    start, distance = a.iteration, hops_from(_sites(a, b), a.adjacency, b.adjacency)
    rows = []
    for delay in range(steps + 1):
        if delay:
            a.step()
            b.step()
        with np.errstate(all="ignore"):
            apart = _apart(a, b)
            gap = np.where(apart, np.linalg.norm(a.positions - b.positions, axis=1), 0)
        rows.append((apart, gap, a.best_value, b.best_value))
    apart, gaps, best, best_what_if = map(np.array, zip(*rows, strict=True))
    delays, names = np.arange(steps + 1), labels(a.swarm.nodes)
    curve = {
        "delay": delays,
        "iteration": start + delays,
        "differed": np.logical_or.accumulate(apart).mean(axis=1),
        "mean_gap": gaps.mean(axis=1),
        "best_value": best,
        "best_value_what_if": best_what_if,
    }
    first = np.where(apart.any(axis=0), apart.argmax(axis=0), np.inf)
    return Difference(
        pd.DataFrame(curve),
        pd.DataFrame({"particle": names, "distance": distance, "delay": first}),
        pd.DataFrame(gaps, pd.Index(delays, name="delay"), names.rename("particle")),
        a,
        b,
    )


def differs(ours: Any, theirs: Any) -> np.ndarray:
    """Mark the particles that differ. Each side has its positions, velocities and bests."""
    # Two NaNs count as equal.
    unequal = ((a != b) & ((a == a) | (b == b)) for a, b in zip(ours, theirs, strict=True))
    return np.any([coordinates.any(axis=-1) for coordinates in unequal], axis=0)


def _apart(a: SwarmModel, b: SwarmModel) -> np.ndarray:
    states = ([(p.position, p.velocity, p.best.position) for p in m.particles] for m in (a, b))
    return differs(*(np.swapaxes(state, 0, 1) for state in states))


def _sites(a: SwarmModel, b: SwarmModel) -> list[int]:
    """List the particles that differ already, tell something else, or hear by other edges."""
    ours, theirs = (
        set(zip(w.targets.tolist(), w.sources.tolist(), map(str, w.weights), strict=True))
        for w in (a.adjacency, b.adjacency)
    )
    pairs = zip(a.particles, b.particles, _apart(a, b), strict=True)
    changed = {p.index for p, q, d in pairs if d or _muted(p) != _muted(q)}
    return sorted(changed | {target for target, _, _ in ours ^ theirs})


def _muted(particle: Any) -> tuple[bool, set[int]]:
    """Give whether nobody hears a particle, and the iterations of the discoveries it withholds."""
    links, i = particle.model.links, particle.index
    return i in links.unheard, {iteration for j, iteration in links.withheld if j == i}
