"""Local clusters are connected, of low conductance, and found by reading little."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import specgraph as sg
from tests import datasets
from tests.strategies import graphs, seeds
from tests.sweep.pagerank import sweep_pagerank


@given(graphs(150, spread=12), seeds)
def test_the_cluster_is_connected_and_holds_the_sources(G, seed):
    rng = np.random.default_rng(seed)
    component = nx.node_connected_component(G, list(G)[rng.integers(len(G))])
    nodes = [node for node in G if node in component]
    sources = [nodes[i] for i in rng.integers(len(nodes), size=rng.integers(1, 4))]
    distances = [nx.shortest_path_length(G, sources[0], node) for node in sources]
    max_size = None if seed % 3 == 0 else 1 + 2 * sum(distances) + seed % 20
    cluster = sg.find_local_cluster(G, sources, max_size=max_size)
    assert set(sources) <= cluster and len(cluster) <= (max_size or len(G))
    assert nx.is_connected(G.subgraph(cluster))


@pytest.mark.parametrize("max_size", [None, 60])
def test_a_planted_block_is_recovered(max_size):
    G = nx.planted_partition_graph(20, 40, 0.4, 0.003, seed=0)
    for source in (0, 410, 799):
        cluster = sg.find_local_cluster(G, source, max_size=max_size)
        assert cluster == G.graph["partition"][source // 40]


@pytest.mark.parametrize(
    ("name", "max_size"), [("email_eu_core", 60), ("lastfm_asia", 100)]
)
def test_conductance_is_below_that_of_exact_pagerank(name, max_size):
    A = sg.adjacency_matrix(datasets.load(name, largest=True))
    conductances = [
        [
            sg.conductance(A, sg.find_local_cluster(A, source, max_size=max_size)),
            sg.conductance(A, sweep_pagerank(A, source, max_size)),
        ]
        for source in np.random.default_rng(0).integers(A.shape[0], size=8)
    ]
    actual, reference = np.mean(conductances, axis=0)
    assert actual < 0.95 * reference


@pytest.mark.parametrize("max_size", [None, 30])
def test_the_edges_read_do_not_grow_with_the_graph(max_size):
    def count_reads(clique_count):
        G, reads = nx.ring_of_cliques(clique_count, 5), []
        G.add_edges_from(("hub", node) for node in range(0, len(G), 5))
        sg.find_local_cluster(
            G, 2, max_size=max_size, weight=lambda *edge: reads.append(edge) or 1
        )
        return len(reads)

    assert count_reads(5000) == count_reads(1000) < 1000


def test_every_container_gives_the_same_cluster():
    G = nx.empty_graph(3000)
    G.add_edges_from(nx.connected_watts_strogatz_graph(3000, 8, 0.2, seed=0).edges)
    reordered = nx.empty_graph(3000, nx.MultiGraph)
    reordered.add_edges_from([*list(G.edges)[::-1], (7, 7), (7, 900, {"weight": 0})])
    expected = sg.find_local_cluster(G, [7, 40], max_size=50)
    for H in (reordered, sg.ArrayGraph(G), nx.to_scipy_sparse_array(G)):
        assert sg.find_local_cluster(H, {40, 7}, max_size=50) == expected


def test_a_node_that_is_iterable_is_one_source():
    G = nx.relabel_nodes(nx.barbell_graph(3, 0), {0: (4, 5), 1: "ab"})
    for H in (G, sg.ArrayGraph(G)):
        assert sg.find_local_cluster(H, (4, 5)) == {(4, 5), "ab", 2}
        assert sg.find_local_cluster(H, "ab") == {(4, 5), "ab", 2}
        assert sg.find_local_cluster(H, (5, 4)) == {3, 4, 5}


def test_components():
    cliques = nx.disjoint_union(nx.complete_graph(50), nx.complete_graph(4))
    cliques.add_node("isolate")
    assert sg.find_local_cluster(cliques, 0) == set(range(50))
    assert sg.find_local_cluster(cliques, 50) == set(range(50, 54))
    assert sg.find_local_cluster(cliques, "isolate") == {"isolate"}
    G = nx.lollipop_graph(12, 4)
    assert sg.find_local_cluster(G, 0) == set(range(12))
    G.add_edge("a", "b")
    assert sg.find_local_cluster(G, 0) == set(range(12))


def test_distant_sources_are_connected_if_max_size_allows():
    G = nx.path_graph(40)
    for target in (20, 21):
        size = target - 9
        cluster = sg.find_local_cluster(G, [10, target], max_size=size)
        assert cluster == set(range(10, target + 1))
        with pytest.raises(sg.Infeasible, match=f"max_size={size - 1}"):
            sg.find_local_cluster(G, [10, target], max_size=size - 1)
    G.edges[15, 16]["weight"] = 0
    with pytest.raises(sg.Infeasible, match="different components"):
        sg.find_local_cluster(G, [10, 20])


@pytest.mark.parametrize(
    ("sources", "max_size", "message"),
    [
        ([], None, "sources is empty"),
        (9, None, "node 9"),
        ("ghost", None, "'ghost'"),
        ([0, 1, 2], 2, "max_size must be an integer of at least 3"),
    ],
)
def test_invalid_arguments_are_refused(sources, max_size, message):
    for G in (nx.path_graph(4), np.ones((4, 4))):
        with pytest.raises(sg.InvalidInput, match=message):
            sg.find_local_cluster(G, sources, max_size=max_size)


def test_a_large_asymmetric_matrix_is_refused():
    A = sparse.eye_array(30_000, k=1, format="csr")
    with pytest.raises(sg.InvalidInput, match="symmetrize"):
        sg.find_local_cluster(A, 5)
