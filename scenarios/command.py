"""The command line that the larger scenarios share."""

import argparse
from pathlib import Path

import pandas as pd

import socialswarm as ss


def options(script: str, description: str | None, **flags: str) -> argparse.Namespace:
    """`out`, `jobs`, `quick`, and any `flags` with their help. A quick run has its own folder."""
    parser = argparse.ArgumentParser(description=description)
    default = Path("out", Path(script).stem)
    parser.add_argument("--out", type=Path, default=default, help=f"folder (default: {default})")
    parser.add_argument("--jobs", type=int, default=-1, help="cores to use (default: all)")
    parser.add_argument("--quick", action="store_true", help="a tiny run, only to see it work")
    for name, text in flags.items():
        parser.add_argument(f"--{name}", action="store_true", help=text)
    given = parser.parse_args()
    if given.jobs < 1 and given.jobs != -1:
        parser.error(f"--jobs must be at least 1, or -1 for all cores; got {given.jobs}")
    if given.quick:
        given.out /= "quick"
    return given


def run(study: ss.Study, folder: Path, jobs: int) -> pd.DataFrame:
    """The study's whole table. Trials that `folder` holds already are not run again."""
    print(f"{folder}: {len(study):,} trials", flush=True)
    results = study.run(folder, jobs=jobs, engine="compiled")
    if len(results.failures):
        raise RuntimeError(f"some trials failed: see {folder / 'failures.json'}")
    return results.table


def publish(report: ss.Report, options: argparse.Namespace) -> None:
    """Write the page, and beside it each table and figure as a file."""
    if options.quick:
        report.title += " (a quick run, too small to conclude anything from)"
    report.export(options.out / "exports", figures="png")
    print(f"Report: {report.save(options.out / 'report.html')}")
