"""The representation gap, on arrays."""

import numpy as np

from specgraph._arrays.cuts import sum_by_label
from specgraph._types import Csr, Floats, Ints


def count_representatives(
    representation: Csr, labels: Ints, k: int
) -> tuple[Ints, Ints, Ints]:
    """List by node the clusters that hold representatives of it, and how many."""
    n, degrees = len(labels), np.diff(representation.indptr)
    cells = (np.arange(n) * k).repeat(degrees) + labels[representation.indices]
    if n * k > 4 * len(cells):  # Most of the table would be empty.
        cells, counts = np.unique(cells, return_counts=True)
    else:
        table = np.bincount(cells)
        cells = table.nonzero()[0]
        counts = table[cells]
    nodes = cells // k
    return nodes, cells - nodes * k, counts


def count_misplaced_representatives(
    representation: Csr, labels: Ints, k: int
) -> Floats:
    """Return ``Σ_C | |N(i) ∩ C| - |N(i)| p_C | / 2`` for each node i.

    The deviations add up to 0, so it is enough to sum the positive ones, all of which
    are in clusters where the node has a representative.
    """
    n = len(labels)
    nodes, clusters, counts = count_representatives(representation, labels, k)
    expected = np.bincount(labels)[clusters] * np.diff(representation.indptr)[nodes]
    return sum_by_label(nodes, np.maximum(counts * n - expected, 0), n) / n


def compute_representation_gap(representation: Csr, labels: Ints, k: int) -> float:
    """Return the gap of labels in ``0..k-1``."""
    if k < 2 or not representation.nnz:
        return 0.0
    shares = np.bincount(labels, minlength=k) / len(labels)
    misplaced = count_misplaced_representatives(representation, labels, k).sum()
    return float(misplaced and misplaced / (1 - shares @ shares) / representation.nnz)
