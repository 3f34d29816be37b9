"""From what a user asks for to the named conditions of a study."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import networkx as nx

from .. import checks
from ..driver.budget import Budget
from ..driver.engines import Algorithm
from ..driver.task import Recording, Task
from ..problems.problem import as_problem
from ..swarm import Swarm
from .families import GraphFamily, ProblemFamily, cell, label


class Condition(NamedTuple):
    """One algorithm or one problem of a study."""

    name: str
    columns: dict[str, Any]  # its factors' levels
    members: list[Any]  # one a replicate, or one for all

    def member(self, replicate: int) -> Any:
        """Give the algorithm or problem of one replicate."""
        return of_replicate(self.members, replicate)


@dataclasses.dataclass(frozen=True)
class Design:
    """All that decides a study's rows."""

    algorithms: list[Condition]
    problems: list[Condition]
    trials: int
    repeats: int
    seed: int
    paired: bool
    budget: Budget
    recording: Recording
    graph_measures: bool
    task: Callable[..., Task]  # makes the tasks

    @property
    def replicates(self) -> int:
        """How many graphs or instances each family gives."""
        return -(-self.trials // self.repeats)

    @cached_property
    def conditions(self) -> dict[str, dict[str, Condition]]:
        """The "algorithms" and the "problems", each by name."""
        sides = {"algorithms": self.algorithms, "problems": self.problems}
        return {kind: {each.name: each for each in side} for kind, side in sides.items()}


def of_replicate(entries: list[Any], replicate: int) -> Any:
    """Give the entry of one replicate, in a list that has one for each or one for all."""
    return entries[replicate if len(entries) > 1 else 0]


def algorithm_conditions(
    algorithms: Mapping[str, Any], factors: Mapping[str, Any], seed: int, replicates: int
) -> list[Condition]:
    """Cross every algorithm, and every level of a graph family, with the factors."""
    if not isinstance(algorithms, Mapping) or not algorithms:
        raise ValueError(f"algorithms must map at least one name to a swarm; got {algorithms!r}")
    if not isinstance(factors, Mapping):
        raise ValueError(f"factors must map settings to their levels; got {factors!r}")
    levels = [_levels(name, given) for name, given in factors.items()]
    conditions = []
    for base in _bases(algorithms, seed, replicates):
        for chosen in product(*levels):
            columns = {name: text for name, text, _ in chosen}
            members = base.members
            for name, _, level in sorted(chosen, key=lambda choice: "." in choice[0]):
                members = [_with(member, name, level) for member in members]
            name = label(base.name, columns)
            for clash in columns.keys() & base.columns.keys():
                raise ValueError(f"{clash} is both a factor and a parameter of {base.name!r}")
            conditions.append(Condition(name, base.columns | columns, members))
    return _distinct("algorithm", conditions)


def problem_conditions(problems: Any, seed: int, replicates: int) -> list[Condition]:
    """Give every problem, and every level of a problem family."""
    if not isinstance(problems, Iterable) or isinstance(problems, str):
        problems = [problems]
    named = problems.items() if isinstance(problems, Mapping) else ((None, p) for p in problems)
    conditions = []
    for key, given in named:
        if isinstance(given, ProblemFamily):
            base = given.name if key is None else str(key)
            for name, columns, members in given.members(base, seed, replicates):
                conditions.append(Condition(name, columns, members))
        else:
            problem = as_problem(given)
            conditions.append(Condition(problem.name if key is None else str(key), {}, [problem]))
    if not conditions:
        raise ValueError("problems must hold at least one problem; got none")
    return _distinct("problem", conditions)


def _bases(algorithms: Mapping[str, Any], seed: int, replicates: int) -> Iterator[Condition]:
    for key, given in algorithms.items():
        if isinstance(given, GraphFamily):
            for name, columns, swarms in given.members(str(key), seed, replicates):
                yield Condition(name, {"graph": str(key), **columns}, swarms)
        elif isinstance(given, Swarm | nx.Graph):
            swarm = given if isinstance(given, Swarm) else Swarm(given)
            yield Condition(str(key), {"graph": str(key)}, [swarm])
        elif isinstance(given, Algorithm):
            yield Condition(str(key), {}, [given])
        else:
            raise TypeError(
                f"algorithm {key!r} must be a Swarm, a graph, a GraphFamily, a "
                f"GeneticAlgorithm or an Optimizer; got {given!r}"
            )


def _levels(name: str, given: Any) -> list[tuple[str, Any, Any]]:
    """Give a factor's name, and each level as shown and as used."""
    if name == "graph":
        raise ValueError("graphs are crossed with the factors already: give them as algorithms")
    if isinstance(given, str) or not isinstance(given, Collection) or not len(given):
        raise ValueError(f"factor {name} must be a list of levels, or a dict; got {given!r}")
    if isinstance(given, Mapping):
        return [(name, cell(text), level) for text, level in given.items()]
    return [(name, cell(level), level) for level in given]


def _with(algorithm: Any, name: str, level: Any) -> Any:
    """Give the algorithm with one setting changed. "rule.phi" names a setting of its rule."""
    if name.startswith("rule.") and isinstance(algorithm, Swarm):
        fields = [f"rule.{field.name}" for field in dataclasses.fields(algorithm.rule)]
        if not fields:
            raise ValueError(f"{algorithm.rule} has no settings, so {name} cannot be a factor")
        setting = checks.choice("a factor of this rule", name, fields).removeprefix("rule.")
        return algorithm.replace(rule=dataclasses.replace(algorithm.rule, **{setting: level}))
    return algorithm.replace(**{name: level})


def _distinct(what: str, conditions: list[Condition]) -> list[Condition]:
    for name, count in Counter(condition.name for condition in conditions).items():
        if count > 1:
            raise ValueError(f"{count} {what}s are named {name!r}; give each its own name")
    return conditions
