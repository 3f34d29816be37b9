"""Which engine runs a job, and starting it."""

import sys
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np

from .. import checks
from ..bulk.arrays import NumpyEngine
from ..genetic import GeneticAlgorithm, GeneticEngine
from ..problems import Problem
from ..swarm import Swarm
from ..swarm.search_space import SearchSpace
from .budget import Budget
from .loop import Engine

Algorithm: TypeAlias = Swarm | GeneticAlgorithm

ENGINES = ("auto", "agents", "numpy", "compiled")

# Rough costs in seconds, for "auto". They decide speed alone: the engines agree on results.
NUMPY_TURN, NUMPY_COORDINATE = 60e-6, 18e-9
LOAD_NUMBA, LOAD_KERNEL, COMPILE = 0.6, 0.02, 3.0


def check(algorithm: Algorithm, problem: Problem, budget: Budget, trace: bool) -> None:
    """Refuse what cannot run, before any work starts."""
    if not isinstance(algorithm, Swarm | GeneticAlgorithm):
        raise TypeError(
            f"an algorithm must be an ss.Swarm(graph) or an ss.GeneticAlgorithm; got {algorithm!r}"
        )
    algorithm.check(problem)
    budget.check(algorithm.size)
    if trace and isinstance(algorithm, GeneticAlgorithm):
        raise ValueError("a genetic algorithm has no informants, so it has no trace or flow")


def choose(
    engine: str, algorithm: Algorithm, problem: Problem, budget: Budget, trials: Sequence[int]
) -> str:
    """The engine named, if it can run this; or the quickest for groups of so many `trials`."""
    checks.choice("engine", engine, ENGINES)
    if isinstance(algorithm, GeneticAlgorithm):
        only, why = "numpy", "a genetic algorithm is written in NumPy alone"
    elif algorithm.particle is not None:
        only, why = "agents", f"only agents can be of the class {algorithm.particle.__name__}"
    elif engine in ("agents", "numpy"):
        return engine
    elif engine == "auto" and not _worth_compiling(algorithm, problem, budget, trials):
        return "numpy"
    elif (obstacle := _obstacle(algorithm, problem)) is None:
        return "compiled"
    else:
        only, why = "numpy", obstacle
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
    swarms: Sequence[Swarm] = algorithms  # type: ignore[assignment]
    if engine == "numpy":
        return NumpyEngine(swarms, problems, seeds, trace)
    from ..bulk.compiled import CompiledEngine

    return CompiledEngine(swarms, problems, seeds, trace)


def batch_size(engine: str, algorithm: Algorithm, problem: Problem) -> int:
    """How many trials to run side by side: enough to share overheads, few enough for the cache."""
    if engine == "agents" or problem.reset:
        return 1
    n, d = algorithm.size, problem.dimensions
    if isinstance(algorithm, GeneticAlgorithm):
        return max(1, min(2**20 // (n * d), 2**13 // n))
    edges = 0 if algorithm.everyone_hears_the_best else len(algorithm.adjacency.sources)
    room = 2**17 if engine == "compiled" else 2**16
    if engine == "numpy" and algorithm.order != "synchronous":
        room = min(room * n, 2**19)  # only one particle of each trial moves at a time
    return max(1, min(room // (n * (d + 2)), 2**19 // (edges + 1)))


def _is_compilable(problem: Problem) -> bool:
    return problem.formula is not None


def _worth_compiling(swarm: Swarm, problem: Problem, budget: Budget, trials: Sequence[int]) -> bool:
    if not _is_compilable(problem):
        return False
    size = batch_size("numpy", swarm, problem)
    # A turn that picks one particle from each trial takes about twice as long.
    turns = sum(-(-k // size) for k in trials) * (
        1 if swarm.order == "synchronous" else 2 * swarm.size
    )
    moves = sum(trials) * (swarm.size + swarm.rule.hears_all * len(swarm.adjacency.sources))
    overhead, work = turns * NUMPY_TURN, moves * (problem.dimensions + 2) * NUMPY_COORDINATE
    steps = budget.iterations(swarm.size)
    later = steps * (budget.limit / budget.amount - 1)  # one straggler keeps a whole batch going
    saved = steps * (overhead + work) + later * (overhead + work / 10)
    if saved < (LOAD_KERNEL if "socialswarm.bulk.compiled" in sys.modules else LOAD_NUMBA):
        return False
    from ..bulk.compiled import is_ready

    try:
        return saved > COMPILE or is_ready(SearchSpace(swarm, problem))
    except ValueError:  # a setting of the rule has no Numba type
        return False


def _obstacle(swarm: Swarm, problem: Problem) -> str | None:
    """Why the compiled engine cannot run this, if it cannot."""
    if not _is_compilable(problem):
        if problem.noisy:
            return "a noisy objective needs its generator from Python"
        return "the objective is neither built in nor a numba.njit function of one point"
    from ..bulk.compiled import try_out

    return try_out(swarm, problem)
