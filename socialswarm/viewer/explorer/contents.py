"""What the explorer's page holds of a trace: tables of small arrays, thinned if it is large."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ... import checks
from ...flow import Trace
from ..drawing.network import MOST_EDGES
from ..drawing.placement import places
from ..drawing.style import counted

Table = dict[str, np.ndarray]

# The most rows of each kind. Together they keep the page under 10 MB.
MOST_VOICES = 1_050_000
MOST_DISCOVERIES = 210_000
MOST_GRAPH_ROWS = 850_000  # nodes and edges, over all steps
THINNED_VOICES = 300_000
THINNED_LIST = 2_000  # records, and ancestors
CASCADE_WORK = 200_000_000  # voices to search, over all the cascades of a thinned page


class Contents:
    """A trace's tables for the page. Particles are indices into `names`.

    A whole page has every discovery and voice, and works out a cascade when one is picked. A
    thinned page has the voices of some steps, and ready-made cascades of some discoveries.
    """

    def __init__(self, trace: Trace, discovery: int | None) -> None:
        self.trace, self.names = trace, [str(node) for node in trace.nodes]
        self._index = {node: i for i, node in enumerate(trace.nodes)}
        self.notes: list[str] = []
        found, ancestry = trace.discoveries, trace.ancestry()
        self.summary = (
            f"{counted(len(self.names), 'particle')} made "
            f"{counted(len(found), 'discovery', 'discoveries')} "
            f"in {counted(trace.iterations, 'step')}"
        )
        records = np.asarray(trace.records)
        line = ancestry["id"].to_numpy()
        if discovery is None:
            discovery = np.intersect1d(line, records)[0]
        self.first = checks.whole("discovery", discovery, 0, len(found) - 1)
        self.influence = self._influence(ancestry)
        self.edges = self._edges()
        self.places = places(trace.graph())

        steps = range(1, trace.iterations + 1)
        size = len(steps) * max((len(trace.voices(t, t)) for t in _some(steps, 5)), default=0)
        self.whole = size <= MOST_VOICES and len(found) <= MOST_DISCOVERIES
        if self.whole:
            voices, cascades = [trace.voices()], {}
            self.offered = np.union1d(records, self.first)
        else:
            self.offered = np.union1d(_some(records, min(100, CASCADE_WORK // size)), self.first)
            cascades = {int(k): trace.cascade(k) for k in self.offered}
            kept = _some(steps, min(500, THINNED_VOICES * len(steps) // size))
            voices = [trace.voices(t, t) for t in kept]
            self.notes.append(
                f"This trace is large, so the page is thinned. It has what was heard in "
                f"{len(kept):,} of the {len(steps):,} steps, and can follow {len(cascades)} of the "
                "discoveries. To follow any other, pass its id to explore()."
            )
            records = np.union1d(
                _some(records, THINNED_LIST), np.intersect1d(records, self.offered)
            )
        if len(line) > THINNED_LIST:
            if branches := ancestry["weight"].min() < 1:
                ancestry = ancestry.nlargest(THINNED_LIST, "weight", keep="last").sort_index()
            else:
                ancestry = ancestry.iloc[_some(range(len(line)), THINNED_LIST)]
            self.notes.append(
                f"Of the {len(line):,} discoveries in the final best's ancestry, the page lists "
                f"{THINNED_LIST:,}, {'those of most weight' if branches else 'evenly spaced'}."
            )
        self.records = _small(id=records)
        self.ancestry = _small(id=ancestry["id"]) | {"weight": ancestry["weight"].to_numpy()}
        self.voices = self._voices(pd.concat(voices))
        self.cascades = self._cascades(cascades)
        if not self.whole:
            named = [self.offered, records, ancestry["id"], self.voices["discovery"]]
            found = found[found["id"].isin(np.concatenate([*named, self.cascades["discovery"]]))]
        self.discoveries = _small(
            id=found["id"],
            step=found["iteration"],
            particle=self._indices(found["particle"]),
            parent=found["parent"],
        ) | {"value": found["value"].to_numpy()}

    def _indices(self, labels: Iterable) -> np.ndarray:
        codes, distinct = pd.factorize(pd.Series(labels))
        return np.array([*(self._index[label] for label in distinct), -1])[codes]

    def _influence(self, ancestry: pd.DataFrame) -> pd.DataFrame:
        """A row a particle, led by those whose bests guided the most discoveries of others."""
        table = self.trace.influence()
        built = np.bincount(self._indices(ancestry["particle"]), minlength=len(self.names))
        return pd.DataFrame(
            {
                "index": range(len(self.names)),
                "name": self.names,
                "guided": table["discoveries_guided"].to_numpy(),
                "ancestors": built,
                "share": table["share"].to_numpy(),
            }
        ).sort_values("guided", ascending=False, kind="stable")

    def _voices(self, voices: pd.DataFrame) -> Table:
        """In order of step and then particle. A share is in hundredths of a percent."""
        voices = voices[voices["share"] > 0]
        table = _small(
            step=voices["iteration"],
            particle=self._indices(voices["particle"]),
            source=self._indices(voices["source"]),
            discovery=voices["discovery"],
            share=np.rint(voices["share"] * 10_000),
        )
        order = np.lexsort((table["particle"], table["step"]))
        return {name: column[order] for name, column in table.items()}

    def _cascades(self, cascades: dict[int, pd.DataFrame]) -> Table:
        """Each arrival: of which discovery, with which of its own, and from which particle."""
        rows = [
            (origin, made, self._index[path[-2]] if len(path) > 1 else -1)
            for origin, table in cascades.items()
            for made, path in zip(table["discovery"], table["path"], strict=True)
        ]
        origin, made, source = np.reshape(rows, (-1, 3)).T
        return _small(origin=origin, discovery=made, source=source)

    def _edges(self) -> Table:
        """The edges of each new graph, under its first step. One with none has the edge (0, 0)."""
        trace, rows, last = self.trace, [], None
        steps = range(1, max(1, trace.iterations) + 1)
        size = max(trace.graph(t).number_of_edges() for t in _some(steps, 3))
        if size > MOST_EDGES:
            self.notes.append(f"The network's {size:,} edges are too many to draw.")
            return _small(step=[], u=[], v=[])
        stride = math.ceil(len(steps) * (size + len(self.names)) / MOST_GRAPH_ROWS)
        for t in steps[::stride]:
            if (edges := list(trace.graph(t).edges)) != last:
                rows += [(t, self._index[u], self._index[v]) for u, v in edges] or [(t, 0, 0)]
                last = edges
        if stride > 1 and rows[-1][0] > 1:
            self.notes.append(f"The network's edges are redrawn only once in {stride} steps.")
        step, u, v = np.transpose(rows)
        return _small(step=step, u=u, v=v)


def _some(items: range | np.ndarray, count: int) -> np.ndarray:
    """About `count` evenly spaced items, with the first and the last."""
    spots = np.linspace(0, len(items) - 1, min(max(count, 2), len(items))).round()
    return np.asarray(items)[spots.astype(int)]


def _small(**columns: Iterable) -> Table:
    """Whole numbers, each column in the smallest type that holds it."""
    return {
        name: pd.to_numeric(np.asarray(column, np.int32), downcast="integer")
        for name, column in columns.items()
    }
