"""What each subcommand does. A docstring here is also the subcommand's help."""

import argparse
from pathlib import Path
from textwrap import fill

import socialswarm as ss

from ..draws import seed_or_new
from .swarms import PAPER, one_run, problems, swarms


def compare(given: argparse.Namespace) -> None:
    """Rank graphs by how well swarms do on them, and write a report."""
    from ..report.answer import printed

    tasks = problems(given, PAPER)
    rivals, evaluations = swarms(given, next(iter(tasks))), given.evaluations
    if len({swarm.size for swarm in rivals.values()}) > 1 and evaluations is None:
        if given.iterations is not None:
            raise ValueError("the graphs differ in size, so give --evaluations, not --iterations")
        evaluations = 20_000
    options = {"evaluations": evaluations, "run_on": given.run_on, "seed": given.seed}
    study = ss.Study(rivals, [*tasks.values()], given.trials, given.iterations, **options)
    results = study.run(given.out, jobs=given.jobs)
    budget = results.budget
    print(f"{len(results):,} trials of {budget.amount:,} {budget.unit}, seed {results.seed}")
    print(f"\n{printed(results)}")
    if given.out:
        report = results.report()
        report.export(Path(given.out, "exports"), given.figures)
        print(f"\nReport: {report.save(Path(given.out, 'report.html'))}")
    if len(results.failures):
        raise RuntimeError(f"{len(results.failures)} trials failed: {results.failures.error[0]}")


def trace(given: argparse.Namespace) -> None:
    """Write a page on which to explore who learned what from whom in one run."""
    from ..report.flow_page import on_flow

    page, report = (
        _page(given.out, "flow.html"),
        given.report and _page(given.report, "report.html"),
    )
    if report and report.resolve() == page.resolve():
        raise ValueError(f"--report and --out must be different files; got {str(page)!r} for both")
    (swarm, problem), seed = one_run(given), seed_or_new(given.seed)
    if isinstance(problem, ss.ProblemFamily):
        problem = problem.function(**problem.parameters, seed=seed)
    result = ss.run(
        swarm, problem, given.iterations, evaluations=given.evaluations, seed=seed, trace=True
    )
    assert result.trace is not None
    title = f"Information flow on {given.graphs[0]}"
    print(f"Best value {result.best_value:.6g}, seed {seed}; {result.message}")
    page.parent.mkdir(parents=True, exist_ok=True)
    print(f"Explorer: {ss.viewer.explore(result.trace, title=title).save(page)}")
    if report:
        print(f"Report: {on_flow(result, title).save(report)}")


def knockout(given: argparse.Namespace) -> None:
    """Silence each particle in turn, or cut each edge, to find whose voice matters."""
    from ..report.formats import readable
    from ..statistics.comparisons import ALPHA

    held = given.out and [path.name for path in Path(given.out).glob("[!.]*")]
    if held and "intact" not in held:
        raise ValueError(f"{given.out!r} holds other files, such as {held[0]!r}; use another --out")
    swarm, problem = one_run(given)
    iterations = 1000 if given.iterations is None else given.iterations
    options = {name: getattr(given, name) for name in ("edges", "at", "on", "seed", "jobs")}
    table = ss.counterfactuals.knockout(
        swarm, problem, given.trials, iterations, folder=given.out, **options
    )
    seed, ends = table.attrs["seed"], ["u", "v"] if given.edges else ["particle"]
    table = table.sort_values("effect", ascending=False, kind="stable", ignore_index=True)
    clear, kind = table[table["p_holm"] < ALPHA], "edge" if given.edges else "particle"
    design = (
        f"{given.trials:,} pairs of runs of {iterations:,} iterations for each {kind}, seed {seed}."
    )
    helpful = (clear["effect"] > 0.5).sum()
    finding = (
        f"Of the {len(table):,} {kind}s, the tests show {helpful:,} to help the swarm and "
        f"{len(clear) - helpful:,} to harm it (corrected p < {ALPHA})."
    )
    meaning = (
        f"effect is the chance that a run ends worse with the {kind} "
        f"{'cut' if given.edges else 'silenced'}, so 0.5 is no effect. Its 95% interval is in "
        "brackets, and p_holm is corrected for the number of rows."
    )
    shown = readable(table[[*ends, "effect", "effect_low", "effect_high", "p_holm"]])
    print(design, shown.to_string(index=False), fill(finding, 88), fill(meaning, 88), sep="\n\n")
    if given.out:
        report = ss.Report(f"Knockouts on {given.graphs[0]}")
        report.lead(finding)
        report.text(design)
        figure = ss.plots.knockout(table)
        report.figure("knockout", figure, "The effect of each knockout, with its 95% interval.")
        report.table("knockout", table, meaning)
        report.export(Path(given.out, "exports"), given.figures)
        print(f"\nReport: {report.save(Path(given.out, 'report.html'))}")


def view(given: argparse.Namespace) -> None:
    """Open the live page, to watch a swarm a step at a time."""
    ss.viewer.serve(port=given.port, open_browser=not given.no_browser)


def _page(given: str, name: str) -> Path:
    """Give the HTML file that an option names, or the file `name` in the folder that it names."""
    path = Path(given).expanduser()
    if path.is_dir() or not path.suffix:
        return path / name
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"a page's file must end in .html; got {given!r}")
    return path
