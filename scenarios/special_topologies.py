"""The special graphs of Kennedy and Mendes (2002), with and without self, on their five functions.

python scenarios/special_topologies.py [FOLDER]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import socialswarm as ss
from socialswarm import problems, topologies

out = Path(sys.argv[1] if len(sys.argv) > 1 else "out/special_topologies")

graphs = {name: make(20) for name, make in topologies.NAMED.items()}  # "small" is a stand-in
functions = [
    problems.sphere(30),
    problems.rastrigin(30),
    problems.griewank(30),
    problems.rosenbrock(30),
    problems.schaffer_f6(),
]
# The paper prints φ = 2.01. It leaves the order and the first velocities unstated; these fit it.
reading = {"rule": ss.Constriction(phi=2.01), "order": "sequential", "initial_velocity": "uniform"}

results = ss.Study(
    algorithms={name: ss.Swarm(graph, **reading) for name, graph in graphs.items()},
    factors={"include_self": [True, False]},
    problems=functions,
    trials=20,
    iterations=1000,
    run_on=10_000,
    seed=2002,
).run(out, jobs=-1)

# What Section V reports. Its performance is standardized among 70 groups, ours among these 12.
published = pd.DataFrame(
    [
        ("gbest", True, None, 0.85, 404.8),
        ("gbest", False, 0.234, 0.80, None),
        ("ring", True, None, 0.94, 755.5),
        ("von-neumann", True, -0.173, 0.98, None),
        ("von-neumann", False, None, 0.98, None),
        ("star", True, 1.396, None, None),  # it does not say whether the star had self
    ],
    columns=["graph", "include_self", "paper_perf", "paper_prop", "paper_iter"],
)
table = results.summary(by=["graph", "include_self"]).merge(published, how="left")
columns = "graph|include_self|^performance|^proportion|^median_iterations|^paper"
print(ss.Report.readable(table.filter(regex=columns)).to_string(index=False))

figure, axes = plt.subplots(2, 3, figsize=(9, 6), layout="constrained")
for (name, graph), ax in zip(graphs.items(), axes.flat, strict=True):
    ss.plots.network(graph, ax, title=name)
figure.savefig(out / "graphs.png")

figure, axes = plt.subplots(5, 2, figsize=(10, 14), layout="constrained", sharey="row")
for function, row in zip(functions, axes, strict=True):
    curves = results.curves_by(["include_self", "graph"], function.name)
    for with_self, ax in zip([True, False], row, strict=True):
        title = f"{function.name}, {'with' if with_self else 'without'} self"
        ss.plots.convergence({name: curves[with_self, name] for name in graphs}, ax, title=title)
figure.savefig(out / "convergence.png")

# Any row can be run again as Mesa agents, and comes to the very same value.
worst = results.table.loc[results.table["best_value"].idxmax()]
model = results.replay(worst["trial_id"])
while model.iteration < 1000:
    model.step()
print(f"\n{worst['trial_id']}: {worst['best_value']} in the table, {model.best_value} as agents")
print(f"Results and figures are in {out}")
