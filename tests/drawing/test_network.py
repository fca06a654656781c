"""What draw_partition and draw_node_values show."""

import io
import pickle
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from matplotlib.patches import Wedge
from scipy.spatial.distance import pdist

import specgraph as sg
from specgraph.drawing import _scene
from tests.benchmarks.graphs import block_model
from tests.drawing.artists import (
    count_overlaps,
    get_legend,
    get_lines,
    get_markers,
    get_node_colors,
    get_points,
    get_texts,
    is_inside_figure,
    render,
)
from tests.oracles import plain


def test_edges_join_the_points_of_compute_layout(G):
    ax, pos = sg.draw_partition(G, "team"), sg.compute_layout(G)
    assert get_points(ax).tolist() == [list(point) for point in pos.values()]
    for gid, is_cut in (("cut edges", True), ("inner edges", False)):
        edges = sorted((u, v) for u, v in G.edges if (u % 3 != v % 3) == is_cut)
        lines = get_lines(ax)[gid]
        assert np.array_equal(
            lines.get_segments(), [(pos[u], pos[v]) for u, v in edges]
        )
        weights = [G.edges[edge]["weight"] for edge in edges]
        assert np.corrcoef(lines.get_linewidth(), weights)[0, 1] > 0.95
    expected = get_node_colors(ax)[[u for u, _ in edges]]
    assert np.array_equal(lines.get_color()[:, :3], expected)


def test_the_oracle_sees_a_moved_edge():
    pos = nx.circular_layout(range(4))
    path, other = nx.path_graph(4), nx.path_graph(4)
    other.remove_edge(2, 3)
    other.add_edge(0, 3)
    first, repeated, moved = (
        plain(sg.draw_partition(G, [0] * 4, pos=pos)) for G in (path, path, other)
    )
    assert first == repeated != moved


def test_the_legend_names_the_attribute_and_gives_the_cut(G):
    cut_count = sum(u % 3 != v % 3 for u, v in G.edges)
    assert list(get_legend(sg.draw_partition(G, "team", weight=None))) == [
        "team 0 (12)",
        "team 1 (11)",
        "team 2 (11)",
        "cut edge",
        f"{cut_count / 78:.0%} of edges cut",
    ]
    renamed = sg.spectral_partition(G, 2).rename_clusters({0: "Hartford"})
    assert next(iter(get_legend(sg.draw_partition(G, renamed)))).startswith("Hartford")
    assert sg.draw_partition(G, "team", legend=False).get_legend() is None


def test_groups_are_shapes_and_representation_is_dashed(G):
    ax = sg.draw_partition(G, "team", groups="club", representation=nx.path_graph(5))
    pos, legend = sg.compute_layout(G), get_legend(ax)
    for markers, club in zip(get_markers(ax), ("Mr. Hi", "Officer"), strict=True):
        expected = [pos[node] for node in G if G.nodes[node]["club"] == club]
        assert np.array_equal(markers.get_offsets(), expected)
    assert legend["Mr. Hi"].get_marker() != legend["Officer"].get_marker()
    ends = [path[[0, -1]] for path in get_lines(ax)["representation"].get_segments()]
    assert np.allclose(ends, [(pos[node], pos[node + 1]) for node in range(4)])


def test_groups_are_sorted_and_rare_ones_merged():
    years = np.array([2009.0, 2008.0, np.nan] * 60 + [*range(1900, 1920)])
    G = nx.path_graph(len(years))
    nx.set_node_attributes(G, dict(enumerate(years)), "year")
    ax = sg.draw_partition(G, [0] * len(G), groups="year", missing="ignore")
    expected = ["year 2008", "year 2009", "20 other groups", "year unknown"]
    assert list(get_legend(ax))[1:5] == expected


def test_pies_show_the_composition_of_large_clusters():
    rows = np.arange(400)
    ax = sg.draw_partition(
        nx.path_graph(400), rows // 200, groups=rows < 180, pos=np.c_[rows, rows % 7]
    )
    angles = [wedge.theta2 - wedge.theta1 for wedge in ax.findobj(Wedge)]
    assert angles == pytest.approx([36, 324, 360])


def test_color_by_group(G):
    colors = {"Mr. Hi": "red", "Officer": "blue"}
    ax = sg.draw_partition(G, "team", groups="club", color_by="group", colors=colors)
    for team, markers in enumerate(get_markers(ax)):
        expected = [
            to_rgb(colors[G.nodes[node]["club"]]) for node in range(team, 34, 3)
        ]
        assert np.array_equal(markers.get_facecolor()[:, :3], expected)
    assert len(get_markers(ax)) == 3


@pytest.mark.parametrize(
    "colors",
    [
        ["tab:blue", "tab:orange", "tab:green"],
        "tab10",
        {0: "C0", 1: "C1", 2: "C2"},
        pd.Series({2: "C2", 0: "C0", 1: "C1"}),
    ],
)
def test_every_form_of_colors(G, colors):
    actual = get_node_colors(sg.draw_partition(G, "team", colors=colors))
    assert np.allclose(actual, [to_rgb(f"C{node % 3}") for node in G])


@pytest.mark.parametrize("k", [12, 40])
def test_colors_differ_and_are_visible_on_white_and_black(k):
    colors = get_node_colors(sg.draw_partition(nx.path_graph(k), range(k)))
    luminances = colors**2.2 @ (0.2126, 0.7152, 0.0722)
    assert pdist(colors).min() > 0.13
    assert 0.04 < luminances.min() < luminances.max() < 0.65


def test_a_cluster_has_one_color_in_every_figure(G):
    report = sg.fairness_report(G, "team", groups="club")
    figures = [
        sg.draw_matrix(G, "team"),
        sg.draw_embedding(G, "team"),
        sg.draw_fairness(report),
    ]
    expected = get_node_colors(sg.draw_partition(G, "team"))[:3]
    for ax in figures:
        symbols = list(get_legend(ax).values())[:3]
        assert np.allclose([symbol.get_color() for symbol in symbols], expected)


def test_node_sizes(G):
    def get_areas(node_size):
        ax = sg.draw_partition(G, "team", node_size=node_size, weight=None)
        render(ax)
        return get_markers(ax)[0].get_sizes()

    degrees = np.array([degree for _, degree in G.degree])
    nx.set_node_attributes(G, dict(G.degree), "count")
    assert get_areas(50).tolist() == [50]
    for form in ("degree", "count", dict(G.degree)):
        assert np.ptp(get_areas(form) / degrees) < 1e-9


def test_label_texts(G):
    assert len(sg.draw_partition(G, "team").texts) == 34
    assert not sg.draw_partition(G, "team", with_labels=False).texts
    ax = sg.draw_partition(G, "team", with_labels={5: "x"})
    assert [(text.get_text(), text.xy) for text in ax.texts] == [
        ("x", tuple(get_points(ax)[5]))
    ]
    assert (
        sg.draw_partition(G, "team", with_labels="club").texts[33].get_text()
        == "Officer"
    )


def test_long_labels_do_not_overlap():
    G = nx.davis_southern_women_graph()
    render(ax := sg.draw_partition(G, "bipartite"))
    assert count_overlaps(ax.texts) == 0


def test_highlighted_nodes_are_circled_and_the_others_fade(G):
    ax = sg.draw_partition(G, "team", highlight={3, 30})
    [rings] = [each for each in ax.collections if each.get_gid() == "highlight"]
    assert np.array_equal(rings.get_offsets(), get_points(ax)[[3, 30]])
    assert np.flatnonzero(get_markers(ax)[0].get_facecolor()[:, 3] == 1).tolist() == [
        3,
        30,
    ]


def test_many_clusters_are_labelled_on_their_own_nodes():
    G = nx.ring_of_cliques(20, 4)
    labels = np.arange(80) // 4
    ax = sg.draw_partition(G, labels)
    assert [text.get_text() for text in ax.texts] == list(map(str, range(20)))
    for cluster, text in enumerate(ax.texts):
        assert list(text.xy) in get_points(ax)[labels == cluster].tolist()
    assert not sg.draw_partition(G, labels, cluster_labels=False).texts
    assert len(sg.draw_partition(G, labels // 10, cluster_labels=True).texts) == 2


@pytest.mark.parametrize("layout", ["force", "clusters"])
def test_unassigned_nodes_are_grey(G, layout):
    partition = {node: node % 2 for node in range(30)}
    ax = sg.draw_partition(G, partition, missing="ignore", layout=layout)
    is_grey = np.ptp(get_node_colors(ax), axis=1) == 0
    assert np.flatnonzero(is_grey).tolist() == [30, 31, 32, 33]
    assert "unassigned (4)" in get_legend(ax)


def test_every_form_of_positions(G):
    pos = nx.circular_layout(G)
    expected = np.array(list(pos.values()))
    frame = pd.DataFrame(expected, columns=["x", "y"])
    nx.set_node_attributes(G, frame.to_dict("index"))
    nx.set_node_attributes(G, pos, "xy")
    for form in (pos, expected, frame[::-1], pd.Series(pos)[::-1], ("x", "y"), "xy"):
        assert np.allclose(get_points(sg.draw_partition(G, "team", pos=form)), expected)
    nx.set_node_attributes(G, pos, "pos")
    assert np.allclose(
        get_points(sg.draw_partition(sg.ArrayGraph(G), "team")), expected
    )
    nx.set_node_attributes(G, "noun", "pos")
    assert not np.allclose(get_points(sg.draw_partition(G, "team")), expected)


def test_the_clusters_layout_is_partition_layout(G):
    expected = list(sg.partition_layout(G, "team").values())
    assert np.allclose(
        get_points(sg.draw_partition(G, "team", layout="clusters")), expected
    )


def test_a_map_has_the_true_aspect_and_shaded_territories():
    G = nx.grid_2d_graph(6, 5)
    pos = {(x, y): (178 + x - 360 * (x > 2), 58 + y) for x, y in G}
    ax = sg.draw_partition(
        G, {node: node[0] // 3 for node in G}, pos=pos, geographic=True
    )
    assert ax.get_aspect() == pytest.approx(2)
    assert np.ptp(get_points(ax)[:, 0]) == 5
    image = ax.images[0].get_array()
    assert np.allclose(
        image[len(image) // 2, [50, -50], :3], get_node_colors(ax)[[0, -1]]
    )


@pytest.mark.parametrize("legend", [True, False])
def test_a_sample_of_the_edges_is_declared(G, monkeypatch, legend):
    monkeypatch.setattr(_scene, "MAX_EDGES", 50)
    ax = sg.draw_partition(G, "team", legend=legend)
    assert sum(len(lines.get_segments()) for lines in get_lines(ax).values()) == 50
    assert "50 of 78 edges shown" in get_texts(ax)


def test_summary_bands_scale_with_the_total_weight():
    A = nx.to_scipy_sparse_array(nx.planted_partition_graph(2, 400, 0.4, 0.04, seed=0))
    rows, widths = np.arange(800), []
    for labels in (rows // 400, rows % 2):
        ax = sg.draw_partition(A, labels, layout="clusters")
        scale = ax.transData.get_matrix()[0, 0]
        widths.append(get_lines(ax)["cut edges"].get_linewidth()[0] / scale)
    assert "50% of edges cut" in get_legend(ax)
    assert widths[1] > 4 * widths[0]


def test_vector_files_of_a_large_graph_are_small():
    A = block_model(30_000, np.random.default_rng(0))
    ax = sg.draw_partition(A, np.arange(A.shape[0]) % 4)
    ax.figure.savefig(file := io.BytesIO(), format="svg")
    assert file.tell() < 3_000_000


def test_names_appear_as_typed_and_svg_is_well_formed():
    G = nx.path_graph([r"$\nope$", "_under", "a\x0bb", "<x>"])
    labels = dict(zip(G, [r"$\bad$", r"$\bad$", "_g\x00", "_g\x00"], strict=True))
    ax = sg.draw_partition(G, labels, groups=labels)
    assert [text.get_text() for text in ax.texts] == [
        r"$\nope$",
        "_under",
        r"a\x0bb",
        "<x>",
    ]
    assert r"_g\x00 (2)" in get_legend(ax)
    report = sg.fairness_report(G, labels, groups=labels)
    for each in (
        ax,
        sg.draw_comparison(G, {"$\\no$\x0b": labels}, groups=labels)[0, 0],
        sg.draw_composition(report),
        sg.draw_fairness(report),
        sg.draw_matrix(G, labels),
        sg.draw_embedding(G, labels),
        sg.draw_node_values(G, range(4), label="$\\no$\x0b"),
    ):
        copy = pickle.loads(pickle.dumps(each.figure))
        copy.savefig(file := io.BytesIO(), format="svg")
        assert ElementTree.fromstring(file.getvalue()).tag.endswith("svg")


@pytest.mark.parametrize("size", [(3.5, 3), (7.2, 4)])
@pytest.mark.parametrize("k", [2, 50])
def test_the_legend_is_inside_the_figure_and_off_the_nodes(size, k):
    ax = pyplot.subplots(figsize=size)[1]
    sg.draw_partition(nx.grid_2d_graph(10, 10), np.arange(100) % k, ax=ax)
    render(ax)
    box = ax.get_legend().get_window_extent()
    assert is_inside_figure(ax.get_legend())
    assert box.count_contains(ax.transData.transform(get_points(ax))) == 0
    assert box.size.prod() < 0.35 * ax.figure.bbox.size.prod()


def test_a_resized_figure_is_refitted_but_keeps_the_callers_changes(G):
    ax = sg.draw_partition(G, "team")
    [markers] = get_markers(ax)
    [area] = markers.get_sizes()
    ax.set_xlim(0, 1)
    ax.figure.set_size_inches(3.5, 2.5)
    render(ax)
    assert markers.get_sizes()[0] < area
    assert ax.get_xlim() == (0, 1)
    markers.set_sizes([7])
    ax.figure.set_size_inches(5, 4)
    render(ax)
    assert markers.get_sizes().tolist() == [7]


def test_labels_are_light_on_a_dark_background(G):
    with pyplot.style.context("dark_background"):
        ax = sg.draw_partition(G, "team", with_labels="club")
    assert min(to_rgb(ax.texts[0].get_color())) > 0.9
    assert get_lines(ax)["cut edges"].get_color()[0, :3].min() > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partition": np.linspace(-1, 1, 34)}, "draw_node_values"),
        ({"layout": "spring"}, "layout must be one of"),
        ({"color_by": "group"}, "needs groups"),
        ({"colors": ["red"]}, "1 colours, but 3"),
        ({"colors": {7: "red"}}, "the key 7"),
        ({"colors": {0: "rouge"}}, "'rouge'"),
        ({"node_size": -1}, "node_size"),
        ({"highlight": ["ghost"]}, "'ghost'"),
        ({"highlight": 3}, "collection"),
        ({"with_labels": "nope"}, "'nope'"),
        ({"pos": {0: (0, 0)}}, "node 1"),
        ({"pos": pd.DataFrame(np.ones((34, 2)), range(1, 35))}, "node 0"),
        ({"geographic": True}, "needs pos"),
        ({"geographic": True, "pos": np.full((34, 2), 120)}, "in degrees"),
        ({"ax": "left"}, "Axes"),
    ],
)
def test_a_bad_argument_is_named_and_opens_no_figure(G, options, message):
    with pytest.raises(sg.InvalidInput, match=message):
        sg.draw_partition(G, **{"partition": "team"} | options)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("values", "limits", "cmap", "extend"),
    [
        (np.arange(100) - 9, (-90, 90), "coolwarm", "neither"),
        (np.arange(100), (0, 99), "viridis", "neither"),
        (np.append(np.arange(99), 1e6), (1, 98), "viridis", "both"),
        (np.zeros(100), (0, 1), "viridis", "neither"),
    ],
)
def test_the_color_scale_of_node_values(values, limits, cmap, extend):
    [markers] = get_markers(sg.draw_node_values(nx.path_graph(100), values))
    assert np.array_equal(markers.get_array(), values)
    assert markers.get_clim() == limits
    assert (markers.get_cmap().name, markers.colorbar.extend) == (cmap, extend)


def test_node_values_take_an_attribute_and_limits(G):
    ax = sg.draw_node_values(G, "team", vmin=-1, vmax=5, cmap="magma")
    assert get_markers(ax)[0].get_clim() == (-1, 5)
    assert ax.figure.axes[1].get_ylabel() == "team"
    assert len(get_lines(ax)["edges"].get_segments()) == 78
    with pytest.raises(sg.InvalidInput, match="less than vmax"):
        sg.draw_node_values(G, "team", vmin=3)
