"""An objective, where to search it, and what counts as success."""

import dataclasses
import math
from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import checks
from .built_in import BuiltIn, Formula
from .jitted import Jitted

FAR = 1e100  # no point beyond this is evaluated, bounds or not


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A function to minimize, or maximize, over real vectors or bit strings.

    Args:
        function: Takes one point, a 1-D array, and returns a number.
        bounds: Hard limits, one (low, high) a coordinate, or a `scipy.optimize.Bounds`.
        init_range: Where particles start, in the same form. By default, the bounds.
        bits: The length of the strings, for a function of 0s and 1s. It has no bounds.
        criterion: A value that is at least this good counts as success.
        vectorized: The function takes an (n, d) array and returns n values.
        maximize: Higher values are better.
        name: Its name in a study. By default, the function's.
        x0: Where the first particle starts.
        reset: For a function that keeps state: called before each trial. Trials then run one
            at a time, in this process.

    >>> Problem(lambda x: x[0] * x[1], bounds=[(-5, 5)] * 2)([2, 3])
    6.0
    """

    function: Callable[..., Any]
    bounds: Any = None
    _: KW_ONLY
    init_range: Any = None
    bits: int | None = None
    criterion: float | None = None
    vectorized: bool = False
    maximize: bool = False
    name: str = ""
    x0: Any = None
    reset: Callable[[], object] | None = None
    noisy: bool = False
    optimum: float | None = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"function must be callable; got {self.function!r}")
        if not (self.reset is None or callable(self.reset)):
            raise TypeError(f"reset must be callable or None; got {self.reset!r}")
        own = vars(self)  # the dataclass is frozen
        own["vectorized"] = checks.flag("vectorized", self.vectorized)
        own["maximize"] = checks.flag("maximize", self.maximize)
        own["noisy"] = checks.flag("noisy", self.noisy)
        own["name"] = str(self.name or getattr(self.function, "__name__", "objective"))
        if self.criterion is not None:
            own["criterion"] = checks.number("criterion", self.criterion)
        given = self.optimum
        own["optimum"] = self._own_optimum if given is None else checks.number("optimum", given)
        own["bounds"] = _box("bounds", self.bounds)
        own["init_range"] = _box("init_range", self.init_range)
        boxed = self.bounds is not None or self.init_range is not None
        if boxed == (self.bits is not None):
            raise ValueError("give bounds or init_range for real vectors, or else bits for strings")
        if self.bits is not None:
            own["bits"] = checks.whole("bits", self.bits)
        if self.bounds is not None and self.init_range is not None:
            self._check_inside("init_range", self.init_range.T)
        if isinstance(self.function, BuiltIn) and self.function.dimensions != self.dimensions:
            raise ValueError(
                f"{self.name!r} takes {self.function.dimensions} coordinates; got {self.dimensions}"
            )
        if self.noisy and isinstance(self.function, BuiltIn):
            raise ValueError(
                f"{self.name!r} takes no generator, so it cannot be noisy. Add noise with "
                "problem.replace(function=lambda x, rng: problem(x) + rng.normal(), "
                "noisy=True, vectorized=False)"
            )
        if self.x0 is not None:
            own["x0"] = self.point("x0", self.x0)

    @property
    def start(self) -> np.ndarray:
        """The box in which particles start, as the rows low and high."""
        if self.bits is not None:
            return np.repeat([[0.0], [1.0]], self.bits, axis=1)
        return (self.bounds if self.init_range is None else self.init_range).T

    @property
    def dimensions(self) -> int:
        return self.bits or self.start.shape[1]

    @cached_property
    def sign(self) -> float:
        """Engines minimize the cost, `sign * value`."""
        return -1.0 if self.maximize else 1.0

    def __call__(self, x: Any) -> float:
        """The value at one point."""
        return float(self.values(self._shaped("the point", x)[None])[0])

    def values(self, points: np.ndarray, keys: Any = None) -> np.ndarray:
        """The value at each row of `points`, which the function cannot alter."""
        if isinstance(self.function, BuiltIn):
            return self.function(points)
        points = points.astype(float if self.bits is None else np.int64)
        if self.noisy:
            from .noise import generators

            # A vectorized function gets one row at a time, or its noise would depend on the batch.
            rows = points[:, None] if self.vectorized else points
            pairs = zip(rows, generators(keys, len(points)), strict=True)
            return np.array([_one_number(self.function(x, rng)) for x, rng in pairs])
        if self.vectorized:
            if len(points) == points.shape[1] > 1 and "_takes_rows" not in vars(self):
                # On a square, a function of columns would pass for a function of rows.
                values = [self.values(points[:1]).copy(), self.values(points[1:])]
                vars(self)["_takes_rows"] = True
                return np.concatenate(values)
            return as_values(self.function(points), len(points))
        f = self.function
        return np.array([v if isinstance(v := f(x), float) else _one_number(v) for x in points])

    def costs(self, values: np.ndarray) -> np.ndarray:
        """Values as costs: lower is better, and one that is not finite is the worst, inf."""
        costs = -values if self.maximize else values
        all_finite = np.count_nonzero(np.isfinite(costs)) == len(costs)
        return costs if all_finite else np.where(np.isfinite(costs), costs, np.inf)

    def cost(self, x: np.ndarray, key: Any = None) -> float:
        """The cost of one point, without the checks of a call."""
        built_in = isinstance(self.function, BuiltIn)
        value = float(self.function(x) if built_in else self.values(x[None], key)[0])
        return self.sign * value if math.isfinite(value) else math.inf

    def point(self, name: str, x: Any) -> np.ndarray:
        """`x` as a point that may be evaluated."""
        point = self._shaped(name, x)
        self._check_inside(name, point[None])
        return point

    def replace(self, **settings: Any) -> "Problem":
        """A copy with some settings changed, as in `p.replace(bounds=p.init_range)`."""
        if settings.keys() & {"function", "maximize"}:
            settings.setdefault("optimum", None)
        return dataclasses.replace(self, **settings)

    def settings(self) -> dict[str, Any]:
        """Every setting, as plain data."""
        function: Any = getattr(self.function, "__qualname__", type(self.function).__qualname__)
        if isinstance(self.function, BuiltIn):
            function = {"built_in": self.function.maker, **self.function.arguments}
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        fields |= {"function": function, "reset": self.reset is not None}
        if not self.noisy:
            del fields["noisy"]
        if self.optimum == self._own_optimum:
            del fields["optimum"]
        return {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in fields.items()}

    @property
    def formula(self) -> Formula | None:
        """The objective in the form that the compiled engine runs, if it has one."""
        if isinstance(self.function, BuiltIn):
            return self.function.formula
        if hasattr(self.function, "py_func") and not (self.vectorized or self.noisy):
            return Jitted(self.function, self.bits is not None)
        return None

    @property
    def data(self) -> np.ndarray:
        """The numbers that tell this instance from others of its `kind`."""
        return self.function.data if isinstance(self.function, BuiltIn) else np.zeros((1, 1))

    @cached_property
    def kind(self) -> Hashable:
        """Equal for problems that can share a batch: instances of one built-in function."""
        if not isinstance(self.function, BuiltIn) or self.reset is not None:
            return self
        arrays = (self.bounds, self.init_range, self.x0)
        return (
            (self.function.formula, self.function.data.shape),
            (self.bits, self.criterion, self.maximize),
            tuple(None if array is None else array.tobytes() for array in arrays),
        )

    def __repr__(self) -> str:
        if self.bits is not None:
            domain = f"{self.bits} bits"
        else:
            box = self.start if self.bounds is None else self.bounds.T
            limits = "unbounded, starts in" if self.bounds is None else "bounded by"
            domain = f"{self.dimensions}-D, {limits} [{box.min():g}, {box.max():g}]"
        goal = "" if self.criterion is None else f", criterion {self.criterion:g}"
        return f"<Problem {self.name!r}: {'max' if self.maximize else 'min'}imize, {domain}{goal}>"

    @property
    def _own_optimum(self) -> float | None:
        """The optimum that the function itself knows of."""
        if isinstance(self.function, BuiltIn) and self.function.maximize == self.maximize:
            return self.function.optimum
        return None

    def _shaped(self, name: str, x: Any) -> np.ndarray:
        point = np.array(x, dtype=float)
        if point.shape != (self.dimensions,):
            raise ValueError(
                f"{name} must have {self.dimensions} coordinates; got shape {point.shape}"
            )
        if self.bits is not None and not np.isin(point, (0, 1)).all():
            raise ValueError(f"{name} must hold only 0 and 1; got {x!r}")
        return point

    def _check_inside(self, name: str, points: np.ndarray) -> None:
        if points.shape[1] != self.dimensions or (
            self.bounds is not None and len(self.bounds) != self.dimensions
        ):
            raise ValueError(
                f"{name} has {points.shape[1]} coordinates and bounds has {len(self.bounds)}: "
                f"coordinate {min(points.shape[1], len(self.bounds))} is missing from one"
            )
        low, high = (-FAR, FAR) if self.bounds is None else self.bounds.T
        for j in np.flatnonzero(~((points >= low) & (points <= high)).all(axis=0)):
            allowed = "be finite" if self.bounds is None else f"lie in {self.bounds[j].tolist()}"
            got = points[:, j].squeeze().tolist()
            raise ValueError(f"{name} must {allowed} at coordinate {j}; got {got}")


def _box(name: str, given: Any) -> np.ndarray | None:
    """One (low, high) a coordinate, as a read-only (d, 2) array."""
    if given is None:
        return None
    if hasattr(given, "lb"):
        given = np.column_stack(np.broadcast_arrays(given.lb, given.ub))
    if not np.iterable(given) or not (pairs := list(given)):
        raise ValueError(f"{name} must hold one (low, high) pair a coordinate; got {given!r}")
    for j, pair in enumerate(pairs):
        try:
            low, high = map(float, pair)
        except (TypeError, ValueError):
            low = high = math.nan
        if not -FAR <= low <= high <= FAR:
            raise ValueError(
                f"{name} must hold a pair (low, high) with low <= high, within ±{FAR:g}, at each "
                f"coordinate; coordinate {j} has {np.asarray(pair).tolist()!r}"
            )
    box = np.array(pairs, dtype=float)
    if len(box) == 2 and (box[:, 0] == box[:, 1]).all() and box[0, 0] < box[1, 0]:
        raise ValueError(
            f"{name} {box.tolist()} would fix both coordinates. Give one (low, high) pair a "
            "coordinate, not all the lows and then all the highs"
        )
    box.flags.writeable = False
    return box


def _numbers(returned: Any) -> np.ndarray:
    """What an objective returned, as floats. A masked value is NaN."""
    if type(returned) is np.ndarray and returned.dtype == float:
        return returned
    values = returned if isinstance(returned, np.ma.MaskedArray) else np.asarray(returned)
    if values.dtype.kind not in "fiub":
        for value in values.flat:
            if values.dtype.kind != "O" or not hasattr(value, "__float__"):
                raise TypeError(f"the objective must return real numbers; got {value!r}")
    return np.ma.filled(values.astype(float), np.nan)


def _one_number(returned: Any) -> float:
    if isinstance(returned, int | np.integer | np.floating):
        return float(returned)
    value = _numbers(returned)
    if value.size != 1:
        raise ValueError(f"the objective must return one number; got shape {value.shape}")
    return value.item()


def as_values(returned: Any, count: int) -> np.ndarray:
    """What was returned for `count` points at once, as `count` floats."""
    values = _numbers(returned)
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"a vectorized objective must return shape ({count},) for {count} points; "
            f"got shape {values.shape}. Each point is a row"
        )
    return values.reshape(count)


def as_problem(given: Any) -> Problem:
    """`given` if it is a Problem, or the Problem that an `ioh` problem states."""
    if isinstance(given, Problem):
        return given
    if not is_ioh(given):
        raise TypeError(
            f"a problem must be an ss.Problem or an ioh problem; got {given!r}. "
            "Wrap a function as ss.Problem(f, bounds=...)"
        )
    about, box = given.meta_data, given.bounds
    maximize = about.optimization_type.name == "MAX"
    binary = np.asarray(box.lb).dtype.kind == "i"
    if binary and (np.any(box.lb != 0) or np.any(box.ub != 1)):
        raise ValueError(f"integer problems must be of bits, 0 to 1; got {box!r}")
    target = given.optimum.y + (-1e-8 if maximize else 1e-8)  # BBOB's final target
    return Problem(
        given,
        bounds=None if binary else box,
        bits=about.n_variables if binary else None,
        criterion=target if math.isfinite(target) else None,
        maximize=maximize,
        name=f"{about.name}-f{about.problem_id}-i{about.instance}-d{about.n_variables}",
        reset=given.reset,
    )


def is_ioh(given: Any) -> bool:
    return all(hasattr(given, name) for name in ("meta_data", "bounds", "optimum", "reset"))
