"""Reading Python code: whose it is, and what its instructions are whatever their layout.

Bytecode is read and not source, since a notebook's cell or a file edited after its import has no
source that is sure to be what runs.
"""

import dis
import hashlib
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

_LIBRARIES = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
# These depend on the layout of the lines, or on whether the code is in a script or in a notebook.
_PADDING = {"NOP", "NOT_TAKEN", "PUSH_NULL", "EXTENDED_ARG"}


class Listing(NamedTuple):
    """A function's instructions as a digest, and what they mention."""

    digest: str
    globals: list[str]
    imports: list[str]
    names: list[str]  # of globals, imports and attributes
    texts: list[str]  # the strings written in it


@cache
def listing_of(code: CodeType) -> Listing:
    """Read a function's instructions, with those of the functions inside it."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _PADDING]
    offsets = [step.offset for step in steps]
    lines: list[Any] = [code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
    loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    imports = {step.argval for step in steps if step.opname == "IMPORT_NAME"}
    names = set(code.co_names)
    texts = {text for text in code.co_consts if isinstance(text, str)}
    for step in steps:
        value = step.argval
        if isinstance(value, CodeType):
            inner = listing_of(value)
            value = inner.digest
            loaded.update(inner.globals)
            imports.update(inner.imports)
            names.update(inner.names)
            texts.update(inner.texts)
        elif isinstance(value, frozenset):
            value = sorted(map(repr, value))
        elif step.opcode in dis.hasjrel:
            value = int(np.searchsorted(offsets, value))
        elif step.opname == "KW_NAMES":  # Python 3.11 does not look these up
            value = code.co_consts[step.arg or 0]
        lines.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), value))
    return Listing(digest(repr(lines)), *map(sorted, (loaded, imports, names, texts)))


def is_users(thing: type | Mapping[str, Any]) -> bool:
    """Tell whether a class, or the module with these globals, is not part of a library."""
    about = _globals(thing.__module__) if isinstance(thing, type) else thing
    package = str(about.get("__name__")).partition(".")[0]
    if package == "__main__":
        return True
    for module in (about, _globals(package)):
        if file := module.get("__file__") or next(iter(module.get("__path__", ())), None):
            return not in_library(file)
    return package not in sys.stdlib_module_names


def _globals(module: str) -> Mapping[str, Any]:
    return getattr(sys.modules.get(module), "__dict__", {})


@cache
def in_library(file: str) -> bool:
    """Tell whether a file is installed, or is part of Python or of this package."""
    path = Path(file)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed or any(map(path.is_relative_to, _LIBRARIES))


def digest(text: str) -> str:
    """Give a short hash of a text."""
    return "#" + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
