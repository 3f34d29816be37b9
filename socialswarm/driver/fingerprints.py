"""Fingerprints of a user's code and of the values that it reads, the same in every process.

A fingerprint has a part for each function, variable, attribute and data file, under a name such as
"objective.penalty.LIMIT", so that an error can say which of them changed. The walk stops at
installed libraries, whose functions and classes are known by name.
"""

import hashlib
import importlib.util
import random
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import (
    BuiltinFunctionType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..problems import Problem
from ..problems.built_in import BuiltIn
from .bytecode import digest, in_library, is_users, listing_of

BYTECODE = "bytecode of "  # starts a function's part, which only the same Python can compare
NAMED = 32  # the items of a longer list or dict make one part together
DEPTH = 80
LARGEST_FILE = 2**28  # bytes

_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
_RANDOM_NAMES = {"random", "default_rng", "rvs", "sample", "rand", "randn", "urandom"}
_FROM_DATACLASS = {"__init__", "__repr__", "__eq__", "__hash__", "__setattr__", "__delattr__"}
_when_compiled: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()


class Fingerprint:
    """The parts of some named objects, and the sources of randomness that they can reach.

    With `deep=False` arrays, long lists and libraries' objects are left unread, which is enough to
    find the randomness. `arrays` holds the digests of arrays that other fingerprints have read.
    """

    def __init__(
        self, named: Mapping[str, Any], deep: bool = True, arrays: dict[int, Any] | None = None
    ) -> None:
        self.parts: dict[str, str] = {}
        self.generators: list[Any] = []
        self.may_be_random = False
        self.compiled: list[Any] = []  # the user's Numba functions
        self._deep, self._depth = deep, 0
        self._arrays = {} if arrays is None else arrays
        self._seen: dict[int, tuple[str, Any]] = {}  # holds each object, so that its id stays
        for name, value in named.items():
            self._part("", name, value)

    def generator_states(self) -> str:
        """Give a text that changes whenever one of the generators is drawn from."""
        return repr([_state(generator) for generator in self.generators])

    def _part(self, owner: str | None, key: Any, value: Any) -> str:
        """Record a part of `owner`. Where that has no name, give the text to fold into it."""
        if owner is None:
            return f"{key}={self._text(None, value)}"
        name = f"{owner}.{key}".removeprefix(".")
        text = self._text(name, value)
        shown = isinstance(value, int | float | None) and len(text) < 32
        self.parts[name] = text if shown or text.startswith(BYTECODE) else digest(text)
        return ""

    def _text(self, name: str | None, value: Any) -> str:
        if name and isinstance(value, str | Path):
            self._file(name, Path(), value)
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) is int and value.bit_length() > 64:
            return hex(value)
        if isinstance(value, int | float | complex | str | bytes | None):
            return repr(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return self._array(value)
        if id(value) in self._seen:
            return self._seen[id(value)][0]
        if self._depth > DEPTH:
            return "..."
        self._seen[id(value)] = f"same as {name}", value
        self._depth += 1
        count, text = len(self.parts), self._object(name, value)
        self._depth -= 1
        text = text if name and text.startswith(BYTECODE) else digest(text)
        if len(self.parts) == count:  # nothing of it stands under its first name
            self._seen[id(value)] = text, value
        return text

    def _file(self, owner: str, folder: Path, text: str | Path) -> None:
        """Record a data file's contents, if this text is the name of one."""
        with suppress(OSError, ValueError):
            path = folder / text
            is_data = self._deep and path.is_file() and path.suffix not in (".py", ".ipynb")
            if is_data and path.stat().st_size <= LARGEST_FILE:
                with open(path, "rb") as file:
                    contents = hashlib.file_digest(file, "sha256").hexdigest()
                self.parts[f"{owner}[{path.name}]"] = digest(contents)

    def _array(self, array: np.ndarray) -> str:
        if self._deep and id(array) not in self._arrays:
            content = hashlib.sha256(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
            self._arrays[id(array)] = f"{array.dtype}{array.shape}{content.hexdigest()}", array
        return self._arrays.get(id(array), [""])[0]

    def _object(self, name: str | None, value: Any) -> str:
        if isinstance(value, _GENERATORS):  # its state is no setting
            self.generators.append(value)
            self.may_be_random = True
            return "a generator"
        if type(value) in (list, tuple, dict) or isinstance(value, set | frozenset):
            return self._collection(name, value)
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, FunctionType):
            return self._function(name, value)
        if isinstance(value, type):
            return self._class(name, value)
        if isinstance(value, MethodType | BuiltinFunctionType):
            function = getattr(value, "__func__", value.__name__)
            return self._parts(name, {"self": value.__self__, value.__name__: function})
        if isinstance(value, BuiltIn):
            return self._text(None, (value.maker, value.arguments))
        if isinstance(value, Problem):
            return self._text(None, value.settings()) + self._part(name, "function", value.function)
        if isinstance(value, partial):
            given = {"function": value.func, "args": value.args}
            return repr(sorted(value.keywords)) + self._parts(name, given | value.keywords)
        inside = "func" if isinstance(value, cached_property) else "__wrapped__"
        wrapped = _attribute(value, "fget" if isinstance(value, property) else inside)
        if callable(wrapped) and not is_users(type(value)):  # a decorator, such as numba.njit
            self.compiled += [value] * (_attribute(value, "py_func") is wrapped)
            return self._text(name, wrapped)
        return self._instance(name, value)

    def _parts(self, name: str | None, values: Mapping[Any, Any]) -> str:
        return "".join([self._part(name, key, value) for key, value in values.items()])

    def _collection(self, name: str | None, items: Any) -> str:
        if len(items) > NAMED:
            if not self._deep:
                return ""
            name = None
        if isinstance(items, set | frozenset):
            return repr(sorted(self._text(None, item) for item in items))
        if isinstance(items, dict):
            if name and all(isinstance(key, str | int) for key in items):
                keys = sorted(items, key=repr)
                return repr(keys) + self._parts(name, {key: items[key] for key in keys})
            return repr(sorted(self._text(None, k) + self._text(None, v) for k, v in items.items()))
        return repr(
            [
                self._part(name, k, item)
                if callable(item)
                else self._text(name and f"{name}.{k}", item)
                for k, item in enumerate(items)
            ]
        )

    def _function(self, name: str | None, function: FunctionType) -> str:
        code, read = function.__code__, {}
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                read[variable] = cell.cell_contents
        if not is_users(function.__globals__):  # it may be a decorator's wrapper around the user's
            wrapped = {k: v for k, v in read.items() if isinstance(v, FunctionType | float | int)}
            return function.__qualname__ + self._parts(name, wrapped)
        listing = listing_of(code)
        self.may_be_random |= not _RANDOM_NAMES.isdisjoint(listing.names)
        read |= {k: function.__globals__[k] for k in listing.globals if k in function.__globals__}
        for imported in listing.imports:
            with suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(imported.partition(".")[0])
                if spec and spec.has_location and not in_library(str(spec.origin)):
                    read[imported] = importlib.import_module(imported)
        for text in listing.texts if name else ():
            for folder in (Path(code.co_filename).parent, Path()):
                self._file(str(name), folder, text)
        arguments = reversed(code.co_varnames[: code.co_argcount])
        read |= dict(zip(arguments, reversed(function.__defaults__ or ()), strict=False))
        read |= (function.__kwdefaults__ or {}) | vars(function)
        modules = {value.__name__ for value in read.values() if isinstance(value, ModuleType)}
        if "random" in modules:
            self._text(None, random.random)  # which is a method of the module's generator
        if "numpy.random" in modules or ("numpy" in modules and "random" in listing.names):
            self._text(None, np.random.get_bit_generator())  # type: ignore[attr-defined]
        read |= _in_modules(read, listing.names, frozenset())
        return f"{BYTECODE}{sys.implementation.cache_tag} {listing.digest}" + self._parts(
            name, read
        )

    def _class(self, name: str | None, kind: type) -> str:
        if not is_users(kind):
            return kind.__qualname__
        made = _FROM_DATACLASS if "__dataclass_fields__" in vars(kind) else ()
        members = {
            key: value
            for key, value in sorted(vars(kind).items())
            if not (key.startswith(("__", "_abc_")) or isinstance(value, MemberDescriptorType))
            or (isinstance(value, FunctionType) and key not in made and "annotate" not in key)
        }
        bases = {base.__name__: base for base in kind.__bases__}
        return repr([*bases, *members]) + self._parts(name, bases | members)

    def _instance(self, name: str | None, value: Any) -> str:
        """Read an object as pickle would, but without what it has only cached."""
        kind = type(value)
        if not (self._deep or callable(value) or is_users(kind)):
            return ""
        if kind.__module__.startswith("pandas") and hasattr(kind, "axes"):  # its layout varies
            return self._text(None, ([axis.tolist() for axis in value.axes], value.to_numpy()))
        text = self._part(name, kind.__name__, kind) if is_users(kind) else kind.__name__
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:  # an open file, a lock, an object of a C library
            return text + repr(_attribute(value, "meta_data"))  # which names an ioh problem
        if isinstance(reduced, str):
            return reduced
        _, arguments, state, items, pairs = [*reduced, None, None, None][:5]
        if type(state) is tuple and len(state) == 2 and hasattr(kind, "__slots__"):
            state = {
                k: v for part in state if isinstance(part, dict) for k, v in part.items()
            } or state
        if isinstance(state, dict):
            kept = {
                key: state[key]
                for key in sorted(state, key=str)
                if not isinstance(getattr(kind, str(key), None), cached_property)
            }
            text, state = text + self._parts(name, kept), None
        return text + self._text(name, (arguments, state, list(items or ()), dict(pairs or ())))


def check_compiled(problem: Problem) -> None:
    """Refuse an objective with a Numba function that still uses a value since changed."""
    if isinstance(problem.function, BuiltIn):
        return
    for function in Fingerprint({"objective": problem.function}, deep=False).compiled:
        now = Fingerprint({function.__name__: function}).parts
        if not function.signatures:  # it will read the values when it is first called
            _when_compiled[function] = now
        then = _when_compiled.setdefault(function, now)
        if changed := [name for name in now if then.get(name) != now[name]]:
            raise ValueError(
                f"{changed[0]} has changed since Numba compiled {function.__name__}, which still "
                "uses the old one. Run the definitions of that function and of its Problem again"
            )


def comparable(a: str, b: str) -> bool:
    """Tell whether two parts can be compared: another Python has other bytecode for a function."""
    return not (a.startswith(BYTECODE) and b.startswith(BYTECODE)) or a.split()[2] == b.split()[2]


def _in_modules(
    values: Mapping[str, Any], names: list[str], above: frozenset[Any]
) -> dict[str, Any]:
    """Find what `names` mean in the user's modules among `values`, and in the modules in those."""
    found: dict[str, Any] = {}
    for key, module in values.items():
        if isinstance(module, ModuleType) and module not in above and is_users(vars(module)):
            read = {f"{key}.{name}": vars(module)[name] for name in names if name in vars(module)}
            found |= read | _in_modules(read, names, above | {module})
    return found


def _attribute(value: Any, name: str) -> Any:
    """Get an attribute that the object really has, without asking its `__getattr__`."""
    with suppress(Exception):
        return object.__getattribute__(value, name)


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return None if isinstance(generator, random.SystemRandom) else generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return getattr(generator, "bit_generator", generator).state
