"""Dense eigensolvers, for small graphs and for large parts of the spectrum."""

from itertools import pairwise

import numpy as np
from scipy import linalg

from specgraph._eigen.pencil import Pencil
from specgraph._runtime import checkpoint
from specgraph._types import Floats
from specgraph.errors import NotConverged

# eigh's error is about 1e-16 of the largest eigenvalue. Below this fraction of that
# eigenvalue, fewer than ten digits are correct.
EIGH_RESOLUTION = 1e-6


def solve_dense(pencil: Pencil) -> tuple[Floats, Floats]:
    """Return all eigenpairs to absolute accuracy, with the excluded directions last."""
    root = np.sqrt(pencil.mass)[:, None]
    diagonal = np.diag_indices(pencil.n)
    matrix = pencil.adjacency.toarray().astype(np.float64, copy=False)
    matrix *= -1
    matrix[diagonal] = pencil.degrees
    if pencil.penalty:
        matrix += pencil.mass[:, None] * pencil.penalty.matmat(np.eye(pencil.n))
    matrix /= root
    matrix /= root.T
    # The infeasible and the deflated directions move to the top of the spectrum.
    shift = 2 * pencil.upper_bound or 1
    if pencil.projector:
        matrix[diagonal] -= shift
        for _ in range(2):  # From the left, then from the right.
            matrix = np.divide(matrix.T, root, order="C")
            for _ in range(2):  # The second pass removes the first one's rounding.
                pencil.constrain(matrix)
            matrix *= root
        matrix[diagonal] += shift
    if pencil.deflated is not None:
        deflated = pencil.deflated * root
        matrix += shift * deflated @ deflated.T
    # LAPACK's drivers for a subset can fail on an eigenvalue of high multiplicity.
    values, vectors = linalg.eigh(
        matrix.T, driver="evd", overwrite_a=True, check_finite=False
    )
    vectors /= root
    return values, vectors


def select_leading_vectors(
    pencil: Pencil, values: Floats, vectors: Floats, count: int
) -> Floats:
    """Return the first `count` of `vectors`, independent of LAPACK's rounding.

    Rounding decides the basis of a repeated eigenvalue, and differs between BLAS
    builds and thread counts. The projection of a fixed matrix replaces that basis.
    """
    is_distinct = np.diff(values) > 1e-13 * pencil.upper_bound
    is_distinct |= values[1:] < EIGH_RESOLUTION * pencil.upper_bound
    leading = np.array(vectors[:, :count], order="C")
    if is_distinct[:count].all():
        return leading
    rng = np.random.default_rng(0)
    boundaries = np.flatnonzero(np.r_[True, is_distinct, True])
    for start, stop in pairwise(boundaries.tolist()):
        if start < count and stop - start > 1:
            probes = rng.standard_normal((pencil.n, min(stop, count) - start))
            probes *= np.sqrt(pencil.mass)[:, None]
            rotation, triangle = np.linalg.qr(vectors[:, start:stop].T @ probes)
            rotation *= np.sign(triangle.diagonal())
            leading[:, start:stop] = vectors[:, start:stop] @ rotation
    return leading


def solve_graded(pencil: Pencil) -> tuple[Floats, Floats]:
    """Return all nonzero eigenpairs of an unconstrained pencil, to relative accuracy.

    Eliminating a node of a Laplacian leaves a Laplacian, whose diagonal can be summed
    from its weights with no subtraction. That gives an accurate factor, and Jacobi's
    method preserves the accuracy in its singular values.
    """
    # In order of increasing mass, the scaled factor stays diagonally dominant.
    node_order = np.argsort(pencil.mass, kind="stable")
    factor = np.triu(pencil.adjacency.toarray()[np.ix_(node_order, node_order)])
    pivots = np.zeros(pencil.n)
    for node in range(pencil.n - 1):
        checkpoint()
        row = factor[node, node + 1 :]
        row += factor[:node, node] @ factor[:node, node + 1 :]
        pivots[node] = row.sum()
        row /= np.sqrt(pivots[node]) or 1
    np.fill_diagonal(factor, -np.sqrt(pivots))
    root = np.sqrt(pencil.mass)[:, None]
    # joba=2 allows for scaled rows and columns; jobv=3 skips the right vectors.
    singular_values, vectors, _, scaling, _, status = linalg.lapack.dgejsv(
        factor[pivots > 0].T / root[node_order], joba=2, jobv=3, jobr=0, jobp=0
    )
    if status:
        raise NotConverged(
            "Jacobi's method did not converge. Narrow the range of the weights."
        )
    order = np.argsort(singular_values, kind="stable")
    values = (singular_values[order] * (scaling[0] / scaling[1])) ** 2
    return values, vectors[np.ix_(np.argsort(node_order), order)] / root
