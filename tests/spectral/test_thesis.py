"""The worked examples of Junhui Shen's thesis (2022), whose nodes count from 1.

Where the printed value is wrong, a comment gives it and the test has the right one.
"""

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import specgraph as sg
from tests.oracles import as_sets


def build_graph(n, edges):
    G = nx.empty_graph(range(1, n + 1))
    G.add_edges_from(
        divmod(edge, 10) if isinstance(edge, int) else edge for edge in edges
    )
    return G


def build_point_graph(points, epsilon):
    return nx.convert_node_labels_to_integers(sg.epsilon_graph(points, epsilon), 1)


def bisect_nodes(G, side):
    return [set(side), set(G) - set(side)]


FIGURE_1 = build_graph(5, [12, 14, 23, 24, 25, 45])
FIGURE_2 = build_graph(5, [12, 15, 23, 24, 25, 34, 45])
FRIENDS = build_graph(6, [23, 24, 35, 45])
PEERS = build_graph(8, [12, 15, 26, 56, 47, 44, 77])
ODD_AND_EVEN = [1, 2] * 4


def test_examples_1_1_and_1_2():
    assert sg.degree_matrix(FIGURE_1).diagonal().tolist() == [2, 4, 1, 3, 2]
    assert sg.adjacency_matrix(FIGURE_1).toarray()[1].tolist() == [1, 0, 1, 1, 1]
    assert sg.incidence_matrix(FIGURE_1).toarray().tolist() == [
        [1, 1, 0, 0, 0, 0],
        [-1, 0, 1, 1, 1, 0],
        [0, 0, -1, 0, 0, 0],
        [0, -1, 0, -1, 0, 1],
        [0, 0, 0, 0, -1, -1],
    ]
    assert sg.spectrum(FIGURE_1, 5).values == approx([0, 1, 2, 4, 5])


def test_examples_1_3_and_2_1():
    assert sg.fiedler_vector(FIGURE_2) == approx(
        [0.6533, 0, -0.6533, -0.2706, 0.2706], abs=1e-4
    )
    union = nx.disjoint_union(FIGURE_1, FIGURE_2)
    assert sg.spectrum(union, 10).values == approx(
        [0, 0, 1, 1.5858, 2, 3, 4, 4.4142, 5, 5], abs=1e-4
    )
    assert list(sg.depth_first_search(union).component.values()) == [1] * 5 + [2] * 5


def test_example_3_1():
    # Built from the cut edges that the text lists.
    G = build_graph(10, [12, 23, (1, 10), (9, 10), 16, 45, 56, 67, 78])
    assert sg.cut_density(G, {1, 3, 5, 7, 9}) == approx(18 / 5)
    assert sg.cut_density(G, {4, 5, 6, 7, 8}) == approx(2 / 5)


def test_example_3_2():
    # This graph has the printed cut for each prefix of the order.
    order, cuts = [6, 7, 8, 5, 9, 2, 4, 3, 1], [2, 3, 3, 3, 3, 5, 4, 3]
    G = build_graph(9, [67, 68, 78, 75, 85, 89, 59, 52, 92, 94, 24, 23, 21, 43, 41, 31])
    G.add_edge(2, 4, weight=2)
    cut = sg.sweep_cut(G, {node: -index for index, node in enumerate(order)})
    assert cut.profile == approx([9 * c / (s * (9 - s)) for s, c in enumerate(cuts, 1)])
    assert {5, 6, 7, 8} in cut.communities and cut.score == approx(27 / 20)


def test_example_4_1():
    G = build_graph(5, [])
    G.add_weighted_edges_from(
        [(1, 2, 1), (1, 4, 7), (2, 3, 10), (2, 4, 6), (2, 5, 4), (4, 5, 5)]
    )
    assert sg.laplacian_matrix(G).toarray()[3].tolist() == [-7, -6, 0, 18, -5]
    assert sg.volume(G, {1, 2}) == 29
    assert sg.links(G, {1, 2}, {3, 4, 5}) == 27  # Printed as 21.


def test_example_7_1():
    symmetric = sg.laplacian_matrix(FIGURE_1, laplacian="symmetric").toarray()
    random_walk = sg.laplacian_matrix(FIGURE_1, laplacian="random_walk").toarray()
    assert symmetric[0] == approx([1, -(8**-0.5), 0, -(6**-0.5), 0])
    assert random_walk[3] == approx([-1 / 3, -1 / 3, 0, 1, -1 / 3])


def test_example_10_1():
    groups = np.repeat(range(4), [360, 240, 60, 60])
    assert sg.group_balance(nx.empty_graph(720), np.arange(720) % 3 == 0, groups) == 1


def test_examples_10_2_to_10_6():
    # Only the degrees are given; this graph has them.
    G = build_graph(8, [])
    G.add_weighted_edges_from(
        [(1, 2, 23), (2, 6, 2), (3, 4, 6), (3, 5, 7), (4, 7, 2), (4, 8, 4), (7, 8, 8)]
    )
    assert sg.degree_matrix(G).diagonal().tolist() == [23, 25, 13, 12, 7, 2, 10, 12]
    F = sg.group_matrix(G, ODD_AND_EVEN)
    fair, unfair = bisect_nodes(G, {1, 2, 6, 7}), bisect_nodes(G, {1, 3, 5, 7})
    assert F.T.tolist() == [[0.5, -0.5] * 4]
    assert [sg.group_balance(G, p, ODD_AND_EVEN) for p in (fair, unfair)] == [1, 0]
    H = sg.indicator_matrix(G, fair)
    assert H.max(axis=0) == approx([60**-0.5, 44**-0.5])  # Printed with 29, not 44.
    assert (F.T @ H)[0] == approx([0, 0])
    assert (F.T @ sg.indicator_matrix(G, unfair))[0] == approx(
        [2 / 53**0.5, -2 / 51**0.5]
    )
    assert len(sg.spectrum(G, 7, groups=ODD_AND_EVEN).values) == 7
    with pytest.raises(sg.Infeasible):
        sg.spectrum(G, 8, groups=ODD_AND_EVEN)


@pytest.mark.parametrize("function", [sg.spectral_clustering, sg.fair_partition])
def test_example_11_1(function):
    points = [
        (0.6, 0.4),
        (0, -2),
        (2.4, 0),
        (3, -1.5),
        (1.6, 1),
        (1.5, -1.3),
        (-0.2, 0.6),
        (1.9, -2.2),
    ]
    p = function(build_point_graph(points, 2.8), 2, groups=ODD_AND_EVEN)
    assert p.communities == [{1, 2, 6, 7}, {3, 4, 5, 8}] and p.score == approx(0.957983)


def test_examples_12_1_12_2_12_4_and_12_5():
    fair, unfair = bisect_nodes(FRIENDS, {2, 3, 6}), bisect_nodes(FRIENDS, {1, 2, 6})
    assert (
        sg.representation_gap(FRIENDS, fair, FRIENDS)
        == 0
        < sg.representation_gap(FRIENDS, unfair, FRIENDS)
    )
    assert sg.individual_balance(FRIENDS, fair, FRIENDS) == 1
    RJ = sg.representation_operator(FRIENDS, FRIENDS)
    assert np.allclose(RJ @ sg.indicator_matrix(FRIENDS, fair), 0)
    assert RJ @ sg.indicator_matrix(FRIENDS, unfair) == approx(
        np.outer([0, 1, 0, 0, 1, 0], [-0.7071, 0.4082]), abs=1e-4
    )


def test_examples_12_3_and_12_6():
    G = build_graph(8, [12, 15, 26, 56, (4, 7, {"weight": 2})])
    by_groups, by_both = bisect_nodes(G, {1, 2, 5, 6}), bisect_nodes(G, {1, 4, 5, 8})
    assert [sg.group_balance(G, p, ODD_AND_EVEN) for p in (by_groups, by_both)] == [
        1,
        1,
    ]
    RJ = sg.representation_operator(G, PEERS)
    assert RJ @ sg.indicator_matrix(G, by_groups) == approx(
        np.outer([1, 1, 0, -1, 1, 1, -1, 0], [0.3536, -0.5]), abs=1e-4
    )
    assert np.allclose(RJ @ sg.indicator_matrix(G, by_both), 0)


def test_examples_12_7_and_12_8():
    for R, rank in ((FRIENDS, 2), (PEERS, 3)):
        G = nx.path_graph(R)
        # Centering keeps the rank here, and each independent row removes a dimension.
        with pytest.raises(sg.Infeasible, match=f"leaves {len(R) - rank} of {len(R)}"):
            sg.spectrum(G, len(R), representation=R)
        assert sg.spectral_clustering(G, 2, representation=R).k == 2
    R = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 0, 0]])
    assert (sg.representation_operator(R, R) @ np.eye(4))[1].tolist() == [
        0.5,
        -0.5,
        0.5,
        -0.5,
    ]
    with pytest.raises(sg.Infeasible, match="leaves 1 of 4"):
        sg.spectral_clustering(nx.path_graph(4), 2, representation=R)


@pytest.mark.parametrize(
    ("points", "epsilon", "R", "values", "best"),
    [
        # Both printed splits are exactly fair, but neither is the best such split.
        (
            [(x, y) for x in (-1.5, 0, 1.5) for y in (1.5, 0)],
            2,
            FRIENDS,
            [0, 1 / 2, 5 / 6, 2],
            6 / 7,
        ),
        ([(x, y) for x in (-2, 0) for y in (2, 0, -2, -4)], 5, PEERS, [0, 1, 7 / 6], 1),
    ],
)
def test_examples_13_1_and_13_2(points, epsilon, R, values, best):
    G = build_point_graph(points, epsilon)
    assert sg.spectrum(
        G, len(values), laplacian="random_walk", representation=R
    ).values == approx(values)
    p = sg.fair_partition(G, 2, representation=R, representation_slack=0)
    assert p.score == approx(best) and sg.representation_gap(G, p, R) == 0


def test_examples_b_1_and_b_2():
    result = sg.kmeans([[80, 56, 35], [75, 65, 68], [93, 45, 66], [68, 54, 27]], 1)
    assert result.centroids == approx(np.array([[79, 55, 49]]))
    labels = sg.kmeans([3, 2, 1, 1, 2, 3, 1], 3).labels
    assert as_sets(np.flatnonzero(labels == c) + 1 for c in range(3)) == as_sets(
        [{3, 4, 7}, {2, 5}, {1, 6}]
    )
