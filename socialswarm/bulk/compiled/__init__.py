"""The compiled engine: it lays a batch out for the kernel, and finds or builds that kernel."""

import threading
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from ...problems import Problem
from ...swarm import Swarm
from ...swarm.search_space import SearchSpace
from ..base import Bulk
from ..edges import Edges
from ..vectorized import NumpyEngine
from . import jit
from .arguments import COORDINATES, DRAWS, Goal, Room, Rules
from .kernel import build, phases
from .layout import aligned, padded
from .objectives import lay_out
from .rule_code import NotCompilable, helpers
from .spec import RuleSpec, Spec

_building = threading.Lock()
_own_kernels = count()  # tells apart those with users' code, whose text may be alike


def _describe(part: Any) -> str:
    """Give text that is the same in every process for our own functions and classes."""
    if isinstance(part, tuple):
        return f"({', '.join(map(_describe, part))})"
    return getattr(part, "__qualname__", None) or repr(part)


def _name(spec: Spec) -> str:
    return jit.kernel_name(_describe(spec) + ("" if spec.built_in else str(next(_own_kernels))))


@cache
def _phases(spec: Spec) -> Any:
    methods = (method for rule in spec.rules for method in rule.methods.values())
    jit.learn_formulas(*(helper for method in methods for helper in helpers(method)))
    return phases(spec, jit.inliner("phases_" + _name(spec)))


@cache
def _kernel(spec: Spec) -> jit.Kernel:
    parts, name = _phases(spec._replace(objective=None)), _name(spec)
    jit.learn_formulas()  # an objective may have brought new ones
    kernel = build(spec, parts, jit.inliner(name))
    return jit.Kernel(kernel, name, cached=spec.built_in and jit.SOURCES_ARE_AS_LOADED)


def kernel_of(spec: Spec) -> jit.Kernel:
    """Give the kernel for a spec. It compiles on first use."""
    with _building:
        return _kernel(spec)


def is_ready(space: SearchSpace) -> bool:
    """Tell whether the kernel is compiled already, in this process or on disk."""
    try:
        return kernel_of(Spec.of(space, tracing=False)).is_ready
    except NotCompilable:
        return False


class CompiledEngine(Bulk):
    """Runs each trial in turn through a stretch of steps, so its state stays in the cache.

    Around an objective that only Python can evaluate, it takes one turn of all trials at a time.
    """

    _call: Callable[..., int] | None = None  # the kernel, with all but its first two arguments

    @classmethod
    def taking_over(cls, other: Bulk) -> "CompiledEngine":
        """Go on with another engine's batch, between two stretches."""
        engine = cls.__new__(cls)
        vars(engine).update({k: v for k, v in vars(other).items() if not k.startswith("_")})
        for trial in engine.trials:
            trial.batch = engine
        engine.prepare()
        return engine

    def prepare(self) -> None:
        space, state, n = self.space, self.state, self.space.n
        self.spec = spec = Spec.of(space, self.tracing)
        # At one offset in their pages, a particle's rows would contend for the same cache sets.
        offsets = {"x": 0, "v": 2048, "p": 1024}
        rows = {
            k: padded(getattr(state, k)[:, : spec.d], at, spec.width) for k, at in offsets.items()
        }
        self.state, self._compiled, self._call = state._replace(**rows), None, None

        rules = [RuleSpec.of(rule, spec.d) for rule in space.rules]
        numbers = np.zeros((len(rules), 1 + max(len(rule.settings) for rule in rules)))
        for row, values in zip(numbers, map(RuleSpec.numbers, rules, space.rules), strict=True):
            row[: len(values)] = values
        which = np.array([spec.rules.index(rule) for rule in rules])
        memories = []
        for k in range(len(spec.rules)):  # the roles of one kind share an array
            first, *others = np.flatnonzero(which == k)
            memory = self.memories[first]
            for role in others if memory is not None else ():
                memory[state.role == role] = self.memories[role][state.role == role]
                self.memories[role] = memory
            memories.append(np.empty(0) if memory is None else np.asarray(memory))
        limits = space.low, space.high, np.inf if space.vmax is None else space.vmax, space.width
        limits = padded(np.array([np.broadcast_to(a, spec.d) for a in limits]), 512, spec.width)
        self._rules = which, numbers, tuple(memories), *limits

        handed = len(state.x) if spec.objective is None else 0
        self._data = lay_out(self.objective, spec.width) if spec.objective else None
        self._points, self._costs = np.empty((handed, spec.d)), np.empty(handed)
        self._rows = np.empty(handed, np.intp)
        blurs = any(effect.blur for effect in self.swarm.effects.values())
        self._room = Room(
            keys=np.empty(len(spec.purposes), np.uint64),
            bits=aligned((2 * spec.width,), 2560).view(np.uint64),
            vectors=aligned((DRAWS + 4, spec.width), 3584),
            via=np.full(n, -1),
            known=np.full((n, 2), -1),
            due=np.empty(n, bool),
            better=np.empty(n + 1, np.uint64),
            heard=np.empty(n + 1, np.uint64),
            heard_via=np.empty(n + 1, np.intp),
            costs=np.empty(n + 1),
            owners=np.empty(n + 1, np.intp),
            picks=np.empty(n, np.uint64),
            marks=np.zeros(n // 64 + 1, np.uint64),
            uses=np.zeros(n + 1, np.intp),
            blurred=np.empty((n * blurs, spec.width)),
            counting=np.arange(n, dtype=np.uint64),
        )
        self._room.vectors[COORDINATES] = np.arange(spec.width)

    @property
    def rewires_between_steps(self) -> bool:
        return self.swarm.rewire is not None and not self.spec.redraws

    def stack_edges(self) -> Edges:
        edges = super().stack_edges()
        return edges.with_room(self.swarm.rewire.k) if self.spec.redraws else edges  # type: ignore[union-attr]

    def begin(self, t: int, steps: int, allowance: np.ndarray | None) -> int:
        steps = super().begin(t, steps, allowance)
        spec = self.spec
        if (
            steps >= 8
            and spec.objective
            and not (spec.attentive or spec.keeps_offers or spec.redraws)
        ):
            self.edges = self.edges.with_out_edges()
        self._call, self._told = None, -1  # the turn whose costs the kernel has yet to see
        return steps

    def run(self) -> None:
        if self.spec.objective is None:
            super().run()
        else:
            self._bind()(0, self.last_turn)

    def ask(self) -> tuple[int, np.ndarray, np.ndarray]:
        handed, self._told = (self._call or self._bind())(self._told, self.turn), -1
        t = self.log.first + (self.turn if self.together else self.turn // self.space.n)
        return t, self._points[:handed], self._rows[:handed]

    def tell(self, costs: np.ndarray) -> None:
        self._costs[: len(costs)] = costs
        self._told, self.turn = self.turn, self.turn + 1

    def settle(self) -> None:
        if self._told >= 0:
            (self._call or self._bind())(self._told, -1)
            self._told = -1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": None, "_call": None, "spec": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, spec=Spec.of(state["space"], state["tracing"]))

    def _bind(self) -> Callable[..., int]:
        """Give the kernel with this stretch's arguments."""
        order = np.empty((0, 0, 0), np.intp) if self.order is None else self.order
        links = getattr(self.swarm.rewire, "k", 0) if self.spec.redraws else 0
        rules = Rules(*self._rules, self.keys, order.copy(), self.together, links, self.record)
        instances, work = self._data or (np.empty((len(self.trials), 0, 0)), np.empty((0, 0)))
        allowance = np.full(len(self.trials), 2**62) if self.allowance is None else self.allowance
        which = self.objective.which * bool(self._data)
        handed = self._points, self._rows, self._costs
        goal = Goal(instances, which, work, self.space.problem.sign, allowance, *handed)
        arguments = self.state, self.edges, rules, goal, self._room, self.log
        self._compiled = compiled = self._compiled or kernel_of(self.spec).bound_to(
            0, 0, *arguments
        )
        self._call = partial(_call, compiled, arguments)
        return self._call


def _call(compiled: Callable[..., int], arguments: tuple[Any, ...], first: int, last: int) -> int:
    return compiled(first, last, *arguments)


def obstacle(swarm: Swarm, problem: Problem) -> str | None:
    """Compile any code of the user's. Tell what is wrong if that fails or departs from NumPy."""
    try:
        spec = Spec.of(SearchSpace(swarm, problem), tracing=False)
        if not spec.built_in:
            _try_out(spec, swarm, problem)
    except NotCompilable as error:
        return f"its code cannot be compiled: {error}"
    return None


def _try_out(spec: Spec, swarm: Swarm, problem: Problem) -> None:
    """Compile the kernel, and compare 20 steps of a user's rule with NumPy's."""
    if spec.objective is None:  # a Python objective may be costly, or count its calls
        problem = Problem(
            _squares, problem.bounds, init_range=problem.init_range, bits=problem.bits
        )
    swarm, ends = swarm.replace(rewire=swarm.rewire if spec.redraws else None, events=()), []
    own_rule = not all(rule.built_in for rule in spec.rules)
    for kind in (NumpyEngine, CompiledEngine) if own_rule else (CompiledEngine,):
        trial = kind([swarm], [problem], np.zeros(1, int), False)
        with np.errstate(all="ignore"):
            trial.advance(0, 21 if own_rule else 1, None if own_rule else np.zeros(1, int))
        ends.append(trial.x)
    if not np.array_equal(ends[0], ends[-1], equal_nan=True):
        raise NotCompilable("the rule gives other numbers when compiled")


def _squares(x: np.ndarray) -> float:
    return float(x @ x)
