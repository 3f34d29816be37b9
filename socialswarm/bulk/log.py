"""What a bulk engine writes down in a stretch of steps, and how that reaches the traces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..flow.packing import index_type, narrowed
from ..flow.recorder import Recorder, Voices


class Log(NamedTuple):
    """Entry (k * steps + s) * n + i is the move of particle i of trial k in the stretch's step s.

    Without tracing, all but `costs` are empty.
    """

    costs: np.ndarray  # NaN where nothing was evaluated
    informants: np.ndarray
    tags: np.ndarray  # of the informants' bests, as heard
    improved: np.ndarray
    copied: np.ndarray
    # Where a move may use several bests, a list of those, of which the first `filled[0]` are set.
    voice_moves: np.ndarray
    voice_sources: np.ndarray
    voice_tags: np.ndarray
    voice_weights: np.ndarray
    filled: np.ndarray
    first: int  # the iteration of step 0
    steps: int

    @classmethod
    def blank(cls, first: int, steps: int, particles: int, tracing: bool, voices: int) -> "Log":
        """Give an empty log. `particles` and `voices` are the most in one step of the batch."""
        moves, voices = steps * particles * tracing, steps * voices
        return cls(
            costs=np.empty(steps * particles),
            informants=np.empty(moves, np.int32),
            tags=np.empty(moves, np.int32),
            improved=np.zeros(moves, bool),
            copied=np.zeros(moves, bool),
            voice_moves=np.empty(voices, np.int64),
            voice_sources=np.empty(voices, np.int32),
            voice_tags=np.empty(voices, np.int32),
            voice_weights=np.empty(voices),
            filled=np.zeros(1, np.int64),
            first=first,
            steps=steps,
        )

    def add_voices(self, *columns: Any) -> None:
        """Append moves, sources, tags and weights."""
        start, self.filled[0] = self.filled[0], self.filled[0] + len(columns[0])
        for array, column in zip(self._voices(), columns, strict=True):
            array[start:] = column

    def record(self, recorders: Sequence[Recorder | None], start: int, stop: int) -> None:
        """Hand the steps from `start` to before `stop` to each trial's recorder."""
        shape, steps = (len(recorders), self.steps, -1), slice(start, stop)
        costs, informants, tags, improved, copied = (a.reshape(shape)[:, steps] for a in self[:5])
        n = costs.shape[2]
        informants, tags = informants.astype(index_type(n)), narrowed(tags)
        (found,) = improved.ravel().nonzero()
        turns = found // n  # this and a product are several times as quick as divmod
        t = turns - turns // (stop - start) * (stop - start) + (self.first + start)
        t, i = t.astype(np.int32), (found - turns * n).astype(informants.dtype)
        values, planted, copies = costs.take(found), np.zeros(len(t), bool), copied.take(found)
        firsts = found.searchsorted(np.arange(len(recorders) + 1) * costs[0].size).tolist()
        moves, sources, heard, weights = self._voices()
        rank = moves * n + sources
        if (rank[1:] < rank[:-1]).any():
            order = rank.argsort(kind="stable")
            moves, sources, heard, weights = (a[order] for a in self._voices())
        for k, recorder in enumerate(recorders):
            if recorder is None:
                continue
            own = slice(firsts[k], firsts[k + 1])
            recorder.discover(t[own], i[own], values[own], planted[own], copies[own])
            voices = None
            if len(self.voice_moves):
                ends = (k * self.steps + np.array([start, stop])) * n
                e = slice(*np.searchsorted(moves, ends))
                move = moves[e] - ends[0]
                shares = weights[e] / np.bincount(move, weights[e])[move]
                voices = Voices(move, sources[e], heard[e], shares)
            if self.first > 0:
                recorder.move(informants[k], tags[k], voices)

    def _voices(self) -> tuple[np.ndarray, ...]:
        arrays = self.voice_moves, self.voice_sources, self.voice_tags, self.voice_weights
        return tuple(array[: self.filled[0]] for array in arrays)
