"""Plain partitions: sizes, hard cases, and quality against brute force."""

import gc
import pickle
import weakref

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

import specgraph as sg
from tests import datasets, oracles
from tests.oracles import as_sets
from tests.strategies import graphs, seeds

objectives = st.sampled_from(["normalized", "ratio"])


def test_the_result():
    G = nx.Graph([("a", "b"), ("c", "d"), ("d", "e"), ("f", "g")])
    p = sg.spectral_partition(G, 3)
    assert dict(p) == {"a": 1, "b": 1, "c": 0, "d": 0, "e": 0, "f": 2, "g": 2}
    assert (p.k, p.sizes, p.nodes, p.score) == (3, [3, 2, 2], list(G), 0)
    assert list(p.values()) == p.labels.tolist() == pd.Series(p).tolist()
    assert pickle.loads(pickle.dumps(p)) == p and "z" not in p
    with pytest.raises(ValueError, match="read-only"):
        p.labels[0] = 5
    smaller = G.subgraph("abc").copy()
    with pytest.raises(sg.InvalidInput, match="'d'"):
        p.annotate(smaller, "x")
    assert not nx.get_node_attributes(smaller, "x")
    reference = weakref.ref(G)
    del G
    gc.collect()
    assert reference() is None


def test_the_callers_nodes_come_back():
    assert as_sets(sg.spectral_partition(nx.path_graph([1, 2, "1", "2"]))) == as_sets(
        [{1, 2}, {"1", "2"}]
    )
    assert list(sg.spectral_partition(nx.grid_2d_graph(2, 3))) == list(
        nx.grid_2d_graph(2, 3)
    )


@pytest.mark.parametrize("function", [sg.spectral_partition, sg.spectral_clustering])
def test_extreme_k_and_a_lone_isolate(function):
    G = nx.karate_club_graph()
    assert function(G, 1).sizes == [34] and function(G, 34).sizes == [1] * 34
    assert function(G, 33).k == 33
    G = nx.path_graph(4)
    G.add_node(4)
    assert (
        function(G, 2).communities == [{0, 1, 2, 3}, {4}] and function(G, 2).score == 0
    )


@pytest.mark.parametrize(
    "function", [sg.spectral_partition, sg.spectral_clustering, sg.sweep_cut]
)
@pytest.mark.parametrize("size", [10, 200])
def test_a_weak_bridge_is_cut(function, size):
    G = nx.barbell_graph(size, 0)
    G.edges[size - 1, size]["weight"] = 1e-12
    p = function(G)
    assert p.communities[0] == set(range(size))
    mass = size if function is sg.sweep_cut else size * (size - 1)
    assert p.score == pytest.approx(2e-12 / mass, rel=1e-9, abs=0)


@pytest.mark.parametrize("objective", ["normalized", "ratio"])
@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("count", [1, 7, 100, 3000])
def test_small_components_are_not_clusters_and_stay_whole(size, count, objective):
    G = nx.disjoint_union_all(
        [nx.barbell_graph(10, 0)] + [nx.complete_graph(size)] * count
    )
    p = sg.spectral_partition(G, 2, objective=objective)
    assert sg.cut_weight(G, p.communities[0]) == 1 and p[9] != p[10]


def test_a_small_clique_is_a_cluster():
    G = nx.disjoint_union(nx.complete_graph(50), nx.complete_graph(4))
    assert sg.spectral_partition(G, 2).sizes == [50, 4]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("large", "small", "between"),
    [(0.05, 0.9, 0.0005), (0.01, 0.5, 0.0001), (0.3, 0.9, 0.001), (0.02, 0.6, 0)],
)
def test_the_min_size_gives_way_to_a_small_block(large, small, between, seed):
    probabilities = np.where(np.eye(3), [large, large, small], between).tolist()
    G = nx.stochastic_block_model([1000, 1000, 20], probabilities, seed=seed)
    p = sg.spectral_partition(G, 3, seed=seed)
    assert p.communities[2] == G.graph["partition"][2] and min(p.sizes[:2]) > 990
    assert sg.refine_partition(G, p, seed=seed).score <= p.score


def test_the_min_size_excludes_tiny_clusters_and_says_so():
    G = nx.barabasi_albert_graph(1000, 3, seed=0)
    for root in range(30):
        nx.add_path(G, [root, *((root, step) for step in range(6))])
    p = sg.spectral_partition(G, 4)
    assert 59 <= min(p.sizes) <= 60 and "floor of 59 binds" in repr(p)
    assert min(sg.spectral_partition(G, 4, min_size=1).sizes) < 15
    assert "floor" not in repr(sg.spectral_partition(nx.ring_of_cliques(4, 10), 4))


def test_polblogs_with_its_isolates():
    G = datasets.load("polblogs")
    p, linked = sg.spectral_partition(G, 2), [node for node in G if G.degree(node)]
    truth = [G.nodes[node]["leaning"] for node in linked]
    assert adjusted_mutual_info_score(truth, [p[node] for node in linked]) > 0.7


@pytest.mark.parametrize("name", ["deezer_europe", "pokec_region"])
def test_no_tiny_clusters_on_social_graphs(name):
    G = datasets.load(name)
    assert min(sg.spectral_partition(G, 5).sizes) >= 0.99 * len(G) / 25


@pytest.mark.parametrize(
    "options",
    [
        {"min_size": 12},
        {"max_size": 11},
        {"min_size": 5, "max_size": 4},
        {"min_size": 10**30},
    ],
)
def test_impossible_sizes(options):
    with pytest.raises(sg.Infeasible, match="_size"):
        sg.spectral_partition(nx.karate_club_graph(), 3, **options)


@pytest.mark.parametrize(
    "option", ["min_size", "max_size", "effort", "slack", "representation_slack"]
)
@pytest.mark.parametrize("bad", [-1, "big", float("nan"), True, [1]])
def test_bad_options_are_named(option, bad):
    with pytest.raises(sg.InvalidInput, match=option):
        sg.fair_partition(nx.karate_club_graph(), groups="club", **{option: bad})


@given(graphs(9), st.integers(2, 4), objectives)
def test_tiny_graphs_get_the_optimum(G, k, objective):
    k, W = min(k, len(G)), sg.adjacency_matrix(G).toarray()
    best = min(
        oracles.cut(W, labels, objective) for labels in oracles.partitions(len(G), k)
    )
    assert sg.spectral_partition(
        G, k, objective=objective, min_size=1
    ).score == pytest.approx(best, rel=1e-5)


def test_the_search_itself_is_near_the_optimum(monkeypatch):
    cases = [(nx.gnp_random_graph(14, 0.3, seed), 2) for seed in range(20)]
    cases += [(nx.gnp_random_graph(11, 0.4, seed), 3) for seed in range(20)]
    best = np.array([sg.spectral_partition(G, k, min_size=3).score for G, k in cases])
    monkeypatch.setattr("specgraph._partitioner.parameters.MAX_EXHAUSTIVE_NODES", 0)
    actual = np.array([sg.spectral_partition(G, k, min_size=3).score for G, k in cases])
    assert actual.sum() < 1.02 * best.sum()


@given(graphs(400), st.data(), objectives)
def test_exactly_k_clusters_of_permitted_sizes(G, data, objective):
    n = len(G)
    k = data.draw(st.integers(1, min(n, 12)) | st.integers(1, n))
    low = data.draw(st.just("auto") | st.just(n // k) | st.integers(1, n // k))
    high = data.draw(st.none() | st.just(-(-n // k)) | st.integers(-(-n // k), n))
    p = sg.spectral_partition(G, k, objective=objective, min_size=low, max_size=high)
    assert (
        p.k == k
        and min(p.sizes) >= (1 if low == "auto" else low)
        and max(p.sizes) <= (high or n)
    )
    assert p.score == pytest.approx(
        oracles.cut(sg.adjacency_matrix(G).toarray(), p.labels, objective)
    )


@given(graphs(300), st.integers(2, 6), st.sampled_from([1e-200, 3.0, 1e200]))
def test_names_and_scale_do_not_matter(G, k, scale):
    k = min(k, len(G))
    scaled = sg.spectral_partition(scale * sg.adjacency_matrix(G), k)
    assert sg.spectral_partition(G, k).labels.tolist() == scaled.labels.tolist()


@given(graphs(300), st.integers(2, 6), seeds, objectives)
def test_refinement_never_makes_things_worse(G, k, seed, objective):
    score = getattr(sg, f"{objective}_cut")
    start = np.random.default_rng(seed).integers(k, size=len(G))
    for _ in range(2):
        p = sg.refine_partition(G, start, min_size=1, objective=objective, seed=seed)
        assert p.k == len(set(start)) and p.score <= score(G, start) * (1 + 1e-12)
        start = p.labels


def test_a_grid_is_cut_nearly_straight():
    G = nx.grid_2d_graph(120, 120)
    quarters = {(x, y): (x < 60, y < 60) for x, y in G}
    assert sg.spectral_partition(G, 4).score < 1.1 * sg.normalized_cut(G, quarters)


def test_effort_lowers_the_cut():
    G = nx.powerlaw_cluster_graph(2000, 3, 0.5, seed=0)
    low, high = (
        sum(sg.spectral_partition(G, 8, effort=e, seed=s).score for s in range(3))
        for e in (1, 10)
    )
    assert high < 0.995 * low
