"""The contract of partition_edge_cut and refine_edge_cut, and cuts of known optimum."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import (
    parameters,
    partition_edge_cut,
    refine_edge_cut,
)
from specgraph._partitioner.edge_cut.coarsening import coarsen_graph

GRAPHS = {
    "grid": nx.grid_2d_graph(20, 18),
    "star": nx.star_graph(359),
    "isolates": nx.empty_graph(360),
    "components": nx.gnm_random_graph(360, 200, seed=0),
    "hubs": nx.barabasi_albert_graph(360, 3, seed=0),
    "clique": nx.complete_graph(60),
}


def build_graph(G, node_weights=None):
    n = len(G)
    A = sparse.csr_array(nx.to_scipy_sparse_array(G, dtype=np.float32))
    return MassGraph(
        A.indptr.astype(np.int32),
        A.indices.astype(np.int32),
        A.data,
        A.astype(float).sum(axis=1),
        np.ones(n),
        np.ones(n, np.int32) if node_weights is None else node_weights,
    )


def get_cut_weights(graph, labels):
    is_cut = labels.repeat(np.diff(graph.indptr)) != labels[graph.indices]
    return graph.weights[is_cut].astype(float)


def compute_cut(graph, labels):
    return get_cut_weights(graph, labels).sum() / 2


def partition_evenly(graph, k, imbalance=0.03, effort=1, seed=0):
    max_weights = np.full(k, (1 + imbalance) * np.ceil(graph.size.sum() / k))
    labels = partition_edge_cut(graph, max_weights, effort, seed)
    assert (np.bincount(labels, graph.size, k) <= max_weights).all()
    return labels


def draw_labels(n, k, rng):
    return rng.permutation(np.r_[np.arange(k), rng.integers(k, size=n - k)])


@pytest.mark.parametrize("effort", [0.02, 1])
@pytest.mark.parametrize("name", GRAPHS)
def test_exact_sizes_hold_for_any_k(name, effort):
    graph, rng = build_graph(GRAPHS[name]), np.random.default_rng(0)
    for k in (1, 2, 7, graph.n // 2, graph.n - 1, graph.n):
        expected = np.bincount(draw_labels(graph.n, k, rng))
        labels = partition_edge_cut(graph, expected, effort, 0)
        assert np.bincount(labels).tolist() == expected.tolist()


@pytest.mark.parametrize("name", GRAPHS)
def test_lower_bounds_hold_and_no_cluster_is_empty(name):
    graph, unbounded = build_graph(GRAPHS[name]), np.full(5, np.inf)
    min_weights = np.array([0, 0.1, 0.2, 0.25, 0.35]) * graph.n + 0.5
    labels = partition_edge_cut(graph, unbounded, 1, 0, min_weights=min_weights)
    assert (np.bincount(labels) >= min_weights).all()
    assert set(partition_edge_cut(graph, unbounded, 1, 0)) == set(range(5))


@pytest.mark.parametrize("seed", range(8))
def test_small_bisections_match_brute_force(seed):
    graph = build_graph(nx.gnm_random_graph(12, 28, seed=seed))
    expected = min(
        compute_cut(graph, np.isin(np.arange(12), side))
        for side in itertools.combinations(range(12), 6)
    )
    assert compute_cut(graph, partition_evenly(graph, 2, imbalance=0)) == expected


@pytest.mark.parametrize(
    ("G", "k", "optimum", "tolerance"),
    [
        (nx.grid_2d_graph(60, 90), 2, 60, 0),
        (nx.grid_2d_graph(20, 20), 25, 160, 0.03),
        (nx.ring_of_cliques(40, 6), 8, 8, 0),
        (nx.cycle_graph(50), 25, 25, 0),
        (nx.path_graph(300), 100, 99, 0.06),
        (nx.disjoint_union_all(map(nx.complete_graph, [5, 4, 3, 3, 3])), 2, 0, 0),
    ],
)
def test_cut_is_near_the_known_optimum(G, k, optimum, tolerance):
    graph = build_graph(G)
    assert compute_cut(graph, partition_evenly(graph, k)) <= (1 + tolerance) * optimum


@pytest.mark.parametrize("weight", [1e6, 2**31, 1e29])
def test_one_heavy_edge_does_not_affect_the_others(weight):
    G = nx.grid_2d_graph(20, 20)
    G.edges[(3, 3), (3, 4)]["weight"] = weight
    graph = build_graph(G)
    assert compute_cut(graph, partition_evenly(graph, 4, imbalance=0)) <= 44


def test_a_region_of_light_edges_is_refined_too():
    G = nx.disjoint_union(nx.grid_2d_graph(30, 30), nx.grid_2d_graph(30, 30))
    nx.set_edge_attributes(G, dict.fromkeys(G.edges(range(900)), 1e-4), "weight")
    graph = build_graph(G)
    light_count = (get_cut_weights(graph, partition_evenly(graph, 8)) < 1).sum() / 2
    assert light_count <= 2 * 60


def test_float_node_weights_are_balanced():
    node_weights = np.random.default_rng(0).lognormal(10, 1, 360)
    graph = build_graph(GRAPHS["grid"], node_weights)
    assert compute_cut(graph, partition_evenly(graph, 4, imbalance=0.01)) < 55


def test_infeasible_bounds_give_even_clusters():
    labels = partition_edge_cut(build_graph(GRAPHS["hubs"]), np.full(4, 50), 1, 0)
    assert np.bincount(labels).tolist() == [90] * 4


def test_result_depends_on_the_seed_and_not_on_the_threads(monkeypatch):
    graph = build_graph(GRAPHS["hubs"])
    expected = partition_evenly(graph, 6)
    assert (partition_evenly(graph, 6, seed=1) != expected).any()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (partition_evenly(graph, 6) == expected).all()


def test_a_graph_too_large_for_a_population_is_searched_on_a_coarse_level(monkeypatch):
    monkeypatch.setattr(parameters, "MAX_POPULATION_COST", 8000)
    graph = build_graph(nx.grid_2d_graph(60, 60))
    assert compute_cut(graph, partition_evenly(graph, 4)) <= 1.1 * 120


@pytest.mark.parametrize("G", [nx.star_graph(5000), nx.empty_graph(5000)])
def test_stars_and_isolates_are_coarsened(G):
    levels = coarsen_graph(build_graph(G), 30, np.random.default_rng(0))
    assert levels[-1].graph.n <= 30


def test_refinement_keeps_cluster_numbers_and_its_input():
    graph = build_graph(nx.ring_of_cliques(6, 10))
    expected = np.array([4, 0, 5, 2, 1, 3]).repeat(10)
    labels = expected.copy()
    labels[[5, 25]] = labels[[25, 5]]
    original = labels.copy()
    assert (refine_edge_cut(graph, labels, np.full(6, 10), 1, 0) == expected).all()
    assert (labels == original).all()


@pytest.mark.parametrize("name", GRAPHS)
def test_refinement_never_worsens_feasible_labels(name):
    graph = build_graph(GRAPHS[name])
    labels = partition_evenly(graph, 6, imbalance=0, effort=3)
    sizes = np.bincount(labels)
    for seed in range(4):
        refined = refine_edge_cut(graph, labels, sizes, 0.1, seed)
        assert compute_cut(graph, refined) <= compute_cut(graph, labels)
        assert (np.bincount(refined) == sizes).all()


@pytest.mark.parametrize("name", GRAPHS)
def test_refinement_rebalances_one_cluster_into_k(name):
    graph = build_graph(GRAPHS[name])
    sizes = np.full(6, graph.n // 6)
    refined = refine_edge_cut(graph, np.zeros(graph.n, int), sizes, 1, 0)
    assert (np.bincount(refined) == sizes).all()
