"""Partitions under constraints, against planted solutions and brute force."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgraph as sg
from tests import oracles, planted
from tests.strategies import seeds


@pytest.mark.parametrize("seed", range(20))
def test_planted_problems_are_solved(seed):
    G, k, _, options = planted.plant_problem(seed, (40, 300), 5)
    p, _ = oracles.with_warnings(planted.partition_graph, G, k, effort=0.2, **options)
    assert p.k == k and planted.satisfies_options(G, p.labels, options)


@given(seeds, st.booleans())
def test_tiny_graphs_against_brute_force(seed, is_consistent):
    rng = np.random.default_rng(seed)
    G, k = (
        nx.connected_watts_strogatz_graph(6, 3, 0.5, seed=seed),
        int(rng.integers(2, 4)),
    )
    hidden, constraints = planted.grow_partition(G, k, rng), []
    for kind in rng.choice(planted.KINDS[:7], 3, replace=False):
        hidden = hidden if is_consistent else planted.grow_partition(G, k, rng)
        constraints += planted.read_off_options(G, hidden, [kind], rng)["constraints"]
    options, W = {"constraints": constraints, "min_size": 1}, nx.to_numpy_array(G)
    cuts = [
        oracles.cut(W, labels)
        for partition in oracles.partitions(6, k)
        for numbers in itertools.permutations(range(k))
        if planted.satisfies_options(G, labels := np.take(numbers, partition), options)
    ]
    if cuts:
        assert sg.spectral_partition(G, k, **options).score == pytest.approx(min(cuts))
    else:
        with pytest.raises(sg.Infeasible) as caught:
            sg.spectral_partition(G, k, **options)
        assert caught.value.is_proven and caught.value.violated_constraints


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ([sg.MustLink([(1, 2), (2, 3)]), sg.CannotLink([(1, 3)])], "node 1 and node 3"),
        ([sg.SumBounds(np.ones(900), max=290)], "is 30 above the 870"),
        ([sg.SumBounds(np.ones(900), min=[400, 400, 101])], "is 1 below the 901"),
        ([sg.SumBounds(np.r_[700, np.ones(899)], max=600)], "node 0 counts for 700"),
        ([sg.MeanBounds(np.arange(900), min=500)], "449.5"),
        ([sg.CannotLink([range(4)])], "4 nodes"),
        ([sg.MustLink([(1, 2)]), sg.FixedNodes({1: 0, 2: 1})], "clusters 0 and 1"),
        ([sg.FixedNodes({1: 0, 2: 0}), sg.CannotLink([(1, 2)])], "together and apart"),
        ([sg.MustLink([range(899)])], "2 separable sets"),
        ([sg.Connected(), sg.MustLink([(0, 899)])], "no path"),
        ([sg.Connected(), sg.SumBounds(np.ones(900), tolerance=0.1)], "450, 450"),
    ],
)
def test_contradictions_are_proven(constraints, message):
    G = nx.disjoint_union(nx.path_graph(450), nx.path_graph(450))
    with pytest.raises(sg.Infeasible, match=message) as caught:
        sg.spectral_partition(G, 3, constraints=constraints, store_as="cluster")
    assert caught.value.is_proven and not nx.get_node_attributes(G, "cluster")
    assert set(caught.value.violated_constraints) == set(constraints)


def test_a_failed_search_returns_the_least_violating_partition():
    # An odd cycle has no 2-coloring, which no necessary condition shows.
    G, apart = nx.cycle_graph(201), sg.CannotLink(nx.cycle_graph(201).edges)
    with pytest.raises(sg.Infeasible, match=r"may exist.*effort") as caught:
        sg.spectral_partition(G, 2, constraints=[apart], effort=0.1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert not error.is_proven and error.violated_constraints == [apart]
    report = sg.fairness_report(G, error.best_partition, constraints=[apart])
    assert 1 <= report.constraints[0].violation_count <= 20


@pytest.mark.parametrize("size", [3, 10, 100])
@pytest.mark.parametrize("objective", ["normalized", "edge"])
def test_each_cluster_has_its_own_bounds(size, objective):
    G, sizes = nx.path_graph(4 * size), [size, 2 * size, size]
    p = sg.spectral_partition(
        G, 3, min_size=sizes, max_size=sizes, objective=objective, effort=0.2
    )
    assert p.sizes == sizes and sum(p[u] != p[v] for u, v in G.edges) == 2


@pytest.mark.parametrize("side", [3, 8, 30])
def test_the_edge_cut_is_balanced_by_default(side):
    G = nx.grid_2d_graph(side, 2 * side)
    p, max_size = sg.spectral_partition(G, 2, objective="edge"), int(1.03 * side**2)
    assert p.score == nx.cut_size(G, p.communities[0]) == side
    assert max(p.sizes) <= max_size and f"max_size={max_size}" in repr(p)


def test_the_automatic_sizes_give_way_to_explicit_constraints():
    G = nx.path_graph(200)
    p = sg.spectral_partition(
        G, 2, objective="edge", constraints=[sg.MustLink([range(140)])], effort=0.1
    )
    assert p.score == 1 and 140 <= max(p.sizes) <= 150
    heavy = sg.SumBounds(np.r_[199, np.ones(199)], tolerance=0)
    assert sg.spectral_partition(G, 2, constraints=[heavy], effort=0.1).sizes == [
        199,
        1,
    ]


def test_connected_clusters_in_a_disconnected_graph():
    G = nx.disjoint_union_all(
        [nx.grid_2d_graph(12, 12), nx.path_graph(3), nx.empty_graph(1)]
    )
    p = sg.spectral_partition(G, 4, constraints=[sg.Connected()], effort=0.1)
    assert planted.is_satisfied(
        G, p.labels, sg.Connected()
    ) and "disconnected" not in repr(p)
    assert "disconnected" in repr(sg.spectral_partition(G, 2))


def test_constraints_hold_beside_representation_and_in_a_tradeoff():
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    constraints = [sg.Connected(), sg.CannotLink([(0, 1)]), sg.MustLink([(30, 100)])]
    tradeoff = sg.fairness_tradeoff(
        G, 3, groups=np.arange(144) // 72, representation=G, slacks=[0.2, 0.6],
        constraints=constraints, effort=0.1,
    )  # fmt: skip
    for p, balance in zip(tradeoff.partitions, (0.8, 0.4), strict=True):
        assert planted.satisfies_options(G, p.labels, {"constraints": constraints})
        assert sg.group_balance(G, p, np.arange(144) // 72) >= balance


def test_an_easy_constraint_on_a_small_graph_needs_no_compilation():
    oracles.run_python("""
        import sys, networkx as nx, specgraph as sg
        apart = sg.CannotLink([(0, 1)])
        p = sg.spectral_partition(nx.karate_club_graph(), 2, constraints=[apart])
        assert p[0] != p[1] and "numba" not in sys.modules
    """)
