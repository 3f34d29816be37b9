"""A model's accounts: the evaluations that it has spent, and what its trace is made from."""

import dis
from functools import cache
from math import inf
from typing import Any

import numpy as np

from .. import draws
from ..flow.recorder import Recorder, Voices
from ..problems.built_in import BuiltIn
from .news import NOBODY, Best, frozen

UNKNOWN = -2  # the tag of news that is no discovery of this run


class Ledger:
    """Evaluates points within the budget, follows the best so far, and feeds the recorder."""

    def __init__(self, model: Any, budget: int | None) -> None:
        self.model, self.budget, n = model, budget, model.swarm.size
        self.recorder = Recorder(model.swarm, model.problem, model.seed)
        self.evaluations = self.non_finite = 0
        self.best: Best | None = None  # ever evaluated or planted
        self.costs: list[float | None] = [None] * n  # what each particle spent in this step
        self.counts = [0] * n  # of each particle's discoveries
        self.found: list[tuple[Any, ...]] = []  # discoveries that the recorder has yet to get
        self.planting = False
        self.plants: tuple[tuple[int, float], ...] = ()  # particle, cost
        self.surveyed: dict[bytes, float] = {}
        # The cost of each particle's discoveries. An undone step's entries are written over.
        self.known: list[list[float]] = [[] for _ in range(n)]

    def survey(self, positions: np.ndarray, confined: bool) -> None:
        """Work out a built-in function at all new positions at once, before each is asked for."""
        problem = self.model.problem
        if isinstance(problem.function, BuiltIn) and (
            confined or self.model.search_space.allows(positions)
        ):
            costs = problem.costs(problem.values(positions)).tolist()
            self.surveyed = dict(zip(map(np.ndarray.tobytes, positions), costs, strict=True))

    def evaluate(self, particle: Any, position: np.ndarray) -> float | None:
        """Spend one evaluation, and give the cost. None if out of bounds or out of budget."""
        model, i = self.model, particle.index
        if self.evaluations == self.budget:
            return None
        cost = self.surveyed.get(position.tobytes())
        if cost is None:
            if not model.search_space.allows(position):
                return None
            noisy = model.problem.noisy
            key = draws.key(model.seed, "noise", model.iteration, i) if noisy else None
            cost = model.problem.cost(position, key)
        self.evaluations += 1
        self.non_finite += cost == inf
        self.costs[i] = cost
        if self.best is None or cost <= self.best.cost:
            t, priority = model.iteration, particle.best.priority
            self.consider(Best(cost, t, priority, i, frozen(position), i, NOBODY))
        return cost

    def consider(self, best: Best) -> None:
        """Keep this as the best so far if it is that."""
        if best.cost < inf and (self.best is None or best[:3] < self.best[:3]):
            self.best = best

    def discover(self, particle: Any, position: np.ndarray, cost: float) -> Best:
        """Give a new personal best its place in the trace."""
        i, t, guide = particle.index, self.model.iteration, particle.guide
        if not cost < inf:  # it has forgotten its best, and has none
            return Best(inf, t, particle.best.priority, i, frozen(position), i, NOBODY)
        serial, self.counts[i] = self.counts[i], self.counts[i] + 1
        self.known[i][serial:] = [cost]
        best = Best(
            cost, t, particle.best.priority, i, frozen(position), i, serial * len(self.counts) + i
        )
        copied = False
        if not self.planting and guide is not None and guide.source != i:
            original = self.model.links.unblurred(guide)
            copied = original.item(0) == position.item(0) and np.array_equal(original, position)
        self.found.append((t, i, cost, self.planting, copied))
        self.model.links.discovered(best)
        return best

    def flush(self) -> None:
        """Hand the new discoveries to the recorder."""
        if self.found:
            self.recorder.discover(*zip(*self.found, strict=True))
            self.found = []

    def close_step(self, particles: list[Any]) -> None:
        """Record whose bests guided the moves of this step."""
        if len(self.found) > 255:
            self.flush()
        self.surveyed, t, swarm = {}, self.model.iteration, self.model.swarm
        if t == 0:
            return
        informants, tags, voices = [], [], []
        many, own_class = swarm.many_voices, swarm.particle is not None
        for particle in particles:
            guide, move = particle.guide, particle.last_move
            by_rule = move is not None and move.iteration == t
            if own_class and by_rule and not many:  # it may have changed its guide since
                guide = move.voices[0][1] if move.voices else None
            source, tag = (-1, NOBODY) if guide is None else (guide.source, guide.tag)
            if own_class and guide is not None:
                unseen = not by_rule and _chooses_unseen(particle.__class__)
                tag = UNKNOWN if unseen else self._tag(guide)
                source, tag = (-1, NOBODY) if guide.cost == inf else (source, tag)
            informants.append(source)
            tags.append(tag)
            if many and by_rule:
                voices += [(particle.index, j, self._tag(b), w) for j, b, w in move.voices]
            elif many and source >= 0:
                voices.append((particle.index, source, tag, 1.0))
        listed = None
        if many:
            *wholes, shares = np.array(voices).reshape(-1, 4).T
            listed = Voices._make([*np.array(wholes, np.intp), shares])
        self.recorder.move([informants], [tags], listed)

    def _tag(self, best: Best) -> int:
        """Give the discovery that some news is of, unless a subclass has changed its value."""
        serial, finder = divmod(best.tag, len(self.counts))
        true = 0 <= serial < self.counts[finder] and self.known[finder][serial] == best.cost
        return best.tag if true else UNKNOWN


@cache
def _chooses_unseen(kind: type) -> bool:
    """Whether a subclass moves by all that it heard, without saying in `guide` whom it follows."""
    own = [c for c in kind.__mro__ if c.__module__.partition(".")[0] not in ("socialswarm", "mesa")]
    methods = [m for c in own for name, m in vars(c).items() if name not in ("listen", "tell")]
    codes = [method.__code__ for method in methods if hasattr(method, "__code__")]
    steps = {(step.opname, step.argval) for code in codes for step in dis.get_instructions(code)}
    return ("LOAD_ATTR", "heard") in steps and ("STORE_ATTR", "guide") not in steps
