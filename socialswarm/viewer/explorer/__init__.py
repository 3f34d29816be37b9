"""The explorer: a trace as one interactive page, which needs no server and no internet."""

import html
import os
from pathlib import Path

from ...flow import Trace
from .contents import Contents

MOST_BYTES = 10**7


class Explorer:
    """The page that `explore` makes. End a notebook cell with it, or save it.

    Attributes
    ----------
    html : str
        The whole page, with its scripts and data.
    notes : list of str
        What was left out to keep the page small. The page says so too.

    Examples
    --------
    >>> import socialswarm as ss
    >>> run = ss.run(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), 9, seed=1, trace=True)
    >>> ss.viewer.explore(run.trace).notes
    []
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ss.viewer.explore(run.trace).save(f"{folder}/flow.html").name
    'flow.html'
    """

    def __init__(self, contents: Contents, title: str) -> None:
        from .layout import page  # Bokeh is slow to import

        self.html, self.notes = page(contents, title), contents.notes
        self._summary = contents.summary

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the page to a file.

        Parameters
        ----------
        path : str or path
            Its name must end in .html.

        Returns
        -------
        pathlib.Path
            The file that was written.
        """
        path = Path(path)
        if path.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"path must end in .html; got {str(path)!r}")
        path.write_text(self.html, encoding="utf-8")
        return path

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 1120px; border: 0"
        return f'<iframe style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Explorer: {self._summary}>"


def explore(
    trace: Trace, discovery: int | None = None, *, title: str = "Who learned what from whom"
) -> Explorer:
    """Make an interactive page of a trace, for a notebook or an HTML file.

    On it you move through the steps, watch a discovery spread over the network, read what a
    particle heard, and see what the final best was built on.

    Parameters
    ----------
    trace : Trace
        From ``ss.run(..., trace=True).trace`` or ``model.trace``.
    discovery : int, optional
        The id of the discovery to follow at first. By default, the oldest ancestor of the final
        best that was once the swarm's best.
    title : str
        The page's heading.

    Returns
    -------
    Explorer
        It shows in a notebook, and ``.save("flow.html")`` writes it.

    Examples
    --------
    >>> import socialswarm as ss
    >>> run = ss.run(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), 9, seed=1, trace=True)
    >>> ss.viewer.explore(run.trace)  # doctest: +ELLIPSIS
    <Explorer: 5 particles made ... discoveries in 9 steps>
    """
    if not isinstance(trace, Trace):
        raise TypeError(
            f"trace must be ss.run(..., trace=True).trace or model.trace; got {trace!r}"
        )
    explorer = Explorer(Contents(trace, discovery), str(title))
    if len(explorer.html.encode()) > MOST_BYTES:  # its tables compress less well than most
        explorer = Explorer(Contents(trace, discovery, thin=True), str(title))
    return explorer
