"""Merging rare groups."""

import networkx as nx
import pytest

import specgraph as sg


def test_only_groups_below_min_size_are_merged():
    labels = [(1, 2), (1, 2), (1, 2), "other", "other", "other", 7, 7, "x", None]
    G = nx.path_graph("abcdefghij")
    groups = dict(zip(G, labels, strict=True))
    merged = sg.merge_rare_groups(G, groups, 3, missing="ignore")
    assert merged == dict.fromkeys("abc", (1, 2)) | dict.fromkeys("defghi", "other")
    del groups["j"]
    assert sg.merge_rare_groups(G, groups, 1, missing="ignore") == groups


def test_invalid_arguments_are_refused():
    G = nx.Graph()
    G.add_node(0, a=1, b=2)
    with pytest.raises(sg.InvalidInput, match="2 attributes"):
        sg.merge_rare_groups(G, ["a", "b"], 2)
    with pytest.raises(sg.InvalidInput, match="min_size must be"):
        sg.merge_rare_groups(G, "a", 0)
