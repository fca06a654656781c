"""The block models have the requested edge probabilities."""

import itertools

import networkx as nx
import numpy as np
import pytest

import specgraph as sg


def assert_densities(G, first, second, probabilities):
    W, off_diagonal = nx.to_numpy_array(G), ~np.eye(len(G), dtype=bool)
    masks = (first & second, ~first & second, first & ~second, ~first & ~second)
    assert [W[mask & off_diagonal].mean() for mask in masks] == pytest.approx(
        probabilities, abs=0.015
    )


def mark_equal_pairs(G, attribute):
    values = np.array([value for _, value in G.nodes(data=attribute)])
    return values[:, None] == values


def test_fair_sbm():
    G = sg.fair_sbm(600, 3, 4, (0.8, 0.5, 0.3, 0.1), seed=0)
    assert_densities(
        G,
        mark_equal_pairs(G, "block"),
        mark_equal_pairs(G, "group"),
        [0.8, 0.5, 0.3, 0.1],
    )
    assert sg.group_balance(G, "block", "group") == 1
    assert sg.fair_sbm(13, 2, 3, (1, 1, 1, 1)).size() == 78
    first, second, third = (
        list(sg.fair_sbm(40, 2, 2, [0.5] * 4, seed=s).edges) for s in (1, 1, None)
    )
    assert first == second != third
    assert (
        sg.fair_sbm(200_000, 100, 10, (1e-4, 1e-5, 1e-6, 1e-7), seed=0).size() < 50_000
    )


def test_representation_sbm():
    G, R = sg.representation_sbm(600, 3, 90, (0.8, 0.5, 0.3, 0.1), seed=0)
    assert_densities(
        G, mark_equal_pairs(G, "block"), nx.to_numpy_array(R) > 0, [0.8, 0.5, 0.3, 0.1]
    )
    for size, degree in itertools.product(range(5, 11), range(1, 6)):
        if size % 2 and not degree % 2:
            with pytest.raises(sg.InvalidInput, match="odd"):
                sg.representation_sbm(2 * size, 2, 2 * degree, [0.5] * 4)
            continue
        G, R = sg.representation_sbm(2 * size, 2, 2 * degree, [0.5] * 4)
        matrix = nx.to_numpy_array(R)
        assert (
            matrix.reshape(-1, size).sum(axis=1) == degree
        ).all() and matrix.diagonal().all()
        assert not nx.number_of_selfloops(G)
