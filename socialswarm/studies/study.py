"""A study: algorithms × problems × trials, run in memory or into a folder."""

import copy
import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext
from itertools import product
from typing import Any

import numpy as np

from .. import checks, draws
from ..driver import engines
from ..driver.budget import PATIENCE, Budget
from ..driver.task import Recording, Task
from ..driver.tracks import TRACKS, check_has_bests
from ..flow import Trace
from ..flow.measures import MEASURES
from ..flow.recorder import trace_size
from ..swarm import Reseed
from . import batching, columns
from .design import Condition, Design, algorithm_conditions, problem_conditions
from .execution import count_workers
from .results import Results
from .resuming import under_stored_names
from .session import Session
from .storage import Folder

Flow = Mapping[str, Callable[[Trace], Any]]


class Study:
    """Every algorithm on every problem, `trials` times.

    Parameters
    ----------
    algorithms : dict
        By name: a `Swarm`, a plain graph, a `GraphFamily`, a `GeneticAlgorithm` or an `Optimizer`.
    problems : list or dict
        `Problem`, `ProblemFamily` or ioh problems, in a list or by name.
    trials : int
        Runs of each algorithm on each problem.
    iterations, evaluations, run_on, patience : int, optional
        The budget of each trial, as in `run`.
    seed : int, optional
        By default one is drawn, or taken from the folder that the study resumes.
    paired : bool
        Give all algorithms the same starts and draws in each trial.
    factors : dict, optional
        Settings to cross the algorithms with, each with a list or dict of levels, as in
        `{"include_self": [True, False], "rule.phi": [2.0, 2.05]}`.
    repeats : int
        Trials on each graph or instance of a family. Together they are one replicate.
    checkpoints : list of int, optional
        Where curves are kept, in the budget's unit. By default, at every fiftieth of the budget.
    track : list of str
        More curves to keep, of "mean_value", "distinct" and "diversity". See `Results.tracks`.
    flow : bool, list of str or dict
        Measures of information flow: True for all of `flow.MEASURES`, a list of their names, or a
        dict of your own functions of a `Trace`. One that returns a number adds a column to
        `Results.table`, and one that returns a value for each node adds one to `Results.nodes`.
    particle_bests : bool
        Keep each particle's final best, in `Results.nodes`.
    graph_measures : bool
        Add the columns of `topologies.describe`.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"ring": ss.topologies.ring(9), "star": ss.topologies.star(9)}
    >>> study = Study(graphs, [ss.problems.sphere(2)], trials=3, iterations=50, seed=1)
    >>> study.run().table.trial_id.tolist()[2:4]
    ['ring/sphere-2/2', 'star/sphere-2/0']
    """

    seed: int
    algorithms: list[Condition]
    problems: list[Condition]
    _design: Design
    _task: Callable[..., Task] = Task

    def __init__(
        self,
        algorithms: Mapping[str, Any],
        problems: Any,
        trials: int = 20,
        iterations: int | None = None,
        *,
        evaluations: int | None = None,
        seed: int | None = None,
        paired: bool = True,
        run_on: int | None = None,
        patience: int = PATIENCE,
        factors: Mapping[str, Any] | None = None,
        repeats: int = 1,
        checkpoints: Iterable[int] | None = None,
        track: Iterable[str] = (),
        flow: bool | Iterable[str] | Flow = False,
        particle_bests: bool = False,
        graph_measures: bool = True,
    ) -> None:
        self.trials, self.repeats = checks.whole("trials", trials), checks.whole("repeats", repeats)
        self.budget = Budget.of(iterations, evaluations, run_on, patience)
        self.paired = checks.flag("paired", paired)
        self.graph_measures = checks.flag("graph_measures", graph_measures)
        self.checkpoints, self.flow = _checkpoints(checkpoints, self.budget), _flow(flow)
        names = [track] if isinstance(track, str) or not isinstance(track, Iterable) else track
        self.track = tuple(dict.fromkeys(checks.choice("a track", name, TRACKS) for name in names))
        self.particle_bests = checks.flag("particle_bests", particle_bests)
        problems = list(problems) if isinstance(problems, Iterator) else problems
        self._given = algorithms, problems, factors or {}
        self._seed_was_given = seed is not None
        self._check_size(1, 1, 1)
        self._expand(draws.seed_or_new(seed))
        self._made = True

    def run(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        jobs: int = 1,
        engine: str = "auto",
        executor: Any = None,
        progress: bool = True,
        harmless: Collection[str] = (),
    ) -> Results:
        """Run the trials that `folder` lacks, and give the results of all this study's trials.

        Parameters
        ----------
        folder : str or path, optional
            Where to keep the results. With none, they stay in memory.
        jobs : int
            Cores to use; -1 for all.
        engine : {"auto", "agents", "numpy", "compiled"}
            All give the same rows.
        executor : concurrent.futures.Executor or Dask client, optional
            Runs the trials, in place of `jobs`.
        progress : bool
            Show a progress bar if the study takes more than two seconds.
        harmless : list of str
            Parts of your code whose edits since the folder's trials ran cannot alter a result, by
            the names that the refusal gave. A stored trial must still come out the same.

        Returns
        -------
        Results
            This study's trials, whether they ran now or were in the folder.
        """
        jobs = count_workers(jobs, executor)
        checks.choice("engine", engine, engines.ENGINES)
        checks.flag("progress", progress)
        harmless = [harmless] if isinstance(harmless, str) else harmless
        if not isinstance(harmless, Collection):
            raise ValueError(f"harmless must be a list of names; got {harmless!r}")
        store = None if folder is None else Folder(folder)
        with nullcontext() if store is None else store.claimed():
            stored = store.record() if store else None
            if stored and not self._seed_was_given and self.seed != stored["settings"]["seed"]:
                self._expand(stored["settings"]["seed"])
            study = copy.copy(self)
            if stored:
                vars(study)["_design"] = under_stored_names(self._design, stored)
            session = Session(study._design, store, study._identify(), harmless)
            trials, failures = session.run(engine, jobs, executor, progress)
        if failures:
            first = failures[0]
            message = (
                f"{len(failures):,} of {len(self):,} trials failed, such as {first['trial_id']!r}"
            )
            if trials.rows is None:
                raise RuntimeError(f"{message}:\n{first['traceback']}")
            warnings.warn(f"{message} ({first['error']}); see results.failures", stacklevel=2)
        return Results(trials, failures, study._design)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_made" in vars(self):
            raise AttributeError(f"a Study does not change; make another with {name}=")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self.algorithms) * len(self.problems) * self.trials

    def __repr__(self) -> str:
        return (
            f"<Study: {len(self.algorithms)} algorithms × {len(self.problems)} problems × "
            f"{self.trials} trials of {self.budget.amount:,} {self.budget.unit}, seed {self.seed}>"
        )

    def _expand(self, seed: int) -> None:
        """Make the conditions, with the families' graphs and instances, and check each pair."""
        algorithms, problems, factors = self._given
        replicates = -(-self.trials // self.repeats)
        vars(self).update(
            seed=seed,
            problems=problem_conditions(problems, seed, replicates),
            algorithms=algorithm_conditions(algorithms, factors, seed, replicates),
        )
        kept = Recording(self.checkpoints, self.flow, self.track, self.particle_bests)
        shared = (
            self.trials,
            self.repeats,
            seed,
            self.paired,
            self.budget,
            kept,
            self.graph_measures,
        )
        vars(self)["_design"] = Design(self.algorithms, self.problems, *shared, self._task)
        instances = [problem for condition in self.problems for problem in condition.members]
        members = [algorithm for condition in self.algorithms for algorithm in condition.members]
        kinds = {(m.kind, getattr(m, "events", ())): m for m in members}.values()
        largest = max(a.size for a in kinds), max(p.dimensions for p in instances)
        self._check_size(len(self) // self.trials, *largest)
        for event in (event for each in kinds for event in getattr(each, "events", ())):
            if isinstance(event, Reseed) and self.trials > 1:
                raise ValueError(
                    f"{event} would give all trials the same random numbers, so they would not be "
                    "independent. Leave it out; for other numbers, change the study's seed"
                )
        for algorithm in kinds if self.track or self.particle_bests else ():
            check_has_bests(algorithm)
        for algorithm, problem in product(kinds, {p.kind: p for p in instances}.values()):
            engines.check(algorithm, problem, self.budget, bool(self.flow))
            steps = self.budget.iterations(algorithm.size)
            checks.fits("a trial's trace", bool(self.flow) * trace_size(steps, algorithm))
        if self.budget.run_on and all(problem.criterion is None for problem in instances):
            raise ValueError("run_on needs a criterion to run on to, and no problem has one")
        pairs = Counter(f"{a.name}/{p.name}" for a, p in product(self.algorithms, self.problems))
        for name in (name for name, count in pairs.items() if count > 1):
            raise ValueError(f"two conditions would share the ids {name}/...; rename one")

    def _identify(self) -> Any:
        """Give the table of which trial each row is, and its seed."""
        return batching.identify(self._design)

    def _check_size(self, conditions: int, n: int, d: int) -> None:
        numbers = len(self.checkpoints) * (1 + len(self.track)) + d
        numbers += self.particle_bests * n * (d + 1)
        trials = conditions * self.trials
        checks.fits(f"{trials:,} trials", trials * (800.0 + 24 * numbers))


def _checkpoints(given: Iterable[int] | None, budget: Budget) -> np.ndarray:
    first = int(budget.unit == "evaluations")
    if given is None:
        given = (at for k in range(51) if (at := budget.amount * k // 50) >= first)
    elif not isinstance(given, Iterable):
        raise ValueError(f"checkpoints must be a list of {budget.unit}; got {given!r}")
    checked = {checks.whole("a checkpoint", at, first, budget.amount) for at in given}
    return np.array(sorted(checked or {budget.amount}))


def _flow(given: bool | Iterable[str] | Flow) -> dict[str, Callable[[Trace], Any]]:
    if isinstance(given, bool):
        return dict(MEASURES) if given else {}
    if not isinstance(given, Mapping):
        names = [given] if isinstance(given, str) else given
        return {name: MEASURES[checks.choice("a flow measure", name, MEASURES)] for name in names}
    for name, function in given.items():
        if not (isinstance(name, str) and name.isidentifier() and callable(function)):
            raise ValueError(f"flow must map identifiers to functions; got {name!r}: {function!r}")
        if name in columns.RESERVED:
            raise ValueError(f"a study has a column {name!r} already; rename the flow measure")
    return dict(given)
