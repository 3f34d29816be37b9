"""Interventions as data. Each is defined once, by what it does to a trial of any engine."""

import dataclasses
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .. import checks, draws
from ..problems import Problem
from ..topologies.labels import decode, encode
from .adjacency import Adjacency


class Trial(Protocol):
    """What an engine lets an event do to one trial between two steps. `i` is a particle's place."""

    @property
    def problem(self) -> Problem: ...
    @property
    def seed(self) -> int: ...
    @property
    def adjacency(self) -> Adjacency: ...
    def rewire(self, adjacency: Adjacency) -> None: ...
    def silence(self, i: int) -> None: ...
    def remove(self, i: int) -> None: ...
    def withhold(self, i: int, iteration: int) -> None: ...
    def plant(self, i: int, position: np.ndarray, cost: float) -> None: ...
    def reseed(self, seed: int) -> None: ...


@dataclass(frozen=True)
class Event:
    """An intervention. `at` is the first step that it affects."""

    def __post_init__(self) -> None:
        vars(self)["at"] = checks.whole("at", vars(self)["at"])

    @property
    def step(self) -> int:
        """The first step affected."""
        return vars(self)["at"]

    @property
    def labels(self) -> dict[str, Hashable]:
        """The particles that it names, by field."""
        return {name: value for name, value in vars(self).items() if name in ("label", "u", "v")}

    def apply(self, trial: Trial) -> None:
        """Change a trial that has taken `at - 1` steps."""
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """Give the event as plain data."""
        encoded = {name: encode(label) for name, label in self.labels.items()}
        return {"name": type(self).__name__, **dataclasses.asdict(self), **encoded}


@dataclass(frozen=True)
class Silence(Event):
    """Let nobody hear a particle any more. It still listens and moves.

    Parameters
    ----------
    label : hashable
        The particle's node. News of it that is still under way is lost too.
    at : int
        The first step affected.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.star(5), events=[Silence(0, at=1)])
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 20, seed=1, trace=True).trace
    >>> trace.influence_graph().out_degree(0)
    0
    """

    label: Hashable
    at: int = 1

    def apply(self, trial: Trial) -> None:
        """Silence the particle."""
        trial.silence(trial.adjacency.index[self.label])


@dataclass(frozen=True)
class Remove(Event):
    """Take a particle out: it stops moving, evaluating and being heard.

    What it had found still counts as the swarm's best so far.

    Parameters
    ----------
    label : hashable
        The particle's node.
    at : int
        The first step affected.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(5), events=[Remove(2, at=6)])
    >>> ss.run(swarm, ss.problems.sphere(2), 10).evaluations  # 5 * 11, less 5
    50
    """

    label: Hashable
    at: int = 1

    def apply(self, trial: Trial) -> None:
        """Remove the particle."""
        trial.remove(trial.adjacency.index[self.label])


@dataclass(frozen=True)
class Cut(Event):
    """Cut an edge. A swarm's `rewire` may bring it back.

    Parameters
    ----------
    u, v : hashable
        u no longer informs v. In an undirected graph, v no longer informs u either.
    at : int
        The first step affected.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(5), events=[Cut(0, 1, at=3)])
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 10, trace=True).trace
    >>> trace.graph(2).size(), trace.graph(3).size()
    (5, 4)
    """

    u: Hashable
    v: Hashable
    at: int = 1

    def apply(self, trial: Trial) -> None:
        """Cut the edge, if it is there."""
        trial.rewire(trial.adjacency.with_edge(self.u, self.v, None))

    def check(self, adjacency: Adjacency) -> None:
        """Refuse a graph that lacks the edge."""
        if not adjacency.has_edge(self.u, self.v):
            raise ValueError(f"the graph has no edge ({self.u!r}, {self.v!r})")


@dataclass(frozen=True)
class Connect(Event):
    """Add an edge. A swarm's `rewire` may take it away again.

    Parameters
    ----------
    u, v : hashable
        u now informs v. In an undirected graph, v informs u too.
    at : int
        The first step affected.
    weight : float
        The edge's weight.
    attributes : dict, optional
        Other numbers for the edge, such as a delay that the swarm reads by name.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(6), events=[Connect(0, 3, at=3)])
    >>> ss.run(swarm, ss.problems.sphere(2), 10, trace=True).trace.graph(3).has_edge(3, 0)
    True
    """

    u: Hashable
    v: Hashable
    at: int = 1
    weight: float = 1.0
    attributes: Any = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.u == self.v:
            raise ValueError(f"include_self alone decides whether {self.u!r} hears itself")
        numbers = ((str(k), checks.number(k, v)) for k, v in dict(self.attributes or {}).items())
        vars(self).update(weight=checks.positive("weight", self.weight), attributes=(*numbers,))

    def apply(self, trial: Trial) -> None:
        """Add the edge, in place of any that is there."""
        data = {**dict(self.attributes), "weight": self.weight}
        trial.rewire(trial.adjacency.with_edge(self.u, self.v, tuple(data.items())))

    def check(self, adjacency: Adjacency) -> None:
        """Refuse a graph that has the edge."""
        if adjacency.has_edge(self.u, self.v):
            raise ValueError(f"the graph already has the edge ({self.u!r}, {self.v!r})")


@dataclass(frozen=True)
class Withhold(Event):
    """Keep one discovery from the neighbors, who go on hearing the finder's best before it.

    The finder still uses it, and tells of its next one.

    Parameters
    ----------
    label : hashable
        The finder's node.
    iteration : int
        The step of the discovery; 0 for the start. In a trial where the particle finds nothing in
        that step, or has done better by step `at`, there is nothing to withhold.
    at : int, optional
        The first step affected. By default nobody ever hears the discovery.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.gbest(3), events=[Withhold(2, iteration=0)])
    >>> model = ss.SwarmModel(swarm, ss.problems.sphere(2), seed=1)
    >>> model.step()
    >>> [best.source for best in model.particle(0).heard]
    [1, 0]
    """

    label: Hashable
    iteration: int
    at: int | None = None

    def __post_init__(self) -> None:
        vars(self)["iteration"] = checks.whole("iteration", self.iteration, 0)
        vars(self)["at"] = max(1, self.iteration) if self.at is None else self.at
        super().__post_init__()

    def apply(self, trial: Trial) -> None:
        """Make the discovery a secret."""
        trial.withhold(trial.adjacency.index[self.label], self.iteration)


@dataclass(frozen=True)
class Plant(Event):
    """Hand a particle a position, which becomes its personal best if it is better.

    The particle stays where it is, and the evaluation is not charged to the run.

    Parameters
    ----------
    label : hashable
        The particle's node.
    position : sequence of float
        The position.
    at : int
        The first step affected.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm = ss.Swarm(ss.topologies.ring(5), events=[Plant(0, [0, 0], at=4)])
    >>> ss.run(swarm, ss.problems.sphere(2), 10).best_value
    0.0
    """

    label: Hashable
    position: Any
    at: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["position"] = tuple(np.ravel(np.asarray(self.position, float)).tolist())

    def apply(self, trial: Trial) -> None:
        """Evaluate the position, and offer it to the particle."""
        i, point = trial.adjacency.index[self.label], trial.problem.point("position", self.position)
        trial.plant(i, point, trial.problem.cost(point, draws.key(trial.seed, "plant", self.at, i)))


@dataclass(frozen=True)
class Reseed(Event):
    """Draw all later random numbers from another seed: a new future for the same past.

    Parameters
    ----------
    seed : int
        The new seed.
    at : int
        The first step affected.

    Examples
    --------
    >>> import socialswarm as ss
    >>> swarm, sphere = ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2)
    >>> other = swarm.replace(events=[Reseed(7, at=21)])
    >>> a, b = (ss.run(s, sphere, 100, seed=1).curve for s in (swarm, other))
    >>> bool(a[20] == b[20]), bool(a[100] == b[100])
    (True, False)
    """

    seed: int
    at: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["seed"] = checks.whole("seed", self.seed, 0, 2**64 - 1)

    def apply(self, trial: Trial) -> None:
        """Change the seed."""
        trial.reseed(self.seed)


EVENTS = {kind.__name__: kind for kind in (Silence, Remove, Cut, Connect, Withhold, Plant, Reseed)}


def event_of(settings: dict[str, Any]) -> Event:
    """Give the event that has these settings."""
    fields: Any = {k: decode(v) if k in ("label", "u", "v") else v for k, v in settings.items()}
    return EVENTS[fields.pop("name")](**fields)
