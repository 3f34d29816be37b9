"""The stepper and the live page, in a notebook."""

from collections.abc import Hashable
from typing import Any

from .. import checks
from ..agents.explanation import Explanation
from .playback import Models
from .player import Player


class Stepper:
    """Controls in a notebook to go through a run, forward and back.

    You can also pick a particle to read its move, follow a discovery, and try a change in a fork.
    It steps a copy, so the model stays where it is. Where widgets cannot run, as on a code host,
    it shows as a still picture.

    Parameters
    ----------
    model : SwarmModel, dict of SwarmModel, or None
        One model, or up to three by name to show side by side. None gives menus that make one.
    steps : int or None
        How far past the model's present step it can go. None is as far as about 1 GB holds, up
        to 10,000 steps.
    particle : label, optional
        The particle to pick at first.
    coordinates : (int, int), optional
        The two coordinates to show. By default, the first two that are not fixed.
    contours : bool
        False leaves the landscape blank.

    Examples
    --------
    >>> import socialswarm as ss
    >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
    >>> stepper = ss.viewer.Stepper(model, steps=20, particle=3)
    >>> stepper.iteration = 10
    >>> stepper, stepper.explanation.iteration, model.iteration
    (<Stepper: step 10 of 20>, 10, 0)
    """

    def __init__(
        self,
        model: Models | None,
        steps: int | None = 100,
        *,
        particle: Hashable | None = None,
        coordinates: tuple[int, int] | None = None,
        contours: bool = True,
    ) -> None:
        from .widget import Controls

        self._player = Player(model, steps, coordinates=coordinates, contours=contours)
        self._pick(particle)
        self.widget = Controls(self._player)

    @property
    def iteration(self) -> int:
        """The step that is shown. Set it to jump."""
        return self._player.step

    @iteration.setter
    def iteration(self, value: int) -> None:
        value = checks.whole("iteration", value, self._player.first, self._player.last)
        for run in self._player.runs:
            run.reach(value)
        self._player.go(value)
        self.widget.frame = self._player.frame()

    @property
    def particle(self) -> Hashable | None:
        """The label of the particle that is picked, or None. Set it to pick."""
        picked = self._player.picked
        return None if picked is None else self._player.labels[picked]

    @particle.setter
    def particle(self, label: Hashable | None) -> None:
        self._pick(label)
        self.widget.frame = self._player.frame()

    @property
    def explanation(self) -> Explanation | None:
        """The picked particle's move in the step that is shown, in the first model."""
        picked = self._player.picked
        return None if picked is None else self._player.runs[0].explain(self.iteration, picked)

    def _pick(self, label: Hashable | None) -> None:
        if label is not None and label not in self._player.labels:
            raise KeyError(f"the graph has no node {label!r}")
        self._player.pick(None if label is None else self._player.labels.index(label))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle, _ = self.widget._repr_mimebundle_(**options) or ({}, {})
        return bundle | {"text/plain": repr(self), "image/png": self._player.png}

    def __repr__(self) -> str:
        return f"<Stepper: step {self.iteration} of {self._player.last}>"


def page(model: Models | None = None, *, steps: int | None = None, **options: Any) -> Stepper:
    """Show the live page in a notebook.

    Parameters
    ----------
    model : SwarmModel or dict of SwarmModel, optional
        One model, or up to three by name. Reset goes back to them as they are now. With none, the
        page has menus for the network, the problem, the rule, the links and the seed.
    steps : int, optional
        How far it can go. By default, as far as about 1 GB holds, up to 10,000 steps.
    **options
        `coordinates` and `contours`, as in `picture`.

    Returns
    -------
    Stepper
        End a cell with it.

    Examples
    --------
    >>> import socialswarm as ss
    >>> ss.viewer.page(steps=50)
    <Stepper: step 0 of 50>
    """
    return Stepper(model, steps, **options)
