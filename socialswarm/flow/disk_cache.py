"""Numba's disk cache, made safe for read-only folders, damaged files and parallel processes.

Importing this module loads Numba.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba


class CachedFunction:
    """A function compiled for one set of types. It releases the GIL, and may not allocate.

    Each `variant` has its own cache file, which processes that compile at once cannot mix up.
    """

    def __init__(self, function: Any, variant: str, cached: bool = True, **options: Any) -> None:
        source = Path(function.__code__.co_filename)  # Numba compiles again when that changes
        changed = source.exists() and source.stat().st_mtime
        about = function.__name__, variant, changed, numba.__version__
        self._name = hashlib.sha256(repr(about).encode()).hexdigest()[:24]
        own = FunctionType(function.__code__, function.__globals__)
        own.__qualname__ = f"{function.__name__}_{self._name}"
        options |= {"nogil": True, "no_cfunc_wrapper": True, "_nrt": False, "error_model": "numpy"}
        self._dispatcher: Callable[[], Any] = partial(numba.njit(**options), own)
        self._compiled = self._dispatcher()
        if cached:
            with suppress(RuntimeError):  # neither the install nor the user's cache is writable
                self._compiled.enable_caching()

    def bound_to(self, *arguments: Any) -> Callable[..., Any]:
        """Compile for arguments of these types. Gives a function that does not check them again."""
        types = tuple(map(numba.typeof, arguments))
        try:
            return self._compiled.compile(types)
        except Exception:
            if not self._compiled.stats.cache_path:
                raise
            for file in self._files("*"):  # damaged, or the disk is full
                with suppress(OSError):
                    file.unlink()
            if not self._compiled.signatures:
                self._compiled = self._dispatcher()  # without a cache, until the next process
            return self._compiled.compile(types)

    @property
    def is_ready(self) -> bool:
        """Whether a call would go without compiling."""
        return bool(self._compiled.signatures or self._files("nbc"))

    def _files(self, ending: str) -> list[Path]:
        folder = self._compiled.stats.cache_path
        return list(Path(folder).glob(f"*{self._name}*.{ending}")) if folder else []
