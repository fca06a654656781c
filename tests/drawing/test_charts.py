"""What the charts of sweeps, spectra and trade-offs show."""

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

import specgraph as sg
from tests.drawing.artists import count_overlaps, get_legend, is_inside_figure, render


def test_charts_plot_their_data_on_the_given_axes(G):
    cut, spectrum = sg.sweep_cut(G), sg.spectrum(G, 8)
    tradeoff = sg.fairness_tradeoff(G, 2, groups="club", slacks=[0, 1])
    for draw, result, values in (
        (sg.draw_sweep, cut, cut.profile),
        (sg.draw_spectrum, spectrum, spectrum.values),
        (sg.draw_tradeoff, tradeoff, tradeoff.cuts),
    ):
        ax = pyplot.subplots(figsize=(3.5, 3))[1]
        assert draw(result, ax=ax) is ax
        assert np.array_equal(ax.lines[0].get_ydata(), values)
        render(ax)
        assert is_inside_figure(ax.get_legend())
        with pytest.raises(sg.InvalidInput, match="Pass the result"):
            draw(G)
    assert len(pyplot.get_fignums()) == 3


@pytest.mark.parametrize(("min_size", "expected"), [(1, []), (10, [(0, 10), (24, 10)])])
def test_excluded_prefixes_are_shaded(G, min_size, expected):
    ax = sg.draw_sweep(sg.sweep_cut(G, min_size=min_size))
    spans = [x for x in ax.patches if str(x.get_gid()).startswith("excluded")]
    assert [(span.get_x(), span.get_width()) for span in spans] == expected


@pytest.mark.parametrize("isolate_count", [0, 3])
def test_the_marked_eigengap_is_that_of_suggest_k(isolate_count):
    G = nx.disjoint_union(nx.ring_of_cliques(4, 8), nx.empty_graph(isolate_count))
    ax = sg.draw_spectrum(sg.spectrum(G, 21, laplacian="random_walk"))
    assert f"eigengap after {sg.suggest_k(G)}" in get_legend(ax)
    assert ax.lines[1].get_xdata()[0] == 4.5 + isolate_count


def test_a_gap_past_the_plotted_eigenvalues_is_declared():
    G = nx.disjoint_union(nx.ring_of_cliques(4, 8), nx.empty_graph(19))
    assert list(get_legend(sg.draw_spectrum(sg.spectrum(G, 21)))) == [
        "eigengap after 4",
        "past this plot: compute 24 eigenvalues",
        "not counting 19 small components",
    ]


def test_two_tradeoffs_are_distinct(G):
    tradeoff = sg.fairness_tradeoff(G, 2, groups="club", slacks=[0, 0.1, 0.5, 1])
    ax = sg.draw_tradeoff(tradeoff, label="first")
    render(sg.draw_tradeoff(tradeoff, label="_second", ax=ax))
    assert list(get_legend(ax)) == ["first", "_second", "labelled with group balance"]
    assert ax.lines[0].get_color() != ax.lines[1].get_color()
    assert len(ax.texts) == 8
    assert count_overlaps(ax.texts) == 0
