"""Numba's plumbing: it learns our formulas, and caches kernels under a key that is never stale."""

# mypy: allow-untyped-defs

import hashlib
from collections import namedtuple
from collections.abc import Callable
from functools import cache, reduce
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.core.cgutils import unpack_tuple
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload, register_jitable

from ... import arithmetic
from ...flow.disk_cache import CachedFunction
from .. import SOURCES, digest_sources
from . import vector_functions  # noqa: F401 (importing it teaches Numba)
from .guarded_state import GuardingCompiler
from .rule_code import NotCompilable, is_ours
from .vectors import INLINE, Vector

# If a file changed after it was imported, what we compile matches neither version's key.
SOURCES_ARE_AS_LOADED = digest_sources() == SOURCES

njit: Any = numba.njit  # whose stub lacks the options that we need


@intrinsic
def restrict(context: Any) -> Any:
    """Promise that no array argument which the caller writes to overlaps another, as C's keyword.

    Without it each vector loop starts with checks that cost as much as a short row's work.
    """

    def mark(context, builder, signature, args):
        for argument in builder.function.args:
            if argument.type.is_pointer and "noalias" not in argument.attributes:
                argument.add_attribute("noalias")
        return context.get_dummy_value()

    return numba.void(), mark


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    """Give the place of a word's lowest set bit."""

    def count(context, builder, signature, args):
        return builder.cttz(args[0], context.get_constant(numba.boolean, True))

    return word(word), count


@intrinsic
def either(context: Any, condition: Any, a: Any, b: Any) -> Any:
    """Give `a if condition else b`, and keep LLVM from making a branch of it."""
    kind = numba.types.unliteral(b)

    def choose(context, builder, signature, args):
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(numba.boolean, kind, kind), choose


@intrinsic
def read_only(context: Any, array: Any, length: Any) -> Any:
    """Give `array[:length]`, unchecked, of a type that cannot be assigned to."""

    def start(context, builder, signature, args):
        view = context.make_array(array)(context, builder, args[0])
        view.shape = builder.insert_value(view.shape, args[1], 0)
        view.nitems = reduce(builder.mul, unpack_tuple(builder, view.shape))
        return impl_ret_borrowed(context, builder, signature.return_type, view._getvalue())

    return array.copy(readonly=True)(array, numba.intp), start


def unowned(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Emit a value with its arrays marked as having no owner, so that nothing counts references."""
    if isinstance(kind, numba.types.Tuple | numba.types.UniTuple):
        parts = zip(kind.types, unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, kind, [unowned(context, builder, *p) for p in parts])
    if isinstance(kind, numba.types.Array):
        view = context.make_array(kind)(context, builder, value)
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()
    return value


def settings_reader(settings: tuple[tuple[str, Any], ...]) -> Any:
    """Give a function that makes a rule's `self` from a row of its numbers."""
    Settings = namedtuple("Settings", [name for name, _ in settings])  # type: ignore[misc]
    self_type = numba.typeof(Settings(*(k() if isinstance(k, type) else k for _, k in settings)))

    def read(context, builder, signature, args):
        numbers, values = context.make_array(signature.args[0])(context, builder, args[0]).data, []
        for (_, kind), numba_type in zip(settings, self_type, strict=True):
            if isinstance(kind, type):
                number = builder.load(numbers)
                values.append(context.cast(builder, number, numba.float64, numba_type))
                numbers = builder.gep(numbers, [context.get_constant(numba.intp, 1)])
            else:
                values.append(context.get_constant_generic(builder, numba_type, kind))
        return context.make_tuple(builder, self_type, values)

    return intrinsic(lambda context, row: (self_type(row), read))


def _on_arrays(*arguments: Any) -> bool:
    return any(isinstance(argument, numba.types.Array) for argument in arguments)


@overload(arithmetic.select, jit_options=INLINE)
def _select(condition, a, b):
    if any(isinstance(argument, Vector) for argument in (condition, a, b)):
        return None
    if _on_arrays(condition, a, b):
        return lambda condition, a, b: np.where(condition, a, b)
    return lambda condition, a, b: a if condition else b


@overload(arithmetic.total, jit_options=INLINE)
def _total(x):
    def total(x):
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = 0.0
        for j in range(0, len(x), 8):
            left = len(x) - j
            s0, s1 = s0 + x[j], s1 + (x[j + 1] if left > 1 else 0.0)
            s2, s3 = s2 + (x[j + 2] if left > 2 else 0.0), s3 + (x[j + 3] if left > 3 else 0.0)
            s4, s5 = s4 + (x[j + 4] if left > 4 else 0.0), s5 + (x[j + 5] if left > 5 else 0.0)
            s6, s7 = s6 + (x[j + 6] if left > 6 else 0.0), s7 + (x[j + 7] if left > 7 else 0.0)
        return s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7

    return total if _on_arrays(x) and x.ndim == 1 else None


@cache
def _register(function: Any) -> None:
    if function.__module__ == arithmetic.__name__ and function.__name__ in arithmetic.ELEMENTWISE:
        each = numba.vectorize(function)

        def implement(*arguments):
            if function is not arithmetic.clamp and any(isinstance(a, Vector) for a in arguments):
                return None
            whole = _on_arrays(*arguments) and not any(isinstance(a, Vector) for a in arguments)
            return (lambda *arguments: each(*arguments)) if whole else function

        overload(function, jit_options=INLINE, strict=False)(implement)
    elif is_ours(function):
        register_jitable(boundscheck=False, **INLINE)(function)
    else:  # a user's indices and state are checked, as they are in Python
        register_jitable(boundscheck=True, pipeline_class=GuardingCompiler, **INLINE)(function)


def learn_formulas(*more: Callable[..., Any]) -> None:
    """Let compiled code call our formulas, and these functions."""
    for function in (*arithmetic.FORMULAS, *more):
        _register(function)


def inliner(name: str) -> Callable[..., Any]:
    """Give a decorator for the parts of the kernel called `name`.

    Numba links by name, so parts of different kernels must not share one.
    """
    count = iter(range(10**6))

    def inline(function: Callable[..., Any], allocates: bool = False, once: bool = False) -> Any:
        """`once` is for a large part with one caller, which need not be compiled on its own."""
        function.__qualname__ = f"{function.__name__}_{next(count)}_{name}"
        wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        if once:
            return njit(inline="always")(function)
        return njit(**wrappers, **INLINE, _nrt=allocates)(function)

    return inline


def kernel_name(description: str) -> str:
    """Give a name that changes with what is compiled, the processor, and any of our sources."""
    about = SOURCES, description, numba.__version__, _processor()
    return hashlib.sha256(repr(about).encode()).hexdigest()[:24]


@cache
def _processor() -> Any:
    chosen = numba.config.CPU_NAME, numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), chosen


def _entry(state, edges, rules, goal, room, log, first, last):
    return KERNEL(state, edges, rules, goal, room, log, first, last)  # noqa: F821


class Kernel(CachedFunction):
    """A kernel that Python can call.

    Numba cannot cache a closure over compiled functions, so the kernel is passed as a global.
    """

    def __init__(self, kernel: Any, name: str, cached: bool) -> None:
        entry = FunctionType(_entry.__code__, {"__name__": __name__, "KERNEL": kernel}, "kernel")
        super().__init__(entry, name, cached)

    def bound_to(self, *arguments: Any) -> Callable[..., Any]:
        try:
            return super().bound_to(*arguments)
        except Exception as error:
            raise NotCompilable(f"Numba fails on it ({type(error).__name__}: {error})") from error
