"""The published spectral clustering algorithms, and k-means."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import specgraph as sg
from tests.strategies import graphs, seeds

LAPLACIANS = ["random_walk", "unnormalized", "symmetric"]


@pytest.mark.parametrize("laplacian", LAPLACIANS)
@pytest.mark.parametrize("size", [30, 300])
def test_agreement_with_scikit_learn(laplacian, size):
    G = nx.planted_partition_graph(4, size, 0.5, 0.02, seed=0)
    expected = cluster.spectral_clustering(
        nx.to_numpy_array(G), n_clusters=4, random_state=0
    )
    assert (
        adjusted_rand_score(
            expected, sg.spectral_clustering(G, 4, laplacian=laplacian).labels
        )
        == 1
    )


@pytest.mark.parametrize(
    "build_graph",
    [
        lambda: nx.grid_2d_graph(30, 70),
        lambda: nx.planted_partition_graph(4, 400, 0.03, 0.005, seed=0),
    ],
)
def test_approximate_eigenvectors_give_the_clusters_of_exact_ones(build_graph):
    G = build_graph()
    exact = sg.kmeans(sg.spectrum(G, 4, laplacian="random_walk").vectors, 4).labels
    assert sg.spectral_clustering(G, 4).score < 1.02 * sg.normalized_cut(G, exact)


@given(graphs(800, spread=6), st.integers(1, 15), st.sampled_from(LAPLACIANS))
def test_result_has_exactly_k_clusters(G, k, laplacian):
    k = min(k, len(G))
    partition = sg.spectral_clustering(G, k, laplacian=laplacian)
    assert partition.k == k and (
        partition.score == 0 or k > nx.number_connected_components(G)
    )


@given(seeds, st.sampled_from([5, 60, 4000]), st.integers(1, 5))
def test_kmeans_reaches_a_fixed_point(seed, n, k):
    points = np.random.default_rng(seed).normal(size=(n, 3)) + 1000
    result = sg.kmeans(points, k)
    distances = cdist(points, result.centroids, "sqeuclidean")
    assert (distances.argmin(axis=1) == result.labels).all()
    assert result.centroids == pytest.approx(
        np.array([points[result.labels == c].mean(axis=0) for c in range(k)])
    )
    assert result.objective == pytest.approx(distances.min(axis=1).mean())


def test_kmeans_is_as_good_as_scikit_learn_and_finds_tiny_clusters():
    rng = np.random.default_rng(0)
    points = np.vstack(
        [
            rng.normal(size=(20_000, 2)) + 8 * rng.integers(3, size=(20_000, 2)),
            [[900, 900]],
        ]
    )
    expected = cluster.KMeans(10, n_init=10, random_state=0).fit(points).inertia_ / len(
        points
    )
    assert sg.kmeans(points, 10).objective < 1.01 * expected
    assert sorted(sg.kmeans(np.zeros((3, 2)), 3).labels) == [0, 1, 2]


@pytest.mark.parametrize("scale", [1e-200, 1e200, 1e307])
def test_kmeans_at_extreme_scales(scale):
    result = sg.kmeans(np.array([0, 1, 10, 11]) * scale, 2)
    assert np.sort(result.centroids.ravel()) / scale == pytest.approx([0.5, 10.5])


def test_disconnected_clusters_are_reported():
    G = nx.disjoint_union_all([nx.path_graph(5)] * 3)
    assert "disconnected" in repr(sg.spectral_clustering(G, 2))
    assert "disconnected" not in repr(sg.spectral_clustering(G, 3))


@pytest.mark.parametrize(
    "build",
    [
        lambda x: sg.kmeans(x, 1),
        lambda x: sg.epsilon_graph(x, 1),
        lambda x: sg.knn_graph(x, 1),
        sg.inverse_distance_graph,
    ],
)
@pytest.mark.parametrize(
    "invalid_points",
    [[[0, 1], [np.nan, 1]], [[0, 1], [2]], [["1"], ["2"]], np.zeros((2, 2, 2)), None],
)
def test_invalid_points(build, invalid_points):
    with pytest.raises(sg.InvalidInput, match=r"[pP]oint"):
        build(invalid_points)
