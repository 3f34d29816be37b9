"""A model as the plain data that `drawing` draws. Nothing here changes the model."""

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from PIL.Image import Image

from ..agents import SwarmModel
from ..plots.graphs import layout
from .drawing.picture import Picture, Subject, as_png
from .drawing.snapshot import Snapshot
from .landscape import Landscape

MOST_LAID_OUT = 500  # nodes; a larger graph with no "pos" goes on a circle


def png(model: SwarmModel) -> bytes:
    """The picture that a notebook shows."""
    return as_png(draw(picture({title(model): model}), model))


def draw(on: Picture, model: SwarmModel, picked: int | None = None) -> Image:
    return on.draw([snapshot(model)], [curve(model)], picked=picked)


def picture(models: Mapping[Any, SwarmModel], **options: Any) -> Picture:
    """A blank picture for these models, by title. The options are those of `Landscape`."""
    subjects = []
    for name, model in models.items():
        problem = model.problem
        if problem.bits and options.get("coordinates") is not None:
            raise ValueError("coordinates are for real vectors; all of a string's bits are shown")
        landscape = None if problem.bits else Landscape(problem, **options)
        hears_all = model.swarm.rule.hears_all
        subjects.append(
            Subject(
                str(name),
                _places(model),
                model.swarm.adjacency,
                problem.maximize,
                hears_all,
                landscape,
            )
        )
    rules = dict.fromkeys(type(model.swarm.rule).__name__ for model in models.values())
    seeds = dict.fromkeys(str(model.seed) for model in models.values())
    return Picture(subjects, f"{' / '.join(rules)} on {problem.name}, seed {' / '.join(seeds)}")


def title(model: SwarmModel) -> str:
    name, size = model.swarm.drawing[0], model.swarm.size
    return f"{name}, " * bool(name) + f"{size:,} particle" + "s" * (size > 1)


def snapshot(model: SwarmModel) -> Snapshot:
    particles, t, best = model.particles, model.iteration, model.best
    moves = [(p.position, p._last_move) for p in particles]
    return Snapshot(
        iteration=t,
        adjacency=model.adjacency,
        positions=model.positions,
        previous=np.array([move[0] if move and move[-1] == t else x for x, move in moves]),
        values=np.array([p.value for p in particles], dtype=float),
        best_values=np.array([p.best_value for p in particles]),
        improved=np.array([p.best.iteration == t > 0 for p in particles]),
        informants=np.array([-1 if p.guide is None else p.guide.finder for p in particles]),
        leader=best.finder,
        best_position=best.position,
    )


def curve(model: SwarmModel) -> np.ndarray:
    """The best value after each step, with any that was planted since the last."""
    return np.array([*model.datacollector.model_vars["best_value"][:-1], model.best_value])


def _places(model: SwarmModel) -> dict[Hashable, np.ndarray]:
    """From the first graph, so that the nodes stay put when edges change."""
    swarm = model.swarm
    given = swarm.drawing[1]
    if len(given) < swarm.size <= MOST_LAID_OUT:
        return layout(swarm.graph)
    nodes = nx.empty_graph(swarm.nodes)
    nx.set_node_attributes(nodes, given, "pos")
    return layout(nodes)
