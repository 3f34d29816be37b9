"""The compiled engine: it lays a batch out for the kernel, and finds or builds that kernel."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ... import draws
from ...problems import Problem
from ...problems.built_in import BuiltIn
from ...swarm import Rule, Swarm
from ...swarm.search_space import SearchSpace
from ..arrays import NumpyEngine
from ..base import Bulk
from . import jit
from .kernel import build
from .layout import aligned, padded
from .objectives import lay_out
from .spec import Spec, numeric_settings, spec_of

_building = threading.Lock()


def _describe(part: Any) -> str:
    """Text that is the same in every process for our own functions and classes."""
    if isinstance(part, tuple):
        return f"({', '.join(map(_describe, part))})"
    return getattr(part, "__qualname__", None) or repr(part)


@cache
def _kernel(spec: Spec) -> Any:
    # Only our own code is cached on disk: we could not tell when a user's has changed.
    ours = spec.rule.__module__ == Rule.__module__ and spec.objective.built_in
    name = jit.kernel_name(_describe(spec) + ("" if ours else repr(_kernel.cache_info())))
    jit.learn_formulas(spec.rule.velocity, spec.rule.position, spec.rule.pull)
    return jit.entry(
        build(spec, jit.inliner(name)), name, cached=ours and jit.SOURCES_ARE_AS_LOADED
    )


def kernel_of(spec: Spec) -> Any:
    with _building:
        return _kernel(spec)


def is_ready(space: SearchSpace) -> bool:
    """Whether the kernel is compiled already, in this process or on disk."""
    return jit.is_ready(kernel_of(spec_of(space)))


class CompiledEngine(Bulk):
    """Runs each trial in turn through a stretch of steps, so its state stays in the cache."""

    per_trial = (*Bulk.per_trial, "_cost", "_stamp", "_keys")

    def __init__(
        self, swarms: Sequence[Swarm], problems: Sequence[Problem], seeds: np.ndarray, trace: bool
    ) -> None:
        super().__init__(swarms, problems, seeds, trace)
        space, self._spec = self.space, spec_of(self.space)
        self._kernel = kernel_of(self._spec)
        x, v = space.start(self.seeds)
        self._lay_out(x, v, x)
        self._cost = np.full(self.priority.shape, np.inf)
        self._stamp = np.zeros(self.priority.shape, np.int64)
        purposes = [draws.key(self.seeds, purpose) for purpose in ("move", "link", "pull")]
        self._keys = np.column_stack(purposes)
        limits = space.low, space.high, np.inf if space.vmax is None else space.vmax
        self._limits = self._padded(np.array([np.broadcast_to(a, space.d) for a in limits]), 512)
        self._settings = tuple(numeric_settings(space.rule).values())

        self._data, self._work = lay_out(self.objective, self._spec.width)
        self._blended = aligned((self._spec.width + 4,), 3840)
        self._bits = aligned((2 * self._spec.width,), 2560).view(np.uint64)

    def run(
        self, t: int, turns: np.ndarray | None, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        swarm, shape = self.swarm, (len(self.seeds), steps, self.space.n)
        costs = np.empty(shape)
        informants = np.empty(shape if self.tracing else (0, 0, 0), np.int32)
        state = (
            *(self._x, self._v, self._p, self._cost, self._stamp, self.priority, self._keys),
            np.full(shape[0], 2**62) if allowance is None else allowance,
            np.empty((0, 0, 0), np.intp) if turns is None else np.ascontiguousarray(turns),
            swarm.order == "synchronous",
            np.empty((2, shape[2]), np.int64),
        )
        links = (
            *(self.graph, self.indptr, self.sources, self.weights, swarm.link_failure),
            *(swarm.everyone_hears_the_best, swarm.include_self),
        )
        goal = (
            self._data,
            self.objective.which,
            self.space.problem.sign,
            self._work,
            self._blended,
            self._bits,
        )
        self._kernel(t, state, links, self._limits, goal, self._settings, costs, informants)
        return costs, informants

    def keep(self, trials: np.ndarray) -> None:
        self._lay_out(self.x[trials], self.v[trials], self.p[trials])
        super().keep(trials)

    def _lay_out(self, x: np.ndarray, v: np.ndarray, p: np.ndarray) -> None:
        # At one offset in their pages, a particle's rows would contend for the same cache sets.
        self._x, self._v, self._p = map(self._padded, (x, v, p), (0, 2048, 1024))
        self.x, self.v, self.p = (a[..., : self.space.d] for a in (self._x, self._v, self._p))

    def _padded(self, array: np.ndarray, offset: int) -> np.ndarray:
        return padded(array, offset, self._spec.width)


def try_out(swarm: Swarm, problem: Problem) -> str | None:
    """Compile any code of the user's. Tell what is wrong if it fails or departs from NumPy."""
    if swarm.rule.built_in and isinstance(problem.function, BuiltIn):
        return None
    methods = (getattr(type(swarm.rule), name) for name in ("velocity", "position", "pull"))
    for name in (name for method in methods for name in jit.variables_read(method)):
        return f"its rule reads the variable {name}, which Numba would freeze; make that a field"
    engines: list[type[Bulk]] = [CompiledEngine, NumpyEngine][: 1 if swarm.rule.built_in else 2]
    try:
        with np.errstate(all="ignore"):
            trials = [kind([swarm], [problem], np.zeros(1, int), False) for kind in engines]
            for trial in trials:
                trial.run(0, None, 0 if swarm.rule.built_in else 1, None)
                trial.run(1, None, 0 if swarm.rule.built_in else 20, None)
    except (NumbaError, UnsupportedBytecodeError) as error:
        return f"Numba cannot compile it ({error})"
    if not np.array_equal(trials[0].x, trials[-1].x, equal_nan=True):
        return (
            f"{type(swarm.rule).__name__} gives other numbers when compiled. Take exp, log and "
            "cos from socialswarm.arithmetic, and write powers as products"
        )
    return None
