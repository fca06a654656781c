"""What draw_embedding shows."""

import networkx as nx
import numpy as np
import pytest

import specgraph as sg
from tests.drawing.artists import (
    get_legend,
    get_lines,
    get_points,
    is_inside_figure,
    render,
)


def test_dimensions_index_the_eigenvectors(G):
    ax = sg.draw_embedding(G, dimensions=(3, 1), with_edges=True)
    vectors = sg.spectrum(G, 4, laplacian="random_walk").vectors
    assert np.allclose(get_points(ax), vectors[:, [3, 1]], atol=1e-5)
    assert (ax.get_xlabel(), ax.get_ylabel()) == (
        "fourth eigenvector",
        "second eigenvector",
    )
    assert len(get_lines(ax)["edges"].get_segments()) == 78
    assert not get_lines(sg.draw_embedding(G))


def test_a_cycle_is_a_circle_on_the_page():
    render(ax := sg.draw_embedding(nx.cycle_graph(40)))
    pixels = ax.transData.transform(get_points(ax))
    assert np.ptp(np.hypot(*(pixels - pixels.mean(axis=0)).T)) < 1


def test_outliers_are_counted_and_the_bulk_fills_the_axes():
    G = nx.disjoint_union(nx.random_regular_graph(8, 250, seed=0), nx.complete_graph(4))
    G.add_edge(0, 250)
    G.add_nodes_from("abc")
    render(ax := sg.draw_embedding(G))
    pixels = ax.transData.transform(get_points(ax))
    outside_count = len(G) - ax.bbox.count_contains(pixels)
    assert 4 <= outside_count < 15
    assert list(get_legend(ax)) == [
        "3 disconnected, at 0",
        f"{outside_count} nodes outside the axes",
    ]
    assert pixels[:250, 0].std() > 0.05 * ax.bbox.width
    assert is_inside_figure(ax.yaxis.label)


@pytest.mark.parametrize("dimensions", [1, (1, 2, 3), (1, 34), (-1, 2), (1.5, 2)])
def test_bad_dimensions(G, dimensions):
    with pytest.raises(sg.InvalidInput, match="dimensions"):
        sg.draw_embedding(G, dimensions=dimensions)
