"""What the experiments that run as studies have in common."""

from pathlib import Path
from typing import Any

import networkx as nx

from ..studies import Results, Study
from ..swarm import Swarm

RUN_OPTIONS = ("jobs", "executor", "engine", "progress", "harmless")


def run_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Pick from a function's arguments those that it hands to `Study.run`."""
    return {name: arguments[name] for name in RUN_OPTIONS}


def as_swarm(given: Swarm | nx.Graph) -> Swarm:
    """Give the swarm, or the default one on a graph."""
    if not isinstance(given, Swarm | nx.Graph):
        raise TypeError(f"swarm must be an ss.Swarm or a networkx graph; got {given!r}")
    return given if isinstance(given, Swarm) else Swarm(given)


def completed(study: Study, folder: Any, name: str, options: dict[str, Any]) -> Results:
    """Run a study, into the subfolder `name` if there is a folder, and refuse any failed trial.

    Leaving such a trial out could bias an effect.
    """
    results = study.run(None if folder is None else Path(folder, name), **options)
    if len(results.failures):
        raise RuntimeError(
            f"{len(results.failures):,} of {len(study):,} runs failed, so the effect cannot be "
            f"measured. The first:\n{results.failures['traceback'].iloc[0]}"
        )
    return results
