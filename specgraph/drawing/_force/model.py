"""The layout's forces, for both the dense solver and the compiled one.

Three forces act, in units in which adjacent points are about 1 apart:

- Edges attract through a heavy-tailed kernel, as in t-SNE, so a node stays with its
  community rather than midway between distant neighbours.
- All pairs repel through the same kernel, and more strongly when they nearly overlap.
- Stress pulls the distance to each pivot towards the graph distance, which unfolds
  meshes and keeps the global shape.

The kernel narrows over the epochs, so coarse structure settles before fine structure.
A force is a coefficient times the offset between two points. Each epoch moves every
node by its force over its stiffness, which is the sum of those coefficients.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from specgraph._runtime import checkpoint, jit_inline
from specgraph._types import Floats

# Single precision doubles the width of the vectorized loops.
_ONE = np.float32(1)
# The fraction of the attraction that does not decay with length. Meshes tear at 0,
# and communities collapse to points at 1.
_CONSTANT_ATTRACTION = np.float32(0.15)
# The strength of the repulsion between points that nearly overlap.
_CORE_REPULSION = np.float32(1.5)
# Added to squared distances, so that coincident points exert finite forces.
_SOFTENING = np.float32(0.05)
# Repulsion is stiff along the offset only, and so counts half.
REPULSION_STIFFNESS = np.float32(0.5)

# The mean graph distance over the square root of the node count, as in a filled disc.
_DISC_DISTANCE = 0.6
# The length of an edge in a long chain, which buckles if stress asks for less.
_CHAIN_LENGTH = 3.2
# The kernel's initial width and a pivot's radius, as fractions of the mean distance.
_INITIAL_WIDTH = 0.2
_PIVOT_RADIUS = 0.1
_FINAL_WIDTH = 1.5
# In edge lengths. Edges cannot resist a wider kernel's repulsion, and chains buckle.
_MAX_RELATIVE_WIDTH = 2
# The fraction of the epochs over which the kernel narrows.
_NARROWING_FRACTION = 0.8
# Higher momentum oscillates on dense graphs.
_MOMENTUM = 0.8
# The last epochs take shorter steps, which damps what oscillation remains.
_DAMPED_EPOCHS = 7
# Separates nodes that have the same distances to all pivots.
_JITTER = 0.3
# An edge is at most this many times longer or shorter than one of mean weight.
_LENGTH_RANGE = 3


class Epoch(NamedTuple):
    """The parameters of one epoch, all float32."""

    width: Any
    inverse_squared_width: Any
    stress_weight: Any
    squared_pivot_radius: Any
    momentum: Any
    step: Any


def schedule_epochs(
    epoch_count: int, distances: Floats, edge_length: float, stress_weight: float
) -> Iterator[Epoch]:
    """Yield the epochs for `distances`, whose last axis runs over the pivots."""
    mean_distance, pivot_count = float(distances.mean()), distances.shape[-1]
    ratio = max(_INITIAL_WIDTH * mean_distance / _FINAL_WIDTH, 1)
    for index in range(epoch_count):
        checkpoint()
        exponent = max(1 - index / (_NARROWING_FRACTION * epoch_count), 0)
        scale = _FINAL_WIDTH * ratio**exponent
        width = min(scale, _MAX_RELATIVE_WIDTH * edge_length)
        step = min((epoch_count - index) / _DAMPED_EPOCHS, 1)
        values = (
            width,
            width**-2,
            stress_weight * scale**2 / pivot_count,
            (_PIVOT_RADIUS * mean_distance) ** 2,
            _MOMENTUM * step,
            step,
        )
        yield Epoch(*map(np.float32, values))


@jit_inline
def compute_attraction(square: Any, epoch: Epoch) -> Any:
    """Return an edge's coefficient per unit of affinity, at a squared distance."""
    root = np.sqrt(_ONE / (_ONE + square * epoch.inverse_squared_width))
    return root * (root + _CONSTANT_ATTRACTION * (_ONE - root))


@jit_inline
def compute_repulsion(square: Any, epoch: Epoch) -> tuple[Any, Any]:
    """Return a pair's kernel value, and its coefficient before normalization.

    The normalizer is the mean over the nodes of their sums of kernel values.
    """
    softened = square + _SOFTENING
    inverse = _ONE / ((_ONE + square * epoch.inverse_squared_width) * softened)
    kernel = inverse * softened
    return kernel, kernel * (kernel + _CORE_REPULSION * inverse)


@jit_inline
def compute_stress(square: Any, distance: Any, epoch: Epoch) -> tuple[Any, Any]:
    """Return a pivot's stiffness and its repelling coefficient."""
    stiffness = epoch.stress_weight / (distance * distance + epoch.squared_pivot_radius)
    return stiffness, stiffness * (distance / np.sqrt(square + _SOFTENING) - _ONE)


def compute_affinities(weights: Floats, tail_degrees: Any, head_degrees: Any) -> Floats:
    """Return the mean of each edge's shares of the degrees of its two ends."""
    affinities: Floats = (weights / tail_degrees + weights / head_degrees) / 2
    return affinities


def compute_lengths(weights: Floats) -> Floats:
    """Return edge lengths that fall with the weights. Equal weights give 1."""
    if weights.min() == weights.max():
        return np.ones_like(weights)
    # A few huge weights must not make all the others look alike.
    typical = np.minimum(weights, np.quantile(weights, 0.95)).mean()
    return np.clip(np.sqrt(typical / weights), 1 / _LENGTH_RANGE, _LENGTH_RANGE)


def scale_distances(distances: Floats) -> float:
    """Convert a stack of node × pivot distances to layout units, in place.

    Return the length of an edge. Outliers are clipped, since a few long pendant paths
    would shrink the rest of the figure.
    """
    n = distances.shape[-2]
    sample = distances[:, :: 1 + n // 10_000]
    means = sample.mean(axis=(1, 2), keepdims=True)
    np.minimum(distances, means + 3 * sample.std((1, 2), keepdims=True), out=distances)
    scales = _DISC_DISTANCE * n**0.5 / means
    scales = np.maximum(scales, _CHAIN_LENGTH - (_CHAIN_LENGTH - 1) * scales)
    distances *= scales
    return float(scales.mean())


def project_distances(distances: Floats, rng: np.random.Generator) -> Floats:
    """Return initial points for a stack of node × pivot distances, by pivot MDS."""
    centered = distances**2
    centered -= centered.mean(axis=1, keepdims=True)
    centered -= centered.mean(axis=2, keepdims=True)
    centered /= np.maximum(centered.max(axis=(1, 2), keepdims=True), 1e-9)
    points = centered @ np.linalg.eigh(centered.mT @ centered)[1][..., -2:]
    # Classical scaling weighs each axis by the square root of its singular value.
    points /= np.linalg.norm(points, axis=1, keepdims=True) ** 0.5 + 1e-9
    # In a disc, two points are on average 1.3 root-mean-square radii apart.
    radii = np.sqrt(2 * (points**2).mean(axis=(1, 2), keepdims=True))
    points *= distances.mean(axis=(1, 2), keepdims=True) / (1.3 * radii + 1e-9)
    jitter = rng.standard_normal(points.shape, np.float32)
    initial_points: Floats = points + _JITTER * jitter
    return initial_points
