"""A swarm: a graph of particles, and every choice about how they move and listen."""

import copy
import warnings
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import networkx as nx

from .. import checks
from ..problems import Problem
from .adjacency import Adjacency, places
from .boundaries import BOUNDARIES
from .rewiring import AdaptiveRandom, Rewire, Schedule
from .rules import Constriction, Rule

ORDERS = ("synchronous", "sequential", "shuffled")
INITIAL_VELOCITIES = ("half-difference", "uniform", "zero")
SETTINGS = (
    "rule",
    "include_self",
    "order",
    "initial_velocity",
    "vmax",
    "boundary",
    "link_failure",
    "rewire",
    "particle",
)


class Swarm:
    """One particle on each node of a graph. An edge u → v means that u informs v.

    Args:
        graph: Any networkx graph. It is read now; later changes to it do not reach the swarm.
        rule: How particles move.
        include_self: Whether a particle is among its own neighbors.
        order: "synchronous", "sequential" or "shuffled".
        initial_velocity: "half-difference" (half the way to a second random point), "uniform"
            (within half the initial range's width either way) or "zero".
        vmax: A limit on speed along each coordinate: a number, or "range" for half the width of
            the problem's initial range.
        boundary: At a problem's bounds, "clip", "reflect", "wrap" or "skip" (fly on unevaluated).
        link_failure: The chance that a link is down, both ways, in any one step.
        rewire: A `Schedule`, `AdaptiveRandom()`, or a function of a `Situation` that gives the
            graph for the coming step.
        particle: A subclass of `Particle`. Such a swarm runs as agents only.

    >>> Swarm(nx.cycle_graph(5), order="shuffled")
    <Swarm: 5 particles, 5 edges, Constriction(chi=0.729844, phi=2.05), order='shuffled'>
    """

    adjacency: Adjacency
    drawing: tuple[str, dict[Hashable, Any]]  # the graph's name, and any "pos" of its nodes
    rule: Rule
    include_self: bool
    order: str
    initial_velocity: str
    vmax: float | str | None
    boundary: str
    link_failure: float
    rewire: Rewire | None
    particle: type | None

    def __init__(
        self,
        graph: nx.Graph,
        rule: Rule = Constriction(),  # noqa: B008 (frozen)
        *,
        include_self: bool = True,
        order: str = "synchronous",
        initial_velocity: str = "half-difference",
        vmax: float | str | None = None,
        boundary: str = "clip",
        link_failure: float = 0.0,
        rewire: Rewire | None = None,
        particle: type | None = None,
    ) -> None:
        given = locals()
        self._read(graph)
        self._set({name: given[name] for name in SETTINGS})

    def replace(self, **settings: Any) -> "Swarm":
        """A copy with some settings, or the graph, changed."""
        other = copy.copy(self)
        if "graph" in settings:
            other._read(settings.pop("graph"))
        other._set({checks.choice("a swarm setting", k, SETTINGS): v for k, v in settings.items()})
        return other

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels of the particles, in their order."""
        return self.adjacency.nodes

    @property
    def size(self) -> int:
        return len(self.nodes)

    @cached_property
    def graph(self) -> nx.Graph:
        """The graph as the swarm reads it, frozen, with its name and any "pos" of its nodes."""
        graph = self.adjacency.graph()
        graph.name, positions = self.drawing
        nx.set_node_attributes(graph, positions, "pos")
        return nx.freeze(graph)

    @cached_property
    def kind(self) -> Hashable:
        """Equal for swarms that can share a batch: they differ in their edges at most."""
        settings = (getattr(self, name) for name in SETTINGS)
        return (self.size, self.everyone_hears_the_best, *settings)

    @property
    def everyone_hears_the_best(self) -> bool:
        """Whether informants can be found in O(n), without looking at the edges."""
        changing = self.link_failure or self.rewire is not None
        return self.adjacency.complete and not (changing or self.rule.hears_all)

    @property
    def weighted(self) -> bool:
        """Whether the rule reads the weights of the edges."""
        return self.rule.hears_all and self.rule.weighting == "edge"

    def check(self, problem: Problem) -> None:
        """Refuse a problem that this swarm cannot search."""
        if self.rule.binary != (problem.bits is not None):
            moves, needs = ("bits", "real vectors")[:: 1 if self.rule.binary else -1]
            raise ValueError(
                f"{type(self.rule).__name__} moves {moves}, but problem {problem.name!r} is of "
                f"{needs}; use rule=ss.{'Constriction' if self.rule.binary else 'Binary'}()"
            )
        if self.boundary != "clip" and problem.bounds is None:
            warnings.warn(
                f"boundary={self.boundary!r} has no effect on {problem.name!r}, which has no "
                "bounds; problem.replace(bounds=problem.init_range) gives it some",
                stacklevel=3,
            )

    def settings(self) -> dict[str, Any]:
        """Every setting but the graph, as plain data. Code of the user's appears by name."""
        rewire: Any = self.rewire
        if isinstance(rewire, AdaptiveRandom):
            rewire = {"name": "AdaptiveRandom", "k": rewire.k}
        elif isinstance(rewire, Schedule):
            rewire = {"name": "Schedule", "iterations": list(rewire.adjacencies)}
        elif rewire is not None:
            rewire = {"name": getattr(rewire, "__name__", type(rewire).__name__)}
        return {name: getattr(self, name) for name in SETTINGS} | {
            "rule": self.rule.settings(),
            "rewire": rewire,
            "particle": self.particle and self.particle.__name__,
        }

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Swarm does not change; use swarm.replace({name}=...)")

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("graph", "kind")}

    def __repr__(self) -> str:
        edges = len(self.adjacency.sources) // (1 if self.adjacency.directed else 2)
        defaults = Swarm.__init__.__kwdefaults__ or {}
        changed = [f"{k}={v!r}" for k in defaults if (v := getattr(self, k)) != defaults[k]]
        parts = [f"{self.size} particles", f"{edges} edges", repr(self.rule), *changed]
        return f"<Swarm: {', '.join(parts)}>"

    def _read(self, graph: nx.Graph) -> None:
        vars(self)["adjacency"] = Adjacency.of(graph)
        vars(self)["drawing"] = str(graph.name), places(graph)

    def _set(self, settings: dict[str, Any]) -> None:
        own = vars(self)
        own.update(settings)
        own["include_self"] = checks.flag("include_self", self.include_self)
        own["link_failure"] = checks.number("link_failure", self.link_failure, 0, 1)
        checks.choice("order", self.order, ORDERS)
        checks.choice("initial_velocity", self.initial_velocity, INITIAL_VELOCITIES)
        checks.choice("boundary", self.boundary, BOUNDARIES)
        if not (self.vmax is None or (isinstance(self.vmax, str) and self.vmax == "range")):
            own["vmax"] = checks.positive('vmax, unless None or "range",', self.vmax)
        if not (self.rewire is None or callable(self.rewire)):
            raise TypeError(
                "rewire must be an ss.Schedule, ss.AdaptiveRandom() or a function; "
                f"got {self.rewire!r}"
            )
        if not (self.particle is None or hasattr(self.particle, "listen")):
            raise TypeError(f"particle must be a subclass of ss.Particle; got {self.particle!r}")
        self._check_rule()
        scheduled = self.rewire.adjacencies if isinstance(self.rewire, Schedule) else {}
        for t, adjacency in scheduled.items():
            if adjacency.nodes != self.nodes:
                raise ValueError(f"the graph scheduled at {t} must have the swarm's nodes")
        if self.weighted:
            for adjacency in (self.adjacency, *scheduled.values()):
                adjacency.check_weights()

    def _check_rule(self) -> None:
        rule, name = self.rule, type(self.rule).__name__
        if not isinstance(rule, Rule):
            raise TypeError(f"rule must be a Rule, such as ss.Constriction(); got {rule!r}")
        if "__dataclass_fields__" not in vars(type(rule)):
            raise TypeError(f"put @dataclass(frozen=True) on {name}, so its settings are saved")
        for setting, value in rule.settings().items():
            if not isinstance(value, float | int | str | None):
                raise TypeError(f"{name}.{setting} must be a number, text or None; got {value!r}")
        checks.whole(f"{name}.draws", rule.draws, 0, 4)
        checks.choice("weights", rule.weighting, ("equal", "edge", "fitness"))
        if rule.binary and (self.vmax is not None or self.boundary != "clip"):
            raise ValueError(f"bits have no boundary, and their vmax is the rule's: {name}(vmax=)")
        if not rule.has_velocity and (self.vmax is not None or self.initial_velocity == "uniform"):
            raise ValueError(f"{name} has no velocity, so it takes no vmax or initial_velocity")
