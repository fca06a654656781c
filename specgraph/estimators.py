"""A scikit-learn estimator. It needs the extra ``sklearn``."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from specgraph._inputs import (
    check_choice,
    check_limit,
    read_integer,
    read_number,
)
from specgraph._inputs.sparse_points import read_dense_or_sparse_points
from specgraph._runtime import limit_blas_threads
from specgraph._types import Missing
from specgraph.errors import InvalidInput
from specgraph.graphs.array_graph import ArrayGraph
from specgraph.graphs.similarity import Metric, find_knn_edges
from specgraph.partitioning.partitions import fair_partition, spectral_partition

__all__ = ["FairSpectralClustering"]

type Affinity = Literal["nearest_neighbors", "rbf", "precomputed"]

# The search and the partitioner need about 80 bytes for each selected neighbor.
_MAX_SELECTIONS = 10**8

# The kernel of this many samples takes 0.5 GB, and the partitioner's arrays more.
_MAX_RBF_SAMPLES = 8192


class FairSpectralClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster samples by a low normalized cut, with each group's share bounded.

    This is `fair_partition` of a similarity graph, or `spectral_partition` if `fit`
    gets no ``sensitive_features``.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    affinity : {"nearest_neighbors", "rbf", "precomputed"}
        The graph: `knn_graph`, a Gaussian kernel, or ``X`` itself, which is averaged
        with its transpose.
    n_neighbors, metric
        As in `knn_graph`. With fewer samples, each selects all the others.
    gamma : float
        The kernel is ``exp(-gamma * squared distance)``.
    slack, missing, min_size, max_size, effort
        As in `fair_partition`.
    random_state : int, numpy.random.RandomState or None
        As in scikit-learn.

    Attributes
    ----------
    labels_ : numpy.ndarray
        Each sample's cluster.
    affinity_matrix_ : numpy.ndarray or scipy.sparse.csr_array
        The graph's adjacency matrix.

    Examples
    --------
    >>> from specgraph.estimators import FairSpectralClustering
    >>> X = [[0], [1], [2], [3], [10], [11], [12], [13]]
    >>> model = FairSpectralClustering(2, n_neighbors=2, random_state=0)
    >>> model.fit(X).labels_
    array([0, 0, 0, 0, 1, 1, 1, 1])
    >>> labels = model.fit_predict(X, sensitive_features=list("aaaabbbb"))
    >>> int(labels[:4].sum()) == int(labels[4:].sum())
    True
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        affinity: Affinity = "nearest_neighbors",
        n_neighbors: int = 10,
        metric: Metric = "euclidean",
        gamma: float = 1.0,
        slack: float = 0.2,
        missing: Missing = "error",
        min_size: int | Literal["auto"] = "auto",
        max_size: int | None = None,
        effort: float = 1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.gamma = gamma
        self.slack = slack
        self.missing = missing
        self.min_size = min_size
        self.max_size = max_size
        self.effort = effort
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: None = None, sensitive_features: ArrayLike | None = None
    ) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : array_like or sparse matrix
            One sample per row, or the affinity matrix.
        y
            Ignored.
        sensitive_features : array_like, optional
            Each sample's group, matched by position. Each column of a table is an
            attribute with its own guarantee.

        Returns
        -------
        FairSpectralClustering
        """
        check_choice("affinity", self.affinity, Affinity)
        samples = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        n = samples.shape[0]
        k = read_integer("n_clusters", self.n_clusters, 1, n)
        columns = _read_feature_columns(sensitive_features, n)
        affinities = self._build_affinity_matrix(samples)
        options: dict[str, Any] = {
            "min_size": self.min_size,
            "max_size": self.max_size,
            "effort": self.effort,
            "seed": check_random_state(self.random_state),
        }
        if columns:
            partition = fair_partition(
                ArrayGraph(affinities, attributes=columns),
                k,
                groups=list(columns),
                slack=self.slack,
                missing=self.missing,
                **options,
            )
        else:
            partition = spectral_partition(affinities, k, **options)
        self.affinity_matrix_ = affinities
        self.labels_ = np.array(partition.labels)
        return self

    def _build_affinity_matrix(self, samples: Any) -> Any:
        n = samples.shape[0]
        if self.affinity == "precomputed":
            if samples.shape[1] != n:
                raise InvalidInput(
                    f"A precomputed X must be square, not of shape {samples.shape}."
                )
            if samples.min() < 0:
                raise InvalidInput("Negative values in data: X must hold affinities.")
            return samples / 2 + samples.T / 2
        if self.affinity == "rbf":
            gamma = read_number("gamma", self.gamma, 0)
            advice = "Use affinity='nearest_neighbors'."
            check_limit("With affinity='rbf', n_samples", n, _MAX_RBF_SAMPLES, advice)
            return rbf_kernel(samples, gamma=gamma)
        check_choice("metric", self.metric, Metric)
        count = min(read_integer("n_neighbors", self.n_neighbors, 1), n - 1)
        check_limit(
            f"{n:,} samples × n_neighbors={count}",
            n * count,
            _MAX_SELECTIONS,
            "Lower n_neighbors.",
        )
        with limit_blas_threads():
            upper = find_knn_edges(
                read_dense_or_sparse_points(samples), count, self.metric
            )
        return sparse.csr_array(upper + upper.T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        is_precomputed = self.affinity == "precomputed"
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed
        return tags


def _read_feature_columns(features: Any, sample_count: int) -> dict[str, list[Any]]:
    """Return each column of `features` by name, without any pandas index."""
    if features is None:
        return {}
    table = np.ma.asarray(features, dtype=object)
    if table.ndim not in (1, 2) or len(table) != sample_count or not table.size:
        raise InvalidInput(
            f"sensitive_features must have one row for each of the {sample_count:,} "
            f"samples, not shape {table.shape}."
        )
    if table.ndim == 1:
        return {"sensitive_features": table.tolist()}
    return {
        f"sensitive_features[{index}]": column
        for index, column in enumerate(table.T.tolist())
    }
