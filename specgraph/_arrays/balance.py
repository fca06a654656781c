"""The balance scores, on sparse counts by cluster and group."""

import numpy as np

from specgraph._arrays.gap import count_representatives
from specgraph._arrays.traversal import get_entry_rows
from specgraph._types import Csr, Floats, Ints


def compute_balances(counts: Csr) -> Floats:
    """Return ``min(q, 1 / q)`` for each stored count, q being it over its proportion.

    One division of integers keeps a balance of exactly 4/5 at exactly 0.8.
    """
    actual = counts.data * counts.sum()
    expected = (
        counts.sum(axis=1)[get_entry_rows(counts.indptr)]
        * counts.sum(axis=0)[counts.indices]
    )
    balances: Floats = np.minimum(actual, expected) / np.maximum(actual, expected)
    return balances


def compute_min_balance(counts: Csr) -> float:
    """Return the lowest balance, which is 0 if any cluster lacks any group."""
    is_full = counts.nnz == counts.shape[0] * counts.shape[1]
    return float(compute_balances(counts).min(initial=1)) if is_full else 0.0


def compute_mean_balance(counts: Csr) -> float:
    """Return the mean over clusters of the smallest count over the largest."""
    if not counts.nnz:
        return 1.0
    full_rows = counts[np.diff(counts.indptr) == counts.shape[1]].toarray()
    return float(
        np.sum(full_rows.min(axis=1) / full_rows.max(axis=1)) / counts.shape[0]
    )


def compute_node_balances(representation: Csr, labels: Ints, k: int) -> Floats:
    """Return each node's fewest representatives in a cluster over its most."""
    nodes, _, counts = count_representatives(representation, labels, k)
    cluster_counts = np.bincount(nodes, minlength=len(labels))
    balances: Floats = (cluster_counts == 0).astype(np.float64)
    full_rows = counts[cluster_counts[nodes] == k].reshape(-1, max(k, 1))
    balances[(cluster_counts == k) & (k > 0)] = full_rows.min(axis=1) / full_rows.max(
        axis=1
    )
    return balances
