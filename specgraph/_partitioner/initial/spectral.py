"""Initial partitions from the eigenvectors of a level."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from specgraph._arrays.kmeans import cluster_directions, cluster_points, normalize_rows
from specgraph._eigen import Constraint, Penalty, Pencil, approximate_embedding
from specgraph._eigen.products import subtract_combination
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.initial.growing import draw_random_labels
from specgraph._partitioner.parameters import SPECTRAL
from specgraph._partitioner.problem import Problem
from specgraph._runtime import parallel_map, split_rows
from specgraph._types import Csr, Floats, Ints


def cluster_eigenvectors(
    problem: Problem,
    level: Level,
    product_count: int,
    rng: np.random.Generator,
    *,
    allows_outliers: bool = False,
    is_regularized: bool = False,
) -> Ints:
    """Cluster the major components by their fair eigenvectors, and the rest at random.

    With `allows_outliers`, small distant sets may be clusters. With `is_regularized`,
    they are kept from masking large communities that are barely separated.
    """
    k, graph = problem.k, level.graph
    labels = draw_random_labels(graph.n, k, rng)
    # A node with no edge is a component, and is a cluster only if it is a large one.
    kept = np.flatnonzero(level.major_sizes > (np.diff(graph.indptr) == 0))
    if len(kept) <= 2 * k or not len(graph.indices):
        return labels
    rows = kept if len(kept) < graph.n else slice(None)
    adjacency = graph.adjacency()
    if len(kept) < graph.n:
        adjacency = adjacency[kept][:, kept]
    if is_regularized:
        pencil = _build_regularized_pencil(adjacency)
    else:
        pencil = _build_objective_pencil(
            adjacency, graph.mass[rows], graph.degree[rows]
        )
    if problem.has_groups:
        max_count = min(SPECTRAL.max_constraint_count, (len(kept) - k) // 2)
        imbalance = problem.compute_imbalance(level.resources[rows], max_count)
        pencil.constraint = Constraint(
            imbalance, sparse.csr_array(np.eye(imbalance.shape[1]))
        )
    if level.represented is not None:
        pencil.penalty = _build_gap_penalty(
            level.represented[rows], graph.size[rows], pencil, rng
        )
    points = approximate_embedding(pencil, k, product_count, rng)
    if len(points) < SPECTRAL.min_points_per_centroid * k:
        points *= np.sqrt(pencil.mass)[:, None]
        labels[kept] = cluster_directions(points)
        return labels
    if not allows_outliers:
        points = normalize_rows(points)
    labels[kept] = cluster_points(
        points,
        k,
        rng,
        restart_count=SPECTRAL.kmeans_restart_count,
        tolerance=SPECTRAL.kmeans_tolerance,
    )[0]
    return labels


def _build_objective_pencil(adjacency: Csr, masses: Floats, degrees: Floats) -> Pencil:
    """Return the objective's own pencil, with the smallest masses raised."""
    masses = np.maximum(masses, 1e-6 * masses.mean() or 1)
    # Under the ratio cut, a few hubs would stretch the spectrum that the filter covers.
    min_masses = degrees / (SPECTRAL.max_hub_ratio * np.mean(degrees / masses) or 1)
    return Pencil(adjacency, np.maximum(masses, min_masses))


def _build_regularized_pencil(adjacency: Csr) -> Pencil:
    """Even out the weights, and connect each node weakly to all others.

    Otherwise trees, chains and the ends of heavy edges take the lowest eigenvectors.
    """
    adjacency = adjacency.sqrt()
    degrees = (adjacency @ np.ones(adjacency.shape[0], np.float32)).astype(np.float64)
    extra_degree = SPECTRAL.regularization * degrees.mean()
    masses = degrees + extra_degree
    scales = (extra_degree / masses).astype(np.float32)[:, None]
    shares = np.full(len(masses), 1 / len(masses), np.float32)

    def matmat(block: Floats) -> Floats:
        product: Floats = block - shares @ block
        product *= scales
        return product

    # The eigenvalues stay below 2, as on any graph.
    return Pencil(adjacency, masses, penalty=Penalty(matmat, 2 * float(scales.min())))


def _build_gap_penalty(
    represented: Csr, sizes: Ints, pencil: Pencil, rng: np.random.Generator
) -> Penalty:
    """Return a multiple of ``(R J).T @ (R J)`` that outweighs the Laplacian."""
    columns = represented.astype(np.float32)
    gather, scatter = map(
        _build_threaded_product, (sparse.csr_array(columns.T), columns)
    )
    shares = (sizes / sizes.sum()).astype(np.float32)
    ones = np.ones_like(shares)
    inverse_masses = (1 / pencil.mass).astype(np.float32)[:, None]

    def matmat(block: Floats, scales: Floats) -> Floats:
        product = scatter(gather(block - shares @ block))
        subtract_combination(product, shares[:, None], (ones @ product)[None])
        product *= scales
        return product

    vector: Floats = rng.standard_normal((pencil.n, 1)).astype(np.float32)
    for _ in range(SPECTRAL.power_iteration_count):
        vector = matmat(vector / (np.linalg.norm(vector) or 1), inverse_masses)
    norm = 4 * float((pencil.degrees / pencil.mass).max())  # Twice the Laplacian's.
    factor = norm / (float(np.linalg.norm(vector)) or np.inf)
    return Penalty(
        partial(matmat, scales=factor * inverse_masses), SPECTRAL.norm_margin * norm
    )


def _build_threaded_product(matrix: Csr) -> Callable[[Floats], Floats]:
    """Return a function that multiplies by `matrix`, a span of rows to each thread."""
    parts = [matrix[first:last] for first, last in split_rows(matrix.indptr, 2)]
    return lambda block: np.concatenate(parallel_map(lambda part: part @ block, parts))
