"""The layout beside Graphviz's sfdp, and the drawing functions beside their peers."""

import io
import subprocess
import time
import timeit
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph
lazy from matplotlib import pyplot

import specgraph as sg
from tests.benchmarks import cases, graphs

SAMPLE_SIZE = 500
REAL_GRAPHS = (
    "power_grid",
    "mesh_4elt",
    "lastfm_asia",
    "fb100_amherst41",
    "deezer_europe",
    "walshaw_3elt",
    "walshaw_uk",
    "walshaw_data",
    "walshaw_add20",
    "walshaw_wing_nodal",
    "district_ut_tract",
    "email_eu_core",
    "german_credit",
    "fb100_johns_hopkins55",
    "ca_condmat",
)


def run_sfdp(adjacency):
    """Return the seconds that sfdp takes, and its positions."""
    n = adjacency.shape[0]
    edges = zip(*sparse.triu(adjacency).nonzero(), strict=True)
    statements = [*map(str, range(n)), *(f"{u}--{v}" for u, v in edges)]
    source = f'graph{{node[shape=point,label=""];{";".join(statements)}}}'
    command = ["sfdp", "-Goverlap=true", "-Gsplines=none", "-Tplain"]
    start = time.perf_counter()
    output = subprocess.check_output(command, input=source, text=True)
    seconds = time.perf_counter() - start
    rows = [line.split()[1:4] for line in output.splitlines() if line[:4] == "node"]
    table = np.array(rows, float)
    return seconds, table[table[:, 0].argsort(), 1:]


def sample_nodes(n):
    return np.random.default_rng(0).permutation(n)[:SAMPLE_SIZE]


def compute_neighborhood_preservation(adjacency, points):
    """Return the mean Jaccard similarity of neighbors and as many nearest points."""
    tree, similarities = spatial.KDTree(points), []
    for node in sample_nodes(len(points)):
        neighbors = adjacency.indices[slice(*adjacency.indptr[node : node + 2])]
        nearest = tree.query(points[node], len(neighbors) + 1)[1]
        nearest = nearest[nearest != node][: len(neighbors)]
        shared_count = len(set(nearest.tolist()) & set(neighbors.tolist()))
        similarities.append(shared_count / (2 * len(neighbors) - shared_count))
    return float(np.mean(similarities))


def compute_sampled_hops(adjacency):
    sources = sample_nodes(adjacency.shape[0])
    return csgraph.dijkstra(adjacency, indices=sources, unweighted=True)


def compute_stress(hops, points):
    """Return 1 - mean(r)² / mean(r²), where r is drawn distance over hop distance."""
    distances = spatial.distance.cdist(points[sample_nodes(len(points))], points)
    ratios = distances[hops > 0] / hops[hops > 0]
    return float(1 - ratios.mean() ** 2 / (ratios**2).mean())


def measure_seconds(function, repeat_count=3):
    return min(
        timeit.repeat(function, "import gc; gc.enable()", repeat=repeat_count, number=1)
    )


def iterate_layout_graphs():
    for name in filter(cases.selected, filter(cases.available, REAL_GRAPHS)):
        yield name, sg.adjacency_matrix(cases.load_real_graph(name))
    for kind in graphs.KINDS:
        if cases.selected(name := f"{kind} 20,000"):
            yield name, cases.synthetic(kind, 20_000)


def layout():
    """Seconds from NetworkX, neighborhood preservation and stress; then sfdp's."""
    ratios = []
    for name, adjacency in iterate_layout_graphs():
        G = cases.Case(name, adjacency, 0).graph()
        points = np.array(list(sg.compute_layout(G).values()))
        hops = compute_sampled_hops(adjacency)
        actual, peer = (
            (
                seconds,
                compute_neighborhood_preservation(adjacency, each),
                compute_stress(hops, each),
            )
            for seconds, each in (
                (measure_seconds(partial(sg.compute_layout, G)), points),
                run_sfdp(adjacency),
            )
        )
        cases.show(name, *actual, *peer)
        ratios.append((peer[0] / actual[0], actual[1] / peer[1], actual[2] / peer[2]))
    names = "speedup", "relative neighborhood preservation", "relative stress"
    for name, column in zip(names, zip(*ratios, strict=True), strict=False):
        cases.summarize_ratios(name, column)


def large_layout():
    """Seconds for a million edges from NetworkX: layout, spectral_partition, ratio."""
    for kind in filter(cases.selected, graphs.KINDS):
        G = cases.Case(kind, cases.synthetic(kind, 1_000_000), 0).graph()
        actual = measure_seconds(partial(sg.compute_layout, G), 2)
        reference = measure_seconds(partial(sg.spectral_partition, G, 10), 2)
        cases.show(kind, actual, reference, actual / reference)


def render_figure(draw, *arguments):
    draw(*arguments)
    pyplot.gcf().savefig(io.BytesIO(), dpi=150)
    pyplot.close("all")


def draw_with_networkx(G, partition):
    nx.draw(G, node_color=partition.labels, node_size=10, with_labels=len(G) <= 60)


def drawing():
    """Seconds to a PNG from NetworkX, an ArrayGraph and a matrix, and nx.draw's."""
    for edge_count in (100, 10_000, 1_000_000):
        if not cases.selected(name := f"power_law {edge_count:,}"):
            continue
        adjacency = cases.synthetic("power_law", edge_count)
        G = cases.Case(name, adjacency, 0).graph()
        forms = G, sg.ArrayGraph(G), adjacency
        partition = sg.spectral_partition(G, 4)
        labels, rows = partition.labels, np.arange(len(G))
        calls = {
            "compute_layout": sg.compute_layout,
            "partition_layout": partial(sg.partition_layout, partition=labels),
        }
        for draw, argument in (
            (sg.draw_partition, labels),
            (sg.draw_comparison, [labels, rows % 4]),
            (sg.draw_node_values, rows),
            (sg.draw_embedding, labels),
            (sg.draw_matrix, labels),
        ):
            calls[draw.__name__] = lambda G, draw=draw, argument=argument: (
                render_figure(draw, G, argument)
            )
        repeat_count = 2 if edge_count <= 10_000 else 1
        for function, call in calls.items():
            seconds = [
                measure_seconds(partial(call, form), repeat_count) for form in forms
            ]
            cases.show(f"{name} {function}", *seconds)
        if edge_count <= 10_000:
            peer = partial(render_figure, draw_with_networkx, G, partition)
            cases.show(f"{name} nx.draw", measure_seconds(peer, 1))
