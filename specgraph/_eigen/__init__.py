"""The smallest eigenpairs of ``L x = λ M x``, optionally under linear constraints."""

from specgraph._eigen.accuracy import CLUSTERING_ACCURACY, Accuracy
from specgraph._eigen.constraints import Constraint, build_group_constraint
from specgraph._eigen.limits import check_problem_size
from specgraph._eigen.pencil import Penalty, Pencil, build_laplacian_pencil
from specgraph._eigen.solve import approximate_embedding, find_smallest_eigenpairs

__all__ = [
    "CLUSTERING_ACCURACY",
    "Accuracy",
    "Constraint",
    "Penalty",
    "Pencil",
    "approximate_embedding",
    "build_group_constraint",
    "build_laplacian_pencil",
    "check_problem_size",
    "find_smallest_eigenpairs",
]
