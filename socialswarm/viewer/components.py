"""The live page's Solara components: Mesa's SolaraViz, with the swarm's picture beside it."""

import html
import warnings
from functools import partial
from typing import Any

import solara
from solara.components.applayout import should_use_embed

from ..agents import SwarmModel
from . import display
from .drawing.picture import Picture
from .playback import detached
from .session import DEFAULTS, MENUS, Session, chosen, partner

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", ".*ComponentsView: `use_")  # Solara's lint of Mesa 3.3's code
    from mesa.visualization import SolaraViz
    from mesa.visualization.utils import update_counter

served: Any = None  # the page that `serve` shows: Solara's server finds it by name


def source(model: SwarmModel | None, options: dict[str, Any]) -> partial[Any]:
    """What starts each run, given the choices on the menus. Bad input is refused now."""
    start = partial(_start, None if model is None else detached(model), options)
    start(DEFAULTS)
    return start


def _start(
    given: SwarmModel | None, options: dict[str, Any], choices: dict[str, Any]
) -> tuple[SwarmModel, Picture]:
    model = chosen(**choices) if given is None else detached(given)
    return model, display.picture({display.title(model): model}, **options)


@solara.component
def Page(start: partial[Any]) -> None:
    choices = solara.use_memo(lambda: {k: solara.Reactive(v) for k, v in DEFAULTS.items()}, [])

    def current() -> dict[str, Any]:
        return {name: choice.peek() for name, choice in choices.items()}

    def begin() -> tuple[SwarmModel, Picture]:
        return start(current())

    session = solara.use_memo(lambda: solara.Reactive(Session(begin)), [])

    def restart(changed: str, value: Any) -> None:
        for name, other in partner(current(), changed).items():
            choices[name].value = other  # which restarts in its turn
            return
        session.value = Session(begin)

    def listen() -> Any:
        """SolaraViz would wait for Reset, and meanwhile show settings that are not in force."""
        stops = [choice.subscribe(partial(restart, name)) for name, choice in choices.items()]
        return lambda: [stop() for stop in stops]

    solara.use_effect(listen, [])
    menus = {}
    if start.args[0] is None:
        menus = {k: {"type": "Select", "values": v, "value": choices[k]} for k, v in MENUS.items()}
        menus["seed"] = {"type": "InputText", "value": choices["seed"]}
    solara.Title("socialswarm")
    SolaraViz(
        session, model_params={"start": begin, **menus}, name="socialswarm", play_interval=200
    )
    View(session.value)


@solara.component
def View(session: Session) -> None:
    update_counter.get()  # SolaraViz raises it after each step
    label = solara.use_reactive("")
    if session.trouble:
        solara.Error(session.trouble)
    if session.model is not None:
        labels = [str(node) for node in session.model.swarm.nodes]
        picked = labels.index(label.value) if label.value in labels else None
        png, status, move = session.view(picked)
        solara.Image(png, classes=["swarm-picture"])
        solara.Style(".swarm-picture {max-width: 100%; align-self: flex-start}")
        solara.Text(status, classes=["swarm-status"])
        solara.Select("Pick a particle", labels, label, style={"max-width": "16em"})
        solara.HTML("pre", html.escape(move), classes=["swarm-move"])


@solara.component
def Embedded(start: partial[Any]) -> None:
    """The page in a notebook. Solara's own frame for that would report to its makers."""
    should_use_embed.provide(True)
    solara.AppLayout(children=[Page(start)])
