"""Which engine runs a job, and starting it."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np

from .. import checks
from ..bulk.vectorized import NumpyEngine
from ..genetic import GeneticAlgorithm, GeneticEngine
from ..problems import Problem
from ..swarm import Swarm, VectorRule
from ..swarm.search_space import SearchSpace
from .budget import Budget
from .loop import Engine
from .optimizer import Optimizer, OptimizerEngine

Algorithm: TypeAlias = Swarm | GeneticAlgorithm | Optimizer

ENGINES = ("auto", "agents", "numpy", "compiled")

# Rough costs in seconds, for "auto". They decide speed alone: the engines agree on results.
NUMPY_TURN, NUMPY_COORDINATE = 60e-6, 18e-9
LOAD_NUMBA, LOAD_KERNEL, COMPILE = 0.6, 0.02, 4.0
_forgone: dict[Hashable, float] = defaultdict(float)  # seconds, by kind of job


def check(algorithm: Algorithm, problem: Problem, budget: Budget, trace: bool) -> None:
    """Refuse what cannot run, before any work starts."""
    if not isinstance(algorithm, Algorithm):
        raise TypeError(
            "an algorithm must be an ss.Swarm(graph), an ss.GeneticAlgorithm or an ss.Optimizer; "
            f"got {algorithm!r}"
        )
    algorithm.check(problem)
    budget.check(algorithm.size)
    algorithm.check_budget(budget.unit, budget.limit)
    if trace and not isinstance(algorithm, Swarm):
        raise ValueError(f"{algorithm!r:.80} has no informants, so it has no trace or flow")


def choose(
    engine: str, algorithm: Algorithm, problem: Problem, budget: Budget, trials: Sequence[int]
) -> str:
    """The engine named, if it can run this; or the quickest for groups of so many `trials`."""
    checks.choice("engine", engine, ENGINES)
    if not isinstance(algorithm, Swarm):
        only, why = "numpy", "a genetic algorithm or an optimizer runs in NumPy alone"
    elif subclass := algorithm.particle or algorithm.model:
        only, why = "agents", f"only agents can be of the class {subclass.__name__}"
    elif engine in ("agents", "numpy"):
        return engine
    else:
        saved = _saving(algorithm, problem, budget, trials)
        if engine == "auto" and not worth_compiling(algorithm, problem, saved, 1 / len(trials)):
            return "numpy"
        from ..bulk.compiled import obstacle

        if (reason := obstacle(algorithm, problem)) is None:
            return "compiled"
        only, why = "numpy", reason
    if engine not in ("auto", only):
        raise ValueError(f"engine={engine!r} cannot run this: {why}. Use {only!r} or 'auto'")
    return only


def kernel_kind(algorithm: Algorithm, problem: Problem) -> Hashable:
    """Equal for jobs that would most likely share a compiled kernel."""
    return id(type(getattr(algorithm, "rule", None))), problem.kind


def start(
    engine: str,
    algorithms: Sequence[Algorithm],
    problems: Sequence[Problem],
    seeds: np.ndarray,
    trace: bool,
    budget: Budget | None = None,
) -> Engine:
    """A batch at its start. `engine` comes from `choose`, and the size from `batch_size`."""
    first = algorithms[0]
    if isinstance(first, Swarm) and engine == "agents":
        from ..agents.engine import AgentEngine

        return AgentEngine(first, problems[0], int(seeds[0]))
    if problems[0].reset:
        problems[0].reset()
    if isinstance(first, GeneticAlgorithm):
        return GeneticEngine(first, problems, seeds)
    if isinstance(first, Optimizer):
        assert budget is not None
        return OptimizerEngine(first, problems[0], int(seeds[0]), budget)
    swarms: Sequence[Swarm] = algorithms  # type: ignore[assignment]
    if engine == "numpy":
        return NumpyEngine(swarms, problems, seeds, trace)
    from ..bulk.compiled import CompiledEngine

    return CompiledEngine(swarms, problems, seeds, trace)


def batch_size(engine: str, algorithm: Algorithm, problem: Problem) -> int:
    """How many trials to run side by side: enough to share overheads, few enough for the cache."""
    if engine == "agents" or problem.reset or isinstance(algorithm, Optimizer):
        return 1
    n, d = algorithm.size, problem.dimensions
    if isinstance(algorithm, GeneticAlgorithm):
        return max(1, min(2**20 // (n * d), 2**13 // n))
    edges = 0 if algorithm.everyone_hears_the_best else algorithm.adjacency.size
    edges //= 8 if engine == "compiled" else 1  # which lists nothing for each trial's edges
    room = 2**17 if engine == "compiled" else 2**16
    if engine == "numpy" and algorithm.order != "synchronous":
        room = min(room * n, 2**19)  # only one particle of each trial moves at a time
    room //= 1 + algorithm.longest_delay // 8
    return max(1, min(room // (n * (d + 2)), 2**19 // (edges + 1)))


def worth_compiling(swarm: Swarm, problem: Problem, saved: float, share: float = 1.0) -> bool:
    """Tell whether compiled steps repay their start, if they would save so many seconds now.

    What earlier jobs of the same kind forwent counts too, and a refusal adds its `share` to that.
    So one short run never waits for Numba, and many lose at most as long as the wait would take.
    """
    rules, built_in = tuple(map(type, swarm.rules)), getattr(problem.function, "maker", None)
    kind = rules, tuple(swarm.effects), built_in, problem.dimensions
    total, loaded = saved + _forgone[kind], "socialswarm.bulk.compiled" in sys.modules
    if total >= (LOAD_KERNEL if loaded else LOAD_NUMBA):
        from ..bulk.compiled import is_ready

        if total >= COMPILE or is_ready(SearchSpace(swarm, problem)):
            return True
    _forgone[kind] += saved * share
    return False


def _saving(swarm: Swarm, problem: Problem, budget: Budget, trials: Sequence[int]) -> float:
    """Estimate the seconds that NumPy would take longer than the kernel."""
    size, n = batch_size("numpy", swarm, problem), swarm.size
    # A turn that picks one particle from each trial takes about twice as long.
    turns = sum(-(-k // size) for k in trials) * (1 if swarm.order == "synchronous" else 2 * n)
    listed = swarm.many_voices or swarm.effects or swarm.attention
    moves = sum(trials) * (n + swarm.rule.hears_all * swarm.adjacency.size)
    overhead = turns * NUMPY_TURN * (3 if listed else 1)
    work = moves * (problem.dimensions + 2) * NUMPY_COORDINATE
    work += sum(trials) * swarm.adjacency.size * bool(listed) * NUMPY_COORDINATE
    if any(isinstance(rule, VectorRule) and not rule.built_in for rule in swarm.rules):
        work += sum(trials) * n * NUMPY_TURN / 2  # row by row
    steps = budget.iterations(n)
    later = steps * (budget.limit / budget.amount - 1)  # one straggler keeps a whole batch going
    return steps * (overhead + work) + later * (overhead + work / 10)
