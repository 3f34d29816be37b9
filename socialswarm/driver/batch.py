"""A share of a study's trials, as one worker runs it."""

import pickle
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..flow import Trace
from ..flow.recorder import trace_size
from ..problems import Problem
from . import engines
from .budget import Budget
from .loop import BatchRun

TRACES = 2**26  # bytes of traces that a batch may hold


class Finished(NamedTuple):
    """What a task gives back."""

    batches: list[dict[str, np.ndarray]]  # columns; "row" holds each trial's number in the study
    failures: list[tuple[int, str, str]]  # row, error, traceback
    seconds: float


@dataclass(frozen=True)
class Task:
    """Trials that can share batches. The sequences have one entry a trial."""

    engine: str
    budget: Budget
    checkpoints: np.ndarray
    flow: Mapping[str, Callable[[Trace], float]]
    algorithms: Sequence[engines.Algorithm]
    problems: Sequence[Problem]
    seeds: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, start: int, size: int) -> "Task":
        names, span = ("algorithms", "problems", "seeds", "rows"), slice(start, start + size)
        return replace(self, **{name: getattr(self, name)[span] for name in names})

    @property
    def batch_size(self) -> int:
        algorithm = self.algorithms[0]
        size = engines.batch_size(self.engine, algorithm, self.problems[0])
        traces = trace_size(self.budget.iterations(algorithm.size) + 1, algorithm.size)
        return max(1, min(size, int(TRACES / traces))) if self.flow else size

    def run(self, heartbeat: Callable[[], Any] = lambda: None) -> Finished:
        """Run every trial. `heartbeat` is called often, and may raise KeyboardInterrupt."""
        began, batches, failures = time.perf_counter(), [], []
        size = -(-len(self) // -(-len(self) // self.batch_size))  # even batches
        waiting = [self.part(start, size) for start in range(0, len(self), size)]
        while waiting:
            batch = waiting.pop(0)
            try:
                batches.append(batch._run(heartbeat))
            except Exception as error:
                if len(batch) > 1:  # find out which trials it was
                    waiting += [batch.part(k, 1) for k in range(len(batch))]
                else:
                    what = f"{type(error).__name__}: {error}"
                    failures.append((int(batch.rows[0]), what, traceback.format_exc()))
        return Finished(batches, failures, time.perf_counter() - began)

    def _run(self, heartbeat: Callable[[], Any]) -> dict[str, np.ndarray]:
        measured = {name: np.empty(len(self)) for name in self.flow}

        def measure(trial: int, trace: Trace) -> None:
            for name, function in self.flow.items():
                measured[name][trial] = float(function(trace))

        problem, tracing = self.problems[0], bool(self.flow)
        engine = engines.start(self.engine, self.algorithms, self.problems, self.seeds, tracing)
        first_position = engine.x[:, 0].astype(float)
        on_trace = measure if tracing else None
        batch_run = BatchRun(engine, problem, self.seeds, self.budget, self.checkpoints, on_trace)
        batch_run.run(lambda _: heartbeat())
        return {
            "row": self.rows,
            **batch_run.columns(),
            **measured,
            "curve": problem.sign * batch_run.curves,
            "best_position": batch_run.position,
            "first_position": first_position,
            "first_value": problem.sign * batch_run.first_cost,
        }


def call(job: bytes) -> Any:
    """For another process. The bytes are cloudpickle's, so any executor can carry a lambda."""
    return pickle.loads(job)()
