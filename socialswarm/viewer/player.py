"""What the controls of the stepper and the live page do.

The browser sends an action and gets a frame back, and sends no other until it has. Play is the
browser asking for one step after another, so nothing runs when it stops asking.
"""

import base64
import copy
import math
from collections.abc import Callable
from time import perf_counter
from typing import Any

from .. import checks
from ..swarm.events import Cut, Event, Remove, Silence
from . import display, menus, words
from .drawing.picture import as_png
from .playback import Models, Playback, side_by_side

Frame = dict[str, Any]

ACTIONS = ("go", "reset", "choose", "pick", "follow", "silence", "remove", "cut", "undo")
MOST_MODELS = 3  # a fork takes the picture's fourth place
PATIENCE = 0.3  # seconds of stepping, after which the browser is told how far it has come


class Player:
    """Runs side by side, the step and the particle on show, and any fork.

    With no models, it has menus that make them. Particles are indices into the first model's.
    """

    following: dict[Playback, int]  # the id of a discovery in each run

    def __init__(self, models: Models | None, steps: int | None = None, **options: Any) -> None:
        self._steps, self._options = steps, options
        self.choices = menus.DEFAULTS if models is None else {}
        self.picked: int | None = None
        self.refusal = ""  # why the choices make no run
        self._load(menus.models(self.choices) if models is None else models)

    @property
    def runs(self) -> list[Playback]:
        """The given runs, and last any fork."""
        return [*self._given.values(), *filter(None, [self.fork])]

    @property
    def last(self) -> int:
        """The furthest step that can be shown."""
        return max(run.last for run in self.runs)

    def twin(self) -> "Player":
        """Make a player of the same runs, with controls of its own. They share the steps taken."""
        twin = copy.copy(self)
        twin.undo()
        return twin

    def answer(self, request: dict[str, Any]) -> Frame:
        """Do a request's `action` with its `value`, at the `step` on screen, and give the frame."""
        try:
            action, value = checks.choice("action", request["action"], ACTIONS), request["value"]
            self.go(request.get("step", self.step))
            if action == "choose" or not self.refusal:
                getattr(self, action)(*([] if value is None else [value]))
            return self.frame(perf_counter() + PATIENCE)
        except Exception as error:  # the browser waits for an answer
            return {"failure": f"That could not be done: {error!r}"}

    def go(self, step: int) -> None:
        """Show this step, or the nearest that there is."""
        self.step = int(min(max(step, self.first), self.last))

    def reset(self) -> None:
        """Go back to the models as they were given."""
        self.step = self.first
        self.undo()

    def choose(self, choice: tuple[str, str]) -> None:
        """Start a new run, with one menu set to a value."""
        name, value = choice
        if options := menus.MENUS[checks.choice("menu", name, self.choices)].options:
            checks.choice(name, value, options)
        self.choices = menus.choose(self.choices, name, value)
        try:
            self._load(menus.models(self.choices))
            self.refusal = ""
        except ValueError as error:
            self.refusal = str(error)

    def pick(self, index: int | None = None) -> None:
        """Pick a particle, or none."""
        last = len(self.labels) - 1
        self.picked = None if index is None else checks.whole("particle", index, 0, last)

    def follow(self, whose: str | None = None) -> None:
        """Follow the best that the "swarm", or the picked "particle", holds in this step."""
        self.following = {}
        for run, picked in zip(self.runs, self._picks(), strict=True):
            holder = run.snapshot(self.step).leader if whose == "swarm" else picked
            if whose and holder is not None:
                held = int(run.model.trace.held[run.reach(self.step), holder])
                self.following |= {run: held} if held >= 0 else {}

    def silence(self) -> None:
        """Silence the picked particle in the fork."""
        self._change(Silence, self.picked)

    def remove(self) -> None:
        """Remove the picked particle in the fork."""
        self._change(Remove, self.picked)

    def cut(self, source: int) -> None:
        """Cut the edge from another particle to the picked one, in the fork."""
        self._change(Cut, source, self.picked)

    def undo(self) -> None:
        """Drop the fork."""
        self._arrange(None)

    def frame(self, deadline: float = math.inf) -> Frame:
        """All that the controls show. If the step is not reached in time, only how far it came."""
        frame: Frame = {"menus": {name: menus.MENUS[name]._asdict() for name in self.choices}}
        frame |= {"choices": self.choices, "trouble": self.refusal}
        if self.refusal:
            return frame
        for run in self.runs:
            try:
                if (t := run.reach(self.step, deadline)) < min(self.step, run.last):
                    return {"pending": self.step, "reached": t}
            except Exception as error:  # a control has no cell to raise in
                self.step = run.model.iteration
                frame["trouble"] = f"Step {self.step + 1} raised {error!r}"
        self.go(self.step)
        runs, picks, t = self.runs, self._picks(), self.step
        snapshots = [run.snapshot(t, self.following.get(run)) for run in runs]
        curves = [display.curve(run.model)[: t + 1] for run in runs]
        self.png = as_png(self._picture.draw(snapshots, curves, picked=picks))
        first, last = self.first, self.last
        furthest = max(run.model.iteration for run in runs) - first
        titles = [subject.title for subject in self._picture.subjects]
        return frame | {
            "step": t,
            "first": first,
            "last": last,
            "end": last if self._steps else min(last, first + 100 * (furthest // 100 + 1)),
            "image": "data:image/png;base64," + base64.b64encode(self.png).decode(),
            "spots": self._picture.spots().round(4).tolist(),
            "names": [str(label) for label in self.labels],
            "picked": self.picked,
            "following": bool(self.following),
            "forked": self.fork is not None,
            "introduction": words.introduction(runs[0].model),
            "runs": [
                words.report(title, run, now, picked, self.following.get(run))
                for title, run, now, picked in zip(titles, runs, snapshots, picks, strict=True)
            ],
            **self._what_ifs(),
        }

    def _load(self, models: Models) -> None:
        self._given = side_by_side(models, self._steps, MOST_MODELS)
        self._arrange(None)
        self.labels, self.first = self.runs[0].labels, self.runs[0].first
        self.step = self.first
        if self.picked is not None and self.picked >= len(self.labels):
            self.picked = None

    def _arrange(self, fork: Playback | None) -> None:
        self.fork = fork
        self.following = {}
        models = {title: run.model for title, run in self._given.items()}
        if fork:
            models[f"fork of {next(iter(models))}"] = fork.model
        self._picture = display.blank(models, **self._options)

    def _picks(self) -> list[int | None]:
        """Give the picked particle in each run: the one with its label, if there is one."""
        if self.picked is None:
            return [None] * len(self.runs)
        label = self.labels[self.picked]
        return [run.labels.index(label) if label in run.labels else None for run in self.runs]

    def _change(self, kind: Callable[..., Event], *indices: Any) -> None:
        """Fork the first run after this step. Changes that were made at later steps are dropped."""
        run = self.fork or self.runs[0]
        labels = [run.model.swarm.nodes[i] for i in indices]
        change = kind(*labels, at=run.reach(self.step) + 1)
        earlier = [other for other in run.changes if other.step <= change.step]
        self._arrange(run.changed([*earlier, change]))

    def _what_ifs(self) -> Frame:
        """Say what can still be done to the picked particle."""
        now, i = (self.fork or self.runs[0]).snapshot(self.step), self.picked
        if i is None or now.removed[i]:
            return {"silence": False, "remove": False, "cut": []}
        sources = now.adjacency.sources[now.adjacency.targets == i]
        return {"silence": not now.silenced[i], "remove": True, "cut": sources.tolist()}
