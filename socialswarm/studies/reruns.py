"""Running a trial again, to see that the user's code still gives the same row."""

import io
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import cloudpickle
import numpy as np

from .. import draws
from ..driver import engines
from ..driver.fingerprints import Fingerprint
from ..driver.task import Task
from ..problems import Problem
from ..swarm.adjacency import Adjacency
from .ioh_copies import copied, is_standard
from .own_code import own_code, own_measures

Outcome = Mapping[str, Any]  # what one trial gave, by column

FOR_AN_OBJECTIVE = (
    "If it is noisy, write it as f(x, rng), draw from that rng alone and pass noisy=True to "
    "ss.Problem. If it keeps state, pass reset=, a function that puts the state back"
)
FOR_AN_ALGORITHM = (
    "Draw random numbers from situation.rng in a rewiring function, from r in a rule, from "
    "self.draw in a particle and from its seed in an optimizer. Keep no state that outlasts a "
    "trial or that trials share"
)


def outcome(batch: Mapping[str, np.ndarray], k: int) -> Outcome:
    """Give one trial's entries of a batch's columns."""
    return {name: column[k] for name, column in batch.items()}


def other_value(problem: Problem, seed: int, then: Outcome) -> str | None:
    """Evaluate a trial's first and best points again, and describe a value that differs."""
    if problem.reset:  # its values depend on what went before
        return None
    for which in ("first",) if problem.noisy else ("first", "best"):
        x, value = np.array(then[f"{which}_position"]), float(then[f"{which}_value"])
        if len(x) and np.isfinite(x).all():
            try:
                with np.errstate(all="ignore"):
                    now = problem.sign * problem.cost(x, draws.key(seed, "noise", 0, 0))
            except Exception as error:
                return f"it now raises {type(error).__name__}: {error}"
            if not _close(now, value, problem, then):
                return f"it gave {value!r} at the trial's {which} point, and now gives {now!r}"
    return None


def other_row(trial: Task, then: Outcome, heartbeat: Callable[[], Any]) -> str | None:
    """Run one trial again, and describe a column that differs."""
    problem = copied(trial.problems[0])
    kept = replace(trial.recording, track=(), particle_bests=False)
    engine = engines.choose("auto", trial.algorithms[0], problem, trial.budget, [1])
    finished = replace(trial, engine=engine, problems=[problem], recording=kept).run(heartbeat)
    for _, error, _ in finished.failures:
        return f"it now raises {error}"
    now = outcome(finished.batches[0], 0)
    exact = ["total_evaluations", "evaluations_to_criterion", "best_position", *kept.flow]
    for name in ["best_value", "curve", *([] if _rounds_by_batch(problem) else exact)]:
        if not _close(now[name], then[name], problem, then):
            values = "differs" if np.ndim(now[name]) else f"was {then[name]} and is now {now[name]}"
            return f"its {name} {values}"
    return None


def check_first(
    task: Task,
    batch: Mapping[str, np.ndarray],
    stored: bool,
    heartbeat: Callable[[], Any],
) -> str | None:
    """Check a batch of the first task that ran some own code, and say why it cannot be trusted.

    Its last trial must come out the same alone, later and in this process. That fails for code
    that draws its own random numbers, or that keeps state which matters. An objective alone is
    asked for two points, and not for a whole trial.
    """
    then = outcome(batch, -1)
    trial = task.part(int(np.flatnonzero(task.rows == then["row"])[0]), 1)
    with suppress(Exception):  # only the code itself, below, is ever blamed
        if _doubt(_copy(trial), then, stored, heartbeat) is None:
            return None
    return _doubt(trial, then, stored, heartbeat)


def _copy(trial: Task) -> Task:
    """Copy a trial's code and what it holds, so that a check adds nothing to a user's counter.

    Classes and large arrays are shared, and so are the functions of an imported module.
    """
    shared: list[Any] = []

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, thing: Any) -> int | None:
            is_large = isinstance(thing, np.ndarray) and thing.nbytes > 2**20
            if is_large or isinstance(thing, type | Adjacency) or is_standard(thing):
                shared.append(thing)
                return len(shared) - 1
            return None

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, place: int) -> Any:
            return shared[place]

    Packer(packed := io.BytesIO()).dump(trial)
    return Unpacker(io.BytesIO(packed.getvalue())).load()


def _doubt(trial: Task, then: Outcome, stored: bool, heartbeat: Callable[[], Any]) -> str | None:
    problem, pieces = trial.problems[0], own_code(trial.algorithms[0])
    if own_code(problem) and (found := other_value(problem, trial.seeds[0], then)):
        return f"its objective does not repeat itself: {found}. {FOR_AN_OBJECTIVE}"
    suspects = dict.fromkeys(pieces, FOR_AN_ALGORITHM)
    if stored:  # these would only keep a folder from being resumed
        for name in own_measures(trial.recording.flow):
            suspects[f"flow measure {name!r}"] = "Seed a flow measure's generator with trace.seed"
        if problem.reset and own_code(problem) and not hasattr(problem.function, "attach_logger"):
            suspects["objective"] = "An objective's reset must put all of its state back"
    else:
        trial = replace(trial, recording=replace(trial.recording, flow={}))
    if not suspects:
        return None
    code = Fingerprint(pieces, deep=False)
    generators = code.generator_states()
    found = other_row(trial, then, heartbeat)
    if found is None and code.generator_states() != generators:
        found = "it draws from a generator that is not the trial's"
    advice = ". ".join(dict.fromkeys(suspects.values()))
    return found and f"its {' or '.join(suspects)} does not repeat itself: {found}. {advice}"


def _rounds_by_batch(problem: Problem) -> bool:
    """Tell whether its last digits may depend on the other rows, as a matrix product's do."""
    return problem.vectorized and problem.bits is None and bool(own_code(problem))


def _close(a: Any, b: Any, problem: Problem, trial: Outcome) -> bool:
    relative, absolute = 1e-9, 0.0
    if _rounds_by_batch(problem):
        relative, absolute = (
            1e-6,
            1e-12 * abs(np.nan_to_num(trial["first_value"], posinf=0, neginf=0)),
        )
    return np.shape(a) == np.shape(b) and np.allclose(a, b, relative, absolute, equal_nan=True)
