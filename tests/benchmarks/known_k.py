"""Seeded graphs whose number of clusters is known. Each builder returns (graph, k)."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn import datasets

import specgraph as sg


def draw_seed(rng):
    return int(rng.integers(2**31))


def draw_blobs(k, rng):
    """Return Gaussian blobs whose nearest centers are 5 to 10 deviations apart."""
    dimension = rng.choice([2, 2, 2, 3, 5, 10])
    layouts = [rng.random((k, dimension)) for _ in range(20)]
    centers = max(layouts, key=lambda layout: pdist(layout).min(initial=9))
    centers *= rng.uniform(5, 10) / pdist(centers).min(initial=9)
    sizes = rng.choice([50, 100, 200]) * rng.uniform(0.6, 1.6, k)
    sizes *= rng.uniform(1.5, 4) if k == 1 else 1
    return rng.normal(centers.repeat(sizes.astype(int), axis=0))


def build_blobs(rng):
    k = rng.integers(2, 9)
    return sg.knn_graph(draw_blobs(k, rng), 10), k


def build_single_blob(rng):
    return sg.knn_graph(draw_blobs(1, rng), 10), 1


def build_kernel(rng):
    k = rng.integers(1, 6)
    points = draw_blobs(k, rng)
    gamma = rng.uniform(1, 4) / points.shape[1]
    return np.exp(-gamma * cdist(points, points, "sqeuclidean")), k


def build_moons_or_circles(rng):
    options = {
        "n_samples": int(rng.choice([100, 150, 200, 300, 600])),
        "noise": rng.uniform(0.03, 0.08),
        "random_state": draw_seed(rng),
    }
    if rng.random() < 0.5:
        points, _ = datasets.make_moons(**options)
    else:
        points, _ = datasets.make_circles(factor=rng.uniform(0.3, 0.5), **options)
    return sg.knn_graph(points, 10), 2


def draw_planted_graph(k, rng, is_power_law):
    """Return a degree-corrected block model with blocks that differ up to fivefold."""
    sizes = (rng.choice([20, 40, 80]) * 5 ** rng.random(k)).astype(int)
    blocks = np.arange(k).repeat(sizes * (5 if k == 1 else 1))
    n = len(blocks)
    weights = np.ones(n)
    if is_power_law:
        weights += rng.pareto(rng.uniform(1.3, 2.5), n).clip(max=15)
    weights *= rng.uniform(8, 25) / weights.mean()
    mixing = rng.uniform(0.05, 0.4)
    volumes = np.bincount(blocks, weights)[blocks]
    rates = (1 - mixing) * (
        blocks[:, None] == blocks
    ) / volumes + mixing / weights.sum()
    upper = np.triu(rng.random((n, n)) < rates * np.outer(weights, weights), 1)
    return sparse.csr_array(upper + upper.T, dtype=float)


def build_block_model(rng):
    k = rng.integers(2, 13)
    return draw_planted_graph(k, rng, is_power_law=False), k


def build_power_law_blocks(rng):
    k = rng.integers(2, 13)
    return draw_planted_graph(k, rng, is_power_law=True), k


def build_cliques(rng):
    k, size = int(rng.integers(2, 20)), int(rng.integers(4, 12))
    if rng.random() < 0.5:
        return nx.ring_of_cliques(k, size), k
    return nx.relaxed_caveman_graph(k, size + 3, 0.1, draw_seed(rng)), k


def build_unstructured(rng):
    n, seed = int(rng.choice([30, 100, 300, 1000])), draw_seed(rng)
    builders = [
        lambda: draw_planted_graph(1, rng, is_power_law=True),
        lambda: nx.gnm_random_graph(n, int(n * rng.uniform(2.5, 10)), seed),
        lambda: nx.barabasi_albert_graph(n, int(rng.integers(2, 6)), seed),
        lambda: nx.random_regular_graph(int(rng.integers(3, 9)), n, seed),
        lambda: nx.grid_2d_graph(*rng.integers(4, 25, 2)),
        lambda: nx.connected_watts_strogatz_graph(n, 6, rng.uniform(0, 0.4), seed=seed),
        lambda: sg.knn_graph(rng.random((n + 70, 2)), 10),
    ]
    return builders[rng.integers(len(builders))](), 1


def build_components(rng):
    builders = [
        lambda n: (nx.cycle_graph(n), 1),
        lambda n: (nx.path_graph(n), 1),
        lambda n: (nx.complete_graph(n), 1),
        lambda n: (nx.barabasi_albert_graph(3 * n, 3, draw_seed(rng)), 1),
        lambda n: (nx.barbell_graph(n, 0), 2),
    ]
    parts = [
        builders[rng.integers(len(builders))](int(rng.integers(6, 20)))
        for _ in range(rng.integers(2, 7))
    ]
    graphs, counts = zip(*parts, strict=True)
    isolates = nx.empty_graph(rng.integers(4))
    return nx.disjoint_union_all([*graphs, isolates]), sum(counts)


def build_related_blocks(rng):
    """Return small blocks in a plane, whose outer edges go mostly to nearby blocks."""
    k = rng.integers(5, 15)
    sizes = (rng.choice([8, 20, 40]) * 2 ** rng.random(k)).astype(int)
    blocks = np.arange(k).repeat(sizes)
    centers = rng.random((k, 2))
    affinities = np.exp(-rng.uniform(1, 6) * cdist(centers, centers)) * (1 - np.eye(k))
    affinities /= np.mean(affinities @ sizes)
    inner_degree = min(0.8 * sizes.min(), rng.uniform(8, 20))
    rates = inner_degree * (np.diag(1 / sizes) + rng.uniform(0.3, 0.8) * affinities)
    upper = np.triu(rng.random((len(blocks),) * 2) < rates[np.ix_(blocks, blocks)], 1)
    return sparse.csr_array(upper + upper.T, dtype=float), k


FAMILIES = {
    name.removeprefix("build_"): builder
    for name, builder in globals().copy().items()
    if name.startswith("build_")
}
