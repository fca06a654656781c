"""The quotient graph of a labeling: one node for each label."""

import numpy as np
from scipy import sparse

from specgraph._types import Csr, Ints


def build_quotient_graph(adjacency: Csr, labels: Ints, k: int) -> Csr:
    """Return the k × k sums of the entries between each two labels in ``0..k-1``.

    A diagonal entry counts each internal edge twice, so row sums are volumes.
    """
    n = len(labels)
    labels = labels.astype(np.int32, copy=False)
    by_column_label = sparse.csr_array(
        (adjacency.data, labels[adjacency.indices], adjacency.indptr), shape=(n, k)
    )
    membership = sparse.csc_array(
        (np.ones(n, adjacency.dtype), labels, np.arange(n + 1, dtype=np.int32)), (k, n)
    )
    # The product sums the duplicate entries of each row.
    return sparse.csr_array(membership.tocsr() @ by_column_label)
