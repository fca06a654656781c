"""Coarsening: the hierarchy of contracted graphs."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph, contract_graph
from specgraph._partitioner.coarsening.label_propagation import choose_parents
from specgraph._partitioner.edge_cut import parameters
from specgraph._types import Ints


class Level(NamedTuple):
    """A graph of the hierarchy, and its node for each node of the next finer graph."""

    graph: MassGraph
    parents: Ints

    def restrict_labels(self, finer_labels: Ints) -> Ints:
        """Return each node's label, on which its children must agree."""
        return _restrict_values(finer_labels, self.parents, self.graph.n)


def _restrict_values(values: Ints, parents: Ints, count: int) -> Ints:
    coarse_values = np.empty(count, np.int32)
    coarse_values[parents] = values
    return coarse_values


def estimate_pass_cost(graph: MassGraph) -> int:
    """Return the cost of one pass over `graph`, in units of one entry."""
    return len(graph.indices) + parameters.NODE_COST * graph.n


def coarsen_graph(
    graph: MassGraph,
    max_nodes: int,
    rng: np.random.Generator,
    cells: Ints | None = None,
    max_cost: int = 0,
) -> list[Level]:
    """Return ever coarser levels, until one is within `max_nodes` or `max_cost`.

    No coarse node spans two `cells`. Coarsening ends early if a level hardly shrinks.
    """
    levels: list[Level] = []
    finer, total_size = graph, int(graph.size.sum())
    for _ in range(parameters.MAX_LEVELS):
        n, entries = graph.n, len(graph.indices)
        if n <= max_nodes or estimate_pass_cost(graph) <= max_cost:
            break
        parents, count = choose_parents(
            graph,
            int(
                min(parameters.SIZE_FACTOR / n, parameters.MAX_SIZE_SHARE) * total_size
            ),
            rng,
            True,
            cells,
            max_children=min(
                parameters.MIN_CHILDREN + entries // (3 * n), parameters.MAX_CHILDREN
            ),
            pass_count=1,
            is_aggressive=estimate_pass_cost(graph) > parameters.AGGRESSIVE_COST
            or n < parameters.AGGRESSIVE_NODES,
        )
        if not 1 < count <= parameters.MAX_NODE_SHARE * n:
            break
        if cells is not None:
            cells = _restrict_values(cells, parents, count)
        if levels and _is_redundant(graph, finer):
            parents, graph = parents[levels.pop().parents], finer
        finer, graph = graph, contract_graph(graph, parents, count, True)
        levels.append(Level(graph, parents))
    return levels


def _is_redundant(graph: MassGraph, finer: MassGraph) -> bool:
    """Return whether refining `graph` would add too little to refining `finer`."""
    cost = estimate_pass_cost(graph)
    return cost > parameters.REDUNDANT_COST_SHARE * estimate_pass_cost(finer) and (
        graph.n > parameters.REDUNDANT_NODE_SHARE * finer.n
        or cost > parameters.MAX_POPULATION_COST
    )
