"""Read points that may be the rows of a sparse matrix."""

from typing import Any

import numpy as np
from scipy import sparse

from specgraph._inputs.options import read_points
from specgraph._types import Csr, Floats
from specgraph.errors import InvalidInput

# From this fraction of nonzero coordinates, dense products are the faster.
_MIN_DENSITY = 1 / 16


def read_dense_or_sparse_points(points: Any) -> Floats | Csr:
    """Return finite float64 rows, as canonical CSR if few coordinates are nonzero."""
    is_sparse: bool = sparse.issparse(points)
    if not is_sparse:
        return read_points(points)
    if points.ndim != 2 or points.nnz >= _MIN_DENSITY * np.prod(points.shape):
        return read_points(points.toarray())
    if points.dtype.kind not in "biuf":
        raise InvalidInput(f"points must be rows of real numbers, not {points.dtype}.")
    rows = sparse.csr_array(points.astype(np.float64, copy=True))
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if not (is_finite := np.isfinite(rows.data)).all():
        row = np.searchsorted(rows.indptr, is_finite.argmin(), "right") - 1
        raise InvalidInput(f"Point {row} has a NaN or infinite coordinate.")
    return rows
