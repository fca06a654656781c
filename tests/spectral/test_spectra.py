"""Eigenvalues against closed forms, high precision and dense constructions."""

import itertools
import math

import mpmath
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

import specgraph as sg
from tests import oracles
from tests.matrices import build_weighted_path
from tests.strategies import graphs, groups_for, seeds

laplacians = st.sampled_from(["unnormalized", "random_walk", "symmetric"])


def approx_relative(expected, rel=1e-7):
    return pytest.approx(expected, rel=rel, abs=0)


def compute_path_value(n, j=1):
    return 4 * math.sin(j * math.pi / (2 * n)) ** 2


def bisect_path_eigenvalue(weights, j):
    """Bisect on the signs of the pivots of L - x I, with 80 digits."""
    with mpmath.workdps(80):
        w = [0, *map(mpmath.mpf, weights), 0]
        low, high = mpmath.mpf(10) ** -60, 4 * max(w)
        for _ in range(42):
            x, pivot, below = mpmath.sqrt(low * high), 1, 0
            for left, right in itertools.pairwise(w):
                pivot = left + right - x - left**2 / pivot
                below += pivot < 0
            low, high = (low, x) if below > j else (x, high)
        return float(low)


@pytest.mark.parametrize("n", [2, 21, 300, 301, 5000, 200_000])
def test_paths(n):
    assert sg.fiedler_value(build_weighted_path([1] * (n - 1))) == approx_relative(
        compute_path_value(n)
    )


@pytest.mark.parametrize(
    ("build_graph", "expected"),
    [
        (lambda: nx.hypercube_graph(6), [0] + [2] * 6),
        (lambda: nx.hypercube_graph(11), [0] + [2] * 11 + [4] * 2),
        (
            lambda: nx.grid_2d_graph(60, 60, periodic=True),
            [0] + [compute_path_value(30)] * 4,
        ),
        (
            lambda: nx.grid_graph([14] * 3, periodic=True),
            [0] + [compute_path_value(7)] * 6 + [2 * compute_path_value(7)],
        ),
        (
            lambda: nx.cycle_graph(3000),
            [0] + [compute_path_value(1500, j) for j in (1, 1, 2, 2, 3)],
        ),
        (lambda: nx.star_graph(3000), [0] + [1] * 5),
        (lambda: nx.wheel_graph(8001), [0] + [1 + compute_path_value(4000)] * 2),
        (lambda: nx.complete_graph(400), [0] + [400] * 4),
        (lambda: nx.complete_bipartite_graph(20, 500), [0] + [20] * 6),
        (lambda: nx.windmill_graph(200, 4), [0] + [1] * 9),
        (
            lambda: nx.disjoint_union_all([nx.path_graph(10)] * 6),
            [0] * 6 + [compute_path_value(10)],
        ),
        (
            lambda: nx.disjoint_union_all([nx.path_graph(400)] * 6),
            [0] * 6 + [compute_path_value(400)] * 6 + [compute_path_value(400, 2)],
        ),
        (
            lambda: nx.disjoint_union_all([nx.path_graph(4)] * 1200),
            [0] * 1200 + [compute_path_value(4)] * 3,
        ),
        (lambda: nx.disjoint_union_all([nx.path_graph(4)] * 5000), [0] * 9),
        (
            lambda: nx.path_graph(1000),
            [compute_path_value(1000, j) for j in range(200)],
        ),
        (lambda: nx.MultiGraph([(0, 1), (0, 1), (1, 2)]), [0, 3 - math.sqrt(3)]),
    ],
)
def test_closed_forms(build_graph, expected):
    G = build_graph()
    actual = sg.spectrum(G, len(expected))
    assert actual.values.tolist() == approx_relative(expected)
    V, L = actual.vectors, sg.laplacian_matrix(G)
    assert np.abs(V.T @ V - np.eye(len(expected))).max() < 1e-7
    residuals = np.linalg.norm(L @ V - V * actual.values, axis=0)
    assert residuals == pytest.approx(actual.residuals, abs=1e-9)
    assert residuals.max() < 1e-8 * L.diagonal().mean()


def test_regular_graph_on_which_tracemin_does_not_terminate():
    G = nx.random_regular_graph(5, 100, seed=2)
    assert sg.fiedler_value(G) == approx_relative(nx.laplacian_spectrum(G)[1])


@pytest.mark.parametrize(
    "weights", [(1e8, 1, 1), (1e10, 1, 1), (1e12, 1e-12, 1), (1e20, 1e-20, 1)]
)
def test_wide_weights_on_a_short_path(weights):
    expected = [bisect_path_eigenvalue(weights, j) for j in (1, 2, 3)]
    assert sg.spectrum(build_weighted_path(weights), 4).values[
        1:
    ].tolist() == approx_relative(expected)


@pytest.mark.parametrize("n", [100, 800])
@pytest.mark.parametrize("spread", [4, 8, 12])
def test_wide_weights_on_a_long_path(n, spread):
    weights = 10 ** np.random.default_rng(spread).uniform(-spread, spread, n - 1)
    expected = [bisect_path_eigenvalue(weights, j) for j in (1, 2)]
    assert sg.spectrum(build_weighted_path(weights), 3).values[
        1:
    ].tolist() == approx_relative(expected)


@pytest.mark.parametrize("bridge", [1e-9, 1e-12, 1e-20])
@pytest.mark.parametrize(
    "build_graph",
    [
        lambda: nx.complete_graph(10),
        lambda: nx.random_regular_graph(6, 1000, seed=0),
        lambda: nx.grid_2d_graph(40, 40),
        lambda: nx.barabasi_albert_graph(1500, 2, seed=0),
    ],
)
def test_weak_bridges(build_graph, bridge):
    component = build_graph()
    G, n = nx.disjoint_union(component, component), len(component)
    G.add_edge(0, n, weight=bridge)
    assert sg.fiedler_value(G) == approx_relative(2 * bridge / n, 1e-6)
    assert sg.fiedler_value(G, laplacian="symmetric") == approx_relative(
        bridge / component.size(), 1e-6
    )
    assert sg.spectrum(G, 4).values[1:].tolist() == approx_relative(
        [2 * bridge / n] + [sg.fiedler_value(component)] * 2, 1e-6
    )


@pytest.mark.parametrize("spread", [3, 6, 10])
@pytest.mark.parametrize("laplacian", ["unnormalized", "random_walk"])
@pytest.mark.parametrize(
    "build_graph",
    [
        lambda: nx.grid_2d_graph(18, 20),
        lambda: nx.barabasi_albert_graph(360, 2, seed=0),
    ],
)
def test_sparse_and_dense_solvers_agree_on_wide_weights(build_graph, laplacian, spread):
    G, rng = build_graph(), np.random.default_rng(spread)
    for _, _, data in G.edges(data=True):
        data["weight"] = 10 ** rng.uniform(-spread, spread)
    iterative, dense = (
        sg.spectrum(G, k, laplacian=laplacian).values[:5] for k in (5, 100)
    )
    assert iterative.tolist() == approx_relative(dense.tolist(), 1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("n", [20, 2000])
def test_extreme_scales(scale, n):
    assert sg.fiedler_value(build_weighted_path([scale] * (n - 1))) == approx_relative(
        scale * compute_path_value(n)
    )


@given(graphs(900, spread=1), st.integers(1, 12), laplacians)
def test_against_lapack(G, k, laplacian):
    k = min(k, len(G))
    actual = sg.spectrum(G, k, laplacian=laplacian)
    similar = "symmetric" if laplacian == "random_walk" else laplacian
    expected = np.linalg.eigvalsh(sg.laplacian_matrix(G, laplacian=similar).toarray())
    assert actual.values == pytest.approx(expected[:k], rel=1e-7, abs=1e-10)
    L = sg.laplacian_matrix(G, laplacian=laplacian)
    assert np.abs(L @ actual.vectors - actual.vectors * actual.values).max() < 1e-6
    assert np.count_nonzero(actual.values == 0) == min(
        k, nx.number_connected_components(G)
    )


def compute_null_space_values(G, constraints, k, laplacian):
    """The published construction, with mass 1 for an isolate."""
    L, Z = sg.laplacian_matrix(G).toarray(), linalg.null_space(constraints, rcond=1e-10)
    mass = np.where(L.diagonal() > 0, L.diagonal(), np.max(-L, initial=0) or 1)
    mass = mass if laplacian != "unnormalized" else np.ones(len(L))
    return linalg.eigh(Z.T @ L @ Z, Z.T @ (mass[:, None] * Z), eigvals_only=True)[:k]


@given(
    graphs(700, spread=1),
    st.integers(1, 6),
    laplacians,
    seeds,
    st.sampled_from([2, 5, 60, 200]),
)
def test_the_fair_solver_against_the_null_space_construction(
    G, k, laplacian, seed, max_group_count
):
    groups = groups_for(len(G), seed, max_group_count)
    F = sg.group_matrix(G, groups)
    k = min(k, len(G) - F.shape[1])
    actual = sg.spectrum(G, k, groups=groups, laplacian=laplacian)
    expected = compute_null_space_values(
        G, np.vstack([F.T, np.zeros(len(G))]), k, laplacian
    )
    assert actual.values == pytest.approx(expected, rel=1e-6, abs=1e-9)
    if laplacian != "symmetric":
        assert np.abs(F.T @ actual.vectors).max(initial=0) < 1e-8


@pytest.mark.parametrize(
    ("n", "rank"), [(60, None), (60, 10), (700, None), (700, 40), (1300, 6)]
)
def test_representation_against_the_null_space_construction(n, rank):
    G = nx.connected_watts_strogatz_graph(n, 6, 0.2, seed=0)
    R = nx.to_numpy_array(nx.fast_gnp_random_graph(n, 8 / n, seed=1, directed=True))
    if rank is None:
        R[n // 3 :] = 0
    rows = R if rank is None else np.linalg.svd(R)[2][:rank]
    expected = compute_null_space_values(
        G, rows - rows.mean(axis=1, keepdims=True), 4, "random_walk"
    )
    actual = sg.spectrum(G, 4, representation=R, rank=rank, laplacian="random_walk")
    assert actual.values == pytest.approx(expected, rel=1e-6, abs=1e-9)


def test_an_impossible_tolerance_raises():
    with pytest.raises(sg.NotConverged, match="tol=1e-30"):
        sg.spectrum(nx.cycle_graph(400), 2, tol=1e-30)


@pytest.mark.parametrize("laplacian", ["unnormalized", "random_walk", "symmetric"])
def test_fiedler_vectors(laplacian):
    G = nx.karate_club_graph()
    v, L = (
        sg.fiedler_vector(G, laplacian=laplacian),
        sg.laplacian_matrix(G, laplacian=laplacian),
    )
    assert L @ v == pytest.approx(sg.fiedler_value(G, laplacian=laplacian) * v)
    assert v @ v == pytest.approx(1) and v[0] > 0
    middle_first = nx.Graph([(1, 0), (1, 2)])
    assert sg.fiedler_vector(
        middle_first, laplacian=laplacian
    ).tolist() == approx_relative([0, 0.5**0.5, -(0.5**0.5)])
    G = nx.Graph([(0, 1), (2, 3), (3, 4), (5, 6)])
    v = sg.fiedler_vector(G, laplacian=laplacian)
    assert sg.fiedler_value(G, laplacian=laplacian) == 0 and np.sign(v).tolist() == [
        1,
        1,
        -1,
        -1,
        -1,
        1,
        1,
    ]
    assert sg.laplacian_matrix(G, laplacian=laplacian) @ v == pytest.approx(np.zeros(7))


def test_fiedler_agrees_with_networkx():
    G = nx.les_miserables_graph()
    assert sg.fiedler_value(G) == approx_relative(
        nx.algebraic_connectivity(G, method="tracemin_lu")
    )
    assert abs(
        sg.fiedler_vector(G) @ nx.fiedler_vector(G, method="tracemin_lu")
    ) == approx_relative(1, 1e-6)


@given(graphs(8), st.integers(1, 3), st.sampled_from(["normalized", "ratio"]))
def test_no_partition_is_below_the_lower_bound(G, k, objective):
    k, W = min(k, len(G)), sg.adjacency_matrix(G).toarray()
    best = min(
        oracles.cut(W, labels, objective) for labels in oracles.partitions(len(G), k)
    )
    assert sg.cut_lower_bound(G, k, objective=objective) <= best * (1 + 1e-9)


@pytest.mark.parametrize(
    ("objective", "compute_values"),
    [
        ("ratio", nx.laplacian_spectrum),
        ("normalized", nx.normalized_laplacian_spectrum),
    ],
)
def test_lower_bound_is_the_sum_of_the_smallest_eigenvalues(objective, compute_values):
    G = nx.karate_club_graph()
    expected = compute_values(G)[:4].sum()
    assert sg.cut_lower_bound(G, 4, objective=objective) == approx_relative(expected)


def test_lower_bound_refuses_the_edge_objective():
    with pytest.raises(sg.InvalidInput, match="'edge' has no spectral lower bound"):
        sg.cut_lower_bound(nx.path_graph(4), 2, objective="edge")


def test_vacuous_constraints_are_dropped():
    G = nx.karate_club_graph()
    expected = sg.spectrum(G, 34, laplacian="symmetric").values
    for options in (
        {"groups": [0] * 34},
        {"representation": np.ones((34, 34))},
        {"representation": nx.Graph()},
    ):
        assert sg.spectrum(
            G, 34, laplacian="symmetric", **options
        ).values == pytest.approx(expected)


def test_node_of_tiny_degree_hides_no_constraint():
    G = nx.path_graph(12)
    G.edges[0, 1]["weight"] = 1e-15
    groups = [node // 3 for node in G]
    vectors = sg.spectrum(G, 3, groups=groups, laplacian="random_walk").vectors
    assert np.abs(sg.group_matrix(G, groups).T @ vectors).max() < 1e-6
