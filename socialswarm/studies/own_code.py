"""Which code in a study is the user's own, and whether it is what it was."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..driver.fingerprints import BYTECODE, Fingerprint, comparable
from ..flow import MEASURES
from ..problems import Problem
from ..problems.built_in import BuiltIn
from .ioh_copies import is_standard

# A fingerprint's parts by name. None marks state: a value that the code itself changes as it runs,
# such as a counter or a cache, and that is therefore never compared.
Parts = dict[str, str | None]
# By "algorithms", "problems" or "flow", then by name, then by replicate.
Code = dict[str, dict[str, dict[str, Parts]]]


def own_code(thing: Any) -> dict[str, Any]:
    """Give the user's own code in an algorithm, a problem or a flow measure, by setting."""
    if isinstance(thing, Problem):
        if isinstance(thing.function, BuiltIn) or is_standard(thing.function):
            return {}
        return {"objective": thing.function} | ({"reset": thing.reset} if thing.reset else {})
    if callable(thing):
        return {} if thing in MEASURES.values() else {"function": thing}
    return thing.own_code()


def own_measures(flow: Mapping[str, Any]) -> dict[str, Any]:
    """Give the flow measures that are the user's own."""
    return {name: measure for name, measure in flow.items() if own_code(measure)}


def sources(algorithm: Any) -> tuple[int, ...]:
    """Give what is equal for algorithms that run the same own code, whatever its settings."""
    pieces = own_code(algorithm).values()
    parts = (
        p for piece in pieces for p in (piece.values() if isinstance(piece, dict) else [piece])
    )
    return tuple(sorted({id(part if callable(part) else type(part)) for part in parts}))


def fingerprints(members: Mapping[str, Mapping[str, list[Any]]]) -> Code:
    """Fingerprint the own code of these members. Replicates that share theirs stand once."""
    found: Code = {kind: {} for kind in members}
    arrays: dict[int, Any] = {}
    known: dict[Any, Any] = {}
    for kind, conditions in members.items():
        for name, things in conditions.items():
            for replicate, pieces in enumerate(map(_with_attributes, things)):
                key = tuple((setting, id(piece)) for setting, piece in pieces.items())
                if pieces and key not in known:
                    known[key] = Fingerprint(pieces, arrays=arrays).parts, pieces
                if pieces and known[key][0] is not found[kind].get(name, {}).get("0"):
                    found[kind].setdefault(name, {})[str(replicate)] = known[key][0]
    return found


def _with_attributes(thing: Any) -> dict[str, Any]:
    """Give own code, with the graph's attributes if it could read them. "pos" is for drawing."""
    pieces = own_code(thing)
    if not pieces.keys().isdisjoint(["rewire", "particle", "model"]):
        for side in ("node", "edge"):
            data = getattr(thing.adjacency, f"{side}_data") or ()
            for name in {name for each in data for name in each} - {"pos", "weight"}:
                pieces[f"{side} attribute {name!r}"] = [each.get(name) for each in data]
    return dict(sorted(pieces.items()))


def without_state(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Mark as state whatever differs between fingerprints from before and after the code ran."""
    marked = {}
    for name in {**before, **after}:
        a, b = before.get(name, {}), after.get(name, {})
        nested = isinstance(a, dict) and isinstance(b, dict)
        marked[name] = without_state(a, b) if nested else a if a == b else None
    return marked


def updated(stored: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Give stored fingerprints with newer ones in their place. What was state remains state."""
    both = dict(stored)
    for name, value in new.items():
        if isinstance(value, dict):
            both[name] = updated(stored.get(name, {}), value)
        elif stored.get(name, "") is not None:
            both[name] = value
    return both


def changes(then: Parts, now: Parts) -> dict[str, str]:
    """Describe each part that differs, by its name."""
    found = {}
    for name, b in now.items():
        if (a := then.get(name)) is not None and b is not None and a != b and comparable(a, b):
            shown = not a.startswith(("#", BYTECODE)) and not b.startswith(("#", BYTECODE))
            what = "the code of " if b.startswith(BYTECODE) else ""
            found[name] = f"{name} (from {a} to {b})" if shown else what + name
    return found


def all_changes(stored: Code, new: Code) -> Iterator[tuple[str, dict[str, str]]]:
    """Give each algorithm, problem or flow measure whose code differs, with the differences."""
    for kind, conditions in new.items():
        for name, replicates in conditions.items():
            for replicate, now in replicates.items():
                if found := changes(stored.get(kind, {}).get(name, {}).get(replicate, {}), now):
                    what = "flow measure" if kind == "flow" else kind.removesuffix("s")
                    yield f"{what} {name!r}", found


def listed(found: Mapping[str, str]) -> str:
    """Join the first few descriptions of changes."""
    more = f" and {len(found) - 4} more" if len(found) > 4 else ""
    return ", ".join(list(found.values())[:4]) + more


def refuse_changes(stored: Code, new: Code, harmless: Collection[str]) -> None:
    """Refuse code that differs from what a folder's trials ran with."""
    found = [
        (owner, kept)
        for owner, differences in all_changes(stored, new)
        if (kept := {name: text for name, text in differences.items() if name not in harmless})
    ]
    if found:
        names = list(dict.fromkeys([*harmless, *(name for _, each in found for name in each)]))
        raise ValueError(
            f"{found[0][0]} has changed since the folder's trials ran: {listed(found[0][1])}. "
            "Undo that, or use another folder or a new name for it. If the edit cannot alter any "
            f"result, as with a line that only prints, pass harmless={names}"
        )
