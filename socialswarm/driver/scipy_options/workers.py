"""Other processes that share the evaluations of one step."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ... import checks
from ...problems import Problem
from ..fingerprints import Fingerprint

_received: list[Problem] = []  # in a worker


@contextmanager
def mapper_of(workers: Any, problem: Problem) -> Iterator[Callable[..., Any] | None]:
    """Give a function like `map` that evaluates points on `workers`, or None for this process."""
    if not callable(workers) and workers != -1:
        workers = checks.whole("workers, unless -1 or a function like map,", workers)
    if workers == 1:
        yield None
        return
    code = Fingerprint({"fun": problem.function})
    if problem.reset or problem.noisy or code.generators:
        raise ValueError(
            f"{problem.name!r} holds a random generator or other state, which each worker would "
            "copy and repeat. Use workers=1, or make a new generator inside the function"
        )
    if callable(workers):
        yield workers
        return

    import cloudpickle
    import loky

    try:
        sent = cloudpickle.dumps(problem)
    except Exception as error:
        raise ValueError(
            f"{problem.name!r} cannot be sent to a worker process ({error}). Open files, locks "
            "and connections inside the function, or use workers=1"
        ) from error
    count = loky.cpu_count() if workers == -1 else workers
    pool = loky.ProcessPoolExecutor(count, initializer=_receive, initargs=(sent,))
    try:
        there = pool.submit(_fingerprint).result()
        for name in (name for name, part in code.parts.items() if there.get(name) != part):
            raise ValueError(
                f"{problem.name!r} is not the same in a worker process, which imports your "
                f"modules anew and sees another {name}. Pass that in args, or use workers=1"
            )
        yield lambda _, points: pool.map(_value, points, chunksize=1 + len(points) // (4 * count))
    finally:
        pool.shutdown(kill_workers=True)


def _receive(sent: bytes) -> None:
    _received.append(pickle.loads(sent))


def _fingerprint() -> dict[str, str]:
    return Fingerprint({"fun": _received[0].function}).parts


def _value(point: Any) -> float:
    return _received[0](point)
