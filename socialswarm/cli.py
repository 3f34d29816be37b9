"""The `socialswarm` command."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import networkx as nx

import socialswarm as ss

from .draws import seed_or_new
from .swarm.swarm import ORDERS

PAPER = ["sphere", "rastrigin", "griewank", "rosenbrock", "schaffer-f6"]
PROBLEMS = [*PAPER, "ackley", "schwefel", "peaks"]
RULES = {
    "constriction": ss.Constriction,
    "inertia": ss.Inertia,
    "fully-informed": ss.FullyInformed,
    "bare-bones": ss.BareBones,
    "binary": ss.Binary,
}
GRAPH_HELP = f"a graph file, or one of {', '.join(ss.topologies.NAMED)}"
SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "directed": {**SWITCH, "help": "an edge's source informs its target, and not the reverse"},
    "header": {**SWITCH, "help": "the first row names the columns"},
    "weight": {"metavar": "COLUMN", "help": "the column of weights, or 'none'"},
    "columns": {"nargs": 2, "metavar": ("SOURCE", "TARGET"), "help": "by name, or place from 0"},
    "format": {"help": "edges, matrix, graphml, gml, pajek or json"},
    "delimiter": {"metavar": "CHARACTER", "help": "between cells"},
    "comments": {"metavar": "CHARACTERS", "help": "that start a comment line"},
    "decimal": {"metavar": "MARK", "help": ". or ,"},
    "encoding": {"help": "by default UTF-8"},
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def parser() -> Parser:
    top = Parser(prog="socialswarm", description=ss.__doc__)
    top.add_argument("--version", action="version", version=ss.__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Any, example: str) -> argparse.ArgumentParser:
        about = {"help": action.__doc__, "description": action.__doc__}
        epilog = f"Example: socialswarm {action.__name__} {example}"
        made = commands.add_parser(action.__name__, epilog=epilog, **about)
        made.set_defaults(action=action)
        return made

    many = command(compare, "ring von-neumann my_graph.csv --problem rastrigin --out results")
    many.add_argument("graphs", nargs="+", metavar="GRAPH", help=GRAPH_HELP)
    many.add_argument("--out", metavar="DIR", help="keep the results and the report here; resumes")
    many.add_argument("--trials", type=int, default=20, help="for each graph and problem (20)")
    many.add_argument("--run-on", type=int, metavar="N", help="go on to N to meet the criterion")
    many.add_argument("--jobs", type=int, default=-1, help="cores to use (all)")
    many.add_argument("--figures", choices=["pdf", "svg", "png"], default="pdf", help="(pdf)")
    _run_options(many, "append", "repeat it for several (the 2002 paper's five)")

    one = command(trace, "my_graph.csv --out flow.html")
    one.add_argument("graphs", nargs=1, metavar="GRAPH", help=GRAPH_HELP)
    one.add_argument("--out", default="flow.html", help="an .html file, or a folder (flow.html)")
    _run_options(one, "store", "(rastrigin)")

    live = command(view, "--port 8000")
    live.add_argument("--port", type=int, default=8765, help="on 127.0.0.1; 0 takes any (8765)")
    live.add_argument("--no-browser", action="store_true", help="only print the address")
    return top


def _run_options(command: argparse.ArgumentParser, problems: str, about: str) -> None:
    add = command.add_argument_group("the runs").add_argument
    add(
        "--problem", action=problems, choices=PROBLEMS, metavar="NAME", help=f"%(choices)s; {about}"
    )
    add("--dimensions", type=int, metavar="D", help="(30; 100 bits for peaks; f6 always has 2)")
    add("--iterations", type=int, metavar="N", help="the budget (1000)")
    add("--evaluations", type=int, metavar="N", help="the budget where sizes differ (20000)")
    add("--particles", type=int, metavar="N", help="of named graphs (as the files have, or 20)")
    add("--rule", choices=RULES, metavar="NAME", help="%(choices)s (the first; binary for peaks)")
    add("--order", choices=ORDERS, default=ORDERS[0], metavar="ORDER", help="%(choices)s")
    add("--no-self", action="store_true", help="leave each particle out of its own neighborhood")
    add("--seed", type=int, help="(drawn and reported, or that of the folder)")
    add = command.add_argument_group("where a graph file is ambiguous").add_argument
    for name, options in FILE_OPTIONS.items():
        add(f"--{name}", **options)


def compare(given: argparse.Namespace) -> None:
    """Rank graphs by how well swarms do on them, and write a report."""
    from .report.formats import readable

    names = list(dict.fromkeys(given.problem or (["peaks"] if given.rule == "binary" else PAPER)))
    swarms, evaluations = _swarms(given, names), given.evaluations
    if len({swarm.size for swarm in swarms.values()}) > 1 and evaluations is None:
        if given.iterations is not None:
            raise ValueError("the graphs differ in size, so give --evaluations, not --iterations")
        evaluations = 20_000
    problems = [_problem(name, given.dimensions) for name in names]
    options = {"evaluations": evaluations, "run_on": given.run_on, "seed": given.seed}
    study = ss.Study(swarms, problems, given.trials, given.iterations, **options)
    results = study.run(given.out, jobs=given.jobs)
    budget = results.budget
    print(f"{len(results):,} trials of {budget.amount:,} {budget.unit}, seed {results.seed}")
    ranking = results.rank().drop(columns=["n", "replicates"], errors="ignore")
    print(readable(ranking).to_string(index=False))
    if given.out:
        report = results.report()
        report.export(Path(given.out, "exports"), given.figures)
        print(f"Report: {report.save(Path(given.out, 'report.html'))}")
    if len(results.failures):
        raise RuntimeError(f"{len(results.failures)} trials failed: {results.failures.error[0]}")


def trace(given: argparse.Namespace) -> None:
    """Write a report on who learned what from whom in one run."""
    from .report.flow_page import on_flow

    name = given.problem or ("peaks" if given.rule == "binary" else "rastrigin")
    ((graph, swarm),) = _swarms(given, [name]).items()
    seed, problem = seed_or_new(given.seed), _problem(name, given.dimensions)
    if isinstance(problem, ss.ProblemFamily):
        problem = problem.function(**problem.parameters, seed=seed)
    result = ss.run(
        swarm, problem, given.iterations, evaluations=given.evaluations, seed=seed, trace=True
    )
    out = Path(given.out)
    page = out if out.suffix and not out.is_dir() else out / "flow.html"
    print(f"Best value {result.best_value:.6g}, seed {seed}; {result.message}")
    print(f"Report: {on_flow(result, f'Information flow on {graph}').save(page)}")


def view(given: argparse.Namespace) -> None:
    """Open the live page, to watch a swarm a step at a time."""
    ss.viewer.serve(port=given.port, open_browser=not given.no_browser)


def _swarms(given: argparse.Namespace, problems: list[str]) -> dict[str, ss.Swarm]:
    """By the name that the user typed. Named graphs take the size of those from files."""
    if problems == ["schaffer-f6"] and given.dimensions not in (None, 2):
        raise ValueError(f"schaffer-f6 has 2 dimensions; got --dimensions {given.dimensions}")
    named = ss.topologies.NAMED
    graphs = {name: _read(name, given) for name in given.graphs if name not in named}
    for name in FILE_OPTIONS if not graphs else ():
        if getattr(given, name) is not None:
            raise ValueError(f"--{name} is for graph files, and none is given")
    sizes = sorted({len(graph) for graph in graphs.values()}) or [20]
    if given.particles is not None:
        if len(graphs) == len(set(given.graphs)):
            raise ValueError("--particles sizes named graphs, and none is given")
        sizes = [given.particles]
    for name in (name for name in given.graphs if name in named):
        if len(sizes) > 1:
            raise ValueError(f"the files have {sizes} nodes; size {name} with --particles")
        exact = given.particles is not None or given.iterations is not None
        graphs[name] = _named(name, sizes[0], leeway=0 if exact else sizes[0] // 10)
    rule = RULES[given.rule or ("binary" if "peaks" in problems else "constriction")]()
    settings: dict[str, Any] = {"order": given.order, "include_self": not given.no_self}
    return {name: ss.Swarm(graphs[name], rule, **settings) for name in given.graphs}


def _named(name: str, size: int, leeway: int) -> nx.Graph:
    """The graph of this size or, if there is none, of the nearest size within `leeway`."""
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


def _read(path: str, given: argparse.Namespace) -> nx.Graph:
    if not Path(path).is_file():
        raise FileNotFoundError(f"{path!r} is not {GRAPH_HELP}")

    def column(text: str) -> int | str:
        return int(text) if text.isdecimal() else text

    options = {name: getattr(given, name) for name in FILE_OPTIONS}
    options["columns"] = given.columns and [column(text) for text in given.columns]
    options["weight"] = given.weight and given.weight != "none" and column(given.weight)
    try:
        return ss.read_graph(path, **options)
    except ValueError as error:  # which names Python's keywords
        message = re.sub(r"\b(directed|header)=True", r"--\1", str(error))
        message = re.sub(r"\b(directed|header)=False", r"--no-\1", message)
        message = message.replace("weight=False", "weight=none")
        raise ValueError(re.sub(rf"\b({'|'.join(FILE_OPTIONS)})=", r"--\1 ", message)) from None


def _problem(name: str, d: int | None) -> Any:
    if name == "peaks":
        return ss.ProblemFamily(ss.problems.peaks, bits=100 if d is None else d, peaks=20)
    if name == "schaffer-f6":
        return ss.problems.schaffer_f6()
    return getattr(ss.problems, name)(30 if d is None else d)


def main(arguments: Sequence[str] | None = None) -> int:
    given = parser().parse_args(arguments)
    try:
        given.action(given)
    except KeyboardInterrupt:
        print("socialswarm: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError, MemoryError, ImportError, RuntimeError) as error:
        print("socialswarm: error:", *str(error).split(), file=sys.stderr)
        return 1
    return 0
