"""A progress bar that short work never pays for."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from .. import checks

DELAY = 2.0  # seconds


@contextmanager
def progress_bar(total: int, unit: str, shown: bool) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the amount done so far."""
    shown, began, bar = checks.flag("progress", shown), time.monotonic(), None
    with ExitStack() as stack:

        def advance(done: float) -> None:
            nonlocal bar
            if bar is None and shown and time.monotonic() - began > DELAY:
                from tqdm import tqdm

                bar = tqdm(total=total, initial=int(done), unit=f" {unit}", leave=False)
                stack.enter_context(bar)
            if bar is not None:
                bar.update(int(done) - bar.n)

        yield advance
