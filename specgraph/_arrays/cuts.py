"""The cut objectives, on arrays."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from specgraph._arrays.traversal import get_entry_rows
from specgraph._types import Csr, Floats, Ints, Objective

# Each band of a weight's digits is at least 20 bits, of the 2,100 that a float spans.
_MAX_BANDS = 110
_BLOCK_SIZE = 2**18


def sum_by_label(labels: Ints, values: Floats | Ints, k: int) -> Floats:
    """Sum the values that have each label."""
    return np.bincount(labels, values, k).astype(np.float64, copy=False)


def build_membership_matrix(labels: Ints, k: int) -> Csr:
    """Return the 0/1 matrix that sums the rows that have each label."""
    n = len(labels)
    arrays = (np.ones(n, np.int32), labels, np.arange(n + 1, dtype=np.int32))
    return sparse.csc_array(arrays, shape=(k, n)).tocsr()


def compute_cluster_cuts(adjacency: Csr, labels: Ints, k: int) -> Floats:
    """Return the weight that leaves each cluster.

    The cut edges are summed directly: subtracting the internal weight from the volume
    would lose a light edge to rounding.
    """
    labels = labels.astype(np.min_scalar_type(k))  # Narrow labels stay in the cache.
    indptr, cuts = adjacency.indptr, np.zeros(k)
    # In blocks, since the temporary arrays of all entries can exceed the matrix's size.
    offsets = np.arange(0, adjacency.nnz, max(_BLOCK_SIZE, k), dtype=indptr.dtype)
    for first, last in pairwise([*np.searchsorted(indptr, offsets), len(labels)]):
        entries = slice(indptr[first], indptr[last])
        tail_labels = labels[first:last].repeat(np.diff(indptr[first : last + 1]))
        cut = np.flatnonzero(tail_labels != labels.take(adjacency.indices[entries]))
        cuts += sum_by_label(tail_labels[cut], adjacency.data[entries][cut], k)
    return cuts


def compute_prefix_cuts(adjacency: Csr, orders: Ints) -> Floats:
    """Return the weight that leaves each prefix of each row of `orders`.

    An edge is added at its earlier endpoint and subtracted at its later one. So that a
    heavy edge leaves no rounding error on a light cut, this is done on one band of the
    weights' binary digits at a time, narrow enough for every sum to be exact.
    """
    ranks = np.empty(orders.shape, np.intp)
    np.put_along_axis(ranks, orders, np.arange(orders.size).reshape(orders.shape), 1)
    rows = get_entry_rows(adjacency.indptr)
    upper = np.flatnonzero(rows < adjacency.indices)
    endpoints = ranks.take(rows[upper], 1), ranks.take(adjacency.indices[upper], 1)
    earlier, later = np.minimum(*endpoints).ravel(), np.maximum(*endpoints).ravel()
    remainders = adjacency.data[upper].astype(np.float64)
    bits = 52 - len(remainders).bit_length()
    cuts = np.zeros(orders.size)
    for _ in range(_MAX_BANDS):
        if not remainders.any():
            break
        exponent = int(np.frexp(remainders.max())[1]) - bits
        band = np.ldexp(np.floor(np.ldexp(remainders, -exponent)), exponent)
        remainders, band = remainders - band, np.tile(band, len(orders))
        added, removed = (
            sum_by_label(end, band, orders.size) for end in (earlier, later)
        )
        cuts += (added - removed).cumsum()
    return cuts.reshape(orders.shape)[:, :-1]


def compute_node_masses(adjacency: Csr, objective: Objective) -> Floats:
    """Return each node's mass: its degree, or 1."""
    ones = np.ones(adjacency.shape[0])
    return adjacency @ ones if objective == "normalized" else ones


def sum_cut_ratios(cuts: Floats, masses: Floats) -> Floats:
    """Sum cut over mass along the last axis. A cluster of mass 0 adds 0."""
    # Sorted, so that the rounding does not depend on how clusters are numbered.
    total: Floats = np.sort(cuts / np.where(masses > 0, masses, 1)).sum(axis=-1)
    return total


def compute_cut_score(
    adjacency: Csr, labels: Ints, k: int, objective: Objective
) -> float:
    """Return the normalized or ratio cut of labels in ``0..k-1``."""
    masses = sum_by_label(labels, compute_node_masses(adjacency, objective), k)
    return float(sum_cut_ratios(compute_cluster_cuts(adjacency, labels, k), masses))


def compute_conductances(cuts: Floats, volumes: Floats, complements: Floats) -> Floats:
    """Return each cut over the smaller of two volumes, or 0 where that is 0."""
    divisors = np.minimum(volumes, complements)
    return cuts / np.where(divisors > 0, divisors, 1)


def sum_sides(values: Floats) -> Floats:
    """Return two rows: the sum of each proper prefix, and that of the other values."""
    return np.array([values.cumsum()[:-1], values[::-1].cumsum()[-2::-1]])
