"""Compare the backend with NetworkX. test_backend.py runs this in a new process."""

import sys

import networkx as nx
import numpy as np
import pytest


def check_import_is_deferred():
    nx.algebraic_connectivity(nx.path_graph(4))
    assert "specgraph" not in sys.modules


def check_spectral_functions():
    G = nx.les_miserables_graph()
    G.add_edge("Valjean", "Valjean", weight=9)
    G.edges["Napoleon", "Myriel"]["weight"] = -3
    for options in ({}, {"normalized": True}, {"weight": None}, {"weight": "absent"}):
        options |= {"method": "tracemin_lu", "seed": 0}
        expected = nx.algebraic_connectivity(G, **options)
        actual = nx.algebraic_connectivity(G, backend="specgraph", **options)
        assert actual == pytest.approx(expected)
        vector = nx.fiedler_vector(G, backend="specgraph", **options)
        assert abs(vector @ nx.fiedler_vector(G, **options)) == pytest.approx(1)
        sides = nx.spectral_bisection(G, backend="specgraph", **options)
        assert sides[0] in nx.spectral_bisection(G, **options)
        entries = dict(zip(G, vector, strict=True))
        order = nx.spectral_ordering(G, backend="specgraph", **options)
        assert [entries[node] for node in order] == pytest.approx(np.sort(vector))


def check_results_follow_changes():
    G = nx.path_graph(2)
    assert nx.algebraic_connectivity(G, backend="specgraph") == pytest.approx(2)
    G[0][1]["weight"] = 3
    assert nx.algebraic_connectivity(G, backend="specgraph") == pytest.approx(6)


def check_communities():
    def find_communities(G, **options):
        options = {"metric": "modularity", "seed": 0, "backend": "specgraph"} | options
        return nx.community.leiden_communities(G, **options)

    G = nx.karate_club_graph()
    communities = find_communities(G, weight=None)
    assert nx.community.modularity(G, communities, weight=None) > 0.419
    G.add_edge(0, 0, weight=1000)
    expected = nx.community.modularity(G, nx.community.louvain_communities(G, seed=0))
    assert nx.community.modularity(G, find_communities(G)) >= expected - 1e-12
    assert find_communities(nx.empty_graph(2), seed=None) == [{0}, {1}]
    for graph, options in [
        (G, {"metric": "cpm"}),
        (G, {"max_level": 1}),
        (G.to_directed(), {}),
    ]:
        with pytest.raises(NotImplementedError):
            find_communities(graph, **options)


if __name__ == "__main__":
    check_import_is_deferred()
    check_spectral_functions()
    check_results_follow_changes()
    check_communities()
