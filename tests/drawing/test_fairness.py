"""What draw_composition and draw_fairness show."""

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

import specgraph as sg
from tests.drawing.artists import get_legend, get_texts, is_inside_figure, render


def test_composition_bars_are_the_shares():
    groups = dict(enumerate("baaabb"))
    report = sg.fairness_report(
        nx.path_graph(8), [0, 0, 0, 0, 1, 1, 2, 2], groups=groups, missing="ignore"
    )
    ax = sg.draw_composition(report, colors={"a": "red"})
    first, second = (
        [(x.get_x(), x.get_width()) for x in bars] for bars in ax.containers
    )
    assert first == [(0, 0.5), (0, 0.75), (0, 0), (0, 0)]
    assert second == [(0.5, 0.5), (0.75, 0.25), (0, 1), (0, 0)]
    assert ax.patches[0].get_facecolor() == (1, 0, 0, 1)
    assert list(get_legend(ax)) == ["a", "b", "2 without group omitted"]
    assert {"whole graph", "cluster 0 (4)", "no labelled node"} < set(get_texts(ax))


def test_composition_declares_omitted_clusters_and_merged_groups():
    rows = np.arange(400)
    report = sg.fairness_report(nx.path_graph(400), rows // 5, groups=rows % 8)
    ax = sg.draw_composition(report, max_groups=3)
    assert "largest 60 of 80" in ax.get_xlabel()
    assert list(get_legend(ax)) == ["group 0", "group 1", "6 other groups"]
    assert ax.containers[2][0].get_width() == 0.75


def test_several_attributes_have_distinct_colors(G):
    ax = sg.draw_composition(sg.fairness_report(G, "team", groups=["club", "team"]))
    assert len({symbol.get_color() for symbol in get_legend(ax).values()}) == 5


def test_shares_are_plotted_against_their_bounds(G):
    report = sg.fairness_report(G, [0] * 10 + [1] * 24, groups="club")
    ax = sg.draw_fairness(report)
    assert np.allclose([(x.get_x(), x.get_width()) for x in ax.patches], (0.4, 0.225))
    markers = ax.collections[-1]
    assert np.allclose(markers.get_offsets()[:, 0], [0.9, 1 / 3, 0.1, 2 / 3])
    assert np.all(markers.get_linewidth())
    fair = sg.draw_fairness(sg.fairness_report(G, [0] * 34, groups="club"))
    assert not np.any(fair.collections[-1].get_linewidth())


@pytest.mark.parametrize("draw", [sg.draw_fairness, sg.draw_composition])
@pytest.mark.parametrize("width", [3.5, 7.2])
def test_long_names_leave_the_chart_its_width(G, draw, width):
    groups = {node: "a long name " * 5 + club for node, club in G.nodes(data="club")}
    with pyplot.rc_context({"figure.figsize": (width, 3)}):
        ax = draw(sg.fairness_report(G, "team", groups=groups))
    render(ax)
    assert ax.get_position().width > 0.45
    assert is_inside_figure(ax.get_legend())
    assert sum(text.endswith("Officer") for text in set(get_texts(ax))) == 1


def test_a_report_without_groups(G):
    report = sg.fairness_report(G, "team", representation=G)
    expected = [report.representation.shuffled_gap, report.representation.gap]
    assert [bar.get_width() for bar in sg.draw_fairness(report).patches] == expected
    with pytest.raises(sg.InvalidInput, match="no groups"):
        sg.draw_composition(report)
