"""What it takes to behave alike on Mesa 3.3 to 3.5, and to undo a step that raised."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import chain
from operator import attrgetter
from typing import Any

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import Cell, CellCollection, Network

from .. import checks
from ..swarm.adjacency import Adjacency

# What a step may change of a plain particle.
_CHANGING = (
    *("position", "velocity", "cost", "best", "heard", "guide"),
    *("last_move", "has_moved", "removed", "memory"),
)
_HAS_CLOCK = tuple(map(int, mesa.__version__.split(".")[:2])) >= (3, 5)


class Seat(Cell):
    """A cell that holds one particle. Its neighborhoods are never cached, since edges change."""

    particle: Any
    edges: dict[int, int]  # by source, the edges that it hears, as places in the adjacency

    @property
    def neighborhood(self) -> CellCollection:
        """The cells that it hears."""
        return self.get_neighborhood()

    def get_neighborhood(self, radius: int = 1, include_center: bool = False) -> CellCollection:
        """Give the cells whose news can reach this one in so many hops."""
        if radius < 1:
            raise ValueError(f"radius must be at least 1; got {radius!r}")
        reached: dict[Cell, None] = {self: None}
        for _ in range(radius):
            reached |= dict.fromkeys([o for cell in reached for o in cell.connections.values()])
        return CellCollection(list(reached)[0 if include_center else 1 :], random=self.random)


class Space(Network):
    """Mesa's network space. A cell is connected to the cells that it hears, in particle order.

    `G` has an edge wherever news passes either way, since Mesa can draw no directed graph.
    """

    def __init__(self, adjacency: Adjacency, random: Any) -> None:
        # Mesa 3.5 would otherwise run a slow layout on NumPy's global random state.
        layout = {"layout": None} if "layout" in inspect.signature(Network).parameters else {}
        super().__init__(nx.empty_graph(adjacency.nodes), random=random, cell_klass=Seat, **layout)
        self.wire(adjacency)

    def wire(self, adjacency: Adjacency) -> None:
        """Replace every connection."""
        checks.fits(f"agents on {adjacency.size:,} edges", 400.0 * adjacency.size)
        self.adjacency, nodes, seats = adjacency, adjacency.nodes, list(self)
        ends = list(zip(adjacency.sources.tolist(), adjacency.targets.tolist(), strict=True))
        self.G.clear_edges()
        self.G.add_edges_from((nodes[j], nodes[i]) for j, i in ends)
        for seat in seats:
            seat.connections, seat.edges = {}, {}
        for e, (j, i) in enumerate(ends):
            seats[i].connections[nodes[j]], seats[i].edges[j] = seats[j], e

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)  # which connects the cells as `G` does
        self.wire(self.adjacency)

    @staticmethod
    def unseat(particle: Any) -> None:
        """Take a particle out of its cell and out of `model.agents`."""
        particle.cell.remove_agent(particle)
        particle.model.deregister_agent(particle)


def release(model: mesa.Model) -> None:
    """Mesa 3.3 counts agents in a global table, which would keep the model alive for good."""
    getattr(mesa.Agent, "_ids", {}).pop(model, None)


def collect(model: Any) -> None:
    """Collect a step's data. Before Mesa 3.5, `batch_run` leaves out what it takes for the last."""
    model.steps = model.iteration
    model.datacollector.collect(model)
    model.steps += not (model.running or _HAS_CLOCK)


def history(model: Any) -> Iterator[Any]:
    """Give the entries of a model's logs, which never change and so can be shared by forks."""
    records = model.datacollector._agent_records.values()
    return chain(records, *model.ledger.recorder.logs(), model.drawn.values())


@contextmanager
def undone_on_error(model: Any) -> Iterator[None]:
    """Go back to how things stood before the step, on any exception."""
    links, ledger = model.links, model.ledger
    owners = (
        model,
        links,
        ledger,
        ledger.recorder,
        *(model.particles if model.swarm.particle else ()),
    )
    before = [(owner, vars(owner).copy()) for owner in owners]
    held = list(map(attrgetter(*_CHANGING), model.particles))  # quicker, where it is enough
    logs = [ledger.found, *ledger.recorder.logs(), *model.datacollector.model_vars.values()]
    lengths = [len(log) for log in logs]
    # Let the step work on copies of whatever it changes in place.
    links.offers, links.told, links.latest = map(copy, (links.offers, links.told, links.latest))
    ledger.counts = ledger.counts.copy()
    for particle in model.particles if model.swarm.particle else ():
        particle.position, particle.velocity = map(np.array, (particle.position, particle.velocity))
    try:
        yield
    except BaseException:
        removed = [particle for particle in model.particles if particle.removed]
        for owner, state in before:
            vars(owner).update(state)
        for particle, values in zip(model.particles, held, strict=True):
            vars(particle).update(zip(_CHANGING, values, strict=True))
        for log, length in zip(logs, lengths, strict=True):
            del log[length:]
        for particle in (particle for particle in removed if not particle.removed):
            number = particle.unique_id
            particle.cell.add_agent(particle)
            model.register_agent(particle)
            particle.unique_id = number
        model.grid.wire(model.adjacency)
        model.steps -= 1
        if _HAS_CLOCK:  # its scheduler has spent the tick, and would never step again
            model.time -= 1
            model._default_schedule.pause()
            model._default_schedule.resume()
        raise
