"""What it takes to behave alike on Mesa 3.3 and 3.5."""

import inspect
from typing import Any

import mesa
import networkx as nx
from mesa.discrete_space import Cell, Network

from ..swarm.adjacency import Adjacency


class Seat(Cell):
    """A cell that holds one particle for good."""

    particle: Any


class Space(Network):
    """Mesa's network space. A cell is connected to the cells that it hears, in particle order."""

    def __init__(self, adjacency: Adjacency, random: Any) -> None:
        graph = nx.DiGraph()
        graph.add_nodes_from(adjacency.nodes)
        # Mesa 3.5 would otherwise run a slow layout on NumPy's global random state.
        layout = {"layout": None} if "layout" in inspect.signature(Network).parameters else {}
        super().__init__(graph, random=random, cell_klass=Seat, **layout)
        self.wire(adjacency)

    def wire(self, adjacency: Adjacency) -> None:
        """Replace every connection."""
        self.G.clear_edges()
        for cell in self:
            for other in list(cell.connections.values())[:1]:
                cell.disconnect(other)  # also drops Mesa's cached neighborhoods
            cell.connections.clear()
        nodes = adjacency.nodes
        edges = zip(
            adjacency.targets.tolist(), adjacency.sources.tolist(), adjacency.weights, strict=True
        )
        for i, j, weight in edges:
            self.G.add_edge(nodes[i], nodes[j], weight=weight)
            self[nodes[i]].connect(self[nodes[j]], nodes[j])


def release(model: mesa.Model) -> None:
    """Mesa 3.3 counts agents in a global table, which would keep the model alive for good."""
    getattr(mesa.Agent, "_ids", {}).pop(model, None)


def rewind(model: Any) -> None:
    """Take back the tick of a step that raised. Mesa 3.5 would never step again."""
    model.steps -= 1
    if schedule := getattr(model, "_default_schedule", None):
        model.time -= 1
        schedule.pause()
        schedule.resume()
