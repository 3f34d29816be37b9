"""The report on one run's information flow."""

import json

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import plots
from ..driver import Result
from ..flow import MEASURES, Trace
from ..flow.lineage import UnknownDescent
from . import glossary
from .answer import listed
from .page import Report, panels


def on_flow(result: Result, title: str) -> Report:
    """Make the report on a run with `trace=True`: whose influence mattered, and how news spread."""
    report, trace = Report(title), result.trace
    if trace is None or not len(trace.records):
        raise ValueError("a report on flow needs a run with trace=True that found a finite value")
    influence = trace.influence().sort_values(
        ["ancestry_share", "discovery_share"], ascending=False, ignore_index=True
    )
    report.lead(_finding(trace, influence))
    report.text(
        f"This is one run of {len(trace.nodes):,} particles on "
        f"{result.settings['problem']['name']} for {result.iterations:,} iterations, with seed "
        f"{result.seed}: {result.message}. Another seed can put other particles in front. A "
        "discovery is a particle improving on its own best. It builds on the best that the "
        "particle followed in that move, its parent. A discovery's ancestry is its parent, that "
        "one's parent, and so on back to the start."
    )

    report.heading("Whose influence led to discoveries")
    report.figure(
        "influence",
        plots.influence(trace, panels(1, 1, (7, 7))[0]),
        "An arrow runs from a particle to one that followed it, and is wider the more discoveries "
        "that gave. Filled particles are in the final best's ancestry.",
    )
    shown = influence[["particle", *glossary.INFLUENCE]]
    report.table("influence", shown, "Most influential first.", columns=glossary.INFLUENCE)
    _spread(report, trace)

    report.heading("The run as a whole")
    curve = plots.convergence({"": result.curve}, _axes(), legend=False)
    report.figure("convergence", curve, "The swarm's best value over time.")
    caption = "Who held the swarm's best: a row a particle, with a bar while it led."
    report.figure("leaders", plots.leaders(trace, _axes()), caption)
    measures = pd.DataFrame([{name: measure(trace) for name, measure in MEASURES.items()}])
    caption = "These describe the flow. None is better or worse in itself."
    report.table("measures", measures, caption, columns=glossary.FLOW)
    report.heading("Settings")
    report.details("Every setting", json.dumps(result.settings, indent=1, ensure_ascii=False))
    return report


def _axes() -> Axes:
    return panels(1, 1, (7, 4.6))[0]


def _finding(trace: Trace, influence: pd.DataFrame) -> str:
    """Who found the final best, and whose influence it rests on."""
    final = trace.leaders.drop_duplicates("discovery").to_dict("records")[-1]
    text = (
        f"Particle {final['particle']} found the final best, {final['value']:.6g}, in iteration "
        f"{final['iteration']:,}."
    )
    ancestry, guided = influence["ancestry_share"], influence["discovery_share"]
    if ancestry.max() > 0:
        text += (
            f" It was built most on {_top(influence, ancestry)}, with {ancestry.max():.0%} of the "
            f"credit. Of the {len(influence):,} particles, {(ancestry > 0).sum():,} had a part."
        )
    if guided.max() > 0:
        text += (
            f" Counting all discoveries, dead ends too, the most came from following "
            f"{_top(influence, guided)}: {guided.max():.0%} of those made by following another."
        )
    else:
        text += " No particle made a discovery by following another."
    return text


def _top(influence: pd.DataFrame, share: pd.Series) -> str:
    names = influence.loc[np.isclose(share, share.max()), "particle"]
    return f"particle {listed(names)}" if len(names) == 1 else f"each of particles {listed(names)}"


def _spread(report: Report, trace: Trace) -> None:
    report.heading("How one discovery spread")
    try:
        ancestry = trace.ancestry()
        found = ancestry[np.isin(ancestry["id"], trace.records)].to_dict("records")
        chosen = found[len(found) // 2]
        cascades = {name: trace.cascade(chosen["id"], name) for name in ("lineage", "catch-up")}
    except UnknownDescent as reason:
        report.text(f"This cannot be shown: {reason}.")
        return
    report.text(
        f"Particle {chosen['particle']} made discovery {chosen['id']} in iteration "
        f"{chosen['iteration']:,}. It was a new best for the swarm, halfway along the final "
        "best's ancestry. The delay is the number of iterations since it was made."
    )
    report.figure(
        "cascade",
        plots.cascade(cascades["lineage"], _axes()),
        "When each particle first built on it. A line shows whom it came from.",
    )
    report.figure(
        "delay",
        plots.delay_by_distance(cascades, _axes()),
        "The delay against the number of links from the finder; lower is faster. Lineage counts "
        "who built on the discovery, and catch-up counts who became as good by any means.",
    )
