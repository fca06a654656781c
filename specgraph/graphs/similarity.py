"""Similarity graphs, which join nearby points."""

import math
import struct
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
lazy from scipy.spatial.distance import pdist

from specgraph._arrays.neighbors.points import (
    MAX_EXPONENT,
    Points,
    compute_squared_distances,
    project_to_sphere,
    rescale_points,
)
from specgraph._arrays.neighbors.search import create_range_search
from specgraph._arrays.neighbors.selection import select_neighbors
from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs import (
    MAX_BUILT_EDGES,
    check_choice,
    check_edge_count,
    read_integer,
    read_number,
    read_points,
)
from specgraph._inputs.sparse_points import read_dense_or_sparse_points
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import Csr, Floats, Ints, NxGraph
from specgraph.errors import InvalidInput
from specgraph.graphs._building import (
    add_edges,
    numbered_graph,
    pause_garbage_collection,
)

# The adjacency dicts of fewer points fit the cache in any order.
_MIN_REORDERED_POINTS = 10_000

type Metric = Literal["euclidean", "cosine"]
type CoordinateNames = str | Sequence[str] | None


def epsilon_graph(
    points: ArrayLike,
    epsilon: float,
    *,
    store_as: CoordinateNames = "pos",
    progress: bool | None = None,
) -> NxGraph:
    """Join the points whose distance is strictly below `epsilon`.

    Parameters
    ----------
    points : array_like
        One point per row.
    epsilon : float
        The Euclidean distance at which points are no longer joined.
    store_as : str, sequence of str or None
        The node attribute for the tuple of coordinates. File formats such as GraphML
        have no tuples: pass one name per coordinate, as in ``("x", "y")``, to store
        plain floats, or None to store nothing.
    progress
        As in `spectral_partition`.

    Returns
    -------
    networkx.Graph
        On the nodes ``0..n-1``.

    Examples
    --------
    >>> import specgraph as sg
    >>> list(sg.epsilon_graph([[0, 0], [0, 1], [0, 3]], 2).edges)
    [(0, 1)]
    """
    rows = read_points(points)
    epsilon = read_number("epsilon", epsilon, 0)
    _check_coordinate_names(store_as, rows)
    with report_progress("Finding neighbors", progress), limit_blas_threads():
        tails, heads = _find_close_pairs(rows, epsilon)
    return _build_point_graph(rows, store_as, tails, heads)


def _find_close_pairs(points: Floats, epsilon: float) -> tuple[Ints, Ints]:
    n = len(points)
    if not epsilon or n < 2:
        return np.arange(0), np.arange(0)
    scaled: Any
    scaled, exponent = rescale_points(points)
    with np.errstate(over="ignore"):
        # No distance reaches the upper bound, and the square of the lower is positive.
        radius = np.ldexp(epsilon, exponent).clip(2.0**-510, 2.0 ** (MAX_EXPONENT + 24))
    search = create_range_search(scaled, radius)
    if n * (n - 1) / 2 > MAX_BUILT_EDGES:
        # A random sample of this size misses no set that is dense enough to matter.
        min_sample_size = 64 + 20 * n / math.sqrt(MAX_BUILT_EDGES)
        order = np.random.default_rng(0).permutation(n)
        sample_size = pair_count = 0
        # The sample doubles until the estimate is clearly on one side of the limit.
        for queries in np.split(order, 2 ** np.arange(4, n.bit_length())):
            sample_size += len(queries)
            pair_count += search.count_neighbors(queries) - len(queries)
            estimate = pair_count / 2 * n / sample_size
            is_clear = not 0.5 < estimate / MAX_BUILT_EDGES < 2
            # No sampling error explains a hundredfold excess.
            is_excessive = sample_size >= 64 and estimate > 100 * MAX_BUILT_EDGES
            is_excessive |= pair_count > 2 * MAX_BUILT_EDGES
            if is_excessive or (is_clear and sample_size >= min_sample_size):
                break
        check_edge_count(
            f"With epsilon={epsilon:g}, the graph",
            estimate,
            "Lower epsilon, or use knn_graph.",
        )
    tails, heads = search.find_pairs().T
    is_close = np.sqrt(compute_squared_distances(scaled, tails, heads)) < radius
    return np.divmod(np.sort((tails * n + heads)[is_close]), n)


def knn_graph(
    points: ArrayLike | sparse.sparray | sparse.spmatrix,
    n_neighbors: int,
    *,
    metric: Metric = "euclidean",
    mutual: bool = False,
    sigma: float | None = None,
    store_as: CoordinateNames = "pos",
    progress: bool | None = None,
) -> NxGraph:
    """Join each point to its nearest others.

    Equal points are treated alike: a point that selects one of them selects them all.
    If there are more than ``n_neighbors + 8``, they select each other along a ring
    instead, and other points select them in rotation.

    Parameters
    ----------
    points : array_like or sparse matrix
        One point per row.
    n_neighbors : int
        How many others each point selects.
    metric : {"euclidean", "cosine"}
        The cosine distance is 1 minus the cosine of the angle. A row of zeros has no
        angle, and becomes an isolate.
    mutual : bool
        Join two points only if each selected the other.
    sigma : float, optional
        Weight an edge of length d by ``exp(-d² / (2 sigma²))``.
    store_as, progress
        As in `epsilon_graph`. No tuples are stored for sparse points.

    Returns
    -------
    networkx.Graph
        On the nodes ``0..n-1``.

    Examples
    --------
    >>> import specgraph as sg
    >>> list(sg.knn_graph([[0], [1], [3]], 1).edges)
    [(0, 1), (1, 2)]
    >>> list(sg.knn_graph([[1, 0], [0, 1], [9, 1], [1, 9]], 1, metric="cosine").edges)
    [(0, 2), (1, 3)]
    """
    rows = read_dense_or_sparse_points(points)
    n = rows.shape[0]
    count = read_integer("n_neighbors", n_neighbors, 1, n - 1)
    check_choice("metric", metric, Metric)
    sigma = None if sigma is None else read_number("sigma", sigma, 0, above=True)
    _check_coordinate_names(store_as, rows)
    if sparse.issparse(points) and isinstance(store_as, str):
        store_as = None
    # Typically a fifth of the selections, or more, are not mutual.
    check_edge_count(
        f"With {n:,} points and n_neighbors={count}, the graph",
        min(0.6 * count, (n - 1) / 2) * n,
        "Lower n_neighbors.",
    )
    with report_progress("Finding neighbors", progress), limit_blas_threads():
        edges = find_knn_edges(rows, count, metric, mutual=bool(mutual), sigma=sigma)
    weights = None if sigma is None else edges.data
    tails = get_entry_rows(edges.indptr)
    return _build_point_graph(rows, store_as, tails, edges.indices, weights)


def find_knn_edges(
    points: Points,
    count: int,
    metric: Metric,
    *,
    mutual: bool = False,
    sigma: float | None = None,
) -> Csr:
    """Return the upper triangle of the adjacency matrix of `knn_graph`."""
    n = points.shape[0]
    indices: Ints = np.arange(n)
    if metric == "cosine":
        points, indices = project_to_sphere(points)
    if len(indices) < 2:
        return sparse.csr_array((n, n))
    points, exponent = rescale_points(points)
    tails, heads = select_neighbors(points, min(count, len(indices) - 1))
    keys = np.sort(np.minimum(tails, heads) * n + np.maximum(tails, heads))
    is_repeat = np.r_[False, keys[1:] == keys[:-1]]
    tails, heads = np.divmod(keys[is_repeat if mutual else ~is_repeat], n)
    weights = np.ones(len(tails))
    if sigma is not None:
        distances = np.sqrt(compute_squared_distances(points, tails, heads))
        with np.errstate(over="ignore"):
            distances = np.ldexp(distances, -exponent)
            if metric == "cosine":
                distances = distances**2 / 2
            weights = np.exp(-0.5 * (distances / sigma) ** 2)
    indptr = np.searchsorted(indices[tails], np.arange(n + 1))
    return sparse.csr_array((weights, indices[heads], indptr), shape=(n, n))


def inverse_distance_graph(
    points: ArrayLike, *, store_as: CoordinateNames = "pos"
) -> NxGraph:
    """Join every two points, with a weight of one over their distance.

    Parameters
    ----------
    points : array_like
        One point per row, no two the same.
    store_as
        As in `epsilon_graph`.

    Returns
    -------
    networkx.Graph
        On the nodes ``0..n-1``.

    Examples
    --------
    >>> import specgraph as sg
    >>> sg.inverse_distance_graph([[0, 0], [3, 4]]).edges[0, 1]
    {'weight': 0.2}
    """
    rows = read_points(points)
    n = len(rows)
    _check_coordinate_names(store_as, rows)
    check_edge_count(
        f"The complete graph on {n:,} points", n * (n - 1) / 2, "Use knn_graph."
    )
    tails, heads = np.triu_indices(n, 1)
    scaled: Any
    scaled, exponent = rescale_points(rows)
    with np.errstate(divide="ignore", over="ignore"):
        weights = np.ldexp(1 / pdist(scaled), exponent) if n > 1 else np.zeros(0)
    if np.isinf(weights).any():
        pair = weights.argmax()
        raise InvalidInput(
            f"Points {tails[pair]} and {heads[pair]} coincide, so their weight would "
            "be infinite. Remove one, or use knn_graph."
        )
    return _build_point_graph(rows, store_as, tails, heads, weights)


def _check_coordinate_names(store_as: object, points: Points) -> None:
    if store_as is None or isinstance(store_as, str):
        return
    dimension = points.shape[1]
    if not (
        isinstance(store_as, Sequence)
        and all(isinstance(name, str) for name in store_as)
        and len(store_as) == len(set(store_as)) == dimension
    ):
        raise InvalidInput(
            f"store_as must be None, one attribute name, or {dimension} distinct names "
            f"(one per coordinate), not {store_as!r}."
        )


def _build_point_graph(
    points: Points,
    store_as: CoordinateNames,
    tails: Ints,
    heads: Ints,
    weights: Floats | None = None,
) -> NxGraph:
    n = points.shape[0]
    if isinstance(points, np.ndarray) and n > _MIN_REORDERED_POINTS:
        # In order along one axis, consecutive edges update dicts that are in the cache.
        axis = np.ptp(points[:: n // 64] / 2, axis=0).argmax()
        rows = np.argsort(points[:, axis], kind="stable")
        indptr = np.searchsorted(tails, np.arange(n + 1))
        order = sparse.csr_array((np.arange(len(tails)), heads, indptr), (n, n))[
            rows
        ].data
        tails, heads = tails[order], heads[order]
        weights = None if weights is None else weights[order]
    with pause_garbage_collection():
        G = numbered_graph(n, **_list_coordinates(points, store_as))
        attributes = None if weights is None else {"weight": weights}
        add_edges(G, range(n), tails, heads, attributes)
    return G


def _list_coordinates(
    points: Points, store_as: CoordinateNames
) -> dict[str, Sequence[Any]]:
    if store_as is None:
        return {}
    rows = points if isinstance(points, np.ndarray) else points.toarray()
    if isinstance(store_as, str):
        return {store_as: list(struct.iter_unpack(f"{rows.shape[1]}d", rows))}
    return dict(zip(store_as, rows.T.tolist(), strict=True))
