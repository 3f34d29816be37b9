"""A trace on disk: one NumPy .npz archive of plain arrays and a JSON header. Nothing is pickled."""

import json
import os
import zipfile
import zlib
from typing import Any, TypeVar

import numpy as np

from ..swarm.adjacency import Adjacency
from ..topologies.labels import decode, encode
from . import format_1
from .recording import INTERVENTIONS, Events, PackedVoices, Recording

FORMAT = 2
SETTINGS = ("seed", "maximize", "order")
OPTIONAL = ("copied", "trajectory")
ARRAYS = ("informants", "tags", "positions", *OPTIONAL)

R = TypeVar("R", bound=Recording)


def save(trace: Recording, path: str | os.PathLike[str]) -> None:
    """Write a trace."""
    graphs = [graph for _, graph in trace.adjacencies]
    weighted = [not (graph.weights == 1).all() for graph in graphs]
    owners = [trace.node_data, *(data for g in graphs for data in (g.node_data, g.edge_data))]
    tables = {id(table): table for table in owners}  # a run may return to a graph many times
    place = {key: k for k, key in enumerate(tables)}
    header = {name: getattr(trace, name) for name in (*SETTINGS, *INTERVENTIONS)} | {
        "socialswarm_trace": FORMAT,
        "nodes": [encode(label) for label in trace.nodes],
        "graphs": [
            [int(first), graph.size, graph.directed, has_weights]
            for (first, graph), has_weights in zip(trace.adjacencies, weighted, strict=True)
        ],
        "attributes": [table and list(map(_encoded, table)) for table in tables.values()],
    }
    weights = [graph.weights for graph, has in zip(graphs, weighted, strict=True) if has]
    index = trace.informants.dtype
    arrays: dict[str, Any] = {
        "header": np.array(json.dumps(header).encode()),
        **{name: getattr(trace, name) for name in ARRAYS},
        "sources": np.concatenate([graph.sources for graph in graphs], dtype=index),
        "targets": np.concatenate([graph.targets for graph in graphs], dtype=index),
        "weights": np.concatenate([np.empty(0), *weights]),
        "attributes": np.array([place[id(table)] for table in owners]),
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
                return kind(**_fields(header, archive))
            if version == 1:
                old = kind(**_fields(*format_1.filled_in(header, archive)))
                listening = (header[name] for name in ("include_self", "link_failure", "weighting"))
                return format_1.migrate(old, *listening)
        except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"{path} is not a whole trace from Trace.save ({error})") from error
    raise ValueError(f"{path} is a trace of format {version!r}; this version reads 1 to {FORMAT}")


def _fields(header: dict[str, Any], archive: Any) -> dict[str, Any]:
    nodes = tuple(map(decode, header["nodes"]))
    tables = [
        table and tuple({decode(k): decode(v) for k, v in d} for d in table)
        for table in header["attributes"]
    ]
    node_data, *data = (tables[k] for k in archive["attributes"])
    sources, targets, weights = archive["sources"], archive["targets"], archive["weights"]
    adjacencies, end = [], 0
    for k, (first, size, directed, weighted) in enumerate(header["graphs"]):
        own, edges, end = np.broadcast_to(1.0, size), slice(end, end + size), end + size
        if weighted:
            own, weights = np.split(weights, [size])
        arrays = sources[edges], targets[edges], own
        adjacencies.append((first, Adjacency(nodes, *arrays, directed, *data[2 * k : 2 * k + 2])))
    packed = None
    if "voice_start" in archive:
        voices = (archive[f"voice_{name}"] for name in ("start", "source", "tag"))
        packed = PackedVoices._make([*voices, archive.get("voice_share")])
    return {
        "nodes": nodes,
        "node_data": node_data,
        "events": Events(*(archive[name] for name in Events._fields)),
        "packed": packed,
        "adjacencies": tuple(adjacencies),
        **{name: archive.get(name) if name in OPTIONAL else archive[name] for name in ARRAYS},
        **{name: header[name] for name in SETTINGS},
        **{name: tuple(map(tuple, header[name])) for name in INTERVENTIONS},
    }


def _encoded(attributes: dict[str, Any]) -> list[Any]:
    """Give attributes as pairs of JSON data, in the way of labels. Sequences become tuples."""

    def plain(value: Any) -> Any:
        value = value.tolist() if isinstance(value, np.ndarray) else value
        return tuple(map(plain, value)) if isinstance(value, list | tuple) else value

    return [[encode(name), encode(plain(value))] for name, value in attributes.items()]
