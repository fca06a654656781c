"""The partition's cluster names, and the pickles of earlier releases."""

import pickle
from pathlib import Path

import networkx as nx
import pytest

import specgraph as sg


def test_pickles_of_format_1_load():
    path = Path(__file__).parent / "fixtures" / "format_1.pickle"
    from_graph, from_matrix, sweep = pickle.loads(path.read_bytes())
    assert dict(from_graph) == {"a": 0, "b": 0, ("c", 1): 0, 3: 1, 4: 1, 5: 1}
    assert repr(from_graph) == "Partition(k=2, sizes=[3, 3], normalized cut=0.2857)"
    assert from_matrix.communities == [{0, 1, 2}, {3, 4, 5}]
    assert sweep.communities == [{0, 1, 2, 3}, {4, 5}]
    for partition in (from_graph, from_matrix, sweep):
        assert (partition.cluster_names, partition.moved_nodes) == ([0, 1], [])
        renamed = pickle.loads(pickle.dumps(partition.rename_clusters({1: "east"})))
        assert renamed.cluster_names == [0, "east"] and renamed == partition


def test_rename_clusters_takes_names_or_numbers_and_copies():
    partition = sg.spectral_partition(nx.ring_of_cliques(3, 4), 3)
    renamed = partition.rename_clusters({0: "north", 2: "south"})
    assert renamed.rename_clusters({"north": "N", 2: "S"}).cluster_names == [
        "N",
        1,
        "S",
    ]
    assert partition.cluster_names == [0, 1, 2]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({2: "x"}, "key 2"),
        ({0: "x", 1: "x"}, "2 clusters would"),
        ({0: None}, "None cannot"),
        ({0: []}, "cannot be the name"),
        (["x", "y"], "must map"),
    ],
)
def test_rename_clusters_refuses_invalid_names(names, message):
    with pytest.raises(sg.InvalidInput, match=message):
        sg.spectral_partition(nx.path_graph(4)).rename_clusters(names)
