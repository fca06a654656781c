"""Lay out small components of one size, with all pairs and no compilation."""

import numpy as np
from scipy.sparse import csgraph

from specgraph._arrays.traversal import get_entry_rows
from specgraph._types import Csr, Floats
from specgraph.drawing._force import model

# Stress dominates in graphs of a few nodes, which draws them as textbooks do. Its
# weight is the square of this number over the node count, and at least the minimum.
_STRESS_SCALE = 160
_MIN_STRESS_WEIGHT = 4
# Small graphs are solved from several initial layouts, within this many pairs in all.
_MAX_RESTARTS = 12
_RESTART_PAIRS = 15_000
_EPOCH_RANGE = (16, 100)
_PAIR_UPDATES = 50_000_000
# The distance that the last pass puts between any two points.
_MIN_DISTANCE = 0.7
_SEPARATION_ROUNDS = 30


def solve_dense(
    adjacency: Csr, size: int, total_pairs: int, rng: np.random.Generator
) -> Floats:
    """Return the component × node × 2 points of a block-diagonal `adjacency`.

    `total_pairs` counts the pairs in all calls for one graph, which share one budget.
    """
    weights, distances = _build_blocks(adjacency, size)
    component_count = len(weights)
    edge_length = model.scale_distances(distances)
    degrees = weights.sum(axis=2, keepdims=True)
    affinities = model.compute_affinities(weights, degrees, degrees.mT)
    restart_count = int(np.clip(_RESTART_PAIRS // total_pairs, 1, _MAX_RESTARTS))
    shape = (restart_count, component_count, size, 2)
    points = rng.standard_normal(shape, np.float32) * distances.mean()
    points[0] = model.project_distances(distances, rng)

    epoch_count = int(np.clip(_PAIR_UPDATES // total_pairs, *_EPOCH_RANGE))
    stress_weight = max((_STRESS_SCALE / size) ** 2, _MIN_STRESS_WEIGHT)
    is_pair = 1 - np.eye(size, dtype=np.float32)
    velocities = np.zeros_like(points)
    for epoch in model.schedule_epochs(
        epoch_count, distances, edge_length, stress_weight
    ):
        squares = _compute_squared_distances(points)
        kernel, repulsion = model.compute_repulsion(squares, epoch)
        repulsion *= size / kernel.sum(axis=(2, 3), keepdims=True)
        attraction = affinities * model.compute_attraction(squares, epoch)
        stiffness, stress = model.compute_stress(squares, distances, epoch)
        stiffness = stiffness + attraction + model.REPULSION_STIFFNESS * repulsion
        steps = epoch.step / np.vecdot(stiffness, is_pair)[..., None]
        velocities *= epoch.momentum
        velocities += steps * _sum_forces(repulsion + stress - attraction, points)
        points += velocities

    errors = np.sqrt(_compute_squared_distances(points)) / (distances + 1e-9) - 1
    best = (errors**2).sum(axis=(2, 3)).argmin(axis=0)
    return _separate_points(points[best, np.arange(component_count)], epoch_count)


def _build_blocks(adjacency: Csr, size: int) -> tuple[Floats, Floats]:
    """Return the weights and the shortest-path lengths within each diagonal block."""
    weights, distances = np.zeros((2, adjacency.shape[0], size), np.float32)
    entries = get_entry_rows(adjacency.indptr), adjacency.indices % size
    weights[entries] = adjacency.data
    lengths = adjacency.astype(np.float64)
    lengths.data[:] = model.compute_lengths(adjacency.data)
    for node in range(size):  # One search serves this node of every block.
        sources = np.arange(node, len(weights), size)
        distances[:, node] = csgraph.dijkstra(lengths, indices=sources, min_only=True)
    return weights.reshape(-1, size, size), distances.reshape(-1, size, size)


def _compute_squared_distances(points: Floats) -> Floats:
    x, y = np.ascontiguousarray(np.moveaxis(points, -1, 0))
    squares: Floats = (x[..., None] - x[..., None, :]) ** 2
    squares += (y[..., None] - y[..., None, :]) ** 2
    return squares


def _sum_forces(coefficients: Floats, points: Floats) -> Floats:
    """Return, for each point, the sum of its offsets from the others, weighted."""
    forces: Floats = coefficients.sum(axis=-1)[..., None] * points
    return forces - coefficients @ points


def _separate_points(points: Floats, epoch_count: int) -> Floats:
    """Push apart the points that are closer than `_MIN_DISTANCE`."""
    diagonal = _MIN_DISTANCE * np.eye(points.shape[1], dtype=np.float32)
    for _ in range(min(_SEPARATION_ROUNDS, epoch_count)):
        gaps = np.sqrt(_compute_squared_distances(points)) + diagonal + 1e-4
        if gaps.min() > 0.95 * _MIN_DISTANCE:
            break
        points += _sum_forces(np.maximum(_MIN_DISTANCE / gaps - 1, 0) / 2, points)
    return points
