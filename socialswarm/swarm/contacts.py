"""Reading a list of timed contacts as a schedule of graphs."""

import os
import re
from array import array
from collections.abc import Hashable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from .. import checks
from ..topologies.files import check_options, layout
from ..topologies.files.edge_lists import ROW_NUMBERS, check_names
from ..topologies.files.rows import (
    Row,
    contents,
    decimal_mark,
    decode,
    is_integer,
    numeric,
    split,
    value,
)
from ..topologies.labels import ordered
from .adjacency import Adjacency
from .rewiring import Schedule

# Names of a time column, as `layout.plain` leaves them, the likeliest first.
TIMES = ("t", "time", "timestamp", "contacttime", "datetime", "date", "step", "day")
ASK = "pass columns=(time, one end, the other end), by name or by position from 0"
Times = dict[str, tuple[int, int]]  # by its text, each time's index and first line
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_contacts(
    path: str | os.PathLike[str],
    step: float,
    *,
    max_gap: int | None = None,
    repeat: int = 1,
    directed: bool = False,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    exact_labels: bool = False,
) -> Schedule:
    r"""Read who met whom and when, as a graph for each step of a swarm.

    Each row holds a time and two people, as SocioPatterns publishes them. Step 1 starts at the
    earliest contact. Two people are joined in a step if they met during it, and the edge's weight
    is the number of their rows. A run may not go on past the last contact: see `repeat`.

    Parameters
    ----------
    path : str or path
        The file, which may be packed as .gz. Its rows may come in any order.
    step : float
        How long a step lasts, in the file's unit of time, or in seconds if it has dates.
    max_gap : int, optional
        The most steps in a row without any contact. Longer gaps, such as nights, are cut to this
        length, and 0 drops all such steps. By default every gap is kept.
    repeat : int
        How many times to play the contacts, each time straight after the last.
    directed : bool
        If True, the first person of a row informs the second, and not the reverse.
    columns : three of str or int, optional
        The columns of the time and the two people, by name or by position from 0. By default
        they are found by name, or are the first three. Other columns are ignored.
    header, delimiter, comments, decimal, encoding, exact_labels : optional
        As for `read_graph`.

    Returns
    -------
    Schedule
        `ss.Swarm(schedule)` puts a particle on each person.

    References
    ----------
    C. Cattuto et al. (2010). Dynamics of person-to-person interactions from distributed RFID
    sensor networks. PLoS ONE 5(7), e11596.

    Examples
    --------
    Ann meets Bob in step 1, nobody meets in step 2, and Bob meets Cy in step 3.

    >>> path = getfixture("tmp_path") / "contacts.txt"
    >>> _ = path.write_text("20 Ann Bob\n40 Ann Bob\n160 Bob Cy")
    >>> read_contacts(path, step=60)
    Schedule(at 1, 2, 3, 4)
    """
    length, repeat = Decimal(str(checks.positive("step", step))), checks.whole("repeat", repeat)
    max_gap = None if max_gap is None else checks.whole("max_gap", max_gap, 0)
    check_options(directed=directed, header=header, exact_labels=exact_labels)
    check_options(delimiter=delimiter, comments=comments, decimal=decimal, encoding=encoding)
    if columns is not None and not (
        isinstance(columns, tuple | list)
        and all(isinstance(c, str) or (type(c) is int and c >= 0) for c in columns)
        and len(columns) == len(set(columns)) == 3
    ):
        raise ValueError(f"columns must be three different names or positions; got {columns!r}")

    with contents(Path(path)) as data:
        rows = split(decode(data, encoding), delimiter, comments)
        times, names, contacts = _read(rows, header, columns)
        if not exact_labels:
            check_names(names)
        steps = _steps(_times(times, decimal), length, max_gap)[contacts[:, 0]]
    labels: list[Hashable] = [*map(int, names)] if all(map(is_integer, names)) else [*names]
    nodes = ordered(labels)
    place = {label: i for i, label in enumerate(nodes)}
    u, v = np.array([place[label] for label in labels])[contacts[:, 1:]].T
    once, period = _adjacencies(nodes, steps, u, v, bool(directed)), int(steps.max())
    checks.fits(f"a schedule with {repeat=}", 400 * len(once) * repeat)
    schedule = Schedule({t + k * period: once[t] for k in range(repeat) for t in once})
    schedule.end = period * repeat
    return schedule


def _read(
    rows: Iterator[Row], header: bool | None, columns: Sequence[str | int] | None
) -> tuple[Times, list[str], np.ndarray]:
    """Give the distinct times and names, and a row of indices into them for each contact."""
    first = layout.below_titles(list(islice(rows, 1000)))
    if header is None:
        header = any(isinstance(column, str) for column in columns or ()) or _has_header(first)
    top, *first = first if header else [Row(0, []), *first]
    at, i, j = (layout.position(top, c) for c in columns) if columns else _columns(top, first)
    times: Times = {}
    names: dict[str, int] = {}
    contacts, last = array("i"), max(at, i, j)
    for row in chain(first, rows):
        cells = row.cells
        if len(cells) <= last or not (cells[i] and cells[j]):
            raise row.error(f"a contact needs a time and two ends, got {cells}")
        if cells != top.cells or is_integer(cells[at]):  # joined files repeat their header
            contacts.append(times.setdefault(cells[at], (len(times), row.line))[0])
            contacts.append(names.setdefault(cells[i], len(names)))
            contacts.append(names.setdefault(cells[j], len(names)))
    if not contacts:
        raise ValueError("it has no contacts")
    return times, [*names], np.reshape(contacts, (-1, 3))


def _has_header(rows: list[Row]) -> bool:
    """Tell whether the first row has no time, and nobody that other rows have."""
    top = rows[0].cells
    below = {cell for row in rows if row.cells != top for cell in row.cells if cell}
    return not any(numeric(cell) or _time(cell, ".") or cell in below for cell in top)


def _columns(top: Row, rows: list[Row]) -> tuple[int, int, int]:
    """Find the time and the two ends: by name, or else as the first three columns."""
    names = [layout.plain(cell) for cell in top.cells]
    at = next((names.index(name) for name in TIMES if name in names), None)
    if "time" in names and {"day", "date"} & set(names):
        raise top.error(
            "its times may start anew each day; if they do, join day and time in one column, and "
            f"if not, {ASK}"
        )
    if at is not None:
        free = [c for c, name in enumerate(names) if name not in (*TIMES, *ROW_NUMBERS)]
        if ends := layout.named_ends(top) or _paired(names, free, rows):
            return at, *ends
    elif not layout.named_ends(top) and len(names) < 4 and rows:
        # The two ends are drawn from the same people, so their columns share the most values.
        before, ends_share, after = (layout.overlap(rows, c, c + 1) for c in range(3))
        times = [time for row in rows if isinstance(time := value(row.cell(0)), float)]
        if max(before, after) <= ends_share and (ends_share or times == sorted(times)):
            return 0, 1, 2
    first = top if top.cells else rows[0]
    raise first.error(f"cannot tell what the columns {first.cells[:8]} hold; {ASK}")


def _paired(names: list[str], free: list[int], rows: list[Row]) -> tuple[int, int] | None:
    """Find the only pair named like i and j or id1 and id2, or the only two that share values."""
    pairs = [(a, b) for a, b in pairwise(free) if names[a][:-1] == names[b][:-1]]
    pairs = [(a, b) for a, b in pairs if len(names[a]) == 1] or pairs
    if len(free) == 2 and layout.overlap(rows, *free):
        pairs = [(free[0], free[1])]
    return pairs[0] if len(pairs) == 1 else None


def _time(text: str, decimal: str) -> Decimal | datetime | None:
    """Give a cell's number or date. A Decimal keeps 0.3 exactly three steps of 0.1."""
    if isinstance(value(text, decimal), float):
        return Decimal(text.replace(decimal, "."))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _times(texts: Times, decimal: str | None) -> list[Decimal]:
    """Give the times as numbers, and dates as seconds."""
    marked = [text for text in texts if numeric(text) and not text.isdigit()]
    if not decimal and marked and all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", x) for x in marked):
        raise ValueError(
            f"the mark in the time {marked[0]!r} may stand before decimals or thousands; pass it "
            "as decimal= for decimals, or else remove such marks"
        )
    decimal, times, kinds = decimal or decimal_mark(texts), [], set()
    for text, (_, line) in texts.items():
        time = _time(text, decimal)
        kinds.add(isinstance(time, datetime) and ("local", "zoned")[bool(time.tzinfo)])
        if time is None or len(kinds) > 1:
            raise Row(line, []).error(
                "times must all be numbers, or all be dates like 2024-01-31 09:30:00, with a time "
                f"zone on all or none; got {text!r}. If the times are in another column, {ASK}"
            )
        if isinstance(time, datetime):
            since = time.replace(tzinfo=time.tzinfo or UTC) - EPOCH
            time = Decimal(since // timedelta(microseconds=1)) / 10**6
        times.append(time)
    return times


def _steps(times: list[Decimal], length: Decimal, max_gap: int | None) -> np.ndarray:
    """Give the step of each time, from 1."""
    start = min(times)
    if (span := max(times) - start) > length * 10**12:
        raise ValueError(f"step must be at least 1e-12 of the {span} that it spans; got {length}")
    if 0 < span < min(length, Decimal(1)):  # a spreadsheet's dates are in days
        raise ValueError(f"step must be in the unit of its times, which span {span}; got {length}")
    busy, which = np.unique([int((time - start) // length) for time in times], return_inverse=True)
    strides = np.diff(busy, prepend=-1)
    return (strides if max_gap is None else strides.clip(max=max_gap + 1)).cumsum()[which]


def _adjacencies(
    nodes: tuple[Hashable, ...], steps: np.ndarray, u: np.ndarray, v: np.ndarray, directed: bool
) -> dict[int, Adjacency]:
    """Give the graph of each step with contacts, and an empty one for the step after it."""
    nobody = Adjacency(nodes, np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), directed)
    graphs = dict.fromkeys(np.unique([steps, steps + 1]).tolist(), nobody)
    steps, u, v = steps[u != v], u[u != v], v[u != v]
    if not directed:
        steps, u, v = np.tile(steps, 2), np.append(u, v), np.append(v, u)
    order = np.lexsort((u, v, steps))
    steps, u, v = steps[order], u[order], v[order]
    new = np.flatnonzero(np.diff(steps, prepend=0) | np.diff(u, prepend=0) | np.diff(v, prepend=0))
    sources, targets, weights = u[new], v[new], np.diff(new, append=len(u)).astype(float)
    busy, starts = np.unique(steps[new], return_index=True)
    for t, (a, b) in zip(busy.tolist(), pairwise([*starts.tolist(), len(new)]), strict=True):
        graphs[t] = Adjacency(nodes, sources[a:b], targets[a:b], weights[a:b], directed)
    return graphs
