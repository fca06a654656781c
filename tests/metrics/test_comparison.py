"""Every figure of `compare_partitions` agrees with scikit-learn."""

import pickle
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import specgraph as sg
from tests.strategies import seeds


@given(seeds)
def test_figures_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 40))
    labels = [rng.integers(k, size=n) for k in rng.choice([1, 2, 5, 10**6], 3)]
    G = nx.path_graph(n)
    comparison = sg.compare_partitions(G, labels)
    for (i, first), (j, second) in product(enumerate(labels), repeat=2):
        assert comparison.ari[i, j] == pytest.approx(adjusted_rand_score(first, second))
        expected = normalized_mutual_info_score(first, second)
        assert comparison.nmi[i, j] == pytest.approx(expected)
        table = contingency_matrix(first, second)
        assert np.array_equal(comparison.get_contingency(i, j), table)
    reference = comparison.aligned[0]
    for given_labels, aligned in zip(labels, comparison.aligned, strict=True):
        table = contingency_matrix(labels[0], given_labels)
        best_agreement = table[linear_sum_assignment(table, maximize=True)].sum()
        assert aligned.moved_nodes == [v for v in G if aligned[v] != reference[v]]
        assert n - len(aligned.moved_nodes) == best_agreement
        assert aligned.score == sg.normalized_cut(G, given_labels)
        assert aligned.score == sg.normalized_cut(G, aligned)
    assert comparison.agreement == {
        v: np.mean([each[v] == reference[v] for each in comparison.aligned]) for v in G
    }


def test_named_partitions_keep_their_names_and_scores():
    G = nx.karate_club_graph()
    communities = sg.find_communities(G)
    partitions = {"<i>\n": communities, "": "club"}
    comparison = pickle.loads(pickle.dumps(sg.compare_partitions(G, partitions)))
    assert comparison.names == list(comparison.aligned) == list(partitions)
    assert repr(comparison.aligned["<i>\n"]) == repr(communities)
    clubs = comparison.aligned[""]
    assert {v: clubs.cluster_names[clubs[v]] for v in G} == dict(G.nodes(data="club"))
    by_name = comparison.get_contingency("", "<i>\n")
    assert np.array_equal(by_name, comparison.get_contingency(0, 1).T)
    assert len(repr(comparison).splitlines()) == 14
    assert "<i>" not in comparison._repr_html_()
    with pytest.raises(sg.InvalidInput, match="'x' is neither"):
        comparison.get_contingency(0, "x")


def test_the_columns_of_a_data_frame_are_partitions():
    table = pd.DataFrame({"a": [0, 0, 1], "b": ["x", "x", "y"]}, index=list("rqp"))
    assert sg.compare_partitions(nx.path_graph("pqr"), table).ari.min() == 1


@pytest.mark.parametrize(
    "partitions",
    [None, "club", [], [[0, 0, 1]], [0, 0, 1], [{0, 1}, {2}], {0: 0, 1: 0, 2: 1}],
)
def test_fewer_than_two_partitions_are_refused(partitions):
    with pytest.raises(sg.InvalidInput, match="two or more partitions"):
        sg.compare_partitions(nx.path_graph(3), partitions)


def test_many_clusters_need_no_dense_table():
    n = 200_000
    labels = np.arange(n) // 4
    comparison = sg.compare_partitions(sparse.csr_array((n, n)), [labels, labels // 2])
    assert comparison.ari[0, 1] == pytest.approx(
        adjusted_rand_score(labels, labels // 2)
    )
    assert comparison.get_contingency(0, 1, sparse=True).nnz == n // 4
    with pytest.raises(sg.InvalidInput, match="sparse=True"):
        comparison.get_contingency(0, 1)
