"""Orthonormalize a set of columns, given their Gram matrix."""

import numpy as np
from scipy import linalg

from specgraph._types import Floats


def compute_orthonormalizer(
    gram: Floats, tolerance: float, squared_norms: Floats | None = None
) -> Floats:
    """Return C with ``C.T @ gram @ C == I``, which orthonormalizes columns in order.

    A column is dropped if its independent part is below `tolerance` times its entry of
    `squared_norms`, by default the diagonal. Pass the norms from before a subtraction
    to drop the columns that cancelled.
    """
    squared_norms = gram.diagonal() if squared_norms is None else squared_norms
    norms = np.sqrt(np.where(squared_norms > 0, squared_norms, np.inf))
    gram = gram / norms / norms[:, None]
    # dpstrf accepts any positive first pivot.
    if gram.diagonal().max(initial=0) <= tolerance:
        return np.zeros((len(gram), 0))
    pivoted_factor, pivots, rank, _ = linalg.lapack.dpstrf(gram, tol=tolerance)
    order = np.argsort(pivots[:rank])
    independent = pivots[order] - 1
    # Cholesky without pivoting could break down on these columns; QR cannot.
    factor = np.linalg.qr(np.triu(pivoted_factor[:rank, :rank])[:, order], mode="r")
    factor *= np.sign(factor.diagonal())[:, None]
    coefficients = np.zeros((len(gram), rank))
    coefficients[independent] = (
        linalg.lapack.dtrtri(factor)[0] / norms[independent, None]
    )
    return coefficients
