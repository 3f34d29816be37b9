"""Hands a study's trials to threads, processes or an executor, and gathers what they finish."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

import cloudpickle
import loky

from .. import checks
from ..driver.batch import Finished, Task, run_pickled
from ..problems.built_in import BuiltIn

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
        _gather(away, 32, _shipper(executor), CLUSTER_TASKS, deliver, tick)
        return
    for pool, free in ((_threads, True), (_processes, False)):
        if chosen := [g for g in away if _releases_gil(g) == free]:
            with pool(jobs) as submit:
                _gather(chosen, jobs, submit, 2 * jobs, deliver, tick)


def _releases_gil(group: Task) -> bool:
    return group.engine == "compiled" and not (
        group.flow or getattr(group.algorithms[0], "rewire", None)
    )


def _done(finished: Finished) -> Future[Finished]:
    future: Future[Finished] = Future()
    future.set_result(finished)
    return future


def _shipper(executor: Executor) -> Submit:
    return lambda task: executor.submit(run_pickled, cloudpickle.dumps(task))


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


@contextmanager
def _processes(jobs: int) -> Iterator[Submit]:
    pool = loky.get_reusable_executor(jobs)
    try:
        yield _shipper(pool)
    except BaseException:
        pool.shutdown(wait=True, kill_workers=True)
        raise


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
