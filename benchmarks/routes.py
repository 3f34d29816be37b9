"""The routes that users take off the base case, each timed beside a plain study in one race."""

import subprocess
import sys
import time
from dataclasses import dataclass

import mesa_baseline
import networkx as nx
import numpy as np
import pandas as pd
import peers
from peers import ITERATIONS, D, N
from timing import GBEST, race, show, study

import socialswarm as ss
from socialswarm.arithmetic import cos2pi, norm, normal

LATTICE, RASTRIGIN = ss.Swarm(ss.topologies.von_neumann(N)), ss.problems.rastrigin(D)
BOX, TRIALS = [(-5.12, 5.12)] * D, 400


@dataclass(frozen=True)
class Hypersphere(ss.VectorRule):
    """Standard PSO 2011's move, as a user would write it."""

    particle_draws = 1
    hears_all = False

    def move(self, me, heard, r, u, t):
        pull = 1.193 * ((me.p - me.x) / 2 if me.own_informant else (me.p + me.g - 2 * me.x) / 3)
        direction = normal(r[0], r[1])
        v = 0.721 * me.v + pull + direction * (u[0] * norm(pull) / norm(direction))
        return me.x + v, v, heard.best


@dataclass(frozen=True)
class Exemplars(ss.VectorRule):
    """Comprehensive learning, as in the manual."""

    draws = 4

    def state(self, d):
        return {"exemplars": np.full(d, -1), "stale": 7}

    def move(self, me, heard, r, u, t):
        exemplars, m = me.state.exemplars, len(heard.costs)
        me.state.stale += me.found < t - 1
        if me.state.stale >= 7:
            me.state.stale = 0
            for j in range(len(exemplars)):
                a, b = int(r[2][j] * m), int(r[3][j] * m)
                winner = a if heard.costs[a] < heard.costs[b] else b
                exemplars[j] = winner if r[1][j] < 0.3 else -1
        q = me.p.copy()
        for j, k in enumerate(exemplars):
            if k >= 0:
                q[j] = heard.positions[k, j]
        v = 0.6 * me.v + 1.49445 * r[0] * (q - me.x)
        return me.x + v, v, exemplars


def own_rastrigin(x):
    for j in range(len(x)):
        x[j] = x[j] * x[j] - 10 * cos2pi(x[j]) + 10
    return x.sum()


def compiled(swarm=LATTICE, problem=RASTRIGIN, trials=TRIALS, **design):
    def job():
        made = ss.Study({"a": swarm}, [problem], trials, ITERATIONS, seed=1, **design)
        return made.run(engine="compiled", progress=False).table.best_value

    return job


def settings():
    """Each row is a job, the job that it is measured against, and the most that it may take."""
    links = {"delay": 3, "link_failure": 0.1, "attention": 2, "noise": 0.01}
    roles = {"roles": {0: ss.FullyInformed(), 7: ss.Constriction(phi=2.2)}}
    events = {"events": [ss.Silence(3, 100), ss.Cut(0, 1, 200), ss.Remove(9, 900)]}
    informed, own = LATTICE.replace(rule=ss.FullyInformed()), ss.njit(own_rastrigin)
    rows = {
        **{name: (compiled(LATTICE.replace(**{name: links[name]})), "plain", 2) for name in links},
        "roles": (compiled(LATTICE.replace(**roles)), "plain", 2),
        "events": (compiled(LATTICE.replace(**events)), "plain", 2),
        "all of those": (compiled(LATTICE.replace(**links, **roles, **events)), "plain", 4),
        "gbest, failing links": (compiled(GBEST.replace(link_failure=0.1)), "plain", 2.5),
        "AdaptiveRandom": (compiled(LATTICE.replace(rewire=ss.AdaptiveRandom())), "plain", 3),
        "rotated": (compiled(problem=ss.problems.rastrigin(D, shift=1, rotate=1)), "plain", 3),
        "own Numba function": (compiled(problem=ss.Problem(own, init_range=BOX)), "plain", 3),
        "own Standard PSO 2011": (compiled(LATTICE.replace(rule=Hypersphere())), "plain", 3),
        "own CLPSO": (compiled(LATTICE.replace(rule=Exemplars())), "plain", 3),
        "own CLPSO, gbest": (compiled(GBEST.replace(rule=Exemplars())), "plain", 3),
        "2 dimensions": (compiled(problem=ss.problems.rastrigin(2)), "plain", 5),
        "flow=True": (compiled(flow=True), "plain", 1.75),
        "FullyInformed": (compiled(informed), "plain", np.nan),
        "FullyInformed, flow=True": (compiled(informed, flow=True), "FullyInformed", 3),
    }
    seconds, _ = race({"plain": compiled()} | {name: row[0] for name, row in rows.items()})
    nanoseconds = 1e9 * seconds / (TRIALS * N * D * ITERATIONS)
    nanoseconds["2 dimensions"] *= D / 2
    ratios = {name: nanoseconds[name] / nanoseconds[row[1]] for name, row in rows.items()}
    table = {
        "ns": nanoseconds,
        "ratio": ratios,
        "aim": {name: row[2] for name, row in rows.items()},
    }
    show("Settings, per coordinate update", pd.DataFrame(table).reindex(nanoseconds.index))


def python_objectives():
    import ioh

    rastrigin, inside, f8 = peers.objective("rastrigin"), [], ioh.get_problem(8, 1, D)
    listed = np.random.default_rng(0).uniform(-5, 5, (N, D)).tolist()

    def timed(x):
        began = time.perf_counter()
        values = rastrigin(x)
        inside.append(time.perf_counter() - began)
        return values

    def own_time():
        """How long the function itself takes over a study's points."""
        inside.clear()
        study(ss.Problem(timed, init_range=BOX, vectorized=True), TRIALS, LATTICE)()
        return 1e9 * sum(inside) / (TRIALS * N * D * ITERATIONS)

    def minimize():
        options = {"swarm": LATTICE, "vectorized": True, "seed": 1}
        ss.minimize(rastrigin, BOX, iterations=30 * ITERATIONS, progress=False, **options)

    def ask_and_tell():
        search = ss.AskTell(LATTICE, BOX, seed=1)
        for _ in range(30 * ITERATIONS):
            search.tell(rastrigin(search.ask()))

    vectorized = ss.Problem(rastrigin, init_range=BOX, vectorized=True)
    in_turns = LATTICE.replace(order="sequential")
    jobs = {  # each with its number of trials
        "plain study": (compiled(), TRIALS),
        "study of a vectorized function": (study(vectorized, TRIALS, LATTICE), TRIALS),
        "the same in sequential order": (study(vectorized, TRIALS, in_turns), TRIALS),
        "ioh's f8 alone": (lambda: [f8(listed) is None for _ in range(40 * ITERATIONS)], 40),
        "study of ioh's f8": (study(f8, TRIALS, LATTICE), TRIALS),
        "minimize": (minimize, 30),
        "AskTell": (ask_and_tell, 30),
    }
    seconds, _ = race({name: job for name, (job, _) in jobs.items()})
    counts = pd.Series({name: count for name, (_, count) in jobs.items()})
    nanoseconds = 1e9 * seconds / counts / (N * D * ITERATIONS)
    nanoseconds["the function's own time"] = own_time()
    show("Python objectives, per coordinate update", {"ns": nanoseconds})


def knockout():
    code = """if True:
        import sys, time, networkx as nx, socialswarm as ss
        graph, problem = nx.les_miserables_graph(), ss.problems.rastrigin(30)
        ss.run(ss.Swarm(graph), problem, 1, engine="compiled")
        began = time.perf_counter()
        if sys.argv[1] == "knockout":
            ss.counterfactuals.knockout(graph, problem, 500, 1000, seed=1, progress=False)
        else:
            ss.Study({"a": graph}, [problem], 500 * 78, 1000, seed=1).run(progress=False)
        peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3
        print(time.perf_counter() - began, peak)"""
    table = {
        name: map(float, subprocess.check_output([sys.executable, "-c", code, name]).split())
        for name in ("plain", "knockout")
    }
    rows = {
        name: dict(zip(("seconds", "peak MB"), row, strict=True)) for name, row in table.items()
    }
    show("Les Misérables, 78 × 500 trials", rows)


def social_learning():
    graph, table = nx.complete_graph(100), {}
    for choose, sample in [("best", 3), ("best", 9), ("common", 3), ("common", 9)]:
        ways = {
            "Mesa": (mesa_baseline.with_mesa, 10),
            "ours": (mesa_baseline.with_socialswarm, 500),
        }
        jobs = {k: lambda w=w, c=choose, s=sample: w[0](graph, c, s, w[1]) for k, w in ways.items()}
        seconds, means = race(jobs, rounds=2)
        column = 1e9 * seconds / pd.Series({name: 100 * m[:, 1:].size for name, m in means.items()})
        column["times as fast"] = column["Mesa"] / column["ours"]
        table[f"{choose} of {sample}"] = column
    show("The 2016 study with the group's mean at every step, ns a move", table)


PARTS = [settings, python_objectives, knockout, social_learning]
