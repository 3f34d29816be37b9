"""The results in the header of the program "Standard PSO 2007", given there to check a port by.

They are for clamping, random order and no rotation, from 100 runs. See docs/variants.md.
"""

import command
import pandas as pd

import socialswarm as ss

D, GOAL, PUBLISHED_RUNS = 30, 1e-4, 100
ROWS = [  # function, bounds, evaluations, what is measured, and the header's figure
    (ss.problems.sphere, (-100, 100), 6000, "mean", 0.69),
    (ss.problems.griewank, (-100, 100), 9000, "share under 0.0001", 0.14),
    (ss.problems.rosenbrock, (-9, 11), 40_000, "mean", 38.7),  # the program adds 1 to x in ±10
    (ss.problems.rastrigin, (-10, 10), 40_000, "mean", 54.8),
]


def main() -> None:
    options = command.options(__file__, __doc__)
    standard, rows = ss.variants.spso2007(D), []
    w, c = standard.rule.w, standard.rule.c
    swarms = {"spso2007": standard, "with Inertia": standard.replace(rule=ss.Inertia(w, c, c))}
    for function, bounds, evaluations, measure, published in ROWS:
        problem = function(D).replace(bounds=[bounds] * D, init_range=None)
        trials, evaluations = (3, 200) if options.quick else (400, evaluations)
        study = ss.Study(swarms, [problem], trials, evaluations=evaluations, seed=1)
        table = study.run(options.out / problem.name, jobs=options.jobs).table
        for name, values in table.groupby("algorithm")["best_value"]:
            values = values if measure == "mean" else values < GOAL
            # The header's figure is as uncertain as any mean of 100 of these runs.
            means = values.sample(10_000 * PUBLISHED_RUNS, replace=True, random_state=1)
            means = pd.Series(means.to_numpy().reshape(-1, PUBLISHED_RUNS).mean(axis=1))
            spread = means.quantile([0.025, 0.975])
            rows.append([problem.name, measure, published, name, values.mean(), *spread])
    columns = ["function", "measure", "header", "swarm", "ours", "ours_low", "ours_high"]
    print("In brackets: where 95% of the results of 100 runs lie")
    print(ss.Report.readable(pd.DataFrame(rows, columns=columns)).to_string(index=False))


if __name__ == "__main__":
    main()
