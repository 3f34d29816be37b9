"""The compiled engine: it lays a batch out for the kernel, and finds or builds that kernel."""

import threading
from collections.abc import Callable
from functools import cache, cached_property, partial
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
from .arguments import Goal, Room, Rules
from .kernel import build, phases
from .layout import padded
from .rule_code import NotCompilable, helpers
from .spec import Spec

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

    # Bound once, which is slow. The arguments keep their types when trials are dropped.
    _compiled: Callable[..., int] | None = None
    _call: Callable[..., int] | None  # the same, with all but its last two arguments

    @classmethod
    def taking_over(cls, other: Bulk) -> "CompiledEngine":
        """Go on with another engine's batch, between two stretches."""
        engine = cls.__new__(cls)
        vars(engine).update({k: v for k, v in vars(other).items() if not k.startswith("_")})
        for trial in engine.trials:
            trial.batch = engine
        engine.prepare()
        return engine

    @cached_property
    def spec(self) -> Spec:
        return Spec.of(self.space, self.tracing)

    def prepare(self) -> None:
        spec = self.spec
        # At one offset in their pages, a particle's rows would contend for the same cache sets.
        x, v, p = (
            padded(rows[:, : spec.d], offset, spec.width)
            for rows, offset in zip(self.state[:3], (0, 2048, 1024), strict=True)
        )
        self.state = self.state._replace(x=x, v=v, p=p)
        self._rules = Rules.of(spec, self.space, self.state.role, self.memories)
        self._goal = Goal.of(spec, self.objective, len(x))
        self._room = Room.of(spec, self.space.n)
        self._call = None

    @property
    def rewires_between_steps(self) -> bool:
        return self.swarm.rewire is not None and not self.spec.redraws

    def stack_edges(self) -> Edges:
        edges = super().stack_edges()
        return edges.with_room(self._rules.links) if self.spec.redraws else edges

    def begin(self, t: int, steps: int, allowance: np.ndarray | None) -> int:
        steps = super().begin(t, steps, allowance)
        if steps >= 8 and self.spec.objective and self.spec.announces:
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
        return t, self._goal.points[:handed], self._goal.rows[:handed]

    def tell(self, costs: np.ndarray) -> None:
        self._goal.costs[: len(costs)] = costs
        self._told, self.turn = self.turn, self.turn + 1

    def settle(self) -> None:
        if self._told >= 0:
            (self._call or self._bind())(self._told, -1)
            self._told = -1

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "spec"}
        return state | {"_compiled": None, "_call": None}

    def _bind(self) -> Callable[..., int]:
        """Give the kernel with this stretch's arguments."""
        rules = self._rules._replace(keys=self.keys, together=self.together, record=self.record)
        if self.order is not None:
            rules = rules._replace(order=np.ascontiguousarray(self.order))
        allowance = np.full(len(self.trials), 2**62) if self.allowance is None else self.allowance
        goal = self._goal._replace(allowance=allowance)
        arguments = self.state, self.edges, rules, goal, self._room, self.log
        self._compiled = self._compiled or kernel_of(self.spec).bound_to(*arguments, 0, 0)
        self._call = partial(self._compiled, *arguments)
        return self._call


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
