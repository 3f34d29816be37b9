"""The checks on a swarm's settings, all made before any work starts."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from .. import checks
from .adjacency import Adjacency
from .boundaries import BOUNDARIES
from .events import EVENTS, Connect, Cut, Event
from .links import EFFECTS
from .rewiring import Schedule
from .rules import Rule

ORDERS = ("synchronous", "sequential", "shuffled")
INITIAL_VELOCITIES = ("half-difference", "uniform", "bounds", "zero")
_CHOICES = {"order": ORDERS, "initial_velocity": INITIAL_VELOCITIES, "boundary": (*BOUNDARIES,)}
_BASES = {"particle": ("Particle", "listen"), "model": ("SwarmModel", "fork")}


def checked(name: str, value: Any) -> Any:
    """One setting, in the form in which a swarm keeps it."""
    if name in _CHOICES:
        return checks.choice(name, value, _CHOICES[name])
    if name in EFFECTS:
        return value if isinstance(value, str) and value else EFFECTS[name].check(name, value)
    if name == "include_self":
        return checks.flag(name, value)
    if name == "rule":
        return _rule(name, value)
    if name == "events":
        return _events(value)
    if value is None:
        return None
    if name == "attention":
        return value if isinstance(value, str) and value else checks.whole(name, value)
    if name == "vmax" and vmax_share(value) is None:
        return checks.positive('vmax, unless None, "range" or a percentage such as "20%",', value)
    if name == "roles" and not callable(value):
        return dict(_mapping(value))
    if name == "rewire" and not callable(value):
        raise TypeError(
            f"rewire must be an ss.Schedule, ss.AdaptiveRandom() or a function; got {value!r}"
        )
    if name in _BASES and not (isinstance(value, type) and hasattr(value, _BASES[name][1])):
        raise TypeError(f"{name} must be a subclass of ss.{_BASES[name][0]}; got {value!r}")
    return value


def vmax_share(vmax: Any) -> float | None:
    """The share of the initial range's width that `vmax` names, if it names one."""
    if isinstance(vmax, str) and re.fullmatch(r"\d+(\.\d+)?%", vmax):
        return float(vmax[:-1]) / 100 or None
    return 0.5 if isinstance(vmax, str) and vmax == "range" else None


def roles(given: Any, adjacency: Adjacency) -> dict[Hashable, Rule]:
    """The roles on one graph, in the order of its particles and under its own labels."""
    for label in _mapping(given):
        _label("roles", label, adjacency)
    for rule in {id(rule): rule for rule in given.values()}.values():
        _rule("a role", rule)
    return {label: given[label] for label in adjacency.nodes if label in given}


def rules_fit(rules: tuple[Rule, ...], vmax: Any, boundary: str, initial_velocity: str) -> None:
    """Refuse rules that cannot share a swarm, or settings that none of them would use."""
    name = type(rules[0]).__name__
    for other in rules:
        if other.binary != rules[0].binary:
            raise ValueError(
                f"roles must all move bits or all move real vectors; got {type(other).__name__} "
                f"beside {name}"
            )
    if rules[0].binary and (vmax is not None or boundary in ("rebound", "wrap", "skip")):
        raise ValueError(f"bits have no boundary, and their vmax is the rule's: {name}(vmax=)")
    still = not any(rule.has_velocity for rule in rules)
    if still and (vmax is not None or initial_velocity in ("uniform", "bounds")):
        raise ValueError(f"{name} has no velocity, so it takes no vmax or initial_velocity")


def graphs_of(first: Adjacency, rewire: Any, events: Iterable[Event]) -> Iterator[Adjacency]:
    """Every graph that a run is known to use. Checks the events against them on the way."""
    yield first
    if isinstance(rewire, Schedule):
        yield from (scheduled.on(first) for scheduled in rewire.adjacencies.values())
    trial: Any = SimpleNamespace(adjacency=first)
    trial.rewire = lambda adjacency: setattr(trial, "adjacency", adjacency)
    waiting = dict(rewire.adjacencies) if isinstance(rewire, Schedule) else {}
    for event in events:
        for label in event.labels.values():
            _label(repr(event), label, first)
        if isinstance(event, Cut | Connect):
            if event.step in waiting:
                raise ValueError(
                    f"{event} would do nothing, since the schedule replaces the graph in that "
                    "step; change the edge in the schedule's graphs instead"
                )
            for step in [step for step in waiting if step < event.step]:
                trial.adjacency = waiting.pop(step).on(first)
            if isinstance(rewire, Schedule | None):
                event.check(trial.adjacency)
            event.apply(trial)
            yield trial.adjacency


def _rule(name: str, rule: Any) -> Rule:
    if not isinstance(rule, Rule):
        raise TypeError(f"{name} must be a Rule, such as ss.Constriction(); got {rule!r}")
    rule.check()
    return rule


def _mapping(given: Any) -> Mapping[Hashable, Any]:
    if not isinstance(given, Mapping):
        raise TypeError(
            f"roles must map labels to rules, or be such a function of the graph; got {given!r}"
        )
    return given


def _events(given: Any) -> tuple[Event, ...]:
    events = list(given) if isinstance(given, Iterable) else [] if given is None else [given]
    for event in events:
        if type(event) not in EVENTS.values():
            raise TypeError(f"events must be a list of {', '.join(EVENTS)}; got {event!r}")
    return tuple(sorted(events, key=lambda event: event.step))


def _label(user: str, label: Hashable, adjacency: Adjacency) -> None:
    if label not in adjacency.index:
        raise ValueError(
            f"{user} names {label!r}, which is no node of the graph; its nodes read like "
            f"{adjacency.nodes[0]!r}"
        )
