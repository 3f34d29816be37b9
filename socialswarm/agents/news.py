"""The hear phase for agents: what each particle offers, and what of that reaches a listener."""

from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from .. import draws
from ..swarm.links import LOST, candidate

NOBODY = -1  # the tag of no discovery
_OCCUPANT = attrgetter("particle")


class Best(NamedTuple):
    """A personal best, as a particle holds it or hears it. The better one sorts first.

    Parameters
    ----------
    cost : float
        Its value, negated where the problem is maximized. Infinite until there is a best.
    iteration : int
        The step in which it was found. The earlier wins a tie.
    priority : int
        The finder's rank in any tie that is left, drawn from the seed.
    source : int
        Who told it, as a place in `model.particles`.
    position : array
        Where it is, as heard. It is read-only.
    finder : int
        Who found it. That is the source, unless a subclass passes on what it heard.
    tag : int
        Tells the trace which discovery it is.

    Examples
    --------
    >>> import socialswarm as ss
    >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
    >>> model.step()
    >>> [(best.source, best.iteration) for best in model.particle(0).heard]
    [(1, 0), (4, 0), (0, 0)]
    """

    cost: float
    iteration: int
    priority: int
    source: int
    position: np.ndarray
    finder: int
    tag: int


class Links:
    """Carries the particles' offers to their listeners, through silence, secrets and bad links."""

    def __init__(self, model: Any) -> None:
        self.model, self.swarm = model, model.swarm
        self.unheard: frozenset[int] = frozenset()
        self.withheld: frozenset[tuple[int, int]] = frozenset()  # (particle, iteration)
        self.stand_ins: dict[int, Best | None] = {}  # for each withheld discovery, by tag
        # Each particle's offer after its latest turns, the newest first.
        self.offers: list[tuple[Best | None, ...]] = [()] * self.swarm.size
        self.latest: dict[Any, Best | None] = {}  # the newest of those, by label
        # Whether each listener gets just that, from every cell that it is connected to.
        self.perfect = not (self.swarm.effects or self.swarm.attention or self.swarm.model)
        # Under a subclass, the tags of all that has reached it.
        self.delivered: list[set[int]] = [set() for _ in range(self.swarm.size)]
        # Its last two bests that were not withheld, the newer first.
        self.told: list[tuple[Best | None, Best | None]] = [(None, None)] * self.swarm.size

    def allowed(self, source: int, best: Best | None) -> Best | None:
        """Give what others may hear when this particle offers that best."""
        if best is None or best.cost == inf or source in self.unheard:
            return None
        return self.stand_ins.get(best.tag, best) if best.finder == source else best

    def mute(self, i: int) -> None:
        """Let nobody hear this particle any more, not even later in this step."""
        self.unheard |= {i}
        self.latest[self.swarm.nodes[i]] = None

    def discovered(self, best: Best) -> None:
        """Take note of a new personal best, which may be a secret."""
        last, _ = self.told[best.finder]
        if (best.finder, best.iteration) in self.withheld:
            self.stand_ins = self.stand_ins | {best.tag: last}
        else:
            self.told[best.finder] = best, last

    def withhold(self, best: Best, iteration: int) -> None:
        """Make a secret of what the holder of `best` has found, or will find, in that step."""
        self.withheld |= {(best.finder, iteration)}
        if best.iteration == iteration and best.cost < inf:
            _, earlier = self.told[best.finder]
            self.stand_ins = self.stand_ins | {best.tag: earlier}
            self.told[best.finder] = earlier, earlier

    def collect(self, particles: list[Any], after_turn: bool) -> None:
        """Ask particles for their offers: new ones after a turn, or else in place of the last."""
        kept = slice(None, self.swarm.longest_delay) if after_turn else slice(1, None)
        for particle in particles:
            i, offer = particle.index, particle.tell()
            if offer is not None:
                if not isinstance(offer, Best):
                    raise TypeError(f"tell() must return a Best or None; got {offer!r}")
                offer = offer if offer.source == i else offer._replace(source=i)
            self.offers[i] = (offer, *self.offers[i][kept])
            self.latest[particle.label] = self.allowed(i, offer)

    def neighbors(self, particle: Any) -> list[Any]:
        """Give the others that a particle can hear in this step, and attends to."""
        others = list(map(_OCCUPANT, particle.cell.connections.values()))
        if self.unheard:
            others = [other for other in others if other.index not in self.unheard]
        if not (self.swarm.effects or self.swarm.attention):
            return others
        pairs = zip(others, self._ages(particle, others), strict=True)
        if not self.swarm.attention:
            return [other for other, age in pairs if age < LOST]
        others = [other for other, age in pairs if self._offer(other.index, age)]
        attention = self.swarm.attentions[particle.index]
        if len(others) <= attention:
            return others
        key = draws.key(self.model.seed, "attention", self.model.iteration, particle.index)
        choices = np.arange(len(others) - attention, len(others)) + 1
        picks, taken = candidate(key, draws.counter(range(attention)), choices), set()
        for pick, count in zip(picks.astype(int).tolist(), choices.tolist(), strict=True):
            taken.add(count - 1 if pick in taken else pick)
        return [others[k] for k in sorted(taken)]

    def hear(self, particle: Any, others: list[Any]) -> list[Best]:
        """Give the bests that reach a particle from these others."""
        pairs = zip(others, self._ages(particle, others), strict=True)
        heard = [best for other, age in pairs if (best := self._offer(other.index, age))]
        space, sources = self.model.search_space, [best.source for best in heard]
        for k, effect in enumerate(self.swarm.effects.values()):
            if effect.blur and heard:
                r = zip(
                    *self.model.edge_draws(effect.purpose, particle.index, sources), strict=True
                )
                width = None if space.binary else space.width
                amounts = self._amounts(particle, sources)
                heard = [
                    best._replace(position=frozen(effect.blur(amount, best.position, width, draw)))
                    if amount
                    else best
                    for best, amount, draw in zip(heard, amounts[k], r, strict=True)
                ]
        return heard

    def check_heard(self, particle: Any) -> None:
        """Refuse news that a subclass took straight from another, where a link would differ."""
        i, swarm = particle.index, self.swarm
        if not (swarm.effects or swarm.attention or self.unheard or self.stand_ins):
            return
        for best in filter(None, (particle.guide, *particle.heard)):
            if i in (best.source, best.finder) or best.tag in self.delivered[i]:
                continue
            alters = any(effect.delays or effect.blur for effect in swarm.effects.values())
            lost = best.source in self.unheard or best.tag in self.stand_ins
            if best.source in particle.cell.edges:
                lost |= self.model.particles[best.source] not in self.model.neighbors(particle)
            if alters or lost:
                raise ValueError(
                    f"{type(particle).__name__} {particle.label!r} uses a best of "
                    f"{swarm.nodes[best.source]!r} that its link did not carry so. Take news from "
                    "super().listen() or self.model.hear(self), which apply links and events"
                )

    def unblurred(self, best: Best) -> np.ndarray:
        """Give the position that the source of some news had offered."""
        if not self.swarm.effects:
            return best.position
        offers = (self.allowed(best.source, offer) for offer in self.offers[best.source])
        return next((o.position for o in offers if o and o.tag == best.tag), best.position)

    def weight(self, source: int, listener: int) -> float:
        """Give the weight of the edge between two particles; 1 where there is none."""
        e = self.model.particles[listener].cell.edges.get(source)
        return 1.0 if e is None else float(self.model.adjacency.weights[e])

    def _offer(self, source: int, age: float) -> Best | None:
        offers = self.offers[source]
        return self.allowed(source, offers[int(age)]) if age < len(offers) else None

    def _ages(self, particle: Any, others: list[Any]) -> list[float]:
        sources, age = [other.index for other in others], np.zeros(len(others))
        source, listener = draws.counter(sources), draws.counter(particle.index)
        amounts = self._amounts(particle, sources)
        for effect, amount in zip(self.swarm.effects.values(), amounts, strict=True):
            if effect.age:
                key = draws.key(self.model.seed, effect.purpose, self.model.iteration)
                age = age + effect.age(amount, source, listener, key)
        return age.tolist()

    def _amounts(self, particle: Any, sources: list[int]) -> list[np.ndarray]:
        """Give each effect's amount on the edges from these sources."""
        adjacency, amounts = self.model.adjacency, []
        for name, effect in self.swarm.effects.items():
            if isinstance(given := getattr(self.swarm, name), str):
                edges = [particle.cell.edges[source] for source in sources]
                amounts.append(adjacency.amounts(name, given, effect.check)[edges])
            else:
                amounts.append(np.full(len(sources), float(given)))
        return amounts


def frozen(array: Any, kind: type = float) -> np.ndarray:
    """Give a read-only copy."""
    copy: np.ndarray = np.array(array, kind)
    copy.flags.writeable = False
    return copy
