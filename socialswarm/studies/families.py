"""Generators that give a study a fresh graph, or a fresh problem, for each replicate."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any

import networkx as nx
import numpy as np

from .. import draws
from ..driver.noise import value_somewhere
from ..problems.problem import Problem, as_problem
from ..swarm import Swarm
from ..topologies.labels import ADDRESS
from .own_code import own_code


def label(base: str, levels: Mapping[str, Any]) -> str:
    """Give a condition's name, such as "ring, order=shuffled"."""
    return ", ".join([base, *(f"{name}={level}" for name, level in sorted(levels.items()))])


def cell(value: Any) -> float | str | None:
    """Give a level as it stands in a table and in a name. Equal numbers read alike."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    if isinstance(value, int | float | str | None):
        return value
    return getattr(value, "__name__", None) or ADDRESS.sub("", str(value))


class Family:
    """A function with its parameters. A list, range or array of values is a factor's levels."""

    def __init__(self, function: Callable[..., Any], parameters: dict[str, Any]) -> None:
        if not callable(function):
            raise TypeError(f"a family needs a function that makes its members; got {function!r}")
        if "seed" in parameters:
            raise ValueError("a family takes no seed: the study gives each replicate its own")
        signature = inspect.signature(function)
        self.seeded = "seed" in signature.parameters
        signature.bind(**parameters, **({"seed": 0} if self.seeded else {}))
        self.function, self.parameters = function, parameters
        self.factors = {
            name: value.tolist() if isinstance(value, np.ndarray) else list(value)
            for name, value in parameters.items()
            if isinstance(value, list | range | np.ndarray)
        }
        for name in (name for name, levels in self.factors.items() if not levels):
            raise ValueError(f"{name} must have at least one level; got none")

    def adopt(self, made: Any) -> Any:
        """Give what the function made, as a study uses it."""
        raise NotImplementedError

    def make(self, parameters: dict[str, Any]) -> Any:
        """Make one member, from copies of any graphs, since edge swaps change what they get."""
        graphs = {k: v.copy() for k, v in parameters.items() if isinstance(v, nx.Graph)}
        return self.adopt(self.function(**parameters | graphs))

    def same(self, a: Any, b: Any) -> bool:
        """Tell whether two members are alike."""
        raise NotImplementedError

    def members(
        self, base: str, seed: int, replicates: int
    ) -> Iterator[tuple[str, dict[str, Any], list[Any]]]:
        """Give each combination of levels: its name, its columns and a member a replicate."""
        for levels in product(*self.factors.values()):
            parameters = self.parameters | dict(zip(self.factors, levels, strict=True))
            columns = {name: cell(value) for name, value in parameters.items()}
            name = label(base, {factor: columns[factor] for factor in self.factors})
            if not self.seeded:
                only, again = (self.make(parameters) for _ in range(2))
                if not self.same(only, again):
                    raise ValueError(f"{name!r} is random, so its function needs a parameter seed")
                yield name, columns, [only]
                continue
            seeds = draws.derive(seed, "family", name, np.arange(replicates)) % 2**31
            yield name, columns, [self.make(parameters | {"seed": s}) for s in seeds.tolist()]


class GraphFamily(Family):
    """Swarms on graphs from a networkx generator, or any function that takes `seed=`.

    Each replicate of a study has a graph of its own, which it uses on every problem.

    Parameters
    ----------
    generator : callable
        Returns a networkx graph. It gets `seed=` if it has such a parameter.
    swarm : dict, optional
        Keywords for `Swarm`.
    **parameters
        Keywords for the generator. A list, range or array is a factor, with a condition for each
        level. To pass a list as one value, put it in a list.

    Examples
    --------
    >>> import networkx as nx
    >>> import socialswarm as ss
    >>> family = ss.GraphFamily(nx.watts_strogatz_graph, n=20, k=4, p=[0, 0.5])
    >>> results = ss.Study({"ws": family}, [ss.problems.sphere(2)], 3, 10, seed=1).run()
    >>> results.table.groupby("algorithm").graph_id.nunique().to_dict()
    {'ws, p=0': 1, 'ws, p=0.5': 3}
    """

    def __init__(
        self,
        generator: Callable[..., Any],
        /,
        *,
        swarm: Mapping[str, Any] | None = None,
        **parameters: Any,
    ) -> None:
        super().__init__(generator, parameters)
        self.swarm = dict(swarm or {})

    def adopt(self, made: Any) -> Swarm:
        """Put a swarm on the graph."""
        return Swarm(made, **self.swarm)

    def same(self, a: Swarm, b: Swarm) -> bool:
        """Tell whether two swarms have the same edges."""
        return a.adjacency.same_edges(b.adjacency)


class ProblemFamily(Family):
    """Problems from a function that takes `seed=`. All algorithms meet the same instances.

    Parameters
    ----------
    generator : callable
        Returns a `Problem` or an ioh problem. It gets `seed=` if it has such a parameter.
    **parameters
        Keywords for the generator. A list, range or array is a factor, with a condition for each
        level. To pass a list as one value, put it in a list.

    Examples
    --------
    >>> import socialswarm as ss
    >>> family = ss.ProblemFamily(ss.problems.peaks, bits=[8, 16], peaks=3)
    >>> swarm = ss.Swarm(ss.topologies.ring(9), ss.Binary())
    >>> ss.Study({"ring": swarm}, [family], 2, 10, seed=1).run().table.problem.unique().tolist()
    ['peaks, bits=8', 'peaks, bits=16']
    """

    def __init__(self, generator: Callable[..., Any], /, **parameters: Any) -> None:
        super().__init__(generator, parameters)
        self.name = getattr(generator, "__name__", "family")

    def adopt(self, made: Any) -> Problem:
        """Accept a Problem or an ioh problem."""
        return as_problem(made)

    def same(self, a: Problem, b: Problem) -> bool:
        """Tell whether two problems have the same settings, and the same value at a point."""
        if a.settings() != b.settings():
            return False
        if a.reset or not own_code(a):
            return True
        value = value_somewhere(a)
        return value == value_somewhere(b) or value != value_somewhere(a)  # or it is just noisy
