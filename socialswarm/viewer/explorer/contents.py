"""What the explorer's page holds of a trace: tables of small arrays, thinned if it is large."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from ... import checks
from ...flow import Trace
from ..drawing.network import MOST_EDGES
from ..drawing.placement import places
from ..drawing.style import counted

Table = dict[str, np.ndarray]

UNKNOWN = -2  # in place of a discovery's id

# The most rows of each kind.
MOST_VOICES = 1_050_000
MOST_DISCOVERIES = 210_000
MOST_GRAPH_ROWS = 850_000  # nodes and edges, over all steps
THINNED_VOICES = 300_000
LONGEST = 2_000  # list of ancestors, or of a thinned page's records
CASCADE_WORK = 200_000_000  # voices to search, over all the cascades of a thinned page


class Contents:
    """A trace's tables for the page. Particles are indices into `names`.

    A whole page has every discovery and voice, and works out a cascade when one is picked. A
    thinned page has the voices of some steps, and ready-made cascades of some discoveries.
    """

    def __init__(self, trace: Trace, discovery: int | None, thin: bool = False) -> None:
        self.trace, self.names = trace, [str(node) for node in trace.nodes]
        self._index = {node: i for i, node in enumerate(trace.nodes)}
        self.notes: list[str] = []
        found, records = trace.discoveries, np.asarray(trace.records)
        self.summary = (
            f"{counted(len(self.names), 'particle')} made "
            f"{counted(len(found), 'discovery', 'discoveries')} "
            f"in {counted(trace.iterations, 'step')}"
        )
        self.best = trace.best
        self.ancestry = self._ancestry()
        if discovery is None:
            discovery = np.intersect1d([*self.ancestry["id"], self.best], records)[0]
        self.first = checks.whole("discovery", discovery, 0, len(found) - 1)
        self.influence = self._influence()
        self.edges, self.places = self._edges(), places(trace.graph())

        steps = range(1, trace.iterations + 1)
        size = max([1, *(len(steps) * len(trace.voices(t, t)) for t in _some(steps, 9))])
        self.whole = not thin and size <= MOST_VOICES and len(found) <= MOST_DISCOVERIES
        if self.whole:
            self.offered = np.union1d(records, self.first)
            self.voices, self.cascades = self._voices(trace.voices()), self._cascades([])
        else:
            self.offered = np.union1d(_some(records, min(100, CASCADE_WORK // size)), self.first)
            kept = _some(steps, min(500, THINNED_VOICES * len(steps) // size))
            self.voices = self._voices(pd.concat([trace.voices(t, t) for t in kept]))
            self.cascades = self._cascades(self.offered)
            self.notes.append(
                "This trace is large, so the page is thinned. It has what was heard in "
                f"{len(kept):,} of the {len(steps):,} steps, and can follow {len(self.offered)} of "
                "the discoveries. To follow any other, pass its id to explore()."
            )
            records = np.union1d(_some(records, LONGEST), np.intersect1d(records, self.offered))
            named = [self.offered, records, self.ancestry["id"], self.cascades["discovery"]]
            found = found[found["id"].isin(np.concatenate([*named, self.voices["discovery"]]))]
        self.records = _small(id=records)
        self.discoveries = _small(
            id=found["id"],
            step=found["iteration"],
            particle=self._indices(found["particle"]),
            parent=found["parent"].fillna(UNKNOWN),
            copied=found["copied"].fillna(False),
        ) | {"value": found["value"].to_numpy()}

    def _indices(self, labels: Iterable) -> np.ndarray:
        codes, distinct = pd.factorize(pd.Series(labels))
        return np.array([*(self._index[label] for label in distinct), -1])[codes]

    def _ancestry(self) -> Table:
        try:
            line = self.trace.ancestry(self.best)
        except ValueError as unknown:
            self.notes.append(f"{str(unknown).capitalize()}.")
            return _small(id=[], weight=[])
        if len(line) > LONGEST:
            branches = line["weight"].min() < 1
            self.notes.append(
                f"Of the {len(line):,} discoveries in the final best's ancestry, the page lists "
                f"{LONGEST:,}, {'those of most weight' if branches else 'evenly spaced'}."
            )
            heaviest = line.nlargest(LONGEST, "weight").sort_index()
            line = heaviest if branches else line.iloc[_some(range(len(line)), LONGEST)]
        return _small(id=line["id"]) | {"weight": line["weight"].to_numpy()}

    def _influence(self) -> pd.DataFrame:
        """Give a row a particle, led by those that the final best was built on most."""
        shares = ["ancestry_share", "discovery_share", "share"]
        table = self.trace.influence()[shares].assign(name=self.names, index=self._index.values())
        return table.sort_values(shares, ascending=False)

    def _voices(self, voices: pd.DataFrame) -> Table:
        """In order of step and then particle. A share is in hundredths of a percent."""
        voices = voices[voices["share"] > 0]
        table = _small(
            step=voices["iteration"],
            particle=self._indices(voices["particle"]),
            source=self._indices(voices["source"]),
            discovery=voices["discovery"].fillna(UNKNOWN),
            share=np.rint(voices["share"] * 10_000),
        )
        order = np.lexsort((table["particle"], table["step"]))
        return {name: column[order] for name, column in table.items()}

    def _cascades(self, ids: Iterable[int]) -> Table:
        """Each arrival: of which discovery, with which of its own, and from which particle."""
        rows = []
        for k in ids:
            with suppress(ValueError):  # its lineage is unknown, and the page says so
                rows += [
                    (k, row.discovery, self._index[row.path[-2]] if row.path[1:] else -1)
                    for row in self.trace.cascade(k).itertuples()
                ]
        origin, made, source = np.reshape(rows, (-1, 3)).T
        return _small(origin=origin, discovery=made, source=source)

    def _edges(self) -> Table:
        """Give the edges of each new graph, under its first step. An empty one has (0, 0)."""
        trace, steps = self.trace, sorted({1, *self.trace.rewirings})
        steps = [t for t in steps if t <= max(1, trace.iterations)]
        size = max(trace.graph(t).number_of_edges() for t in _some(steps, 3))
        if size > MOST_EDGES:
            self.notes.append(f"The network's {size:,} edges are too many to draw.")
            return _small(step=[], u=[], v=[])
        stride = math.ceil(len(steps) * (size + len(self.names)) / MOST_GRAPH_ROWS)
        if stride > 1:
            self.notes.append(f"The network's edges are redrawn at only one change in {stride}.")
        rows = []
        for t in steps[::stride]:
            edges = trace.graph(t).edges
            rows += [(t, self._index[u], self._index[v]) for u, v in edges] or [(t, 0, 0)]
        step, u, v = np.transpose(rows)
        return _small(step=step, u=u, v=v)


def _some(items: Sequence[int] | np.ndarray, count: int) -> np.ndarray:
    """About `count` evenly spaced items, with the first and the last."""
    spots = np.linspace(0, len(items) - 1, min(max(count, 2), len(items))).round()
    return np.asarray(items)[spots.astype(int)]


def _small(**columns: Iterable) -> Table:
    """Whole numbers, each column in the smallest type that holds it."""
    return {
        name: pd.to_numeric(np.asarray(column, np.int32), downcast="integer")
        for name, column in columns.items()
    }
