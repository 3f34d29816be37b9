"""A study: algorithms × problems × trials, run in memory or into a folder."""

import json
import os
import platform
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from itertools import product
from operator import itemgetter
from typing import Any

import numpy as np

from .. import checks, draws
from ..driver import engines
from ..driver.batch import Finished
from ..driver.budget import PATIENCE, Budget
from ..driver.progress import progress_bar
from ..flow import Trace
from ..flow.measures import MEASURES
from ..flow.recorder import trace_size
from ..topologies import describe, measurable
from . import batching, columns, probes
from .design import Condition, algorithm_conditions, problem_conditions
from .execution import execute, workers
from .manifest import Graphs, Record, algorithm_record, merged, only_with_rows, problem_record
from .probes import Flow
from .results import Results
from .storage import FORMAT, Folder
from .trials import Trials


class Study:
    """Every algorithm on every problem, `trials` times.

    Args:
        algorithms: By name: a `Swarm`, a plain graph, a `GraphFamily` or a `GeneticAlgorithm`.
        problems: A list, or a dict by name, of `Problem`, `ProblemFamily` or `ioh` problems.
        iterations: The budget; or `evaluations`, with `run_on` and `patience`, as in `run`.
        seed: By default one is drawn, or taken from the folder that the study resumes.
        paired: Give all algorithms the same starts and draws in each trial.
        factors: Settings to cross the algorithms with, each with a list or dict of levels, as in
            `{"include_self": [True, False], "rule.phi": [2.0, 2.05]}`.
        repeats: Trials on each graph or instance of a family. Together they are one replicate.
        checkpoints: Where curves are kept, in the budget's unit. By default, at every fiftieth.
        flow: Measures of information flow to add as columns: True for all of `flow.MEASURES`,
            a list of their names, or a dict of your own functions of a `Trace`.
        graph_measures: Add the columns of `topologies.describe`.

    >>> import socialswarm as ss
    >>> graphs = {"ring": ss.topologies.ring(9), "star": ss.topologies.star(9)}
    >>> study = Study(graphs, [ss.problems.sphere(2)], trials=3, iterations=50, seed=1)
    >>> study.run().table.trial_id.tolist()[2:4]
    ['ring/sphere-2/2', 'star/sphere-2/0']
    """

    seed: int
    algorithms: list[Condition]
    problems: list[Condition]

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
        flow: bool | Iterable[str] | Flow = False,
        graph_measures: bool = True,
    ) -> None:
        self.trials, self.repeats = checks.whole("trials", trials), checks.whole("repeats", repeats)
        self.budget = Budget.of(iterations, evaluations, run_on, patience)
        self.paired = checks.flag("paired", paired)
        self.graph_measures = checks.flag("graph_measures", graph_measures)
        self.checkpoints, self.flow = _checkpoints(checkpoints, self.budget), _flow(flow)
        problems = list(problems) if isinstance(problems, Iterator) else problems
        self._given = algorithms, problems, factors or {}
        self._seed_was_given = seed is not None
        self._check_size(1, 1)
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
        check_objective: bool = True,
    ) -> Results:
        """Run the trials that `folder` lacks, and give the results of all this study's trials.

        Args:
            folder: Where to keep results. With none, they stay in memory.
            jobs: Cores to use; -1 for all.
            engine: "auto", "agents", "numpy" or "compiled". All give the same rows.
            executor: A `concurrent.futures` executor or a Dask client, in place of `jobs`.
            check_objective: Evaluate a few points to see that your function is the same as when
                the folder began, and the same in the workers. Turn it off for a noisy one.
        """
        jobs, engine = workers(jobs, executor), checks.choice("engine", engine, engines.ENGINES)
        check_objective = checks.flag("check_objective", check_objective)
        store = None if folder is None else Folder(folder)
        with nullcontext() if store is None else store.claimed():
            earlier = self._resume(store)
            if check_objective:
                earlier.check_objectives(self.problems)
            identity = batching.identify(self)
            missing = earlier.lacks(identity["trial_id"])
            groups = batching.group(self, engine, missing, identity["seed"].to_numpy())
            if store:
                store.write_design(earlier.record, earlier.graphs)
            parts, failures, done = list(earlier.parts), [], 0

            def deliver(finished: Finished) -> None:
                nonlocal done
                for row, error, traceback in finished.failures:
                    (trial,) = identity.slice(row, 1).to_pylist()
                    done += 1
                    failures.append(trial | {"error": error, "traceback": traceback})
                if finished.batches:
                    parts.append(columns.part(identity, finished.batches, earlier.record))
                    done += len(parts[-1])
                    if store:
                        store.write_part(parts[-1])

            with progress_bar(len(missing), "trials", progress) as advance:
                execute(groups, jobs, executor, check_objective, deliver, lambda: advance(done))
            failures.sort(key=itemgetter("algorithm", "problem", "trial"))
            trials = replace(earlier, parts=parts)
            if store:
                store.write_failures(failures, tried=identity["trial_id"])
                if parts:
                    store.fold(trials.table)
        trials = replace(trials, only=identity["trial_id"])
        if failures:
            first = failures[0]
            message = (
                f"{len(failures):,} of {len(self):,} trials failed, such as {first['trial_id']!r}"
            )
            if trials.rows is None:
                raise RuntimeError(f"{message}:\n{first['traceback']}")
            warnings.warn(f"{message} ({first['error']}); see results.failures", stacklevel=2)
        return Results(trials, failures, self.algorithms, self.problems)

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
        instances = [problem for condition in self.problems for problem in condition.members]
        self._check_size(len(self) // self.trials, max(p.dimensions for p in instances))
        kinds = {m.kind: m for condition in self.algorithms for m in condition.members}.values()
        for algorithm, problem in product(kinds, {p.kind: p for p in instances}.values()):
            engines.check(algorithm, problem, self.budget, bool(self.flow))
            steps = self.budget.iterations(algorithm.size)
            checks.fits("a trial's trace", bool(self.flow) * trace_size(steps, algorithm.size))
        if self.budget.run_on and all(problem.criterion is None for problem in instances):
            raise ValueError("run_on needs a criterion to run on to, and no problem has one")
        pairs = Counter(f"{a.name}/{p.name}" for a, p in product(self.algorithms, self.problems))
        for name in (name for name, count in pairs.items() if count > 1):
            raise ValueError(f"two conditions would share the ids {name}/...; rename one")

    def _check_size(self, conditions: int, d: int) -> None:
        trials = conditions * self.trials
        checks.fits(f"{trials:,} trials", trials * (800.0 + 24 * (len(self.checkpoints) + d)))

    def _resume(self, store: Folder | None) -> Trials:
        """The trials that are finished already, under a record that covers this study too."""
        stored, graphs = (store.record(), store.graphs()) if store else (None, {})
        if stored and not self._seed_was_given and self.seed != stored["settings"]["seed"]:
            self._expand(stored["settings"]["seed"])
        record = self._record(graphs, fingerprints=store is not None)
        if store is None:
            return Trials(record, graphs, [], {})
        parts = store.parts()
        held = {name: store.table(name) for name in columns.stored_columns(record)}
        if stored and (stored := only_with_rows(stored, Trials(stored, graphs, parts, held).rows)):
            record = merged(stored, record)
        return Trials(record, graphs, parts, held)

    def _record(self, graphs: Graphs, fingerprints: bool) -> Record:
        """This study's settings. Its graphs are added to `graphs`."""
        algorithms = {c.name: algorithm_record(c, graphs) for c in self.algorithms}
        for condition in self.algorithms:
            entry = algorithms[condition.name]
            if fingerprints and entry.get("own_code"):
                entry["own_code_behavior"] = probes.behavior(condition.members[0], self.budget)
            for swarm, graph_id in zip(condition.members, entry.get("graphs", ()), strict=False):
                if self.graph_measures and not graphs[graph_id].get("edges", -1) >= 0:
                    graph = swarm.adjacency.graph()
                    graphs[graph_id] |= describe(graph, measurable(graph))
        settings = {
            "seed": self.seed,
            "paired": self.paired,
            "repeats": self.repeats,
            "budget": asdict(self.budget),
            "checkpoints": self.checkpoints.tolist(),
            "flow": sorted(self.flow),
            "own_flow_behavior": probes.flow_behavior(self.flow) if fingerprints else {},
        }
        record = {
            "socialswarm_format": FORMAT,
            "settings": settings,
            "algorithms": algorithms,
            "problems": {condition.name: problem_record(condition) for condition in self.problems},
            "versions": [_versions()],
        }
        return json.loads(json.dumps(record))  # as it will read from a folder


def _checkpoints(given: Iterable[int] | None, budget: Budget) -> np.ndarray:
    first = int(budget.unit == "evaluations")
    if given is None:
        given = (at for k in range(51) if (at := budget.amount * k // 50) >= first)
    elif not isinstance(given, Iterable):
        raise ValueError(f"checkpoints must be a list of {budget.unit}; got {given!r}")
    checked = {checks.whole("a checkpoint", at, first, budget.amount) for at in given}
    return np.array(sorted(checked or {budget.amount}))


def _flow(given: bool | Iterable[str] | Flow) -> dict[str, Callable[[Trace], float]]:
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


@cache
def _versions() -> dict[str, str]:
    libraries = ("socialswarm", "numpy", "numba", "mesa", "networkx", "pandas", "scipy", "pyarrow")
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}}
