"""Suggest a number of clusters, and locate it in a spectrum."""

import warnings
from typing import NamedTuple

import numpy as np

from specgraph._arrays.components import mark_major_nodes
from specgraph._arrays.traversal import label_components
from specgraph._inputs import read_graph, read_integer, read_seed
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import GraphLike, Seed, Weight
from specgraph.errors import InvalidInput
from specgraph.spectral._cluster_count import count_clusters
from specgraph.spectral.spectra import Spectrum

_DEFAULT_MAX_K = 20


def suggest_k(
    G: GraphLike,
    max_k: int = _DEFAULT_MAX_K,
    *,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> int:
    """Suggest a number of clusters, or 1 if `G` has none.

    A number qualifies if an eigengap follows it and that many eigenvectors of the
    normalized Laplacian are nearly constant on the clusters. Each component and each
    cluster is then examined in the same way, so nested clusters are counted at the
    finest level. Small components, such as isolates, are not counted.

    Parameters
    ----------
    G, weight, seed, progress
        As in `spectral_partition`.
    max_k : int
        The largest number to suggest.

    Returns
    -------
    int

    Warns
    -----
    UserWarning
        If more than `max_k` clusters are found. The result is then `max_k`.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.suggest_k(nx.ring_of_cliques(4, 8)), sg.suggest_k(nx.grid_2d_graph(9, 9))
    (4, 1)
    """
    max_k = read_integer("max_k", max_k, 1)
    rng = read_seed(seed)
    with report_progress("Finding eigengaps", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        if not graph.n:
            raise InvalidInput("G is empty, so it has no clusters.")
        count = count_clusters(graph.adjacency, max_k, rng)
    if count > max_k:
        warnings.warn(
            f"G has at least {count:,} clusters, more than max_k={max_k}. Increase "
            "max_k, or use find_communities.",
            stacklevel=2,
        )
    return min(count, max_k)


class Eigengap(NamedTuple):
    """A number of clusters `k`, and the number of eigenvalues before its gap.

    `value_count` includes the zeros of small components, and is 0 if there is no gap.
    """

    k: int
    value_count: int


def locate_eigengap(spectrum: Spectrum) -> Eigengap:
    """Return the gap for `suggest_k`, or the widest gap of a constrained spectrum."""
    values, adjacency = spectrum.values, spectrum._adjacency
    if adjacency is None:
        gaps = (np.diff(values) / (values[-1] or 1)).round(9)
        # The first gap is wide whenever the clusters overlap, so it counts last.
        k = int(gaps[1:].argmax()) + 2 if gaps[1:].any() else int(gaps.any())
        return Eigengap(k, k)
    max_k = max(_DEFAULT_MAX_K, min(len(values) - 1, 5 * _DEFAULT_MAX_K))
    with limit_blas_threads():
        k = count_clusters(adjacency, max_k, read_seed(0))
    labels = label_components(adjacency)
    small_count = len(np.unique(labels[~mark_major_nodes(labels)]))
    return Eigengap(k, k + small_count if k <= max_k else 0)
