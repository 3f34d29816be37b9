"""What the two bulk engines share: a batch of trials, cut into stretches between its events."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .. import draws
from ..flow import Trace
from ..flow.recorder import Recorder
from ..problems import Problem
from ..problems.objective import Objective
from ..swarm import AdaptiveRandom, Schedule, Situation, Swarm, VectorRule, Withhold
from ..swarm.events import Event
from ..swarm.order import shuffles
from ..swarm.rewiring import next_adjacencies
from ..swarm.search_space import SearchSpace
from .edges import Edges
from .log import Log
from .state import State
from .trial import Trial

VOICES = 2**20  # in the log of one stretch


class Bulk:
    """Trials of swarms of one `Swarm.kind` on problems of one `Problem.kind`.

    Time goes in stretches of steps in which no event happens and no graph changes. In a *turn*
    some particles move and are then evaluated: all of them, or else one of each trial.
    """

    log: Log

    def __init__(
        self, swarms: Sequence[Swarm], problems: Sequence[Problem], seeds: np.ndarray, trace: bool
    ) -> None:
        self.swarm, self.space = swarms[0], SearchSpace(swarms[0], problems[0])
        self.seeds, self.objective = draws.counter(seeds).copy(), Objective(problems, seeds)
        self.purposes, self.tracing = purposes(self.swarm), trace
        self.keys = self.keys_of(self.seeds)
        self.state = State.first(swarms, self.space, self.seeds)
        self.memories = [  # of each rule, for every particle
            rule.first_state(self.space.d).repeat(len(self.state.x))
            if isinstance(rule, VectorRule)
            else None
            for rule in self.space.rules
        ]
        self.trials: list[Trial] = []
        self.agenda: dict[int, list[tuple[Trial, Event]]] = defaultdict(list)
        for swarm, problem, seed in zip(swarms, problems, self.seeds.tolist(), strict=True):
            recorder = Recorder(swarm, problem, seed) if trace else None
            trial = Trial(self, len(self.trials), problem, seed, swarm.adjacency, recorder)
            self.trials.append(trial)
            for event in swarm.events:
                self.agenda[event.step].append((trial, event))
                if isinstance(event, Withhold):
                    self.agenda.setdefault(event.iteration, [])
        scheduled = self.swarm.rewire.adjacencies if isinstance(self.swarm.rewire, Schedule) else ()
        self.breaks = sorted({1, *self.agenda, *scheduled})  # steps that must start a stretch
        self.record = np.full(len(swarms), np.inf)  # each trial's best cost at the last rewiring
        self.plants: list[tuple[int, int, int, float]] = []  # trial, step, particle, cost
        self.t, self.edges_changed = 0, True
        self.prepare()

    # What an engine defines

    def prepare(self) -> None:
        """Get ready for a new `state`."""

    def ask(self) -> tuple[int, np.ndarray, np.ndarray]:
        """Move the next turn's particles. Give the step, the points to evaluate and their rows."""
        raise NotImplementedError

    def tell(self, costs: np.ndarray) -> None:
        """Take the costs of the points that were asked for."""
        raise NotImplementedError

    def settle(self) -> None:
        """Bring `state` and `log` up to date with all that was told."""

    def run(self) -> None:
        """Take all the turns of the stretch."""
        costs, n = self.objective.costs, self.space.n
        for _ in range(self.last_turn):
            t, points, rows = self.ask()
            self.tell(costs(points, rows, n, t) if len(rows) else np.empty(0))
        self.settle()

    # Stretches

    def begin(self, t: int, steps: int, allowance: np.ndarray | None) -> int:
        """Apply what is due before step `t`, and start a stretch of at most so many steps.

        Gives its length. Each trial evaluates at most its `allowance`, which is drawn down.
        """
        self.t, swarm = t, self.swarm
        for trial, event in self.agenda.get(t, ()):
            if trial.k >= 0:
                event.apply(trial)
        for trial in self.trials if t in self.agenda else ():
            for i in (i for i, iteration in trial.withheld if iteration == t):
                self.state.secret[trial.k * swarm.size + i] = t
        if t > 0 and self.rewires_between_steps:
            self._rewire(t)
            steps = steps if isinstance(swarm.rewire, Schedule) else 1
        if self.edges_changed:
            self.edges, self.edges_changed = self.stack_edges(), False
        if (following := bisect_right(self.breaks, t)) < len(self.breaks):
            steps = min(steps, self.breaks[following] - t)
        voices = 0
        if self.tracing and swarm.many_voices:
            voices = len(self.trials) * (self.edges.most + swarm.size)
            steps = min(steps, 1 + VOICES // voices)
        self.log = Log.blank(t, steps, len(self.state.x), self.tracing, voices)
        self.allowance, self.order, self.recorded = allowance, self.turn_order(t, steps), 0
        self.together = t == 0 or swarm.order == "synchronous"
        self.turn, self.last_turn = 0, steps * (1 if self.together else swarm.size)
        return steps

    def advance(
        self, t: int, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Take steps, as the driver's `Engine` says."""
        costs, orders, done, self.plants = [], [], 0, []
        while done < steps:
            span = self.begin(t + done, steps - done, allowance)
            self.run()
            self.record_steps(span)
            costs.append(self.log.costs.reshape(len(self.trials), span, -1))
            orders.append(self.order)
            done += span
        return _joined(costs), None if orders[0] is None else _joined(orders)

    def record_steps(self, steps: int) -> None:
        """Hand the stretch's first so many steps to the traces."""
        if self.tracing and steps > self.recorded:
            self.log.record([trial.recorder for trial in self.trials], self.recorded, steps)
            self.recorded = steps

    def stack_edges(self) -> Edges:
        """Give the edges on which the trials now stand."""
        return Edges.of(self.swarm, [(trial.adjacency, trial.unheard) for trial in self.trials])

    def turn_order(self, t: int, steps: int) -> np.ndarray | None:
        """Give the order of turns in some steps, or None where it is the particles' own."""
        if t == 0 or self.swarm.order != "shuffled":
            return None
        return shuffles(self.seeds, np.arange(t, t + steps), self.space.n)

    def keys_of(self, seeds: draws.Key) -> draws.Key:
        """Give the key of each of `purposes`, a row a seed."""
        return np.column_stack([draws.key(seeds, purpose) for purpose in self.purposes])

    @property
    def rewires_between_steps(self) -> bool:
        return self.swarm.rewire is not None

    def _rewire(self, t: int) -> None:
        assert self.swarm.rewire is not None
        costs = self.best_costs
        lowest = costs.min(axis=1)
        improved, self.record = ((lowest < self.record) | (t == 1)).tolist(), lowest
        facts = zip(self.trials, improved, self.space.problem.sign * costs, self.x, strict=True)
        situations = [Situation(t, new, k.seed, k.adjacency, *now) for k, new, *now in facts]
        adjacencies = next_adjacencies(self.swarm.rewire, situations)
        for trial, adjacency in zip(self.trials, adjacencies, strict=True):
            trial.rewire(adjacency)

    # What the driver reads: one entry a live trial

    @property
    def x(self) -> np.ndarray:
        return self._by_trial(self.state.x)[..., : self.space.d]

    @property
    def v(self) -> np.ndarray:
        return self._by_trial(self.state.v)[..., : self.space.d]

    @property
    def p(self) -> np.ndarray:
        return self._by_trial(self.state.p)[..., : self.space.d]

    @property
    def best_costs(self) -> np.ndarray:
        return self._by_trial(self.state.standing.real)

    @property
    def active(self) -> np.ndarray:
        return self._by_trial(self.state.active)

    def found(self, trials: np.ndarray, particles: np.ndarray) -> np.ndarray:
        return self.p[trials, particles]

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        return self.space.diverged(self.x[trials], self.v[trials])

    def take_trace(self, trial: int) -> Trace:
        recorder, self.trials[trial].recorder = self.trials[trial].recorder, None
        assert recorder is not None
        return recorder.trace(self.x[trial].copy())

    def keep(self, trials: np.ndarray) -> None:
        """Drop every trial but these."""
        rows = (trials[:, None] * self.space.n + np.arange(self.space.n)).ravel()
        self.state = self.state.only(rows)
        self.memories = [None if memory is None else memory[rows] for memory in self.memories]
        self.seeds = self.seeds[trials]
        self.keys = self.keys[trials]
        self.record = self.record[trials]
        self.edges = self.edges._replace(graph=self.edges.graph[trials])
        self.objective.keep(trials)
        for trial in self.trials:
            trial.k = -1
        self.trials = [self.trials[k] for k in trials]
        for k, trial in enumerate(self.trials):
            trial.k = k
        self.prepare()

    def _by_trial(self, array: np.ndarray) -> np.ndarray:
        return array[: len(self.state.x)].reshape(-1, self.space.n, *array.shape[1:])


def purposes(swarm: Swarm) -> tuple[str, ...]:
    """Give the purposes for which a swarm draws random numbers in a step."""
    needed = {
        "move": True,
        "pull": any(rule.weighting for rule in swarm.rules),
        "particle": any(isinstance(rule, VectorRule) for rule in swarm.rules),
        "attention": swarm.attention,
        "rewire": isinstance(swarm.rewire, AdaptiveRandom),
    }
    return (*(k for k in needed if needed[k]), *(e.purpose for e in swarm.effects.values()))


def _joined(parts: list) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
