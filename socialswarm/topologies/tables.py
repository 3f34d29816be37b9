"""Delimited text as rows of cells, for the readers of edge lists and adjacency matrices."""

import csv
import math
import re
import unicodedata
from typing import NamedTuple

DELIMITERS = "\t;,|"
SPACES = " "  # as a delimiter: any run of white space


class Row(NamedTuple):
    """A line's number and its cells, stripped, without the empty ones at its end."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def error(self, problem: str) -> ValueError:
        return ValueError(f"line {self.line}: {problem}")


def split(text: str, delimiter: str | None, comments: str | None) -> list[Row]:
    """The rows of a table, without its blank lines and comments."""
    if "\0" in text:
        raise ValueError("it is not text in this encoding; pass encoding=, such as 'utf-16-le'")
    marks = tuple("#%" if comments is None else comments)
    lines, doubtful = {}, {}
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")  # what looks alike is alike
    for number, line in enumerate(text.split("\n"), 1):
        start = line.lstrip()
        if stated := re.fullmatch("sep=(.)", line):  # a hint that spreadsheets write and read
            delimiter = delimiter or stated[1]
        elif start.startswith(marks):
            if comments is None and start[1:2].isalnum():
                doubtful[number] = start
        elif start:
            lines[number] = re.sub(r'\s#\s[^"]*$', "", line) if "#" in marks else line
    delimiter = delimiter or _delimiter(list((lines or doubtful).values())[:1000])
    rows = [row for item in lines.items() if (row := _row(*item, delimiter)).cells]
    widths = {len(row.cells) for row in rows}
    for number, line in doubtful.items():
        row = _row(number, line.replace('"', ""), delimiter)
        if not rows or len(row.cells) in widths - {1}:
            raise row.error(
                f"{line!r} may be a comment or a row; pass comments={line[0]!r} to skip such "
                "lines, or comments='' to read them"
            )
    if not rows:
        raise ValueError("it has no nodes")
    return rows


def below_titles(rows: list[Row]) -> list[Row]:
    """The rows from the first that has several cells, and so could be a header."""
    return rows[next((i for i, row in enumerate(rows) if len(row.cells) > 1), 0) :]


def number(text: str, decimal: str) -> float | None:
    """The finite number that a cell holds, if any."""
    if decimal != "." and "." in text:
        return None
    try:
        value = float(text.replace(decimal, "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def numeric(text: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark."""
    return number(text.replace(",", "."), ".") is not None


def weight_in(row: Row, text: str, decimal: str, remedy: str = "") -> float:
    """A cell's number, or an error that says what to do about it."""
    value = number(text, decimal)
    if value is None:
        if numeric(text):
            remedy = (
                f"; pass decimal={',' if decimal == '.' else '.'!r} if that is its decimal mark"
            )
        raise row.error(f"a weight must be a finite number, got {text!r}{remedy}")
    return value


def _delimiter(lines: list[str]) -> str:
    """The mark that is on the most lines, outside quotes and networkx's {attributes}."""
    bare = [re.sub(r'"[^"]*"|\s\{.*\}\s*$', "x", line).strip(" ") for line in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in DELIMITERS}
    most = max(counts.values())
    found = [mark for mark in DELIMITERS if counts[mark] == most]
    if not most:
        return SPACES
    if found == [","] and any(re.fullmatch(r"[^\s,]+ +[^\s,]+ +-?\d+,\d+", line) for line in bare):
        found.append(SPACES)  # the commas may be decimal marks
    if found[0] == "\t":  # no name holds a tab, but it may pad another delimiter
        padded = [mark for mark in found[1:] if all(f"{mark}\t" in x for x in bare if "\t" in x)]
        return padded[0] if padded else "\t"
    if len(found) > 1:
        raise ValueError(f"its delimiter may be {' or '.join(map(repr, found))}; pass delimiter=")
    return found[0]


def _row(number: int, line: str, delimiter: str) -> Row:
    if delimiter == SPACES:
        line = line.strip().replace("\t", " ")
    # What networkx's write_edgelist adds to an edge is one cell, whatever is in it.
    attributes = re.search(r"(?<=.\W)\{('.*)?\}\s*$", line) if "{" in line else None
    if attributes:
        line = line[: attributes.start() - 1]
    if '"' in line:
        line = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
        try:
            cells = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error as error:
            raise Row(number, []).error(f"its quotes are unbalanced ({error})") from None
    else:
        cells = line.split(None if delimiter == SPACES else delimiter)
    cells = [cell.strip() for cell in cells] + ([attributes[0].strip()] if attributes else [])
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells)
