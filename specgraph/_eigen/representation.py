"""The exact and low-rank constraints of a representation graph."""

import numpy as np
from scipy import sparse

from specgraph._eigen import filtering
from specgraph._eigen.constraints import Constraint, build_centered_constraint
from specgraph._eigen.pencil import Penalty, Pencil
from specgraph._eigen.products import draw_random_block
from specgraph._inputs import check_limit
from specgraph._runtime import run_interruptibly
from specgraph._types import Csr, Floats

# Dense work is cubic in the number of distinct rows, or in the rank.
_MAX_DENSE_ROWS = 4000
_MAX_RANK = 500
_MAX_ENTRIES = 2**26
_MAX_PRODUCTS = 3000


def check_representation_size(rows: Csr, rank: int | None) -> None:
    """Raise `InvalidInput` if the constraint of the distinct `rows` is too large."""
    count, n = rows.shape
    advice = "Use fair_partition, which has no such limit"
    if rank is None or rank > _MAX_RANK:
        check_limit(
            f"With rank={rank}, the number of distinct rows of representation",
            count,
            _MAX_DENSE_ROWS,
            f"{advice}, or a rank of at most {_MAX_RANK}.",
        )
    if rank is not None:
        check_limit(f"{n:,} nodes × rank={rank}", n * rank, _MAX_ENTRIES, f"{advice}.")


def build_exact_constraint(rows: Csr) -> Constraint:
    """Return ``R J x == 0``, for the distinct `rows` of R."""
    return build_centered_constraint(rows.T, np.ones(rows.shape[1]))


def build_low_rank_constraint(
    rows: Csr, rank: int, rng: np.random.Generator
) -> Constraint:
    """Return ``R J x == 0`` for R's best approximation of `rank`."""
    count, n = rows.shape
    if count <= min(_MAX_DENSE_ROWS, 1000 + 10 * rank):
        values, vectors = run_interruptibly(
            lambda: np.linalg.eigh((rows @ rows.T).toarray())
        )
        values, vectors = values[-rank:], vectors[:, -rank:]
    else:
        values, vectors = _find_largest_eigenpairs(rows, rank, rng)
    return build_centered_constraint(
        rows.T @ vectors[:, values > 1e-11 * values.max()], np.ones(n)
    )


def merge_equal_rows(matrix: Csr) -> Csr:
    """Merge equal rows and drop empty ones, keeping the singular values."""
    keys = np.random.default_rng(0).integers(
        2**64, size=matrix.shape[1], dtype=np.uint64
    )
    hashes = matrix.astype(np.uint64) @ keys
    _, first_rows, copy_counts = np.unique(
        hashes, return_index=True, return_counts=True
    )
    is_nonempty = np.diff(matrix.indptr)[first_rows] > 0
    return sparse.csr_array(
        matrix[first_rows[is_nonempty]] * np.sqrt(copy_counts[is_nonempty])[:, None]
    )


def _find_largest_eigenpairs(
    rows: Csr, rank: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the largest eigenpairs of ``rows @ rows.T``, repeats included."""
    count = rows.shape[0]
    columns = rows.T.tocsr()
    # By Perron and Frobenius, any positive vector gives a bound on the largest.
    probe = np.ones(count)
    for _ in range(20):
        image = rows @ (columns @ probe)
        upper_bound = float((image / probe).max())
        probe = image / image.max() + 1e-9
    complement = Penalty(lambda x: upper_bound * x - rows @ (columns @ x), upper_bound)
    pencil = Pencil(
        sparse.csr_array((count, count)), np.ones(count), penalty=complement
    )
    block = draw_random_block(pencil.mass, rank + 8 + rank // 4, rng, np.float64)

    def iterate(block: Floats, tolerance: float, persist: bool) -> filtering.RitzPairs:
        tolerances = np.full(rank, tolerance * upper_bound)
        return filtering.iterate(
            pencil, block, lambda _: tolerances, _MAX_PRODUCTS, persist=persist
        )[0]

    # Where the singular values are too close to separate, as on a long path, any
    # vectors that pass the first tolerance approximate the matrix equally well.
    ritz = iterate(iterate(block, 1e-4, True).vectors, 1e-9, False)
    return upper_bound - ritz.values[:rank], ritz.vectors[:, :rank]
