"""The report on one run's information flow."""

import json
from typing import Any

import numpy as np
import pandas as pd

from .. import plots
from ..driver import Result
from ..flow import MEASURES
from .page import Report, panels


def on_flow(result: Result, title: str) -> Report:
    report, trace = Report(title), result.trace
    if trace is None or not len(trace.records):
        raise ValueError("a report on flow needs a run with trace=True that found a finite value")

    def axes() -> Any:
        return panels(1, 1, (7, 4.6))[0]

    report.text(
        f"One run of {len(trace.nodes):,} particles on {result.settings['problem']['name']}, with "
        f"seed {result.seed}: a best value of {result.best_value:.6g} after "
        f"{result.iterations:,} iterations; {result.message}. Another seed tells another story."
    )
    measures = pd.DataFrame([{name: measure(trace) for name, measure in MEASURES.items()}])
    report.table("measures", measures, "The flow as a whole.")
    report.figure("convergence", plots.convergence({"": result.curve}, axes(), legend=False))

    report.heading("Who informed whom")
    network = plots.influence(trace, panels(1, 1, (7, 7))[0])
    report.figure(
        "influence", network, "An arrow is as wide as the steps in which it was followed."
    )
    shares = trace.influence().sort_values("share", ascending=False, kind="stable")
    report.table("influence", shares, "Each particle's share of all following, and its centrality.")
    report.figure("leaders", plots.leaders(trace, axes()), "Who held the swarm's best.")

    report.heading("How one discovery spread")
    ancestry = trace.ancestry()
    found = ancestry[np.isin(ancestry["id"], trace.records)].to_dict("records")
    chosen = found[len(found) // 2]
    report.text(
        f"Of the swarm's bests that the final one was built on, this is the middle one: discovery "
        f"{chosen['id']}, by particle {chosen['particle']} in iteration {chosen['iteration']}."
    )
    cascades = {name: trace.cascade(chosen["id"], name) for name in ("lineage", "catch-up")}
    report.figure("cascade", plots.cascade(cascades["lineage"], axes()), "Its descendants.")
    report.figure(
        "delay",
        plots.delay_by_distance(cascades, axes()),
        "Lineage counts who built on it; catch-up counts who became as good, by any means.",
    )
    report.heading("Settings")
    report.details("Every setting", json.dumps(result.settings, indent=1, ensure_ascii=False))
    return report
