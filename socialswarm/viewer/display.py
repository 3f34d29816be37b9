"""A model as the plain data that `drawing` draws. Nothing here changes the model."""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from PIL.Image import Image

from ..agents import Particle, SwarmModel
from ..swarm import Rule, Swarm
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
    """Give the picture that a notebook shows."""
    return as_png(picture(model))


def checked(model: Any) -> SwarmModel:
    """Refuse anything but a model."""
    if not isinstance(model, SwarmModel):
        raise TypeError(f"model must be an ss.SwarmModel(swarm, problem, seed); got {model!r}")
    return model


def draw(on: Picture, model: SwarmModel, picked: int | None = None) -> Image:
    """Draw one model on a picture that `blank` made for it."""
    return on.draw([snapshot(model)], [curve(model)], picked=[picked])


def blank(models: Mapping[Any, SwarmModel], **options: Any) -> Picture:
    """Make an empty picture for models of one problem, by title, with `Landscape`'s options."""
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
                strings="best bits" if _shows_kept_strings(swarm) else "bits",
                landscape=None if problem.bits else Landscape(problem, **options),
            )
        )
    rules = dict.fromkeys(type(model.swarm.rule).__name__ for model in models.values())
    seeds = dict.fromkeys(str(model.seed) for model in models.values())
    return Picture(subjects, f"{' / '.join(rules)} on {problem.name}, seed {' / '.join(seeds)}")


def title(model: SwarmModel) -> str:
    """Give the graph's name and size."""
    name, size = model.swarm.drawing[0], model.swarm.size
    return f"{name}, " * bool(name) + counted(size, "particle")


def snapshot(model: SwarmModel) -> Snapshot:
    """Record a model after its last step."""
    particles, t, best = model.particles, model.iteration, model.best
    kept = _shows_kept_strings(model.swarm)
    return Snapshot(
        iteration=t,
        adjacency=model.adjacency,
        positions=np.array([p.best.position for p in particles]) if kept else model.positions,
        previous=np.array([move.start if (move := _move(p)) else p.position for p in particles]),
        values=np.array([p.value for p in particles], dtype=float),
        best_values=np.array([p.best_value for p in particles]),
        improved=np.array([p.best.iteration == t > 0 for p in particles]),
        silenced=np.isin(range(len(particles)), list(model.silenced)),
        removed=np.array([p.removed for p in particles]),
        pulls=_pulls(model),
        leader=best.finder,
        best_value=model.best_value,
        best_position=best.position,
    )


def curve(model: SwarmModel) -> np.ndarray:
    """Give the best value after each step, with any that was planted since the last."""
    return np.array([*model.datacollector.model_vars["best_value"][:-1], model.best_value])


def _move(particle: Particle) -> Any:
    """Give the record of its move in the last step, if a rule made one."""
    move = particle.last_move
    return move if move and move.iteration == particle.model.iteration else None


def _pulls(model: SwarmModel) -> Pulls:
    t, rows = model.iteration, []
    held = [  # the best cost that each particle is known to have had before this step
        min((best.cost for best in (p.best, *told) if best and best.iteration < t), default=np.inf)
        for p, told in zip(model.particles, model.links.told, strict=True)
    ]
    for p in model.particles:
        chosen = [(p.guide.source, p.guide, 1.0)] if p.guide else []
        for source, best, share in move.voices if (move := _move(p)) else chosen:
            if source != p.index:
                rows.append((source, p.index, share, t - best.iteration, best.cost))
    source, listener, share, age, cost = np.reshape(rows, (-1, 5)).T
    source, listener, age = np.array([source, listener, age], int)
    return Pulls(source, listener, share, age, cost, outdated=np.take(held, source) < cost)


def _shows_kept_strings(swarm: Swarm) -> bool:
    """With no velocity a position is only a try, and a particle's state is its best string."""
    return swarm.rule.binary and not swarm.rule.has_velocity


def _places(swarm: Swarm) -> np.ndarray:
    """From the first graph, so that the nodes stay put when edges change."""
    given = swarm.drawing[1]
    if len(given) < swarm.size <= MOST_LAID_OUT:
        return places(swarm.graph)
    nodes = nx.empty_graph(swarm.nodes)
    nx.set_node_attributes(nodes, given, "pos")
    return places(nodes)


def _imperfect(swarm: Swarm) -> frozenset[tuple[int, int]]:
    """Give the edges to which an attribute gives a delay, failure or noise."""
    graph, edges = swarm.adjacency, set[tuple[int, int]]()
    for name, amounts in zip(swarm.effects, swarm.amounts(graph), strict=True):
        if isinstance(getattr(swarm, name), str):
            edges.update(zip(graph.sources[amounts > 0], graph.targets[amounts > 0], strict=True))
    return frozenset(edges)


def _roles(swarm: Swarm) -> dict[str, list[int]]:
    roles: dict[str, list[int]] = {}
    for label, rule in swarm.assigned.items():
        if rule != swarm.rule:
            roles.setdefault(_short(rule), []).append(swarm.adjacency.index[label])
    return roles


def _short(rule: Rule) -> str:
    """Give a rule's name, with the settings that are not its defaults."""
    fields = dataclasses.fields(rule) if dataclasses.is_dataclass(rule) else ()
    changed = [
        f"{f.name}={v!r}" for f in fields if np.any((v := getattr(rule, f.name)) != f.default)
    ]
    return type(rule).__name__ + f"({', '.join(changed)})" * bool(changed)
