"""One run of a study: it checks what a folder holds, runs what is missing and saves it."""

from collections.abc import Collection
from dataclasses import replace
from operator import itemgetter
from typing import Any

import pyarrow as pa

from ..driver import noise
from ..driver.fingerprints import Fingerprint, check_compiled
from ..driver.progress import progress_bar
from ..driver.task import Finished
from ..problems.problem import is_ioh
from . import batching, columns, ioh_copies, own_code, reruns, resuming
from .design import Design
from .execution import Execution
from .manifest import study_record
from .storage import Folder
from .trials import Trials


class Session:
    """Takes up a folder, which the caller holds, or else works in memory.

    Making one raises if the study may not run, and writes nothing.
    """

    def __init__(
        self, design: Design, store: Folder | None, identity: pa.Table, harmless: Collection[str]
    ) -> None:
        self.design, self.store, self.identity = design, store, identity
        stored, graphs = (store.record(), store.graphs()) if store else (None, {})
        record = study_record(design, graphs)
        earlier = Trials(record, graphs, [], {})
        if store and stored:
            parts = store.parts()
            held = {name: store.table(name) for name in columns.stored_columns(stored)}
            earlier = Trials(stored, graphs, parts, held)
        record = resuming.combined(earlier, record)

        self.code = self._fingerprints()
        for condition in design.problems:
            check_compiled(condition.members[0])
        self._refuse_undeclared_noise()
        different = resuming.other_result(earlier, design, lambda: None)
        self._find_state()
        own_code.refuse_changes(record.get("code", {}), self.code, harmless)
        if different:
            raise ValueError(
                f"{different}. Has the code changed, or a file or package that it reads? Undo "
                "that, or use another folder or a new name for what has changed"
            )
        record["code"] = own_code.updated(record.get("code", {}), self.code)
        self.earlier = replace(earlier, record=record)
        self.parts = list(earlier.parts)
        self.failures: list[dict[str, Any]] = []
        self.done = 0

    def run(
        self, engine: str, jobs: int, executor: Any, progress: bool
    ) -> tuple[Trials, list[dict[str, Any]]]:
        """Run the missing trials. Give all of the study's trials, and those that raised."""
        store, record, ids = self.store, self.earlier.record, self.identity["trial_id"]
        missing = self.earlier.lacks(ids)
        if len(missing):
            resuming.check_may_add(record)
        groups = batching.group(self.design, engine, missing, self.identity["seed"].to_numpy())
        if store:
            store.write_record(record)
            store.write_graphs(self.earlier.graphs)
        try:
            with progress_bar(len(missing), "trials", progress) as advance:
                work = Execution(self.identity, bool(store), self._keep, lambda: advance(self.done))
                work.run(groups, jobs, executor)
        finally:
            if groups and self._find_state():
                record["code"] = own_code.updated(record["code"], self.code)
                if store:
                    store.write_record(record)
        self.failures.sort(key=itemgetter("algorithm", "problem", "trial"))
        trials = replace(self.earlier, parts=self.parts)
        if store:
            store.write_failures(self.failures, tried=ids)
            if self.parts:
                store.fold(columns.stored_columns(record), trials.table)
        return replace(trials, only=ids), self.failures

    def _keep(self, finished: Finished) -> None:
        for row, error, traceback in finished.failures:
            (trial,) = self.identity.slice(row, 1).to_pylist()
            self.failures.append(trial | {"error": error, "traceback": traceback})
        self.done += len(finished.failures)
        if not finished.batches:
            return
        part = columns.part(self.identity, finished.batches, self.earlier.record)
        before = self.parts[0] if self.parts else self.earlier.rows or part
        for name in self.design.recording.flow:
            columns.check_alike(name, {name in columns.of_nodes(each) for each in (before, part)})
        self.parts.append(part)
        self.done += len(part)
        if self.store:
            self.store.write_part(part)

    def _fingerprints(self) -> own_code.Code:
        members = {
            kind: {name: condition.members for name, condition in named.items()}
            for kind, named in self.design.conditions.items()
        }
        flow = {name: [measure] for name, measure in self.design.recording.flow.items()}
        return own_code.fingerprints(members | {"flow": flow})

    def _find_state(self) -> bool:
        """Mark whatever the code has changed by running, and tell whether there was any."""
        before, self.code = self.code, own_code.without_state(self.code, self._fingerprints())
        return self.code != before

    def _refuse_undeclared_noise(self) -> None:
        for condition in self.design.problems:
            problem = condition.members[0]
            if not (code := own_code.own_code(problem)):
                continue
            if is_ioh(problem.function):  # which hides its code, and would log an attempt
                suspect = not ioh_copies.a_logger_exists()
            else:
                suspect = Fingerprint(code, deep=False).may_be_random
            if suspect and not noise.repeats(problem):
                raise ValueError(
                    f"the objective of {condition.name!r} draws random numbers of its own, so "
                    f"its trials could not be repeated. {reruns.FOR_AN_OBJECTIVE}"
                )
