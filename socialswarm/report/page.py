"""A page that is put together block by block."""

from __future__ import annotations

import base64
import io
import os
import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .. import checks
from ..statistics import PaperTable
from . import layout
from .claims import Claim
from .formats import readable, to_csv, to_latex

MOST_ROWS = 200  # on the page; exports have them all


class Report:
    """A page of headings, text, tables and figures, in the order added.

    `Results.report` makes one for a study, which you can add to. All text is shown as typed.

    Parameters
    ----------
    title : str
        The page's title.

    Attributes
    ----------
    tables, figures : dict
        The DataFrames and matplotlib figures that `export` writes, by file name.

    Examples
    --------
    >>> import socialswarm as ss, tempfile
    >>> ring = ss.topologies.ring(9)
    >>> results = ss.Study({"ring": ring}, [ss.problems.sphere(2)], 6, 50, seed=1).run()
    >>> report = Report("Rings")
    >>> report.lead("The main finding goes here.")
    >>> report.heading("Evidence")
    >>> report.text("Six trials of 50 iterations.")
    >>> report.figure("network", ss.plots.network(ring, Figure().subplots()))
    >>> report.table("summary", results.summary())
    >>> report.paper_table("means", results.paper_table())
    >>> report.claims("claims", [Claim("A gain", "about 2", 1.8, 1.2, 2.4, above=0)])
    >>> report.details("Settings", str(results.settings))
    >>> "Six trials" in report.html()
    True
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report.export(folder, figures="svg")
    ...     report.save(f"{folder}/rings.html").name
    'rings.html'
    """

    def __init__(self, title: str) -> None:
        self.title = title
        self.tables: dict[str, pd.DataFrame] = {}
        self.figures: dict[str, Figure] = {}
        self._latex: dict[str, str] = {}  # of the tables that bring their own
        self._blocks: list[tuple[str, str, Any]] = []

    readable = staticmethod(readable)

    def heading(self, text: str) -> None:
        """Start a section.

        Parameters
        ----------
        text : str
            Its heading.
        """
        self._blocks.append(("heading", "", text))

    def text(self, text: str) -> None:
        """Add a paragraph.

        Parameters
        ----------
        text : str
            Plain text, not HTML.
        """
        self._blocks.append(("text", "", text))

    def lead(self, *paragraphs: str) -> None:
        """Add paragraphs in a shaded box, for the main finding.

        Parameters
        ----------
        *paragraphs : str
            Plain text, not HTML.
        """
        self._blocks.append(("lead", "", paragraphs))

    def details(self, summary: str, text: str) -> None:
        """Add preformatted text, folded away under a summary.

        Parameters
        ----------
        summary : str
            The line that the reader clicks.
        text : str
            What then appears.
        """
        self._blocks.append(("details", summary, text))

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str = "",
        *,
        columns: Mapping[str, str] | None = None,
        marked: Iterable[bool] | None = None,
    ) -> None:
        """Add a table. Columns `x`, `x_low` and `x_high` show as one estimate with its interval.

        Parameters
        ----------
        name : str
            The name of its exported files.
        table : pandas.DataFrame
            The page shows its first 200 rows, and exports have them all.
        caption : str
            Shown above it.
        columns : dict, optional
            What columns mean, by name. Shown below it.
        marked : list of bool, optional
            For each row, whether to shade it.
        """
        shaded = [False] * len(table) if marked is None else list(marked)
        if len(shaded) != len(table):
            raise ValueError(
                f"marked needs a value for each of {len(table)} rows; got {len(shaded)}"
            )
        self.tables[_file_name(name, self.tables)] = table
        self._show(table, caption, columns or {}, shaded)

    def paper_table(self, name: str, paper: PaperTable) -> None:
        """Add a paper's table of means. It exports as numbers and as a LaTeX table.

        Parameters
        ----------
        name : str
            The name of its exported files.
        paper : PaperTable
            From `Results.paper_table`.
        """
        self._add_text_table(
            name, paper.frame.rename_axis("problem"), paper.caption, paper.numbers, paper.to_latex()
        )

    def claims(self, name: str, claims: Iterable[Claim], caption: str = "") -> None:
        """Add a table of claims with their verdicts. Its CSV file has their numbers in full.

        Parameters
        ----------
        name : str
            The name of its exported files.
        claims : list of Claim
            One for each row.
        caption : str
            Shown with it.
        """
        claims = list(claims)
        text = pd.DataFrame([claim.row() for claim in claims])
        numbers = pd.DataFrame([claim.numbers() for claim in claims])
        self._add_text_table(name, text, caption, numbers, to_latex(text))

    def figure(self, name: str, drawing: Any, caption: str = "") -> None:
        """Add a figure, and close its window.

        Parameters
        ----------
        name : str
            The name of its exported file.
        drawing : matplotlib figure or axes
            Given axes, their whole figure is added.
        caption : str
            Shown with it.
        """
        import matplotlib.pyplot as plt

        figure, png = drawing.figure, io.BytesIO()
        figure.savefig(png, format="png", dpi=144)
        plt.close(figure)
        self.figures[_file_name(name, self.figures)] = figure
        encoded = base64.b64encode(png.getvalue()).decode()
        width = round(96 * figure.get_figwidth())
        self._blocks.append(("figure", caption, {"png": encoded, "width": width}))

    def html(self) -> str:
        """Return the page's HTML. It needs no other file and no network.

        Returns
        -------
        str
        """
        import jinja2

        source = files(__package__).joinpath("page.html").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True)
        return template.render(title=self.title, blocks=self._blocks)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the page to a file.

        Parameters
        ----------
        path : str or path
            Its name must end in .html. Missing folders are made.

        Returns
        -------
        pathlib.Path
            The file that was written.
        """
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"a report's file must end in .html; got {str(path)!r}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.html(), "utf-8")
        return path

    def export(self, folder: str | os.PathLike[str], figures: str = "pdf") -> None:
        """Write each table as CSV and LaTeX, and each figure as a file of its own.

        Parameters
        ----------
        folder : str or path
            Where to write them.
        figures : {"pdf", "svg", "png"}
            The figures' format.
        """
        checks.choice("figures", figures, ("pdf", "svg", "png"))
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            (folder / f"{name}.csv").write_text(to_csv(table), "utf-8-sig")
            (folder / f"{name}.tex").write_text(self._latex.get(name) or to_latex(table), "utf-8")
        for name, figure in self.figures.items():
            figure.savefig(folder / f"{name}.{figures}", dpi=144)

    def _add_text_table(
        self, name: str, text: pd.DataFrame, caption: str, numbers: pd.DataFrame, latex: str
    ) -> None:
        """Show a table that is already text, and keep the numbers behind it for export."""
        name = _file_name(name, self.tables)
        self.tables[name], self._latex[name] = numbers, latex
        self._show(text, caption, {}, [False] * len(text))

    def _show(
        self, table: pd.DataFrame, caption: str, columns: Mapping[str, str], marked: list[bool]
    ) -> None:
        if len(table) > MOST_ROWS:
            caption += f" The first {MOST_ROWS} of {len(table):,} rows."
        text = readable(table.head(MOST_ROWS))
        spaced = {name: name.replace("_", " ") for name in text if name in columns}
        content = {
            "parts": list(layout.parts(text.rename(columns=spaced))),
            "marked": marked,
            "meanings": {shown: columns[name] for name, shown in spaced.items()},
        }
        self._blocks.append(("table", caption, content))


def panels(count: int, columns: int, size: tuple[float, float]) -> list[Any]:
    """Make axes in a grid, each of this size, on a figure that opens no window."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def _file_name(name: str, taken: Iterable[str]) -> str:
    """Give a name that stays in its folder, and differs from the others in more than case."""
    base = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "item"
    names, number, unique = set(taken), 1, base
    while unique in names:
        number += 1
        unique = f"{base}-{number}"
    return unique
