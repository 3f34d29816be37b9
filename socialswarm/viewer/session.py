"""What the live page runs: the choices on its menus, and the run that they make."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import problems, topologies
from ..agents import SwarmModel
from ..swarm import Swarm
from ..swarm.rules import RULES
from . import display
from .drawing.picture import Picture, as_png

PROBLEMS: dict[str, Callable[[], problems.Problem]] = {
    **{
        f"{make.__name__}, {d}-D": partial(make, d)
        for d in (2, 30)
        for make in (problems.sphere, problems.rastrigin, problems.griewank, problems.rosenbrock)
    },
    "schaffer f6, 2-D": problems.schaffer_f6,
    "ackley, 2-D": partial(problems.ackley, 2),
    "schwefel, 2-D": partial(problems.schwefel, 2),
    **{f"20 peaks, {bits} bits": partial(problems.peaks, bits, 20, seed=1) for bits in (20, 100)},
}
MENUS: dict[str, list[Any]] = {
    "topology": list(topologies.NAMED),
    "particles": [5, 9, 12, 20, 30, 50, 100, 200],
    "problem": list(PROBLEMS),
    "rule": list(RULES),
}
DEFAULTS = {
    "topology": "ring",
    "particles": 20,
    "problem": "rastrigin, 2-D",
    "rule": "Constriction",
    "seed": "1",
}

Start = Callable[[], tuple[SwarmModel, Picture]]


def chosen(topology: str, particles: int, problem: str, rule: str, seed: str) -> SwarmModel:
    """The model that the menus describe."""
    swarm = Swarm(topologies.NAMED[topology](particles), RULES[rule]())
    if not seed.strip().isdecimal():
        raise ValueError(f"seed must be a whole number of at least 0; got {seed!r}")
    return SwarmModel(swarm, PROBLEMS[problem](), int(seed))


def partner(choices: dict[str, Any], changed: str) -> dict[str, Any]:
    """What else must change: a binary rule goes with a problem of bits, and only with one."""
    binary, bits = RULES[choices["rule"]].binary, PROBLEMS[choices["problem"]]().bits is not None
    if binary == bits:
        return {}
    if changed == "rule":
        return {"problem": "20 peaks, 100 bits" if binary else DEFAULTS["problem"]}
    return {"rule": "Binary" if bits else DEFAULTS["rule"]}


class Session:
    """One run, in the form that SolaraViz steps. Its Reset makes another from the same `start`.

    Play steps in one thread while a click may draw in another, so both take a lock.
    """

    def __init__(self, start: Start, **kwargs: Any) -> None:
        self.model: SwarmModel | None = None
        self.trouble, self.steps, self.running = "", 0, True
        self._lock = threading.Lock()
        try:
            self.model, self._picture = start()
            self.steps = self.model.iteration
        except ValueError as error:
            self.trouble = str(error)

    @property
    def time(self) -> int:
        """What Mesa 3.5 shows in place of `steps`."""
        return self.steps

    def step(self) -> None:
        with self._lock:
            if self.model is None or not self.model.running:
                self.running = self.model is None  # a new choice must find the buttons enabled
                return
            try:
                self.model.step()
                self.trouble, self.running = "", self.model.running
            except Exception as error:
                self.trouble, self.running = f"Step {self.steps + 1} raised {error!r}", False
            self.steps = self.model.iteration

    def view(self, picked: int | None) -> tuple[bytes, str, str]:
        """The picture, a line on the run, and the move of the particle with this index."""
        with self._lock:
            model = self.model
            assert model is not None
            status = (
                f"{display.title(model)}; {self._picture.caption}; step {model.iteration}; "
                f"best {model.best_value:.6g} after {model.evaluations:,} evaluations"
            )
            move = "" if picked is None else repr(model.particles[picked].explain())
            return as_png(display.draw(self._picture, model, picked)), status, move
