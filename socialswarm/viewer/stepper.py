"""A notebook widget that steps through a run, forward and back."""

import html
from collections.abc import Hashable
from typing import Any

from .. import checks
from ..agents import SwarmModel
from ..agents.explanation import Explanation
from . import display
from .drawing.picture import as_png
from .extras import require
from .playback import Playback


class Stepper:
    """Buttons to go back, forward, play and jump to a step, and a menu to pick a particle.

    It steps a fork, so the model stays where it is. Where widgets cannot run, as on a code host,
    it shows as a still picture.

    Args:
        steps: How far past the model's present step it can go.
        particle: The label of the one to pick at first.
        coordinates: As in `picture`, and so is `contours`.
    """

    def __init__(
        self,
        model: SwarmModel,
        steps: int = 100,
        *,
        particle: Hashable | None = None,
        coordinates: tuple[int, int] | None = None,
        contours: bool = True,
    ) -> None:
        require("notebook", "The stepper")
        import ipywidgets as w

        self._run = run = Playback(model, steps)
        titled = {display.title(model): model}
        self._picture = display.picture(titled, coordinates=coordinates, contours=contours)

        span = {"value": run.first, "min": run.first, "max": run.last}
        self.back = w.Button(description="Back", layout={"width": "5em"})
        self.forward = w.Button(description="Forward", layout={"width": "6.5em"})
        self.play = w.Play(**span, interval=400, show_repeat=False)
        self.slider = w.IntSlider(**span, readout=False, continuous_update=False)
        self.jump = w.BoundedIntText(**span, description="Step", layout={"width": "12em"})
        labels = [(str(label), i) for i, label in enumerate(model.swarm.nodes)]
        self.menu = w.Dropdown(options=[("(none)", -1), *labels], description="Particle")
        self.menu.layout.width = "16em"
        self.image = w.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.text = w.HTML()
        controls = [self.back, self.forward, self.play, self.slider, self.jump, self.menu]
        self.widget = w.VBox([w.HBox(controls), self.image, self.text])

        self.particle = particle
        self.back.on_click(lambda _: self.slider.set_trait("value", self.iteration - 1))
        self.forward.on_click(lambda _: self.slider.set_trait("value", self.iteration + 1))
        w.jslink((self.play, "value"), (self.slider, "value"))
        self.jump.observe(lambda change: self.slider.set_trait("value", change.new), "value")
        self.slider.observe(self._redraw, "value")
        self.menu.observe(self._redraw, "value")
        self._redraw()

    @property
    def iteration(self) -> int:
        """The step that is shown. Set it to jump."""
        return self.slider.value

    @iteration.setter
    def iteration(self, value: int) -> None:
        value = checks.whole("iteration", value, self._run.first, self._run.last)
        self.slider.value = self.play.value = self._run.reach(value)

    @property
    def particle(self) -> Hashable | None:
        """The label of the particle that is picked, or None. Set it to pick."""
        return None if self.menu.value < 0 else self._run.model.swarm.nodes[self.menu.value]

    @particle.setter
    def particle(self, label: Hashable | None) -> None:
        self.menu.value = -1 if label is None else self._run.model.particle(label).index

    @property
    def explanation(self) -> Explanation | None:
        """The picked particle's move in the step that is shown."""
        return None if self.menu.value < 0 else self._run.explain(self.iteration, self.menu.value)

    def _redraw(self, change: Any = None) -> None:
        run, trouble = self._run, ""
        try:
            t = run.reach(self.iteration)
        except Exception as error:  # a widget's callback has no cell to raise in
            t = run.model.iteration
            trouble = f"Step {t + 1} raised {error!r}"
            self.play.playing = False
        self.slider.max = self.play.max = self.jump.max = run.last
        self.slider.value = self.jump.value = t
        self.back.disabled, self.forward.disabled = t == run.first, t == run.last
        picked = None if self.menu.value < 0 else self.menu.value
        curve = display.curve(run.model)[: t + 1]
        self.image.value = as_png(self._picture.draw([run.snapshot(t)], [curve], picked=picked))
        words = trouble or self.explanation or "Pick a particle to see its move in numbers."
        self.text.value = f'<pre style="line-height: 1.3">{html.escape(str(words))}</pre>'

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"text/plain": repr(self), "image/png": bytes(self.image.value)}
        return self.widget._repr_mimebundle_(**options) | still

    def __repr__(self) -> str:
        return f"<Stepper: step {self.iteration} of {self._run.last}>"
