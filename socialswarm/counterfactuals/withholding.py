"""A study whose every trial also runs with one of its discoveries withheld."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from ..driver import engines
from ..driver.task import Task
from ..flow import Trace, cascades
from ..flow.lineage import UnknownDescent
from ..studies import Study
from ..swarm import Swarm, Withhold
from .forks import differs

FACTS = ("discovery", "found_at", "finder", "first_heard", "found_value")
DELAYS = ("lineage", "catch_up", "catch_up_withheld", "changed")


@dataclass(frozen=True)
class Choice:
    """Which discovery to withhold: the first that fits, from iteration `first` to `last`."""

    first: int
    last: int
    steps: int  # for which it is followed
    particle: int | None = None  # by default, it must be a new swarm best
    discovery: int | None = None

    @property
    def name(self) -> str:
        """A name for its folder, such as "first-10-last-60-steps-50"."""
        return "-".join(f"{key}-{value}" for key, value in vars(self).items() if value is not None)

    def flow(self) -> dict[str, Callable[[Trace], Any]]:
        """Give the columns of a trial. They are NaN if it made no such discovery."""
        return {
            **{name: partial(self._fact, name) for name in FACTS},
            "distance": self._distance,
            "lineage": self._lineage,
            **dict.fromkeys(DELAYS[1:], _blank),  # `_PairedTask` fills these, and the gain
            "gain": lambda _: np.nan,
        }

    def _chosen(self, trace: Trace) -> list[int]:
        (t, finder, _, _), ids = trace.events, trace.records
        if self.discovery is not None:
            ids = np.array([self.discovery])
        elif self.particle is not None:
            ids = np.flatnonzero(finder == self.particle)
        return ids[(self.first <= t[ids]) & (t[ids] <= self.last)][:1].tolist()

    def _fact(self, name: str, trace: Trace) -> float:
        t, finder, value, _ = trace.events
        for k in self._chosen(trace):
            return float((k, t[k], finder[k], trace.first_heard(k), value[k])[FACTS.index(name)])
        return np.nan

    def _distance(self, trace: Trace) -> np.ndarray:
        for k in self._chosen(trace):
            end = trace.events.iteration[k] + self.steps
            return cascades.distances(trace, k, np.full(len(trace.nodes), end))
        return _blank(trace)

    def _lineage(self, trace: Trace) -> np.ndarray:
        t, particle, _, _ = trace.events
        for k in self._chosen(trace):
            try:
                ids = cascades.arrivals(trace, k, cascades.members(trace, k, "lineage"))
            except UnknownDescent:
                break
            delay = np.full(len(trace.nodes), np.inf)
            delay[particle[ids]] = t[ids] - t[k]
            return np.where(delay > self.steps, np.inf, delay)
        return _blank(trace)


class WithholdingStudy(Study):
    """One trial of each swarm, from a seed of its own, with and without the chosen discovery."""

    def __init__(self, runs: Mapping[str, tuple[Swarm, int]], problem: Any, choice: Choice) -> None:
        self._seeds = np.array([seed for _, seed in runs.values()], np.uint64)
        self._task = partial(_PairedTask, steps=choice.steps)
        end = choice.last + choice.steps
        swarms = {name: until(swarm, end) for name, (swarm, _) in runs.items()}
        kept: dict[str, Any] = {
            "checkpoints": [end],
            "flow": choice.flow(),
            "graph_measures": False,
        }
        super().__init__(swarms, [problem], 1, end, seed=0, **kept)

    def _identify(self) -> pa.Table:
        identity = super()._identify()
        return identity.set_column(identity.column_names.index("seed"), "seed", [self._seeds])


def until(swarm: Swarm, end: int) -> Swarm:
    """Give the swarm without the events after step `end`."""
    events = [event for event in swarm.events if event.step <= end]
    return swarm if len(events) == len(swarm.events) else swarm.replace(events=events)


def _blank(trace: Trace) -> np.ndarray:
    return np.full(len(trace.nodes), np.nan)


@dataclass(frozen=True)
class _PairedTask(Task):
    steps: int = 0

    def _run(self, heartbeat: Callable[[], Any]) -> dict[str, np.ndarray]:
        columns = super()._run(heartbeat)
        # A study checks the user's code by trials with no flow, and so with no discovery.
        chosen = np.flatnonzero(columns.get("discovery", np.empty(0)) >= 0)
        if len(chosen):
            _, t, finder, heard = (columns[name][chosen].astype(int) for name in FACTS[:4])
            cost = self.problems[0].sign * columns["found_value"][chosen]
            pair = self._start(chosen, t, finder, heard)
            for name, values in _compare(pair, t, cost, self.steps, heartbeat).items():
                columns[name][chosen] = values
        return columns

    def _start(self, chosen: np.ndarray, *secrets: np.ndarray) -> list[Any]:
        """Start two batches of the chosen trials: one that tells, and one that withholds."""
        told: list[Any] = [self.algorithms[k] for k in chosen]
        withheld = [
            swarm.replace(events=[*swarm.events, Withhold(swarm.nodes[finder], t, at)])
            for swarm, t, finder, at in zip(told, *secrets, strict=True)
        ]
        problems, seeds = [self.problems[k] for k in chosen], self.seeds[chosen]
        return [engines.start(self.engine, s, problems, seeds, False) for s in (told, withheld)]


def _compare(
    pair: list[Any], t: np.ndarray, cost: np.ndarray, steps: int, heartbeat: Callable[[], Any]
) -> dict[str, np.ndarray]:
    """Step two batches side by side, for `steps` after each trial's discovery in iteration `t`."""
    delays = np.full((3, *pair[0].best_costs.shape), np.inf)
    best = np.full((2, len(t)), np.inf)
    # Until the first discovery the batches are equal, so those steps are taken in long strides.
    starts = {0, *range(1, t.min(), 100), *range(t.min(), t.max() + steps + 2)}
    for start, stop in pairwise(sorted(starts)):
        heartbeat()
        for engine in pair:
            engine.advance(start, stop - start, None)
        delay, costs = stop - 1 - t, np.array([engine.best_costs for engine in pair])
        changed = differs(*((engine.x, engine.v, engine.p) for engine in pair))
        reached = np.array([*(costs <= cost[:, None]), changed]) & (delay <= steps)[:, None]
        np.minimum(delays, delay[:, None], out=delays, where=reached)
        np.minimum(best, costs.min(axis=2), out=best, where=delay <= steps)
    delays[delays < 0] = np.nan  # it was as good before
    return dict(zip(DELAYS[1:], delays, strict=True)) | {"gain": best[1] - best[0]}
