"""Kennedy and Spears (1998): the binary swarm and three GAs on the multimodal problem generator.

Runs the paper's experiment, a sweep over Vmax and neighborhood, and the paper's closing
suggestions, and writes a report with a verdict on each claim. See docs/kennedy-spears-1998.md.
"""

import time
from itertools import product

import command
from kennedy_spears_1998 import design, page
from kennedy_spears_1998.runs import Runs


def main() -> None:
    options = command.options(__file__, __doc__)
    trials, settings, P = 20, list(product(design.NEIGHBORHOODS, design.VMAXES)), design.LEVELS
    if options.quick:
        trials, settings, P = 4, list(design.READINGS.values()), [100]

    def run(title: str, algorithms: dict, engine: str = "auto", **levels: list[int]) -> Runs:
        """All studies share one folder, so a run that an earlier one made is read, not repeated."""
        began, study = time.perf_counter(), design.study(algorithms, trials, **levels)
        results = study.run(options.out / "runs", jobs=options.jobs, engine=engine)
        print(f"{title}: {len(results):,} runs, {time.perf_counter() - began:.1f} s")
        return Runs(results.table, results.curves)

    gas = run("The paper's GAs", design.GAS)
    run("The paper's swarm", design.swarms(design.READINGS["as it fits"]), "compiled")
    swarms = run("The sweep", design.swarms(*settings), "compiled")
    tried = run("The suggestions", design.GAS | design.SUGGESTIONS, L=[100], P=P)

    report = page.report(gas + swarms, settings, tried)
    for reading in design.READINGS:
        print(f"Claims {reading}:", report.tables["verdicts"][reading].value_counts().to_dict())
    command.publish(report, options)


if __name__ == "__main__":
    main()
