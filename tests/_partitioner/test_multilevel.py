"""The partitioner's own parts, and the cases that each was added for."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import specgraph as sg
from specgraph._arrays.cuts import build_membership_matrix
from specgraph._partitioner.coarsening.contraction import MassGraph, contract_graph
from specgraph._partitioner.coarsening.label_propagation import choose_parents
from specgraph._partitioner.coarsening.levels import Level, coarsen_levels
from specgraph._partitioner.coarsening.rows import Rows
from tests.benchmarks import graphs


def build_mass_graph(A):
    degree, size = A.sum(axis=1), np.ones(A.shape[0], np.int32)
    return MassGraph(
        A.indptr, A.indices, A.data.astype(np.float32), degree, degree, size
    )


@pytest.mark.parametrize("edges", [200, 300_000])  # One span of parents, and several.
@pytest.mark.parametrize("kind", graphs.KINDS.values())
def test_coarsening_keeps_its_limits_and_all_the_weight(kind, edges, monkeypatch):
    monkeypatch.setattr("specgraph._runtime.threads._MAX_TASK_NANOSECONDS", 300_000)
    rng = np.random.default_rng(0)
    A = graphs.with_weights(kind(edges, rng), rng)
    graph, overlay_labels = (
        build_mass_graph(A),
        rng.integers(2, size=A.shape[0], dtype=np.int32),
    )
    parents, count = choose_parents(graph, 3, rng, True, overlay_labels)
    children = build_membership_matrix(parents, count)
    coarse = contract_graph(graph, parents, count, True)
    assert 1 <= coarse.size.min() <= coarse.size.max() <= 3 and count < 0.9 * graph.n
    assert ((children @ overlay_labels) % coarse.size == 0).all()
    expected = children @ A @ children.T
    expected -= sparse.diags_array(expected.diagonal())
    assert abs(coarse.adjacency() - expected).max() < 1e-4
    assert len(coarse.indices) == expected.count_nonzero()
    np.testing.assert_allclose(coarse.degree, expected.sum(axis=1), atol=1e-3)
    np.testing.assert_allclose(coarse.mass, children @ graph.mass)


def test_huge_levels_that_merge_few_edges_are_skipped():
    graph = build_mass_graph(graphs.power_law(300_000, np.random.default_rng(0)))
    resources = Rows.from_dense(np.ones(graph.n), 1)
    finest = Level(graph, None, graph.size, graph.size, resources, 1)
    overlay_labels = np.arange(graph.n) % 2
    complete, skipping = (
        coarsen_levels(
            [finest],
            30,
            np.random.default_rng(0),
            overlay_labels.astype(np.int32),
            skip_cost=cost,
        )
        for cost in (np.inf, 0)
    )
    assert len(skipping) < len(complete)
    for coarser in skipping[1:]:
        assert coarser.graph.size.sum() == graph.n
        assert np.array_equal(
            coarser.restrict_labels(overlay_labels)[coarser.parents], overlay_labels
        )
        overlay_labels = coarser.restrict_labels(overlay_labels)
    for finer, coarser in pairwise(skipping[1:-1]):
        assert coarser.pass_cost <= 0.6 * finer.pass_cost


@pytest.mark.parametrize("min_size", [1, 9])
@pytest.mark.parametrize("seed", range(5))
def test_small_bisections_are_the_best_there_are(seed, min_size):
    rng = np.random.default_rng(seed)
    G = nx.connected_watts_strogatz_graph(18, 4, 0.5, seed=seed)
    W = graphs.with_weights(sg.adjacency_matrix(G), rng).toarray()
    sides = np.arange(1, 2**17)[:, None] >> np.arange(18) & 1
    sides = sides[np.abs(sides.sum(axis=1) - 9) <= 9 - min_size]
    cuts, volumes = (sides @ W * (1 - sides)).sum(axis=1), sides @ W.sum(axis=1)
    best = (cuts / volumes + cuts / (W.sum() - volumes)).min()
    assert sg.spectral_partition(W, 2, min_size=min_size).score == pytest.approx(best)


def test_a_renumbered_mesh_keeps_its_groups_and_small_components():
    mesh = graphs.mesh(90_000, np.random.default_rng(0))
    pairs = sparse.kron(sparse.eye_array(50), [[0, 1], [1, 0]])
    A = sparse.block_diag([pairs, mesh], format="csr")
    groups = np.arange(A.shape[0]) % 3
    p = sg.fair_partition(A, 4, groups=groups, slack=0.05)
    assert sg.group_balance(A, p, groups) >= 0.95
    assert (p.labels[:100:2] == p.labels[1:100:2]).all()
    assert p.score < 1.2 * sg.spectral_partition(mesh, 4).score


@pytest.mark.parametrize(("n", "seed"), [(600, 0), (6000, 1), (75_000, 1)])
def test_the_trees_on_a_random_graph_do_not_lower_the_min_size(n, seed):
    degrees = np.ones(n) if n > 10_000 else np.arange(1, n + 1) ** (-2 / 3)
    A = graphs._planted(2 * n, degrees, np.random.default_rng(seed), 1, 1)
    for k in (2, 3):
        assert min(sg.spectral_partition(A, k).sizes) >= A.shape[0] / (5 * k)


def test_a_tail_on_a_clique_lowers_the_min_size():
    assert sg.spectral_partition(nx.lollipop_graph(100, 8)).sizes == [100, 8]


@pytest.mark.parametrize("sizes", [[200, 200, 14], [1000, 1000, 100], [1000, 40]])
def test_a_small_block_is_not_padded(sizes):
    probabilities = np.full((len(sizes),) * 2, 0.5 / sum(sizes))
    np.fill_diagonal(probabilities, [min(0.9, 30 / size) for size in sizes])
    G = nx.stochastic_block_model(sizes, probabilities.tolist(), seed=0)
    for seed in range(3):
        actual = sg.spectral_partition(G, len(sizes), seed=seed).communities
        assert sorted(actual, key=min) == G.graph["partition"]


@pytest.mark.parametrize(
    ("n", "degree", "k", "mixing", "weighted"),
    [
        (300_000, 10, 20, 0.4, False),
        (60_000, 20, 10, 0.5, True),
        (200_000, 10, 100, 0.5, False),  # Too many for eigenvectors.
    ],
)
def test_faint_blocks_that_coarsening_erases_are_found(n, degree, k, mixing, weighted):
    rng = np.random.default_rng(0)
    A = graphs._planted(n * degree // 2, np.ones(n), rng, k, mixing)
    A = graphs.with_weights(A, rng) if weighted else A
    blocks_cut = (k - 1) * mixing
    assert sg.spectral_partition(A, k).score < 1.01 * blocks_cut
