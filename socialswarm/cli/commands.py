"""What each subcommand does. A docstring here is also the subcommand's help."""

import argparse
from pathlib import Path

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
