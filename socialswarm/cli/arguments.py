"""The subcommands' arguments and their help."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn

import socialswarm as ss

from ..swarm.validation import ORDERS
from . import commands
from .graphs import CONTACT_OPTIONS, FILE_OPTIONS, GRAPH_HELP
from .swarms import PROBLEMS, SETTINGS


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one line."""

    def error(self, message: str) -> NoReturn:
        """Exit with the message, and without the usage."""
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def parser() -> Parser:
    """Make the parser. What it returns has the subcommand's function as `action`."""
    top = Parser(prog="socialswarm", description=ss.__doc__)
    top.add_argument("--version", action="version", version=ss.__version__)
    subcommands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Callable[[argparse.Namespace], None], example: str) -> Parser:
        name, about = action.__name__, action.__doc__
        epilog = f"Example: socialswarm {name} {example}"
        made = subcommands.add_parser(name, help=about, description=about, epilog=epilog)
        made.set_defaults(action=action)
        return made

    many = command(
        commands.compare, "ring von-neumann my_graph.csv --problem rastrigin --out results"
    )
    many.add_argument("graphs", nargs="+", metavar="GRAPH", help=GRAPH_HELP)
    many.add_argument("--out", metavar="DIR", help="keep the results and the report here; resumes")
    many.add_argument("--trials", type=int, default=20, help="for each graph and problem (20)")
    many.add_argument("--run-on", type=int, metavar="N", help="go on to N to meet the criterion")
    many.add_argument("--jobs", type=int, default=-1, help="cores to use (all)")
    many.add_argument("--figures", choices=["pdf", "svg", "png"], default="pdf", help="(pdf)")
    _run_options(many, several=True)

    one = command(commands.trace, "my_graph.csv --out flow.html")
    one.add_argument("graphs", nargs=1, metavar="GRAPH", help=GRAPH_HELP)
    one.add_argument("--out", default="flow.html", help="an .html file, or a folder (flow.html)")
    one.add_argument("--report", metavar="FILE", help="also write figures and tables to this .html")
    _run_options(one)

    each = command(commands.knockout, "my_graph.csv --problem rastrigin --out voices")
    each.add_argument("graphs", nargs=1, metavar="GRAPH", help=GRAPH_HELP)
    each.add_argument("--out", metavar="DIR", help="keep the trials and the report here; resumes")
    each.add_argument("--trials", type=int, default=200, help="for each particle or edge (200)")
    each.add_argument("--edges", action="store_true", help="cut each edge, and silence nobody")
    each.add_argument("--at", type=int, default=1, metavar="STEP", help="the first without it (1)")
    each.add_argument(
        "--on",
        choices=["best_value", "mean_value"],
        default="best_value",
        help="judges a run (the first)",
    )
    each.add_argument("--jobs", type=int, default=-1, help="cores to use (all)")
    each.add_argument("--figures", choices=["pdf", "svg", "png"], default="pdf", help="(pdf)")
    _run_options(each, evaluations=False)

    live = command(commands.view, "--port 8000")
    live.add_argument("--port", type=int, default=8765, help="on 127.0.0.1; 0 takes any (8765)")
    live.add_argument("--no-browser", action="store_true", help="only print the address")
    return top


def _run_options(command: Parser, several: bool = False, evaluations: bool = True) -> None:
    """Add the options that say which swarms run on which problems."""
    add = command.add_argument_group("the runs").add_argument
    default = "Repeat it for several (the 2002 paper's five)" if several else "(rastrigin)"
    add(
        "--problem",
        action="append",
        choices=PROBLEMS,
        metavar="NAME",
        help=f"%(choices)s. {default}",
    )
    add(
        "--dimensions", type=int, metavar="D", help="(30; bits: 100 for peaks, 15 for nk; f6 has 2)"
    )
    add("--k", type=int, help="how many other bits each bit of nk depends on (7)")
    add("--iterations", type=int, metavar="N", help="the budget (1000)")
    if evaluations:
        add("--evaluations", type=int, metavar="N", help="the budget where sizes differ (20000)")
    add("--particles", type=int, metavar="N", help="of named graphs (as the files have, or 20)")
    add("--order", choices=ORDERS, default=ORDERS[0], metavar="ORDER", help="%(choices)s")
    add("--no-self", action="store_true", help="leave each particle out of its own neighborhood")
    add("--seed", type=int, help="(drawn and reported, or that of the folder)")
    about = "Repeat any of these to compare its values on every graph." if several else None
    repeatable: dict[str, dict[str, Any]] = {
        name: options | {"action": "append"} for name, options in SETTINGS.items()
    }
    for title, note, group in (
        ("the rule and the links", about, repeatable),
        ("where a graph file is ambiguous", None, FILE_OPTIONS),
        ("contacts over time", None, CONTACT_OPTIONS),
    ):
        add = command.add_argument_group(title, note).add_argument
        for name, options in group.items():
            add(f"--{name.replace('_', '-')}", **options)
