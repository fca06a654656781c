"""Turn a request into problems: scale the weights, and contract what is inseparable."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from specgraph._arrays.cluster_components import find_component_roots
from specgraph._arrays.cuts import build_membership_matrix
from specgraph._arrays.requirements import (
    Connectivity,
    MoveLimit,
    NeighborCounts,
    SeparatedSets,
    ValueLimits,
)
from specgraph._arrays.traversal import (
    BreadthFirstSearch,
    label_components,
    search_breadth_first,
)
from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.coarsening.rows import Rows, sum_rows
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._partitioner.constraints.feasibility import FeasibleBounds
from specgraph._partitioner.constraints.links import find_link_sets, merge_fixed_labels
from specgraph._partitioner.constraints.neighbor_bounds import build_neighbor_bounds
from specgraph._partitioner.constraints.resources import Resources, build_resources
from specgraph._partitioner.constraints.table import build_bound_table
from specgraph._partitioner.objective import build_cluster_cost, has_degree_mass
from specgraph._partitioner.problem import Problem
from specgraph._partitioner.request import Request
from specgraph._types import Csr, Ints


class Structure(NamedTuple):
    """What all problems of a request share."""

    search: BreadthFirstSearch
    components: Ints
    link_sets: Ints | None  # For each node, the first node that it is linked to.


def analyze_structure(request: Request) -> Structure:
    """Traverse the graph and the links between its nodes."""
    search = search_breadth_first(request.adjacency)
    components = label_components(request.adjacency, search)
    return Structure(search, components, find_link_sets(request))


def build_problems(
    request: Request, structure: Structure, each_bounds: list[FeasibleBounds]
) -> list[Problem]:
    """Return a problem for each of the bounds, which share nodes' groups and levels."""
    limits, counts = request.select(ValueLimits), each_bounds[0].counts
    resources = build_resources(counts, limits)
    level = _build_input_level(request, structure, counts, resources)
    compiled = level.pass_cost >= parameters.COMPILE_THRESHOLD
    total_mass = float(level.graph.mass.sum())
    objective = request.objective
    if objective == "ratio" and counts.is_uniform and not counts.size_range:
        objective = "edge"  # The same at equal sizes, and undistorted within a swap.
    cost = build_cluster_cost(objective, total_mass, request.k, request.resolution)
    cut_unit = (
        1.0 if has_degree_mass(request.objective) else _estimate_degree(level.graph)
    )
    base, preprocessed = _contract_input_level(request, structure, level, compiled)
    has_requirements = bool(request.requirements)
    return [
        Problem(
            base,
            preprocessed,
            objective,
            cost,
            cut_unit,
            counts,
            build_bound_table(counts, limits, resources),
            resources.major,
            has_requirements,
            None
            if labels is None or has_requirements
            else base.restrict_labels(labels),
            compiled,
            max_moves=min((x.limit for x in request.select(MoveLimit)), default=0),
        )
        for counts, labels, *_ in each_bounds
    ]


def _build_input_level(
    request: Request, structure: Structure, counts: CountBounds, resources: Resources
) -> Level:
    adjacency, n = request.adjacency, request.n
    # Rounding to float32 also removes the traces that rescaling the weights leaves.
    weights = np.empty(adjacency.nnz, np.float32)
    np.divide(adjacency.data, adjacency.data.max(initial=0), out=weights)
    np.maximum(weights, 1e-30, out=weights)
    arrays = (weights, adjacency.indices, adjacency.indptr)
    scaled: Csr = sparse.csr_array(arrays, shape=(n, n))
    degree = (scaled @ np.ones(n, np.float32)).astype(np.float64)
    mass = degree if has_degree_mass(request.objective) else np.ones(n)
    sizes = np.ones(n, np.int32)
    major_sizes = sizes if counts.is_major.all() else counts.is_major.astype(np.int32)
    coarsening_sizes = major_sizes
    for resource, limits in zip(
        resources.values, request.select(ValueLimits), strict=True
    ):
        if not limits.is_mean:
            amounts = resources.amounts[:, [resource]].toarray()[:, 0]
            coarsening_sizes = np.maximum(
                coarsening_sizes, amounts.round().astype(np.int32)
            )
    requires_connectivity = bool(request.select(Connectivity))
    neighbor_bounds = build_neighbor_bounds(
        n,
        request.select(SeparatedSets),
        request.select(NeighborCounts),
        structure.link_sets if requires_connectivity else None,
    )
    origins = [build_origins(x.origins, request.k) for x in request.select(MoveLimit)]
    return Level(
        MassGraph(adjacency.indptr, adjacency.indices, weights, degree, mass, sizes),
        np.arange(n, dtype=np.int32),
        major_sizes,
        coarsening_sizes,
        Rows.from_matrix(resources.amounts, np.float64),
        resources.amounts.shape[1],
        origins=origins[0] if origins else None,
        fixed_labels=merge_fixed_labels(request),
        neighbor_bounds=neighbor_bounds,
        requires_connectivity=requires_connectivity,
    )


def build_origins(labels: Ints, k: int) -> Csr:
    """Return the 0/1 matrix of nodes by initial clusters. A -1 has no entry."""
    return build_membership_matrix(labels + 1, k + 1)[1:].T.tocsr()


def _estimate_degree(graph: MassGraph) -> float:
    """Return the mean degree, without the excess of a few very heavy edges."""
    if not len(weights := graph.weights):
        return 1.0
    quantile, factor = parameters.HEAVY_EDGE
    sample = np.sort(weights[:: 1 + len(weights) // parameters.WEIGHT_SAMPLE_SIZE])
    cap = factor * sample[int(quantile * (len(sample) - 1))]
    # The weights are scaled to a maximum of 1.
    total = (
        np.minimum(weights, cap).sum(dtype=np.float64)
        if cap < 1
        else graph.degree.sum()
    )
    return float(total) / graph.n


def _contract_input_level(
    request: Request, structure: Structure, level: Level, compiled: bool
) -> tuple[Level, Level]:
    """Return the base level and the preprocessed level."""
    search, components, link_sets = structure
    identity, is_major = level.parents, level.major_sizes > 0
    is_renumbered = search.improves_locality and (
        request.objective != "edge"
        or bool(request.requirements or request.group_codes)
        or request.n > parameters.MIN_EDGE_RENUMBERING_SIZE
    )
    order = search.order if is_renumbered else identity

    def contract_sets(finer: Level, first_nodes: Ints, order: Ints) -> Level:
        kept = order[first_nodes[order] == order]
        numbers = np.empty_like(identity)
        numbers[kept] = identity[: len(kept)]
        parents = numbers[first_nodes]
        if finer is not level:
            parents = finer.restrict_labels(parents)
        return finer.contract(parents, len(kept), compiled)

    if not (request.requirements or is_major.all()):
        first_nodes = np.unique(components, return_index=True)[1][components]
        order = np.concatenate([order[is_major[order]], identity[~is_major]])
        return level, contract_sets(
            level, np.where(is_major, identity, first_nodes), order
        )
    pieces = identity if link_sets is None else link_sets
    if link_sets is not None and level.requires_connectivity:
        pieces = find_component_roots(request.adjacency, link_sets, compiled=compiled)
    base = level
    if link_sets is not None or is_renumbered or level.neighbor_bounds:
        base = contract_sets(level, pieces, order)
    relaxed = base._replace(
        parents=identity[: base.graph.n], requires_connectivity=False
    )
    if link_sets is not None and not np.array_equal(pieces, link_sets):
        relaxed = contract_sets(base, link_sets, order)._replace(
            requires_connectivity=False
        )
    return base, relaxed


def add_representation(problems: list[Problem], representation: Csr) -> list[Problem]:
    """Return, for problems on the same levels, those of finding the lowest gap."""
    matrix = representation.T.tocsr().astype(np.int32, copy=False)
    base, preprocessed = (
        level._replace(represented=contracted)
        for level, contracted in _contract_rows(problems[0], matrix)
    )
    return [
        replace(
            problem,
            base_level=base,
            preprocessed_level=preprocessed,
            representation=representation,
            max_gap=0.0,
        )
        for problem in problems
    ]


def add_move_limit(problem: Problem, initial_labels: Ints, limit: int) -> Problem:
    """Return `problem` with at most `limit` nodes differing from `initial_labels`."""
    matrix = build_origins(initial_labels, problem.k)
    base, preprocessed = (
        level._replace(origins=contracted)
        for level, contracted in _contract_rows(problem, matrix)
    )
    return replace(
        problem,
        base_level=base,
        preprocessed_level=preprocessed,
        has_requirements=True,
        feasible_labels=None,
        max_moves=limit,
    )


def _contract_rows(problem: Problem, matrix: Csr) -> list[tuple[Level, Csr]]:
    """Pair the problem's levels with `matrix`, its rows added up for their nodes."""
    pairs = []
    for level in (problem.base_level, problem.preprocessed_level):
        if not np.array_equal(level.parents, np.arange(len(level.parents))):
            matrix = sum_rows(matrix, level.parents, level.graph.n)
        pairs.append((level, matrix))
    return pairs
