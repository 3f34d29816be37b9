"""The order of a graph's nodes, which is the order of its particles."""

import re
from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any

_DIGITS = re.compile(r"([0-9]+)")
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def text(label: Hashable) -> str:
    """Give a label's text. NumPy scalars inside tuples read like the plain numbers they equal."""
    return str(_plain(label))


def _plain(label: Any) -> Any:
    if type(label) is tuple:
        return tuple(map(_plain, label))
    return label.item() if type(label).__module__ == "numpy" else label


def _varies(label: Any) -> bool:
    """Whether the text holds a memory address, or a set, whose order depends on the process."""
    if isinstance(label, tuple):
        return any(map(_varies, label))
    if isinstance(label, frozenset):
        return len(label) > 1
    return not isinstance(label, str | int) and bool(ADDRESS.search(str(label)))


def _natural(label: Hashable) -> tuple[list[Any], str]:
    whole = text(label)
    parts: list[Any] = _DIGITS.split(whole)
    parts[1::2] = map(int, parts[1::2])
    return parts, whole


def ordered(graph: Iterable[Hashable]) -> tuple[Hashable, ...]:
    """Put a graph's nodes in the natural order of their text.

    >>> ordered(["b10", 10, "b9", 9])
    (9, 10, 'b9', 'b10')
    """
    labels: list[Any] = list(graph)
    if all(type(label) is int and label >= 0 for label in labels):
        return tuple(sorted(labels))
    for label in filter(_varies, labels):
        raise ValueError(
            f"the text of node label {label!r} varies between processes, so it cannot order the "
            "particles; relabel the nodes with numbers, strings or tuples of them"
        )
    labels.sort(key=_natural)
    for a, b in pairwise(labels):
        if text(a) == text(b):
            raise ValueError(f"node labels {a!r} and {b!r} have the same text; rename one")
    return tuple(labels)


def encode(label: Hashable) -> Any:
    """Give a label as JSON data. All but numbers, text and tuples of those become their text."""
    label = _plain(label)
    return _as_lists(label) if _is_simple(label) else text(label)


def decode(data: Any) -> Hashable:
    """Give the label that `encode` gave `data` for."""
    return tuple(map(decode, data)) if isinstance(data, list) else data


def _is_simple(label: Any) -> bool:
    if type(label) is tuple:
        return all(map(_is_simple, label))
    return type(label) in (int, str, float, bool, type(None))


def _as_lists(label: Any) -> Any:
    return list(map(_as_lists, label)) if type(label) is tuple else label
