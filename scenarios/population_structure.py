"""Kennedy and Mendes (2002), "Population structure and particle swarm performance", in full.

Runs the paper's experiments, judges its claims, and does both again under other readings of what it
leaves unstated. Run it again to resume. See docs/kennedy-mendes-2002.md.
"""

from dataclasses import replace

import command
from kennedy_mendes_2002 import design
from kennedy_mendes_2002.design import MAIN, OTHER_READINGS, Size
from kennedy_mendes_2002.experiment import SEEDS, Experiment
from kennedy_mendes_2002.findings import Findings
from kennedy_mendes_2002.replication_report import page, winners_of

# The main reading runs at FULL size, and the others at one of the next two.
FULL = Size(special_trials=100)
SMALLER = Size(share=0.15, finalists=24, finalist_trials=4, resamples=200)
THOROUGH = Size(special_trials=100, finalists=80, finalist_trials=8)
QUICK = Size(
    share=0.005, special_trials=6, finalists=6, finalist_trials=2, run_on=1200, resamples=40
)


def main() -> None:
    thorough = "run every graph under the other readings too, which takes over twice as long"
    options = command.options(__file__, __doc__, thorough=thorough)
    size, smaller, readings = FULL, THOROUGH if options.thorough else SMALLER, OTHER_READINGS
    if options.quick:
        size, smaller, readings = QUICK, QUICK, OTHER_READINGS[:1]
    graphs = design.random_graphs(size.share, SEEDS["graphs"])

    experiment = Experiment(graphs, MAIN, options.out, options.jobs)
    found = Findings(experiment.run(size))

    # The graphs that won the second stage run a third time, to show how much was luck.
    winners = found.outcome.chosen.loc[sorted(set().union(*winners_of(found).values()))]
    retest = experiment.again("retest", winners, size.finalist_trials, size)

    others = {} if smaller == size else {"main, smaller": Findings(experiment.run(smaller))}
    for reading in readings:
        others[reading.name] = Findings(replace(experiment, reading=reading).run(smaller))

    command.publish(page(found, others, graphs, retest), options)


if __name__ == "__main__":
    main()
