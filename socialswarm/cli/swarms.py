"""From the command's arguments to swarms and problems."""

import argparse
from collections.abc import Callable
from itertools import product
from typing import Any

import socialswarm as ss

from .graphs import graphs

PAPER = ["sphere", "rastrigin", "griewank", "rosenbrock", "schaffer-f6"]
OTHERS = [name.replace("_", "-") for name in ss.problems.__all__ if name != "Problem"]
PROBLEMS = list(dict.fromkeys(PAPER + OTHERS))
RULES: dict[str, Callable[[], Any]] = {
    "constriction": ss.Constriction,
    "inertia": ss.Inertia,
    "fully-informed": ss.FullyInformed,
    "bare-bones": ss.BareBones,
    "binary": ss.Binary,
    "imitate-best": lambda: ss.Imitation("best"),
    "imitate-common": lambda: ss.Imitation("common"),
}
#: A rule for bits brings its problem if none is given, and the problem brings the rule.
ON_BITS = {"binary": "peaks", "imitate-best": "nk", "imitate-common": "nk"}


def _number_or_name(text: str) -> float | str:
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if number.is_integer() else number


def _link(metavar: str, about: str) -> dict[str, Any]:
    return {"type": _number_or_name, "metavar": metavar, "help": about}


#: The settings of a swarm whose values `compare` can cross with the graphs.
SETTINGS: dict[str, dict[str, Any]] = {
    "rule": {"choices": RULES, "metavar": "NAME", "help": "%(choices)s (the first, but for bits)"},
    "delay": _link("STEPS", "that news takes on a link (0), or an edge attribute's name"),
    "link_failure": _link("CHANCE", "that a link is down in a step (0), or an edge attribute"),
    "noise": _link("AMOUNT", "by which a position heard is blurred (0), or an edge attribute"),
    "attention": _link("N", "neighbors heard in a step (all), or a node attribute"),
}


def problems(given: argparse.Namespace, default: list[str]) -> dict[str, Any]:
    """Give the problems by name. Those that are drawn at random come as families."""
    brought = [ON_BITS[rule] for rule in given.rule or () if rule in ON_BITS]
    names, d = list(dict.fromkeys(given.problem or brought[:1] or default)), given.dimensions
    if names == ["schaffer-f6"] and d not in (None, 2):
        raise ValueError(f"schaffer-f6 has 2 dimensions; got --dimensions {d}")
    if given.k is not None and "nk" not in names:
        raise ValueError("--k is for --problem nk")
    return {name: _problem(name, d, 7 if given.k is None else given.k) for name in names}


def _problem(name: str, d: int | None, k: int) -> Any:
    if name == "peaks":
        return ss.ProblemFamily(ss.problems.peaks, bits=100 if d is None else d, peaks=20)
    if name == "nk":
        return ss.ProblemFamily(ss.problems.nk, bits=15 if d is None else d, k=k)
    if name == "schaffer-f6":
        return ss.problems.schaffer_f6()
    return getattr(ss.problems, name.replace("-", "_"))(30 if d is None else d)


def swarms(given: argparse.Namespace, problem: str) -> dict[str, ss.Swarm]:
    """Give a swarm for each graph and mix of settings, named by the graph and by what varies."""
    rule = next((rule for rule in ON_BITS if ON_BITS[rule] == problem), "constriction")
    levels = {name: [*dict.fromkeys(x)] for name in SETTINGS if (x := getattr(given, name))}
    levels = {"rule": [rule]} | levels
    fixed = {"order": given.order, "include_self": not given.no_self}
    made = {}
    for name, graph in graphs(given, exact=given.iterations is not None).items():
        for values in product(*levels.values()):
            settings = dict(zip(levels, values, strict=True))
            varied = [f"{key}={value}" for key, value in settings.items() if len(levels[key]) > 1]
            settings["rule"] = RULES[settings["rule"]]()
            try:
                made[", ".join([name, *varied])] = ss.Swarm(graph, **settings, **fixed)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
    return made


def one_run(given: argparse.Namespace) -> tuple[ss.Swarm, Any]:
    """Give the swarm and the problem of a command that takes one of each."""
    for name in ("problem", *SETTINGS):
        if len(getattr(given, name) or ()) > 1:
            raise ValueError(f"give --{name.replace('_', '-')} once; only compare takes several")
    ((name, problem),) = problems(given, ["rastrigin"]).items()
    (swarm,) = swarms(given, name).values()
    return swarm, problem
