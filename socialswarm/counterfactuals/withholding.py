"""A study whose every trial also runs with one of its discoveries withheld."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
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

FACTS = ("discovery", "found_at", "finder", "found_value", "first_heard")
DELAYS = ("lineage", "catch_up", "catch_up_withheld", "changed")
COMPARED = ("distance", *DELAYS, "gain")


@dataclass(frozen=True)
class Choice:
    """Which discovery to withhold: the first that fits, from iteration `first` to `last`."""

    first: int
    last: int
    particle: int | None = None  # by default, it must be a new swarm best
    discovery: int | None = None

    def fact(self, name: str, trace: Trace) -> float:
        """Give one of the `FACTS` of that discovery; NaN if there is none."""
        (t, finder, value, _), ids = trace.events, trace.records
        if self.discovery is not None:
            ids = np.array([self.discovery])
        elif self.particle is not None:
            ids = np.flatnonzero(finder == self.particle)
        for k in ids[(self.first <= t[ids]) & (t[ids] <= self.last)][:1]:
            return float((k, t[k], finder[k], value[k], trace.first_heard(k))[FACTS.index(name)])
        return np.nan


class WithholdingStudy(Study):
    """One trial of each swarm, from a seed of its own, compared for `steps` after its discovery."""

    def __init__(
        self, runs: Mapping[str, tuple[Swarm, int]], problem: Any, choice: Choice, steps: int
    ) -> None:
        self._seeds = [seed for _, seed in runs.values()]
        self._task = partial(_PairedTask, steps=steps)
        end = choice.last + steps
        swarms = {name: until(swarm, end) for name, (swarm, _) in runs.items()}
        flow = {name: partial(choice.fact, name) for name in FACTS}
        flow |= {name: partial(_not_yet, name) for name in COMPARED}
        options: dict[str, Any] = {"checkpoints": [end], "flow": flow, "graph_measures": False}
        super().__init__(swarms, [problem], 1, end, seed=0, **options)

    def _identify(self) -> pa.Table:
        identity, seeds = super()._identify(), np.array(self._seeds, np.uint64)
        return identity.set_column(identity.column_names.index("seed"), "seed", [seeds])


def until(swarm: Swarm, end: int) -> Swarm:
    """Give the swarm without the events after step `end`."""
    return swarm.replace(events=[event for event in swarm.events if event.step <= end])


def _not_yet(name: str, trace: Trace) -> Any:
    """Hold the place of a column that `_PairedTask` fills."""
    return np.full(() if name == "gain" else len(trace.nodes), np.nan)


@dataclass(frozen=True)
class _PairedTask(Task):
    steps: int = 0

    def _run(self, heartbeat: Callable[[], Any]) -> dict[str, np.ndarray]:
        columns = super()._run(heartbeat)
        # A study checks the user's code by trials with no flow, and so with no discovery.
        chosen = np.flatnonzero(columns.get("discovery", np.empty(0)) >= 0)
        if len(chosen):
            facts = {name: columns[name][chosen] for name in FACTS}
            for k, compared in zip(chosen, self._pairs(chosen, facts, heartbeat), strict=True):
                for name, value in compared.items():
                    columns[name][k] = value
        return columns

    def _pairs(
        self, chosen: np.ndarray, facts: dict[str, np.ndarray], heartbeat: Callable[[], Any]
    ) -> Iterator[dict[str, Any]]:
        """Run the chosen trials with and without the telling, side by side, and compare each."""
        ids, t, finder, heard = (facts[k].astype(int) for k in FACTS if k != "found_value")
        swarms: list[Any] = [self.algorithms[k] for k in chosen]
        secretive = [
            swarm.replace(events=[*swarm.events, Withhold(swarm.nodes[i], when, at)])
            for swarm, i, when, at in zip(swarms, finder, t, heard, strict=True)
        ]
        problems, seeds = [self.problems[k] for k in chosen], self.seeds[chosen]
        both: list[Any] = [
            engines.start(self.engine, s, problems, seeds, True) for s in (swarms, secretive)
        ]
        changed = np.full((len(chosen), swarms[0].size), np.inf)
        watched, end = range(t.min(), t.max() + self.steps + 1), self.budget.amount + 1
        cuts = sorted({0, 1, *watched, watched.stop, end})
        for start, stop in pairwise(cuts):
            heartbeat()
            for engine in both:
                engine.advance(start, stop - start, None)
            if start in watched:
                now = differs(*((engine.x, engine.v, engine.p) for engine in both))
                changed = np.where(now, np.minimum(changed, (start - t)[:, None]), changed)
        for k, discovery in enumerate(ids):
            told, withheld = (engine.take_trace(k) for engine in both)
            if told.events.value[discovery : discovery + 1] != facts["found_value"][k]:
                raise ValueError("the run did not repeat: does the objective hold hidden state?")
            yield _compare(told, withheld, discovery, self.steps, changed[k])


def _compare(
    told: Trace, withheld: Trace, discovery: int, steps: int, changed: np.ndarray
) -> dict[str, Any]:
    """Give the `COMPARED` columns of one pair of runs."""
    n, t, cost = len(told.nodes), int(told.events.iteration[discovery]), told.costs[discovery]
    delays = {
        "lineage": np.full(n, np.nan),
        "catch_up": _joined(told, told.costs <= cost, t),
        "catch_up_withheld": _joined(withheld, withheld.costs <= cost, t),
        "changed": changed,
    }
    with suppress(UnknownDescent):
        delays["lineage"] = _joined(told, cascades.members(told, discovery, "lineage"), t)
    with_it, without = (r.costs[r.events.iteration <= t + steps].min() for r in (told, withheld))
    return {
        **{name: np.where(delay > steps, np.inf, delay) for name, delay in delays.items()},
        "distance": cascades.distances(told, discovery, np.full(n, t + steps)),
        "gain": without - with_it,
    }


def _joined(trace: Trace, member: np.ndarray, t: int) -> np.ndarray:
    """Give each particle's delay from iteration `t` to its first member; NaN if that was before."""
    delay = np.full(len(trace.nodes), np.inf)
    np.minimum.at(delay, trace.events.particle[member], trace.events.iteration[member] - t)
    return np.where(delay < 0, np.nan, delay)
