"""Graphs from files and tables, and noncanonical or malformed matrices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import specgraph as sg
from tests.calls import CALLS, list_functions_with, omit_most_drawing
from tests.oracles import plain


@pytest.fixture
def W():
    """Large enough for the compiled kernels and the sparse solvers."""
    return sg.adjacency_matrix(nx.connected_watts_strogatz_graph(320, 6, 0.2, seed=0))


def reverse_indices(W):
    order = np.lexsort((-W.indices, np.arange(320).repeat(np.diff(W.indptr))))
    return sparse.csr_array((W.data[order], W.indices[order], W.indptr))


def duplicate_entries(W):
    return sparse.csr_array((W.data.repeat(2) / 2, W.indices.repeat(2), 2 * W.indptr))


def add_explicit_zeros(W):
    X = W + 7 * sparse.eye_array(320, k=150, format="csr")
    X.data[X.data >= 7] -= 7
    return X


def make_read_only(W):
    X = W.copy()
    for array in (X.data, X.indices, X.indptr):
        array.flags.writeable = False
    return X


def widen_indices(W):
    X = W.copy()
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


@pytest.mark.parametrize("name", omit_most_drawing(list_functions_with("weight")))
def test_noncanonical_matrices_give_the_same_result_and_are_not_modified(name, W):
    expected = plain(CALLS[name](W))
    for transform in (
        reverse_indices,
        duplicate_entries,
        add_explicit_zeros,
        make_read_only,
        widen_indices,
    ):
        X = transform(W)
        before = X.data.copy(), X.indices.copy()
        assert plain(CALLS[name](X)) == expected
        assert (X.data == before[0]).all() and (X.indices == before[1]).all()


@pytest.mark.parametrize("name", list_functions_with("weight"))
@pytest.mark.parametrize(
    ("form", "array", "value"),
    [
        ("csr", "indices", 10**6),
        ("csr", "indices", -3),
        ("csr", "indptr", 10**6),
        ("csc", "indices", 320),
        ("coo", "row", 999),
    ],
)
def test_indices_out_of_range_are_refused(name, form, array, value, W):
    X = W.asformat(form, copy=True)
    getattr(X, array)[5] = value
    with pytest.raises(sg.InvalidInput, match="malformed"):
        CALLS[name](X)


def test_rounding_is_not_asymmetry():
    W = nx.to_numpy_array(nx.karate_club_graph())
    noisy = W * (1 + 1e-15 * np.random.default_rng(0).random(W.shape))
    assert sg.spectral_partition(noisy, 3) == sg.spectral_partition(W, 3)
    W[0, 33] = 1e-30
    with pytest.raises(sg.InvalidInput, match="not symmetric"):
        sg.fiedler_value(W)


def test_results_share_no_memory_with_the_input(W):
    sg.adjacency_matrix(W).data[:] = 5
    assert W.data.max() == 1


def test_complex_matrices_and_overflowing_weights_are_refused():
    with pytest.raises(sg.InvalidInput, match="real numbers"):
        sg.fiedler_value(np.ones((2, 2), complex))
    with pytest.raises(sg.InvalidInput, match="add up"):
        sg.fiedler_value(np.full((3, 3), 1e308))


def test_blank_weights_from_pandas():
    table = pd.DataFrame(
        {"source": ["a", "b", "c"], "target": ["b", "c", "d"], "weight": [1, None, 2]}
    )
    with pytest.raises(sg.InvalidInput, match=r"\('b', 'c'\) has weight nan"):
        sg.spectral_partition(nx.from_pandas_edgelist(table, edge_attr=True))
    G = nx.from_pandas_edgelist(table.fillna(0), edge_attr=True)
    assert sg.connected_components(G) == [{"a", "b"}, {"c", "d"}]


def test_groups_of_any_type_give_the_same_partition():
    G = nx.karate_club_graph()
    clubs = pd.Series(dict(G.nodes(data="club")))
    expected = sg.fair_partition(G, 3, groups="club")
    officer = clubs == "Officer"
    mixed = {node: np.int64(x) if node % 2 else int(x) for node, x in officer.items()}
    shuffled = clubs.sample(frac=1, random_state=0)
    for groups in (
        officer,
        officer.astype("boolean"),
        mixed,
        shuffled,
        pd.Categorical(clubs),
        clubs.to_numpy(str),
        shuffled.astype("category"),
    ):
        assert sg.fair_partition(G, 3, groups=groups) == expected


@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml"])
def test_graphs_read_back_from_files(kind, tmp_path):
    G = nx.karate_club_graph()
    getattr(nx, f"write_{kind}")(G, tmp_path / kind)
    H = getattr(nx, f"read_{kind}")(tmp_path / kind)
    expected, actual = (sg.fair_partition(graph, 3, groups="club") for graph in (G, H))
    assert {str(node): cluster for node, cluster in expected.items()} == dict(actual)


def test_a_list_of_strings_names_attributes_of_groups_but_labels_clusters():
    G = nx.path_graph(4)
    assert sg.ratio_cut(G, ["a", "a", "b", "b"]) == 1
    with pytest.raises(sg.InvalidInput, match="No node has the attribute 'a'"):
        sg.group_matrix(G, ["a", "a", "b", "b"])


def test_each_edge_is_read_once():
    G, seen = nx.karate_club_graph(), []
    sg.fairness_tradeoff(
        G, 2, groups="club", weight=lambda u, v, data: seen.append((u, v)) or 1
    )
    assert sorted(seen) == sorted(G.edges)


def test_symmetrize():
    D = nx.MultiDiGraph(
        [(0, 1, {"w": 2}), (0, 1), (1, 0, {"w": 4}), (2, 2), (2, 1)], name="d"
    )
    D.nodes[0]["color"] = "red"
    G = sg.symmetrize(D, weight="w")
    assert list(G.edges(data=True)) == [
        (0, 1, {"w": 7, "weight": 7}),
        (1, 2, {"w": 1, "weight": 1}),
    ]
    assert (
        G.name == "d"
        and G.nodes[0] == {"color": "red"}
        and G.nodes[0] is not D.nodes[0]
    )
    assert sg.symmetrize(np.array([[0, 1], [2, 0]])).tolist() == [[0, 3], [3, 0]]


@pytest.mark.parametrize("weight", [2.0, 1.0, 1e-300])
@pytest.mark.parametrize("cycle", [(0, 1, 2), (3, 9_000, 19_999), (5, 7, 9, 11)])
def test_a_directed_cycle_is_found_in_a_large_matrix(cycle, weight):
    """Its rows and columns have equal sums, which a weak checksum would pass."""
    band = sparse.eye_array(20_000, k=100) + sparse.eye_array(20_000, k=-100)
    coordinates = cycle, np.roll(cycle, 1)
    A = band + sparse.csr_array((np.full(len(cycle), weight), coordinates), band.shape)
    with pytest.raises(sg.InvalidInput, match="not symmetric"):
        sg.degree_matrix(A)
