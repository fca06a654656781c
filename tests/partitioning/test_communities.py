"""Communities maximize NetworkX's modularity, within their constraints."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgraph as sg
from tests import datasets, oracles
from tests.strategies import graphs, groups_for, seeds


def compute_modularity(G, communities, resolution=1):
    H = nx.restricted_view(G, [], list(nx.selfloop_edges(G)))
    return H.size() and nx.community.modularity(H, communities, resolution=resolution)


@given(graphs(120, spread=12), st.sampled_from([0, 0.3, 1, 4]), seeds)
def test_communities_are_connected_and_scored_as_in_networkx(G, resolution, seed):
    max_size = 1 + seed % 12 if seed % 2 else None
    result = sg.find_communities(G, resolution=resolution, max_size=max_size, seed=seed)
    expected = compute_modularity(G, result.communities, resolution)
    assert result.score == pytest.approx(expected, abs=1e-12)
    assert all(nx.is_connected(G.subgraph(S)) for S in result.communities)
    assert max(result.sizes) <= (max_size or len(G))


def test_resolution_zero_gives_the_components():
    G = nx.disjoint_union_all([nx.path_graph(200), nx.star_graph(9), nx.empty_graph(2)])
    actual = sg.find_communities(G, resolution=0).communities
    assert actual == list(nx.connected_components(G))


@pytest.mark.parametrize("seed", range(5))
def test_the_karate_club_reaches_its_known_optimum(seed):
    result = sg.find_communities(nx.karate_club_graph(), weight=None, seed=seed)
    assert "k=4" in repr(result) and "modularity=0.4198" in repr(result)


def test_planted_communities_of_unequal_sizes_are_recovered():
    sizes = [200, 150, 100, 80, 60, 50]
    probabilities = 0.004 + np.diag(20 / np.array(sizes))
    G = nx.stochastic_block_model(sizes, probabilities, seed=0)
    assert sg.find_communities(G).communities == G.graph["partition"]


def test_a_component_of_tiny_weights_is_a_community():
    G = nx.barbell_graph(5, 0)
    nx.add_cycle(G, "abc", weight=1e-200)
    assert sg.find_communities(G).communities[2] == set("abc")


@pytest.mark.parametrize(
    ("name", "igraph_modularity"), [("power_grid", 0.9409), ("lastfm_asia", 0.8182)]
)
def test_modularity_matches_that_of_igraph(name, igraph_modularity):
    G = datasets.load(name, largest=True)
    assert sg.find_communities(G).score >= 0.997 * igraph_modularity


def test_more_effort_raises_modularity():
    A = sg.adjacency_matrix(nx.grid_2d_graph(40, 40))
    low, high = (sg.find_communities(A, effort=effort).score for effort in (0.1, 5))
    assert low < high


def test_labels_depend_on_neither_compilation_nor_threads():
    code = """
        import os, sys, networkx as nx, specgraph as sg
        small = nx.les_miserables_graph()
        large = nx.random_geometric_graph(3000, 0.04, seed=0)
        interpreted = sg.find_communities(small)
        assert "numba" not in sys.modules
        threaded = sg.find_communities(large)
        os.environ["OMP_NUM_THREADS"] = "1"
        assert sg.find_communities(large) == threaded
        assert sg.find_communities(small) == interpreted
    """
    assert oracles.run_python(code).returncode == 0


@pytest.mark.parametrize(
    "options", [{"resolution": -1}, {"effort": 0}, {"max_size": 0}, {"max_size": 2.5}]
)
def test_invalid_options_are_refused(options):
    with pytest.raises(sg.InvalidInput, match=f"{next(iter(options))} must be"):
        sg.find_communities(nx.path_graph(4), **options)


@pytest.mark.filterwarnings("ignore::specgraph.FairnessWarning")
@given(graphs(60), st.sampled_from([0, 0.2, 0.5, 1]), seeds)
def test_every_community_meets_the_strict_bounds(G, slack, seed):
    groups = groups_for(len(G), seed, 3)
    if seed % 3 == 0:
        groups[::3] = [None] * len(groups[::3])
    min_size = min(1 + seed % 4, len(G))
    result = sg.find_communities(
        G, groups=groups, slack=slack, missing="ignore", min_size=min_size, seed=seed
    )
    assert not oracles.unfair_groups(result.labels.tolist(), groups, slack)
    assert sg.group_balance(G, result, groups, missing="ignore") >= 1 - slack
    assert min(result.sizes) >= min_size
    assert result.score == pytest.approx(compute_modularity(G, result.communities))
    is_connected = all(nx.is_connected(G.subgraph(S)) for S in result.communities)
    assert ("disconnected" in repr(result)) != is_connected


@given(graphs(60), st.integers(1, 8), st.integers(0, 4))
def test_size_bounds_are_met_unless_counting_forbids(G, min_size, excess):
    options = {"min_size": min_size, "max_size": min_size + excess}
    if any(k * min_size <= len(G) <= k * (min_size + excess) for k in range(61)):
        sizes = sg.find_communities(G, **options).sizes
        assert min_size <= min(sizes) <= max(sizes) <= min_size + excess
    else:
        with pytest.raises(sg.Infeasible, match=f"min_size={min_size}"):
            sg.find_communities(G, **options)


def test_fair_communities_are_kept_and_segregated_ones_paired():
    G = nx.ring_of_cliques(12, 6)
    nodes = np.arange(72)
    assert sg.find_communities(G, groups=nodes % 2) == sg.find_communities(G)
    paired = sg.find_communities(G, groups=nodes // 6 % 2)
    assert paired.sizes == [12] * 6
    assert paired.score == pytest.approx(compute_modularity(G, nodes.reshape(6, 12)))


def test_a_rare_group_is_named_and_can_be_merged():
    G = nx.ring_of_cliques(6, 6)
    groups = {node: "ab"[node % 2] if node % 6 else f"r{node}" for node in G}
    with pytest.warns(
        sg.FairnessWarning, match="(?s)'r0'.*1 more.*merge_rare"
    ) as caught:
        assert sg.find_communities(G, groups=groups).k == 1
    assert [warning.filename for warning in caught] == [__file__]
    assert sg.find_communities(G, groups=sg.merge_rare_groups(G, groups, 2)).k == 6
    with pytest.raises(sg.Infeasible, match="in at most 1") as error:
        sg.find_communities(G, groups=groups, max_size=18)
    assert error.value.is_proven


def test_max_size_may_need_more_communities_than_modularity_gives():
    G = nx.ring_of_cliques(4, 5)  # Exact shares allow only sizes of 4 here.
    result = sg.find_communities(G, groups=np.arange(20) % 4, slack=0, max_size=7)
    assert result.sizes == [4] * 5


def test_fair_modularity_on_a_real_graph():
    G = datasets.load("dblp_fnm", largest=True)
    result = sg.find_communities(G, groups="continent")
    assert result.score >= 0.8218 and sg.group_balance(G, result, "continent") >= 0.8


@pytest.mark.parametrize("slack", [0, 1e-6])
def test_coprime_groups_in_exact_proportion_form_one_community(slack):
    G = nx.ring_of_cliques(50, 5)
    assert sg.find_communities(G, groups=np.arange(250) < 101, slack=slack).k == 1
