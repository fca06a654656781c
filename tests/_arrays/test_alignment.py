"""Label alignment reaches the optimum of the dense assignment problem."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from specgraph._arrays.alignment import align_labels


@pytest.mark.parametrize("noise", [0.1, 0.5, 1])
def test_agreement_is_maximal(noise):
    rng = np.random.default_rng(0)
    for _ in range(100):
        n, reference_k, k = rng.integers(1, [60, 12, 12])
        reference = rng.integers(reference_k, size=n)
        labels = rng.permutation(12)[reference] % k
        labels = np.where(rng.random(n) < noise, rng.integers(k, size=n), labels)
        aligned = align_labels(reference, labels)
        table = contingency_matrix(reference, labels)
        expected = table[linear_sum_assignment(table, maximize=True)].sum()
        assert np.count_nonzero(aligned == reference) == expected
        pair_count = len(set(zip(labels, aligned, strict=True)))
        assert pair_count == len(set(labels)) == len(set(aligned))
        assert aligned.max() <= max(reference.max(), labels.max())


def test_negative_labels_are_skipped():
    aligned = align_labels(np.array([0, -1, -1, 1, 1]), np.array([1, 0, 0, 0, -1]))
    assert aligned.tolist() == [0, 1, 1, 1, -1]


def test_many_clusters_need_no_dense_table():
    reference = np.arange(400_000) // 2
    labels = np.random.default_rng(0).permutation(200_000)[reference]
    assert np.array_equal(align_labels(reference, labels), reference)


def test_unrelated_labels_with_many_clusters_are_aligned_optimally():
    reference, labels = np.random.default_rng(0).integers(600, size=(2, 20_000))
    table = contingency_matrix(reference, labels)
    expected = table[linear_sum_assignment(table, maximize=True)].sum()
    assert np.count_nonzero(align_labels(reference, labels) == reference) == expected
