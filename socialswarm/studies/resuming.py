"""Whether a study may add to the trials that a folder holds, and the folder's record if it does."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from . import own_code, reruns
from .design import Design
from .manifest import KINDS, Record, instances, merged
from .trials import Trials

REDEFINED = ["interaction_diversity"]  # flow measures, since version 0.1
POINTS = 10  # trials of a problem whose first and best points are evaluated again


def combined(earlier: Trials, new: Record) -> Record:
    """Give the record of the folder once `new` has run in it, or refuse a changed setting.

    An algorithm or problem with no finished trial is dropped from the record. So if all its trials
    failed, the user can fix it and run again under the same name.
    """
    if earlier.rows is None:
        return new
    ran = earlier.rows.select(["algorithm", "problem"]).to_pandas().drop_duplicates()
    stored = dict(earlier.record)
    for kind in KINDS:
        used = set(ran[kind.removesuffix("s")])
        stored[kind] = {name: entry for name, entry in stored[kind].items() if name in used}
    for name, problems in ran.groupby("algorithm")["problem"]:
        met = [each for problem in problems for each in instances(stored["problems"][problem])]
        if name in new["algorithms"]:
            entry, settings = stored["algorithms"][name], new["algorithms"][name]["settings"]
            moved = _with_new_defaults(name, entry["settings"], settings, met)
            stored["algorithms"][name] = entry | {"settings": moved}
    code = stored.get("code", {})
    stored["code"] = code | {
        kind: {name: parts for name, parts in code.get(kind, {}).items() if name in stored[kind]}
        for kind in KINDS
    }
    record = merged(stored, new)
    if "planned" in earlier.record:
        outdated = stored.get("outdated")
    else:  # from version 0.1
        outdated = [name for name in REDEFINED if name in stored["settings"]["flow"]]
    return record | ({"outdated": outdated} if outdated else {})


def check_may_add(record: Record) -> None:
    """Refuse to add rows to a column that was filled under another definition."""
    for name in record.get("outdated", ()):
        raise ValueError(
            f"the folder's {name} was measured by its definition in version 0.1, which new trials "
            "would not share. Run the study into a new folder"
        )


_BOUNDARY = 'The default was "clip" in version 0.1: pass boundary="clip" to Swarm to resume'
_VMAX = "The default was 4 at any length in version 0.1: pass vmax=4 to Binary to resume"


def under_stored_names(design: Design, stored: Record) -> Design:
    """Keep the names that version 0.1 gave to conditions with `Binary()` as a factor's level."""

    def old(text: Any) -> Any:
        return text.replace("vmax=None)", "vmax=4.0)") if isinstance(text, str) else text

    algorithms = []
    for each in design.algorithms:
        name, known = old(each.name), stored["algorithms"]
        if name in known and each.name not in known and name not in design.conditions["algorithms"]:
            if any((p.bits or 0) > 100 for problem in design.problems for p in problem.members):
                raise ValueError(f"the folder knows {each.name!r} as {name!r}. {_VMAX}")
            each = each._replace(name=name, columns={k: old(v) for k, v in each.columns.items()})
        algorithms.append(each)
    return replace(design, algorithms=algorithms)


def _with_new_defaults(name: str, then: Record, now: Record, problems: list[Record]) -> Record:
    """Let a setting go from one default to the other where no stored trial could tell."""
    moved = dict(then)
    if {then.get("boundary"), now.get("boundary")} == {"clip", "reflect"}:
        bounded = [problem["name"] for problem in problems if problem["bounds"] is not None]
        if not bounded:
            moved["boundary"] = now["boundary"]
        elif then["boundary"] == "clip":
            raise ValueError(
                f'the folder\'s trials of {name!r} on {bounded[0]!r} ran with boundary="clip", '
                f'and this study has "reflect". {_BOUNDARY}, or use another folder'
            )
    rules = [settings.get("rule") or {} for settings in (then, now)]
    if all(r.get("name") == "Binary" for r in rules) and {r["vmax"] for r in rules} == {4, None}:
        long = [problem["name"] for problem in problems if problem["bits"] > 100]
        if not long:
            moved["rule"] = rules[0] | {"vmax": rules[1]["vmax"]}
        elif rules[1]["vmax"] is None:
            raise ValueError(
                f"the folder's trials of {name!r} on {long[0]!r} ran with vmax=4, and this "
                f"study's is higher at over 100 bits. {_VMAX}, or use another folder"
            )
    return moved


def other_result(earlier: Trials, design: Design, heartbeat: Callable[[], Any]) -> str | None:
    """Try the user's code on stored trials, and describe one that now comes out otherwise.

    This shows what no fingerprint does, such as a change in a data file or an installed package.
    """
    if earlier.rows is None:
        return None
    columns = [
        "trial_id",
        "algorithm",
        "problem",
        "trial",
        "seed",
        "total_iterations",
        "stop_reason",
    ]
    rows = earlier.rows.select(columns).to_pandas()
    rows = rows.assign(replicate=rows["trial"] // design.repeats, place=np.arange(len(rows)))
    rows = rows[rows["replicate"] < design.replicates]
    for name, stored in rows.groupby("problem", sort=False):
        condition = design.conditions["problems"].get(name)
        if condition and own_code.own_code(condition.members[0]):
            if len(condition.members) > 1:
                stored = stored.drop_duplicates("replicate")
            else:
                stored = stored.sort_values("trial", kind="stable").drop_duplicates("seed")[:POINTS]
            for row in stored.itertuples():
                problem, then = condition.member(row.replicate), earlier.outcome(row.place)
                if found := reruns.other_value(problem, row.seed, then):
                    return f"the objective of {name!r} has changed: in {row.trial_id!r} {found}"
    for what, row in _to_rerun(earlier, design, rows):
        algorithm, problem = (
            design.conditions[kind][name].member(row.replicate)
            if name in design.conditions[kind]
            else earlier.rebuild(kind, name, row.replicate)
            for kind, name in zip(KINDS, (row.algorithm, row.problem), strict=True)
        )
        one = [algorithm], [problem], np.array([row.seed]), np.array([0])
        trial = design.task("auto", design.budget, design.recording, *one)
        if found := reruns.other_row(trial, earlier.outcome(row.place), heartbeat):
            return f"{what} has changed: {row.trial_id!r} was run again, and {found}"
    return None


def _to_rerun(earlier: Trials, design: Design, rows: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    """Choose the longest trials, which meet the most code, so that all own code runs in some."""
    record = earlier.record
    code: dict[str, Mapping[str, Any]] = {}
    for kind, key_of in (("algorithms", own_code.sources), ("problems", _problem_key)):
        given = design.conditions[kind]
        code[kind] = {name: key_of(condition.members[0]) for name, condition in given.items()}
        built_in = [name for name in record[kind] if not earlier.needs_code(kind, name)]
        rows = rows[rows[kind.removesuffix("s")].isin([*given, *built_in])]
    count = 1 if "code" in record else 3  # a folder of version 0.1 has no fingerprints
    measures = own_code.own_measures(design.recording.flow)
    if not (measures or any(any(keys.values()) for keys in code.values())):
        return
    # Running on shows in a row only if the trial then met the criterion.
    rows = rows.assign(late=rows["stop_reason"] == "criterion")
    rows = rows.sort_values(["late", "total_iterations"], ascending=False)
    left: dict[Any, int] = {}
    for row in rows.groupby(["algorithm", "problem"], sort=False).head(3).itertuples():
        suspects = {}
        if key := code["algorithms"].get(row.algorithm):
            settings = record["algorithms"][row.algorithm]["own_code"]
            suspects[key] = f"the {' or '.join(settings)} of {row.algorithm!r}"
        if key := code["problems"].get(row.problem):
            suspects[key] = f"the objective of {row.problem!r}"
        if measures:
            suspects["flow"] = "a flow measure"
        if any(left.setdefault(key, count) > 0 for key in list(suspects)):
            left |= {key: left.get(key, count) - 1 for key in suspects}
            yield " or ".join(suspects.values()), row


def _problem_key(problem: Any) -> Any:
    return problem if own_code.own_code(problem) else None
