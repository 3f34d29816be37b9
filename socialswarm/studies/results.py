"""What a study found."""

import os
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

from ..driver.budget import Budget
from ..driver.task import Recording, Task
from . import columns, own_code, reruns
from .analysis import Analysis
from .design import Design
from .manifest import graph_at
from .node_table import node_table
from .storage import Folder
from .trials import Trials

if TYPE_CHECKING:
    from ..agents import SwarmModel


class Results(Analysis):
    """The trials of a study, from `Study.run` or `load_results`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row a trial. Add columns to it or filter it, and the statistics follow.
    failures : pandas.DataFrame
        A row for each trial that raised, with its error. None of them is in `table`.
    settings : dict
        Every setting of the study, its algorithms and its problems, and the versions of the
        libraries that ran it.
    seed : int
        The study's seed.
    paired : bool
        Whether the algorithms shared their starts and draws in each trial.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"ring": ss.topologies.ring(9), "star": ss.topologies.star(9)}
    >>> problems = [ss.problems.sphere(2), ss.problems.rastrigin(2)]
    >>> results = ss.Study(graphs, problems, trials=6, iterations=50, seed=1).run()
    >>> results
    <Results: 24 trials of 2 algorithms on 2 problems; 50 iterations, seed 1>
    >>> results.curves_by(problem="sphere-2")["ring"].shape  # trials, checkpoints
    (6, 51)
    >>> trial = results.table["trial_id"][0]
    >>> model, graph = results.replay(trial), results.graph(trial)
    >>> trial, model.iteration, len(graph)
    ('ring/sphere-2/0', 0, 9)

    Each statistic is a method:

    >>> results.rank()[["algorithm", "wins"]]
      algorithm  wins
    0      star   1.0
    1      ring   0.0
    >>> summary, tests, scores = results.summary(), results.compare(), results.standardize()
    >>> paper, ranks = results.paper_table(baseline="ring"), results.friedman()
    >>> times, solved = results.expected_running_time(), results.ecdf()
    >>> effects = results.anova(["algorithm", "problem"])
    >>> shapes = results.manova("algorithm", checkpoints=[0, 10, 20])
    >>> when = results.anova_over_time("algorithm", checkpoints=[10, 20])
    >>> page = results.report("Ring and star")
    """

    def __init__(
        self, trials: Trials, failures: list[dict[str, Any]], design: Design | None = None
    ) -> None:
        self._trials, self.settings = trials, trials.record
        self._given = design.conditions if design else {"algorithms": {}, "problems": {}}
        self.table = columns.assemble(trials.rows, trials.record, trials.graphs)
        self.failures = pd.DataFrame(failures, columns=[*columns.IDENTITY, "error", "traceback"])
        self.seed: int = self.settings["settings"]["seed"]
        self.paired = self.settings["settings"]["paired"]
        self.budget = Budget(**self.settings["settings"]["budget"])

    @cached_property
    def missing(self) -> pd.DataFrame:
        """What an interrupted or failing study lacks; empty if it is complete.

        A row for each algorithm and problem, with the trials `planned`, `finished` and `failed`.
        """
        return self._trials.missing(self.failures)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The best value so far: a row a trial, by id, and a column a checkpoint."""
        return self._by_checkpoint("curves", "")

    @cached_property
    def tracks(self) -> dict[str, pd.DataFrame]:
        """The curves that `track=` asked for, by name. Each is shaped like `curves`."""
        names = self.settings["settings"].get("track", ())
        return {name: self._by_checkpoint("tracks", f"{name}@") for name in names}

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """A row for each trial and node: flow measures of nodes, and the particles' final bests."""
        return node_table(self._trials)

    @cached_property
    def positions(self) -> pd.Series:
        """Each trial's best position, by id."""
        table = self._trials.table("positions").select(["trial_id", "best_position"])
        return table.to_pandas().set_index("trial_id")["best_position"]

    def curves_by(
        self, by: Any = "algorithm", problem: str | None = None, track: str | None = None
    ) -> dict[Any, pd.DataFrame]:
        """Group the curves on one problem, for `plots.convergence`.

        Parameters
        ----------
        by : str or list of str
            The columns of `table` to group by.
        problem : str, optional
            The problem's name, unless there is only one.
        track : str, optional
            One of `tracks`, in place of the best value so far.

        Returns
        -------
        dict
            Each group's rows of `curves`, by its name.
        """
        names = self.table["problem"].unique().tolist()
        if problem not in names and not (problem is None and len(names) == 1):
            raise ValueError(f"problem must be one of {names}; got {problem!r}")
        if track is not None and track not in self.tracks:
            raise ValueError(f"track must be one of those kept, {list(self.tracks)}; got {track!r}")
        curves = self.curves if track is None else self.tracks[track]
        rows = self.table[self.table["problem"] == (problem or names[0])]
        groups = rows.groupby(by, sort=False, dropna=False)["trial_id"]
        return {name: curves.loc[ids] for name, ids in groups}

    def graph(self, trial_id: str) -> nx.Graph:
        """Give the graph that a trial started on.

        Parameters
        ----------
        trial_id : str
            The row's id.

        Returns
        -------
        networkx.Graph
        """
        _, algorithm, _, replicate, _ = self._find(trial_id)
        if "graphs" not in (entry := self.settings["algorithms"][algorithm]):
            raise ValueError(f"{algorithm!r} is not a swarm, so it has no graph")
        return graph_at(entry, replicate, self._trials.graphs)

    def replay(self, trial_id: str, objective: Any = None, **code: Any) -> "SwarmModel":
        """Give a trial as agents, at step 0. After its `iterations` it has the row's best.

        A trial with code of your own is first run once more, and refused unless it gives its row.

        Parameters
        ----------
        trial_id : str
            The row's id.
        objective : callable or Problem, optional
            Your own function. Results from a folder do not hold it.
        **code
            Likewise any `rule`, `roles`, `rewire`, `particle` or `model` of your own.

        Returns
        -------
        SwarmModel
            The model, of your own class if the swarm has one.
        """
        from ..agents import SwarmModel

        place, algorithm, name, replicate, seed = self._find(trial_id)
        if self.settings["algorithms"][algorithm]["type"] != "Swarm":
            raise ValueError(f"only a swarm has agents; repeat this trial by ss.run(seed={seed})")
        swarm = self._member("algorithms", algorithm, replicate, code or None)
        problem = self._member("problems", name, replicate, objective)
        if code or objective is not None or own_code.own_code(swarm) or own_code.own_code(problem):
            kept = Recording(np.array(self.settings["settings"]["checkpoints"]), {})
            trial = Task("auto", self.budget, kept, [swarm], [problem], *np.c_[[seed, 0]])
            if found := reruns.other_row(trial, self._trials.outcome(place), lambda: None):
                given = {"algorithms": {algorithm: [swarm]}, "problems": {name: [problem]}}
                raise ValueError(
                    f"{self._what_changed(given, replicate)}: {trial_id!r} was run again, and "
                    f"{found}. Give the code as it was when the study ran"
                )
        spending = self.budget.amount if self.budget.unit == "evaluations" else None
        return (swarm.model or SwarmModel)(swarm, problem, seed, evaluations=spending)

    def report(self, title: str = "Study report") -> Any:
        """Give a `Report` of rankings, tests, figures and settings, to `save` or `export`.

        Parameters
        ----------
        title : str
            The page's title.

        Returns
        -------
        Report
        """
        from ..report.study_page import on_study

        return on_study(self, title)

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        algorithms, problems = self.table[["algorithm", "problem"]].nunique()
        failed = f", {len(self.failures):,} more failed" if len(self.failures) else ""
        not_run = f", {count:,} more not run yet" if (count := self._not_run()) else ""
        return (
            f"<Results: {len(self):,} trials of {algorithms:,} algorithms on {problems:,} problems"
            f"{failed}{not_run}; {self.budget.amount:,} {self.budget.unit}, seed {self.seed}>"
        )

    def _not_run(self) -> int:
        planned, finished, failed = self.missing[["planned", "finished", "failed"]].sum()
        return int(planned - finished - failed)

    def _by_checkpoint(self, table: str, prefix: str) -> pd.DataFrame:
        checkpoints = pd.Index(self.settings["settings"]["checkpoints"], name=self.budget.unit)
        stored = self._trials.table(table).select(
            ["trial_id", *(f"{prefix}{at}" for at in checkpoints)]
        )
        return stored.to_pandas().set_index("trial_id").set_axis(checkpoints, axis=1)

    def _member(self, kind: str, name: str, replicate: int, code: Any) -> Any:
        if code is None and name in self._given[kind]:
            return self._given[kind][name].member(replicate)
        return self._trials.rebuild(kind, name, replicate, code)

    def _what_changed(self, given: dict[str, Any], replicate: int) -> str:
        """Name what differs from the stored fingerprints, or else all the code that might."""
        stored = {
            kind: {
                name: {"0": each.get(str(replicate)) or each["0"]} for name, each in code.items()
            }
            for kind, code in self.settings.get("code", {}).items()
        }
        for owner, found in own_code.all_changes(stored, own_code.fingerprints(given)):
            return f"{owner} has changed in {own_code.listed(found)}"
        members = [things[0] for named in given.values() for things in named.values()]
        settings = [setting for member in members for setting in own_code.own_code(member)]
        return f"the {' or '.join(settings) or 'objective'} has changed"

    def _find(self, trial_id: str) -> tuple[int, str, str, int, int]:
        """Give a trial's place among the rows, its algorithm, problem, replicate and seed."""
        rows: Any = self._trials.rows
        place = rows["trial_id"].index(trial_id).as_py() if isinstance(trial_id, str) else -1
        if place < 0:
            example = rows["trial_id"][0].as_py()
            raise KeyError(f"no trial has the id {trial_id!r}; ids read like {example!r}")
        (row,) = rows.slice(place, 1).to_pylist()
        replicate = row["trial"] // self.settings["settings"]["repeats"]
        return place, row["algorithm"], row["problem"], replicate, row["seed"]


def load_results(folder: str | os.PathLike[str]) -> Results:
    """Open the finished trials in a results folder, also of a study that is running or was killed.

    Parameters
    ----------
    folder : str or path
        The folder that `Study.run` was given.

    Returns
    -------
    Results
        Its trials. If some have not been run, a warning and `missing` say which.

    Examples
    --------
    >>> import tempfile
    >>> import socialswarm as ss
    >>> study = ss.Study({"ring": ss.topologies.ring(9)}, [ss.problems.sphere(2)], 3, 50, seed=1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = study.run(folder)
    ...     len(ss.load_results(folder))
    3
    """
    store = Folder(folder)
    parts = store.parts()
    rows = store.table("results")
    record = store.record()  # last, so that it covers every trial read before it
    if record is None:
        raise FileNotFoundError(f"{store.path} holds no study: it has no study.json")
    trials = Trials(record, store.graphs(), parts, {"results": rows}, store)
    if trials.rows is None:
        raise ValueError(f"the study in {store.path} has no finished trial yet")
    done = set(trials.rows["trial_id"].to_pylist()) if (failures := store.failures()) else ()
    results = Results(trials, [each for each in failures if each["trial_id"] not in done])
    if not_run := results._not_run():
        first = results.missing.query("finished + failed < planned").iloc[0]
        warnings.warn(
            f"the study in {store.path} is unfinished: {not_run:,} trials have not been run, such "
            f"as those of {first.algorithm!r} on {first.problem!r}, which has {first.finished:,} "
            f"of {first.planned:,}. See results.missing, and run the study again to complete it",
            stacklevel=2,
        )
    return results
