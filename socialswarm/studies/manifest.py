"""A study's settings as plain data, and back. The record is what `study.json` holds."""

import json
import platform
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from typing import Any

import networkx as nx

from .. import problems
from ..genetic import GeneticAlgorithm
from ..problems.problem import Problem, as_problem, is_ioh
from ..swarm import Schedule, Swarm
from .design import Condition, Design, of_replicate
from .graphs import Graphs, GraphWriter, graph_of, schedule_of
from .own_code import own_code

Record = dict[str, Any]

FORMAT = 1
KINDS = ("algorithms", "problems")
# Lists with an entry a replicate, or one for all. Only the first kind can change a trial.
DECIDING, DESCRIBING = ("graphs", "instances", "particles"), ("attributed", "measured", "optima")
RETIRED = ("own_code_behavior", "own_flow_behavior")  # the fingerprints of version 0.1


def study_record(design: Design, graphs: Graphs) -> Record:
    """Give a study's record, without the fingerprints. Its graphs are added to `graphs`."""
    kept, smallest = design.recording, min(m.size for c in design.algorithms for m in c.members)
    writer = GraphWriter(graphs, design.graph_measures, design.budget.iterations(smallest))
    asked = {"track": sorted(kept.track), "particle_bests": kept.particle_bests}
    names = {kind: list(design.conditions[kind]) for kind in KINDS}
    record = {
        "socialswarm_format": FORMAT,
        "settings": {
            "seed": design.seed,
            "paired": design.paired,
            "repeats": design.repeats,
            "budget": asdict(design.budget),
            "checkpoints": kept.checkpoints.tolist(),
            "flow": sorted(kept.flow),
            **{name: value for name, value in asked.items() if value},
        },
        "algorithms": {each.name: _algorithm_record(each, writer) for each in design.algorithms},
        "problems": {each.name: _problem_record(each) for each in design.problems},
        "planned": [{**names, "trials": design.trials}],
        "versions": [_versions()],
    }
    return json.loads(json.dumps(record))  # as it will read from a folder


def _entry(condition: Condition) -> Record:
    """Give the first member's settings, and how each replicate's differ from them."""
    first, *others = (member.settings() for member in condition.members)
    changes = [{k: o.get(k) for k in first | o if o.get(k) != first.get(k)} for o in others]
    return {"settings": first, "columns": condition.columns, "instances": [{}, *changes]}


def _algorithm_record(condition: Condition, writer: GraphWriter) -> Record:
    first, members = condition.members[0], condition.members
    record = {"type": type(first).__name__, **_entry(condition)}
    record["particles"] = [member.size for member in members]
    record["own_code"] = list(dict.fromkeys(name for each in members for name in own_code(each)))
    if isinstance(first, Swarm):
        record["type"], record["measured"] = "Swarm", list(map(writer.measure, members))
        record["graphs"], record["attributed"] = zip(*map(writer.start, members), strict=True)
        if isinstance(first.rewire, Schedule):
            record["settings"]["rewire"]["graphs"] = writer.scheduled(first, first.rewire)
    return record


def _problem_record(condition: Condition) -> Record:
    first = condition.members[0]
    for other in (each for each in condition.members if each.maximize != first.maximize):
        raise ValueError(f"{other.name!r} and {first.name!r} of one family differ in maximize")
    return _entry(condition) | {"optima": [member.optimum for member in condition.members]}


def instances(entry: Record) -> list[Record]:
    """Give the whole settings of each replicate of an algorithm or a problem."""
    return [entry["settings"] | changes for changes in entry.get("instances", [{}])]


def graph_ids(entry: Record, key: str) -> list[Any]:
    """Give the "attributed" or "measured" graphs, which for version 0.1 are the "graphs"."""
    ids = entry.get(key, [])
    return ids + entry.get("graphs", [None])[len(ids) :]


def graph_at(entry: Record, replicate: int, graphs: Graphs) -> nx.Graph:
    """Give the graph that a swarm started on in one replicate."""
    return graph_of(graphs[of_replicate(graph_ids(entry, "attributed"), replicate)])


def algorithm_of(entry: Record, replicate: int, graphs: Graphs, code: Mapping[str, Any]) -> Any:
    """Give the algorithm of one replicate. `code` gives again whatever was the user's own."""
    settings = of_replicate(instances(entry), replicate)
    if set(code) != set(entry.get("own_code", ())):
        wanted = ", ".join(f"{name}=" for name in entry["own_code"]) or "none"
        raise ValueError(f"give this swarm's own code again: {wanted}; got {sorted(code)}")
    if entry["type"] != "Swarm":
        return GeneticAlgorithm(**settings)
    if "graphs" in (rewire := settings["rewire"] or {}):
        code = {**code, "rewire": schedule_of(rewire["iterations"], rewire["graphs"], graphs)}
    given = {name: value for name, value in settings.items() if value is not None}
    return Swarm.from_settings(graph_at(entry, replicate, graphs), given, **code)


def problem_of(entry: Record, replicate: int, objective: Any) -> Problem:
    """Give the problem of one replicate. `objective` gives the function, unless it is built in."""
    settings = of_replicate(instances(entry), replicate)
    function = settings.pop("function")
    settings["reset"] = None
    if isinstance(objective, Problem) or is_ioh(objective):
        given = as_problem(objective)
        if is_ioh(given.function) and given.name != settings["name"]:
            raise ValueError(f"objective must be {settings['name']}; got {given.name}")
        objective, settings["reset"] = given.function, given.reset
        settings["vectorized"] = given.vectorized
    if objective is None:
        if not isinstance(function, dict):
            raise ValueError(f"give the function {function} again, as objective=")
        arguments = dict(function)
        objective = getattr(problems, arguments.pop("built_in"))(**arguments).function
    return Problem(objective, **settings)


def merged(stored: Record, new: Record) -> Record:
    """Give one record that covers both, or refuse a setting that differs."""
    _same("", stored["settings"], new["settings"])
    result = new | {"code": stored.get("code", {})}
    result["versions"] = stored["versions"] + [
        each for each in new["versions"] if each not in stored["versions"]
    ]
    for kind in KINDS:
        result[kind] = dict(stored[kind])
        for name, entry in new[kind].items():
            where = f"{kind.removesuffix('s')} {name!r}"
            result[kind][name] = _merged_entry(where, stored[kind].get(name, entry), entry)
    plans = [
        plan | {kind: [name for name in plan[kind] if name in stored[kind]] for kind in KINDS}
        for plan in stored.get("planned", [])
    ]
    latest = new.get("planned", [])  # which comes last, and replaces the plans that it covers
    result["planned"] = [p for p in plans if not any(_covers(q, p) for q in latest)] + latest
    return result


def _covers(plan: Record, other: Record) -> bool:
    return plan["trials"] >= other["trials"] and all(set(plan[k]) >= set(other[k]) for k in KINDS)


def _merged_entry(where: str, stored: Record, new: Record) -> Record:
    stored, new = (  # with what an entry of version 0.1 may lack
        {"instances": [{}] * len(each["particles"]), "own_code": []} | each
        if "type" in each
        else each
        for each in (stored, new)
    )
    both = {}
    for key in stored | new:
        a, b = stored.get(key), new.get(key)
        if key in DESCRIBING:
            both[key] = max(b or [], a or [], key=len)
        elif key in DECIDING and a and b:
            _same(f"{where}: {key}", dict(enumerate(a[: len(b)])), dict(enumerate(b[: len(a)])))
            both[key] = max(a, b, key=len)
        elif key not in RETIRED:
            _same(f"{where}: {key}", a, b)
            both[key] = a
    return both


def _same(where: str, stored: Any, new: Any) -> None:
    if isinstance(stored, dict) and isinstance(new, dict):
        for key in stored | new:
            if key not in RETIRED:
                _same(f"{where}.{key}".lstrip("."), stored.get(key), new.get(key))
    elif stored != new:
        raise ValueError(
            f"the folder holds a study with other settings: {where} is {stored!r:.200} there and "
            f"{new!r:.200} here. Use another folder, or another name for what has changed"
        )


@cache
def _versions() -> dict[str, str]:
    libraries = ("socialswarm", "numpy", "numba", "mesa", "networkx", "pandas", "scipy", "pyarrow")
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}}
