"""Numba's plumbing: it learns our formulas, and caches kernels under a key that is never stale."""

# mypy: allow-untyped-defs

import dis
import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.extending import intrinsic, overload, register_jitable

from ... import arithmetic
from .. import SOURCES, digest_sources

# If a file changed after it was imported, what we compile matches neither version's key.
SOURCES_ARE_AS_LOADED = digest_sources() == SOURCES

njit: Any = numba.njit  # whose stub lacks the options that we need
# Without Numba's runtime a view of a row costs nothing, since nothing counts references to it.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


@overload(arithmetic.select, jit_options={"forceinline": True})
def _select(condition, a, b):
    return lambda condition, a, b: a if condition else b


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


@cache
def _register(function: Callable[..., Any]) -> None:
    register_jitable(forceinline=True, **OPTIONS)(function)


def learn_formulas(*more: Callable[..., Any]) -> None:
    for function in (*arithmetic.FORMULAS, *more):
        _register(function)


def variables_read(function: Any) -> Iterator[str]:
    """The outside variables that a user's formula reads, itself or through formulas it calls."""
    if function.__module__.startswith("socialswarm."):
        return
    names = {i.argval for i in dis.get_instructions(function) if i.opname == "LOAD_GLOBAL"}
    read = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    for name, value in {**read, **inspect.getclosurevars(function).nonlocals}.items():
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] not in ("math", "numpy", "socialswarm"):
                yield name
        elif any(value is known for known in arithmetic.FORMULAS):
            yield from variables_read(value) if value is not function else ()
        elif not callable(value):
            yield name


def inliner(name: str) -> Callable[[Callable[..., Any]], Any]:
    """A decorator for the parts of the kernel called `name`.

    Numba links by name, so parts of different kernels must not share one.
    """

    def inline(function: Callable[..., Any]) -> Any:
        function.__qualname__ = f"{function.__name__}_{name}"
        wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return njit(forceinline=True, **wrappers, **OPTIONS)(function)

    return inline


def kernel_name(description: str) -> str:
    """Changes with what is compiled, and with any source file that could be compiled into it."""
    about = SOURCES, description, numba.__version__, _processor()
    return hashlib.sha256(repr(about).encode()).hexdigest()[:24]


@cache
def _processor() -> Any:
    return numba.core.registry.cpu_target.target_context.codegen().magic_tuple()


def _entry(t, state, links, limits, goal, settings, costs, informants):
    KERNEL(t, state, links, limits, goal, settings, costs, informants)  # noqa: F821


def entry(kernel: Any, name: str, cached: bool) -> Any:
    """A function that Python can call, which releases the GIL.

    Numba cannot cache a closure over compiled functions, so the kernel is passed as a global. Each
    kernel has its own cache file, which processes that compile at once cannot mix up.
    """
    function = FunctionType(_entry.__code__, {"__name__": __name__, "KERNEL": kernel})
    function.__qualname__ = f"kernel_{name}"
    compiled = njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    if cached:
        with suppress(RuntimeError):  # neither the install nor the user's cache is writable
            compiled.enable_caching()
    return compiled


def is_ready(compiled: Any) -> bool:
    """Whether a call would go without compiling."""
    folder = compiled.stats.cache_path
    stored = folder and any(Path(folder).glob(f"*{compiled.py_func.__qualname__}*.nbc"))
    return bool(compiled.signatures or stored)
