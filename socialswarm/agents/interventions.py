"""What-ifs: changes to a running model, most often a fork. They take effect from the next step."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, cast

from .. import checks, draws
from ..swarm.adjacency import Adjacency

if TYPE_CHECKING:
    from .model import SwarmModel


class Interventions:
    """The methods of `SwarmModel` that interfere. Only `reseed` shifts any random number."""

    @property
    def _model(self) -> SwarmModel:
        return cast("SwarmModel", self)

    def add_edge(self, u: Hashable, v: Hashable, weight: float = 1.0) -> None:
        """Let u inform v and, in an undirected graph, v inform u."""
        model = self._model
        graph = model.adjacency.graph()
        if model.particle(u) is model.particle(v):
            raise ValueError(f"include_self alone decides whether {u!r} hears itself")
        if graph.has_edge(u, v):
            raise ValueError(f"the graph already has the edge ({u!r}, {v!r})")
        graph.add_edge(u, v, weight=checks.positive("weight", weight))
        model._wire(Adjacency.of(graph, model.swarm.nodes), model.iteration + 1)

    def remove_edge(self, u: Hashable, v: Hashable) -> None:
        """Cut the edge from u to v and, in an undirected graph, back."""
        model = self._model
        graph = model.adjacency.graph()
        if not graph.has_edge(u, v):
            raise ValueError(f"the graph has no edge ({u!r}, {v!r})")
        graph.remove_edge(u, v)
        model._wire(Adjacency.of(graph, model.swarm.nodes), model.iteration + 1)

    def silence(self, label: Hashable) -> None:
        """Let nobody hear this particle any more. It still listens and moves."""
        model = self._model
        particle = model.particle(label)
        if not particle.silent:
            particle.silent = True
            model.recorder.silenced += ((particle.index, model.iteration + 1),)

    def withhold(
        self,
        discovery: int | None = None,
        *,
        particle: Hashable = None,
        iteration: int | None = None,
    ) -> None:
        """Keep one discovery from the neighbors, who go on hearing the finder's best before it.

        Name it by its id in `trace`, or by `particle` and `iteration`, which may lie ahead: in
        sequential order a discovery is heard within the step that made it. The finder still
        uses it, and tells of its next one.
        """
        model = self._model
        if discovery is not None and particle is None and iteration is None:
            events = model.trace.events
            discovery = checks.whole("discovery", discovery, 0, len(events.value) - 1)
            finder = model.particles[events.particle[discovery]]
            iteration = int(events.iteration[discovery])
            if events.value[discovery] != finder.best_value:
                raise ValueError(
                    f"discovery {discovery} is no longer the best of {finder.label!r}. "
                    f"Fork the model at the discovery, in iteration {iteration}, or before"
                )
        elif discovery is None and particle is not None:
            finder, iteration = model.particle(particle), checks.whole("iteration", iteration, 0)
        else:
            raise TypeError("withhold takes a discovery's id, or both particle= and iteration=")
        if iteration <= model.iteration and iteration != finder.best.iteration:
            raise ValueError(
                f"{finder.label!r} holds no best from iteration {iteration}: its best is from "
                f"iteration {finder.best.iteration}. Fork the model at the discovery, or before"
            )
        if iteration not in finder.withheld:
            finder.withheld |= {iteration}
            if iteration <= model.iteration:
                finder._offer = finder._earlier_offer
            model.recorder.withheld += ((finder.index, iteration, model.iteration + 1),)

    def plant(self, label: Hashable, position: Any) -> None:
        """Give a particle a better personal best. Its evaluation is not charged to the run."""
        model, particle = self._model, self._model.particle(label)
        point = model.problem.point("position", position)
        if model.iteration in particle.withheld:
            raise ValueError(
                f"what {label!r} finds in iteration {model.iteration} is withheld, and would hide "
                "the planted position too; plant it before withholding, or after the next step"
            )
        cost = model.problem.cost(
            point, draws.key(model.seed, "plant", model.iteration, particle.index)
        )
        if not cost < particle.best.cost:
            raise ValueError(
                f"a planted position must beat the best of {label!r}, {particle.best_value:g}; "
                f"its value is {model.problem.sign * cost:g}"
            )
        particle.remember(point, cost)
        model.recorder.plant(particle.index, cost)

    def reseed(self, seed: int) -> None:
        """Draw all later random numbers from another seed: a new future for the same past."""
        model = self._model
        model.seed, model._draws = checks.whole("seed", seed, 0, 2**64 - 1), {}
        model.recorder.reseeded += ((model.seed, model.iteration + 1),)
