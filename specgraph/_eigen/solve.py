"""Find the null vectors exactly, and the other pairs by LAPACK or by iteration."""

from functools import partial

import numpy as np

from specgraph._eigen import filtering
from specgraph._eigen.accuracy import CLUSTERING_ACCURACY, Accuracy
from specgraph._eigen.contraction import solve_by_contraction
from specgraph._eigen.dense import (
    EIGH_RESOLUTION,
    select_leading_vectors,
    solve_dense,
    solve_graded,
)
from specgraph._eigen.iterative import choose_block_width, solve_iteratively
from specgraph._eigen.light_nodes import correct_light_nodes
from specgraph._eigen.limits import is_dense_problem
from specgraph._eigen.lobpcg import refine_small_pairs
from specgraph._eigen.pencil import DENSE_NODES, Pencil
from specgraph._eigen.products import draw_random_block
from specgraph._runtime import run_interruptibly
from specgraph._types import Floats
from specgraph.errors import NotConverged

# Jacobi's method takes up to a minute on this many nodes.
_MAX_GRADED_NODES = 2000


def find_smallest_eigenpairs(
    pencil: Pencil, k: int, accuracy: Accuracy, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the `k` smallest eigenvalues, repeats included, and their vectors."""
    pencil.deflated = null_vectors = pencil.compute_null_vectors(k)
    count = k - null_vectors.shape[1]
    if not count:
        return np.zeros(k), null_vectors
    values, vectors = _find_nonzero_pairs(pencil, count, accuracy, rng)
    order = np.argsort(values, kind="stable")
    values, vectors = np.maximum(values[order], 0), vectors.take(order, axis=1)
    if not pencil.constraint:
        tolerance = min(accuracy.residuals, accuracy.values**0.5)
        correct_light_nodes(pencil, values, vectors, tolerance)
    return (
        np.r_[np.zeros(k - count), values],
        np.hstack([null_vectors, vectors], dtype=vectors.dtype),
    )


def approximate_embedding(
    pencil: Pencil, k: int, products: int, rng: np.random.Generator
) -> Floats:
    """Return the best `k` vectors after at most `products` products. Never raises."""
    pencil.deflated = np.full((pencil.n, 1), pencil.mass.sum() ** -0.5)
    if pencil.n <= DENSE_NODES or pencil.dimension <= 2 * k + 32:
        vectors = select_leading_vectors(pencil, *solve_dense(pencil), k - 1)
    else:
        block = draw_random_block(pencil.mass, choose_block_width(k - 1, 8), rng)
        tolerances = partial(CLUSTERING_ACCURACY.compute_tolerances, pencil, k - 1)
        ritz, _ = filtering.iterate(pencil, block, tolerances, products, persist=True)
        vectors = ritz.vectors
    return np.hstack([pencil.deflated, vectors[:, : k - 1]], dtype=np.float32)


def _is_dense(pencil: Pencil, count: int) -> bool:
    null_count = 0 if pencil.deflated is None else pencil.deflated.shape[1]
    return is_dense_problem(pencil.n, pencil.dimension - null_count, count)


def _find_nonzero_pairs(
    pencil: Pencil, count: int, accuracy: Accuracy, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Solve for `count` pairs, then again for those below the solver's resolution."""
    if _is_dense(pencil, count):
        values, vectors, resolution = run_interruptibly(
            partial(_solve_and_refine_dense, pencil, count)
        )
    else:
        values, vectors = solve_iteratively(pencil, count, accuracy, rng)
        resolution = pencil.resolution
    unresolved_count = int(np.count_nonzero(values < resolution))
    # k-means needs only the span, which is correct once the last pair is resolved.
    is_span_enough = accuracy is CLUSTERING_ACCURACY and unresolved_count < count
    if not unresolved_count or is_span_enough or pencil.constraint:
        return values, vectors
    if resolution > pencil.resolution and not _is_dense(pencil, unresolved_count):
        pairs = _find_nonzero_pairs(pencil, unresolved_count, accuracy, rng)
    else:
        pairs = _find_unresolved_pairs(
            pencil, unresolved_count, 2 * resolution, accuracy, rng
        )
    values[:unresolved_count], vectors[:, :unresolved_count] = pairs
    return values, vectors


def _solve_and_refine_dense(pencil: Pencil, count: int) -> tuple[Floats, Floats, float]:
    """Return `count` pairs, and the value below which they lack relative accuracy."""
    values, vectors = solve_dense(pencil)
    small_count = int(np.count_nonzero(values < EIGH_RESOLUTION * pencil.upper_bound))
    resolution = 0.0
    if small_count and not pencil.constraint:
        if pencil.n <= DENSE_NODES:
            values, vectors = solve_graded(pencil)
        else:
            # LAPACK's error in the span is a few rounding errors over the gap.
            gap = min(values[small_count] / pencil.upper_bound, 1)
            resolution = 10 * pencil.resolution / gap
            values[:small_count], vectors[:, :small_count] = refine_small_pairs(
                pencil, np.ascontiguousarray(vectors[:, :small_count])
            )
    leading = select_leading_vectors(pencil, values, vectors, count)
    return values[:count], leading, resolution


def _find_unresolved_pairs(
    pencil: Pencil,
    count: int,
    upper_bound: float,
    accuracy: Accuracy,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Return the first `count` nonzero pairs, which are below `upper_bound`."""

    def solve_contracted(contracted: Pencil) -> tuple[Floats, Floats]:
        # Rescale, so that the squares of the residuals do not underflow.
        unit = max(contracted.upper_bound, 1e-300)
        scaled = Pencil(contracted.adjacency / unit, contracted.mass)
        scaled.deflated = scaled.compute_null_vectors(scaled.n)
        values, vectors = _find_nonzero_pairs(scaled, count, accuracy, rng)
        return values * unit, vectors

    if pairs := solve_by_contraction(pencil, count, upper_bound, solve_contracted):
        return pairs
    if pencil.n > _MAX_GRADED_NODES and not _is_dense(pencil, count):
        raise NotConverged(
            f"{count} eigenvalues are below {upper_bound / pencil.upper_bound:.0e} of "
            f"the largest, and contracting the heavy edges leaves {pencil.n:,} nodes, "
            f"past the limit of {_MAX_GRADED_NODES:,}. Narrow the range of the weights."
        )
    values, vectors = run_interruptibly(partial(solve_graded, pencil))
    return values[:count], vectors[:, :count]
