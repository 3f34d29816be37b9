"""Hands a study's trials to threads, processes or an executor, and gathers what they finish."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any

import cloudpickle
import loky

from .. import checks
from ..driver.batch import Finished, Task, call
from ..flow import MEASURES
from ..problems.built_in import BuiltIn
from . import probes

CLUSTER_TASKS = 1024  # handed to an executor at once, since its size is unknown

Submit = Callable[[Task], Future[Finished]]


def workers(jobs: int, executor: Any) -> int:
    """How many workers `jobs` asks for."""
    if executor is not None:
        if not hasattr(executor, "submit"):
            raise TypeError(f"executor must be a concurrent.futures executor; got {executor!r}")
        if jobs != 1:
            raise ValueError(f"give jobs or executor, not both; got jobs={jobs!r}")
    return loky.cpu_count() if jobs == -1 else checks.whole("jobs, unless -1 for all cores,", jobs)


def execute(
    groups: list[Task],
    jobs: int,
    executor: Any,
    check: bool,
    deliver: Callable[[Finished], None],
    tick: Callable[[], None],
) -> None:
    """Run all trials of `groups`. `deliver` and `tick` are called in this thread."""
    # An objective that keeps state, such as a logger, must stay in this process.
    alone = jobs == 1 and executor is None
    here = [group for group in groups if alone or group.problems[0].reset]
    away = [group for group in groups if not (alone or group.problems[0].reset)]
    _gather(here, 1, lambda task: _done(task.run(tick)), 1, deliver, tick)
    if executor is not None:
        executor = executor.get_executor() if hasattr(executor, "get_executor") else executor
        if check and not isinstance(executor, ThreadPoolExecutor):
            _check_workers(executor, away)
        _gather(away, 32, _shipper(executor), CLUSTER_TASKS, deliver, tick)
        return
    if chosen := [group for group in away if _releases_gil(group)]:
        with _threads(jobs) as submit:
            _gather(chosen, jobs, submit, 2 * jobs, deliver, tick)
    if chosen := [group for group in away if not _releases_gil(group)]:
        # Workers that are kept from an earlier study hold the user's modules as they were then.
        pool = loky.get_reusable_executor(jobs, reuse=False if _with_own_code(chosen) else "auto")
        try:
            if check:
                _check_workers(pool, chosen)
            _gather(chosen, jobs, _shipper(pool), 2 * jobs, deliver, tick)
        except BaseException:
            pool.shutdown(wait=True, kill_workers=True)
            raise


def _with_own_code(groups: list[Task]) -> list[Task]:
    """One trial for each mix of the user's own code."""
    mixes: dict[Any, Task] = {}
    for group in groups:
        algorithm, problem = group.algorithms[0], group.problems[0]
        code = tuple(getattr(algorithm, name) for name in probes.own_code(algorithm))
        function = getattr(problem.function, "__code__", type(problem.function))
        if code or probes.is_own(problem) or not set(group.flow.values()) <= set(MEASURES.values()):
            mixes.setdefault((code, function), group.part(0, 1))
    return list(mixes.values())


def _check_workers(executor: Executor, groups: list[Task]) -> None:
    """Workers import the user's modules anew, and so miss any change made to them here."""
    for task in _with_own_code(groups):
        there = executor.submit(call, cloudpickle.dumps(partial(probes.all_of, task)))
        for what, does in probes.all_of(task).items():
            if there.result()[what] != does and probes.all_of(task)[what] == does:  # not noise
                raise ValueError(
                    f"the {what} does something else in a worker process. Does it read a "
                    "variable that was set after its module was imported? Pass that as an "
                    "argument, with functools.partial, or use jobs=1"
                )


def _releases_gil(group: Task) -> bool:
    return group.engine == "compiled" and not (
        group.flow or getattr(group.algorithms[0], "rewire", None)
    )


def _done(finished: Finished) -> Future[Finished]:
    future: Future[Finished] = Future()
    future.set_result(finished)
    return future


def _shipper(executor: Executor) -> Submit:
    return lambda task: executor.submit(call, cloudpickle.dumps(task.run))


@contextmanager
def _threads(jobs: int) -> Iterator[Submit]:
    stop = threading.Event()

    def heartbeat() -> None:
        if stop.is_set():
            raise KeyboardInterrupt

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield lambda task: pool.submit(task.run, heartbeat)
        finally:
            stop.set()


def _tasks(groups: list[Task], jobs: int, pace: dict[int, float]) -> Iterator[tuple[int, Task]]:
    """Cut groups into tasks of a second or so: short enough to lose little when killed.

    `pace` holds each group's seconds a trial, once known. Until then a user's objective, which
    may be slow, gets one trial a task. Tasks shrink at the end, so the workers finish together.
    """
    left = sum(map(len, groups))
    fair = -(-left // jobs)  # no task is larger, so that every worker gets one
    for number, group in enumerate(groups):
        built_in = isinstance(group.problems[0].function, BuiltIn)
        least, start = min(group.batch_size if built_in else 1, fair), 0
        while start < len(group):
            size = int((0.5 if built_in else 2.0) / pace.get(number, float("inf")))
            task = group.part(start, max(least, min(size, left // (2 * jobs))))
            yield number, task
            start, left = start + len(task), left - len(task)


def _gather(
    groups: list[Task],
    jobs: int,
    submit: Submit,
    most: int,
    deliver: Callable[[Finished], None],
    tick: Callable[[], None],
) -> None:
    pace: dict[int, float] = {}
    running: dict[Future[Finished], tuple[int, int]] = {}

    def collect() -> None:
        done = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
        for future in sorted(done, key=lambda future: future.exception() is not None):
            (number, size), finished = running.pop(future), future.result()
            pace[number] = finished.seconds / size + 1e-9
            deliver(finished)
        tick()

    try:
        for number, task in _tasks(groups, jobs, pace):
            running[submit(task)] = number, len(task)
            while len(running) >= most:
                collect()
        while running:
            collect()
    finally:
        for future in running:
            future.cancel()
