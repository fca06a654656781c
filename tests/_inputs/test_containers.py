"""Views, masks, Series and other containers that are easy to misread."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel

import specgraph as sg
from specgraph._inputs import SubsetReader, networkx_edges, read_nodes, read_partition


def assert_same_matrix(actual, expected):
    assert actual.toarray().tolist() == expected.toarray().tolist()


@pytest.mark.parametrize(("n", "seed"), [(6, 8), *((500, seed) for seed in range(5))])
@pytest.mark.parametrize("gamma", [None, 5])
def test_a_kernel_with_rounding_errors_is_symmetric(n, seed, gamma):
    kernel = rbf_kernel(make_blobs(n, random_state=seed)[0], gamma=gamma)
    adjacency = sg.adjacency_matrix(kernel)
    assert (adjacency != adjacency.T).nnz == 0 and adjacency.data.min() > 0
    assert np.allclose(adjacency.toarray() + np.eye(n), kernel, 1e-9, 1e-300)
    kernel[0, 1] = 1.000001 * kernel[0, 1] + 1e-300
    with pytest.raises(sg.InvalidInput, match=r"not symmetric: entry \(0, 1\)"):
        sg.adjacency_matrix(kernel)


def test_filtered_multigraphs():
    G = nx.MultiGraph(nx.cycle_graph(4))
    for view in (
        nx.restricted_view(G, [], [(0, 3, 0)]),
        G.edge_subgraph([(0, 1, 0), (1, 2, 0), (2, 3, 0)]),
    ):
        path = nx.path_graph(4)
        assert_same_matrix(sg.adjacency_matrix(view), sg.adjacency_matrix(path))
        assert sg.conductance(view, [0, 1]) == 1 / 3
        actual, expected = (
            sg.representation_gap(path, [0, 0, 1, 1], R) for R in (view, path)
        )
        assert actual == expected


@pytest.mark.parametrize("graph_type", [nx.DiGraph, nx.MultiDiGraph])
def test_an_undirected_view_needs_equal_opposite_arcs(graph_type):
    G = graph_type([(0, 1, {"w": 1}), (1, 0, {"w": 9}), (2, 1, {"w": 2})])
    view = G.to_undirected(as_view=True)
    for graph in (view, view.subgraph([0, 1])):
        with pytest.raises(sg.InvalidInput, match="symmetrize"):
            sg.adjacency_matrix(graph, weight="w")
        with pytest.raises(sg.InvalidInput, match="symmetrize"):
            sg.volume(graph, [0], weight="w")
    assert sg.volume(view.subgraph([1, 2]), [1], weight="w") == 2
    assert sg.degree_matrix(view).diagonal().tolist() == [1, 2, 1]


def test_a_masked_entry_is_no_edge():
    expected = nx.to_numpy_array(nx.path_graph(4))
    masked = np.ma.masked_less(np.where(expected, 1, -9), 0)
    assert sg.adjacency_matrix(masked).toarray().tolist() == expected.tolist()
    with pytest.raises(sg.InvalidInput, match="Point 1 has a missing"):
        sg.kmeans(np.ma.masked_less([[0], [-1], [2]], 0), 2)


def test_a_dense_matrix_is_converted_in_blocks():
    expected = sg.adjacency_matrix(nx.gnm_random_graph(700, 3000, seed=0))
    for dense in (expected.toarray("F"), expected.toarray() + np.eye(700)):
        assert (sg.adjacency_matrix(dense) != expected).nnz == 0


@pytest.mark.parametrize(
    "convert", [np.array, list, iter, pd.Series, pl.Series, pa.array]
)
@pytest.mark.parametrize("create", [nx.Graph, sg.ArrayGraph, nx.to_numpy_array])
def test_a_mask_selects_nodes(convert, create):
    G, mask = create(nx.path_graph(4)), [False, True, True, False]
    assert sg.volume(G, convert(mask)) == 4
    assert sg.adjacency_matrix(G, convert(mask)).sum() == 2
    with pytest.raises(sg.InvalidInput, match=r"mask of length 5|Series"):
        sg.volume(G, convert([*mask, True]))


def test_a_mask_with_keys_is_matched_by_node():
    G, mask = nx.star_graph("abc"), {"c": False, "b": False, "a": True}
    assert sg.volume(G, mask) == sg.volume(G, pd.Series(mask)) == 2
    assert sg.volume(nx.star_graph([True, False, 2]), [True]) == 2
    with pytest.raises(sg.InvalidInput, match="no missing entry"):
        sg.volume(G, pd.array([True, None, False]))


def test_a_series_with_a_matrix_needs_the_default_index():
    matrix, labels = nx.to_numpy_array(nx.path_graph(4)), pd.Series([0, 0, 1, 1])
    assert sg.ratio_cut(matrix, labels) == 1
    labels.index = [2, 0, 1, 3]
    for call in (
        lambda: sg.ratio_cut(matrix, labels),
        lambda: sg.group_matrix(sg.ArrayGraph(matrix), labels),
        lambda: sg.sweep_cut(matrix, vector=labels),
        lambda: sg.ArrayGraph(matrix, attributes={"g": labels}),
    ):
        with pytest.raises(sg.InvalidInput, match=r"to_numpy\(\).*sort_index\(\)"):
            call()


@pytest.mark.parametrize("n", [12, 5000])
def test_a_measurement_is_not_groups(n):
    G, scores = nx.path_graph(n), np.random.default_rng(0).random(n)
    with pytest.raises(sg.InvalidInput, match=r"Bin it.*MeanBounds"):
        sg.fair_partition(G, 2, groups=scores)
    assert sg.group_matrix(G, np.arange(n) % 3 / 2).shape == (n, 2)


@pytest.mark.parametrize(
    "groups",
    [
        np.zeros((4, 2)),
        pd.DataFrame({"a": range(4)}),
        pl.DataFrame({"a": range(4)}),
        [pd.Series(range(4))] * 2,
        [np.arange(4) % 2] * 2,
    ],
)
def test_several_columns_of_groups_need_names(groups):
    with pytest.raises(sg.InvalidInput, match="For several attributes, pass their"):
        sg.group_matrix(nx.path_graph(4), groups)


def test_messages_suggest_a_remedy():
    class ForeignGraph:
        def to_networkx(self):
            raise NotImplementedError

    with pytest.raises(sg.InvalidInput, match=r"its to_networkx\(\)"):
        sg.fiedler_value(ForeignGraph())
    with pytest.raises(sg.InvalidInput, match="no attributes; omit weight"):
        sg.fiedler_value(nx.path_graph(3), weight="w")
    with pytest.raises(sg.InvalidInput, match="toarray"):
        sg.kmeans(sparse.eye_array(3), 2)


def test_storing_clears_the_backend_cache_of_a_view_and_its_graph():
    G = nx.path_graph(4)
    view = G.subgraph([0, 1])
    for graph in (G, view):
        graph.__networkx_cache__["backends"] = {"old": None}
    sg.connected_components(view, store_as="component")
    assert G.__networkx_cache__ == view.__networkx_cache__ == {}


def test_pairing_entries_equals_looking_up_neighbors(monkeypatch):
    rng = np.random.default_rng(0)
    G = nx.empty_graph(map(str, range(600)))
    G.add_weighted_edges_from(
        (str(u), str(v), w) for u, v, w in rng.integers(600, size=(5000, 3))
    )
    G.add_edge("0", "599")
    shared, unshared = nx.Graph(), G.copy()
    attributes = {"weight": 2}  # One dict for all edges, as in NetworkX's ThinGraph.
    shared.edge_attr_dict_factory = lambda: attributes
    shared.add_edges_from(G.edges)
    unshared._adj["0"]["599"] = unshared._adj["0"]["599"].copy()
    cases = [(H, weight) for H in (G, shared, unshared) for weight in ("weight", None)]
    with monkeypatch.context() as patch:
        patch.delattr(networkx_edges, "_read_by_lookup")
        sg.adjacency_matrix(G)
    actual = [sg.incidence_matrix(H, weight=weight) for H, weight in cases]
    monkeypatch.setattr(networkx_edges, "_MIN_PAIRED_ENTRIES", np.inf)
    for matrix, (H, weight) in zip(actual, cases, strict=True):
        assert (matrix != sg.incidence_matrix(H, weight=weight)).nnz == 0
    monkeypatch.undo()
    G.edges["0", "599"]["weight"] = -1
    with pytest.raises(sg.InvalidInput, match=r"Edge \('0', '599'\) has weight -1"):
        sg.adjacency_matrix(G)


@pytest.mark.parametrize("weight", ["weight", None])
def test_incident_edges_are_the_same_from_every_container(weight):
    G = nx.MultiGraph(nx.gnm_random_graph(2000, 12_000, seed=0))
    G.add_weighted_edges_from([(3, 3, 5), (3, 7, 2.5)])
    G.add_edges_from(list(G.edges(3)) if weight else [])
    expected = sg.adjacency_matrix(G, weight=weight)[[7, 3]].toarray()
    for graph in (G, sg.ArrayGraph(G), nx.to_scipy_sparse_array(G)):
        reader = SubsetReader(graph, weight)
        assert reader.count_neighbors([7]).tolist() == [len(G[7])]
        tails, heads, weights = reader.read_incident_edges([7, 3])
        actual = sparse.coo_array((weights, (tails, heads)), expected.shape)
        assert actual.toarray().tolist() == expected.tolist()


def test_partition_labels_keep_their_numbers():
    G = nx.path_graph(4)

    def read(partition, **options):
        clusters = read_partition(G, read_nodes(G), partition, **options)
        return clusters.codes.tolist(), clusters.names

    assert read(np.array([1, 1, 0, 2])) == ([1, 1, 0, 2], [0, 1, 2])
    assert read([9, 9, 4, 4]) == ([1, 1, 0, 0], [4, 9])
    assert read([9, 9, 4, 4], sort_integers=False) == ([0, 0, 1, 1], [9, 4])
    assert read({3: "b", 1: "a", 8: "c"}, allow_partial=True) == (
        [-1, 0, -1, 1],
        ["a", "b"],
    )
    named = sg.spectral_partition(nx.path_graph([3, 2, 1, 0]), 2)
    assert read(named.rename_clusters({0: "x"})) == ([1, 1, 0, 0], ["x", 1])
