"""Tell whether a partition follows the graph's structure or is forced on it."""

import numpy as np

from specgraph._arrays.cuts import compute_cluster_cuts, sum_by_label
from specgraph._arrays.traversal import get_entry_rows
from specgraph._partitioner.coarsening.contraction import MassGraph, contract_graph
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.parameters import CLARITY, DIAGNOSIS
from specgraph._partitioner.problem import CandidateSets, Problem
from specgraph._types import Floats, Ints


def describe_clusters(level: Level, labels: Ints, k: int) -> CandidateSets:
    """Return the sizes and the ratios of the clusters of a level."""
    sizes = sum_by_label(labels, level.major_sizes, k).astype(np.intp)
    return CandidateSets(
        sizes, _compute_ratios(level.graph, level.graph.mass, labels, k)
    )


def describe_unpadded_cluster(
    problem: Problem, labels: Ints, cluster: int
) -> CandidateSets:
    """Describe a cluster without the nodes that have more edges to the outside."""
    level, graph = problem.base_level, problem.base_level.graph
    is_inside = ((labels == cluster) & (level.major_sizes > 0)).astype(np.float32)
    nodes = np.flatnonzero(is_inside)
    rows, degrees = graph.adjacency()[nodes], graph.degree[nodes]
    for _ in range(DIAGNOSIS.max_peeling_rounds):
        is_kept, internal_weights = is_inside[nodes] > 0, rows @ is_inside
        is_padding = is_kept & (internal_weights < 0.49 * degrees)  # Ties stay.
        if not is_padding.any():
            break
        is_inside[nodes[is_padding]] = 0
    cut, mass = (degrees - internal_weights) @ is_kept, graph.mass[nodes] @ is_kept
    size = level.major_sizes[nodes] @ is_kept
    return CandidateSets(np.array([size]), np.array([cut / max(mass, 1e-200)]))


def compute_cluster_ratios(problem: Problem, labels: Ints) -> Floats:
    """Return each cluster's cut over its mass in major components."""
    level = problem.base_level
    masses = level.graph.mass * (level.major_sizes > 0)
    return _compute_ratios(level.graph, masses, labels, problem.k)


def _compute_ratios(graph: MassGraph, masses: Floats, labels: Ints, k: int) -> Floats:
    cuts = compute_cluster_cuts(graph.adjacency(), labels, k)
    return cuts / np.maximum(sum_by_label(labels, masses, k), 1e-200)


def cuts_community(problem: Problem, level: Level, labels: Ints) -> bool:
    """Return whether two clusters are as well connected as halves of a random graph.

    The best bisection of a random graph of degree d has a normalized cut of about
    ``1 - 1.53 / sqrt(d)`` (Dembo, Montanari and Sen).
    """
    graph, k = level.graph, int(labels.max()) + 1
    quotient = contract_graph(graph, labels.astype(np.int32), k, problem.compiled)
    # The edges that a coarse node has absorbed are in its mass, but not in its degree.
    volumes = graph.degree if problem.is_fine(level) else graph.mass * problem.cut_unit
    volumes = sum_by_label(labels, volumes * (level.major_sizes > 0), k)
    internal_weights, weights = (
        np.maximum(volumes - quotient.degree, 0),
        quotient.weights,
    )
    ends = get_entry_rows(quotient.indptr), quotient.indices
    cuts = sum(weights / (internal_weights[end] + weights) for end in ends)
    random_cut = 1 - 1.53 / np.sqrt(problem.effective_degree)
    threshold = max(DIAGNOSIS.random_cut_margin * random_cut, DIAGNOSIS.low_cut)
    return bool(np.any(cuts >= threshold))


def compute_clarity(
    problem: Problem, level: Level, labels: Ints, objective: float
) -> float:
    """Return how well the clusters keep their edges; about 1 on a random graph.

    Its best clusters keep about ``1 / sqrt(d)`` more of their edges than random ones do
    (Reichardt and Bornholdt). If `objective` is plainly low, the result is infinite.
    """
    graph, k = level.graph, problem.k
    cut_fraction = objective / (k * problem.cut_unit)
    volume, root_degree = graph.degree.sum() or 1, np.sqrt(problem.effective_degree)
    by_objective = CLARITY.objective_discount * (1 - 1 / k - cut_fraction) * root_degree
    if cut_fraction < DIAGNOSIS.low_cut or by_objective > CLARITY.clear:
        return np.inf
    # With more clusters than communities the cut is high, but so is the modularity.
    shares = sum_by_label(labels, graph.degree, k) / volume
    crossing = compute_cluster_cuts(graph.adjacency(), labels, k).sum() / volume
    return float(max(by_objective, (1 - crossing - shares @ shares) * root_degree))
