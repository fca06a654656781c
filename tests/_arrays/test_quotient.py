import networkx as nx
import numpy as np

from specgraph._arrays.quotient import build_quotient_graph


def test_entries_are_the_weights_between_labels():
    adjacency = nx.to_scipy_sparse_array(nx.karate_club_graph(), dtype=float)
    labels = np.arange(34) % 3 * 2  # Labels 1 and 3 are unused.
    indicators = np.eye(5)[labels]
    quotient = build_quotient_graph(adjacency, labels, 5)
    assert np.array_equal(quotient.toarray(), indicators.T @ adjacency @ indicators)
    assert quotient.nnz == 9
