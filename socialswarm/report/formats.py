"""Tables for people, spreadsheets and LaTeX. Users' text stays text in each."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from ..statistics import latex

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def figure(value: Any) -> str:
    """Give a value as text: a number to three significant digits, or whole if it is larger."""
    if value is None or value is pd.NA:
        return ""
    if not isinstance(value, float | np.floating):
        return str(value)
    value = float(value)
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "-∞"
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e7 else f"{value + 0.0:.3g}"


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Move a meaningful index into the columns, and give the column names one level."""
    counted = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    if not counted:
        table = table.reset_index(
            names=[name or "" for name in table.index.names], allow_duplicates=True
        )
    names = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in table]
    return table.set_axis(names, axis=1).reset_index(drop=True)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Turn a table into text, with each estimate and its interval in one column.

    Parameters
    ----------
    table : pandas.DataFrame
        Any table. Columns `x`, `x_low` and `x_high` become one, and empty columns are left out.

    Returns
    -------
    pandas.DataFrame
        Of strings, with numbers to three significant digits.

    Examples
    --------
    >>> readable(pd.DataFrame({"x": [2.0], "x_low": 1.2345, "x_high": 3.0}))["x"][0]
    '2 [1.23, 3]'
    """
    table = flat(table)
    text = table.astype(object).map(figure)
    for name in table.columns:
        ends = [f"{name}_low", f"{name}_high"]
        if set(ends) <= set(table.columns):
            both = text[name] + " [" + text[ends[0]] + ", " + text[ends[1]] + "]"
            text[name] = both.where(table[ends].notna().all(axis=1), text[name])
            text = text.drop(columns=ends)
    return text.loc[:, (text != "").any()] if len(text) else text


def to_csv(table: pd.DataFrame) -> str:
    """Numbers in full. Text that a spreadsheet would run as a formula gets a leading quote."""

    def guard(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    table = flat(table)
    for k, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(k, table.iloc[:, k].map(guard))
    return table.rename(columns=guard).to_csv(index=False, lineterminator="\n")


def to_latex(table: pd.DataFrame) -> str:
    """Give a tabular for the booktabs package."""
    text = readable(table).map(latex.escape)
    return latex.tabular([latex.escape(name) for name in text.columns], text.to_numpy())
