"""From the command's arguments to graphs: named ones, and those of files."""

import argparse
import re
from pathlib import Path
from typing import Any

import networkx as nx

import socialswarm as ss

from ..topologies.files import FORMATS


def _column(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _weight(text: str) -> int | str:
    return text != "none" and _column(text)


GRAPH_HELP = f"a graph file, or one of {', '.join(ss.topologies.NAMED)}"
_SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
_COLUMNS = {"nargs": 2, "type": _column, "metavar": ("SOURCE", "TARGET")}
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "directed": {**_SWITCH, "help": "an edge's source informs its target, and not the reverse"},
    "header": {**_SWITCH, "help": "the first row names the columns"},
    "weight": {"type": _weight, "metavar": "COLUMN", "help": "the column of weights, or 'none'"},
    "columns": {**_COLUMNS, "help": "by name, or place from 0"},
    "format": {"help": ", ".join(FORMATS)},
    "delimiter": {"metavar": "CHARACTER", "help": "between cells"},
    "comments": {"metavar": "CHARACTERS", "help": "that start a comment line"},
    "decimal": {"metavar": "MARK", "help": ". or ,"},
    "encoding": {"help": "by default UTF-8"},
    "exact_labels": {"action": "store_const", "const": True, "help": "North is not NORTH"},
}
CONTACT_OPTIONS: dict[str, dict[str, Any]] = {
    "step": {"type": float, "metavar": "TIME", "help": "read the files as contacts, in such steps"},
    "time": {"type": _column, "metavar": "COLUMN", "help": "of the times; goes with --columns"},
    "max_gap": {"type": int, "metavar": "STEPS", "help": "cut gaps without contacts to this"},
    "repeat": {"type": int, "metavar": "N", "help": "play the contacts so many times (1)"},
}

# The readers' errors name Python's keywords. These turn them into the command's options.
_ADVICE = [
    (r"\b(directed|header|exact_labels)=True", r"--\1"),
    (r"\b(directed|header)=False", r"--no-\1"),
    (r"\bweight=False", "--weight none"),
    (r"\bcolumns=\(source, target\)", "--columns SOURCE TARGET"),
    (r"\bcolumns=\(time, .*?\)", "--time COLUMN --columns ONE OTHER"),
    (r"ss\.read_contacts makes a schedule of them", "give --step, the time that a step lasts"),
    (rf"\b({'|'.join(FILE_OPTIONS)})=", r"--\1 "),
    (r"(--\w+)_", r"\1-"),
    (r" +(?=[,;] | |$)", ""),
]


def graphs(given: argparse.Namespace, exact: bool) -> dict[str, nx.Graph | ss.Schedule]:
    """Give the graphs by the names that the user typed. Named ones take the size of the files.

    Unless the size must be `exact`, one that a named graph cannot have may change by a tenth.
    """
    named = ss.topologies.NAMED
    known = FILE_OPTIONS | CONTACT_OPTIONS
    options = {name: x for name in known if (x := getattr(given, name)) is not None}
    found = {name: _read(name, options) for name in given.graphs if name not in named}
    if options and not found:
        option = next(iter(options)).replace("_", "-")
        raise ValueError(f"--{option} is for graph files, and none is given")
    sizes = sorted({len(graph.nodes) for graph in found.values()}) or [20]
    if given.particles is not None:
        if len(found) == len(set(given.graphs)):
            raise ValueError("--particles sizes named graphs, and none is given")
        sizes, exact = [given.particles], True
    for name in (name for name in given.graphs if name in named):
        if len(sizes) > 1:
            raise ValueError(f"the files have {sizes} nodes; size {name} with --particles")
        found[name] = _named(name, sizes[0], leeway=0 if exact else sizes[0] // 10)
    return {name: found[name] for name in given.graphs}


def _named(name: str, size: int, leeway: int) -> nx.Graph:
    """Make the graph of this size or, if there is none, of the nearest size within `leeway`."""
    errors = []
    for n in sorted(range(size - leeway, size + leeway + 1), key=lambda n: abs(n - size)):
        try:
            graph = ss.topologies.NAMED[name](n)
        except ValueError as error:
            errors.append(error)
            continue
        if errors:
            print(f"{name} has {n} particles, since it cannot have {size}")
        return graph
    raise ValueError(f"{name}: {errors[0]}. Choose a size with --particles")


def _read(path: str, options: dict[str, Any]) -> nx.Graph | ss.Schedule:
    if not Path(path).is_file():
        raise FileNotFoundError(f"{path!r} is not {GRAPH_HELP}")
    timed = "step" in options
    for name in options.keys() & ({"format", "weight"} if timed else CONTACT_OPTIONS):
        raise ValueError(
            f"--{name.replace('_', '-')} {'cannot go with' if timed else 'needs'} --step"
        )
    if timed and ("time" in options) != ("columns" in options):
        raise ValueError("with --step, give both --time and --columns, or neither")
    if "time" in options:
        options = options | {"columns": [options["time"], *options["columns"]]}
        del options["time"]
    try:
        graph = ss.read_contacts(path, **options) if timed else ss.read_graph(path, **options)
    except ValueError as error:
        message = str(error)
        for keyword, option in _ADVICE:
            message = re.sub(keyword, option, message)
        raise ValueError(message) from None
    if isinstance(graph, ss.Schedule):
        last = max(graph.adjacencies) - 1
        print(f"{path} has contacts up to step {last:,}; --repeat plays them again")
    return graph
