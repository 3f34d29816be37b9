"""What the built-in functions of real vectors share: their arguments, names and documentation."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Any, TypeVar

import numpy as np

from ..checks import fits, whole
from .built_in import BuiltIn, Formula
from .moved import Affine, affine_rows
from .problem import Problem

F = TypeVar("F", bound=Callable[..., Problem])

_DIMENSIONS = """
d : int
    The number of dimensions."""
_SECTIONS = """Parameters
----------{}
shift : int, optional
    A seed. It moves the optimum to a random point in the middle 80% of the initial range.
rotate : int, optional
    A seed. It turns the function about its optimum.

Returns
-------
Problem
    To be minimized. Its optimum is 0.

"""


def documented(maker: F) -> F:
    """Put the shared Parameters and Returns into a docstring, ahead of its other sections."""
    if maker.__doc__:  # there is none under python -OO
        shared = _SECTIONS.format(_DIMENSIONS if "d" in maker.__annotations__ else "")
        first = "References\n" if "References\n" in maker.__doc__ else "Examples\n"
        maker.__doc__ = cleandoc(maker.__doc__).replace(first, shared + first)
    return maker


def make(
    maker: str,
    formula: Formula,
    dimensions: int | None,
    shift: int | None,
    rotate: int | None,
    reach: float,
    *,
    criterion: float = 0.01,
    bounded: bool = True,
    center: float = 0.0,
    constants: Callable[[np.ndarray], np.ndarray] = np.zeros_like,
) -> Problem:
    """Make a problem that starts within ±`reach`, with its optimum at `center` on every axis.

    `dimensions` is None for a function of the plane alone. `constants` turns the coordinates'
    numbers, from 1, into row 0 of the data.
    """
    d = 2 if dimensions is None else whole("d", dimensions)
    fits(f"a problem of {d:,} dimensions", 64.0 * d)
    arguments: dict[str, Any] = {} if dimensions is None else {"d": d}
    name = "-".join([maker.replace("_", "-"), *map(str, arguments.values())])
    for move, seed in {"shift": shift, "rotate": rotate}.items():
        if seed is not None:
            arguments[move] = whole(f"{move} (a seed)", seed, 0)
            name += f"-{move}{arguments[move]}"
    box, data = np.tile([-reach, reach], (d, 1)), constants(np.arange(1.0, d + 1))[None]
    if shift is None and rotate is None:
        function = BuiltIn(formula, data, maker, arguments, center=center)
    else:
        rows = affine_rows(arguments.get("shift"), arguments.get("rotate"), center, box.T, box.T)
        moved = Affine(formula, rotated=rotate is not None, walled=False)
        function = BuiltIn(moved, np.vstack([data, rows]), maker, arguments)
    return Problem(
        function,
        bounds=box if bounded else None,
        init_range=box,
        criterion=criterion,
        vectorized=True,
        name=name,
    )
