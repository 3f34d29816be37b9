"""From a ring lattice to a random graph (Watts and Strogatz): what do shortcuts do for a swarm?

python scenarios/small_world.py [FOLDER]
"""

import sys
from pathlib import Path

import networkx as nx

import socialswarm as ss

out = Path(sys.argv[1] if len(sys.argv) > 1 else "out/small_world")
worlds = ss.GraphFamily(nx.connected_watts_strogatz_graph, n=40, k=4, p=[0, 0.03, 0.1, 0.3, 1])
results = ss.Study(
    algorithms={"small world": worlds},
    problems=[ss.problems.sphere(30), ss.problems.rastrigin(30)],
    trials=50,  # each on a graph of its own
    iterations=1000,
    seed=1,
).run(out, jobs=-1)

print(results.table.groupby("p")[["mean_path_length", "C"]].mean().round(2), end="\n\n")
summary = results.summary(by=["problem", "p"]).filter(regex="^problem|^p$|^median")
print(ss.Report.readable(summary).to_string(index=False))
print("Report:", results.report("Small worlds").save(out / "report.html"))
