"""Make NetworkX graphs from arrays, with plain Python numbers as attributes."""

import gc
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any, cast

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from specgraph._types import Ints, NxGraph

# The objects of a batch stay in the cache from their lookup to their insertion.
_BATCH_EDGES = 2048


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Suspend the cyclic collector, whose passes would double the time of building."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def numbered_graph(n: int, **attributes: Sequence[Any]) -> NxGraph:
    """Return the nodes ``0..n-1``, with one value of each attribute per node."""
    G: Any = nx.Graph()
    nodes = list(range(n))
    G._node.update(zip(nodes, _build_attribute_dicts(n, attributes), strict=True))
    G._adj.update(zip(nodes, _build_attribute_dicts(n, {}), strict=True))
    return cast("NxGraph", G)


@pause_garbage_collection()
def add_edges(
    G: Any,
    nodes: Sequence[Hashable],
    tails: Ints,
    heads: Ints,
    attributes: Mapping[str, NDArray[Any]] | None = None,
) -> None:
    """Add edges between rows of `nodes`, with one value of each attribute per edge.

    `G` is a new `networkx.Graph` of those nodes. Filling its dicts directly is three
    times as fast as ``add_edges_from``.
    """
    count = len(nodes)
    objects = np.fromiter(nodes, object, count)
    neighborhoods = np.fromiter(map(G._adj.__getitem__, nodes), object, count)
    for start in range(0, len(tails), _BATCH_EDGES):
        batch = slice(start, start + _BATCH_EDGES)
        columns = {
            name: values[batch].tolist() for name, values in (attributes or {}).items()
        }
        for tail, head, tail_neighbors, head_neighbors, data in zip(
            objects[tails[batch]].tolist(),
            objects[heads[batch]].tolist(),
            neighborhoods[tails[batch]].tolist(),
            neighborhoods[heads[batch]].tolist(),
            _build_attribute_dicts(len(tails[batch]), columns),
            strict=True,
        ):
            tail_neighbors[head] = head_neighbors[tail] = data


def _build_attribute_dicts(
    count: int, columns: Mapping[str, Sequence[Any]]
) -> list[dict[str, Any]]:
    dicts: list[dict[str, Any]] = [{} for _ in repeat(None, count)]
    for name, values in columns.items():
        for data, value in zip(dicts, values, strict=True):
            data[name] = value
    return dicts
