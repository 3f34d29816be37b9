"""A swarm: a graph of particles, and every choice about how they move and listen."""

import copy
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from .. import checks
from ..problems import Problem
from ..topologies.labels import decode, encode
from . import validation
from .adjacency import Adjacency, places, read
from .events import Event, Plant, Withhold, event_of
from .links import EFFECTS, Effect
from .rewiring import AdaptiveRandom, Rewire, Schedule
from .rules import RULES, Constriction, Rule, VectorRule

Roles: TypeAlias = Mapping[Hashable, Rule] | Callable[[nx.Graph], Mapping[Hashable, Rule]] | None


class Swarm:
    """One particle on each node of a graph, with the settings by which they listen and move.

    A swarm does not change: `replace` gives another.

    Parameters
    ----------
    graph : networkx graph or Schedule
        An edge u → v means that u informs v. The graph is read now, so later changes to it do not
        reach the swarm.
    rule : Rule
        How particles move.
    include_self : bool
        Whether a particle is among its own neighbors.
    order : {"synchronous", "sequential", "shuffled"}
        Whether all particles listen before any moves, or they take turns.
    initial_velocity : {"half-difference", "uniform", "bounds", "zero"}
        Half the way to a second random point of the initial range; within half that range's width
        either way; the whole way to a random point within the bounds; or none.
    vmax : float or str, optional
        A limit on speed along each coordinate. "20%" is that share of the initial range's width,
        and "range" is half of it.
    boundary : {"reflect", "clip", "rebound", "wrap", "skip"}
        What happens at a problem's bounds. With "skip" a particle flies on unevaluated.
    delay : int or str
        A listener hears the best that its source held so many steps earlier. Like the next two,
        it is a number for all edges or the name of an edge attribute.
    link_failure : float or str
        The chance that a link is down, both ways, in any one step.
    noise : float or str
        Blurs the position heard: by a normal draw whose deviation is this share of the initial
        range or, on bits, by flipping each with this chance. The value told stays true.
    attention : int or str, optional
        How many of the neighbors that it could hear a particle hears, drawn anew in each step. A
        number, or the name of a node attribute.
    roles : dict or callable, optional
        Other rules for some particles, by label. Or a function from the graph to such a dict.
    events : list, optional
        Interventions, such as `Silence`, `Cut` and `Remove`.
    rewire : Schedule, AdaptiveRandom or callable, optional
        Sets the graph before each step. A function gets a `Situation`.
    particle : type, optional
        A subclass of `Particle`. Such a swarm runs as agents only.
    model : type, optional
        A subclass of `SwarmModel`, for `run`, `Study` and replays. It too runs as agents only.

    Examples
    --------
    >>> swarm = Swarm(nx.cycle_graph(5), delay=2)
    >>> swarm.replace(order="shuffled")
    <Swarm: 5 particles, 5 edges, Constriction(chi=0.729844, phi=2.05), order='shuffled', delay=2>
    >>> Swarm.from_settings(swarm.graph, swarm.settings()).delay
    2
    """

    adjacency: Adjacency
    drawing: tuple[str, dict[Hashable, Any]]  # the graph's name, and any "pos" of its nodes
    assigned: dict[Hashable, Rule]  # `roles`, on this graph
    longest_delay: int
    rule: Rule
    include_self: bool
    order: str
    initial_velocity: str
    vmax: float | str | None
    boundary: str
    delay: int | str
    link_failure: float | str
    noise: float | str
    attention: int | str | None
    roles: Roles
    events: tuple[Event, ...]
    rewire: Rewire | None
    particle: type | None
    model: type | None

    def __init__(
        self,
        graph: nx.Graph | Schedule,
        rule: Rule = Constriction(),  # noqa: B008 (frozen)
        *,
        include_self: bool = True,
        order: str = "synchronous",
        initial_velocity: str = "half-difference",
        vmax: float | str | None = None,
        boundary: str = "reflect",
        delay: int | str = 0,
        link_failure: float | str = 0.0,
        noise: float | str = 0.0,
        attention: int | str | None = None,
        roles: Roles = None,
        events: Iterable[Event] = (),
        rewire: Rewire | None = None,
        particle: type | None = None,
        model: type | None = None,
    ) -> None:
        given = locals()
        self._set({name: given[name] for name in ("graph", *SETTINGS)})

    def replace(self, **settings: Any) -> "Swarm":
        """Give a copy with some settings, or the graph, changed.

        Parameters
        ----------
        **settings
            New values, by the names that the constructor takes.

        Returns
        -------
        Swarm
        """
        for name in settings:
            checks.choice("a swarm setting", name, ("graph", *SETTINGS))
        scheduled = isinstance(self.rewire, Schedule) and 1 in self.rewire.adjacencies
        drawn = isinstance(self.rewire, AdaptiveRandom) and not self.adjacency.size
        graph = settings.get("graph") if "rewire" not in settings else None
        if (scheduled or drawn) and isinstance(graph, nx.Graph) and graph.size():
            raise ValueError(
                f"{self.rewire} would take the new graph's place; pass rewire=None too"
            )
        other = copy.copy(self)
        other._set(settings)
        return other

    @cached_property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels of the particles, in their order."""
        return self.adjacency.nodes

    @cached_property
    def size(self) -> int:
        """The number of particles."""
        return len(self.nodes)

    @cached_property
    def graph(self) -> nx.Graph:
        """The graph as the swarm reads it, frozen, with its name and attributes."""
        graph = self.adjacency.graph()
        graph.name = self.drawing[0]
        return nx.freeze(graph)

    def settings(self) -> dict[str, Any]:
        """Give the settings, without the graph, as plain data. Your own code appears by name.

        Imperfect links, roles, events and the model appear only where they are set.

        Returns
        -------
        dict
        """
        rewire: Any = self.rewire
        if isinstance(rewire, AdaptiveRandom):
            rewire = {"name": "AdaptiveRandom", "k": rewire.k}
        elif isinstance(rewire, Schedule):
            rewire = {"name": "Schedule", "iterations": list(rewire.adjacencies)}
        elif rewire is not None:
            rewire = {"name": getattr(rewire, "__name__", type(rewire).__name__)}
        data = {name: getattr(self, name) for name in SETTINGS} | {
            "rule": self.rule.settings(),
            "roles": [[encode(label), rule.settings()] for label, rule in self.assigned.items()],
            "events": [event.settings() for event in self.events],
            "rewire": rewire,
            "particle": self.particle and self.particle.__name__,
            "model": self.model and self.model.__name__,
        }
        optional = ("delay", "noise", "attention", "roles", "events", "model")
        return {name: value for name, value in data.items() if value or name not in optional}

    @classmethod
    def from_settings(cls, graph: nx.Graph, settings: Mapping[str, Any], **code: Any) -> "Swarm":
        """Rebuild a swarm from its settings.

        Parameters
        ----------
        graph : networkx graph
            The graph, which `settings` leaves out.
        settings : dict
            From `Swarm.settings`.
        **code
            What plain data cannot hold: a `rule`, `roles`, `rewire`, `particle` or `model` of your
            own. Pass a Schedule as `rewire`.

        Returns
        -------
        Swarm
        """

        def rule_of(data: Mapping[str, Any]) -> Rule:
            return RULES[data["name"]](**{k: v for k, v in data.items() if k != "name"})

        readers: dict[str, Callable[[Any], Any]] = {
            "rule": rule_of,
            "roles": lambda roles: {decode(label): rule_of(rule) for label, rule in roles},
            "events": lambda events: list(map(event_of, events)),
            "rewire": lambda rewire: rewire and AdaptiveRandom(rewire["k"]),
        }
        stored = {k: readers[k](v) for k, v in settings.items() if k in readers and k not in code}
        return cls(graph, **{**settings, **stored, **code})

    def own_code(self) -> dict[str, Any]:
        """Give the settings that hold your own code, which cannot be saved."""
        own = {
            "rule": not self.rule.built_in,
            "roles": not all(rule.built_in for rule in self.assigned.values()),
            "rewire": not isinstance(self.rewire, Schedule | AdaptiveRandom | None),
            "particle": self.particle is not None,
            "model": self.model is not None,
        }
        return {name: getattr(self, name) for name, is_own in own.items() if is_own}

    # What the engines ask

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """The distinct rules: the swarm's own, then those of the roles."""
        return tuple(dict.fromkeys([self.rule, *self.assigned.values()]))

    @cached_property
    def role(self) -> np.ndarray:
        """Each particle's rule, as a place in `rules`."""
        place = {rule: k for k, rule in enumerate(self.rules)}
        return np.array([place[self.assigned.get(label, self.rule)] for label in self.nodes])

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """The link effects that are set."""
        return {name: effect for name, effect in EFFECTS.items() if getattr(self, name)}

    def amounts(self, adjacency: Adjacency) -> list[np.ndarray]:
        """Give the amount of each of `effects` on every edge of a graph."""
        return [adjacency.amounts(k, getattr(self, k), e.check) for k, e in self.effects.items()]

    def check_graph(self, adjacency: Adjacency, longest_delay: float = np.inf) -> int:
        """Refuse a graph whose edges lack what the settings read. Give its longest delay."""
        if any(rule.weighting == "edge" for rule in self.rules):
            adjacency.check_weights()
        pairs = zip(self.effects.items(), self.amounts(adjacency), strict=True)
        given = ((getattr(self, name), amounts) for (name, e), amounts in pairs if e.delays)
        delay = int(sum(a.max(initial=0) if isinstance(k, str) else k for k, a in given))
        if delay > longest_delay:
            raise ValueError(
                f"a new edge has a delay of {delay}, but the swarm keeps only {longest_delay} "
                "steps of news, the longest delay of its first graph; give an edge of that one more"
            )
        return delay

    @cached_property
    def attentions(self) -> np.ndarray:
        """How many others each particle hears at most."""
        if not isinstance(self.attention, str):
            return np.full(self.size, min(self.attention or self.size, self.size))
        owners = (f"node {label!r}" for label in self.nodes)
        data: Any = self.adjacency.node_data or [{}]
        return read("attention", self.attention, checks.whole, owners, data).astype(np.intp)

    @cached_property
    def keeps_offers(self) -> bool:
        """Whether what a particle tells may be other than its present best."""
        delays = any(effect.delays for effect in self.effects.values())
        return delays or any(isinstance(event, Withhold) for event in self.events)

    @cached_property
    def many_voices(self) -> bool:
        """Whether a move may use other bests than its informant's."""
        return any(rule.hears_all or isinstance(rule, VectorRule) for rule in self.rules)

    @cached_property
    def everyone_hears_the_best(self) -> bool:
        """Whether informants can be found in O(n), without looking at the edges."""
        changing = self.effects or self.attention or self.events or self.rewire is not None
        return self.adjacency.complete and not (changing or any(r.hears_all for r in self.rules))

    @cached_property
    def kind(self) -> Hashable:
        """Equal for swarms that can share a batch: only edges, events and roles' places differ."""
        settings = (getattr(self, name) for name in SETTINGS if name not in ("roles", "events"))
        return (self.size, self.everyone_hears_the_best, self.keeps_offers, self.rules, *settings)

    def check(self, problem: Problem) -> None:
        """Refuse a problem that this swarm cannot search."""
        if self.rule.binary != (problem.bits is not None):
            moves, needs = ("bits", "real vectors")[:: 1 if self.rule.binary else -1]
            raise ValueError(
                f"{type(self.rule).__name__} moves {moves}, but problem {problem.name!r} is of "
                f"{needs}; use rule=ss.{'Constriction' if self.rule.binary else 'Binary'}()"
            )
        if self.boundary in ("wrap", "skip") and problem.bounds is None:
            warnings.warn(
                f"boundary={self.boundary!r} has no effect on {problem.name!r}, which has no "
                "bounds; problem.replace(bounds=problem.init_range) gives it some",
                stacklevel=3,
            )
        for event in self.events:
            if isinstance(event, Plant):
                problem.point("a planted position", event.position)

    def check_budget(self, unit: str, limit: int) -> None:
        """Refuse so many "iterations" or "evaluations" if they miss events or outlast the data."""
        if unit == "evaluations":
            limit = -(-limit // self.size) - 1
        if isinstance(self.rewire, Schedule) and limit > (end := self.rewire.end or limit):
            raise ValueError(
                f"the contacts end at step {end:,}, but the run may take {limit:,} steps. Shorten "
                "it, or read them with a shorter step or with a higher repeat, to play them again"
            )
        for event in self.events:
            if max(event.step, getattr(event, "iteration", 0)) > limit:
                how = "which is" if unit == "iterations" else "whose evaluations may be spent by"
                raise ValueError(f"{event} lies past the end of the run, {how} step {limit:,}")

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Swarm does not change; use swarm.replace({name}=...)")

    def __getstate__(self) -> dict[str, Any]:
        cached = (k for k, v in vars(Swarm).items() if isinstance(v, cached_property))
        return {name: vars(self)[name] for name in sorted(vars(self).keys() - cached)}

    def __repr__(self) -> str:
        edges = self.adjacency.size // (1 if self.adjacency.directed else 2)
        changed = [f"{k}={v!r}" for k, usual in _DEFAULTS.items() if (v := vars(self)[k]) != usual]
        parts = [f"{self.size} particles", f"{edges} edges", repr(self.rule), *changed]
        return f"<Swarm: {', '.join(parts)}>"

    def _set(self, settings: dict[str, Any]) -> None:
        own = vars(self)
        if "graph" in settings:
            graph = settings.pop("graph")
            if isinstance(graph, Schedule):
                if settings.get("rewire") is not None:
                    raise ValueError("give a Schedule as the graph or a rewire, not both")
                graph, settings["rewire"] = graph.first_graph(), graph
            own.update(adjacency=Adjacency.of(graph), drawing=(str(graph.name), places(graph)))
        own.update({name: validation.checked(name, value) for name, value in settings.items()})
        given = self.roles(self.graph) if callable(self.roles) else self.roles
        own["assigned"] = validation.roles(given, self.adjacency) if self.roles else {}
        validation.rules_fit(self.rules, self.vmax, self.boundary, self.initial_velocity)
        graphs = validation.graphs_of(self.adjacency, self.rewire, self.events)
        own["longest_delay"] = max(map(self.check_graph, graphs))
        if isinstance(self.rewire, AdaptiveRandom):
            for name in (name for name in self.effects if isinstance(own[name], str)):
                raise ValueError(f"AdaptiveRandom's links have no attributes; give {name} a number")
        if isinstance(self.attention, str):
            self.attentions  # noqa: B018 (reading it checks it)


_DEFAULTS = Swarm.__init__.__kwdefaults__ or {}
SETTINGS = ("rule", *_DEFAULTS)
