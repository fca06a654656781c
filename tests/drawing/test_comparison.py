"""What draw_comparison shows."""

import numpy as np
import pytest

import specgraph as sg
from tests.drawing.artists import (
    get_legend,
    get_node_colors,
    get_points,
    is_inside_figure,
    render,
)

ROWS = np.arange(34)


def test_panels_share_positions_colors_and_one_legend(G):
    permuted = (ROWS + 1) % 3
    permuted[0] = 0
    left, right = sg.draw_comparison(G, {"before": ROWS % 3, "after": permuted})
    assert np.array_equal(get_points(left), get_points(right))
    is_changed = (get_node_colors(left) != get_node_colors(right)).any(axis=1)
    assert np.flatnonzero(is_changed).tolist() == [0]
    assert left.get_legend() is right.get_legend() is None
    assert list(get_legend(left)) == [
        "cluster 0 / 1",
        "cluster 1 / 2",
        "cluster 2 / 0",
        "in before / after",
        "cut edge",
    ]


def test_titles_give_each_cut(G):
    axes = sg.draw_comparison(G, ["club", [0] * 34], weight=None)
    assert [ax.get_title() for ax in axes] == [
        "club\n14% of edges cut (11)",
        "partition 1\n0% of edges cut (0)",
    ]


def test_extra_clusters_get_new_colors(G):
    axes = sg.draw_comparison(G, [ROWS % 2, ROWS % 4])
    first, second = ({tuple(x) for x in get_node_colors(ax)} for ax in axes)
    assert first < second
    assert len(second) == 4


@pytest.mark.parametrize("width", [3.5, 7.2])
def test_groups_add_compositions_and_balances(G, width):
    axes = sg.draw_comparison(G, ["club", "team"], groups="club", width=width)
    assert axes.shape == (2, 2)
    assert [bar.get_width() for bar in axes[1, 0].patches] == [0.5, 1, 0, 0.5, 0, 1]
    balance = sg.group_balance(G, "team", "club")
    assert axes[1, 1].get_title() == f"group balance {balance:.2f}"
    assert list(get_legend(axes[0, 0])) == ["Mr. Hi", "Officer", "cut edge"]
    render(axes[0, 0])
    assert axes[0, 0].figure.get_figwidth() == width
    assert is_inside_figure(axes[0, 0].figure.legends[0])
    assert all(is_inside_figure(ax.title) for ax in axes.flat)


def test_a_partial_partition_counts_only_its_own_nodes(G):
    partial = {node: node % 2 for node in range(8)}
    axes = sg.draw_comparison(G, [partial], groups="club", missing="ignore")
    assert [bar.get_width() for bar in axes[1, 0].patches] == [0.5, 1, 1, 0.5, 0, 0]
    assert "unassigned" in get_legend(axes[0, 0])


@pytest.mark.parametrize("partitions", [[], "team", {0: 0, 1: 1}, [{0, 1}, {2}]])
def test_one_bare_partition_is_refused(G, partitions):
    with pytest.raises(sg.InvalidInput, match="list of partitions"):
        sg.draw_comparison(G, partitions)
