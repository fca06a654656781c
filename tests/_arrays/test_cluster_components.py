"""The components within clusters, against NetworkX."""

import networkx as nx
import numpy as np
import pytest

import specgraph as sg
from specgraph._arrays.cluster_components import (
    count_cluster_components,
    find_component_roots,
)


@pytest.mark.parametrize("seed", range(5))
def test_roots_and_counts_match_networkx(seed):
    G = nx.gnm_random_graph(200, 500, seed=seed)
    A, labels = (
        sg.adjacency_matrix(G),
        np.random.default_rng(seed).integers(3, size=200),
    )
    roots, counts = (
        find_component_roots(A, labels),
        count_cluster_components(A, labels, 3),
    )
    for cluster in range(3):
        subgraph = G.subgraph(np.flatnonzero(labels == cluster).tolist())
        components = list(nx.connected_components(subgraph))
        assert counts[cluster] == len(components)
        assert all(roots[node] == min(each) for each in components for node in each)
