"""A NetworkX backend, as in ``nx.algebraic_connectivity(G, backend="specgraph")``.

Each function has the signature of NetworkX's, and returns what NetworkX documents.
NetworkX imports this module only when a call asks for the backend.
"""

from collections.abc import Hashable, Mapping
from itertools import compress, pairwise
from random import Random
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph._arrays.traversal import label_components
from specgraph._eigen import Accuracy
from specgraph._inputs import (
    Graph,
    Nodes,
    read_arcs,
    read_graph,
    read_number,
    read_seed,
)
from specgraph._inputs.weights import read_weights
from specgraph._partitioner.communities.leiden import maximize_modularity
from specgraph._runtime import limit_blas_threads
from specgraph._types import Floats, Laplacian, NxGraph, Seed, Weight
from specgraph.errors import InvalidInput
from specgraph.results import Partition
from specgraph.spectral._requests import (
    VALUE_ACCURACY,
    VECTOR_ACCURACY,
    compute_fiedler_pair,
)

_METHODS = ("tracemin", "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg")


def convert_from_nx(G: NxGraph, **_: Any) -> NxGraph:
    """Return `G` itself. Each call reads it anew, so no result can be stale."""
    return G


def convert_to_nx[T](result: T, **_: Any) -> T:
    """Return `result` itself, which is of NetworkX's type already."""
    return result


def can_run(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool | str:
    """Return True, or the reason why this backend declines the call."""
    if name != "leiden_communities":
        return True
    if kwargs.get("metric") != "modularity":
        return "only metric='modularity' is implemented"
    if kwargs.get("max_level") is not None:
        return "max_level is not implemented"
    G = args[0] if args else kwargs["G"]
    return "directed graphs are not implemented" if G.is_directed() else True


def algebraic_connectivity(
    G: NxGraph,
    weight: str | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Seed = None,
) -> float:
    """Return the second smallest eigenvalue of the Laplacian."""
    _check_method(method)
    graph = _read_absolute_weights(G, weight)
    return _compute_pair(graph, normalized, VALUE_ACCURACY, seed)[0]


def fiedler_vector(
    G: NxGraph,
    weight: str | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Seed = None,
) -> Floats:
    """Return the eigenvector of the second smallest eigenvalue of the Laplacian."""
    _check_method(method)
    graph = _read_absolute_weights(G, weight)
    if label_components(graph.adjacency).any():
        raise InvalidInput("graph is not connected.")
    if graph.n == 2:
        return np.array([1.0, -1.0])
    # This sign puts the first node in the first set of `spectral_bisection`.
    return 0.0 - _compute_pair(graph, normalized, VECTOR_ACCURACY, seed)[1]


def spectral_bisection(
    G: NxGraph,
    weight: str | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Seed = None,
) -> tuple[set[Hashable], set[Hashable]]:
    """Return the nodes with negative entries in the Fiedler vector, and the rest."""
    is_negative = fiedler_vector(G, weight, normalized, tol, method, seed) < 0
    return set(compress(G, is_negative)), set(compress(G, ~is_negative))


def spectral_ordering(
    G: NxGraph,
    weight: str | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Seed = None,
) -> list[Hashable]:
    """Return the nodes of each component in turn, sorted by its Fiedler vector."""
    if not len(G):
        raise InvalidInput("graph is empty.")
    _check_method(method)
    graph, rng = _read_absolute_weights(G, weight, allow_directed=True), read_seed(seed)
    labels = label_components(graph.adjacency)
    first_rows = np.unique(labels, return_index=True)[1][labels]
    order = np.argsort(first_rows, kind="stable")
    adjacency = graph.adjacency[order][:, order] if labels.any() else graph.adjacency
    starts = np.flatnonzero(np.diff(first_rows[order], prepend=-1, append=graph.n))
    for start, stop in pairwise(starts.tolist()):
        if stop - start > 2:
            rows = slice(start, stop)
            component = Graph(Nodes(range(stop - start)), adjacency[rows, rows])
            _, vector = _compute_pair(component, normalized, VECTOR_ACCURACY, rng)
            order[rows] = order[rows][np.argsort(-vector, kind="stable")]
    return [graph.nodes[row] for row in order.tolist()]


def leiden_communities(
    G: NxGraph,
    *,
    weight: str | None = "weight",
    resolution: float = 1.0,
    max_level: None = None,
    seed: Random,
    metric: str = "modularity",
    theta: float = 0.01,
) -> list[set[Hashable]]:
    """Return connected communities of high modularity, the largest first."""
    resolution = read_number("resolution", resolution, 0)
    _discard_cached_conversion(G)
    # NetworkX allows an attribute that no edge has.
    if not any(weight in data for _, _, data in G.edges(data=True)):
        weight = None
    graph = read_graph(G, weight)
    # A self-loop adds twice its weight to its node's degree.
    loops = list(nx.selfloop_edges(G, data=True))
    weights = read_weights([loop[2] for loop in loops], lambda i: loops[i][:2], weight)
    rows = graph.nodes.find_rows([loop[0] for loop in loops], "G")
    loop_degrees = np.bincount(rows, 2 * weights, graph.n)
    rng = read_seed(seed.randrange(2**31))
    with limit_blas_threads():
        labels = maximize_modularity(
            graph.adjacency, resolution, graph.n, 1, rng, loop_degrees=loop_degrees
        )
    return Partition(graph.nodes, labels, np.nan, "modularity").communities


def _check_method(method: str) -> None:
    if method not in _METHODS:
        raise InvalidInput(f"unknown method {method!r}.")


def _discard_cached_conversion(G: NxGraph) -> None:
    """Remove `G` from its own cache, where NetworkX would warn of it as stale."""
    cache = getattr(G, "__networkx_cache__", None) or {}
    cache.get("backends", {}).pop("specgraph", None)


def _read_absolute_weights(
    G: NxGraph, name: Any, *, allow_directed: bool = False
) -> Graph:
    """Read `G` as NetworkX's spectral functions do: any name, and absolute values."""
    _discard_cached_conversion(G)

    def read(weight: Weight) -> Graph:
        if not (allow_directed and G.is_directed()):
            return read_graph(G, weight)
        nodes, arcs = read_arcs(G, weight)
        return Graph(nodes, sparse.csr_array(arcs + arcs.T))

    try:
        return read(name)  # Several times faster than a weight function.
    except InvalidInput:
        return read(lambda _u, _v, data: abs(data.get(name, 1)))


def _compute_pair(
    graph: Graph, normalized: bool, accuracy: Accuracy, seed: Seed
) -> tuple[float, Floats]:
    if graph.n < 2:
        raise InvalidInput("graph has less than two nodes.")
    laplacian: Laplacian = "symmetric" if normalized else "unnormalized"
    with limit_blas_threads():
        return compute_fiedler_pair(graph, laplacian, accuracy, read_seed(seed))
