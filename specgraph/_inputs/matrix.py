"""Validate and convert a SciPy or NumPy matrix, without modifying it."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs.options import check_limit
from specgraph._inputs.weights import check_total_weight, convert_weights
from specgraph._runtime import checkpoint
from specgraph._types import Bools, Csr, Floats, Ints, Weight
from specgraph.errors import InvalidInput

MAX_ENTRIES = 2**31 - 1  # Indices have 32 bits.
# This many entries stay in the cache from one NumPy call to the next.
_BATCH_SIZE = 16_384
# A dense matrix is converted in blocks of this many entries, to bound temporary arrays.
_DENSE_BLOCK_SIZE = 2**18
# The bound on rounding errors of float16, whose sqrt(eps) would hide real asymmetry.
_MAX_SYMMETRY_TOLERANCE = 2e-3
# Clearing this many bytes of a mask costs about as much as sorting one index.
_MAX_MASK_RATIO = 256
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


def read_matrix(matrix: Any, weight: Weight, *, loops: bool = False) -> Csr:
    """Return canonical float64 CSR, which may share the arrays of `matrix`."""
    check_matrix_arguments(matrix, weight)
    is_sparse = sparse.issparse(matrix)
    result = _convert_sparse(matrix) if is_sparse else _convert_dense(matrix)
    has_loops = not loops and result.diagonal().any()
    if has_loops or not result.has_canonical_format or not result.data.all():
        if getattr(matrix, "format", None) == "csr":
            result = result.copy()
        result.sum_duplicates()
        if not loops and len(rows := np.flatnonzero(result.diagonal())):
            result[rows, rows] = 0
        result.eliminate_zeros()
    if weight is None:
        result.data = np.where(np.isnan(result.data), np.nan, 1.0)
    check_total_weight(convert_weights(result.data, lambda e: _locate_entry(result, e)))
    return result


def check_matrix_arguments(matrix: Any, weight: Weight) -> None:
    """Reject a dtype or a `weight` that has no meaning for an adjacency matrix."""
    if matrix.dtype.kind not in "biuf":
        raise InvalidInput(
            f"The matrix must hold real numbers, not {matrix.dtype}. Convert it with "
            "astype(float)."
        )
    if weight is not None and not (isinstance(weight, str) and weight == "weight"):
        raise InvalidInput(
            f"weight={weight!r} needs a NetworkX graph. A matrix's entries are its "
            "weights; weight=None counts each nonzero one as 1."
        )


def _locate_entry(matrix: Csr, entry: int) -> tuple[int, int]:
    row = np.searchsorted(matrix.indptr, entry, side="right") - 1
    return int(row), int(matrix.indices[entry])


def _check_entry_count(count: int) -> None:
    advice = "Remove the lightest edges, or use a subgraph."
    check_limit("The matrix's entry count", count, MAX_ENTRIES, advice)


def _convert_dense(matrix: Any) -> Csr:
    """Convert a NumPy array, in which a masked entry is no edge."""
    n = len(matrix)
    step = max(_DENSE_BLOCK_SIZE // max(n, 1), 1)

    def get_block(row: int) -> Any:
        checkpoint()
        return np.asarray(np.ma.filled(matrix[row : row + step], 0)).ravel()

    entry_count = sum(np.count_nonzero(get_block(row)) for row in range(0, n, step))
    _check_entry_count(int(entry_count))
    data, indices = np.empty(entry_count), np.empty(entry_count, np.int32)
    indptr = np.zeros(n + 1, np.int32)
    for row in range(0, n, step):
        block, start = get_block(row), indptr[row]
        offsets = np.flatnonzero(block != 0)
        ends = np.searchsorted(offsets, np.arange(n, len(block) + 1, n))
        indptr[row + 1 : row + 1 + step] = start + ends
        data[start : start + len(offsets)] = block[offsets]
        indices[start : start + len(offsets)] = offsets.astype(np.int32) % n
    return sparse.csr_array((data, indices, indptr), shape=(n, n))


def _convert_sparse(matrix: Any) -> Csr:
    """Convert to 32-bit CSR. SciPy's conversions crash on indices out of range."""
    _check_entry_count(matrix.nnz)
    check_limit("The matrix's row count", matrix.shape[0], MAX_ENTRIES, "Use fewer.")
    try:
        # Floats come first, since adding up repeated int8 entries could overflow.
        if matrix.format in ("csr", "csc", "bsr"):
            data = np.asarray(matrix.data, dtype=np.float64)
            checked = type(matrix)((data, matrix.indices, matrix.indptr), matrix.shape)
            checked.check_format(full_check=True)
            if np.any(np.diff(checked.indptr) < 0):  # SciPy skips this if nnz is 0.
                raise ValueError("indptr must not decrease")
        else:
            entries = matrix.tocoo()
            data = np.asarray(entries.data, dtype=np.float64)
            checked = sparse.coo_array((data, (entries.row, entries.col)), matrix.shape)
    except ValueError as error:
        raise InvalidInput(f"The sparse matrix is malformed: {error}.") from None
    rows = checked.tocsr()
    # Read-only or strided arrays would make Numba compile every kernel again.
    return sparse.csr_array(
        (
            np.require(rows.data, np.float64, ["C", "W"]),
            np.require(rows.indices, np.int32, ["C", "W"]),
            np.require(rows.indptr, np.int32, ["C", "W"]),
        ),
        shape=rows.shape,
    )


def read_symmetric_matrix(matrix: Any, weight: Weight) -> Csr:
    """Read a matrix, average its rounding errors, and reject any other asymmetry."""
    result = read_matrix(matrix, weight)
    if _is_symmetric(result):
        return result
    # A kernel such as exp(-|x - y|²) amplifies the rounding error of its argument, and
    # loses all relative accuracy where it underflows.
    relative = absolute = 0.0
    if matrix.dtype.kind == "f":
        limits = np.finfo(np.float64 if matrix.dtype.itemsize > 8 else matrix.dtype)
        relative = min(float(limits.eps) ** 0.5, _MAX_SYMMETRY_TOLERANCE)
        absolute = 2 * float(limits.smallest_subnormal)
    transpose = result.T.tocsr()
    mean = sparse.csr_array((result + transpose) / 2)
    excess = sparse.csr_array(abs(result - transpose) - relative * mean)
    if (excess.data > absolute).any():
        row, column = _locate_entry(excess, int(np.argmax(excess.data > absolute)))
        raise InvalidInput(
            f"The matrix is not symmetric: entry ({row}, {column}) is "
            f"{result[row, column]} and ({column}, {row}) is {result[column, row]}. "
            "Pass sg.symmetrize(G), which is W + Wᵀ."
        )
    mean.eliminate_zeros()
    return mean


def _is_symmetric(matrix: Csr) -> bool:
    """Test symmetry by a checksum; a transpose costs a cache miss for each entry."""
    indptr, checksum = matrix.indptr, 0
    offsets = np.arange(0, matrix.nnz, _BATCH_SIZE, dtype=np.int32)
    starts = np.searchsorted(indptr, offsets).tolist()
    for first, last in pairwise([*starts, matrix.shape[0]]):
        entries = slice(indptr[first], indptr[last])
        rows = first + get_entry_rows(indptr[first : last + 1])
        checksum += _hash_asymmetry(rows, matrix.indices[entries], matrix.data[entries])
    return not checksum % 2**64


def _hash_asymmetry(rows: Ints, columns: Ints, values: Floats) -> int:
    """Return 0 for symmetric entries, and for fewer than one in a billion others.

    Each entry adds a hash that its transpose subtracts, modulo 2**64.
    """
    rows, columns = rows.astype(np.int64), columns.astype(np.int64)
    key = (rows * _HASH_MULTIPLIER + 1) * (columns * _HASH_MULTIPLIER + 1)
    key += values.view(np.int64)
    for _ in range(2):
        key ^= key >> 32
        key *= _HASH_MULTIPLIER
    key ^= key >> 32
    return int(key @ (rows - columns))


def mark_members(indices: Ints, members: Ints, n: int) -> Bools:
    """Return ``np.isin(indices, members)`` for values in ``0..n-1``, but faster."""
    if n > _MAX_MASK_RATIO * len(indices):
        return np.isin(indices, members)
    is_member = np.zeros(n, bool)
    is_member[members] = True
    return is_member.take(indices)


def read_matrix_rows(matrix: Any, rows: Ints, weight: Weight) -> Csr | None:
    """Return distinct `rows` of a CSR matrix, without loops, reading no other row.

    The result is None if they are malformed, or asymmetric among themselves.
    """
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    stored_count = min(len(matrix.indices), len(matrix.data))
    if ((starts < 0) | (lengths < 0) | (starts + lengths > stored_count)).any():
        return None
    result = sparse.csr_array(matrix[rows])
    result.data = result.data.astype(np.float64, copy=False)
    columns, n = result.indices, matrix.shape[1]
    if columns.min(initial=0) < 0 or columns.max(initial=0) >= n:
        return None
    result.data[columns == rows.repeat(lengths)] = 0
    result.sum_duplicates()
    result.eliminate_zeros()
    if not (result.data.min(initial=0) >= 0 and result.data.max(initial=0) < np.inf):
        return None
    if weight is None:
        result.data[:] = 1
    check_total_weight(result.data)
    inner = np.flatnonzero(mark_members(result.indices, rows, n))
    tails = rows.repeat(np.diff(result.indptr))[inner]
    is_asymmetric = _hash_asymmetry(tails, result.indices[inner], result.data[inner])
    return None if is_asymmetric else result
