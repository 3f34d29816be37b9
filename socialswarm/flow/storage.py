"""A trace on disk: one NumPy .npz archive of plain arrays and a JSON header. Nothing is pickled."""

import json
import os
import zipfile
import zlib
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ..swarm.adjacency import Adjacency
from ..topologies.labels import decode, encode
from . import format_1
from .recording import INTERVENTIONS, Events, PackedVoices, Recording

FORMAT = 2
SETTINGS = ("seed", "maximize", "order")
ARRAYS = ("informants", "tags", "positions", "places", "copied", "trajectory")

R = TypeVar("R", bound=Recording)


def save(trace: Recording, path: str | os.PathLike[str]) -> None:
    """Write a trace."""
    adjacencies = [adjacency for _, adjacency in trace.adjacencies]
    weighted = [not (adjacency.weights == 1).all() for adjacency in adjacencies]
    header = {name: getattr(trace, name) for name in (*SETTINGS, *INTERVENTIONS)} | {
        "socialswarm_trace": FORMAT,
        "nodes": [encode(label) for label in trace.nodes],
        "graphs": [
            [int(first), len(adjacency.sources), adjacency.directed, has_weights]
            for (first, adjacency), has_weights in zip(trace.adjacencies, weighted, strict=True)
        ],
    }
    weights = [w.weights for w, has in zip(adjacencies, weighted, strict=True) if has]
    index = trace.informants.dtype
    arrays: dict[str, Any] = {
        "header": np.array(json.dumps(header).encode()),
        **{name: getattr(trace, name) for name in ARRAYS},
        "sources": np.concatenate([adjacency.sources for adjacency in adjacencies], dtype=index),
        "targets": np.concatenate([adjacency.targets for adjacency in adjacencies], dtype=index),
        "weights": np.concatenate([np.empty(0), *weights]),
        **trace.events._asdict(),
        **{f"voice_{k}": v for k, v in (trace.packed._asdict() if trace.packed else {}).items()},
    }
    with open(path, "wb") as file:  # given a name, NumPy would add ".npz" to it
        np.savez_compressed(file, **{k: v for k, v in arrays.items() if v is not None})


def load(kind: type[R], path: str | os.PathLike[str]) -> R:
    """Read a trace, as an object of class `kind`."""
    with open(path, "rb") as file:
        try:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(archive["header"].item())
            version = header["socialswarm_trace"]
            if version == FORMAT:
                return kind(**_fields(header, archive), tags=archive["tags"])
            if version == 1:
                old = kind(**_fields(header | {"removed": []}, archive), tags=np.empty(0))
                listening = (header[name] for name in ("include_self", "link_failure", "weighting"))
                return format_1.migrate(old, *listening)
        except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"{path} is not a whole trace from Trace.save ({error})") from error
    raise ValueError(f"{path} is a trace of format {version!r}; this version reads 1 to {FORMAT}")


def _fields(header: dict[str, Any], archive: Any) -> dict[str, Any]:
    nodes = tuple(map(decode, header["nodes"]))
    sources, targets, weights = archive["sources"], archive["targets"], archive["weights"]
    ends = np.cumsum([0, *(graph[1] for graph in header["graphs"])])
    adjacencies = []
    for (first, size, directed, weighted), (a, b) in zip(
        header["graphs"], pairwise(ends), strict=True
    ):
        own, weights = (
            np.split(weights, [size]) if weighted else (np.broadcast_to(1.0, size), weights)
        )
        adjacencies.append((first, Adjacency(nodes, sources[a:b], targets[a:b], own, directed)))
    packed = None
    if "voice_start" in archive:
        voices = (archive[f"voice_{name}"] for name in ("start", "source", "tag"))
        packed = PackedVoices._make([*voices, archive.get("voice_share")])
    return {
        "nodes": nodes,
        "events": Events(*(archive[name] for name in Events._fields)),
        "packed": packed,
        **{name: archive.get(name) for name in ("copied", "trajectory")},
        "adjacencies": tuple(adjacencies),
        **{name: archive[name] for name in ("informants", "positions", "places")},
        **{name: header[name] for name in SETTINGS},
        **{name: tuple(map(tuple, header[name])) for name in INTERVENTIONS},
    }
