"""suggest_k on graphs whose number of clusters is known."""

import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons

import specgraph as sg
from specgraph.spectral.eigengap import locate_eigengap
from tests import datasets
from tests.benchmarks.known_k import FAMILIES
from tests.matrices import build_blob_kernel

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("components", "expected"),
    [
        ([nx.ring_of_cliques(7, 6)], 7),
        ([nx.planted_partition_graph(5, 100, 0.2, 0.04, seed=0)], 5),
        ([nx.barbell_graph(10, 0)] + [nx.path_graph(2)] * 40, 2),
        ([nx.barbell_graph(10, 0)] * 2, 4),
        ([nx.path_graph(200), nx.path_graph(300)], 2),
        ([nx.complete_graph(5)] * 3, 3),
        ([nx.cycle_graph(8), nx.complete_graph(6), nx.path_graph(7)], 3),
        ([nx.complete_graph(30)], 1),
        ([nx.complete_bipartite_graph(10, 12)], 1),
        ([nx.grid_2d_graph(12, 20)], 1),
        ([nx.gnm_random_graph(500, 3000, seed=0)], 1),
        ([nx.empty_graph(1)], 1),
    ],
)
def test_known_counts(components, expected):
    assert sg.suggest_k(nx.disjoint_union_all(components)) == expected


@pytest.mark.parametrize("point_count", [100, 200, 300])
def test_point_clouds(point_count):
    blob = np.random.default_rng(0).normal(size=(point_count, 2))
    options = {"noise": 0.05, "random_state": 0}
    clouds = [
        blob,
        blob + 20 * (np.arange(point_count) % 2)[:, None],
        make_moons(point_count, **options)[0],
        make_circles(point_count, factor=0.3, **options)[0],
    ]
    assert [sg.suggest_k(sg.knn_graph(points, 10)) for points in clouds] == [1, 2, 2, 2]


def test_narrow_kernel():
    assert sg.suggest_k(build_blob_kernel(120, 5, 0)) == 3


@pytest.mark.parametrize(("clique_count", "max_k"), [(7, 2), (21, 20), (50, 20)])
def test_count_past_max_k_warns(clique_count, max_k):
    G = nx.ring_of_cliques(clique_count, 6)
    with pytest.warns(UserWarning, match=f"at least {clique_count} .* max_k={max_k}"):
        assert sg.suggest_k(G, max_k) == max_k
    assert sg.suggest_k(G, clique_count) == clique_count


def test_accuracy_on_generated_graphs():
    rng = np.random.default_rng(0)
    cases = [build_case(rng) for build_case in FAMILIES.values() for _ in range(2)]
    assert np.mean([sg.suggest_k(G, 30) == k for G, k in cases]) >= 0.85


@pytest.mark.parametrize(
    ("name", "expected"),
    [("polblogs", [2]), ("email_eu_core", range(6, 21)), ("football", range(10, 13))],
)
def test_real_graphs(name, expected):
    assert sg.suggest_k(datasets.load(name)) in expected


def test_located_gap_follows_the_zeros_of_small_components():
    G = nx.disjoint_union(nx.ring_of_cliques(4, 8), nx.empty_graph(3))
    assert locate_eigengap(sg.spectrum(G, 12)) == (4, 7)


def test_located_gap_of_a_constrained_spectrum_is_the_widest():
    G = nx.ring_of_cliques(4, 8)
    assert locate_eigengap(sg.spectrum(G, 12, groups=np.arange(32) // 16)) == (3, 3)
