"""Subspace iteration with Chebyshev filters, for graphs that mix quickly.

A whole block is iterated, so every copy of a repeated eigenvalue is found. Its guard
columns mark where the part of the spectrum to be damped begins.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg

from specgraph._eigen.orthonormalization import compute_orthonormalizer
from specgraph._eigen.pencil import Pencil
from specgraph._eigen.products import (
    allocate_block,
    compute_residuals,
    sum_row_chunks,
    transform_block,
)
from specgraph._types import Floats

_MAX_DEGREE = 80


class RitzPairs(NamedTuple):
    """Approximate eigenpairs in increasing order, with the norms of their residuals."""

    values: Floats
    vectors: Floats
    residuals: Floats


def iterate(
    pencil: Pencil,
    initial_block: Floats,
    compute_tolerances: Callable[[Floats], Floats],
    max_products: int,
    *,
    persist: bool = False,
) -> tuple[RitzPairs, bool]:
    """Improve `initial_block`, and return whether it converged.

    `compute_tolerances` maps all Ritz values to the residual tolerances of the required
    pairs. Without `persist`, stop as soon as the rate is too low for `max_products`.
    """
    upper_bound = pencil.upper_bound
    # Rounding errors along the smallest eigenvectors must not dominate the block.
    max_growth = math.log(1e4 if initial_block.dtype == np.float32 else 1e6)
    # Two blocks are reused, since page faults cost as much as a product.
    block, workspace = (
        allocate_block(initial_block.shape, initial_block.dtype) for _ in range(2)
    )
    block[:] = initial_block
    pencil.constrain_and_deflate(block)
    ritz = _apply_rayleigh_ritz(pencil, block, workspace)
    product_count = 0
    for _ in range(max_products):
        tolerances = compute_tolerances(ritz.values)
        values = ritz.values[: len(tolerances)]
        excess = ritz.residuals[: len(values)] / np.maximum(tolerances, 1e-300)
        if product_count and excess.max() <= 1:
            return ritz, True
        # The degree increases slowly, since early Ritz values are inaccurate.
        degree = min(max(8, product_count), _MAX_DEGREE)
        # If the last required value is repeated to the block's end, cut off above it.
        margin = (upper_bound - values[-1]) / (2 * degree) ** 2
        cutoff = min(max(ritz.values[-1], values[-1] + margin), 0.95 * upper_bound)
        rates = _compute_growth_rates(values, cutoff, upper_bound)
        remaining = float((np.log(np.maximum(2 * excess, 1)) / rates).max())
        is_too_slow = product_count > 16 and remaining > 2 * max_products
        if product_count >= max_products or (is_too_slow and not persist):
            break
        max_rate = _compute_growth_rates(np.zeros(1), cutoff, upper_bound)[0]
        degree = int(max(2, min(degree, max_growth / max_rate, max(remaining + 1, 4))))
        block, workspace = _apply_filter(pencil, block, workspace, degree, cutoff)
        pencil.constrain_and_deflate(block)
        ritz = _apply_rayleigh_ritz(pencil, block, workspace)
        product_count += degree + 1
    return ritz, False


def _compute_growth_rates(values: Floats, cutoff: float, upper_bound: float) -> Floats:
    """Return the logarithm of each eigenvector's amplification per degree."""
    rates: Floats = np.arccosh(
        1 + np.maximum(2 * (cutoff - values) / (upper_bound - cutoff), 1e-9)
    )
    return rates


def _apply_filter(
    pencil: Pencil, block: Floats, previous: Floats, degree: int, cutoff: float
) -> tuple[Floats, Floats]:
    """Apply the Chebyshev polynomial that is within ±1 above `cutoff` to `block`.

    Both blocks are overwritten and returned, the result first.
    """
    center = (pencil.upper_bound + cutoff) / 2
    radius = (pencil.upper_bound - cutoff) / 2
    for step in range(degree):
        scale = (2 if step else 1) / radius
        pencil.apply_recurrence(
            block, previous, -scale, scale * center, -1 if step else 0
        )
        pencil.constrain(previous)
        block, previous = previous, block
    return block, previous


def _apply_rayleigh_ritz(pencil: Pencil, block: Floats, product: Floats) -> RitzPairs:
    """Replace `block` by the Ritz vectors of its span. `product` is overwritten."""

    def compute_chunk_gram(rows: slice) -> Floats:
        # Nearly parallel columns need float64 here, but not after orthonormalization.
        chunk = block[rows] * np.sqrt(pencil.mass[rows, None])
        return chunk.T @ chunk

    gram = sum_row_chunks(compute_chunk_gram, pencil.n)
    # The shift keeps dependent columns, so that the width stays constant.
    gram[np.diag_indices_from(gram)] *= 1 + 1e-13
    transform_block(block, compute_orthonormalizer(gram, 0))
    pencil.apply_recurrence(block, product, 1, 0, 0)
    pencil.constrain(product)
    values, rotation = linalg.eigh(
        pencil.compute_gram(block, product), pencil.compute_gram(block, block)
    )
    transform_block(block, rotation)
    transform_block(product, rotation)
    residuals = compute_residuals(product, block, values, product)
    return RitzPairs(values, block, np.sqrt(pencil.vecdot(residuals, residuals)))
