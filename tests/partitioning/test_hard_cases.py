"""Inputs on which the guarantee or the search could fail silently."""

import networkx as nx
import numpy as np
import pytest

import specgraph as sg
from tests import datasets
from tests.benchmarks import graphs
from tests.oracles import unfair_groups


def count_cut_edges(G, partition):
    return sum(partition[u] != partition[v] for u, v in G.edges)


@pytest.mark.parametrize("options", [{}, {"min_size": 50}, {"objective": "edge"}])
def test_isolates_do_not_fill_the_quotas(options):
    G = nx.planted_partition_graph(2, 100, 0.15, 0.005, seed=0)
    G.add_nodes_from(range(200, 500))
    groups = np.r_[np.arange(200) // 100, np.arange(300) % 2]
    p = sg.fair_partition(G, 2, groups=groups, **options)
    assert not unfair_groups(p.labels, groups, 0.2)
    assert not unfair_groups(p.labels[:200], groups[:200], 0.2)


def test_polblogs_is_fair_without_its_isolates():
    G = datasets.load("polblogs")
    p, H = (
        sg.fair_partition(G, 2, groups="leaning"),
        datasets.load("polblogs", largest=True),
    )
    assert sg.group_balance(H, {node: p[node] for node in H}, "leaning") >= 0.8


def test_every_cluster_has_labeled_nodes():
    G, options = (
        nx.barbell_graph(4, 0),
        {"groups": dict(enumerate("aabb")), "missing": "ignore"},
    )
    p = sg.fair_partition(G, 2, slack=0, **options)
    assert p[0] != p[1] and p[2] != p[3]
    cliques = [0] * 4 + [1] * 4
    assert sg.group_balance(G, cliques, **options) == 0
    assert "too few" in str(sg.fairness_report(G, cliques, **options))


@pytest.mark.parametrize("min_size", ["auto", 60])
def test_an_unlabeled_community_is_not_a_cluster(min_size):
    G = nx.planted_partition_graph(4, 100, 0.15, 0.002, seed=0)
    groups = {node: node % 3 for node in range(300)}
    p = sg.fair_partition(G, 4, groups=groups, missing="ignore", min_size=min_size)
    assert np.bincount(p.labels[:300], minlength=4).min() >= (
        15 if min_size == "auto" else 3
    )


@pytest.mark.parametrize("weight", [1e6, 2**31 - 1])
@pytest.mark.parametrize("objective", ["ratio", "edge"])
def test_one_heavy_edge_does_not_blind_the_search(weight, objective):
    G = nx.grid_2d_graph(20, 20)
    G.edges[(3, 3), (3, 4)]["weight"] = weight
    for seed in range(3):
        p = sg.spectral_partition(G, 4, max_size=100, objective=objective, seed=seed)
        assert count_cut_edges(G, p) <= 44


@pytest.mark.parametrize("scale", [1, 2, 10])
def test_components_are_packed(scale):
    G = nx.disjoint_union_all([nx.complete_graph(scale * x) for x in (5, 4, 3, 3, 3)])
    assert sg.spectral_partition(G, 2, max_size=9 * scale).score == 0


@pytest.mark.parametrize("seed", range(3))
def test_components_are_packed_in_exact_proportion(seed):
    rng, G = np.random.default_rng(seed), nx.empty_graph(96)
    for parity in (0, 1):
        G.add_edges_from(
            (2 * rng.permutation(48)[:38] + parity).reshape(-1, 2).tolist()
        )
    assert (
        sg.fair_partition(G, 2, groups=np.arange(96) // 6, slack=0, max_size=48).score
        == 0
    )


@pytest.mark.parametrize("objective", ["normalized", "ratio"])
def test_looser_size_bounds_give_no_higher_cut(objective):
    A = graphs.power_law(40_000, np.random.default_rng(0))
    share = A.shape[0] / 64
    options = {"max_size": int(1.03 * share) + 1, "objective": objective}
    tight = sg.spectral_partition(A, 64, min_size=int(0.97 * share), **options)
    assert sg.spectral_partition(A, 64, **options).score <= 1.02 * tight.score


@pytest.mark.parametrize("objective", ["ratio", "edge"])
def test_pairs_are_close_to_the_best_matching(objective):
    G = nx.gnm_random_graph(100, 300, seed=100)
    nx.set_edge_attributes(
        G, {(u, v): 1 + (u * v + u + v) % 9 for u, v in G.edges}, "weight"
    )
    p = sg.spectral_partition(G, 50, max_size=2, objective=objective)
    actual = sum(w for u, v, w in G.edges(data="weight") if p[u] == p[v])
    assert actual >= 0.98 * sum(G.edges[e]["weight"] for e in nx.max_weight_matching(G))


@pytest.mark.parametrize("objective", ["normalized", "ratio", "edge"])
@pytest.mark.parametrize(
    ("G", "size", "max_cut"),
    [
        (nx.cycle_graph(50), 2, 25),
        (nx.path_graph(300), 3, 99),
        (nx.grid_2d_graph(20, 20), 16, 164),
    ],
)
def test_small_clusters_tile_regular_graphs(G, size, max_cut, objective):
    p = sg.spectral_partition(
        G, len(G) // size, min_size=size, max_size=size, objective=objective
    )
    assert count_cut_edges(G, p) <= max_cut
