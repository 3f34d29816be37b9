"""What the experiments that run as studies have in common."""

from typing import Any

import networkx as nx

from ..studies import Results, Study
from ..swarm import Swarm


def as_swarm(given: Swarm | nx.Graph) -> Swarm:
    """Give the swarm, or the default one on a graph."""
    if not isinstance(given, Swarm | nx.Graph):
        raise TypeError(f"swarm must be an ss.Swarm or a networkx graph; got {given!r}")
    return given if isinstance(given, Swarm) else Swarm(given)


def completed(study: Study, folder: Any, **options: Any) -> Results:
    """Run a study. Refuse to go on without a failed trial: leaving it out could bias an effect."""
    results = study.run(folder, **options)
    if len(results.failures):
        raise RuntimeError(
            f"{len(results.failures):,} of {len(study):,} runs failed, so the effect cannot be "
            f"measured. The first:\n{results.failures['traceback'].iloc[0]}"
        )
    return results
