"""What all stages share: the swarm, its two rivals, and the functions that it is trained on."""

from collections.abc import Callable, Iterable

import networkx as nx

import socialswarm as ss
from socialswarm import problems as p

PARTICLES, ITERATIONS = 20, 1000
DECIMALS = 8  # errors that agree to so many decimals tie, as at BBOB's final target
SEEDS = {"scheduled": 1, "regular": 2, "directed": 3, "parts": 4, "flow": 5, "sizes": 6, "bbob": 7}

SHIFTED = [(p.elliptic, 20), (p.rosenbrock, 10), (p.rastrigin, 10)]
ROTATED = [
    *((f, 10) for f in (p.elliptic, p.schwefel_2_22, p.griewank, p.schwefel)),
    *((f, 20) for f in (p.bent_cigar, p.schwefel_1_2, p.schwefel_2_21, p.step, p.zakharov)),
    *((f, 20) for f in (p.rosenbrock, p.rastrigin, p.ackley, p.penalized_2)),
]


def instance(function: Callable[..., ss.Problem], d: int, rotated: bool, seed: int) -> ss.Problem:
    """Give a function with its minimum moved, and walls around its initial range."""
    problem = function(d, shift=seed, rotate=seed if rotated else None)
    return problem.replace(bounds=problem.init_range)


TRAINING = {
    f"{f.__name__}-{d}{' rotated' * rotated}": ss.ProblemFamily(
        instance, function=f, d=d, rotated=rotated
    )
    for rotated, functions in ((False, SHIFTED), (True, ROTATED))
    for f, d in functions
}


def circle(hops: Iterable[int], n: int = PARTICLES) -> nx.DiGraph:
    """Give the graph in which each i informs i + hop, around a circle, for each of `hops`."""
    return nx.DiGraph((i, (i + hop) % n) for hop in hops for i in range(n))


def swarm(network: nx.Graph | ss.Schedule) -> ss.Swarm:
    """Put the default swarm on a network, without self."""
    return ss.Swarm(network, include_self=False)


def lattices(n: int = PARTICLES) -> dict[str, ss.Swarm]:
    """Give the two rivals."""
    lattice = ss.topologies.von_neumann(n)
    return {"von Neumann without self": swarm(lattice), "von Neumann with self": ss.Swarm(lattice)}
