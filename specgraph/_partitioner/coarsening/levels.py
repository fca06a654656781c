"""The hierarchy of ever coarser graphs, with what the constraints need of each node."""

from typing import NamedTuple

import numpy as np

from specgraph._arrays.cluster_components import find_component_roots
from specgraph._arrays.cuts import sum_by_label
from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.contraction import MassGraph, contract_graph
from specgraph._partitioner.coarsening.label_propagation import choose_parents
from specgraph._partitioner.coarsening.rows import Rows, sum_rows
from specgraph._partitioner.constraints.neighbor_bounds import NeighborBounds
from specgraph._types import Csr, Floats, Ints


class Level(NamedTuple):
    """One graph of the hierarchy. Its arrays and matrices have a row for each node."""

    graph: MassGraph
    parents: Ints  # This level's node for each node of the next finer level.
    major_sizes: Ints  # The input nodes that are in major components.
    coarsening_sizes: Ints  # What coarsening keeps even.
    resource_rows: Rows
    resource_count: int
    # How often a node is a representative of each input node.
    represented: Csr | None = None
    # How many of its input nodes each cluster of the initial partition has.
    origins: Csr | None = None
    fixed_labels: Ints | None = None
    neighbor_bounds: NeighborBounds | None = None
    requires_connectivity: bool = False

    @property
    def resources(self) -> Csr:
        """The amounts by node and resource."""
        return self.resource_rows.to_matrix(self.resource_count)

    @property
    def pass_cost(self) -> int:
        """The work of one pass over the level, in entries visited."""
        represented = 0 if self.represented is None else self.represented.nnz
        node_cost = parameters.NODE_VISIT_COST * self.graph.n
        return len(self.graph.indices) + represented + node_cost

    def contract(self, parents: Ints, count: int, compiled: bool) -> Level:
        """Return the level in which the nodes that share a parent are one node."""
        graph = contract_graph(self.graph, parents, count, compiled)
        major_sizes, coarsening_sizes = (
            graph.size
            if sizes is self.graph.size
            else sum_by_label(parents, sizes, count).astype(np.int32)
            for sizes in (self.major_sizes, self.coarsening_sizes)
        )
        if self.resource_count == 1:  # The sizes, which are added up already.
            resource_rows = Rows.from_dense(1.0 * graph.size, 1)
        else:
            resource_rows = self.resource_rows.sum_rows(
                parents, count, self.resource_count
            )
        represented, origins = (
            None if x is None else sum_rows(x, parents, count)
            for x in (self.represented, self.origins)
        )
        fixed_labels, neighbor_bounds = self.fixed_labels, self.neighbor_bounds
        if fixed_labels is not None:
            fixed_labels = _find_maxima(parents, fixed_labels, count)
        return Level(
            graph,
            parents,
            major_sizes,
            coarsening_sizes,
            resource_rows,
            self.resource_count,
            represented,
            origins,
            fixed_labels,
            neighbor_bounds and neighbor_bounds.contract(parents, count),
            self.requires_connectivity,
        )

    def split_parents(
        self, parents: Ints, count: int, compiled: bool
    ) -> tuple[Ints, int]:
        """Split the `parents` whose children cannot lie in one feasible cluster."""
        keys = parents
        if (fixed := self.fixed_labels) is not None:
            is_displaced = fixed != _find_maxima(parents, fixed, count)[parents]
            keys = parents + np.int64(count) * (fixed + 1) * is_displaced
        if self.neighbor_bounds is not None:
            owners, members = self.neighbor_bounds.list_conflicts()
            displaced = owners[keys[owners] == keys[members]]
            keys = keys.astype(np.int64)
            keys[displaced] = -1 - displaced
        if keys is not parents:
            keys = np.unique(keys, return_inverse=True)[1]
        if self.requires_connectivity:
            roots = find_component_roots(
                self.graph.adjacency(), keys, compiled=compiled
            )
            keys = (np.cumsum(roots == np.arange(len(roots))) - 1)[roots]
        return keys.astype(np.int32, copy=False), int(keys.max()) + 1

    def choose_parents(
        self,
        max_size: int,
        rng: np.random.Generator,
        compiled: bool,
        overlay_labels: Ints | None = None,
    ) -> tuple[Ints, int]:
        """Return each node's node in the next coarser level, and their number."""
        graph = self.graph._replace(size=self.coarsening_sizes)
        parents, count = choose_parents(graph, max_size, rng, compiled, overlay_labels)
        return self.split_parents(parents, count, compiled)

    def compute_loads(self, labels: Ints, k: int) -> Floats:
        """Return the load of each resource in each cluster."""
        loads: Floats = sum_rows(self.resources, labels, k).toarray()
        return loads

    def count_moves(self, labels: Ints) -> int:
        """Count the input nodes that are not in their initial cluster."""
        if (origins := self.origins) is None:
            return 0
        is_moved = origins.indices != labels.repeat(np.diff(origins.indptr))
        return int(origins.data[is_moved].sum())

    def restrict_labels(self, finer_labels: Ints) -> Ints:
        """Return for each node the label of one of its children."""
        labels = np.empty(self.graph.n, np.int32)
        labels[self.parents] = finer_labels
        return labels


def _find_maxima(parents: Ints, values: Ints, count: int) -> Ints:
    maxima = np.full(count, -1, np.int32)
    np.maximum.at(maxima, parents, values)
    return maxima


def coarsen_levels(
    levels: list[Level],
    target_count: int,
    rng: np.random.Generator,
    overlay_labels: Ints | None = None,
    *,
    skip_cost: float = np.inf,
    compiled: bool = True,
) -> list[Level]:
    """Return `levels` and coarser ones, down to about `target_count` nodes.

    Where few edges merge, each level costs nearly as much as the graph, and a larger
    graph has more levels. So after the first, a level whose pass costs over `skip_cost`
    only serves to choose the next, unless it is much smaller than the finer one.
    """
    levels = list(levels)
    total_size = int(levels[-1].coarsening_sizes.sum())
    max_size = max(2, parameters.COARSE_NODE_SIZE_RATIO * total_size // target_count)
    for _ in range(parameters.MAX_LEVEL_COUNT):
        level = levels[-1]
        if level.graph.n <= parameters.COARSEST_SIZE_MARGIN * target_count:
            break
        parents, count = level.choose_parents(max_size, rng, compiled, overlay_labels)
        if not target_count // 4 < count <= parameters.MAX_SHRINK_RATIO * level.graph.n:
            break
        if len(levels) > 2 and level.pass_cost > max(
            skip_cost, parameters.SKIPPED_LEVEL_RATIO * levels[-2].pass_cost
        ):
            parents = parents[levels.pop().parents]
            if overlay_labels is not None:
                overlay_labels = overlay_labels[level.parents]
            del level  # Frees its edges before the next level allocates as many.
        levels.append(levels[-1].contract(parents, count, compiled))
        if overlay_labels is not None:
            overlay_labels = levels[-1].restrict_labels(overlay_labels)
    return levels


def coarsen_once(level: Level, k: int, rng: np.random.Generator) -> tuple[Level, bool]:
    """Return the next coarser level, and whether it can substitute for `level`.

    It can when it is much smaller because the parents absorbed edges, as on a mesh,
    and not merely because a dense graph ran out of pairs of nodes.
    """
    limits = parameters.SUBSTITUTE_LEVEL
    max_size = int(level.coarsening_sizes.sum()) // (limits.size_divisor * k)
    coarser = level.contract(*level.choose_parents(max_size, rng, True), True)
    is_substitute = (
        coarser.pass_cost < limits.cost_ratio * level.pass_cost
        and coarser.graph.degree.sum() < limits.weight_ratio * level.graph.degree.sum()
        and coarser.graph.n > limits.nodes_per_cluster * k
    )
    return coarser, bool(is_substitute)
