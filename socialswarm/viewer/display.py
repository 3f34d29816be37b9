"""A model as the plain data that `drawing` draws. Nothing here changes the model."""

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from PIL.Image import Image

from ..agents import Particle, SwarmModel
from ..swarm import Swarm
from .drawing.picture import Picture, as_png
from .drawing.placement import MOST_LAID_OUT, places
from .drawing.snapshot import Pulls, Snapshot, Subject
from .drawing.style import counted
from .landscape import Landscape


def picture(
    model: SwarmModel,
    particle: Hashable | None = None,
    *,
    coordinates: tuple[int, int] | None = None,
    contours: bool = True,
) -> Image:
    """Draw a model's network, its search space and its best value so far.

    This is the picture that a model shows in a notebook.

    Parameters
    ----------
    model : SwarmModel
        The model to draw, at its present step.
    particle : label, optional
        A particle to mark and name, with those that it heard.
    coordinates : (int, int), optional
        The two coordinates to show. By default, the first two that are not fixed.
    contours : bool
        False leaves the landscape blank, and never calls the objective.

    Returns
    -------
    PIL.Image.Image
        Write it to a file with ``.save("swarm.png")``.

    Examples
    --------
    >>> import socialswarm as ss
    >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
    >>> ss.viewer.picture(model, particle=3).size
    (1000, 420)
    """
    sheet = blank({title(checked(model)): model}, coordinates=coordinates, contours=contours)
    return draw(sheet, model, None if particle is None else model.particle(particle).index)


def png(model: SwarmModel) -> bytes:
    """The picture that a notebook shows."""
    return as_png(picture(model))


def checked(model: Any) -> SwarmModel:
    if not isinstance(model, SwarmModel):
        raise TypeError(f"model must be an ss.SwarmModel(swarm, problem, seed); got {model!r}")
    return model


def draw(on: Picture, model: SwarmModel, picked: int | None = None) -> Image:
    return on.draw([snapshot(model)], [curve(model)], picked=[picked])


def blank(models: Mapping[Any, SwarmModel], **options: Any) -> Picture:
    """An empty picture for models of one problem, by title. Options are those of `Landscape`."""
    subjects = []
    for name, model in models.items():
        swarm, problem = model.swarm, model.problem
        if problem.bits and options.get("coordinates") is not None:
            raise ValueError("coordinates are for real vectors; all of a string's bits are shown")
        subjects.append(
            Subject(
                title=str(name),
                places=_places(swarm),
                adjacency=swarm.adjacency,
                rewired=swarm.rewire is not None,
                imperfect=_imperfect(swarm),
                roles=_roles(swarm),
                maximize=problem.maximize,
                landscape=None if problem.bits else Landscape(problem, **options),
            )
        )
    rules = dict.fromkeys(type(model.swarm.rule).__name__ for model in models.values())
    seeds = dict.fromkeys(str(model.seed) for model in models.values())
    return Picture(subjects, f"{' / '.join(rules)} on {problem.name}, seed {' / '.join(seeds)}")


def title(model: SwarmModel) -> str:
    name, size = model.swarm.drawing[0], model.swarm.size
    return f"{name}, " * bool(name) + counted(size, "particle")


def snapshot(model: SwarmModel) -> Snapshot:
    particles, t, best = model.particles, model.iteration, model.best
    moves = [(p.position, p.last_move) for p in particles]
    return Snapshot(
        iteration=t,
        adjacency=model.adjacency,
        positions=model.positions,
        previous=np.array([move.start if move and move.iteration == t else x for x, move in moves]),
        values=np.array([p.value for p in particles], dtype=float),
        best_values=np.array([p.best_value for p in particles]),
        improved=np.array([p.best.iteration == t > 0 for p in particles]),
        silenced=np.array([p.index in model.silenced for p in particles]),
        removed=np.zeros(len(particles), bool),
        pulls=_pulls(particles, t),
        leader=best.finder,
        best_position=best.position,
    )


def curve(model: SwarmModel) -> np.ndarray:
    """The best value after each step, with any that was planted since the last."""
    return np.array([*model.datacollector.model_vars["best_value"][:-1], model.best_value])


def _pulls(particles: list[Particle], t: int) -> Pulls:
    rows = [
        (best.finder, p.index, 1, t - best.iteration, 0)
        for p in particles
        if (best := p.guide) is not None and best.finder != p.index
    ]
    source, listener, share, age, outdated = np.reshape(rows, (-1, 5)).T
    return Pulls(source.astype(int), listener.astype(int), share, age.astype(int), outdated > 0)


def _places(swarm: Swarm) -> np.ndarray:
    """From the first graph, so that the nodes stay put when edges change."""
    given = swarm.drawing[1]
    if len(given) < swarm.size <= MOST_LAID_OUT:
        return places(swarm.graph)
    nodes = nx.empty_graph(swarm.nodes)
    nx.set_node_attributes(nodes, given, "pos")
    return places(nodes)


def _imperfect(swarm: Swarm) -> frozenset[tuple[int, int]]:
    return frozenset()


def _roles(swarm: Swarm) -> dict[str, list[int]]:
    return {}
