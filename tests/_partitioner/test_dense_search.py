"""The search on small graphs, whose scores are worked out apart from the kernels'."""

from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import specgraph as sg
from specgraph._inputs import Nodes
from specgraph._partitioner import Request, postprocessing
from specgraph._partitioner.constraints import count_solver
from specgraph._partitioner.defaults import Defaults, build_count_bounds
from specgraph._partitioner.dense.batch import Batch
from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.preprocessing import (
    add_representation,
    analyze_structure,
    build_problems,
)
from tests import oracles

KARATE = nx.karate_club_graph()
N, K = len(KARATE), 3


def build_karate_tables(groups):
    """Return two problems with bounds on the groups, and one without."""
    adjacency, sizes = sg.adjacency_matrix(KARATE), (np.full(K, 9), np.full(K, 13))
    request = Request(
        adjacency, Nodes(range(N)), K, "normalized", *sizes, 1, [groups], []
    )
    structure = analyze_structure(request)
    each_slacks = [(Fraction(1, x),) for x in (5, 2, 1)]
    bounds = build_count_bounds(request, structure.components, Defaults(), each_slacks)
    problems = add_representation(
        build_problems(request, structure, bounds), (adjacency > 0).astype(int)
    )
    problems = [replace(x, max_gap=index / 10) for index, x in enumerate(problems)]
    return Tables(problems, problems[0].base_level)


@pytest.mark.parametrize("rare", [0, 2])
def test_a_batch_scores_partitions_and_their_moves(rare):
    rng = np.random.default_rng(rare)
    tables = build_karate_tables(np.r_[np.arange(N - rare) % 2, np.full(rare, 2)])
    assert tables.problem.table.is_rounded.any() == bool(rare)
    labels = rng.integers(K, size=(300, N))
    batch, W = Batch(tables, labels), nx.to_numpy_array(KARATE)
    assert batch.objectives == pytest.approx(
        [oracles.cut(W, x, "normalized") for x in labels]
    )
    gaps = np.array([oracles.gap(W > 0, x) for x in labels])
    for index, problem in enumerate(tables.problems):
        assert batch.excess_gap[index] == pytest.approx(gaps - problem.max_gap)
        is_feasible = [problem.counts.is_satisfied_by(x) for x in labels]
        assert any(is_feasible) and np.array_equal(
            batch.total_violations[index] < 1e-9, is_feasible
        )

    costs, gaps = (
        batch.evaluate_moves(np.ones(batch.violations.shape)),
        batch.evaluate_gap_changes(),
    )
    nodes, each = rng.integers(N, size=300), np.arange(300)
    targets = (labels[each, nodes] + 1) % K
    moved = Batch(tables, labels)
    moved.move_nodes(nodes, targets)
    added_violations = (moved.total_violations - batch.total_violations)[
        each // 100, each
    ]
    assert costs[nodes, targets, each] == pytest.approx(
        moved.objectives - batch.objectives + added_violations, abs=1e-9
    )
    assert gaps[nodes, targets, each] == pytest.approx(
        moved.excess_gap[0] - batch.excess_gap[0], rel=0.1, abs=1e-9
    )


def test_the_search_is_close_to_a_far_longer_one():
    def compute_cuts(**options):
        return [
            sg.fair_partition(KARATE, k, groups="club", slack=slack, **options).score
            for k in (2, 3, 4)
            for slack in (0.2, 0.5, 1)
        ]

    ratios = np.divide(
        [compute_cuts(seed=seed) for seed in range(3)], compute_cuts(effort=20)
    )
    assert ratios.mean() < 1.015


def test_exact_proportion_needs_no_integer_program(monkeypatch):
    monkeypatch.setattr(postprocessing, "repair_labels", None)
    monkeypatch.setattr(count_solver, "find_nearest_counts", None)
    p = sg.fair_partition(KARATE, 4, groups="club", slack=0)
    assert sg.group_balance(KARATE, p, "club") == 1
