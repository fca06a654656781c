"""Matrices, components and scores: their identities, and agreement with NetworkX."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy import sparse

import specgraph as sg
from tests import oracles
from tests.strategies import graphs, groups_for, seeds


def without_loops(G):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    return G


@given(graphs(60).map(without_loops))
def test_laplacians(G):
    L = sg.laplacian_matrix(G).toarray()
    assert approx(nx.laplacian_matrix(G).toarray()) == L
    assert approx((sg.degree_matrix(G) - sg.adjacency_matrix(G)).toarray()) == L
    for edgelist in (None, list(G.edges)[::-1]):
        B = sg.incidence_matrix(G, edgelist=edgelist)
        assert (B @ B.T).toarray() == approx(L)
    assert sg.laplacian_matrix(G, laplacian="symmetric").toarray() == approx(
        nx.normalized_laplacian_matrix(G).toarray()
    )
    assert (
        sg.degree_matrix(G) @ sg.laplacian_matrix(G, laplacian="random_walk")
    ).toarray() == approx(L)


def test_incidence_columns():
    G = nx.Graph([(0, 2), (0, 1), (1, 2), (1, 1)])
    assert sg.incidence_matrix(G).toarray().T.tolist() == [
        [1, -1, 0],
        [1, 0, -1],
        [0, 1, -1],
    ]
    assert sg.incidence_matrix(
        G, [2, 1, 0], edgelist=[(0, 1), (1, 1)]
    ).toarray().T.tolist() == [[0, 1, -1], [0, 0, 0]]
    with pytest.raises(sg.InvalidInput, match="not an edge"):
        sg.incidence_matrix(nx.path_graph(3), edgelist=[(0, 2)])
    M = nx.MultiGraph([(0, 1), (0, 1)])
    B = sg.incidence_matrix(M, edgelist=M.edges)
    assert (B @ B.T).toarray() == approx(sg.laplacian_matrix(M).toarray())


@given(graphs(60), seeds)
def test_the_trace_is_the_cut(G, seed):
    labels, L = groups_for(len(G), seed), sg.laplacian_matrix(G)
    for objective, score in (
        ("normalized", sg.normalized_cut),
        ("ratio", sg.ratio_cut),
    ):
        H = sg.indicator_matrix(G, labels, objective=objective)
        expected = oracles.cut(sg.adjacency_matrix(G).toarray(), labels, objective)
        assert score(G, labels) == approx(expected) and np.trace(H.T @ L @ H) == approx(
            expected, abs=1e-9
        )


def test_the_constraints_vanish_exactly_when_fair():
    G, groups = nx.cycle_graph(8), [0, 1, 0, 1, 0, 2, 0, 2]
    R = nx.to_numpy_array(
        nx.Graph([(0, 1), (2, 3), (4, 5), (6, 7), (0, 3), (1, 2), (4, 7), (5, 6)])
    )
    F, RJ = sg.group_matrix(G, groups), sg.representation_operator(G, R)
    seen = set()
    for labels in oracles.partitions(8, 2):
        H = sg.indicator_matrix(G, labels)
        fair = (
            not oracles.unfair_groups(labels, groups, 0),
            sg.representation_gap(G, labels, R) == 0,
        )
        assert (np.allclose(F.T @ H, 0), np.allclose(RJ @ H, 0)) == fair
        assert (sg.group_balance(G, labels, groups) == 1) == fair[0]
        seen.add(fair)
    assert len(seen) >= 3
    assert RJ.T @ np.eye(8) == approx((RJ @ np.eye(8)).T)


@given(graphs(80))
def test_components_and_search_agree_with_networkx(G):
    assert sg.connected_components(G) == sorted(
        nx.connected_components(G), key=len, reverse=True
    )
    ordered = nx.from_scipy_sparse_array(sg.adjacency_matrix(G))
    search = sg.depth_first_search(ordered)
    assert sorted(ordered, key=search.discovery.get) == list(
        nx.dfs_preorder_nodes(ordered)
    )
    assert sorted(ordered, key=search.finish.get) == list(
        nx.dfs_postorder_nodes(ordered)
    )
    assert {
        v: u for v, u in search.parent.items() if u is not None
    } == nx.dfs_predecessors(ordered)
    assert sorted([*search.discovery.values(), *search.finish.values()]) == list(
        range(1, 2 * len(G) + 1)
    )
    assert max(search.component.values()) == nx.number_connected_components(G)


def test_a_path_of_a_million_nodes():
    n = 10**6
    path = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=-1)
    search = sg.depth_first_search(path)
    assert (search.discovery[n - 1], search.finish[0]) == (n, 2 * n)
    assert len(sg.connected_components(path)[0]) == n


@given(graphs(60).map(without_loops), seeds)
def test_set_scores_agree_with_networkx(G, seed):
    nodes = list(G)
    S = nodes[: 1 + seed % (len(G) - 1)]
    cut = nx.cut_size(G, S, weight="weight")
    assert sg.volume(G, S) == approx(nx.volume(G, S, "weight"))
    assert sg.cut_weight(G, S) == approx(cut) == sg.links(G, S, nodes[len(S) :])
    assert sg.links(G, S, G) == approx(sg.volume(G, S))
    assert sg.conductance(G, S) == approx(cut and nx.conductance(G, S, weight="weight"))
    assert sg.cut_density(G, S) >= sg.fiedler_value(G) * (1 - 1e-9)


@pytest.mark.parametrize(
    "score", [sg.volume, sg.cut_weight, sg.cut_density, sg.conductance]
)
def test_a_small_set_reads_little(score):
    G, seen = nx.cycle_graph(20_000), []
    expected = score(G, [5, 6], weight=lambda u, v, data: seen.append(u) or 1)
    assert len(seen) < 50
    W = sg.adjacency_matrix(G)
    W.data[-1] = np.nan
    assert score(W, [5, 6]) == expected


@pytest.mark.parametrize("score", [sg.cut_density, sg.conductance])
@pytest.mark.parametrize("S", [[], range(4)])
def test_a_cut_needs_two_sides(score, S):
    with pytest.raises(sg.InvalidInput, match="no cut"):
        score(nx.path_graph(4), S)
