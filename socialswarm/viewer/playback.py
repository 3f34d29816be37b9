"""A model's coming steps, taken on a fork and kept for viewing."""

import copy
from collections.abc import Hashable
from typing import Any

from PIL.Image import Image

from .. import checks
from ..agents import Particle, SwarmModel
from ..agents.explanation import Explanation, explain
from . import display
from .landscape import private


def picture(
    model: SwarmModel,
    particle: Hashable | None = None,
    *,
    coordinates: tuple[int, int] | None = None,
    contours: bool = True,
) -> Image:
    """The picture that a model shows in a notebook, as a Pillow image: `.save("swarm.png")`.

    Args:
        particle: The label of one to mark.
        coordinates: The two to show. By default, the first two that are not fixed.
        contours: False leaves the landscape blank, and never calls the objective.
    """
    titled = {display.title(checked(model)): model}
    blank = display.picture(titled, coordinates=coordinates, contours=contours)
    return display.draw(blank, model, None if particle is None else model.particle(particle).index)


def checked(model: Any) -> SwarmModel:
    if not isinstance(model, SwarmModel):
        raise TypeError(f"model must be an ss.SwarmModel(swarm, problem, seed); got {model!r}")
    return model


def detached(model: Any) -> SwarmModel:
    """A fork that can be stepped without the model's, or its objective's, noticing."""
    if checked(model).problem.reset is not None:
        raise ValueError(
            f"the objective of {model.problem.name!r} keeps state, which stepping a copy of the "
            "model would change; call model.step() yourself, and show the model after each"
        )
    fork = model.fork()
    fork.problem = private(model.problem)
    return fork


class Playback:
    """Steps a fork as far as it is asked to. No step is taken twice, so going back is exact."""

    def __init__(self, model: SwarmModel, steps: int) -> None:
        self.model = detached(model)
        self.first, self.last = model.iteration, model.iteration + checks.whole("steps", steps)
        n, d = model.positions.shape
        step_size = n * (1500.0 + 80 * d) + 8 * len(model.adjacency.sources)
        checks.fits(f"keeping {steps:,} steps of {n:,} particles", steps * step_size)
        self.snapshots = [display.snapshot(self.model)]
        self._particles = [self._copies()]

    def reach(self, iteration: int) -> int:
        """Step on to this iteration, and give it; or an earlier one, if the run ends there."""
        while self.model.iteration < iteration and self.model.running:
            self.model.step()
            self.snapshots.append(display.snapshot(self.model))
            self._particles.append(self._copies())
        if not self.model.running:
            self.last = self.model.iteration
        return min(iteration, self.last)

    def snapshot(self, iteration: int) -> display.Snapshot:
        return self.snapshots[self.reach(iteration) - self.first]

    def explain(self, iteration: int, index: int) -> Explanation:
        iteration = self.reach(iteration)
        return explain(self._particles[iteration - self.first][index], iteration)

    def _copies(self) -> list[Particle]:
        """Shallow copies will do: a step gives a particle new arrays, and leaves the old alone."""
        return [copy.copy(particle) for particle in self.model.particles]
