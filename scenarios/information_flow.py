"""Does information flow as Kennedy and Mendes (2002, section VII) say?

Their account: news spreads faster where paths are short, and a swarm does badly if it spreads
too fast or too slowly. This measures the speed on the named topologies and on small worlds.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import pandas as pd
from scipy import stats

import socialswarm as ss

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, default=Path("out/information_flow"))
parser.add_argument("--quick", action="store_true", help="a tiny run, to see that it works")
args = parser.parse_args()
trials, iterations = (3, 100) if args.quick else (50, 1000)

named = {name: make(20) for name, make in ss.topologies.NAMED.items()}
degrees = [2, 4, 10]
worlds = ss.GraphFamily(nx.connected_watts_strogatz_graph, n=20, k=degrees, p=[0, 0.1, 0.3, 1])
f = ss.problems
problems = [f.sphere(30), f.rastrigin(30), f.griewank(30), f.rosenbrock(30), f.schaffer_f6()]
results = ss.Study(
    {**named, "small world": worlds},
    problems[: 2 if args.quick else None],
    trials,
    iterations,
    run_on=10 * iterations,
    paired=False,  # each graph is one observation
    flow=["spread_speed", "catch_up_speed"],
    seed=1,
).run()

# Success counts to the end of the run, as in the paper; "early" only within the budget.
table = results.table.assign(early=results.table["iterations_to_criterion"] <= iterations)
measures = ["mean_path_length", "spread_speed", "catch_up_speed", "success", "early"]
graphs = table.groupby(["algorithm", "replicate"], sort=False)[measures].mean().astype(float)
kinds = graphs.groupby("algorithm", sort=False).mean()
kinds = kinds.join(results.summary().set_index("algorithm")[["proportion_low", "proportion_high"]])

samples = {"named topologies": kinds.loc[list(named)]}
samples |= {f"small worlds, k={k}": graphs.filter(like=f"k={k},", axis=0) for k in degrees}
samples["all small worlds"] = graphs.drop(list(named), level="algorithm")
rows = []
for name, sample in samples.items():
    ranks = sample.rank()
    for other in ("mean_path_length", "success", "early"):
        if ranks[other].nunique() > 1:
            shuffling = stats.PermutationMethod(rng=1)
            test = stats.pearsonr(ranks["spread_speed"], ranks[other], method=shuffling)
            rows.append((name, len(sample), other, test.statistic, test.pvalue))
correlations = pd.DataFrame(rows, columns=["sample", "n", "speed_against", "spearman", "p"])

figure, axes = plt.subplots(1, 3, figsize=(13, 4.6), layout="constrained")
speed = "speed of spread (1 / steps)"
panels = [
    ("mean_path_length", "spread_speed", "mean path length", speed),
    ("spread_speed", "early", speed, f"success by iteration {iterations:,}"),
    ("spread_speed", "success", speed, f"success by iteration {10 * iterations:,}"),
]
for ax, (x, y, xlabel, ylabel) in zip(axes, panels, strict=True):
    for k, color in zip(degrees, ["#0072B2", "#D55E00", "#009E73"], strict=True):
        sweep = kinds.filter(like=f"k={k},", axis=0)
        ax.plot(sweep[x], sweep[y], ".-", color=color, label=f"small worlds, k={k}")
    for name, marker in zip(named, "Dos*^v", strict=True):
        ax.plot(*kinds.loc[name, [x, y]], "k" + marker, fillstyle="none", ms=9, label=name)
    ax.set(xlabel=xlabel, ylabel=ylabel)
low, high = kinds["proportion_low"], kinds["proportion_high"]
axes[2].vlines(kinds["spread_speed"], low, high, "0.85", zorder=0)  # 95% intervals
axes[0].legend()

args.out.mkdir(parents=True, exist_ok=True)
figure.savefig(args.out / "information_flow.png", dpi=150)
table.to_csv(args.out / "trials.csv", index=False)
kinds.to_csv(args.out / "topologies.csv")
correlations.to_csv(args.out / "correlations.csv", index=False)
print(kinds.round(3).to_string(), correlations.round(4).to_string(index=False), sep="\n\n")
print(f"\nSaved in {args.out}")
