"""A model's coming steps, taken on a private copy and kept for viewing."""

import copy
import dataclasses
import math
from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np

from .. import checks
from ..agents import Particle, SwarmModel
from ..agents.explanation import Explanation, explain
from ..swarm.events import Event
from . import display
from .drawing.snapshot import Snapshot, Spread
from .isolation import Generators, private

Models = SwarmModel | Mapping[Any, SwarmModel]

MOST_STEPS, MEMORY = 10_000, 1e9  # steps and bytes that a playback keeps, unless told how many


class Playback:
    """Steps a copy as far as it is asked to. No step is taken twice, so going back is exact."""

    _cascade: tuple[Any, Any]  # the last one asked for, under its discovery and step

    def __init__(self, model: SwarmModel, steps: int | None) -> None:
        n, d = model.positions.shape
        per_edge = 250 if any(rule.hears_all for rule in model.swarm.rules) else 8
        step_size = n * (2000.0 + 80 * d) + per_edge * model.adjacency.size
        if steps is None:
            steps = int(np.clip(MEMORY // step_size, 1, MOST_STEPS))
        self.steps = steps = checks.whole("steps", steps)
        checks.fits(f"keeping {steps:,} steps of {n:,} particles", steps * step_size)
        self.labels = model.swarm.nodes  # the user's own objects, not copies
        self._origin = _detached(model), Generators()  # never stepped
        self._begin(())

    def changed(self, changes: Sequence[Event]) -> "Playback":
        """Give the same run from its start, with these events on the way."""
        fork = copy.copy(self)
        fork._begin(changes)
        return fork

    def reach(self, iteration: int, deadline: float = math.inf) -> int:
        """Step on to this iteration, and return it; or an earlier one, if the run or time ends."""
        model = self.model
        while model.iteration < iteration and model.running and perf_counter() < deadline:
            with self._generators.in_use():
                model.step()
            self._keep()
        if not model.running:
            self.last = model.iteration
        return min(iteration, model.iteration)

    def snapshot(self, iteration: int, following: int | None = None) -> Snapshot:
        """Give a step's snapshot, with the spread so far of the discovery that has this id."""
        now = self.snapshots[self.reach(iteration) - self.first]
        if following is None:
            return now
        paths = [row.path for row in self.cascade(following) if row.iteration <= iteration]
        reached = [self.model.particle(path[-1]).index for path in paths]
        sources = [self.model.particle(path[-2:][0]).index for path in paths]
        return dataclasses.replace(now, spread=Spread(*np.array([reached, sources], int)))

    def cascade(self, discovery: int) -> list[Any]:
        """Give the rows of a discovery's cascade so far; none if that cannot be known."""
        if self._cascade[0] != (key := (discovery, self.model.iteration)):
            try:
                self._cascade = key, list(self.model.trace.cascade(discovery).itertuples())
            except ValueError:
                self._cascade = key, []
        return self._cascade[1]

    def explain(self, iteration: int, index: int) -> Explanation:
        """One particle's move in a step."""
        iteration = self.reach(iteration)
        with Generators().in_use():  # it calls the rule, which may be the user's
            return explain(self._particles[iteration - self.first][index], iteration)

    def _begin(self, changes: Sequence[Event]) -> None:
        self.model, self._generators = private(self._origin)
        self.first, self.changes = self.model.iteration, changes
        self.last = self.first + self.steps
        self.snapshots: list[Snapshot] = []
        self._particles: list[list[Particle]] = []
        self._cascade = None, None
        self._keep()

    def _keep(self) -> None:
        # Shallow copies will do: a step gives a particle new arrays, and leaves the old alone.
        self._particles.append([copy.copy(particle) for particle in self.model.particles])
        for change in self.changes:
            if change.step == self.model.next_step:
                self.model.apply(change)
        self.snapshots.append(display.snapshot(self.model))


def side_by_side(models: Models, steps: int | None, most: int) -> dict[str, Playback]:
    """Make a playback of each model by title, if they can share a picture."""
    named = models if isinstance(models, Mapping) else {None: models}
    checks.whole("the number of models", len(named), 1, most)
    given = list(map(display.checked, named.values()))
    starts = [f"{model.problem!r} at iteration {model.iteration}" for model in given]
    if len(set(starts)) > 1:
        raise ValueError(f"models side by side must share a problem and an iteration; got {starts}")
    titles = [display.title(m) if name is None else str(name) for name, m in named.items()]
    if len(set(titles)) < len(titles):
        raise ValueError(f"models side by side need names that read differently; got {titles}")
    return {name: Playback(model, steps) for name, model in zip(titles, given, strict=True)}


def _detached(model: SwarmModel) -> SwarmModel:
    advice = "call model.step() yourself, and show the model after each"
    if model.problem.reset is not None:
        raise ValueError(
            f"the objective of {model.problem.name!r} keeps state, which stepping a copy of the "
            f"model would change; {advice}"
        )
    try:
        return private(model)
    except Exception as error:
        raise ValueError(
            f"the model cannot be copied ({error}), so stepping it here could change its run; "
            + advice
        ) from error
