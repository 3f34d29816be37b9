"""The sentences that stand beside the picture, in the stepper and on the live page."""

from ..agents import SwarmModel
from ..swarm import Swarm
from ..swarm.events import Connect, Cut, Event, Plant, Remove, Reseed, Silence, Withhold
from .drawing.snapshot import Snapshot
from .playback import Playback

MOST_LISTED = 6  # arrivals of a discovery, or events
LINKS = {
    "delay": "Steps by which news is late",
    "link_failure": "Chance that a link fails",
    "noise": "Noise in what is heard",
    "attention": "Neighbors heard in a step",
}
EVENTS = {
    Silence: "{label} is silenced",
    Remove: "{label} is removed",
    Cut: "the edge from {u} to {v} is cut",
    Connect: "there is an edge from {u} to {v}",
    Withhold: "{label} withholds its discovery of step {iteration}",
    Plant: "{label} is offered a planted position",
    Reseed: "the seed is {seed}",
}


def introduction(model: SwarmModel) -> str:
    """Say what a first-time viewer is looking at."""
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
        f"{now.best_value:.6g}, found by particle {model.swarm.nodes[now.leader]}.",
        *_links(model.swarm),
        *_events([*model.swarm.events, *run.changes], t),
    ]
    if t == run.last:
        status.append("No later step is kept." if model.running else "The run is over.")
    return {
        "status": " ".join(status),
        "spread": "" if following is None else _spread(run, following, t),
        "move": "" if picked is None else repr(run.explain(t, picked)),
    }


def _links(swarm: Swarm) -> list[str]:
    given = {words: getattr(swarm, name) for name, words in LINKS.items()}
    return [
        f"{words}: {f'the attribute “{value}”' if isinstance(value, str) else value}."
        for words, value in given.items()
        if value
    ]


def _events(events: list[Event], t: int) -> list[str]:
    """Give the latest of the events that have taken effect, or do so in the next step."""
    due = sorted((event for event in events if event.step <= t + 1), key=lambda event: event.step)
    return [
        f"From step {event.step:,}, {EVENTS.get(type(event), '{0}').format(event, **vars(event))}."
        for event in due[-MOST_LISTED:]
    ]


def _spread(run: Playback, discovery: int, t: int) -> str:
    if not run.cascade(discovery):
        return "Whom that discovery reached cannot be known: a subclass made up a best it told."
    found, *later = run.cascade(discovery)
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
