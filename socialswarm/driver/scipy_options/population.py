"""The size of the swarm, its seed and its starting points."""

from numbers import Real
from typing import Any

import numpy as np

from ... import checks, draws
from ...problems import Problem

DESIGNS = {"random": "", "latinhypercube": "LatinHypercube", "sobol": "Sobol", "halton": "Halton"}


def seed_of(seed: Any, rng: Any) -> int:
    """Give the seed as a whole number. Given a generator, draw one from it."""
    if seed is not None and rng is not None:
        raise TypeError(f"give seed or rng, not both; got {seed!r} and {rng!r}")
    given = rng if seed is None else seed
    if given is None or isinstance(given, Real | str):
        return draws.seed_or_new(given)  # type: ignore[arg-type]
    if isinstance(given, np.random.RandomState):
        return int(given.randint(2**draws.SEED_BITS, dtype=np.int64))
    return int(np.random.default_rng(given).integers(2**draws.SEED_BITS))


def size_of(problem: Problem, popsize: Any, init: Any) -> int | None:
    """Give the number of particles that `init` or `popsize` asks for, if either does."""
    if not isinstance(init, str):
        if np.ndim(init) != 2 or np.shape(init)[1] != problem.dimensions or len(init) < 2:
            raise ValueError(
                f"init must name a design, or have shape (particles, {problem.dimensions}) with at "
                f"least 2 particles; got shape {np.shape(init)}"
            )
        return len(init)
    checks.choice("init", init, DESIGNS)
    if popsize is None:
        return None
    free = np.count_nonzero(problem.start[0] < problem.start[1])
    size = max(5, checks.whole("popsize", popsize) * max(1, int(free)))
    return 1 << (size - 1).bit_length() if init == "sobol" else size


def with_starts(problem: Problem, init: Any, size: int, seed: int) -> Problem:
    """Give the problem with the starts that `init` asks for. Its own `x0` stays first."""
    if not isinstance(init, str):
        starts = np.array(init, float)
        if problem.bounds is not None:
            starts = starts.clip(*problem.bounds.T)
        starts = np.array([problem.point("init", row) for row in starts])
    elif DESIGNS[init]:
        from scipy.stats import qmc

        design, (low, high) = getattr(qmc, DESIGNS[init]), problem.start
        count = 1 << (size - 1).bit_length() if init == "sobol" else size
        shares = design(problem.dimensions, rng=seed).random(count)[:size]
        starts = np.rint(shares) if problem.bits else np.minimum(low + shares * (high - low), high)
    else:
        return problem
    problem.put_x0(starts)
    return problem.replace(x0=starts)
