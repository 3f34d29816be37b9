"""One trial as a Mesa model."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from itertools import chain
from math import inf
from operator import attrgetter
from typing import Any

import mesa
import networkx as nx
import numpy as np

from .. import checks, draws
from ..flow import Trace
from ..flow.old_recorder import Recorder
from ..problems.built_in import BuiltIn
from ..problems.problem import as_problem
from ..swarm import Situation, Swarm
from ..swarm.adjacency import Adjacency
from ..swarm.links import link_holds
from ..swarm.order import priorities, shuffles
from ..swarm.rewiring import next_adjacencies
from ..swarm.search_space import SearchSpace, spatial_diversity
from .interventions import Interventions
from .mesa_support import Space, release, rewind
from .particle import Best, Particle


class SwarmModel(Interventions, mesa.Model):
    """A swarm on a problem, as one `Particle` agent on each cell of Mesa's network space.

    Args:
        swarm: The graph and the settings.
        problem: An `ss.Problem` or an `ioh` problem.
        seed: Fixes every random number. By default one is drawn, and kept as `seed`.
        evaluations: A budget. Once it is spent nothing is evaluated, and `running` is false.

    >>> import socialswarm as ss
    >>> model = SwarmModel(ss.Swarm(nx.path_graph("abc")), ss.problems.sphere(2), seed=1)
    >>> model.step()
    >>> model.iteration, model.evaluations, model.particle("a").informant in "ab"
    (1, 6, True)
    """

    running: bool

    def __init__(
        self, swarm: Swarm, problem: Any, seed: int | None = None, *, evaluations: int | None = None
    ) -> None:
        if not isinstance(swarm, Swarm):
            raise TypeError(f"swarm must be an ss.Swarm(graph); got {swarm!r}")
        self.swarm, self.problem, self.seed = swarm, as_problem(problem), draws.seed_or_new(seed)
        swarm.check(self.problem)
        if evaluations is not None:
            evaluations = checks.whole("evaluations", evaluations, swarm.size)
        self.step = self._whole_step  # type: ignore[method-assign]  # Mesa wraps it in turn
        super().__init__(rng=self.seed)

        self.space = SearchSpace(swarm, self.problem)
        self.budget = evaluations
        self.iteration = self.evaluations = self.non_finite = 0
        self.adjacency = swarm.adjacency
        self.grid = Space(self.adjacency, self.random)
        self.recorder = Recorder(self.space, self.seed, self.adjacency)
        self._draws: dict[Any, Any] = {}
        self._surveyed: dict[bytes, float] = {}
        self._record = inf  # the swarm's best cost before the last step

        (x,), (v,) = self.space.start(self.seed)
        (ranks,) = priorities(self.seed, swarm.size).tolist()
        kind = swarm.particle or Particle
        self.particles: list[Particle] = [
            kind(self, i, x[i], v[i], rank) for i, rank in enumerate(ranks)
        ]
        release(self)
        self.datacollector = mesa.DataCollector(
            model_reporters={name: name for name in ("best_value", "evaluations", "diversity")},
            agent_reporters={k: attrgetter(k) for k in ("label", "best_value", "informant")},
        )
        if self.problem.reset:
            self.problem.reset()
        with np.errstate(all="ignore"):
            for particle in self.particles:
                particle.evaluate()
            self._collect()

    def step(self) -> None:
        """Give each particle one turn."""
        self.iteration += 1
        self._rewire()
        if self.swarm.order == "synchronous":
            for particle in self.particles:
                particle.listen()
                particle.move()
            self._survey()
            for particle in self.particles:
                particle.evaluate()
        else:
            for particle in self._turns():
                particle.listen()
                particle.move()
                particle.evaluate()
        self._collect()

    def particle(self, label: Hashable) -> Particle:
        """The particle on the node with this label."""
        if label not in self.grid.G:
            raise KeyError(f"the graph has no node {label!r}")
        return self.grid[label].particle

    def neighbors(self, particle: Particle) -> list[Particle]:
        """The others that `particle` can hear in this step."""
        others = [cell.particle for cell in particle.cell.connections.values()]
        if failure := self.swarm.link_failure:
            key = draws.key(self.seed, "link", self.iteration)
            ends = draws.counter(particle.index), draws.counter([o.index for o in others])
            holds = link_holds(key, *ends, failure)
            others = [other for other, up in zip(others, holds, strict=True) if up]
        return others

    def weight(self, source: int, target: int) -> float:
        """The weight of the edge between two particles, by index; 1 from one to itself."""
        nodes = self.swarm.nodes
        return 1.0 if source == target else self.grid.G[nodes[target]][nodes[source]]["weight"]

    def evaluate(self, position: np.ndarray, index: int = 0) -> float | None:
        """Spend one evaluation, and give the cost. None if out of bounds or out of budget."""
        if self.evaluations == self.budget:
            return None
        cost = self._surveyed.get(position.tobytes())
        if cost is None:
            if not self.space.allows(position):
                return None
            noisy = self.problem.noisy
            key = draws.key(self.seed, "noise", self.iteration, index) if noisy else None
            cost = self.problem.cost(position, key)
        self.evaluations += 1
        self.non_finite += cost == inf
        return cost

    def draws(self, purpose: str, count: int) -> list[tuple[np.ndarray, ...]]:
        """This iteration's uniforms, particle by particle; see `Particle.draw`."""
        first, steps = self._draws.get((purpose, count), (inf, ()))
        if not 0 <= self.iteration - first < len(steps):  # draw for a few iterations at once
            first, n, d = self.iteration, self.swarm.size, self.space.d
            ahead = max(1, min(16, 2**14 // (n * d)))
            keys = draws.key(self.seed, purpose, np.c_[first : first + ahead], np.arange(n)).ravel()
            drawn = draws.uniforms(keys, d, checks.whole("count", count, 0, 4))
            for table in drawn:
                table.flags.writeable = False
            rows = list(zip(*drawn, strict=True)) if count else [()] * len(keys)
            steps = [rows[k : k + n] for k in range(0, len(rows), n)]
            self._draws[purpose, count] = first, steps
        return steps[self.iteration - first]

    def edge_draws(self, purpose: str, i: int, others: list[int]) -> np.ndarray:
        keys = draws.key(self.seed, purpose, self.iteration, i, others)
        return draws.uniforms(keys, self.space.d)[0]

    @property
    def best(self) -> Best:
        return min(particle.best for particle in self.particles)

    @property
    def best_value(self) -> float:
        return self.problem.sign * self.best.cost

    @property
    def best_position(self) -> np.ndarray:
        return self.best.position.copy()

    @property
    def positions(self) -> np.ndarray:
        """A row a particle, in the order of `swarm.nodes`."""
        return np.array([particle.position for particle in self.particles])

    @property
    def diversity(self) -> float:
        """The particles' mean distance from their centroid."""
        return float(spatial_diversity(self.positions))

    @property
    def diverged(self) -> bool:
        """Whether the swarm has exploded."""
        velocities = np.array([[particle.velocity for particle in self.particles]])
        with np.errstate(all="ignore"):
            return bool(self.space.diverged(self.positions[None], velocities)[0])

    @property
    def graph(self) -> nx.Graph:
        """The graph as it is now, after any changes. It is frozen."""
        return (
            self.swarm.graph
            if self.adjacency is self.swarm.adjacency
            else nx.freeze(self.adjacency.graph())
        )

    @property
    def trace(self) -> Trace:
        """The flow of information so far."""
        return self.recorder.trace(self.positions)

    def fork(self) -> SwarmModel:
        """A copy that goes its own way. Left unchanged, it repeats its parent's every step."""
        return copy.deepcopy(self, {id(part): part for part in self._unchanging()})

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.swarm.size} particles on {self.problem.name!r}, "
            f"seed {self.seed}, iteration {self.iteration}, best {self.best_value:.6g}>"
        )

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        from ..viewer.display import png

        return png(self)

    def _unchanging(self) -> list[Any]:
        """What a fork can share with its parent."""
        history = chain(self.datacollector._agent_records.values(), *self.recorder.logs())
        return [
            self.swarm,
            self.problem,
            self.space,
            self.adjacency,
            *history,
            *self._draws.values(),
        ]

    def _survey(self) -> None:
        """Work out a built-in function at all new positions at once, before each is asked for."""
        if isinstance(self.problem.function, BuiltIn) and self.space.allows(x := self.positions):
            costs = self.problem.costs(self.problem.values(x)).tolist()
            self._surveyed = dict(zip(map(np.ndarray.tobytes, x), costs, strict=True))

    def _turns(self) -> list[Particle]:
        if self.swarm.order == "sequential":
            return self.particles
        order = shuffles(self.seed, self.iteration, self.swarm.size)
        return [self.particles[i] for i in order.ravel()]

    def _rewire(self) -> None:
        if self.swarm.rewire is None:
            return
        costs = np.array([particle.best.cost for particle in self.particles])
        improved = self.iteration == 1 or bool(costs.min() < self._record)
        self._record = costs.min()
        now = Situation(
            self.iteration, improved, self.seed, self.adjacency, self.problem.sign * costs
        )
        (adjacency,) = next_adjacencies(self.swarm.rewire, [now], self.swarm.weighted)
        self._wire(adjacency, self.iteration)

    def _wire(self, adjacency: Adjacency, first_step: int) -> None:
        if adjacency is not self.adjacency:
            self.adjacency = adjacency
            self.grid.wire(adjacency)
            self.recorder.rewire(first_step, adjacency)

    def _collect(self) -> None:
        costs = [particle.best.cost for particle in self.particles]
        informants = [-1 if p.guide is None else p.guide.finder for p in self.particles]
        self.recorder.add(np.array([costs]), np.array([informants]))
        self.datacollector.collect(self)
        self.running = self.running and self.evaluations != self.budget
        self._surveyed = {}

    def _whole_step(self) -> None:
        """Step, or on any exception go back to how things stood before the step."""
        owners = (self, self.recorder, *self.particles)
        before = [vars(owner).copy() for owner in owners]
        logs = [*self.recorder.logs(), *self.datacollector.model_vars.values()]
        lengths = [len(log) for log in logs]
        for particle in self.particles if self.swarm.particle else ():  # may be changed in place
            particle.position, particle.velocity = (
                particle.position.copy(),
                particle.velocity.copy(),
            )
        try:
            with np.errstate(all="ignore"):
                type(self).step(self)
        except BaseException:
            for owner, state in zip(owners, before, strict=True):
                vars(owner).update(state)
            for log, length in zip(logs, lengths, strict=True):
                del log[length:]
            self.grid.wire(self.adjacency)
            rewind(self)
            raise
