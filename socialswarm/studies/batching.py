"""A study's trials: which each is, its seed, and which others it can run beside."""

from __future__ import annotations

from collections import defaultdict
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import draws
from ..driver import engines
from ..driver.batch import Task
from . import columns

if TYPE_CHECKING:
    from .study import Study


def identify(study: Study) -> pa.Table:
    """Which trial each row is, and its seed."""
    shape = len(study.algorithms), len(study.problems), study.trials
    a, p, trial = np.indices(shape).reshape(3, -1)
    algorithms, problems = ([c.name for c in side] for side in (study.algorithms, study.problems))
    path = [np.concatenate(list(map(draws.counter, problems)))[p], trial]
    if not study.paired:
        path.append(np.concatenate(list(map(draws.counter, algorithms)))[a])
    names = pa.array(algorithms).take(a), pa.array(problems).take(p)
    ids = pc.binary_join_element_wise(*names, pa.array(trial).cast(pa.string()), "/")
    return pa.table([ids, *names, trial, draws.derive(study.seed, *path)], columns.IDENTITY)


def group(study: Study, engine: str, rows: np.ndarray, seeds: np.ndarray) -> list[Task]:
    """The trials of these rows, gathered into groups that can share batches."""
    groups: dict[Any, tuple[list[Any], list[Any], list[np.ndarray]]] = {}
    pairs = list(product(study.algorithms, study.problems))
    edges = np.searchsorted(rows, study.trials * np.arange(len(pairs) + 1))
    for (algorithm, problem), start, end in zip(pairs, edges, edges[1:], strict=False):
        fixed = len(algorithm.members) == len(problem.members) == 1
        for these in [rows[start:end]] if fixed and end > start else rows[start:end, None]:
            replicate = int(these[0]) % study.trials // study.repeats
            a, p = algorithm.member(replicate), problem.member(replicate)
            lists = groups.setdefault((a.kind, p.kind), ([], [], []))
            lists[0].extend([a] * len(these))
            lists[1].extend([p] * len(these))
            lists[2].append(these)

    # Compiling is paid for once by all groups that differ in nothing that is compiled in.
    alike = defaultdict(list)
    for algorithms, problems, _ in groups.values():
        alike[engines.kernel_kind(algorithms[0], problems[0])].append(len(algorithms))
    tasks = []
    for algorithms, problems, pieces in groups.values():
        a, p, these = algorithms[0], problems[0], np.concatenate(pieces)
        chosen = engines.choose(engine, a, p, study.budget, alike[engines.kernel_kind(a, p)])
        settings = chosen, study.budget, study.checkpoints, study.flow
        tasks.append(Task(*settings, algorithms, problems, seeds[these], these))
    return tasks
