"""What a study found."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import networkx as nx
import pandas as pd

from ..driver.budget import Budget
from . import columns
from .analysis import Analysis
from .design import Condition, of_replicate
from .manifest import algorithm_of, graph_of, problem_of
from .probes import behavior, is_own
from .storage import Folder
from .trials import Trials

if TYPE_CHECKING:
    from ..agents import SwarmModel
    from ..report import Report


class Results(Analysis):
    """The trials of a study, from `Study.run` or `load_results`.

    Attributes:
        table: A row a trial. Add columns to it or filter it, and the methods follow.
        failures: A row for each trial that raised, with its error. None of them is in `table`.
        settings: Every setting of the study, its algorithms and its problems, and the versions
            of the libraries that ran it.
    """

    def __init__(
        self,
        trials: Trials,
        failures: list[dict[str, Any]],
        algorithms: Iterable[Condition] = (),
        problems: Iterable[Condition] = (),
    ) -> None:
        self._trials, self.settings = trials, trials.record
        self._algorithms = {condition.name: condition for condition in algorithms}
        self._problems = {condition.name: condition for condition in problems}
        self.table = columns.assemble(trials.rows, trials.record, trials.graphs)
        self.failures = pd.DataFrame(failures, columns=[*columns.IDENTITY, "error", "traceback"])
        self.seed: int = self.settings["settings"]["seed"]
        self.paired = self.settings["settings"]["paired"]
        self.budget = Budget(**self.settings["settings"]["budget"])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The best value so far: a row a trial, by id, and a column a checkpoint."""
        curves = self._trials.table("curves").to_pandas().set_index("trial_id")
        return curves.set_axis(curves.columns.astype(int).rename(self.budget.unit), axis=1)

    @cached_property
    def positions(self) -> pd.Series:
        """Each trial's best position, by id."""
        table = self._trials.table("positions").select(["trial_id", "best_position"])
        return table.to_pandas().set_index("trial_id")["best_position"]

    def curves_by(
        self, by: Any = "algorithm", problem: str | None = None
    ) -> dict[Any, pd.DataFrame]:
        """The curves on one problem, grouped by some columns, for `plots.convergence`."""
        names = self.table["problem"].unique().tolist()
        if problem not in names and not (problem is None and len(names) == 1):
            raise ValueError(f"problem must be one of {names}; got {problem!r}")
        rows = self.table[self.table["problem"] == (problem or names[0])]
        groups = rows.groupby(by, sort=False, dropna=False)["trial_id"]
        return {name: self.curves.loc[ids] for name, ids in groups}

    def graph(self, trial_id: str) -> nx.Graph:
        """The graph that a trial started on."""
        _, algorithm, _, replicate, _ = self._find(trial_id)
        if "graphs" not in (entry := self.settings["algorithms"][algorithm]):
            raise ValueError(f"{algorithm!r} is a genetic algorithm, which has no graph")
        return graph_of(self._trials.graphs[of_replicate(entry["graphs"], replicate)])

    def replay(
        self, trial_id: str, objective: Any = None, *, check_objective: bool = True, **code: Any
    ) -> SwarmModel:
        """That trial as agents, at step 0. Stepped `iterations` times, it has the row's best value.

        Results from a folder lack your own code, so give it again: the function as `objective`,
        and any `rule=`, `rewire=` or `particle=`. It is checked against what was stored.
        """
        from ..agents import SwarmModel

        row, algorithm, name, replicate, seed = self._find(trial_id)
        entry = self.settings["algorithms"][algorithm]
        if entry["type"] != "Swarm":
            raise ValueError(f"a genetic algorithm has no agents; repeat it by ss.run(seed={seed})")
        live: Any = self._algorithms.get(algorithm)
        if live and not code:
            swarm = live.member(replicate)
        else:
            swarm = algorithm_of(entry, replicate, self._trials.graphs, code)
            if code:
                first: Any = algorithm_of(entry, 0, self._trials.graphs, code)
                then = entry.get("own_code_behavior") or behavior(live.members[0], self.budget)
                if behavior(first, self.budget) != then:
                    raise ValueError(f"this {' or '.join(code)} is not what {algorithm!r} ran with")
        if name in self._problems and objective is None:
            problem = self._problems[name].member(replicate)
        else:
            problem = problem_of(self.settings["problems"][name], replicate, objective)
        if check_objective and is_own(problem):
            self._trials.check_objective(problem, row, self._trials.table("positions"))
        spending = self.budget.amount if self.budget.unit == "evaluations" else None
        return SwarmModel(swarm, problem, seed, evaluations=spending)

    def report(self, title: str = "Study report") -> Report:
        """Rankings, tests, figures and settings, to `save` as one page or `export` as files."""
        from ..report.study_page import on_study

        return on_study(self, title)

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        algorithms, problems = self.table[["algorithm", "problem"]].nunique()
        failed = f", {len(self.failures):,} more failed" if len(self.failures) else ""
        return (
            f"<Results: {len(self):,} trials of {algorithms:,} algorithms on {problems:,} problems"
            f"{failed}; {self.budget.amount:,} {self.budget.unit}, seed {self.seed}>"
        )

    def _find(self, trial_id: str) -> tuple[int, str, str, int, int]:
        """A trial's place among the stored rows, its algorithm, problem, replicate and seed."""
        rows: Any = self._trials.rows
        place = rows["trial_id"].index(trial_id).as_py() if isinstance(trial_id, str) else -1
        if place < 0:
            example = rows["trial_id"][0].as_py()
            raise KeyError(f"no trial has the id {trial_id!r}; ids read like {example!r}")
        (row,) = rows.slice(place, 1).to_pylist()
        replicate = row["trial"] // self.settings["settings"]["repeats"]
        return place, row["algorithm"], row["problem"], replicate, row["seed"]


def load_results(folder: str | os.PathLike[str]) -> Results:
    """Every finished trial in a results folder, also of a study that is running or was killed."""
    store = Folder(folder)
    parts = store.parts()
    rows = store.table("results")
    record = store.record()  # last, so that it covers every trial read before it
    if record is None:
        raise FileNotFoundError(f"{store.path} holds no study: it has no study.json")
    trials = Trials(record, store.graphs(), parts, {"results": rows}, store)
    if trials.rows is None:
        raise ValueError(f"the study in {store.path} has no finished trial yet")
    return Results(trials, store.failures())
