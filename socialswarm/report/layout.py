"""A table of text, laid out so that no number is cut off on a narrow page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

PAGE = 750  # pixels that a table may need
CHARACTER, PADDING = 8, 14  # pixels, in a wide font
LONGEST = 24  # characters; longer text wraps
_NUMBER = re.compile(r"\*?-?[\d∞][\d.,e+\-∞%]*( \[[^]]*\]| ± \S+)?( [+=−])?")


class Cell(NamedTuple):
    """A cell's text, in pieces that each stay on one line if it is a number."""

    pieces: list[str]
    number: bool

    @classmethod
    def of(cls, text: str) -> "Cell":
        """Split a number from its interval or deviation, where the line may break."""
        if _NUMBER.fullmatch(text):
            return cls(re.split(r" (?=[\[±])", text), True)
        return cls([text], False)

    @property
    def long(self) -> bool:
        """Whether its text may wrap."""
        return len(self.pieces[0]) > LONGEST

    def width(self) -> int:
        """Count the characters that the cell needs side by side."""
        if self.number:
            return max(map(len, self.pieces))
        return LONGEST if self.long else len(self.pieces[0])


def parts(text: pd.DataFrame) -> Iterator[tuple[list[str], list[list[Cell]]]]:
    """Cut a table into as many as fit the page. Each repeats the columns that name the rows."""
    rows = [[Cell.of(cell) for cell in row] for row in text.to_numpy()]
    widths = [
        PADDING + CHARACTER * max([0, *map(len, name.split()), *map(Cell.width, column)])
        for name, *column in zip(text.columns, *rows, strict=True)
    ]
    keys = 2 if len(widths) > 1 and text.iloc[:, 0].duplicated().any() else min(1, len(widths))
    chunks = [list(range(keys))]
    for k in range(keys, len(widths)):
        if len(chunks[-1]) > keys and sum(widths[j] for j in chunks[-1]) + widths[k] > PAGE:
            chunks.append(list(range(keys)))
        chunks[-1].append(k)
    for chunk in chunks:
        yield [text.columns[k] for k in chunk], [[row[k] for k in chunk] for row in rows]
