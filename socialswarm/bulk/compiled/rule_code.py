"""Makes a user's rule fit for Numba, or says why its compiled numbers could differ from NumPy's.

Numba freezes whatever a function reads, and never looks again. So we compile a copy with those
values frozen in, under a fingerprint of both the code and the values.
"""

import builtins
import dis
import math
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# What IEEE 754 rounds in one way only, or what does not round at all.
_EXACT_NAMES = """abs absolute add all any arange argmax argmin array asarray bool_ ceil clip
    concatenate copy copysign count_nonzero divide empty empty_like fabs flatnonzero float64 floor
    full full_like int64 intp isfinite isinf isnan logical_and logical_not logical_or max maximum
    min minimum multiply negative nonzero ones ones_like rint sign sort sqrt square subtract trunc
    uint64 where zeros zeros_like bool enumerate float int len range zip IndexError ValueError"""
_EXACT = [vars(m)[k] for m in (np, math, builtins) for k in _EXACT_NAMES.split() if k in vars(m)]
_INEXACT_METHODS = {"argsort", "dot", "mean", "prod", "round", "std", "sum", "var"}
_ADVICE = (
    "which may give other bits when compiled. Take exp, log, cos2pi, total and norm from "
    "ss.arithmetic, and write powers as products"
)


class NotCompilable(Exception):
    """The compiled engine cannot run this rule. The message says why."""


def is_ours(function: Any) -> bool:
    """Tell whether a function is this package's."""
    return (function.__module__ or "").startswith("socialswarm.")


def frozen(function: Any, within: tuple[Any, ...] = ()) -> tuple[Hashable, Any]:
    """Give a fingerprint of a function with all that it reads, and a copy that is frozen so."""
    if is_ours(function):
        return f"{function.__module__}.{function.__qualname__}", function
    if function in within:
        raise NotCompilable(f"{function.__name__} calls itself")
    code, within = function.__code__, (*within, function)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    visible = vars(builtins) | function.__globals__ | {k: c.cell_contents for k, c in cells.items()}
    prints, values = [], {}
    for name, *attributes in _names_read(code):
        if name in visible and (name in cells or name not in _locals(code)):
            value, path = visible[name], name
            while isinstance(value, ModuleType) and attributes:
                path += f".{attributes[0]}"
                if value.__name__.partition(".")[0] not in ("math", "numpy", "socialswarm"):
                    raise NotCompilable(f"it reads {path} from a module; import it by name")
                value = getattr(value, attributes.pop(0), None)
            fingerprint, copy = _frozen_value(path, value, within)
            prints.append((path, fingerprint))
            values[name] = copy if path == name else visible[name]
    closure = tuple(CellType(values.get(name)) for name in cells)
    namespace = {name: value for name, value in values.items() if name not in cells}
    namespace |= {"__name__": function.__module__ or "rule", "__builtins__": builtins}
    defaults = _frozen_value("a default", function.__defaults__, within)
    copy = FunctionType(code, namespace, function.__name__, defaults[1], closure)
    return (code, *prints, defaults[0]), copy


def helpers(function: Any) -> Iterator[Callable[..., Any]]:
    """Give a frozen function, and all the user's functions that it calls."""
    yield function
    if not is_ours(function):
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        for value in (*function.__globals__.values(), *cells):
            if isinstance(value, FunctionType) and not _is_exact(value):
                yield from helpers(value)


def attributes_read(function: Any) -> set[str]:
    """Give the attributes of `self` that a method reads."""
    own = function.__code__.co_varnames[0]
    return {path[1] for path in _names_read(function.__code__) if path[0] == own and path[1:]}


def _frozen_value(path: str, value: Any, within: tuple[Any, ...]) -> tuple[Hashable, Any]:
    if isinstance(value, bool | int | float | str | np.generic | None):
        return repr(value), value
    if isinstance(value, np.ndarray):
        return (value.dtype.str, value.shape, value.tobytes()), value.copy()
    if type(value) is tuple and not any(map(callable, value)):
        parts = [_frozen_value(path, part, within) for part in value]
        return tuple(part[0] for part in parts), tuple(part[1] for part in parts)
    if _is_exact(value) or hasattr(value, "py_func"):  # the latter is compiled in every engine
        return value, value
    if not callable(value):
        raise NotCompilable(f"it reads {path}, which is no number, text, tuple or array")
    library = (getattr(value, "__module__", None) or "").partition(".")[0]
    if not isinstance(value, FunctionType) or library in ("numpy", "scipy"):
        raise NotCompilable(f"it calls {path}, {_ADVICE}")
    return frozen(value, within)


def _is_exact(value: Any) -> bool:
    return any(value is exact for exact in _EXACT)


def _locals(code: CodeType) -> set[str]:
    inner = (_locals(c) for c in code.co_consts if isinstance(c, CodeType))
    return {*code.co_varnames, *code.co_cellvars}.union(*inner) - set(code.co_names)


@lru_cache(256)
def _names_read(code: CodeType) -> list[list[str]]:
    """Give each name that the code loads, with the chain of attributes that it takes of it."""
    paths: list[list[str]] = []
    chained = False
    for step in dis.get_instructions(code):
        if step.opname == "BINARY_OP" and step.argrepr.rstrip("=") in ("**", "@"):
            raise NotCompilable(f"it uses {step.argrepr}, {_ADVICE}")
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            if step.argval in _INEXACT_METHODS:
                raise NotCompilable(f"it calls {step.argval}, {_ADVICE}")
            if chained:
                paths[-1].append(step.argval)
        elif any(kind in step.opname for kind in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST")):
            names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            paths, chained = paths + [[name] for name in names], True
        elif step.opname != "EXTENDED_ARG":
            chained = False
    return paths + [p for c in code.co_consts if isinstance(c, CodeType) for p in _names_read(c)]
