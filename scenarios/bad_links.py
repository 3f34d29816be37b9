"""What does a bad link cost? Delay, loss, attention and noise against topology.

Then tests why failing links ruin a lattice without self. See docs/bad-links.md.
"""

from dataclasses import dataclass
from functools import partial

import command
import estimates
import matplotlib.style
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from scipy import stats

import socialswarm as ss

N, DIMENSIONS, STEPS, DOWN = 20, 30, 1000, 0.3
FUNCTIONS = ["sphere", "rastrigin", "griewank", "rosenbrock", "ackley", "schwefel"]
TOPOLOGIES = ["gbest", "von-neumann", "ring"]
FAULTS = {"delay": [1, 5], "link_failure": [0.1, 0.3], "attention": [1], "noise": [0.0001, 0.01]}
LASTING = [3, 10, 30, 100, STEPS]
INTACT = ss.Swarm(ss.topologies.von_neumann(N), include_self=False)
FAILING = INTACT.replace(link_failure=DOWN)


@dataclass(frozen=True)
class Remembering(ss.VectorRule):
    """Constriction, but toward the best that it ever heard, and not the best of this step."""

    chi: float = ss.Constriction().chi
    phi: float = ss.Constriction().phi
    hears_all = False

    def state(self, d):
        return {"cost": np.inf, "position": np.zeros(d)}

    def move(self, me, heard, r, u, t):
        k = heard.best
        if k >= 0 and heard.costs[k] < me.state.cost:
            me.state.cost = heard.costs[k]
            me.state.position[:] = heard.positions[k]
        elif me.state.cost == np.inf:
            me.state.position[:] = me.p
        pull = r[0] * (me.p - me.x) + r[1] * (me.state.position - me.x)
        v = self.chi * (me.v + self.phi * pull)
        return me.x + v, v, k


def outages(lasting: int, seed: int) -> ss.Schedule:
    """The lattice with each link down as often as in FAILING, but drawn anew only now and then."""
    rng, graphs = np.random.default_rng(seed), {}
    for step in range(1, STEPS + 1, lasting):
        graphs[step] = nx.empty_graph(INTACT.nodes)
        graphs[step].add_edges_from(edge for edge in INTACT.graph.edges if rng.random() >= DOWN)
    return ss.Schedule(graphs)


def slow_outages(lasting: int) -> ss.GraphFamily:
    """A swarm without self under such outages, which differ from trial to trial."""
    return ss.GraphFamily(outages, swarm={"include_self": False}, lasting=lasting)


def switches(trace: ss.Trace) -> float:
    """The share of moves with another informant than the move before."""
    return np.mean(trace.informants[1:] != trace.informants[:-1])


def improving(trace: ss.Trace) -> float:
    """The share of moves that improve the mover's best."""
    return np.count_nonzero(trace.events.iteration) / trace.informants.size


def run(options, name: str, swarms: dict, functions: list[str], **more) -> pd.DataFrame:
    """The table of a paired study, indexed by problem and algorithm."""
    problems = {each: getattr(ss.problems, each)(DIMENSIONS) for each in functions}
    trials, steps = (3, 200) if options.quick else (100, STEPS)
    study = ss.Study(swarms, problems, trials, steps, seed=1, graph_measures=False, **more)
    print(f"{name}: {len(study):,} trials", flush=True)
    table = study.run(options.out / "runs" / name, jobs=options.jobs).table
    return table.set_index(["problem", "algorithm", "trial"]).sort_index()


def lost(faulty: pd.Series, intact: pd.Series) -> estimates.Estimate:
    """The share of paired trials that end worse with the fault, and its exact interval."""
    test = stats.binomtest(int((faulty > intact).sum()), len(intact))
    return test.statistic, *test.proportion_ci()


def costs(report: ss.Report, study, functions: list[str]) -> None:
    """Each fault on each topology, with self, as is the default."""
    faults = {f"{name}={x}": {name: x} for name, levels in FAULTS.items() for x in levels}
    swarms = {
        f"{name}, {fault}": ss.Swarm(ss.topologies.NAMED[name](N), **setting)
        for name in TOPOLOGIES
        for fault, setting in {"none": {}, **faults}.items()
    }
    best = study("costs", swarms, functions)["best_value"]
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    axes = figure.subplots(1, len(functions), sharey=True, squeeze=False)[0]
    for ax, function in zip(axes, functions, strict=True):
        medians = pd.DataFrame(index=pd.Index(["none", *faults], name="fault"))
        for k, name in enumerate(TOPOLOGIES):
            intact, *faulty = (best[function, f"{name}, {fault}"] for fault in medians.index)
            medians[name] = [values.median() for values in (intact, *faulty)]
            share, low, high = np.transpose([lost(values, intact) for values in faulty])
            y = np.arange(len(faults)) + 0.2 * (k - 1)
            ax.errorbar(share, y, xerr=[share - low, high - share], fmt="osD"[k], ms=4, label=name)
        report.table(f"costs-{function}", medians, f"The median best value on {function}.")
        ax.axvline(0.5, color="black", linewidth=0.8)
        ax.set(title=function, xlabel="share of trials lost to the intact swarm", xlim=(0, 1.02))
    ax.set_yticks(range(len(faults)), faults)
    ax.invert_yaxis()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    report.figure("bad-links-costs", figure, "Right of the line, the fault hurts.")


def puzzle(report: ss.Report, study, functions: list[str]) -> None:
    """Links that fail anew in each step, beside as many that stay down."""
    faulty = {"failing": FAILING, "steady": slow_outages(STEPS)}
    best = study("puzzle", {"intact": INTACT, **faulty}, functions)["best_value"]
    rows = {f: {name: best[f, name].median() for name in ("intact", *faulty)} for f in functions}
    for function, row in rows.items():
        for name in faulty:
            row |= estimates.columns(
                f"{name}_lost", lost(best[function, name], best[function, "intact"])
            )
    table = pd.DataFrame(rows).T.rename_axis("function")
    report.table("puzzle", table, "Median best values, and the trials lost to the intact lattice.")


def recovered(*runs: np.ndarray) -> estimates.Estimate:
    """The share of the loss that a cure removes, from: failing, intact, and both with the cure."""

    def share(failing, intact, cured, cured_intact, axis):
        return 1 - (cured - cured_intact).mean(axis) / (failing - intact).mean(axis)

    interval = stats.bootstrap(runs, share, paired=True, method="percentile", rng=1)
    return share(*runs, 0), *interval.confidence_interval


def explanation(report: ss.Report, study) -> None:
    """On the sphere: remove the flicker but keep the loss, and the other way round."""
    swarms = {"intact": INTACT, "failing": FAILING}
    swarms |= {f"outages of {lasting}": slow_outages(lasting) for lasting in LASTING}
    changes = {
        "remembering": {"rule": Remembering()},
        "damped": {"rule": ss.Constriction(chi=0.6)},
        "with self": {"include_self": True},
    }
    for name, change in changes.items():
        swarms[f"intact, {name}"] = INTACT.replace(**change)
        swarms[f"failing, {name}"] = FAILING.replace(**change)
    four_links = 1 - 4 / (N - 1)
    swarms["any 4 links"] = INTACT.replace(graph=ss.topologies.gbest(N), link_failure=four_links)
    swarms["ring"] = INTACT.replace(graph=ss.topologies.ring(N))
    flow = {"switches": switches, "improving": improving}
    table = study("explanation", swarms, ["sphere"], flow=flow).loc["sphere"]
    digits = {name: np.log10(table.loc[name, "best_value"].to_numpy()) for name in swarms}

    means = table.groupby("algorithm")[list(flow)].mean().loc[list(swarms)]
    logs = pd.DataFrame(
        [estimates.columns("log10_best", estimates.mean(d)) for d in digits.values()]
    )
    meanings = {name: measure.__doc__ for name, measure in flow.items()}
    report.table("explanation", logs.set_index(means.index).join(means), columns=meanings)

    cures = {
        "Outages that last the whole run": (f"outages of {STEPS}", "intact"),
        "Remembering the best heard": ("failing, remembering", "intact, remembering"),
        "More damping": ("failing, damped", "intact, damped"),
    }
    claims = [
        ss.Claim(
            f"{text}: share of the loss removed",
            "",
            *recovered(*map(digits.get, ("failing", "intact", *pair))),
            above=0.75,
        )
        for text, pair in cures.items()
    ]
    flicker = estimates.mean(digits["any 4 links"] - digits["intact"])
    claims.append(
        ss.Claim("Flicker with no loss of links: powers of ten lost", "", *flicker, above=1)
    )
    report.claims("predictions", claims, "What must be so, if flicker is the cause.")

    ax = Figure(figsize=(6.4, 3.8), layout="constrained").add_subplot()
    shown = ["failing", *(f"outages of {lasting}" for lasting in LASTING)]
    middle, low, _ = np.transpose([estimates.mean(digits[name]) for name in shown])
    ax.errorbar([1, *LASTING], middle, middle - low, marker="o", label="30% of the links down")
    ax.axhline(digits["intact"].mean(), color="black", linestyle="--", label="intact")
    ax.axhline(digits["ring"].mean(), color="gray", linestyle=":", label="intact ring")
    ax.set(xscale="log", xlabel="steps between draws of which links are down")
    ax.set(ylabel="log₁₀ of the best value (lower is better)")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.legend()
    report.figure("bad-links-flicker", ax, "The lattice without self, on the sphere.")


def main() -> None:
    options = command.options(__file__, __doc__)
    study, functions = partial(run, options), FUNCTIONS[: 1 if options.quick else None]
    matplotlib.style.use("tableau-colorblind10")
    report = ss.Report("What does a bad link cost?")
    report.heading("Four faults on three topologies")
    costs(report, study, functions[:2])
    report.heading("Why failing links ruin a lattice without self")
    puzzle(report, study, functions)
    explanation(report, study)
    estimates.print_tables(report)
    command.publish(report, options)


if __name__ == "__main__":
    main()
