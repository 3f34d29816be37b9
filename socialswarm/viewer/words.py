"""The sentences that stand beside the picture, in the stepper and on the live page."""

from ..agents import SwarmModel
from .drawing.snapshot import Snapshot
from .playback import Playback

MOST_LISTED = 6  # arrivals of a discovery


def introduction(model: SwarmModel) -> str:
    """What a first-time viewer is looking at."""
    problem = model.problem
    return (
        f"Each dot of the network is a particle that searches for the "
        f"{'highest' if problem.maximize else 'lowest'} value of {problem.name}: "
        f"{'higher' if problem.maximize else 'lower'} is better. In each step it hears the best "
        "finds of its neighbors, and tries a new point. Click a particle to read its move."
    )


def report(
    title: str, run: Playback, now: Snapshot, picked: int | None, following: int | None
) -> dict[str, str]:
    """How a run stands after a step, whom a discovery has reached, and one particle's move."""
    t, model = now.iteration, run.model
    evaluations = model.datacollector.model_vars["evaluations"][t]
    status = [
        f"{title}: after step {t:,} and {evaluations:,} evaluations, the best value is "
        f"{now.best_values[now.leader]:.6g}, held by particle {model.swarm.nodes[now.leader]}.",
        *(f"After step {change.step:,}: {change.words}." for change in run.changes),
    ]
    if t == run.last:
        status.append("No later step is kept." if model.running else "The run is over.")
    return {
        "status": " ".join(status),
        "spread": "" if following is None else _spread(run, following, t),
        "move": "" if picked is None else repr(run.explain(t, picked)),
    }


def _spread(run: Playback, discovery: int, t: int) -> str:
    found, *later = run.cascade(discovery).itertuples()
    text = f"Discovery {discovery} is made by {found.particle} in step {found.iteration:,}."
    arrivals = [
        f"{row.particle} from {row.path[-2]} in step {row.iteration:,}"
        for row in later
        if row.iteration <= t
    ]
    if t >= found.iteration:
        others = len(run.labels) - 1
        text += f" So far {len(arrivals):,} of the other {others:,} have built on it."
    return text + f" The latest: {'; '.join(arrivals[-MOST_LISTED:])}." * bool(arrivals)
