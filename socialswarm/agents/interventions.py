"""What-ifs: changes to a running model, most often a fork. Each is an event, applied now."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..problems import Problem
from ..swarm.adjacency import Adjacency
from ..swarm.events import Connect, Cut, Event, Plant, Reseed, Silence, Withhold


class Interventions:
    """The methods of `SwarmModel` that interfere. They take effect from the next step."""

    def apply(self: Any, event: Event) -> None:
        """Apply an event now.

        Parameters
        ----------
        event : Silence, Cut or another event
            Its `at` must be the next step, as in `ss.Silence(3, at=model.iteration + 1)`.
        """
        if not isinstance(event, Event):
            raise TypeError(f"event must be one such as ss.Silence(label, at); got {event!r}")
        if event.step != self.next_step:
            raise ValueError(
                f"the model's next step is {self.next_step}; got {event}. For a later step, give "
                "the event to the swarm as events=[...]"
            )
        for label in event.labels.values():
            self.particle(label)
        event.apply(AgentTrial(self))

    def add_edge(
        self: Any, u: Hashable, v: Hashable, weight: float = 1.0, **attributes: Any
    ) -> None:
        """Let u inform v and, in an undirected graph, v inform u. See `Connect`.

        Parameters
        ----------
        u, v : hashable
            The nodes at its ends.
        weight : float
            The edge's weight.
        **attributes
            Its other attributes, such as a delay.
        """
        self._change_edge(Connect(u, v, self.next_step, weight, attributes))

    def remove_edge(self: Any, u: Hashable, v: Hashable) -> None:
        """Cut the edge from u to v and, in an undirected graph, back. See `Cut`.

        Parameters
        ----------
        u, v : hashable
            The nodes at its ends.
        """
        self._change_edge(Cut(u, v, self.next_step))

    def silence(self: Any, label: Hashable) -> None:
        """Let nobody hear this particle any more. See `Silence`.

        Parameters
        ----------
        label : hashable
            The particle's node.
        """
        self.apply(Silence(label, self.next_step))

    def withhold(
        self: Any,
        discovery: int | None = None,
        *,
        particle: Hashable = None,
        iteration: int | None = None,
    ) -> None:
        """Keep one discovery from the neighbors. See `Withhold`.

        Parameters
        ----------
        discovery : int, optional
            Its id in `trace`. It must still be its finder's best.
        particle : hashable, optional
            In place of an id, the finder's node.
        iteration : int, optional
            With `particle`, when it is found. That may lie ahead, which you need in sequential
            order, where a discovery is heard within the step that made it.
        """
        if discovery is not None and particle is None and iteration is None:
            events = self.trace.events
            discovery = checks.whole("discovery", discovery, 0, len(events.value) - 1)
            finder = self.particles[events.particle[discovery]]
            iteration = int(events.iteration[discovery])
            if events.value[discovery] != finder.best_value:
                raise ValueError(
                    f"discovery {discovery} is no longer the best of {finder.label!r}. "
                    f"Fork the model at the discovery, in iteration {iteration}, or before"
                )
        elif discovery is None and particle is not None:
            finder, iteration = self.particle(particle), checks.whole("iteration", iteration, 0)
        else:
            raise TypeError("withhold takes a discovery's id, or both particle= and iteration=")
        if iteration <= self.iteration and iteration != finder.best.iteration:
            raise ValueError(
                f"{finder.label!r} holds no best from iteration {iteration}: its best is from "
                f"iteration {finder.best.iteration}. Fork the model at the discovery, or before"
            )
        self.apply(Withhold(finder.label, iteration, self.next_step))

    def plant(self: Any, label: Hashable, position: Any) -> None:
        """Give a particle a better personal best. See `Plant`.

        Parameters
        ----------
        label : hashable
            The particle's node.
        position : array_like
            The new personal best, which must beat the old one.
        """
        particle, point = self.particle(label), self.problem.point("position", position)
        if (particle.index, self.iteration) in self.links.withheld:
            raise ValueError(
                f"what {label!r} finds in iteration {self.iteration} is withheld, and would hide "
                "the planted position too; plant it before withholding, or after the next step"
            )
        before = particle.best
        self.apply(Plant(label, point, self.next_step))
        if particle.best is before:
            why = "it is removed" if particle.removed else f"its best is {particle.best_value:g}"
            raise ValueError(f"a planted position must beat the best of {label!r}, but {why}")

    def reseed(self: Any, seed: int) -> None:
        """Draw all later random numbers from another seed. See `Reseed`.

        Parameters
        ----------
        seed : int
            The new seed.
        """
        self.apply(Reseed(seed, self.next_step))

    def _change_edge(self: Any, event: Connect | Cut) -> None:
        self.particle(event.u), self.particle(event.v)
        event.check(self.adjacency)
        self.apply(event)


@dataclass
class AgentTrial:
    """A model, as the events see it between two steps."""

    model: Any

    @property
    def problem(self) -> Problem:
        return self.model.problem

    @property
    def seed(self) -> int:
        return self.model.seed

    @property
    def adjacency(self) -> Adjacency:
        return self.model.adjacency

    def rewire(self, adjacency: Adjacency) -> None:
        model = self.model
        if adjacency is not model.adjacency:
            model.swarm.check_graph(adjacency, model.swarm.longest_delay)
            model.adjacency = adjacency
            model.grid.wire(adjacency)
            model.ledger.recorder.rewire(model.next_step, adjacency)

    def silence(self, i: int) -> None:
        if i not in self.model.links.unheard:
            self.model.links.mute(i)
            self._note("silenced", i)

    def remove(self, i: int) -> None:
        if not (particle := self.model.particles[i]).removed:
            particle.removed, particle.cost, particle.heard, particle.guide = True, None, [], None
            self.model.links.mute(i)
            self.model.grid.unseat(particle)
            self._note("removed", i)

    def withhold(self, i: int, iteration: int) -> None:
        if (i, iteration) not in self.model.links.withheld:
            self.model.links.withhold(self.model.particles[i].best, iteration)
            self._note("withheld", i, iteration)

    def plant(self, i: int, position: np.ndarray, cost: float) -> None:
        model, particle = self.model, self.model.particles[i]
        if cost < particle.best.cost and not particle.removed:
            model.ledger.planting = True
            try:
                particle.remember(position, cost)
            finally:
                model.ledger.planting = False
            model.ledger.consider(particle.best)
            model.ledger.plants += ((i, cost),)

    def reseed(self, seed: int) -> None:
        self.model.seed, self.model.drawn = seed, {}
        self._note("reseeded", seed)

    def _note(self, kind: str, *entry: int) -> None:
        self.model.ledger.recorder.note(kind, (*entry, self.model.next_step))
