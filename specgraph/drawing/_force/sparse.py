"""Lay out one large component, with sampled pivots and Barnes-Hut repulsion."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from specgraph._arrays.traversal import get_entry_rows
from specgraph._runtime import (
    Kernel,
    checkpoint,
    jit_inline,
    parallel_map,
    prefetch,
    split_rows,
)
from specgraph._types import Csr, Floats, Ints
from specgraph.drawing._force import model
from specgraph.drawing._force.model import (
    REPULSION_STIFFNESS,
    Epoch,
    compute_attraction,
    compute_repulsion,
    compute_stress,
)
from specgraph.drawing._force.quadtree import (
    LEAF_SIZE,
    Sources,
    Tree,
    collect_sources,
    refit_tree,
    sort_along_curve,
)

# Higher values lower the stress and blur the communities.
_STRESS_WEIGHT = 4
# More pivots straighten a mesh's outline. The kernel's loop takes 16 at a time.
_PIVOT_COUNT = 64
# Huge graphs get fewer pivots and epochs, since their detail is below a pixel.
_MIN_PIVOT_COUNT = 32
_MAX_FULL_WORK = 100_000
_EPOCH_RANGE = (24, 64)
_TOTAL_WORK = 8_000_000
# Points beyond this multiple of this quantile of the radii go into a rim of this
# relative width. The margin spares the corners of a lattice.
_BULK_MARGIN, _BULK_QUANTILE, _RIM_WIDTH = 1.1, 0.99, 0.12
# Points move so little in this many epochs that the tree's leaves stay compact.
_SORT_INTERVAL = 4
# Cells narrower than this fraction of the kernel's width act as one point.
_RESOLUTION = 0.3
# The nanoseconds that one node's update takes, and the entries that take as long.
_NODE_COST = 200
_ENTRIES_PER_UPDATE = 25


class _State(NamedTuple):
    """The solver's arrays.

    Threads write only the last two, which are in the tree's order and not by node, so
    that no two threads share a cache line.
    """

    indptr: Ints
    indices: Ints
    affinities: Floats
    distances: Floats
    pivot_x: Floats
    pivot_y: Floats
    points: Floats
    velocities: Floats
    kernel_sums: Floats


def estimate_work(adjacency: Csr) -> int:
    """Return the cost of one epoch, in updates of a node without edges."""
    return adjacency.shape[0] + adjacency.nnz // _ENTRIES_PER_UPDATE


def solve_sparse(adjacency: Csr, work: int, rng: np.random.Generator) -> Floats:
    """Return the points of one component. `work` is the whole graph's, per epoch."""
    n, (indptr, indices) = adjacency.shape[0], (adjacency.indptr, adjacency.indices)
    pivot_count = _PIVOT_COUNT if work <= _MAX_FULL_WORK else _MIN_PIVOT_COUNT
    # The nodes are in breadth-first order, so even strides spread the pivots out.
    offsets = np.arange(pivot_count) + rng.random(pivot_count)
    pivots = (offsets * (n / pivot_count)).astype(np.intp)
    distances = _compute_pivot_distances(adjacency, pivots)
    edge_length = model.scale_distances(distances[None])
    points = _confine_outliers(model.project_distances(distances[None], rng)[0])
    degrees = adjacency.sum(axis=1)
    affinities = model.compute_affinities(
        adjacency.data, degrees[get_entry_rows(indptr)], degrees[indices]
    )
    state = _State(
        indptr,
        indices,
        affinities,
        distances.ravel(),
        pivot_x=np.empty(pivot_count, np.float32),
        pivot_y=np.empty(pivot_count, np.float32),
        points=points,
        velocities=np.zeros_like(points),
        kernel_sums=np.full(n, n / 2, np.float32),
    )
    tree = Tree.allocate(n)
    spans = split_rows(np.arange(0, n + LEAF_SIZE, LEAF_SIZE), _NODE_COST)
    jobs = [(Sources.allocate(), *span) for span in spans]
    epoch_count = int(np.clip(_TOTAL_WORK // work, *_EPOCH_RANGE))
    epochs = model.schedule_epochs(epoch_count, distances, edge_length, _STRESS_WEIGHT)
    for index, epoch in enumerate(epochs):
        if index % _SORT_INTERVAL == 0:
            _sort_tree(tree, state)
        _run_epoch(state, tree, pivots, epoch, jobs)
    return _confine_outliers(state.points)


def _confine_outliers(points: Floats) -> Floats:
    """Compress the few points far outside the bulk, which would shrink the figure."""
    planar = points.view(np.complex64)[:, 0]
    planar -= planar.mean()
    radii = np.abs(planar)
    limit = _BULK_MARGIN * np.quantile(radii, _BULK_QUANTILE)
    is_outside = radii > limit
    ratios = radii[is_outside] / limit
    planar[is_outside] *= (
        1 + _RIM_WIDTH * np.tanh((ratios - 1) / _RIM_WIDTH / 3)
    ) / ratios
    return points


def _sort_tree(tree: Tree, state: _State) -> None:
    # As complex numbers, pairs are indexed several times faster.
    velocities = state.velocities.view(np.complex64)[:, 0]
    by_node = np.empty_like(velocities)
    by_node[tree.order] = velocities
    tree.order[:] = sort_along_curve(state.points)
    velocities[:] = by_node[tree.order]


def _run_epoch(
    state: _State,
    tree: Tree,
    pivots: Ints,
    epoch: Epoch,
    jobs: list[tuple[Sources, int, int]],
) -> None:
    refit_tree(True)(tree, state.points)
    state.pivot_x[:], state.pivot_y[:] = state.points[pivots].T
    # The previous epoch's normalizer is close enough, and spares a second pass.
    update = partial(
        _update_velocities(True), state, tree, epoch, 1 / state.kernel_sums.mean()
    )
    parallel_map(lambda job: update(*job), jobs)
    _move_points(True)(tree, state.velocities, state.points)


@Kernel
def _move_points(tree: Tree, velocities: Floats, points: Floats) -> None:
    for index in range(len(points)):
        points[tree.order[index], 0] = tree.x[index] + velocities[index, 0]
        points[tree.order[index], 1] = tree.y[index] + velocities[index, 1]


@jit_inline
def _prefetch_nodes(state: _State, order: Ints, index: int) -> None:
    """Start loading the rows of the nodes that follow ``order[index]``."""
    last, pivot_count = len(order) - 1, len(state.pivot_x)
    prefetch(state.indptr, order[min(index + 4, last)])
    node = order[min(index + 2, last)]
    for offset in range(0, pivot_count + 1, 16):  # A cache line holds 16 entries.
        prefetch(state.distances, node * pivot_count + offset)
    for offset in range(0, 32, 16):
        prefetch(state.indices, state.indptr[node] + offset)
        prefetch(state.affinities, state.indptr[node] + offset)


@partial(Kernel, fastmath={"contract", "nsz", "reassoc"})
def _update_velocities(
    state: _State,
    tree: Tree,
    epoch: Epoch,
    repulsion_weight: np.floating[Any],
    sources: Sources,
    first_leaf: int,
    last_leaf: int,
) -> None:
    """Write the velocities of these leaves. No result depends on another leaf's."""
    points, velocities = state.points, state.velocities
    for leaf in range(first_leaf, last_leaf):
        source_count = collect_sources(tree, leaf, _RESOLUTION * epoch.width, sources)
        for index in range(leaf * LEAF_SIZE, min((leaf + 1) * LEAF_SIZE, len(points))):
            node, x, y = tree.order[index], tree.x[index], tree.y[index]
            _prefetch_nodes(state, tree.order, index)
            force_x = force_y = stiffness = kernel_sum = np.float32(0)
            for source in range(source_count):
                dx, dy = x - sources.x[source], y - sources.y[source]
                kernel, coefficient = compute_repulsion(dx * dx + dy * dy, epoch)
                kernel_sum += kernel * sources.counts[source]
                coefficient *= sources.counts[source]
                force_x += coefficient * dx
                force_y += coefficient * dy
                stiffness += coefficient
            force_x *= repulsion_weight
            force_y *= repulsion_weight
            stiffness *= repulsion_weight * REPULSION_STIFFNESS
            row = node * len(state.pivot_x)
            for pivot in range(len(state.pivot_x)):
                dx, dy = x - state.pivot_x[pivot], y - state.pivot_y[pivot]
                weight, coefficient = compute_stress(
                    dx * dx + dy * dy, state.distances[row + pivot], epoch
                )
                force_x += coefficient * dx
                force_y += coefficient * dy
                stiffness += weight
            for entry in range(state.indptr[node], state.indptr[node + 1]):
                neighbor = state.indices[entry]
                dx, dy = x - points[neighbor, 0], y - points[neighbor, 1]
                coefficient = compute_attraction(dx * dx + dy * dy, epoch)
                coefficient *= state.affinities[entry]
                force_x -= coefficient * dx
                force_y -= coefficient * dy
                stiffness += coefficient
            step = epoch.step / stiffness
            velocities[index, 0] = (
                epoch.momentum * velocities[index, 0] + step * force_x
            )
            velocities[index, 1] = (
                epoch.momentum * velocities[index, 1] + step * force_y
            )
            state.kernel_sums[index] = kernel_sum


def _compute_pivot_distances(adjacency: Csr, pivots: Ints) -> Floats:
    """Return the node × pivot array of approximate shortest-path lengths."""
    n, lengths = adjacency.shape[0], model.compute_lengths(adjacency.data)
    distances = np.full((len(pivots), n), np.inf, np.float32)

    def search(index: int) -> None:
        checkpoint()
        queue = np.full(n + 1, pivots[index], np.int32)
        _relax_breadth_first(True)(
            adjacency.indptr, adjacency.indices, lengths, queue, distances[index]
        )

    parallel_map(search, range(len(pivots)))
    return np.ascontiguousarray(distances.T)


@Kernel
def _relax_breadth_first(
    indptr: Ints, indices: Ints, lengths: Floats, queue: Ints, distances: Floats
) -> None:
    """Relax the edges in breadth-first order from ``queue[0]``, until all are reached.

    This is exact for equal lengths. Otherwise it finds short paths among those with few
    edges, which a layout cannot tell from Dijkstra's, at a tenth of the cost.
    """
    distances[queue[0]], reached_count = 0, 1
    for index in range(len(distances)):
        if reached_count == len(distances):
            break
        node = queue[index]
        distance = distances[node]
        for entry in range(indptr[node], indptr[node + 1]):
            neighbor = queue[reached_count] = indices[entry]
            reached_count += distances[neighbor] == np.inf
            distances[neighbor] = min(distances[neighbor], distance + lengths[entry])
