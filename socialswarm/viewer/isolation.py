"""Lets the viewer call users' code without changing anything that their own run depends on."""

import dis
import io
import os
import pickle
import random
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import numpy as np

T = TypeVar("T")

CACHED = type(lru_cache(len))
LIBRARIES = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    f"{Path(__file__).parents[1]}{os.sep}",
)


def private(thing: T) -> T:
    """Make a deep copy that also has its own copies of the user's functions, classes and variables.

    So a counter or a generator is copied wherever it is held: by an object, a closure, a class or
    a module. Whatever pickling raises is passed on.
    """
    file, registered = io.BytesIO(), cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as undo:
        for module in _users_modules():
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        _Copier(file).dump(thing)
    return pickle.loads(file.getvalue())


class Generators:
    """Python's and NumPy's global generators, continued apart from where they stand now."""

    def __init__(self) -> None:
        self._states = _states()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Stand in for the global generators, and put those back afterwards."""
        outside = _states()
        _restore(*self._states)
        try:
            yield
        finally:
            self._states = _states()
            _restore(*outside)


class _Copier(cloudpickle.Pickler):
    """Closes the ways in which cloudpickle's copy would still lead to the original."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.users = cloudpickle.list_registry_pickle_by_value() | {"__main__"}

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CACHED) and obj.__module__ in self.users:
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        if isinstance(obj, CodeType):
            for step in dis.get_instructions(obj):
                if step.opname == "IMPORT_NAME" and step.argval in self.users:
                    raise pickle.PicklingError(
                        f"{obj.co_name} imports {step.argval}; import it at the top of the file"
                    )
        reduced = super().reducer_override(obj)
        if isinstance(obj, type) and reduced is not NotImplemented and len(reduced[1]) > 5:
            # The last argument but one is an id, by which loading would find the original class
            # and overwrite its attributes. With no id it makes a new class.
            make, (*arguments, _, extra), *rest = reduced
            return make, (*arguments, None, extra), *rest
        return reduced


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _users_modules() -> Iterator[ModuleType]:
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and module.__name__ == name:
            path = vars(module).get("__file__") or ""
            if path.endswith(".py") and not path.startswith(LIBRARIES):
                yield module


def _states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002


def _restore(python: Any, numpy: Any) -> None:
    random.setstate(python)
    np.random.set_state(numpy)  # noqa: NPY002
