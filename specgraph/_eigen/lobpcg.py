"""Preconditioned block iteration (LOBPCG), for graphs that mix slowly.

SciPy's ``lobpcg`` tests convergence and solves its projected problems to absolute
accuracy, which leaves no correct digit in an eigenvalue of 1e-20.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from specgraph._eigen.dense import EIGH_RESOLUTION
from specgraph._eigen.filtering import RitzPairs
from specgraph._eigen.orthonormalization import compute_orthonormalizer
from specgraph._eigen.pencil import Pencil
from specgraph._eigen.products import (
    combine_blocks,
    compute_residuals,
    subtract_combination,
    sum_row_chunks,
)
from specgraph._types import Floats

# Maps residuals ``M⁻¹ L x - λ x`` to corrections, approximately by ``L⁻¹ M``.
type Preconditioner = Callable[[Floats], Floats]
# Returns whether to stop, given also each residual's product with its correction.
type StoppingCriterion = Callable[[RitzPairs, Floats], bool]


def iterate(
    pencil: Pencil,
    initial_block: Floats,
    precondition: Preconditioner,
    should_stop: StoppingCriterion,
    max_iterations: int,
) -> tuple[RitzPairs, bool]:
    """Improve `initial_block`, and return whether `should_stop` ended the iteration."""
    width = initial_block.shape[1]
    pencil.constrain_and_deflate(initial_block)
    blocks = [initial_block]
    products = [pencil.matmat(initial_block)]
    for remaining_count in reversed(range(max_iterations)):
        rotation = _compute_ritz_rotation(pencil, blocks, products)[:, :width]
        # The latest update is the third block of the next search space.
        retained, update = np.split(rotation, [blocks[0].shape[1]])
        products.clear()  # Freed early, since the blocks determine the peak memory.
        momentum = [combine_blocks(blocks[1:], update)] if update.size else []
        blocks = [combine_blocks(blocks[:1], retained, *momentum), *momentum]
        # Near convergence, rounding errors along the null vectors would dominate.
        for block in blocks:
            pencil.constrain_and_deflate(block)
        products.append(pencil.matmat(blocks[0]))
        ritz, corrections, energies = _compute_corrections(
            pencil, blocks[0], products[0], precondition
        )
        if (has_stopped := should_stop(ritz, energies)) or not remaining_count:
            return ritz, has_stopped
        blocks.insert(1, corrections)
        del ritz, corrections, momentum, block
        products += map(pencil.matmat, blocks[1:])
    raise ValueError(f"max_iterations must be positive, not {max_iterations}.")


def _compute_corrections(
    pencil: Pencil, vectors: Floats, product: Floats, precondition: Preconditioner
) -> tuple[RitzPairs, Floats, Floats]:
    """Return the Ritz pairs, their preconditioned residuals, and those energies."""
    values = pencil.vecdot(vectors, product)
    residuals = compute_residuals(product, vectors, values, np.empty_like(product))
    if pencil.has_graded_weights:
        # The shifted factor would amplify rounding errors along the null vectors.
        pencil.constrain_and_deflate(residuals)
    else:
        pencil.constrain(residuals)
    ritz = RitzPairs(values, vectors, np.sqrt(pencil.vecdot(residuals, residuals)))
    corrections = precondition(residuals)
    # The vector of a tiny eigenvalue dominates every correction.
    for _ in range(1 if values[0] > EIGH_RESOLUTION * values[-1] else 3):
        pencil.constrain_and_deflate(corrections)
        overlaps = pencil.compute_gram(vectors, corrections)
        subtract_combination(corrections, vectors, overlaps)
    return ritz, corrections, np.abs(pencil.vecdot(residuals, corrections))


def _compute_ritz_rotation(
    pencil: Pencil, blocks: list[Floats], products: list[Floats]
) -> Floats:
    """Return the combinations of the blocks' columns that are Ritz vectors."""
    offsets = np.cumsum([0] + [block.shape[1] for block in blocks])

    def compute_lower_triangles(rows: slice) -> Floats:
        matrices = np.zeros((2, offsets[-1], offsets[-1]))
        for i, block in enumerate(blocks):
            weighted = pencil.multiply_by_mass(block[rows], rows).T
            for j in range(i + 1):
                tile = matrices[
                    :, offsets[i] : offsets[i + 1], offsets[j] : offsets[j + 1]
                ]
                tile[0] = weighted @ blocks[j][rows]
                tile[1] = weighted @ products[j][rows]
        return matrices

    lower = np.tril(sum_row_chunks(compute_lower_triangles, pencil.n))
    gram, energy = lower + np.tril(lower, -1).mT
    basis = compute_orthonormalizer(gram, 1e-10 if blocks[0].itemsize == 8 else 1e-4)
    values, vectors = np.linalg.eigh(basis.T @ energy @ basis)
    rotation: Floats = basis @ vectors
    _separate_small_values(pencil, blocks, values, rotation)
    return rotation


def refine_small_pairs(pencil: Pencil, vectors: Floats) -> tuple[Floats, Floats]:
    """Return the Ritz pairs in the span of `vectors`, each accurate at its scale."""
    values, rotation = _solve_projected(pencil, vectors)
    _separate_small_values(pencil, [vectors], values, rotation)
    return values, combine_blocks([vectors], rotation)


def _separate_small_values(
    pencil: Pencil, blocks: list[Floats], values: Floats, rotation: Floats
) -> None:
    """Solve again, in place, for the Ritz pairs below the resolution of ``eigh``."""
    count = len(values)
    while values[count - 1] > EIGH_RESOLUTION * pencil.resolution:  # count decreases.
        # Each excluded value leaves an error of about 1e-32 × largest² / its own size.
        largest = values[count - 1]
        threshold = (1e-2 if values[0] < 1e-14 * largest else EIGH_RESOLUTION) * largest
        count = int(np.count_nonzero(values[: count - 1] < threshold))
        if not count:
            break
        subspace = combine_blocks(blocks, rotation[:, :count])
        values[:count], vectors = _solve_projected(pencil, subspace)
        rotation[:, :count] = rotation[:, :count] @ vectors


def _solve_projected(pencil: Pencil, block: Floats) -> tuple[Floats, Floats]:
    """Return the eigenpairs of `pencil` projected on a nearly orthonormal `block`."""
    energy = pencil.compute_gram(block, pencil.matmat(block))
    return linalg.eigh(energy, pencil.compute_gram(block, block))
