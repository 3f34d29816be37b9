"""The particles of a batch of trials, as the flat arrays that both bulk engines work on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..swarm import Swarm
from ..swarm.order import priorities
from ..swarm.search_space import SearchSpace

NO_BEST = complex(np.inf, 0)


class State(NamedTuple):
    """Row k * n + i is particle i of live trial k.

    `p`, `standing` and `tags` describe bests. Their first block of rows holds the personal bests.
    Where a swarm `keeps_offers`, `slots` blocks follow: a ring of what each particle offered after
    each of its last turns, so that memory grows with the longest delay. One more block holds its
    offer before the present one, which stands in for a withheld discovery. The last row is
    nobody's.
    """

    x: np.ndarray
    v: np.ndarray
    p: np.ndarray
    # Cost + i (iteration * n + priority). NumPy orders complex numbers by the real part and then
    # the imaginary one, so the least standing is the best, with ties broken as the manual says.
    standing: np.ndarray
    tags: np.ndarray  # which discovery it is: n * the finder's count of earlier ones + the finder
    priority: np.ndarray
    role: np.ndarray  # a place in `Swarm.rules`
    attention: np.ndarray
    active: np.ndarray  # false once removed
    head: np.ndarray  # the slot of its latest offer
    secret: np.ndarray  # an iteration whose discovery it must not offer
    guide: np.ndarray  # the row of the main best that its last move used; -1 for none
    n: int
    slots: int

    @classmethod
    def first(cls, swarms: Sequence[Swarm], space: SearchSpace, seeds: np.ndarray) -> "State":
        """Give the state before the starts are evaluated."""
        n, size = space.n, len(swarms) * space.n
        slots = swarms[0].keeps_offers * (1 + max(swarm.longest_delay for swarm in swarms))
        rows = size * (slots + 2 if slots else 1)
        if slots:
            checks.fits(f"delays of {slots - 1:,} steps", rows * (16.0 * space.d + 88))
        role = np.array([swarm.role for swarm in swarms])
        x, v = (a.reshape(size, -1) for a in space.start(seeds, role))
        p, tags = np.zeros((rows + 1, space.d)), np.full(rows + 1, -1)
        p[:size], tags[:size] = x, np.arange(size) % n - n
        return cls(
            x=x,
            v=v,
            p=p,
            standing=np.full(rows + 1, NO_BEST),
            tags=tags,
            priority=priorities(seeds, n).ravel(),
            role=role.ravel(),
            attention=np.concatenate([swarm.attentions for swarm in swarms]),
            active=np.ones(size, bool),
            head=np.full(size, max(0, slots - 1)),
            secret=np.full(size, -1),
            guide=np.full(size, -1),
            n=n,
            slots=slots,
        )

    def only(self, rows: np.ndarray) -> "State":
        """Give the state of these rows alone."""
        size = len(self.x)
        bests = np.append(rows + np.arange(0, len(self.p) - 1, size)[:, None], -1)
        chosen = dict.fromkeys(("p", "standing", "tags"), bests)
        arrays = ((k, a) for k, a in self._asdict().items() if isinstance(a, np.ndarray))
        kept: dict[str, Any] = {name: array[chosen.get(name, rows)] for name, array in arrays}
        return self._replace(**kept)

    def remember(self, rows: np.ndarray, points: np.ndarray, costs: np.ndarray, t: int) -> None:
        """Make these the personal bests of some particles."""
        self.p[rows, : points.shape[1]] = points
        self.standing.real[rows] = costs
        self.standing.imag[rows] = self.priority[rows] + t * self.n
        self.tags[rows] += self.n

    def offered(self, rows: np.ndarray, age: np.ndarray | int) -> np.ndarray:
        """Give the rows of what some particles offered so many turns ago."""
        return rows + len(self.x) * (1 + (self.head[rows] - age) % self.slots)

    def earlier(self, rows: np.ndarray) -> np.ndarray:
        """Give the rows of their offers before the present ones."""
        return rows + len(self.x) * (1 + self.slots)

    def offer(self, rows: np.ndarray) -> None:
        """Let some particles offer their personal bests."""
        present = self.offered(rows, 0)
        self.copy(present, self.earlier(rows))
        self.copy(rows, present)

    def copy(self, source: np.ndarray, target: np.ndarray) -> None:
        """Copy bests from some rows to others."""
        for array in (self.p, self.standing, self.tags):
            array[target] = array[source]
