"""Adjacency matrices with known spectra, for tests and benchmarks."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist


def build_weighted_path(weights):
    return sparse.diags_array([weights, weights], offsets=[1, -1], dtype=float).tocsr()


def build_path(node_count):
    return build_weighted_path(np.ones(node_count - 1))


def build_cycle(node_count):
    offsets = [1, -1, node_count - 1, 1 - node_count]
    shape = (node_count, node_count)
    return sparse.diags_array([1.0] * 4, offsets=offsets, shape=shape).tocsr()


def build_grid(side):
    return sparse.csr_array(sparse.kronsum(build_path(side), build_path(side)))


def add_hubs(adjacency, hub_count=1, step=1):
    """Append nodes that are adjacent to every `step`-th node."""
    is_adjacent = np.arange(adjacency.shape[0]) % step == 0
    columns = sparse.csr_array(np.outer(is_adjacent, np.ones(hub_count)))
    return sparse.block_array([[adjacency, columns], [columns.T, None]], format="csr")


def build_blob_kernel(blob_size, scale, seed):
    """Return ``exp(-scale² × squared distance)`` on three well separated blobs."""
    centers = np.repeat([[0, 0], [10, 0], [0, 10]], blob_size, axis=0)
    points = np.random.default_rng(seed).normal(centers)
    kernel = np.exp(-(scale**2) * cdist(points, points, "sqeuclidean"))
    np.fill_diagonal(kernel, 0)
    return kernel
