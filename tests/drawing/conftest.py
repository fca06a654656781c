import networkx as nx
import pytest


@pytest.fixture
def G():
    """The karate club, with three clusters of 12, 11 and 11 nodes."""
    G = nx.karate_club_graph()
    nx.set_node_attributes(G, {node: node % 3 for node in G}, "team")
    return G
