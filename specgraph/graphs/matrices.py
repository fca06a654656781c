"""The matrices of a graph, of a partition and of the fairness constraints."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from specgraph._arrays.cuts import compute_node_masses, sum_by_label
from specgraph._eigen import build_group_constraint
from specgraph._inputs import (
    MAX_DENSE_ENTRIES,
    check_choice,
    check_limit,
    read_edge_list,
    read_graph,
    read_groups,
    read_nodes,
    read_partition,
    read_representation,
)
from specgraph._types import (
    Csr,
    Floats,
    GraphLike,
    LabelsLike,
    Laplacian,
    Missing,
    Objective,
    Weight,
)


def adjacency_matrix(
    G: GraphLike,
    nodelist: Iterable[Hashable] | None = None,
    *,
    weight: Weight = "weight",
) -> Csr:
    """Return the weighted adjacency matrix W, whose diagonal is zero.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`.
    nodelist : iterable of nodes, optional
        The order of the rows; ``list(G)`` by default. Fewer nodes give the matrix of
        the subgraph on them.

    Returns
    -------
    scipy.sparse.csr_array

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.adjacency_matrix(nx.path_graph(3)).toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    adjacency = read_graph(G, weight, nodelist).adjacency
    return adjacency if isinstance(G, nx.Graph | np.ndarray) else adjacency.copy()


def degree_matrix(
    G: GraphLike,
    nodelist: Iterable[Hashable] | None = None,
    *,
    weight: Weight = "weight",
) -> Csr:
    """Return the diagonal matrix D of weighted degrees.

    Parameters
    ----------
    G, nodelist, weight
        As in `adjacency_matrix`.

    Returns
    -------
    scipy.sparse.csr_array

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.degree_matrix(nx.path_graph(3)).diagonal()
    array([1., 2., 1.])
    """
    return _build_diagonal(read_graph(G, weight, nodelist).degrees)


def incidence_matrix(
    G: GraphLike,
    nodelist: Iterable[Hashable] | None = None,
    *,
    edgelist: Iterable[tuple[Any, ...]] | None = None,
    weight: Weight = "weight",
) -> Csr:
    """Return the incidence matrix B, for which ``B @ B.T`` is the Laplacian.

    An edge of weight w has ``+sqrt(w)`` at its earlier node and ``-sqrt(w)`` at its
    later one.

    Parameters
    ----------
    G, nodelist, weight
        As in `adjacency_matrix`.
    edgelist : iterable of edges, optional
        The order of the columns. An edge listed several times shares its weight among
        its columns, and a loop's column is zero. By default the order is that of
        ``G.edges``, with parallel edges merged, and no loops or edges of weight 0.

    Returns
    -------
    scipy.sparse.csr_array

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.incidence_matrix(nx.Graph([(0, 1, {"weight": 4})])).toarray()
    array([[ 2.],
           [-2.]])
    """
    n, endpoints, weights = read_edge_list(G, weight, nodelist, edgelist)
    rows = np.column_stack([endpoints.min(axis=0), endpoints.max(axis=0)]).ravel()
    values = np.outer(np.sqrt(weights), [1, -1]).ravel()
    indptr = np.arange(0, len(rows) + 1, 2, dtype=rows.dtype)
    matrix = sparse.csc_array((values, rows, indptr), shape=(n, len(weights)))
    matrix.eliminate_zeros()
    return matrix.tocsr()


def laplacian_matrix(
    G: GraphLike,
    nodelist: Iterable[Hashable] | None = None,
    *,
    laplacian: Laplacian = "unnormalized",
    weight: Weight = "weight",
) -> Csr:
    """Return a Laplacian matrix. An isolate's row is zero in all three.

    Parameters
    ----------
    G, nodelist, weight
        As in `adjacency_matrix`.
    laplacian : {"unnormalized", "random_walk", "symmetric"}
        ``L = D - W``, ``D⁻¹ L`` or ``D^-½ L D^-½``.

    Returns
    -------
    scipy.sparse.csr_array

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.laplacian_matrix(nx.path_graph(3), laplacian="random_walk").toarray()
    array([[ 1. , -1. ,  0. ],
           [-0.5,  1. , -0.5],
           [ 0. , -1. ,  1. ]])
    """
    check_choice("laplacian", laplacian, Laplacian)
    graph = read_graph(G, weight, nodelist)
    W, degrees = graph.adjacency, graph.degrees
    if laplacian == "unnormalized":
        return _build_diagonal(degrees) - W
    if laplacian == "random_walk":
        divisors = degrees.repeat(np.diff(W.indptr))
    else:
        sqrt_degrees = np.sqrt(degrees)
        divisors = sqrt_degrees.repeat(np.diff(W.indptr)) * sqrt_degrees[W.indices]
    scaled = sparse.csr_array((W.data / divisors, W.indices, W.indptr), shape=W.shape)
    return _build_diagonal(np.sign(degrees)) - scaled


def _build_diagonal(values: Floats) -> Csr:
    return sparse.diags_array(values, format="csr")


def indicator_matrix(
    G: GraphLike,
    partition: LabelsLike,
    *,
    objective: Objective = "normalized",
    weight: Weight = "weight",
) -> Floats:
    """Return the n by k matrix H for which ``trace(H.T @ L @ H)`` is the cut.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`.
    partition : Partition, str, mapping, list of sets or array
        Columns follow integer labels in increasing order, and other labels in order of
        first appearance.
    objective : {"normalized", "ratio"}
        A cluster's column is its indicator over the root of its volume, or of its
        size. With volume 0 the column is zero.

    Returns
    -------
    numpy.ndarray

    Examples
    --------
    >>> import networkx as nx, numpy as np, specgraph as sg
    >>> G = nx.path_graph(4)
    >>> H = sg.indicator_matrix(G, [0, 0, 1, 1], objective="ratio")
    >>> print(round(np.trace(H.T @ sg.laplacian_matrix(G) @ H), 9))
    1.0
    """
    check_choice("objective", objective, Objective)
    graph = read_graph(G, weight)
    clusters = read_partition(G, graph.nodes, partition)
    k = len(clusters.names)
    quantity = f"node_count={graph.n} * k={k}"
    check_limit(quantity, graph.n * k, MAX_DENSE_ENTRIES, "Use fewer clusters.")
    masses = sum_by_label(
        clusters.codes, compute_node_masses(graph.adjacency, objective), k
    )
    scales = 1 / np.sqrt(np.where(masses > 0, masses, np.inf))
    H = np.zeros((graph.n, k))
    H[np.arange(graph.n), clusters.codes] = scales[clusters.codes]
    return H


def group_matrix(
    G: GraphLike, groups: LabelsLike, *, missing: Missing = "error"
) -> Floats:
    """Return F, for which ``F.T @ H == 0`` exactly when the clusters are proportional.

    Each column is a group's indicator less its share of the graph. Groups are in order
    of first appearance, and the last is left out, since it depends on the others.

    Parameters
    ----------
    G, groups, missing
        As in `fair_partition`. Several attributes' columns are concatenated.

    Returns
    -------
    numpy.ndarray
        n by (h - 1), for h groups.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.group_matrix(nx.path_graph(4), [0, 1, 1, 1]).T
    array([[ 0.75, -0.25, -0.25, -0.25]])
    """
    nodes = read_nodes(G)
    labellings = read_groups(G, nodes, groups, missing)
    h = sum(len(labelling.names) for labelling in labellings)
    quantity = f"node_count={len(nodes)} * group_count={h}"
    check_limit(quantity, len(nodes) * h, MAX_DENSE_ENTRIES, "Merge groups.")
    return np.hstack(
        [build_group_constraint(each.codes).toarray() for each in labellings]
    )


def representation_operator(
    G: GraphLike, representation: GraphLike
) -> LinearOperator[np.float64]:
    """Return ``R @ J``, for which ``R @ J @ H == 0`` exactly when individually fair.

    R is the adjacency matrix of the representation graph, and J subtracts the mean from
    a vector. Their product is dense, so it is never formed.

    Parameters
    ----------
    G, representation
        As in `fair_partition`.

    Returns
    -------
    scipy.sparse.linalg.LinearOperator

    Examples
    --------
    >>> import networkx as nx, numpy as np, specgraph as sg
    >>> RJ = sg.representation_operator(nx.path_graph(4), nx.cycle_graph(4))
    >>> RJ @ np.array([1, 1, 0, 0])
    array([0., 0., 0., 0.])
    """
    R = read_representation(representation, read_nodes(G)).copy()

    def subtract_mean(x: Floats) -> Floats:
        result: Floats = x - x.sum(axis=0) / max(len(x), 1)
        return result

    def multiply(x: Floats) -> Floats:
        return R @ subtract_mean(x)

    def multiply_transpose(x: Floats) -> Floats:
        return subtract_mean(R.T @ x)

    return LinearOperator(  # type: ignore[no-any-return,call-overload,unused-ignore]
        R.shape,
        multiply,
        rmatvec=multiply_transpose,
        matmat=multiply,
        rmatmat=multiply_transpose,
        dtype=np.float64,
    )
