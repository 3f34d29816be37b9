"""A share of a study's trials, as one worker runs it."""

import time
import traceback
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..flow import Trace
from ..flow.recorder import trace_size
from ..problems import Problem
from . import engines
from .budget import Budget
from .loop import BatchRun
from .noise import NoisyRun
from .tracks import Tracker

TRACES = 2**26  # bytes of traces that a batch may hold


class Finished(NamedTuple):
    """What a task gives back."""

    batches: list[dict[str, np.ndarray]]  # columns; "row" holds each trial's number in the study
    failures: list[tuple[int, str, str]]  # row, error, traceback
    seconds: float


@dataclass(frozen=True)
class Recording:
    """What is kept of each trial, beside its result."""

    checkpoints: np.ndarray
    flow: Mapping[str, Callable[[Trace], Any]]
    track: Sequence[str] = ()
    particle_bests: bool = False


@dataclass(frozen=True)
class Task:
    """Trials that can share batches. The sequences have one entry a trial."""

    engine: str
    budget: Budget
    recording: Recording
    algorithms: Sequence[engines.Algorithm]
    problems: Sequence[Problem]
    seeds: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, start: int, size: int) -> "Task":
        """Give `size` of the trials, from `start`."""
        names, span = ("algorithms", "problems", "seeds", "rows"), slice(start, start + size)
        return replace(self, **{name: getattr(self, name)[span] for name in names})

    @property
    def batch_size(self) -> int:
        """How many of the trials run side by side."""
        algorithm = self.algorithms[0]
        size = engines.batch_size(self.engine, algorithm, self.problems[0])
        traces = trace_size(self.budget.iterations(algorithm.size) + 1, algorithm)
        return max(1, min(size, int(TRACES / traces))) if self.recording.flow else size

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
        kept, problem = self.recording, self.problems[0]
        measured: dict[str, list[Any]] = {name: [None] * len(self) for name in kept.flow}

        def measure(trial: int, trace: Trace) -> None:
            for name, function in kept.flow.items():
                measured[name][trial] = _as_measure(name, function(trace), trace.nodes)

        tracker = None
        if kept.track or kept.particle_bests:
            final, trials = kept.particle_bests, len(self)
            tracker = Tracker(kept.track, kept.checkpoints, final, trials, problem.noisy)
            eventless = not any(getattr(algorithm, "events", ()) for algorithm in self.algorithms)
            if eventless and self.engine != "agents" and self.budget.unit == "iterations":
                tracker.follow_costs(trials, self.algorithms[0].size)
        on_trace = measure if kept.flow else None
        engine = engines.start(
            self.engine, self.algorithms, self.problems, self.seeds, bool(kept.flow), self.budget
        )
        first_position = engine.x[:, 0].astype(float)
        batch_run = (NoisyRun if problem.noisy else BatchRun)(
            engine, problem, self.seeds, self.budget, kept.checkpoints, on_trace, tracker
        ).run(lambda _: heartbeat())
        columns = {
            "row": self.rows,
            **batch_run.columns(),
            **{name: np.array(values) for name, values in measured.items()},
            "curve": problem.sign * batch_run.curves,
            "best_position": batch_run.position,
            "first_position": first_position,
            "first_value": problem.sign * batch_run.first_cost,
        }
        if tracker:
            columns |= {f"{name}@": track for name, track in tracker.tracks.items()}
            if tracker.final:
                columns["particle_values"] = np.array(tracker.values)
                columns["particle_positions"] = np.reshape(tracker.positions, (len(self), -1))
        return columns


def _as_measure(name: str, value: Any, nodes: Sequence[Hashable]) -> float | np.ndarray:
    """Give what a flow function returned as one number, or as one for each node in turn."""
    if isinstance(value, float):
        return value
    if hasattr(value, "items"):  # a dict or a Series
        by_label = dict(value.items())
        value = [by_label.pop(label, np.nan) for label in nodes]
        for label in by_label:
            raise ValueError(
                f"flow measure {name!r} gave a value for {label!r}, which is no node. A dict or "
                'a Series must go by label, as a table does after set_index("particle")'
            )
    if value is None or np.shape(value) not in ((), (len(nodes),)):
        raise ValueError(
            f"flow measure {name!r} must give a number, or one for each of the {len(nodes)} "
            f"nodes; got {value!r:.200}"
        )
    return np.asarray(value, float)
