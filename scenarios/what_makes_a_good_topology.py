"""The question that Kennedy and Mendes (2002) left open: what makes a network good for a swarm?

Searches for a network that beats von Neumann, judges it on BBOB, and takes it apart. It needs the
ioh package. Run it again to resume. See docs/good-topologies.md.
"""

from typing import NamedTuple

import command
import networkx as nx
from good_topology import explaining, judging, page
from good_topology.chances import against_the_better
from good_topology.design import ITERATIONS, PARTICLES, TRAINING, lattices, swarm
from good_topology.searches import Effort, search

import socialswarm as ss


class Size(NamedTuple):
    problems: dict  # to train on
    searches: dict[str, Effort]
    functions: range  # of BBOB
    instances: int
    part_trials: int
    flow_trials: int
    size_trials: int
    sizes: list[tuple[int, int]]  # particles and iterations


FULL = Size(
    TRAINING,
    {"scheduled": Effort(32, 15, 12), "regular": Effort(32, 4, 8), "directed": Effort(32, 4, 6)},
    judging.FUNCTIONS,
    instances=30,
    part_trials=100,
    flow_trials=5,
    size_trials=20,
    sizes=[(9, 1000), (20, 100), (20, 300), (20, 5000), (49, 1000), (100, 200), (100, 1000)],
)
QUICK = Size(
    {"rastrigin-10": TRAINING["rastrigin-10"]},
    dict.fromkeys(FULL.searches, Effort(2, 1, 2)),
    range(3, 4),
    instances=4,
    part_trials=6,
    flow_trials=1,
    size_trials=6,
    sizes=[(9, 50)],
)


def main() -> None:
    options = command.options(__file__, __doc__)
    size, out, jobs = QUICK if options.quick else FULL, options.out, options.jobs
    report = ss.Report("What makes a good topology?")

    searches = {
        kind: search(kind, effort, size.problems, out / "search", jobs)
        for kind, effort in size.searches.items()
    }
    winners = {f"the {kind} search's winner": swarm(s.graph) for kind, s in searches.items()}
    errors, chance = explaining.parts(winners, size.problems, size.part_trials, out / "parts", jobs)
    parts = against_the_better(errors, list(lattices()))
    fixed = max(["regular", "directed"], key=lambda k: parts["chance"][f"the {k} search's winner"])
    nx.write_graphml(searches[fixed].graph, out / "best-fixed.graphml")

    judged = {
        explaining.RECOMMENDED: ss.variants.recommended(PARTICLES, ITERATIONS),
        "best fixed graph": swarm(searches[fixed].graph),
    }
    bbob = judging.judge(judged | lattices(), size.functions, size.instances, out / "bbob", jobs)
    page.verdict(report, bbob)
    page.searched(report, searches, len(size.problems))

    report.heading("Why it wins, on the training functions")
    report.table("parts", parts.rename_axis("network").reset_index(), "One part changed at a time.")
    flow, diversity = explaining.flow(size.problems, size.flow_trials, out / "flow", jobs)
    report.figure("over time", page.over_time(chance, diversity))
    report.table("flow", flow.reset_index(), "Means of the flow measures.")

    report.heading("Other sizes and budgets, on the training functions")
    sizes = explaining.sizes(size.sizes, size.problems, size.size_trials, out / "sizes", jobs)
    report.table(
        "sizes", sizes.reset_index(), "The recommended network against the better lattice."
    )
    command.publish(report, options)


if __name__ == "__main__":
    main()
