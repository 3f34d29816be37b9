"""From a file to its text, and from delimited text to rows of cells."""

import csv
import gzip
import io
import math
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 200_000_000
MAX_NODES = 1_000_000  # that a file may announce without listing them
DELIMITERS = "\t;,|"


class Row(NamedTuple):
    """A line's number and its cells, stripped, without the empty ones at its end."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def error(self, problem: str) -> ValueError:
        return ValueError(f"line {self.line}: {problem}" if self.line else problem)


@contextmanager
def contents(path: Path) -> Iterator[bytes]:
    """Give a file's unpacked bytes, and put its name before any error about them."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"files are limited to {MAX_BYTES:,} bytes, unpacked; it has more")
        yield data
    except UnicodeError as error:
        raise ValueError(f"{path}: {error}; pass encoding=, such as 'cp1252' or 'utf-16'") from None
    except (ValueError, OverflowError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from None


def decode(data: bytes, encoding: str | None) -> str:
    return io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8").read().lstrip("\ufeff")


def split(text: str, delimiter: str | None, comments: str | None) -> Iterator[Row]:
    """Yield a table's rows, without blank lines and comments. Delimiter " " is any white space."""
    if "\0" in text:
        raise ValueError("it has NUL characters; remove them, or pass encoding= if it is UTF-16")
    marks = tuple("#%" if comments is None else comments)
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")  # Unicode spells é in two ways
    if stated := re.match("sep=(.)$", text, re.M):  # a hint that spreadsheets write and read
        delimiter, text = delimiter or stated[1], text[stated.end() :]
    lines = (re.sub(r'(?m)[ \t]#[ \t][^"\n]*$', "", text) if "#" in marks else text).split("\n")
    sample = list(islice((x for x in lines if x.strip() and x.lstrip()[0] not in marks), 1000))
    delimiter = delimiter or _delimiter(sample)
    widths = {len(_row(0, line.replace('"', ""), delimiter).cells) for line in sample} - {1}
    for n, line in enumerate(lines, 1):
        if not (start := line.lstrip()).startswith(marks):
            if (row := _row(n, line, delimiter)).cells:
                yield row
        elif comments is None and start[1:2].isalnum():
            width = len(_row(n, line.replace('"', ""), delimiter).cells)
            if width in widths or not sample:
                advice = f"pass comments={start[0]!r} to skip such lines, or comments='' if not"
                raise Row(n, []).error(f"{start!r} may be a comment or a row; {advice}")


def value(text: str, decimal: str = ".") -> float | str:
    """Give the finite number that a cell holds, or else its text."""
    try:
        number = float(text.replace(decimal, "."))
    except ValueError:
        return text
    return number if math.isfinite(number) and (decimal == "." or "." not in text) else text


def numeric(text: str) -> bool:
    return isinstance(value(text.replace(",", ".")), float)


def is_integer(label: object) -> bool:
    return isinstance(label, str) and bool(re.fullmatch("0|-?[1-9][0-9]*", label))


def decimal_mark(cells: Iterable[str]) -> str:
    """Give "," if some number has a comma that cannot mark thousands, and otherwise "."."""
    commas = (cell for cell in cells if "," in cell and numeric(cell))
    return "." if all(re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell) for cell in commas) else ","


def weight_in(row: Row, text: str, decimal: str, remedy: str = "") -> float:
    if isinstance(number := value(text, decimal), float):
        return number
    if numeric(text):
        remedy = "; write numbers with one decimal mark and no other mark, and pass it as decimal="
    raise row.error(f"a weight must be a finite number, got {text!r}{remedy}")


def _delimiter(lines: list[str]) -> str:
    """Find the mark that is on the most lines, outside quotes, {attributes} and numbers."""
    bare = [re.sub(r'"[^"]*"|\s\{.*|(?<=;) *-?\d+,\d+(?=;|$)', "x", x.strip(" ")) for x in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in DELIMITERS}
    found = [mark for mark in DELIMITERS if counts[mark] == max(counts.values()) > 0]
    if found == [","] and any(re.fullmatch(r"([^\s,]+ +){2}-?\d+,\d+", line) for line in bare):
        found.append(" ")  # the commas may be decimal marks
    if found[:1] == ["\t"]:  # no name holds a tab, but it may pad another delimiter
        return next((m for m in found if all(f"{m}\t" in x for x in bare if "\t" in x)), "\t")
    if len(found) > 1:
        raise ValueError(f"its delimiter may be {' or '.join(map(repr, found))}; pass delimiter=")
    return found[0] if found else " "


def _row(n: int, line: str, delimiter: str) -> Row:
    line, last = line.strip().replace("\t", " ") if delimiter == " " else line, []
    if "{" in line and line.rstrip()[-1] == "}" and (brace := re.search(r".\W\{['}]", line)):
        line, last = line[: brace.start() + 1], [line[brace.start() + 2 :]]  # networkx's attributes
    if '"' in line:
        line = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
        try:
            (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise Row(n, []).error(f"its quotes must close on the line ({error})") from None
    else:
        cells = line.split(None if delimiter == " " else delimiter)
    cells = [cell.strip() for cell in cells + last]
    while cells and not cells[-1]:
        cells.pop()
    return Row(n, cells)
