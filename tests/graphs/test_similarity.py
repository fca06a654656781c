"""Similarity graphs against all pairwise distances."""

import io

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import neighbors

import specgraph as sg
from specgraph.graphs import similarity


def assert_has_nearest_neighbors(G, distances, count):
    """Check `G` up to the choice among tied distances."""
    np.fill_diagonal(distances, np.inf)
    is_edge = nx.to_numpy_array(G, weight=None) > 0
    expected = np.sort(distances, axis=1)[:, :count]
    actual = np.sort(np.where(is_edge, distances, np.inf), axis=1)[:, :count]
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=1e-15)
    radii = expected[:, -1] * (1 + 1e-8) + 1e-15
    assert (distances <= np.maximum.outer(radii, radii))[is_edge].all()


@pytest.mark.parametrize("dimension", [3, 50])
def test_edges_and_weights(dimension):
    points = np.random.default_rng(0).random((80, dimension))
    distances = cdist(points, points)
    epsilon = np.quantile(distances, 0.1) * 1.0001
    G = sg.epsilon_graph(points, epsilon)
    assert (nx.to_numpy_array(G) == (distances < epsilon) - np.eye(80)).all()
    assert G.nodes[7]["pos"] == tuple(points[7])
    arcs = neighbors.kneighbors_graph(points, 5).toarray()
    mutual = nx.to_numpy_array(sg.knn_graph(points, 5, mutual=True))
    assert (mutual == arcs * arcs.T).all()
    expected = np.maximum(arcs, arcs.T) * np.exp(-(distances**2) / 8)
    actual = nx.to_numpy_array(sg.knn_graph(points, 5, sigma=2))
    assert actual == pytest.approx(expected)
    actual = nx.to_numpy_array(sg.inverse_distance_graph(points))
    assert actual * distances == pytest.approx(1 - np.eye(80))


def test_many_clustered_points():
    rng = np.random.default_rng(0)
    centers = rng.uniform(-10, 10, (12, 16))[rng.integers(12, size=10_000)]
    points = rng.normal(centers, rng.choice([0.3, 1], (10_000, 1)))
    points[:3] = 40 + rng.random((3, 16))  # Their neighbors are in other clusters.
    arcs = neighbors.kneighbors_graph(points, 5)
    actual = nx.to_scipy_sparse_array(sg.knn_graph(points, 5))
    assert abs(actual - arcs.maximum(arcs.T)).max() == 0


def test_large_graph_keeps_each_weight_with_its_edge():
    points = np.random.default_rng(0).random((12_000, 2))
    arcs = neighbors.kneighbors_graph(points, 3, mode="distance")
    arcs.data = np.exp(-0.5 * (arcs.data / 0.01) ** 2)
    actual = nx.to_scipy_sparse_array(sg.knn_graph(points, 3, sigma=0.01))
    assert abs(actual - arcs.maximum(arcs.T)).max() < 1e-12


@pytest.mark.parametrize("count", [1, 7, 299])
@pytest.mark.parametrize("dimension", [1, 6, 60])
@pytest.mark.parametrize("kind", ["normal", "binary", "lattice", 1e4, 1e11])
def test_nearest_neighbors_are_exact(kind, dimension, count):
    rng = np.random.default_rng(dimension)
    points = rng.normal(size=(300, dimension))
    if kind in ("binary", "lattice"):
        points = (points > 0) * (1 if kind == "binary" else 0.3)
    elif kind != "normal":  # Distant clusters make the matrix products cancel.
        points += kind * rng.integers(3, size=(300, 1))
    G = sg.knn_graph(points, count)
    assert_has_nearest_neighbors(G, cdist(points, points), count)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("density", [0.03, 0.5])
@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array, np.array])
def test_metrics_and_sparse_points(container, density, metric):
    points = sparse.random_array((200, 400), density=density, rng=0).toarray()
    points[190:] = points[:10]
    distances = cdist(points, points, metric)
    G = sg.knn_graph(container(points), 4, metric=metric, sigma=3)
    assert_has_nearest_neighbors(G, distances.copy(), 4)
    for u, v, weight in G.edges(data="weight"):
        assert abs(weight - np.exp(-(distances[u, v] ** 2) / 18)) < 1e-12


def test_zero_row_has_no_cosine_neighbors():
    G = sg.knn_graph([[1, 0], [0, 0], [5, 1], [0, 2]], 1, metric="cosine")
    assert list(G.edges) == [(0, 2), (2, 3)]


def test_invalid_sparse_points():
    points = sparse.eye_array(40, format="lil")
    points[7, 3] = np.nan
    with pytest.raises(sg.InvalidInput, match="Point 7"):
        sg.knn_graph(points, 2)
    with pytest.raises(sg.InvalidInput, match="metric"):
        sg.knn_graph(np.eye(4), 2, metric="manhattan")


@pytest.mark.parametrize("scale", [1e-300, 1e-200, 1e200, 1e300])
@pytest.mark.parametrize("dimension", [1, 50])
def test_extreme_scales(scale, dimension):
    direction = np.full(dimension, dimension**-0.5)
    points = np.outer([0, 1, 3, 3.1], direction) * scale
    G = sg.knn_graph(points, 1, sigma=scale)
    assert list(G.edges) == [(0, 1), (2, 3)]
    assert G.edges[0, 1]["weight"] == pytest.approx(np.exp(-0.5))
    assert list(sg.epsilon_graph(points, 1.5 * scale).edges) == [(0, 1), (2, 3)]
    weight = sg.inverse_distance_graph(points).edges[0, 2]["weight"]
    assert weight * scale == pytest.approx(1 / 3)


def test_tiny_distances_beside_large_ones():
    points = np.c_[[0, 1e-200, 3e-200, 3.1e-200, 1, 1.5], np.full(6, 1e300)]
    assert list(sg.knn_graph(points, 1).edges) == [(0, 1), (2, 3), (4, 5)]


@pytest.mark.parametrize("mutual", [False, True])
@pytest.mark.parametrize(("copy_count", "count"), [(4, 1), (3, 1), (2, 2), (41, 3)])
def test_equal_points_are_treated_alike(copy_count, count, mutual):
    points = np.tile([[0.0, 1], [5, 1]], (copy_count, 1))
    points[0, 0] = -0.0
    G = sg.knn_graph(points, count, mutual=mutual)
    degrees = {degree for _, degree in G.degree}
    assert len(degrees) == 1 and degrees.pop() >= count
    assert nx.is_connected(G.subgraph(range(0, len(G), 2)))
    assert not nx.number_of_selfloops(G)


def test_point_selects_all_copies_of_its_neighbor():
    assert set(sg.knn_graph([0, 0, 0, 1, 5], 1)[3]) == {0, 1, 2, 4}


def test_many_equal_points_give_a_sparse_graph():
    assert sg.knn_graph(np.arange(4000) % 4, 10).size() == 20_000


def test_coincident_points():
    points = np.zeros((6, 2))
    assert sg.epsilon_graph(points, 1e-320).size() == 15
    assert sg.epsilon_graph(points, 0).size() == 0
    with pytest.raises(sg.InvalidInput, match="Points 0 and 1 coincide"):
        sg.inverse_distance_graph(points)


@pytest.mark.parametrize("dimension", [2, 50])
def test_edge_limit_counts_equal_points(dimension):
    points = np.random.default_rng(0).random((25_600, dimension))
    points[1::2] = 0.5
    with pytest.raises(sg.InvalidInput, match=r"epsilon=0\.001.*20,000,000"):
        sg.epsilon_graph(points, 0.001)


def test_edge_count_is_exact_near_the_limit(monkeypatch):
    counts = []
    monkeypatch.setattr(similarity, "MAX_BUILT_EDGES", 5000)
    monkeypatch.setattr(
        similarity, "check_edge_count", lambda _, m, __: counts.append(m)
    )
    G = sg.epsilon_graph(np.random.default_rng(0).random((1000, 2)), 0.06)
    assert counts == [G.size()]


@pytest.mark.parametrize(
    ("store_as", "expected"), [(("x", "y"), {"x": 3.0, "y": 4.0}), (None, {})]
)
@pytest.mark.parametrize(
    "build",
    [
        lambda points, **options: sg.knn_graph(points, 1, sigma=1, **options),
        lambda points, **options: sg.epsilon_graph(points, 9, **options),
        sg.inverse_distance_graph,
    ],
)
def test_graph_can_be_saved(build, store_as, expected):
    file = io.BytesIO()
    nx.write_graphml(build([[0, 0], [3, 4]], store_as=store_as), file)
    assert nx.parse_graphml(file.getvalue()).nodes["1"] == expected
    with pytest.raises(sg.InvalidInput, match="2 distinct names"):
        build([[0, 0], [3, 4]], store_as=["x"])
