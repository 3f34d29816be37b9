"""Kennedy and Mendes (2002), "Population structure and particle swarm performance", in full.

Runs the paper's experiments, judges its claims, and does both again under other readings of what it
leaves unstated. Run it again to resume. See docs/kennedy-mendes-2002.md.
"""

from kennedy_mendes_2002 import command, design, replication_report
from kennedy_mendes_2002.design import MAIN, OTHER_READINGS, Size
from kennedy_mendes_2002.experiment import SEEDS, Experiment
from kennedy_mendes_2002.findings import Findings

# The size of the main reading, and that of the others.
FULL = (
    Size(special_trials=200),
    Size(special_trials=60, finalists=120, finalist_trials=8, resamples=400),
)
QUICK = (
    Size(0.02, 4, 8, 2, run_on=1200, resamples=40),
    Size(0.005, 2, 4, 2, run_on=1200, resamples=10),
)


def main() -> None:
    options = command.options(__file__, __doc__)
    size, smaller = QUICK if options.quick else FULL
    graphs = design.random_graphs(size.share, SEEDS["graphs"])

    experiment = Experiment(graphs, MAIN, options.out, options.jobs)
    found = Findings(experiment.run(size))

    # The graphs that won the second stage run a third time, to show how much was luck.
    winners = sorted(set().union(*replication_report.winners(found).values()))
    retest = experiment.again(
        "retest", found.outcome.chosen.loc[winners], 2 * size.finalist_trials, size
    )

    others = {"main, smaller": Findings(experiment.run(smaller))}
    for reading in OTHER_READINGS[:1] if options.quick else OTHER_READINGS:
        others[reading.name] = Findings(
            Experiment(graphs, reading, options.out, options.jobs).run(smaller)
        )

    command.publish(replication_report.page(found, others, graphs, retest), options.out)


if __name__ == "__main__":
    main()
