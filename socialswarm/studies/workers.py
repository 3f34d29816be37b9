"""Sending tasks to other processes, and seeing that the user's code is the same there."""

import io
import pickle
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any

import cloudpickle

from ..driver.fingerprints import Fingerprint
from ..driver.noise import value_somewhere
from ..driver.task import Task
from . import ioh_copies, own_code


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        return ioh_copies.reduced(thing) or super().reducer_override(thing)


def send(executor: Executor, job: Callable[[], Any]) -> Future[Any]:
    """Submit a job as cloudpickle's bytes, so that any executor can carry a lambda."""
    _Pickler(packed := io.BytesIO()).dump(job)
    return executor.submit(_call, packed.getvalue())


def _call(job: bytes) -> Any:
    return pickle.loads(job)()


def check(executor: Executor, trial: Task, algorithm: str, problem: str) -> None:
    """Refuse own code that cannot reach a worker, or that is not the same there.

    A worker imports the user's modules anew, and so misses any change made to them here.
    """
    owners = {
        f"problem {problem!r}": own_code.own_code(trial.problems[0]),
        f"algorithm {algorithm!r}": own_code.own_code(trial.algorithms[0]),
        "a flow measure": own_code.own_measures(trial.recording.flow),
    }
    for owner, pieces in owners.items():
        try:
            cloudpickle.dumps(pieces)
        except Exception as error:
            raise ValueError(
                f"{owner} cannot be sent to a worker process ({error}). Open files, locks and "
                "connections inside the function that uses them, or use jobs=1"
            ) from error
    # A counter or a cache differs harmlessly. If a short look finds a difference, a trial on each
    # side shows whether it is such state.
    for thorough in (False, True):
        look = partial(_look, trial, list(owners), thorough)
        try:
            there = send(executor, look).result()
        except Exception as error:
            names = " or ".join(owner for owner, pieces in owners.items() if pieces)
            raise RuntimeError(
                f"a worker process could not load or run the code of {names} "
                f"({type(error).__name__}: {error}). Workers must be able to import your modules "
                "and to run your code without crashing; with jobs=1 it runs in this process"
            ) from error
        here = look()
        found = {k: each for k in owners if (each := own_code.changes(here[k], there[k]))}
        if not found:
            return
    owner, differences = next(iter(found.items()))
    raise ValueError(
        f"{owner} is not the same in a worker process, which imports your modules anew: it sees "
        f"another {own_code.listed(differences)}. Set that in the module's file, or pass it as an "
        "argument with functools.partial, or use jobs=1"
    )


def _look(trial: Task, owners: list[str], thorough: bool) -> dict[str, own_code.Parts]:
    """Fingerprint a trial's own code in this process, and add a value of its objective."""
    problem = trial.problems[0]
    code = (
        own_code.own_code(problem),
        own_code.own_code(trial.algorithms[0]),
        own_code.own_measures(trial.recording.flow),
    )

    def parts() -> dict[str, Any]:
        return {k: Fingerprint(pieces).parts for k, pieces in zip(owners, code, strict=True)}

    before = parts()
    value = value_somewhere(problem) if code[0] else None
    if thorough:
        trial.run()
    found = own_code.without_state(before, parts())
    found[owners[0]]["value at one point"] = value
    return found
