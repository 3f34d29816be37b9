"""Who holds the swarm's best."""

import numpy as np

from ..swarm.order import priorities
from .loops import Loop
from .recording import Recording


def records(trace: Recording) -> np.ndarray:
    """Give the ids of the discoveries that ended an iteration as the swarm's new best.

    Ties go as they do among neighbors: to the earliest, then by the priority drawn from the seed.
    """
    ids = np.empty(len(trace.costs), np.intp)
    ids = ids[: _list_unbeaten(trace.costs, ids, rounds=len(ids))]
    t, cost = trace.events.iteration[ids], trace.costs[ids]
    if (cost[1:] == cost[:-1]).any():  # put the winner of each tie last
        priority = priorities(trace.seed, len(trace.nodes))[0, trace.events.particle[ids]]
        ids = ids[np.lexsort((-priority, -cost, t))]
    last = t != np.append(t[1:], -1)
    ids, cost = ids[last], cost[last]
    return ids[cost < np.append(np.inf, cost[:-1])]


@Loop
def _list_unbeaten(costs: np.ndarray, ids: np.ndarray) -> int:
    """List the discoveries that no earlier one beats, and give their number."""
    count, lowest = 0, np.inf
    for d, cost in enumerate(costs):
        ids[count] = d
        count, lowest = count + (cost <= lowest), min(cost, lowest)
    return count


def leading(trace: Recording) -> np.ndarray:
    """Give the id of the swarm's best after each iteration, from 0; -1 until there is one."""
    ids, found = np.full(trace.iterations + 1, -1), records(trace)
    ids[trace.events.iteration[found]] = found
    return np.maximum.accumulate(ids)
