"""Partitions and spectra under a representation graph."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import specgraph as sg
from specgraph._partitioner.refinement import annealing
from tests import oracles
from tests.strategies import graphs, groups_for, seeds


def random_representation(G, seed):
    R = nx.fast_gnp_random_graph(len(G), min(4 / len(G), 0.5), seed, directed=True)
    return nx.relabel_nodes(R, dict(enumerate(G))), nx.to_numpy_array(R)


@given(graphs(120), st.integers(2, 4), st.sampled_from([0.1, 0.5, 0.9]), seeds)
def test_slack_keeps_its_fraction_of_the_distance(G, k, slack, seed):
    k = min(k, len(G))
    R, matrix = random_representation(G, seed)
    results = [
        sg.fair_partition(G, k, representation=R, representation_slack=s, min_size=1)
        for s in (0, slack, 1)
    ]
    lowest, between, free = (oracles.gap(matrix, p.labels) for p in results)
    assert lowest <= free + 1e-9 and between <= lowest + slack * (free - lowest) + 1e-9
    assert results[1].score <= results[0].score * (1 + 1e-6)
    assert sg.representation_gap(G, results[1], R) == pytest.approx(between, abs=1e-12)
    refined = sg.refine_partition(
        G, results[1], representation=R, representation_slack=slack, min_size=1
    )
    assert refined.score <= results[1].score * (1 + 1e-12)


@given(graphs(8), seeds)
def test_tiny_graphs_get_the_lowest_gap(G, seed):
    R, matrix = random_representation(G, seed)
    p = sg.fair_partition(G, representation=R, representation_slack=0, min_size=1)
    best = min(oracles.gap(matrix, labels) for labels in oracles.partitions(len(G), 2))
    assert oracles.gap(matrix, p.labels) == pytest.approx(best, abs=1e-12)


@given(graphs(150), st.integers(2, 4), seeds)
def test_groups_stay_guaranteed_beside_representation(G, k, seed):
    groups, (R, _) = groups_for(len(G), seed, 3), random_representation(G, seed)
    p, messages = oracles.with_warnings(
        sg.fair_partition, G, min(k, len(G)), groups=groups, representation=R
    )
    assert not oracles.unfair_groups(p.labels, groups, 0.2, rounding=bool(messages))


def test_the_running_gap_stays_exact(monkeypatch):
    G = nx.connected_watts_strogatz_graph(200, 6, 0.2, seed=0)
    R, matrix = random_representation(G, 0)
    run_sweeps, checked = annealing.run_sweeps, []

    def run_and_check(graph, state, penalties, terms, *rest):
        has_ended = run_sweeps(True)(graph, state, penalties, terms, *rest)
        if terms is not None:
            gap = terms.gap
            excess = 200 * gap.counts - matrix.sum(axis=1)[:, None] * gap.sizes
            checked.append(np.array_equal(np.abs(excess).sum(axis=0), gap.totals))
        return has_ended

    monkeypatch.setattr(annealing, "run_sweeps", lambda compiled: run_and_check)
    sg.fair_partition(G, 3, representation=R)
    assert len(checked) > 5 and all(checked)


def test_the_block_model_that_plain_clustering_fails_on():
    G, R = sg.representation_sbm(1200, 5, 240, (0.4, 0.3, 0.2, 0.1), seed=7)
    blocks = [block for _, block in G.nodes(data="block")]
    assert adjusted_rand_score(blocks, sg.spectral_clustering(G, 5).labels) < 0.05
    for function, min_score in (
        (sg.fair_partition, 0.95),
        (sg.spectral_clustering, 0.9),
    ):
        assert (
            adjusted_rand_score(blocks, function(G, 5, representation=R).labels)
            > min_score
        )


def test_no_exact_solution():
    G, R = nx.karate_club_graph(), nx.karate_club_graph()
    R.add_edges_from((node, node) for node in G)
    with pytest.raises(sg.Infeasible, match=r"fair_partition.*rank"):
        sg.spectral_clustering(G, 2, representation=R)
    assert sg.spectral_clustering(G, 2, representation=R, rank=5).k == 2
    fair, free = sg.fair_partition(G, 2, representation=R), sg.spectral_partition(G, 2)
    assert sg.representation_gap(G, fair, R) < sg.representation_gap(G, free, R) / 2


@pytest.mark.parametrize("n", [30, 900])
def test_cliques_with_loops_are_groups(n):
    G = nx.connected_watts_strogatz_graph(n, 4, 0.3, seed=0)
    groups = np.arange(n) % 3
    R = groups[:, None] == groups
    expected = sg.spectrum(G, 4, groups=groups).values
    assert sg.spectrum(G, 4, representation=R).values == pytest.approx(expected)
    assert sg.spectrum(G, 4, representation=R, rank=3).values == pytest.approx(expected)
    with pytest.raises(sg.Infeasible, match="self-loop"):
        sg.spectrum(G, 4, representation=R & ~np.eye(n, dtype=bool))


def test_dense_work_past_the_limit_is_refused():
    path = sparse.eye_array(50_000, k=1) + sparse.eye_array(50_000, k=-1)
    with pytest.raises(sg.InvalidInput, match=r"limit of 4,000.*fair_partition.*rank"):
        sg.spectral_clustering(path, representation=path)
    with pytest.raises(sg.InvalidInput, match="rank applies"):
        sg.spectral_clustering(path, rank=3)
