"""Hands a study's trials to threads, processes or an executor, and gathers what they finish."""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import loky
import pyarrow as pa

from .. import checks
from ..driver.task import Finished, Task
from ..problems.built_in import BuiltIn
from . import own_code, reruns, workers

CLUSTER_TASKS = 1024  # handed to an executor at once, since its size is unknown

Job = Callable[..., tuple[Finished, str | None]]  # takes a heartbeat, if there is one
Submit = Callable[[Job], Future[Any]]


def count_workers(jobs: int, executor: Any) -> int:
    """Give how many workers `jobs` asks for."""
    if executor is not None:
        if not hasattr(executor, "submit"):
            raise TypeError(f"executor must be a concurrent.futures executor; got {executor!r}")
        if jobs != 1:
            raise ValueError(f"give jobs or executor, not both; got jobs={jobs!r}")
    return loky.cpu_count() if jobs == -1 else checks.whole("jobs, unless -1 for all cores,", jobs)


class Running(NamedTuple):
    """A task that has been handed out."""

    group: int
    task: Task
    code: set[Hashable]  # the own code that it runs
    checking: set[Hashable]  # the part of that for which it is the first task


@dataclass
class Execution:
    """Runs groups of trials. `deliver` and `tick` are called in this thread.

    The first task that runs some code of the user's also checks it, and nothing that rests on that
    code is delivered until the check has passed.
    """

    identity: pa.Table  # which trial each row is
    stored: bool  # whether the results go into a folder
    deliver: Callable[[Finished], None]
    tick: Callable[[], None]
    checked: set[Hashable] = field(default_factory=set)

    def run(self, groups: list[Task], jobs: int, executor: Any) -> None:
        """Run all trials of `groups`."""
        # An objective that keeps state, such as a logger, must stay in this process.
        alone = jobs == 1 and executor is None
        here = [group for group in groups if alone or group.problems[0].reset]
        away = [group for group in groups if not (alone or group.problems[0].reset)]
        self._gather(here, 1, lambda job: _done(job(self.tick)), 1)
        if executor is not None:
            executor = executor.get_executor() if hasattr(executor, "get_executor") else executor
            self._send(away, executor, 32, CLUSTER_TASKS)
            return
        if chosen := [group for group in away if _releases_gil(group)]:
            with _threads(jobs) as submit:
                self._gather(chosen, jobs, submit, 2 * jobs)
        if chosen := [group for group in away if not _releases_gil(group)]:
            # Workers that are kept from an earlier study hold the user's modules as they were then.
            reuse = False if any(map(self._code, chosen)) else "auto"
            pool = loky.get_reusable_executor(jobs, reuse=reuse)
            try:
                self._send(chosen, pool, jobs, 2 * jobs)
            except BaseException:
                pool.shutdown(wait=True, kill_workers=True)
                raise

    def _send(self, groups: list[Task], executor: Executor, jobs: int, most: int) -> None:
        seen: set[Hashable] = set()
        for group in groups:
            if (code := self._code(group)) - seen:
                names = (self._name(group, kind) for kind in ("algorithm", "problem"))
                workers.check(executor, group.part(0, 1), *names)
                seen |= code
        self._gather(groups, jobs, partial(workers.send, executor), most)

    def _name(self, task: Task, column: str = "trial_id", k: int = 0) -> str:
        return self.identity[column][int(task.rows[k])].as_py()

    def _code(self, group: Task) -> set[Hashable]:
        """Give a key for each piece of own code that a group runs."""
        objective = own_code.own_code(group.problems[0]) and self._name(group, "problem")
        flow = bool(own_code.own_measures(group.recording.flow))
        return {key for key in (own_code.sources(group.algorithms[0]), objective, flow) if key}

    def _gather(self, groups: list[Task], jobs: int, submit: Submit, most: int) -> None:
        pace: dict[int, float] = {}
        running: dict[Future[Any], Running] = {}
        codes = [self._code(group) for group in groups]
        try:
            for number, task in _tasks(groups, jobs, pace):
                new = codes[number] - self.checked
                self.checked |= new
                future = submit(partial(_work, task, bool(new), self.stored))
                running[future] = Running(number, task, codes[number], new)
                while len(running) >= most:
                    self._collect(running, pace)
            while running:
                self._collect(running, pace)
        finally:
            for future in running:
                future.cancel()

    def _collect(self, running: dict[Future[Any], Running], pace: dict[int, float]) -> None:
        unsure: set[Hashable] = set()
        free = []
        for future, each in running.items():
            free += [] if each.code & unsure else [future]
            unsure |= each.checking
        done = wait(free, timeout=0.2, return_when=FIRST_COMPLETED).done
        for future in sorted(done, key=lambda future: future.exception() is not None):
            if isinstance(error := future.exception(), Exception):
                raise RuntimeError(self._lost(running, error)) from error
            (number, task, _, checking), (finished, doubt) = running.pop(future), future.result()
            if doubt:
                raise ValueError(f"the study stopped at {self._name(task)!r}, because {doubt}")
            if not finished.batches:  # all of it failed, so the next task must check instead
                self.checked -= checking
            pace[number] = finished.seconds / len(task) + 1e-9
            self.deliver(finished)
        self.tick()

    def _lost(self, running: dict[Future[Any], Running], error: Exception) -> str:
        lost = [
            each.task for future, each in running.items() if future.done() and future.exception()
        ]
        spans = [
            repr(self._name(task)) + (f" to {self._name(task, k=-1)!r}" if len(task) > 1 else "")
            for task in lost[:4]
        ]
        return (
            f"a worker was lost while it ran one of the trials {', '.join(spans)} "
            f"({type(error).__name__}). The objective may have crashed or ended its process, or "
            "memory may have run out: jobs=1 shows a crash here, and fewer jobs need less memory. "
            "Trials that are in a folder already are kept"
        )


def _work(
    task: Task, check: bool, stored: bool, heartbeat: Callable[[], Any] = lambda: None
) -> tuple[Finished, str | None]:
    """Run a task, and say what is wrong with its own code if it is the one to check that."""
    finished = task.run(heartbeat)
    if check and finished.batches:
        return finished, reruns.check_first(task, finished.batches[-1], stored, heartbeat)
    return finished, None


def _releases_gil(group: Task) -> bool:
    compiled = group.engine == "compiled" and group.problems[0].formula is not None
    return compiled and not (group.recording.flow or getattr(group.algorithms[0], "rewire", None))


def _done(result: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(result)
    return future


@contextmanager
def _threads(jobs: int) -> Iterator[Submit]:
    stop = threading.Event()

    def heartbeat() -> None:
        if stop.is_set():
            raise KeyboardInterrupt

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield lambda job: pool.submit(job, heartbeat)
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
        if own_code.own_code(group.algorithms[0]):  # two trials show state that they would share
            least = max(least, min(2, group.batch_size))
        while start < len(group):
            size = int((0.5 if built_in else 2.0) / pace.get(number, float("inf")))
            task = group.part(start, max(least, min(size, left // (2 * jobs - 1))))
            yield number, task
            start, left = start + len(task), left - len(task)
