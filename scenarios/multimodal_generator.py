"""Kennedy and Spears (1998): the binary swarm and three GAs on the multimodal problem generator.

Runs the paper's experiment, a sweep over Vmax and neighborhood, and the paper's closing
suggestions, and writes a report with a verdict on each claim. See docs/kennedy-spears-1998.md.
"""

import argparse
import time
from itertools import product
from pathlib import Path

from kennedy_spears_1998 import design, page
from kennedy_spears_1998.runs import Runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default="out/multimodal_generator", metavar="DIR")
    parser.add_argument("--jobs", type=int, default=-1, help="cores to use (default: all)")
    parser.add_argument("--quick", action="store_true", help="3 problems a cell, and a small sweep")
    options = parser.parse_args()
    trials = 3 if options.quick else 20
    settings = list(product(design.NEIGHBORHOODS, design.VMAXES))
    if options.quick:
        settings = list(design.READINGS.values())

    def run(title: str, algorithms: dict, L: list[int] = design.LEVELS) -> Runs:
        """All studies share one folder, so a run that an earlier one made is read, not repeated."""
        began, study = time.perf_counter(), design.study(design.GAS | algorithms, trials, L)
        results = study.run(options.out / "runs", jobs=options.jobs)
        print(f"{title}: {len(results):,} runs, {time.perf_counter() - began:.1f} s")
        return Runs(results.table, results.curves)

    run("The paper's experiment", design.swarms(design.READINGS["as it fits"]))
    swept = run("With the sweep", design.swarms(*settings))
    tried = run("The suggestions", design.SUGGESTIONS, L=[100])

    report = page.report(swept, settings, tried)
    report.export(options.out / "exports", figures="png")
    for reading in design.READINGS:
        print(f"Claims {reading}:", report.tables["verdicts"][reading].value_counts().to_dict())
    print("Report:", report.save(options.out / "report.html"))


if __name__ == "__main__":
    main()
