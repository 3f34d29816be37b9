"""Times our public calls beside their peers: python benchmarks/speed.py [PART...]"""

import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version

CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
if CORES:  # one core, set before JAX or BLAS count them
    os.sched_setaffinity(0, {max(CORES)})

import networkx as nx  # noqa: E402
import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import peers  # noqa: E402
import routes  # noqa: E402
from peers import ITERATIONS, REACH, D, N  # noqa: E402
from timing import GBEST, race, show, study  # noqa: E402

import socialswarm as ss  # noqa: E402

UPDATES = N * D * ITERATIONS


def bounded(name):
    problem = getattr(ss.problems, name)(D)
    return problem.replace(bounds=problem.init_range)


def base_case():
    nanoseconds, medians = {}, {}
    for name, reach in REACH.items():
        problem, function, box = bounded(name), peers.objective(name), [(-reach, reach)] * D

        def minimize(vectorized, function=function, box=box):
            # "auto" turns to compiled steps once runs have taken as long as loading them would.
            options = {"iterations": ITERATIONS, "vectorized": vectorized, "engine": "compiled"}
            return lambda: [ss.minimize(function, box, seed=s, **options).fun for s in range(3)]

        def agents(problem=problem):
            model = ss.SwarmModel(GBEST, problem, seed=1)
            for _ in range(ITERATIONS):
                model.step()
            return [model.best_value]

        jobs = {
            "Study, compiled": study(problem, 400, engine="compiled"),
            "Study, compiled, von Neumann": study(problem, 400, routes.LATTICE, engine="compiled"),
            "evosax, 16 wide": peers.evosax(name, 16),
            "evosax, 128 wide": peers.evosax(name, 128),
            "turboswarm": peers.turboswarm(name, 8),
            "pygmo": peers.pygmo(name, 8),
            "pygmo, von Neumann": peers.pygmo(name, 8, lattice=True),
            "Study, NumPy": study(problem, 50, engine="numpy"),
            "pyswarms": peers.pyswarms(name, 3),
            "minimize, vectorized": minimize(True),
            "pygmo, Python function": peers.pygmo(name, 3, python=True),
            "minimize, per point": minimize(False),
            "pymoo": peers.pymoo(name, 1),
            "agents": agents,
        }
        seconds, values = race({label: job for label, job in jobs.items() if job})
        nanoseconds[name] = 1e9 * seconds / pd.Series(values).map(len) / UPDATES
        medians[name] = pd.Series(values).map(np.median)
        points = np.random.default_rng(0).uniform(-reach, reach, (N * ITERATIONS, D))
        medians[name]["random search"] = function(points).min()
        assert medians[name].idxmax() == "random search", f"not all optimize:\n{medians[name]}"
    table = pd.DataFrame(nanoseconds).reindex(jobs)
    show("Base case, ns per coordinate update", table)
    show("Median best value", pd.DataFrame(medians).reindex([*jobs, "random search"]))
    table.loc["evosax"] = table.filter(like="evosax", axis=0).min()
    pairs = [
        *(("Study, compiled", peer) for peer in ("pygmo", "turboswarm", "evosax")),
        *(("Study, compiled, von Neumann", peer) for peer in ("pygmo", "pygmo, von Neumann")),
        *(("Study, NumPy", peer) for peer in ("pyswarms", "pygmo")),
        ("minimize, vectorized", "pyswarms"),
        ("minimize, per point", "pygmo, Python function"),
        ("agents", "pymoo"),
    ]
    ratios = {f"{ours} / {peer}": table.loc[peer] / table.loc[ours] for ours, peer in pairs}
    show("Times as fast", pd.DataFrame(ratios).T)


def bits():
    table = {}
    for length, peaks in [(100, 100), (1000, 500)]:
        problem, evaluations, trials = ss.problems.peaks(length, peaks, 1), 20_000, 2000 // length

        def ours(algorithm, problem=problem, evaluations=evaluations, trials=trials):
            design = ss.Study({"a": algorithm}, [problem], trials, evaluations=evaluations, seed=1)
            engine = "compiled" if isinstance(algorithm, ss.Swarm) else "auto"
            rows = design.run(engine=engine, progress=False).table
            return rows.best_value, rows.evaluations.sum()

        swarm = ss.Swarm(ss.topologies.ring(100), ss.Binary())
        seconds, returned = race(
            {
                "binary swarm": lambda swarm=swarm: ours(swarm),
                "pyswarms": peers.pyswarms_binary(problem, evaluations),
                "GA": lambda: ours(ss.GeneticAlgorithm()),
                "DEAP": peers.deap(problem, evaluations),
            },
            rounds=2,
        )
        strings = np.random.default_rng(0).integers(2, size=(100, length))
        start = problem.values(strings)
        assert np.allclose(peers.peaks_fitness(problem)(strings), start)
        assert all(np.median(values) > start.max() for values, _ in returned.values()), returned
        column = 1e6 * seconds / pd.Series({name: spent for name, (_, spent) in returned.items()})
        column["times pyswarms"] = column["pyswarms"] / column["binary swarm"]
        column["times DEAP"] = column["DEAP"] / column["GA"]
        table[f"L={length}, P={peaks}"] = column
    show("P-peaks, µs per evaluation", table)


def untuned():
    sphere, rastrigin, ring = ss.problems.sphere, ss.problems.rastrigin, ss.topologies.ring
    sparse = {n: ss.Swarm(nx.random_regular_graph(4, n, seed=1)) for n in (10_000, 100_000)}
    cases = {  # swarm, problem, iterations, trials when compiled
        **{f"{d} dimensions": (GBEST, rastrigin(d), 1000, 6000 // (d + 8)) for d in (2, 7, 1000)},
        "5 particles": (ss.Swarm(ring(5)), rastrigin(D), 1000, 800),
        "1,000 particles, ring": (ss.Swarm(ring(1000)), rastrigin(D), 1000, 4),
        "1,000 particles, gbest": (ss.Swarm(ss.topologies.gbest(1000)), rastrigin(D), 1000, 4),
        "sequential order": (GBEST.replace(order="sequential"), rastrigin(D), 1000, 200),
        "shuffled order": (GBEST.replace(order="shuffled"), rastrigin(D), 1000, 200),
        "fully informed": (ss.Swarm(ring(N), ss.FullyInformed()), rastrigin(D), 1000, 100),
        "100,000 trials of 10 iterations": (GBEST, sphere(D), 10, 100_000),
        **{f"{n:,} nodes, sparse": (s, rastrigin(D), 40, 1) for n, s in sparse.items()},
    }
    table = {}
    for name, (swarm, problem, iterations, trials) in cases.items():
        counts = pd.Series({"compiled": trials, "numpy": -(-trials // 8)})
        jobs = {e: study(problem, k, swarm, iterations, False, engine=e) for e, k in counts.items()}
        updates = counts * swarm.size * problem.dimensions * iterations
        table[name] = 1e9 * race(jobs, rounds=1)[0] / updates
    show("Other sizes and settings, ns per coordinate update", pd.DataFrame(table).T)


def overheads():
    problem, table = bounded("sphere"), {}
    for engine, steps in [("compiled", 50_000), ("numpy", 3000)]:
        options = {"seed": 1, "engine": engine}
        jobs = {
            trace: lambda t=trace, o=options, s=steps: ss.run(GBEST, problem, s, trace=t, **o)
            for trace in (False, True)
        }
        seconds, _ = race(jobs, rounds=5)
        table[f"tracing, {engine}"] = seconds[True] / seconds[False]
    jobs = {
        "memory": study(problem, 3000, engine="compiled"),
        "saved": lambda: study(
            problem, 3000, engine="compiled", folder=tempfile.mkdtemp(dir=".")
        )(),
    }
    seconds, _ = race(jobs)
    table["saving, compiled"] = seconds["saved"] / seconds["memory"]
    show("Time with a feature over time without", {"ratio": table})


def cores():
    os.sched_setaffinity(0, CORES)
    table = {}
    for engine, trials in [("compiled", 4000), ("numpy", 400)]:
        jobs = {k: study(bounded("rastrigin"), trials, engine=engine, jobs=k) for k in (1, 2)}
        seconds, _ = race(jobs, rounds=2)
        table[engine] = seconds[1] / seconds[2]
    os.sched_setaffinity(0, {max(CORES)})
    show("Two cores against one", {"ratio": table})


def fresh(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def start_up():
    jobs = {f"import {m}": lambda m=m: fresh(f"import {m}") for m in ("socialswarm", "pyswarms")}
    seconds, _ = race(jobs, rounds=5)
    first_call = """if True:
        import time, socialswarm as ss
        began = time.perf_counter()
        swarm, problem = ss.Swarm(ss.topologies.ring(20)), ss.problems.rastrigin(30)
        ss.run(swarm, problem, 1, engine="compiled", progress=False)
        print(time.perf_counter() - began)"""
    cache = tempfile.mkdtemp(dir=".")
    for name in ("first compiled call, compiling", "first compiled call, from the cache"):
        seconds[name] = float(fresh(first_call, NUMBA_CACHE_DIR=cache))
    show("Start-up", {"seconds": seconds})


def memory():
    code = """if True:
        import os, socialswarm as ss
        os.sched_setaffinity(0, range(os.cpu_count()))
        swarms, problems = {"a": ss.topologies.gbest(20)}, [ss.problems.sphere(30)]
        ss.Study(swarms, problems, 100_000, seed=1).run(jobs=2, progress=False)
        print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3)"""
    table = {"100,000 base-case trials, peak MB": float(fresh(code))}
    code = """if True:
        import socialswarm as ss
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3
        graph = ss.topologies.gbest(5000)
        before = peak()
        ss.Study({"a": graph}, [ss.problems.rastrigin(30)], 4, 100).run("large", progress=False)
        print(peak() - before)"""
    table["a saved study of gbest(5000), peak MB beyond the graph"] = float(fresh(code))
    folder, graphs = tempfile.mkdtemp(dir="."), {f"k={k}": ss.topologies.ring(9, k) for k in (2, 4)}
    ss.Study(graphs, [ss.problems.sphere(3)], 500_000, 10, seed=1).run(folder, progress=False)
    seconds, _ = race({"open": lambda: ss.load_results(folder).summary()}, rounds=1)
    table["a million rows, seconds to open and summarize"] = seconds["open"]
    show("Large studies", {"": table})


PARTS = [base_case, *routes.PARTS, bits, untuned, overheads, cores, start_up, memory]

if __name__ == "__main__":
    libraries = [
        "numpy",
        "numba",
        "mesa",
        "pygmo",
        "turboswarm",
        "pyswarms",
        "pymoo",
        "evosax",
        "jax",
        "deap",
    ]
    print(platform.platform(), f"Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in libraries))
    print("SIMD:", *np.show_config("dicts")["SIMD Extensions"]["found"])
    chosen = {part.__name__: part for part in PARTS}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # pyswarms writes a log file where it is imported
        for name in sys.argv[1:] or chosen:
            chosen[name]()
