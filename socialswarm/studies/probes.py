"""Users' own code cannot be stored or compared, so it is known by what it does."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .. import problems, topologies
from ..driver import run
from ..driver.batch import Task
from ..driver.budget import Budget
from ..flow import MEASURES, Trace
from ..problems import Problem
from ..problems.built_in import BuiltIn
from ..swarm import AdaptiveRandom, Schedule, Swarm

Flow = Mapping[str, Callable[[Trace], float]]


def own_code(algorithm: Any) -> list[str]:
    """The settings of a swarm that hold the user's own code."""
    if not isinstance(algorithm, Swarm):
        return []
    own = {
        "rule": not algorithm.rule.built_in,
        "rewire": not isinstance(algorithm.rewire, Schedule | AdaptiveRandom | None),
        "particle": algorithm.particle is not None,
    }
    return [name for name, is_own in own.items() if is_own]


def is_own(problem: Problem) -> bool:
    """Whether its function is the user's, and not one that its name identifies."""
    standard = {"BBOB", "PBO"} & {kind.__name__ for kind in type(problem.function).__mro__}
    return not (standard or isinstance(problem.function, BuiltIn))


def behavior(swarm: Swarm, budget: Budget) -> str:
    """A hash of one trial, as long as the study's, on a small problem."""
    problem = problems.peaks(16, 3, 0) if swarm.rule.binary else problems.rastrigin(6)
    problem = problem if swarm.rule.binary else problem.replace(bounds=problem.init_range)
    trace = _trace(swarm, problem, max(1, budget.iterations(swarm.size)))
    seen = trace.positions, trace.events.value, trace.informants
    return hashlib.sha256(b"".join(np.asarray(a, "<f8").tobytes() for a in seen)).hexdigest()[:16]


def flow_behavior(flow: Flow) -> dict[str, str]:
    """What each of the user's own flow measures makes of one fixed trace."""
    own = {name: measure for name, measure in flow.items() if MEASURES.get(name) is not measure}
    trace = _trace(Swarm(topologies.ring(10)), problems.sphere(2), 100) if own else None
    return {name: _outcome(measure, trace) for name, measure in own.items()}


def value_somewhere(problem: Problem) -> str:
    """The value at one fixed point of the initial range."""
    low, high = problem.start
    point = low + (high - low) * (np.arange(1, len(low) + 1) * 0.618 % 1)
    return _outcome(problem.cost, point if problem.bits is None else point.round())


def all_of(task: Task) -> dict[str, Any]:
    """What all the user's code in a task's first trial does, by what it is."""
    algorithm: Any = task.algorithms[0]
    found = {f"flow measure {name!r}": does for name, does in flow_behavior(task.flow).items()}
    if parts := own_code(algorithm):
        found[" or ".join(parts)] = behavior(algorithm, task.budget)
    if is_own(problem := task.problems[0]):
        found[f"objective of {problem.name!r}"] = value_somewhere(problem)
    return found


def _trace(swarm: Swarm, problem: Problem, steps: int) -> Trace:
    engine = "agents" if swarm.particle else "numpy"
    trace = run(swarm, problem, steps, seed=0, engine=engine, trace=True, progress=False).trace
    assert trace is not None
    return trace


def _outcome(function: Callable[[Any], Any], argument: Any) -> str:
    try:
        with np.errstate(all="ignore"):
            return f"{float(function(argument)):.9g}"
    except Exception as error:  # it was not written for this argument
        return type(error).__name__
