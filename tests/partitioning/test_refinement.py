"""refine_partition: stable labels, partial partitions and limits on the moves."""

import networkx as nx
import numpy as np
import pytest

import specgraph as sg
from tests import planted


def test_the_automatic_min_size_never_pads_an_initial_cluster():
    G = nx.karate_club_graph()
    G.add_weighted_edges_from([(0, "x", 0.01), ("x", "y", 1)])
    initial = [set(range(34)), {"x", "y"}]
    assert sg.refine_partition(G, initial).score <= sg.normalized_cut(G, initial)


@pytest.mark.parametrize("size", [3, 5, 40])
def test_cluster_numbers_stay(size):
    G = nx.ring_of_cliques(3, size)
    G.add_edges_from((3 * size, node) for node in range(2 * size, 3 * size))
    expected = np.minimum(np.arange(len(G)) // size, 2)
    initial = np.r_[1, expected[1:]]
    p = sg.refine_partition(G, initial)
    assert (p.labels.tolist(), p.moved_nodes) == (expected.tolist(), [0])
    assert p.cluster_names == [0, 1, 2]


def test_other_labels_are_named_and_can_be_fixed():
    G = nx.barbell_graph(5, 0)
    initial = {node: "west" if node < 5 else "east" for node in G}
    p = sg.refine_partition(
        G, initial, constraints=[sg.FixedNodes({0: "east"})], max_moves=1
    )
    assert (p.cluster_names, p[0], p.moved_nodes) == (["west", "east"], 1, [0])
    assert sg.refine_partition(G, p).cluster_names == ["west", "east"]


@pytest.mark.parametrize("size", [4, 100])
def test_new_nodes_are_not_moves(size):
    G = nx.planted_partition_graph(2, size, 0.9, 0.01, seed=0)
    initial = {node: node // size for node in G if node % 2} | {"departed": 0}
    with pytest.raises(sg.InvalidInput, match=r"departed.*allow_partial"):
        sg.refine_partition(G, initial)
    for max_moves in (0, "min", None):
        p = sg.refine_partition(G, initial, allow_partial=True, max_moves=max_moves)
        assert p.labels.tolist() == [node // size for node in G] and not p.moved_nodes


@pytest.mark.parametrize("objective", ["normalized", "edge"])
def test_each_permitted_move_is_used_well(objective):
    G = nx.planted_partition_graph(4, 60, 0.4, 0.01, seed=0)
    blocks = np.arange(240) // 60
    initial = np.where(np.arange(240) % 6, blocks, (blocks + 1) % 4)
    p = sg.refine_partition(G, initial, max_moves=12, objective=objective, effort=0.2)
    assert len(p.moved_nodes) == 12 and all(p[x] == blocks[x] for x in p.moved_nodes)


@pytest.mark.parametrize("seed", range(8))
def test_fewest_moves_against_an_integer_program(seed):
    G, labels, options, expected = planted.plant_reassignment(seed)
    p = sg.refine_partition(G, labels, max_moves="min", effort=0.2, **options)
    assert len(p.moved_nodes) == expected
    assert planted.satisfies_options(G, p.labels, options)


def test_too_few_moves_are_proven_so():
    with pytest.raises(sg.Infeasible, match="at least 7 nodes must move") as caught:
        sg.refine_partition(
            nx.path_graph(40), np.arange(40) < 3, min_size=10, max_moves=6
        )
    assert caught.value.is_proven


@pytest.mark.parametrize("max_moves", [-1, 1.5, "few", True])
def test_invalid_max_moves(max_moves):
    with pytest.raises(sg.InvalidInput, match="max_moves"):
        sg.refine_partition(nx.path_graph(4), [0, 0, 1, 1], max_moves=max_moves)
