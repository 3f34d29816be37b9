"""Well-known swarms, ready to run, and the best network that we have found.

Each is an ordinary `Swarm`, so `replace` changes a setting or moves it to another network.
"""

import math

import networkx as nx

from . import checks
from .swarm import AdaptiveRandom, Schedule, Swarm
from .swarm.rules import ComprehensiveLearning, Standard2007, Standard2011, Unified
from .topologies import gbest
from .topologies.named import affordable

__all__ = [
    "ComprehensiveLearning",
    "Standard2007",
    "Standard2011",
    "Unified",
    "clpso",
    "recommended",
    "spso2007",
    "spso2011",
    "unified",
]


# The winner of the search on 20 particles, in twentieths of the way round the circle.
FAR_HOPS, SILENT_HOPS = (13, 15), (8, 16, 17)
DENSE_STEPS = 200  # the dense stage has these, and half of the others


def recommended(particles: int = 20, iterations: int = 1000) -> Swarm:
    """Make the default swarm on the best network that we have found: first sparse, then dense.

    The particles stand in a circle, and none counts itself among its neighbors. At first each
    informs four others: the next two, and those 65% and 75% of the way round. From step
    (iterations - 200) / 2 it informs all but about 15% of them. See docs/good-topologies.md.

    Parameters
    ----------
    particles : int
        How many.
    iterations : int
        The length of the run. For a budget of evaluations, divide that by `particles`.

    Returns
    -------
    Swarm

    Examples
    --------
    >>> swarm = recommended(particles=20, iterations=1000)
    >>> sorted(swarm.graph.successors(0)), swarm.rewire
    ([1, 2, 13, 15], Schedule(at 400))
    """
    n, iterations = checks.whole("particles", particles), checks.whole("iterations", iterations)
    affordable(f"recommended({n})", n * (n - 1))
    sparse = [1, 2, *(n * hop // 20 for hop in FAR_HOPS)]
    dense = sparse + [hop for hop in range(1, n) if 20 * hop // n not in SILENT_HOPS]
    switch = max(1, (iterations - DENSE_STEPS) // 2)
    later = Schedule({switch: _circle(n, dense)})
    return Swarm(_circle(n, sparse), include_self=False, rewire=later)


def _circle(n: int, hops: list[int]) -> nx.DiGraph:
    """Give the graph in which each i informs i + hop, around a circle of n."""
    graph = nx.empty_graph(n, nx.DiGraph)
    graph.add_edges_from((i, (i + hop) % n) for hop in hops for i in range(n))
    return graph


def spso2007(dimensions: int) -> Swarm:
    """Make Standard PSO 2007, with its options of clamping and random order.

    Its links are `AdaptiveRandom`. To put it on a fixed graph, use
    `replace(graph=graph, rewire=None)`.

    Parameters
    ----------
    dimensions : int
        The problem's, d. The swarm has 10 + ⌊2√d⌋ particles.

    Returns
    -------
    Swarm

    References
    ----------
    Clerc and others (2007), the C program "Standard PSO 2007".

    Examples
    --------
    >>> spso2007(dimensions=30).size
    20
    """
    particles = 10 + math.isqrt(4 * checks.whole("dimensions", dimensions))
    return Swarm(
        nx.empty_graph(particles),
        Standard2007(),
        order="shuffled",
        boundary="clip",
        rewire=AdaptiveRandom(3),
    )


def spso2011(particles: int = 40) -> Swarm:
    """Make Standard PSO 2011, whose moves do not depend on the axes.

    Its links are `AdaptiveRandom`. To put it on a fixed graph, use
    `replace(graph=graph, rewire=None)`.

    Parameters
    ----------
    particles : int
        The standard suggests 40.

    Returns
    -------
    Swarm

    References
    ----------
    Clerc (2012), "Standard particle swarm optimisation: from 2006 to 2011".

    Examples
    --------
    >>> import socialswarm as ss
    >>> ss.run(spso2011(), ss.problems.sphere(5), 100, seed=1).success
    True
    """
    return Swarm(
        nx.empty_graph(checks.whole("particles", particles)),
        Standard2011(),
        order="shuffled",
        initial_velocity="bounds",
        boundary="rebound",
        rewire=AdaptiveRandom(3),
    )


def clpso(particles: int = 40, iterations: int = 1000) -> Swarm:
    """Make the comprehensive learning swarm, in which each coordinate follows its own exemplar.

    It is slow to converge, and strong on functions with many minima that lie along the axes. A
    particle outside the bounds is not evaluated.

    Parameters
    ----------
    particles : int
        The paper has 10 in 10 dimensions, and 40 in 30.
    iterations : int
        The length of the run, over which the inertia falls from 0.9 to 0.4. For a budget of
        evaluations, divide that by `particles`.

    Returns
    -------
    Swarm

    References
    ----------
    Liang, Qin, Suganthan and Baskar (2006), "Comprehensive learning particle swarm optimizer for
    global optimization of multimodal functions".

    Examples
    --------
    >>> import socialswarm as ss
    >>> ss.run(clpso(10, iterations=500), ss.problems.schwefel(2), 500, seed=1).success
    True
    """
    return Swarm(
        gbest(checks.whole("particles", particles)),
        ComprehensiveLearning(over=checks.whole("iterations", iterations)),
        include_self=False,
        order="sequential",
        initial_velocity="uniform",
        vmax="20%",
        boundary="skip",
    )


def unified(particles: int = 30, unification: float = 0.5) -> Swarm:
    """Make the unified swarm, whose velocity blends those of gbest and of the ring.

    Parameters
    ----------
    particles : int
        How many.
    unification : float
        The share of gbest in the blend, from 0 to 1.

    Returns
    -------
    Swarm

    References
    ----------
    Parsopoulos and Vrahatis (2004), "UPSO: a unified particle swarm optimization scheme".

    Examples
    --------
    >>> unified(unification=0.2).rule
    Unified(unification=0.2, radius=1, chi=0.729, phi=2.05)
    """
    return Swarm(gbest(checks.whole("particles", particles)), Unified(unification))
