"""Other libraries doing the base case: gbest, the standard coefficients, bounds at the start range.

Each function gives a job. A job runs `trials` trials and returns their best values.
"""

import logging
import random

import numpy as np

N, D, ITERATIONS = 20, 30, 1000
W, C = 0.729844, 1.49618
REACH = {"sphere": 100.0, "rastrigin": 5.12, "griewank": 600.0, "rosenbrock": 30.0}


def objective(name, xp=np):
    """A function as its users would write it, on one point or on the rows of an array."""
    roots = np.sqrt(np.arange(1, D + 1))
    return {
        "sphere": lambda x: (x * x).sum(-1),
        "rastrigin": lambda x: (x * x - 10 * xp.cos(2 * np.pi * x) + 10).sum(-1),
        "griewank": lambda x: (x * x).sum(-1) / 4000 - xp.cos(x / roots).prod(-1) + 1,
        "rosenbrock": lambda x: (
            100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (x[..., :-1] - 1) ** 2
        ).sum(-1),
    }[name]


class PygmoProblem:
    def __init__(self, function, reach, d):
        self.function, self.bounds = function, ([-reach] * d, [reach] * d)

    def fitness(self, x):
        return (self.function(x),)

    def get_bounds(self):
        return self.bounds

    def __deepcopy__(self, memo):
        return self


def pygmo(name, trials, python=False, lattice=False):
    """On its own C++ function, which has its own bounds, or on a Python one. It has no sphere."""
    import pygmo as pg

    if not python and name == "sphere":
        return None
    problem = PygmoProblem(objective(name), REACH[name], D) if python else getattr(pg, name)(D)

    def trial(seed):
        algorithm = pg.algorithm(
            pg.pso(ITERATIONS, neighb_type=3 if lattice else 1, variant=5, seed=seed)
        )
        return algorithm.evolve(pg.population(problem, N, seed=seed)).champion_f[0]

    return lambda: [trial(seed) for seed in range(trials)]


def turboswarm(name, trials):
    import turboswarm as ts

    bounds = [(-REACH[name], REACH[name])] * D
    options = {"n_particles": N, "max_iter": ITERATIONS, "record_history": False}
    options |= {"w": W, "c1": C, "c2": C, "v_max": REACH[name]}
    return lambda: [ts.minimize(name, bounds, seed=s, **options).best_value for s in range(trials)]


def pyswarms(name, trials):
    from pyswarms.single import GlobalBestPSO

    logging.disable(logging.INFO)
    high = np.full(D, REACH[name])

    def trial(seed):
        np.random.seed(seed)  # noqa: NPY002 (its only source of random numbers)
        swarm = GlobalBestPSO(N, D, {"w": W, "c1": C, "c2": C}, bounds=(-high, high))
        return swarm.optimize(objective(name), ITERATIONS, verbose=False)[0]

    return lambda: [trial(seed) for seed in range(trials)]


def pymoo_problem(function, reach, d):
    from pymoo.core.problem import Problem

    class Vectorized(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = function(x)

    return Vectorized(n_var=d, xl=-reach, xu=reach)


def pymoo(name, trials):
    from pymoo.algorithms.soo.nonconvex.pso import PSO
    from pymoo.optimize import minimize

    problem = pymoo_problem(objective(name), REACH[name], D)
    swarm = PSO(N, w=W, c1=C, c2=C, adaptive=False, pertube_best=False)
    return lambda: [
        minimize(problem, swarm, ("n_gen", ITERATIONS), seed=s).F[0] for s in range(trials)
    ]


def evosax(name, trials):
    """Jitted, with the trials under vmap, in float64."""
    import jax

    jax.config.update("jax_enable_x64", True)
    import jax.numpy as jnp
    from evosax.algorithms import PSO

    swarm, function = PSO(N, jnp.zeros(D)), objective(name, jnp)
    params = swarm.default_params.replace(inertia_coeff=W, cognitive_coeff=C, social_coeff=C)

    def step(state, key):
        x, state = swarm.ask(key, state, params)
        return swarm.tell(key, x, function(x), state, params)[0], None

    def trial(key):
        start, steps = jax.random.split(key)
        x = jax.random.uniform(start, (N, D), minval=-REACH[name], maxval=REACH[name])
        state = swarm.init(start, x, function(x), params)
        return jax.lax.scan(step, state, jax.random.split(steps, ITERATIONS))[0].best_fitness

    batch, keys = jax.jit(jax.vmap(trial)), jax.random.split(jax.random.key(0), trials)
    return lambda: np.asarray(batch(keys))


def peak_strings(problem):
    """The peaks of `ss.problems.peaks`, as rows of 0 and 1."""
    words = np.ascontiguousarray(problem.function.data.T).view(np.uint8)
    return np.unpackbits(words, axis=1, bitorder="little")[:, : problem.bits]


def peaks_fitness(problem):
    """The same fitness as one matrix product, the quickest that plain NumPy offers."""
    signs = (2.0 * peak_strings(problem) - 1).T.astype(np.float32)
    return lambda x: ((2 * np.asarray(x, np.float32) - 1) @ signs).max(-1) / problem.bits / 2 + 0.5


def pyswarms_binary(problem, evaluations):
    """One trial on a ring of 100. Its neighbors are the 3 nearest in space, not fixed ones."""
    from pyswarms.discrete import BinaryPSO

    fitness, options = peaks_fitness(problem), {"w": 1, "c1": 2, "c2": 2, "k": 3, "p": 1}

    def trial():
        np.random.seed(0)  # noqa: NPY002
        swarm = BinaryPSO(100, problem.bits, options, velocity_clamp=(-4, 4))
        swarm.top.static = True  # find the neighbors once, as ours are fixed
        cost, _ = swarm.optimize(lambda x: -fitness(x), evaluations // 100, verbose=False)
        return [-cost], evaluations

    return trial


def deap(problem, evaluations):
    """One trial of its simple GA with the 1998 rates. It too evaluates only changed strings."""
    from deap import algorithms, base, creator, tools

    if not hasattr(creator, "Individual"):
        creator.create("Fitness", base.Fitness, weights=(1.0,))
        creator.create("Individual", np.ndarray, fitness=creator.Fitness)
    fitness, toolbox = peaks_fitness(problem), base.Toolbox()
    toolbox.register("mate", _two_point)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.001)

    def trial():
        random.seed(0)
        strings = np.random.default_rng(0).integers(2, size=(100, problem.bits), dtype=np.int8)
        population, best, spent = list(map(creator.Individual, strings)), 0, 0
        parents = [None] * 100
        while spent < evaluations:
            for child, parent in zip(population, parents, strict=True):
                if parent is not None and (child == parent).all():
                    child.fitness.values = parent.fitness.values
                else:
                    child.fitness.values, spent = (float(fitness(child)),), spent + 1
                    best = max(best, child.fitness.values[0])
            parents = tools.selStochasticUniversalSampling(population, 100)
            random.shuffle(parents)
            population = algorithms.varAnd(parents, toolbox, cxpb=0.6, mutpb=1)
        return [best], spent

    return trial


def _two_point(a, b):
    low, high = sorted(random.sample(range(len(a) + 1), 2))
    a[low:high], b[low:high] = b[low:high].copy(), a[low:high].copy()
    return a, b
