"""The question that Kennedy and Mendes (2002) left open: what makes a graph good for a swarm?

Predicts performance from graph measures and information flow, searches for a graph that beats von
Neumann, and judges the winner afresh. Run it again to resume. See docs/good-topologies.md.
"""

from typing import NamedTuple

import command
import networkx as nx
from kennedy_mendes_2002 import topology_report
from kennedy_mendes_2002.contest import contest
from kennedy_mendes_2002.design import FUNCTIONS, ITERATIONS, MAIN, PARTICLES
from kennedy_mendes_2002.predictions import Predictions
from kennedy_mendes_2002.survey import DECIMALS, SEEDS, survey

import socialswarm as ss


class Size(NamedTuple):
    fitted: int = 10_000  # graphs
    held_out: int = 1000
    repeats: int = 3  # trials of a held-out graph on each function
    probes: int = 2  # runs of each graph that measure its flow
    population: int = 32
    generations: int = 5
    search_trials: int = 16
    contest_trials: int = 500
    run_on: int = 10_000
    resamples: int = 1000


QUICK = Size(
    80,
    24,
    2,
    2,
    population=4,
    generations=1,
    search_trials=4,
    contest_trials=8,
    run_on=1200,
    resamples=40,
)


def main() -> None:
    options = command.options(__file__, __doc__)
    size, out, jobs = QUICK if options.quick else Size(), options.out, options.jobs

    surveyed = survey(size.fitted, size.held_out, size.repeats, size.probes, out, jobs)
    predictions = Predictions(surveyed, size.resamples)

    search = ss.studies.search_graphs(
        [surveyed.graphs[name] for name in predictions.most_promising(size.population)],
        MAIN.swarm(ss.topologies.von_neumann(PARTICLES)),
        FUNCTIONS,
        ITERATIONS,
        trials=size.search_trials,
        generations=size.generations,
        decimals=DECIMALS,
        seed=SEEDS["search"],
        folder=out / "search",
        jobs=jobs,
    )
    nx.write_graphml(search.graph, out / "winner.graphml")

    trials = contest(search.graph, size.contest_trials, size.run_on, out / "contest", jobs)
    command.publish(
        topology_report.page(predictions, search.graph, search.history, trials), options
    )


if __name__ == "__main__":
    main()
