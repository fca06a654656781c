"""What draw_matrix shows."""

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

import specgraph as sg
from tests.drawing.artists import get_texts, render


@pytest.mark.parametrize(
    ("partition", "expected"),
    [
        ([0, 1, 0, 1], [[0, 1], [1, 0], [2, 3], [3, 2]]),
        (None, [[0, 2], [1, 3], [2, 0], [3, 1]]),
    ],
)
def test_rows_are_sorted_by_cluster_if_any(partition, expected):
    image = sg.draw_matrix(np.eye(4)[[2, 3, 0, 1]], partition).images[0].get_array()
    assert np.argwhere(image.min(axis=2) < 1).tolist() == expected


@pytest.mark.parametrize("laplacian", ["unnormalized", "random_walk", "symmetric"])
def test_a_laplacian_is_drawn_entry_by_entry(G, laplacian):
    [image] = sg.draw_matrix(G, laplacian=laplacian).images
    expected = sg.laplacian_matrix(G, laplacian=laplacian).toarray()
    assert np.allclose(image.get_array(), expected)
    assert np.allclose(image.to_rgba(np.zeros(1)), 1, atol=0.01)


def test_summed_pixels_are_declared():
    ax = sg.draw_matrix(nx.path_graph(900))
    assert ax.images[0].get_array().shape == (300, 300, 3)
    assert "nodes (a pixel sums 3 × 3)" in get_texts(ax)


def test_the_style_neither_flips_nor_hides_the_matrix(G):
    expected = render(sg.draw_matrix(G, "club"))
    with pyplot.rc_context({"image.origin": "lower"}):
        assert np.array_equal(render(sg.draw_matrix(G, "club")), expected)
    with pyplot.style.context("dark_background"):
        image = sg.draw_matrix(G).images[0].get_array()
    assert np.array_equal(image.max(axis=2) > 0.3, nx.to_numpy_array(G) > 0)
