"""Every figure of `describe_partition` agrees with NetworkX."""

import json
import pickle
import tracemalloc
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

import specgraph as sg
from tests.strategies import graphs, seeds


def draw_labels(G, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(rng.integers(1, 8), size=len(G)).tolist()
    return dict(zip(G, labels, strict=True))


@given(graphs(30, spread=12), seeds)
def test_clusters_match_networkx(G, seed):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    labels = draw_labels(G, seed)
    summary = sg.describe_partition(G, labels)
    members = nx.utils.groups(labels)
    rows = pd.DataFrame(summary.clusters).to_dict("records")
    assert [row["cluster"] for row in rows] == sorted(members)
    for row in rows:
        S = members[row.pop("cluster")]
        cut = nx.cut_size(G, S, weight="weight")
        expected = {
            "size": len(S),
            "volume": nx.volume(G, S, "weight"),
            "cut": cut,
            "conductance": cut and nx.conductance(G, S, weight="weight"),
            "component_count": nx.number_connected_components(G.subgraph(S)),
            "isolate_count": nx.number_of_isolates(G.subgraph(S)),
        }
        assert row == pytest.approx(expected, rel=1e-12, abs=0)
    edges = G.edges(data="weight", default=1)
    edge_cut = sum(weight for u, v, weight in edges if labels[u] != labels[v])
    assert summary.edge_cut == pytest.approx(edge_cut, rel=1e-12, abs=0)
    assert summary.cut_fraction == pytest.approx(edge_cut / (G.size("weight") or 1))
    assert summary.normalized_cut == sg.normalized_cut(G, labels)
    assert summary.ratio_cut == sg.ratio_cut(G, labels)
    modularity = G.size() and nx.community.modularity(G, members.values())
    assert summary.modularity == pytest.approx(modularity)


@given(graphs(30), seeds)
def test_nodes_match_their_neighborhoods(G, seed):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    labels = draw_labels(G, seed)
    table = sg.describe_partition(G, labels).nodes
    for node, *actual in zip(*table.values(), strict=True):
        weights = Counter()
        for neighbor, data in G[node].items():
            weights[labels[neighbor]] += data.get("weight", 1)
        degree, internal_weight = weights.total(), weights.pop(labels[node], 0)
        second = max(sorted(weights), key=weights.get, default=None)
        fractions = np.array([internal_weight, weights[second]]) / (degree or 1)
        expected = [labels[node], degree, fractions[0], second, fractions[1]]
        assert actual == pytest.approx(expected)
    assert table["node"] == list(G)


def test_groups_and_values_get_distinct_columns():
    G = nx.path_graph(4)
    columns = {"sex": "FFMF", "code": [1, "1", 1, None], "size": [1, 2, 3, -4.5]}
    for name, values in columns.items():
        nx.set_node_attributes(G, dict(enumerate(values)), name)
    summary = sg.describe_partition(
        G, [0, 0, 1, 1], groups=["sex", "code"], values=["size"], missing="ignore"
    )
    assert list(summary.clusters.items())[7:] == [
        ("sex=F", [2, 1]),
        ("sex=M", [0, 1]),
        ("code=1", [1, 1]),
        ("code=1_", [1, 0]),
        ("size_", [3, -1.5]),
    ]
    assert summary.clusters["size"] == [2, 2]
    by_node = sg.describe_partition(G, [0, 0, 1, 1], values={3: 1, 2: 2, 1: 4, 0: 8})
    assert by_node.clusters["values"] == [12, 3]
    with pytest.raises(sg.InvalidInput, match="values='sex' has 'F' for node 0"):
        sg.describe_partition(G, [0, 0, 1, 1], values="sex")


def test_cluster_names_stay_text():
    G = nx.barbell_graph(3, 0)
    partition = sg.spectral_partition(G, 2).rename_clusters({0: "<b>\n", 1: (1, 2)})
    summary = pickle.loads(pickle.dumps(sg.describe_partition(G, partition)))
    assert summary.nodes["second_cluster"][2:4] == [(1, 2), "<b>\n"]
    assert len(repr(summary).splitlines()) == 8
    assert "&lt;b&gt;" in summary._repr_html_() and "<b>" not in summary._repr_html_()
    assert json.loads(json.dumps(summary.clusters))["cut"] == [1, 1]


def test_memory_is_linear_in_the_cluster_count():
    n = 20_000
    adjacency = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(n, n))
    tracemalloc.start()
    summary = sg.describe_partition(adjacency, np.arange(n) // 2)
    second_clusters = summary.nodes["second_cluster"]
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert second_clusters[:4] == [None, 1, 0, 2] and peak_bytes < 1000 * n
