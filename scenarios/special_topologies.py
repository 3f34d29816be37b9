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

# What Section V reports: the share of trials solved, and their median iterations.
published = pd.DataFrame(
    [
        ("gbest", True, 0.85, 404.8),
        ("gbest", False, 0.80, None),
        ("ring", True, 0.94, 755.5),
        ("von-neumann", True, 0.98, None),
        ("von-neumann", False, 0.98, None),
    ],
    columns=["graph", "include_self", "paper_prop", "paper_iter"],
)
by = ["graph", "include_self"]
table = results.rank(by, on="mean_rank").filter(regex="^graph|^include_self|^rank")
table = table.merge(results.summary(by)).merge(published, how="left")
text = ss.Report.readable(table.round(2))
headings = {
    "graph": "graph",
    "include_self": "self",
    "rank": "rank",
    "performance": "value",
    "proportion": "solved",
    "paper_prop": "paper",
    "median_iterations": "iterations",
    "paper_iter": "paper",
}
text["include_self"] = table["include_self"].map({True: "yes", False: "no"})
text["performance"] = table["performance"].map("{:.2f}".format)
names = table["graph"] + table["include_self"].map({True: " with self", False: " without self"})
print("Six networks of 20 particles, each run 20 times on each of five functions, best first.\n")
print(text[list(headings)].to_string(index=False, header=list(headings.values())))
print("""
self        Whether a particle counts its own best among its neighbors'.
rank        The paper's ranking, on value, solved and iterations together. 1 is best.
value       The best value after 1,000 iterations, as a standard score. Lower is better.
solved      The share of runs that reached their function's goal. Higher is better.
iterations  The median number of iterations to reach it. Lower is better.
paper       What Kennedy and Mendes (2002) report for the column to its left.
[a, b]      A 95% confidence interval.""")
print(f"\nFirst: {names.iloc[0]}. Last: {names.iloc[-1]}.")
print(f"Fastest: {names[table['median_iterations'].idxmin()]}.", end=" ")
print(f"Most reliable: {names[table['proportion'].idxmax()]}.")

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
print(f"\nThe worst trial, {worst['trial_id']}, run again as agents:")
print(f"{model.best_value} as agents, {worst['best_value']} in the table")
print(f"Results and figures are in {out}")
