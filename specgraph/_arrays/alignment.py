"""Contingency tables, and the renumbering that best aligns two labellings."""

import numpy as np
from scipy import sparse

from specgraph._arrays.matching import find_maximum_matching
from specgraph._types import Csr, Ints


def count_label_pairs(
    row_labels: Ints, column_labels: Ints, shape: tuple[int, int]
) -> tuple[Ints, Ints]:
    """Return the sorted flat indices and the values of the nonzero contingencies."""
    keys = row_labels.astype(np.int64) * shape[1] + column_labels
    if shape[0] * shape[1] > 4 * len(keys):  # A dense table would outgrow the labels.
        return np.unique(keys, return_counts=True)
    counts = np.bincount(keys)
    keys = np.flatnonzero(counts)
    return keys, counts[keys]


def count_contingency(
    row_labels: Ints, column_labels: Ints, shape: tuple[int, int]
) -> Csr:
    """Count the nodes with each pair of labels. Negative labels are skipped."""
    is_labeled = (row_labels >= 0) & (column_labels >= 0)
    keys, counts = count_label_pairs(
        row_labels[is_labeled], column_labels[is_labeled], shape
    )
    indptr = np.searchsorted(keys, np.arange(shape[0] + 1) * shape[1])
    return sparse.csr_array((counts, keys % shape[1], indptr), shape=shape)


def align_labels(reference: Ints, labels: Ints) -> Ints:
    """Renumber `labels` to equal `reference` at as many nodes as possible.

    Negative labels stay negative. See `match_clusters` for the numbers used.
    """
    shape = int(labels.max(initial=-1)) + 1, int(reference.max(initial=-1)) + 1
    new_numbers = match_clusters(count_contingency(labels, reference, shape))
    return np.append(new_numbers, -1)[np.maximum(labels, -1)]


def match_clusters(contingency: Csr) -> Ints:
    """Return a distinct column for each row, maximizing the sum of matched counts.

    Unmatched rows take the lowest unused numbers, which exceed the last column only
    if there are more rows than columns.
    """
    matches = find_maximum_matching(contingency)
    is_unmatched = matches < 0
    is_unused = np.ones(max(contingency.shape), bool)
    is_unused[matches[~is_unmatched]] = False
    matches[is_unmatched] = np.flatnonzero(is_unused)[: np.count_nonzero(is_unmatched)]
    return matches
