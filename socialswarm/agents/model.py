"""One trial as a Mesa model."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from math import inf
from operator import attrgetter
from typing import Any, Self

import mesa
import networkx as nx
import numpy as np

from .. import checks, draws
from ..flow import Trace
from ..problems.problem import as_problem
from ..swarm import Situation, Swarm
from ..swarm.order import priorities, shuffles
from ..swarm.rewiring import next_adjacencies
from ..swarm.search_space import SearchSpace, spatial_diversity
from . import mesa_support
from .interventions import AgentTrial, Interventions
from .ledger import Ledger
from .news import Best, Links
from .particle import Particle


class SwarmModel(Interventions, mesa.Model):
    """A swarm on a problem, as one `Particle` agent on each cell of Mesa's network space.

    Step it to watch one trial closely, or fork it to ask what if. To use a subclass in `run` or
    a `Study`, pass it as `Swarm(graph, model=...)`.

    Parameters
    ----------
    swarm : Swarm
        The graph and the settings.
    problem : Problem or ioh problem
        What to search.
    rng : int, optional
        The seed, which fixes every random number. By default one is drawn, and kept as
        `model.seed`.
    evaluations : int, optional
        A budget. Once it is spent nothing is evaluated, and `running` is false.
    **seed
        `seed=` means the same as `rng=`.

    Examples
    --------
    >>> import socialswarm as ss
    >>> model = SwarmModel(ss.Swarm(nx.path_graph("abc")), ss.problems.sphere(2), seed=1)
    >>> model.step()
    >>> model.iteration, model.evaluations, model.particle("a").informant in "ab"
    (1, 6, True)

    Change a fork, and the model stays as it was:

    >>> fork = model.fork()
    >>> fork.remove_edge("a", "b")
    >>> fork.add_edge("a", "c")
    >>> [other.label for other in fork.neighbors(fork.particle("a"))]
    ['c']
    >>> fork.plant("a", [0, 0])
    >>> fork.withhold(fork.trace.best)
    >>> fork.silence("b")
    >>> fork.apply(ss.Remove("c", at=2))
    >>> fork.reseed(7)
    >>> fork.step()
    >>> fork.best_value, model.best_value > 0
    (0.0, True)
    """

    running: bool

    # `seed` is not in the signature: Mesa's batch_run would overwrite a parameter of that name.
    def __init__(
        self, swarm: Swarm, problem: Any, rng: Any = None, *, evaluations: Any = None, **seed: Any
    ) -> None:
        self.swarm, self.problem, self.seed = swarm, as_problem(problem), _seed(rng, **seed)
        if not isinstance(swarm, Swarm):
            raise TypeError(f"swarm must be an ss.Swarm(graph); got {swarm!r}")
        if not isinstance(self, swarm.model or SwarmModel):
            raise TypeError(f"this swarm names its own model: call {swarm.model}(swarm, problem)")
        swarm.check(self.problem)
        if evaluations is not None:
            evaluations = checks.whole("evaluations", evaluations, swarm.size)
        self.step = self._whole_step  # type: ignore[method-assign]  # Mesa wraps it in turn
        super().__init__(rng=self.seed)

        self.search_space, self.adjacency = SearchSpace(swarm, self.problem), swarm.adjacency
        self.grid = mesa_support.Space(self.adjacency, self.random)
        self.links, self.ledger = Links(self), Ledger(self, evaluations)
        self.iteration, self.drawn = 0, dict[Any, Any]()
        self._starts: dict[Particle, np.ndarray] = {}  # of the moves that are yet to be confined
        self._record = inf  # the best personal best before the last step
        (x,), (v,) = self.search_space.start(self.seed)
        (ranks,) = priorities(self.seed, swarm.size).tolist()
        kind = swarm.particle or Particle
        self.particles: list[Particle] = [
            kind(self, i, x[i], v[i], rank) for i, rank in enumerate(ranks)
        ]
        mesa_support.release(self)
        reported = {"label": "label", "personal_best": "best_value", "informant": "informant"}
        self.datacollector = mesa.DataCollector(
            model_reporters={name: name for name in ("best_value", "evaluations", "diversity")},
            agent_reporters={column: attrgetter(name) for column, name in reported.items()},
        )
        if self.problem.reset:
            self.problem.reset()
        with np.errstate(all="ignore"):
            self._land(self.particles)
            self._close_step()

    def step(self) -> None:
        """Apply any events and rewiring, and give each particle one turn."""
        for event in self.swarm.events:
            if event.step == self.next_step:
                self.apply(event)
        self._rewire()
        self.iteration += 1
        self.ledger.costs, self._starts = [None] * self.swarm.size, {}
        self.links.collect(self.particles, after_turn=False)
        for turn in self._turns():
            turn = [particle for particle in turn if not particle.removed]
            for particle in turn:
                self._mover, start, particle.has_moved = particle, particle.position, True
                self._starts[particle] = start.copy() if self.swarm.particle else start
                particle.step()
            self._land(list(self._starts))
            if self.swarm.keeps_offers or self.swarm.order != "synchronous":
                self.links.collect(turn, after_turn=True)
        self._close_step()

    def particle(self, label: Hashable) -> Particle:
        """Give the particle on a node.

        Parameters
        ----------
        label : hashable
            The particle's node.

        Returns
        -------
        Particle
        """
        if label not in self.grid.G:
            raise KeyError(f"the graph has no node {label!r}")
        return self.grid[label].particle

    def fork(self) -> Self:
        """Give a copy that goes its own way. Left unchanged, it repeats its parent's every step.

        Returns
        -------
        SwarmModel
        """
        shared = self.swarm, self.problem, self.search_space, self.adjacency
        return copy.deepcopy(self, {id(a): a for a in (*shared, *mesa_support.history(self))})

    # What particles call

    def neighbors(self, particle: Particle) -> list[Particle]:
        """Give the others that `particle` can hear in this step.

        Parameters
        ----------
        particle : Particle
            The listener.

        Returns
        -------
        list of Particle
        """
        return self.links.neighbors(particle)

    def hear(self, particle: Particle) -> list[Best]:
        """Give the bests that reach a particle in this step, with its own under `include_self`."""
        if self.links.perfect:
            heard = [*filter(None, map(self.links.latest.get, particle.cell.connections))]
        else:
            heard = self.links.hear(particle, self.neighbors(particle))
        if self.swarm.particle:
            self.links.delivered[particle.index].update(best.tag for best in heard)
        if self.swarm.include_self and particle.best.cost < inf:
            heard.append(particle.best)
        return heard

    def evaluate(self, position: np.ndarray) -> float | None:
        """Spend one evaluation, and give the cost. None if out of bounds or out of budget."""
        mover = self._mover
        if self._starts and position is mover.position and mover in self._starts:
            position = self._confine(mover)  # its `step` evaluates, and so ends its turn
        return self.ledger.evaluate(mover, position)

    def discover(self, particle: Any, position: np.ndarray, cost: float) -> Best:
        """Make a personal best, and enter it in the trace."""
        return self.ledger.discover(particle, position, cost)

    def draws(self, purpose: str, count: int) -> list[tuple[np.ndarray, ...]]:
        """Give this step's uniforms, particle by particle; see `Particle.draw`."""
        first, steps = self.drawn.get((purpose, count), (inf, ()))
        if not 0 <= self.iteration - first < len(steps):  # draw for a few steps at once
            first, n, d = self.iteration, self.swarm.size, self.search_space.d
            ahead = max(1, min(16, 2**14 // (n * d)))
            keys = draws.key(self.seed, purpose, np.c_[first : first + ahead], np.arange(n)).ravel()
            drawn = draws.uniforms(keys, d, checks.whole("count", count, 0, 4))
            for table in drawn:
                table.flags.writeable = False
            rows = list(zip(*drawn, strict=True)) if count else [()] * len(keys)
            steps = [rows[k : k + n] for k in range(0, len(rows), n)]
            self.drawn[purpose, count] = first, steps
        return steps[self.iteration - first]

    def edge_draws(self, purpose: str, i: int, others: list[int]) -> tuple[np.ndarray, ...]:
        """Give two tables of uniforms, with a row for the edge from each of the `others` to i."""
        keys = draws.key(self.seed, purpose, self.iteration, i, others)
        return draws.uniforms(keys, self.search_space.d, 2)

    # How things stand

    @property
    def next_step(self) -> int:
        """The first step that an intervention made now would affect."""
        return self.iteration + 1

    @property
    def evaluations(self) -> int:
        """How many evaluations have been spent."""
        return self.ledger.evaluations

    @property
    def non_finite(self) -> int:
        """How many of them gave NaN or an infinite value."""
        return self.ledger.non_finite

    @property
    def best(self) -> Best:
        """The best point ever evaluated or planted, whether or not a particle still holds it."""
        if self.ledger.best and not self.swarm.particle:
            return self.ledger.best
        held = (particle.best for particle in self.particles)
        return min(filter(None, (self.ledger.best, *held)), key=lambda best: best[:3])

    @property
    def best_value(self) -> float:
        """The value of `best`."""
        return self.problem.sign * self.best.cost

    @property
    def best_position(self) -> np.ndarray:
        """The position of `best`."""
        return self.best.position.copy()

    @property
    def silenced(self) -> frozenset[int]:
        """The indices of the particles that are silenced, and not removed."""
        return frozenset(i for i in self.links.unheard if not self.particles[i].removed)

    @property
    def positions(self) -> np.ndarray:
        """A row a particle, in the order of `swarm.nodes`."""
        return np.array([particle.position for particle in self.particles])

    @property
    def diversity(self) -> float:
        """The mean distance from their centroid of the particles that are not removed."""
        present = [particle.position for particle in self.particles if not particle.removed]
        return float(spatial_diversity(np.array(present))) if present else np.nan

    @property
    def diverged(self) -> bool:
        """Whether the swarm has exploded."""
        velocities = np.array([[particle.velocity for particle in self.particles]])
        with np.errstate(all="ignore"):
            return bool(self.search_space.diverged(self.positions[None], velocities)[0])

    @property
    def graph(self) -> nx.Graph:
        """The graph as it is now, after any changes. It is frozen."""
        unchanged = self.adjacency is self.swarm.adjacency
        return self.swarm.graph if unchanged else nx.freeze(self.adjacency.graph())

    @property
    def trace(self) -> Trace:
        """The flow of information so far."""
        self.ledger.flush()
        return self.ledger.recorder.trace(self.positions)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.swarm.size} particles on {self.problem.name!r}, "
            f"seed {self.seed}, iteration {self.iteration}, best {self.best_value:.6g}>"
        )

    def _repr_png_(self) -> bytes:
        """Give the picture that a notebook shows."""
        from ..viewer.display import png

        return png(self)

    # The parts of a step

    def _whole_step(self) -> None:
        with mesa_support.undone_on_error(self), np.errstate(all="ignore"):
            type(self).step(self)

    def _rewire(self) -> None:
        if self.swarm.rewire is not None:
            costs, t = np.array([particle.best.cost for particle in self.particles]), self.next_step
            improved, self._record = t == 1 or bool(costs.min() < self._record), costs.min()
            state = self.adjacency, self.problem.sign * costs, self.positions
            now = Situation(t, improved, self.seed, *state)
            AgentTrial(self).rewire(*next_adjacencies(self.swarm.rewire, [now]))

    def _turns(self) -> list[list[Particle]]:
        """Give the groups of particles that move before any of them evaluates."""
        if self.swarm.order == "synchronous":
            return [self.particles]
        if self.swarm.order == "sequential":
            return [[particle] for particle in self.particles]
        order = shuffles(self.seed, self.iteration, self.swarm.size)
        return [[self.particles[i]] for i in order.ravel()]

    def _land(self, particles: list[Particle]) -> None:
        """Confine the particles that have moved, and let them evaluate."""
        space, ledger = self.search_space, self.ledger
        positions = np.array([particle.position for particle in particles])
        together = len(particles) > 1  # then NumPy is called once for all, where it can be
        if together and not (self.swarm.particle or space.binary or space.vmax is not None):
            for k in space.outside(positions):
                positions[k] = self._confine(particles[k])
        elif self.iteration:
            positions = np.array(list(map(self._confine, particles)))
        self._starts = {}
        if together:
            ledger.survey(positions, confined=space.boundary is not None and self.iteration > 0)
        for particle in particles:
            if not particle.removed:
                self._mover = particle
                particle.evaluate()

    def _confine(self, particle: Particle) -> np.ndarray:
        """Apply Vmax and the walls, whatever made the move. Gives the position."""
        space, move, start = self.search_space, particle.last_move, self._starts.pop(particle)
        x, v = np.asarray(particle.position, float), np.asarray(particle.velocity, float)
        if space.vmax is not None:
            held = move and move.given and move.iteration == self.iteration  # by `space.fly`
            same = held and np.array_equal(x, move.position)  # type: ignore[union-attr]
            x, v = (x, space.limit(v)) if same else space.restrain(start, x, v)
        particle.position, particle.velocity = space.confine(x, v)
        if space.binary:
            particle.has_moved = particle.position.tolist() != start.tolist()
        return particle.position

    def _close_step(self) -> None:
        for particle in self.particles if self.swarm.particle and self.iteration else ():
            self.links.check_heard(particle)
        self.ledger.close_step(self.particles)
        self.running = self.running and self.evaluations != self.ledger.budget
        mesa_support.collect(self)


def _seed(rng: Any, seed: Any = None) -> int:
    if rng is not None and seed is not None:
        raise TypeError(f"give seed or rng, which mean the same; got {seed!r} and {rng!r}")
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        rng = np.random.default_rng(rng).integers(2**draws.SEED_BITS)
    return draws.seed_or_new(seed if rng is None else rng)
