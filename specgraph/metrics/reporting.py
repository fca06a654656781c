"""Measure everything about a partition that its fairness report shows."""

import itertools
from collections.abc import Iterable, Mapping
from fractions import Fraction

import numpy as np

from specgraph._arrays.alignment import count_contingency
from specgraph._arrays.balance import (
    compute_balances,
    compute_mean_balance,
    compute_min_balance,
    compute_node_balances,
)
from specgraph._arrays.cuts import compute_cut_score
from specgraph._arrays.gap import (
    compute_representation_gap,
    count_misplaced_representatives,
)
from specgraph._arrays.group_bounds import GroupBounds, Groups
from specgraph._inputs import (
    Labelling,
    Nodes,
    check_limit,
    read_graph,
    read_groups,
    read_partition,
    read_representation,
    read_seed,
    read_slacks,
)
from specgraph._types import Csr, GraphLike, LabelsLike, Missing, Seed, Slack, Weight
from specgraph.constraints import Constraint
from specgraph.constraints.checking import Checker
from specgraph.constraints.reading import list_constraints, read_constraint
from specgraph.metrics.report import (
    AttributeFairness,
    ConstraintStatus,
    FairnessReport,
    GroupShare,
    IndividualFairness,
    ServedNode,
)

_WORST_COUNT = 5
_SHUFFLE_COUNT = 3
# Each share is an object of about 300 bytes.
_MAX_SHARE_COUNT = 2**22


def fairness_report(
    G: GraphLike,
    partition: LabelsLike,
    *,
    groups: LabelsLike | None = None,
    representation: GraphLike | None = None,
    slack: Slack = 0.2,
    missing: Missing = "error",
    constraints: Iterable[Constraint] = (),
    weight: Weight = "weight",
    seed: Seed = 0,
) -> FairnessReport:
    """Describe the sizes, the cut, the fairness and the constraints of any partition.

    Parameters
    ----------
    G, groups, representation, missing, weight
        As in `fair_partition`.
    partition : Partition, str, mapping, list of sets or array
        Each node's cluster, or the node attribute that holds it.
    slack : float or mapping
        Compare the shares with the bounds for this slack, or for each attribute's.
    constraints : iterable of constraints
        Report whether each of these is satisfied.
    seed
        For the shuffled labels that the gap is compared with.

    Returns
    -------
    FairnessReport

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.cycle_graph(4)
    >>> sg.fairness_report(G, [0, 0, 1, 1], groups={0: "a", 1: "b", 2: "b", 3: "b"})
    2 clusters of 4 nodes: normalized cut 1, ratio cut 2
      cluster  size
      0        2
      1        2
    <BLANKLINE>
    groups: group balance 0.000; 4 of 4 shares outside the bounds for slack 0.2
      cluster  group  count  share   bounds
      0        a      1      50.0%   20.0% to 31.2%  too many
      0        b      1      50.0%   60.0% to 93.8%  too few
      1        a      0      0.0%    20.0% to 31.2%  too few
      1        b      2      100.0%  60.0% to 93.8%  too many
    <BLANKLINE>
    Worst served: a in cluster 1, with 0.0% against 25.0% of the graph
    """
    rng = read_seed(seed)
    graph = read_graph(G, weight)
    clusters = read_partition(G, graph.nodes, partition)
    labellings = read_groups(G, graph.nodes, groups, missing, optional=True)
    slacks, k = read_slacks(slack, labellings), len(clusters.names)
    group_count = sum(len(x.names) for x in labellings)
    advice = "Reduce either, or use group_balance."
    check_limit(
        f"k={k} * group_count={group_count}", k * group_count, _MAX_SHARE_COUNT, advice
    )
    checker, statuses = Checker(clusters.codes, clusters.names, graph.nodes), []
    for constraint in list_constraints(constraints):
        violation = checker.find_violation(
            read_constraint(G, graph, constraint, clusters.names)
        )
        count, description = (violation.count, str(violation)) if violation else (0, "")
        statuses.append(
            ConstraintStatus(repr(constraint), not count, count, description)
        )
    individual = None
    if representation is not None:
        matrix = read_representation(representation, graph.nodes)
        individual = _measure_representation(matrix, graph.nodes, clusters, rng)
    return FairnessReport(
        clusters.names,
        clusters.sizes.tolist(),
        compute_cut_score(graph.adjacency, clusters.codes, k, "normalized"),
        compute_cut_score(graph.adjacency, clusters.codes, k, "ratio"),
        {name: float(x) for name, x in slack.items()}
        if isinstance(slack, Mapping)
        else float(slack),
        [
            _measure_attribute(clusters, *x)
            for x in zip(labellings, slacks, strict=True)
        ],
        individual,
        statuses,
    )


def _measure_attribute(
    clusters: Labelling, labelling: Labelling, slack: Fraction
) -> AttributeFairness:
    shape = len(clusters.names), len(labelling.names)
    sparse_counts = count_contingency(clusters.codes, labelling.codes, shape)
    counts, groups = sparse_counts.toarray(), Groups([labelling.codes])
    labeled, balances = counts.sum(axis=1, keepdims=True), np.zeros(shape)
    balances[sparse_counts.nonzero()] = compute_balances(sparse_counts)
    is_violated = GroupBounds.make_strict(groups, (slack,)).mark_violations(
        counts, labeled
    )
    is_violated |= (labeled == 0) & (slack < 1)
    shares, proportions = counts / labeled.clip(1), groups.sizes / groups.totals
    min_balance = float(1 - slack)
    low, high = (
        proportions * min_balance,
        proportions / np.maximum(min_balance, proportions),
    )
    columns = counts, shares, proportions, low, high, ~is_violated, balances
    rows = zip(
        *(np.broadcast_to(x, shape).ravel().tolist() for x in columns), strict=True
    )
    names = itertools.product(clusters.names, labelling.names)
    cells = [GroupShare(*pair, *row) for pair, row in zip(names, rows, strict=True)]
    short = np.flatnonzero((shares < proportions) & (balances < 1))
    worst = short[np.argsort(balances.ravel()[short], kind="stable")[:_WORST_COUNT]]
    return AttributeFairness(
        labelling.attribute or "groups",
        compute_min_balance(sparse_counts),
        compute_mean_balance(sparse_counts),
        int(np.count_nonzero(labelling.codes < 0)),
        cells,
        [cells[index] for index in worst],
        float(slack),
    )


def _measure_representation(
    matrix: Csr, nodes: Nodes, clusters: Labelling, rng: np.random.Generator
) -> IndividualFairness:
    labels, k = clusters.codes, len(clusters.names)
    misplaced = count_misplaced_representatives(matrix, labels, k)
    worst = np.argsort(-misplaced, kind="stable")[:_WORST_COUNT]
    degrees = np.diff(matrix.indptr)
    shuffled_gaps = [
        compute_representation_gap(matrix, rng.permutation(labels), k)
        for _ in range(_SHUFFLE_COUNT)
    ]
    return IndividualFairness(
        compute_representation_gap(matrix, labels, k),
        sum(shuffled_gaps) / _SHUFFLE_COUNT,
        float(compute_node_balances(matrix, labels, k).mean()) if k else 1.0,
        [
            ServedNode(nodes[i], int(degrees[i]), float(misplaced[i]))
            for i in worst
            if misplaced[i]
        ],
    )
