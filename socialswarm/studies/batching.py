"""A study's trials: which each is, its seed, and which others it can run beside."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import draws
from ..driver import engines
from ..driver.task import Task
from . import columns, ioh_copies
from .design import Condition, Design


def identify(design: Design) -> pa.Table:
    """Give which trial each row is, and its seed."""
    shape = len(design.algorithms), len(design.problems), design.trials
    a, p, trial = np.indices(shape).reshape(3, -1)
    algorithms, problems = ([c.name for c in side] for side in (design.algorithms, design.problems))
    path = [np.concatenate(list(map(draws.counter, problems)))[p], trial]
    if not design.paired:
        path.append(np.concatenate(list(map(draws.counter, algorithms)))[a])
    names = pa.array(algorithms).take(a), pa.array(problems).take(p)
    ids = pc.binary_join_element_wise(*names, pa.array(trial).cast(pa.string()), "/")
    return pa.table([ids, *names, trial, draws.derive(design.seed, *path)], columns.IDENTITY)


def group(design: Design, engine: str, rows: np.ndarray, seeds: np.ndarray) -> list[Task]:
    """Gather the trials of these rows into groups that can share batches."""
    groups: dict[Any, tuple[list[Any], list[Any], list[np.ndarray]]] = {}
    pairs = list(product(design.algorithms, _runnable(design.problems)))
    edges = np.searchsorted(rows, design.trials * np.arange(len(pairs) + 1))
    for (algorithm, problem), start, end in zip(pairs, edges, edges[1:], strict=False):
        fixed = len(algorithm.members) == len(problem.members) == 1
        for these in [rows[start:end]] if fixed and end > start else rows[start:end, None]:
            replicate = int(these[0]) % design.trials // design.repeats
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
        chosen = engines.choose(engine, a, p, design.budget, alike[engines.kernel_kind(a, p)])
        settings = chosen, design.budget, design.recording
        tasks.append(design.task(*settings, algorithms, problems, seeds[these], these))
    return tasks


def _runnable(problems: list[Condition]) -> list[Condition]:
    """Replace ioh's problems by copies, unless a logger may be waiting for their evaluations."""
    from_ioh = any(ioh_copies.is_standard(p.function) for each in problems for p in each.members)
    if not from_ioh or ioh_copies.a_logger_exists():
        return problems
    return [each._replace(members=list(map(ioh_copies.copied, each.members))) for each in problems]
