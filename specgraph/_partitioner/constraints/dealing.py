"""Make labels with given counts, ignoring the edges."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._types import Bools, Ints


def deal_nodes(bounds: CountBounds) -> Ints:
    """Assign the nodes round-robin in the order of their groups."""
    labels = np.arange(bounds.n, dtype=np.int32) % bounds.k
    if bounds.groups.codes or not bounds.is_major.all():
        labels[np.lexsort((bounds.is_major, *bounds.groups.codes[::-1]))] = (
            labels.copy()
        )
    return labels


def assign_counts(counts: Ints, node_classes: Ints, is_major: Bools) -> Ints:
    """Return labels that have `counts` by cluster and class.

    Within a class the clusters take turns, so that each gets its share of the nodes
    in major components.
    """
    k, cell_sizes = len(counts), counts.T.ravel()
    cells = np.arange(len(cell_sizes)).repeat(cell_sizes)
    ranks = np.arange(len(cells)) - (cell_sizes.cumsum() - cell_sizes)[cells]
    turns = np.lexsort(((ranks + 0.5) / cell_sizes[cells], cells // k))
    labels = np.empty(len(cells), np.int32)
    labels[np.lexsort((is_major, node_classes))] = cells[turns] % k
    return labels


def solve_transportation(
    lower: Ints, upper: Ints, row_sums: Ints, column_sums: Ints
) -> Ints | None:
    """Return a table within the limits that has these sums, if there is one."""
    supplies, demands = row_sums - lower.sum(axis=1), column_sums - lower.sum(axis=0)
    if min(supplies.min(), demands.min(), (upper - lower).min()) < 0:
        return None
    k, capacities = len(lower), sparse.coo_array(upper - lower)
    source = k + len(column_sums)
    rows, columns = np.arange(k), np.arange(k, source)
    tails = np.r_[capacities.row, np.full(k, source), columns]
    heads = np.r_[k + capacities.col, rows, np.full(len(columns), source + 1)]
    entries = np.r_[capacities.data, supplies, demands], (tails, heads)
    network = sparse.csr_array(entries, shape=(source + 2,) * 2, dtype=np.int32)
    result = csgraph.maximum_flow(network, source, source + 1)
    if result.flow_value < supplies.sum():
        return None
    table: Ints = lower + result.flow[:k, k:source].toarray()
    return table
