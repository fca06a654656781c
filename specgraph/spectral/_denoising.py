"""Remove from a connected graph the noise that hides or imitates clusters."""

import numpy as np
from scipy import sparse

from specgraph._types import Csr, Floats, Ints

# At this power, an edge that bridges two shapes weighs under 1% of one within a shape.
_OVERLAP_POWER = 6


def _replace_weights(adjacency: Csr, weights: Floats | Ints) -> Csr:
    arrays = (weights, adjacency.indices, adjacency.indptr)
    return sparse.csr_array(arrays, shape=adjacency.shape)


def widen_kernel(adjacency: Csr) -> Csr:
    """Take roots of graded weights until a typical node has ten significant edges.

    Under a narrow Gaussian kernel, every chance clump of points is a cluster.
    """
    weights, starts = adjacency.data, adjacency.indptr[:-1]
    if not adjacency.nnz or weights.min() > 1e-9 * weights.max():
        return adjacency
    counts = np.diff(adjacency.indptr)
    for _ in range(4):
        relative = weights / np.maximum.reduceat(weights, starts).repeat(counts)
        significant_counts = np.add.reduceat(relative, starts)
        if np.median(significant_counts) >= min(10, np.median(counts) / 2):
            break
        weights = np.sqrt(weights)
    return _replace_weights(adjacency, weights)


def remove_pendant_trees(adjacency: Csr) -> Csr:
    """Remove shallow trees, whose eigenvalues would displace those of the clusters."""
    is_kept = np.diff(adjacency.indptr) > 1
    if is_kept.all():
        return adjacency
    pattern = _replace_weights(adjacency, np.ones(adjacency.nnz, np.int32))
    for _ in range(7):
        is_kept &= pattern @ is_kept > 1
    return adjacency[is_kept][:, is_kept] if is_kept.mean() > 0.5 else adjacency


def weight_by_overlap(adjacency: Csr) -> Csr:
    """Weight each edge by a power of the Jaccard index of its ends' neighborhoods."""
    pattern = _replace_weights(adjacency, np.ones(adjacency.nnz))
    tails, heads = pattern.nonzero()
    # Each neighborhood includes its own node.
    shared = (pattern @ pattern)[tails, heads] + 2
    sizes = np.diff(adjacency.indptr) + 1
    overlaps = shared / (sizes[tails] + sizes[heads] - shared)
    return _replace_weights(adjacency, overlaps**_OVERLAP_POWER)
