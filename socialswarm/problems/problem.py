"""An objective, where to search it, and what counts as success."""

import dataclasses
import math
from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .. import checks
from . import from_ioh
from .boxes import FAR, as_box, check_inside
from .built_in import BuiltIn
from .evaluation import Evaluation
from .from_ioh import is_ioh
from .returned import as_values

__all__ = ["FAR", "Problem", "as_problem", "as_values", "is_ioh"]


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A function to minimize, or maximize, over real vectors or bit strings.

    Parameters
    ----------
    function : callable
        Takes one point, a 1-D array, and returns a number.
    bounds : sequence of (low, high) or scipy.optimize.Bounds, optional
        Hard limits, one pair a coordinate.
    init_range : sequence of (low, high), optional
        Where particles start. By default, the bounds.
    bits : int, optional
        The length of the strings, for a function of 0s and 1s. It has no bounds.
    criterion : float, optional
        A value that is at least this good counts as success.
    vectorized : bool
        The function takes an (n, d) array and returns n values.
    maximize : bool
        Higher values are better.
    name : str
        Its name in a study. By default, the function's.
    x0 : array_like, optional
        Where the first particle starts or, with several rows, the first few.
    reset : callable, optional
        For a function that keeps state: called before each trial, and trials run one at a time.
    noisy : bool
        The function takes ``(x, rng)``, and draws its noise from that NumPy generator.
    optimum : float, optional
        The best value that there is, so that tables can show errors. Built-in and `ioh` problems
        know their own.
    shift : int, optional
        A seed. It moves `center` to a random point in the middle 80% of the initial range. On bit
        strings it flips a random set of bits.
    rotate : int, optional
        A seed. It turns the function about `center`. On bit strings it shuffles the bits.
    center : array_like, optional
        Where the optimum lies before any shift. By default, the middle of the initial range.

    Examples
    --------
    >>> product = Problem(lambda x: x[0] * x[1], bounds=[(-5, 5)] * 2)
    >>> product([2, 3])
    6.0
    >>> round(product.replace(shift=1)([2, 3]), 2)
    -4.53
    >>> product.values(np.array([[2.0, 3.0], [1.0, 4.0]]))
    array([6., 4.])
    >>> product.settings()["bounds"]
    [[-5.0, 5.0], [-5.0, 5.0]]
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
    shift: int | None = None
    rotate: int | None = None
    center: Any = None

    if TYPE_CHECKING:  # set below, and no field
        evaluation: ClassVar[Evaluation]

    def __post_init__(self) -> None:
        """Check the settings, and bring them to one form."""
        if not callable(self.function):
            raise TypeError(f"function must be callable; got {self.function!r}")
        if not (self.reset is None or callable(self.reset)):
            raise TypeError(f"reset must be callable or None; got {self.reset!r}")
        own = vars(self)  # the dataclass is frozen
        own["name"] = str(self.name or getattr(self.function, "__name__", "objective"))
        for name in ("vectorized", "maximize", "noisy"):
            own[name] = checks.flag(name, own[name])
        for name in ("criterion", "optimum"):
            own[name] = None if own[name] is None else checks.number(name, own[name])
        for name in ("shift", "rotate"):
            own[name] = (
                None if own[name] is None else checks.whole(f"{name} (a seed)", own[name], 0)
            )
        if self.optimum is None:
            own["optimum"] = self._own_optimum
        for name in ("bounds", "init_range"):
            own[name] = as_box(name, own[name])
        boxed = self.bounds is not None or self.init_range is not None
        if boxed == (self.bits is not None):
            raise ValueError("give bounds or init_range for real vectors, or else bits for strings")
        if self.bits is not None:
            own["bits"] = checks.whole("bits", self.bits)
        if self.init_range is not None:
            check_inside("init_range", self.init_range.T, self.bounds)
        if np.ndim(self.x0) == 2 and len(self.x0):
            own["x0"] = np.array([self.point("x0", row) for row in self.x0])
        elif self.x0 is not None:
            own["x0"] = self.point("x0", self.x0)
        if self.center is not None:
            own["center"] = self.point("center", self.center)
        own["evaluation"] = Evaluation(self)

    @property
    def start(self) -> np.ndarray:
        """The box in which particles start, as the rows low and high."""
        if self.bits is not None:
            return np.repeat([[0.0], [1.0]], self.bits, axis=1)
        return (self.bounds if self.init_range is None else self.init_range).T

    @property
    def dimensions(self) -> int:
        """The number of coordinates or bits."""
        return self.bits or self.start.shape[1]

    @cached_property
    def sign(self) -> float:
        """-1 if the problem is maximized, or else 1. Engines minimize the cost, `sign * value`."""
        return -1.0 if self.maximize else 1.0

    def __call__(self, x: Any) -> float:
        """Give the value at one point."""
        return float(self.values(self._shaped("the point", x)[None])[0])

    def values(self, points: np.ndarray, keys: Any = None) -> np.ndarray:
        """Evaluate many points.

        Parameters
        ----------
        points : numpy.ndarray
            A row a point. The function cannot alter it.
        keys : numpy.ndarray, optional
            For a noisy problem, a whole number for each point, which seeds its generator. Without
            them each call draws fresh noise.

        Returns
        -------
        numpy.ndarray
            A value for each point.
        """
        return self.evaluation(points, keys, self.evaluation.data, 0)

    def costs(self, values: np.ndarray) -> np.ndarray:
        """Turn values into costs: lower is better, and one that is not finite becomes inf."""
        costs = -values if self.maximize else values
        all_finite = np.count_nonzero(np.isfinite(costs)) == len(costs)
        return costs if all_finite else np.where(np.isfinite(costs), costs, np.inf)

    def cost(self, x: np.ndarray, key: Any = None) -> float:
        """Give the cost of one point, without the checks of a call. `key` is as in `values`."""
        built_in = isinstance(self.function, BuiltIn)  # which is quicker without a second axis
        value = float(self.values(x) if built_in else self.values(x[None], key)[0])
        return self.sign * value if math.isfinite(value) else math.inf

    def point(self, name: str, x: Any) -> np.ndarray:
        """Give `x` as a point that may be evaluated. An error calls it `name`."""
        point = self._shaped(name, x)
        check_inside(name, point[None], self.bounds)
        return point

    def put_x0(self, starts: np.ndarray) -> None:
        """Write `x0`, if there is one, over the first rows of each trial's (n, d) `starts`."""
        if self.x0 is not None:
            rows, n = np.atleast_2d(self.x0), starts.shape[-2]
            if len(rows) > n:
                raise ValueError(f"x0 must have at most {n} rows, one a particle; got {len(rows)}")
            starts[..., : len(rows), :] = rows

    def replace(self, **settings: Any) -> "Problem":
        """Give a copy with some settings changed, as in `p.replace(bounds=p.init_range)`.

        A new `function` or `maximize` does not inherit the old `optimum`.

        Parameters
        ----------
        **settings
            New values, by the names that the constructor takes.

        Returns
        -------
        Problem
        """
        if settings.keys() & {"function", "maximize"}:
            settings.setdefault("optimum", None)
        return dataclasses.replace(self, **settings)

    def settings(self) -> dict[str, Any]:
        """Give the settings as plain data. Those from `noisy` on are there only if they are set.

        Returns
        -------
        dict
        """
        function: Any = getattr(self.function, "__qualname__", type(self.function).__qualname__)
        if isinstance(self.function, BuiltIn):
            function = {"built_in": self.function.maker, **self.function.arguments}
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        fields |= {"function": function, "reset": self.reset is not None}
        fields = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in fields.items()}
        unset = {"noisy": False, "optimum": self._own_optimum}
        unset |= dict.fromkeys(["shift", "rotate", "center"])
        return {k: v for k, v in fields.items() if k not in unset or v != unset[k]}

    @property
    def formula(self) -> Any:
        """The objective in the form that the compiled engine runs, or None if it has none."""
        return self.evaluation.formula

    @property
    def data(self) -> np.ndarray:
        """The numbers that tell this instance from others of its `kind`."""
        return self.evaluation.data[0]

    @cached_property
    def kind(self) -> Hashable:
        """Equal for problems that can share a batch: instances of one function."""
        if self.evaluation.kind is None or self.reset is not None:
            return self
        arrays = (self.bounds, self.init_range, self.x0)
        return (
            self.evaluation.kind,
            (self.bits, self.criterion, self.maximize),
            tuple(None if array is None else array.tobytes() for array in arrays),
        )

    def __repr__(self) -> str:
        """Name the problem, its direction, its domain and its criterion."""
        if self.bits is not None:
            domain = f"{self.bits} bits"
        else:
            box = self.start if self.bounds is None else self.bounds.T
            limits = "unbounded, starts in" if self.bounds is None else "bounded by"
            domain = f"{self.dimensions}-D, {limits} [{box.min():g}, {box.max():g}]"
        for name in ("shift", "rotate"):
            domain += "" if getattr(self, name) is None else f", {name} {getattr(self, name)}"
        goal = "" if self.criterion is None else f", criterion {self.criterion:g}"
        return f"<Problem {self.name!r}: {'max' if self.maximize else 'min'}imize, {domain}{goal}>"

    @property
    def _own_optimum(self) -> float | None:
        """The optimum that the function itself knows of."""
        if isinstance(self.function, BuiltIn) and self.function.maximize == self.maximize:
            return self.function.optimum
        if self.criterion is not None and is_ioh(self.function):
            return from_ioh.optimum_of(self.function, self.maximize)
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


def as_problem(given: Any) -> Problem:
    """Give `given` if it is a Problem, or else the Problem that an `ioh` problem states."""
    if isinstance(given, Problem):
        return given
    if not is_ioh(given):
        raise TypeError(
            f"a problem must be an ss.Problem or an ioh problem; got {given!r}. "
            "Wrap a function as ss.Problem(f, bounds=...)"
        )
    return Problem(given, **from_ioh.settings_of(given))
