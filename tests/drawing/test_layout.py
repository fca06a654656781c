"""The geometry of the two layouts."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.distance import cdist, pdist

import specgraph as sg
from specgraph.drawing._force import quadtree
from specgraph.drawing._force.packing import pack_boxes
from tests import datasets
from tests.benchmarks import layout as scores
from tests.oracles import run_python
from tests.strategies import graphs, groups_for, seeds


def compute_points(G, **options):
    return np.array(list(sg.compute_layout(G, **options).values()))


def compute_disc_points(G, partition):
    return np.array(list(sg.partition_layout(G, partition).values()))


def measure_edges(G):
    pos = sg.compute_layout(G)
    return np.array([np.hypot(*np.subtract(pos[u], pos[v])) for u, v in G.edges])


@pytest.mark.parametrize("n", [3, 12, 100, 1000])
def test_a_cycle_is_a_circle(n):
    points = compute_points(nx.cycle_graph(n))
    radii = np.hypot(*(points - points.mean(axis=0)).T)
    assert radii.min() > 0.9 * radii.max()


def test_a_path_is_a_horizontal_line_in_order():
    x, y = compute_points(nx.path_graph(10)).T
    assert np.abs(y).max() < 0.05
    assert np.abs(np.diff(x)) == pytest.approx(2 / 9, rel=0.15)


@pytest.mark.parametrize("shape", [(5, 5), (8, 20), (30, 50)])
def test_a_grid_is_unfolded(shape):
    x, y = compute_points(nx.grid_2d_graph(*shape)).T
    points = (x + 1j * y).reshape(shape)
    down, right = np.diff(points, axis=0)[:, 1:], np.diff(points, axis=1)[1:]
    assert len(np.unique(np.sign((down * right.conj()).imag))) == 1


@settings(max_examples=25)
@given(graphs(120))
def test_no_nodes_of_a_small_graph_overlap(G):
    points = compute_points(G)
    assert np.abs(points).max() == pytest.approx(1)
    assert pdist(points).min() > 0.2 / len(G)


@pytest.mark.parametrize("block_size", [20, 200])
def test_communities_are_apart(block_size):
    G = nx.planted_partition_graph(4, block_size, 10 / block_size, 0.3 / block_size, 1)
    distances = cdist(points := compute_points(G), points)
    nearest = distances.argsort(axis=1)[:, 1]
    assert (nearest // block_size == np.arange(len(G)) // block_size).mean() > 0.95


@pytest.mark.parametrize("n", [30, 400])
def test_weights_alone_separate_blocks(n):
    blocks = np.arange(n) % 3
    weights = np.where(blocks[:, None] == blocks, 1, 0.01)
    for weight, low, high in (("weight", 0, 0.4), (None, 0.85, 1.15)):
        distances = cdist(points := compute_points(weights, weight=weight), points)
        assert (
            low < distances[weights == 1].mean() / distances[weights < 1].mean() < high
        )


def test_heavier_edges_are_shorter():
    G = nx.path_graph(9)
    nx.set_edge_attributes(G, {(u, u + 1): 1 + 8 * (u % 2) for u in range(8)}, "weight")
    lengths = measure_edges(G)
    assert lengths[1::2].max() < 0.6 * lengths[::2].min()


def test_components_are_disjoint_and_compact():
    parts = [nx.grid_2d_graph(20, 20), *map(nx.cycle_graph, [3, 3, 3, 8, 30])]
    parts += [nx.path_graph(2)] * 20 + [nx.empty_graph(1)] * 100
    points = compute_points(nx.disjoint_union_all(parts))
    split = np.split(points, np.cumsum([len(part) for part in parts])[:-1])
    boxes = [(each.min(axis=0), each.max(axis=0)) for each in split]
    for (low, high), (other_low, other_high) in itertools.combinations(boxes, 2):
        assert (high < other_low).any() or (other_high < low).any()
    assert np.ptp(split[0], axis=0).prod() > 0.3 * np.ptp(points, axis=0).prod()


@given(seeds)
def test_packed_boxes_are_disjoint(seed):
    sizes = np.random.default_rng(seed).lognormal(size=(40, 2))
    centers = pack_boxes(sizes)
    gaps = np.abs(centers[:, None] - centers) - (sizes[:, None] + sizes) / 2
    assert np.count_nonzero(gaps.max(axis=2) < -1e-9) == len(sizes)


@pytest.mark.parametrize("spread", [0, 1])
def test_a_leafs_sources_account_for_every_point(spread):
    points = spread * np.random.default_rng(0).normal(size=(3001, 2)).astype(np.float32)
    tree, sources = quadtree.Tree.allocate(3001), quadtree.Sources.allocate()
    tree.order[:] = quadtree.sort_along_curve(points)
    quadtree.refit_tree(True)(tree, points)
    for leaf in (0, 100, 187):
        count = quadtree.collect_sources(tree, leaf, 0, sources)
        assert count < 600
        assert sources.counts[:count].sum() == 3001
        moment = sources.counts[:count] @ sources.x[:count]
        assert moment == pytest.approx(points[:, 0].sum(), abs=0.01)


def test_the_hilbert_curve_takes_unit_steps():
    points = np.indices((16, 16), np.float32).reshape(2, -1).T
    steps = np.diff(points[quadtree.sort_along_curve(points)], axis=0)
    assert (np.abs(steps).sum(axis=1) == 1).all()


def test_the_seed_alone_determines_the_layout(monkeypatch):
    G = nx.disjoint_union_all(nx.barabasi_albert_graph(n, 2, 0) for n in (4000, 350, 9))
    expected = sg.compute_layout(G)
    assert sg.compute_layout(G, seed=1) != expected
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert sg.compute_layout(G) == expected


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_the_weights_changes_nothing(G, scale):
    actual = sg.compute_layout(G, weight=lambda u, v, data: scale * data["weight"])
    assert actual == sg.compute_layout(G)


@pytest.mark.parametrize("n", [40, 400])
def test_extreme_weights_give_distinct_finite_points(n):
    G = nx.barabasi_albert_graph(n, 2, seed=0)
    points = compute_points(G, weight=lambda u, v, _: 10.0 ** ((u * v) % 400 - 200))
    assert pdist(points).min() > 0


def test_a_small_graph_needs_neither_numba_nor_matplotlib():
    run_python("""
        import sys, networkx as nx, specgraph as sg
        functions = [getattr(sg, name) for name in sg.__all__ if "draw" in name]
        sg.compute_layout(nx.barabasi_albert_graph(300, 2, seed=0))
        assert not {"numba", "matplotlib"} & set(sys.modules)
    """)


def test_stored_coordinates_survive_saving(G, tmp_path):
    pos = sg.compute_layout(G, store_as=("x", "y"))
    nx.write_gml(G, tmp_path / "graph.gml")
    saved = nx.read_gml(tmp_path / "graph.gml", destringizer=int)
    assert {node: (d["x"], d["y"]) for node, d in saved.nodes(data=True)} == pos


@pytest.mark.parametrize("store_as", ["xy", ("x", "x"), ("x", 1), ("x", "y", "z")])
def test_store_as_must_be_a_pair(G, store_as):
    with pytest.raises(sg.InvalidInput, match="two different attribute names"):
        sg.compute_layout(G, store_as=store_as)
    assert "x" not in G.nodes[0]


def test_a_matrix_cannot_store_coordinates():
    with pytest.raises(sg.InvalidInput, match="matrix"):
        sg.compute_layout(np.ones((3, 3)), store_as=("x", "y"))


@pytest.mark.parametrize(
    ("name", "sfdp_preservation", "sfdp_stress"),
    [("power_grid", 0.27, 0.095), ("lastfm_asia", 0.024, 0.146)],
)
def test_quality_against_recorded_sfdp_scores(name, sfdp_preservation, sfdp_stress):
    adjacency = sg.adjacency_matrix(datasets.load(name))
    points = compute_points(adjacency)
    preservation = scores.compute_neighborhood_preservation(adjacency, points)
    stress = scores.compute_stress(scores.compute_sampled_hops(adjacency), points)
    assert preservation > 1.5 * sfdp_preservation
    assert stress < 1.15 * sfdp_stress


@settings(max_examples=25)
@given(graphs(300), seeds)
def test_discs_are_disjoint_and_evenly_filled(G, seed):
    labels = np.array(groups_for(len(G), seed, 12))
    points = compute_disc_points(G, labels)
    assert np.abs(points).max() == pytest.approx(1)
    assert pdist(points).min() > 0.15 / len(G) ** 0.5
    discs = [points[labels == label] for label in np.unique(labels)]
    centers = [disc.mean(axis=0) for disc in discs]
    radii = [[cdist(disc, [disc.mean(axis=0)]).max()] for disc in discs]
    assert (pdist(centers) > pdist(radii, lambda a, b: a[0] + b[0])).all()


def test_adjacent_discs_and_adjacent_nodes_are_near():
    G = nx.ring_of_cliques(8, 6)
    points = compute_disc_points(G, [node // 6 for node in G])
    centers = points.reshape(8, 6, 2).mean(axis=1)
    nearest = np.argsort(cdist(centers, centers), axis=1)[:, 1:4]
    assert sum((c + 1) % 8 in nearest[c] for c in range(8)) >= 7
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 30))
    points = compute_disc_points(grid, [0] * 900)
    assert np.mean([np.hypot(*points[u] - points[v]) for u, v in grid.edges]) < 0.12


def test_isolates_are_at_the_rim_of_a_disc():
    G = nx.disjoint_union(nx.barabasi_albert_graph(200, 2, seed=0), nx.empty_graph(100))
    radii = np.hypot(*compute_disc_points(G, [0] * 300).T)
    assert np.quantile(radii[200:], 0.1) > np.quantile(radii[:200], 0.8)


def test_hundreds_of_discs():
    points = compute_disc_points(nx.path_graph(1500), np.arange(1500) // 3)
    assert pdist(points).min() > 0.005
