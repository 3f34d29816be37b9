"""Social learning: copy a better neighbor, or else try something alone.

Reruns the models of Lazer and Friedman (2007) and of Barkoczi and Galesic (2016) with a verdict on
each claim, and sets the binary swarm beside their imitators. See docs/social-learning.md.
"""

import command
import estimates
import matplotlib.style
from imitation_on_nk import barkoczi_galesic, lazer_friedman, swarm_or_imitators
from imitation_on_nk.networks import networks
from imitation_on_nk.runs import Runs

import socialswarm as ss


def main() -> None:
    options = command.options(__file__, __doc__)
    landscapes = 4 if options.quick else 1000
    matplotlib.style.use("tableau-colorblind10")
    report = ss.Report("Social learning")
    report.text(f"100 agents on {landscapes:,} NK landscapes. Brackets hold 95% intervals.")

    runs = Runs(lazer_friedman.LANDSCAPES, landscapes, options.out / "2007", options.jobs)
    lazer_friedman.add_to(report, runs)

    graphs = networks()
    runs = Runs(barkoczi_galesic.LANDSCAPES, landscapes, options.out / "2016", options.jobs)
    barkoczi_galesic.add_to(report, runs, graphs)
    swarm_or_imitators.add_to(report, runs, graphs)

    estimates.print_tables(report)
    command.publish(report, options)


if __name__ == "__main__":
    main()
