"""What a user would run today. Each clusterer maps a CSR matrix and k to labels."""

import numpy as np
import pymetis
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans, spectral_clustering
from sknetwork.embedding import Spectral


def _kmeans(points, k, starts=1):
    return KMeans(k, n_init=starts, random_state=0).fit_predict(points)


def eigsh_kmeans(A, k, groups=None, starts=1):
    """Lanczos on the normalized adjacency; with groups, this is sparse FairSC."""
    n = A.shape[0]
    scale = 1 / np.sqrt(A.sum(axis=1))
    operator = normalized = A.copy()
    normalized.data *= scale.repeat(np.diff(A.indptr)) * scale[A.indices]
    if groups is not None:
        F = np.eye(groups.max() + 1)[groups][:, :-1]
        Q = np.linalg.qr((F - F.mean(axis=0)) * scale[:, None])[0]

        def product(x):
            y = normalized @ (x - Q @ (Q.T @ x))
            return y - Q @ (Q.T @ y)

        operator = LinearOperator((n, n), product, dtype=float)
    start = np.random.default_rng(0).normal(size=n)
    # This tolerance is as loose as can be without missing eigenvectors.
    vectors = eigsh(operator, k, which="LA", tol=1e-5, v0=start)[1]
    return _kmeans(vectors * scale[:, None], k, starts)


def eigsh_kmeans_best_of_ten(A, k):
    return eigsh_kmeans(A, k, starts=10)


def dense_nrepsc(A, k, R):
    """The published construction: a null space, then a dense eigenproblem in it."""
    R, degrees = R.toarray(), A.sum(axis=1)
    RJ = R - R.mean(axis=1, keepdims=True)
    # On such a matrix this is many times quicker than the published SVD.
    values, vectors = np.linalg.eigh(RJ.T @ RJ)
    Z = vectors[:, values < 1e-9 * values.max()]
    DZ = degrees[:, None] * Z
    _, Y = linalg.eigh(Z.T @ (DZ - A @ Z), Z.T @ DZ, subset_by_index=(0, k - 1))
    return _kmeans(Z @ Y, k)


def _scikit_learn(solver):
    def cluster(A, k):
        return spectral_clustering(
            sparse.csr_matrix(A),
            n_clusters=k,
            eigen_solver=solver,
            n_init=1,
            random_state=0,
        )

    return cluster


def scikit_network(A, k):
    embedding = Spectral(max(k - 1, 1), normalized=False)
    return _kmeans(embedding.fit_transform(sparse.csr_matrix(A)), k)


def metis(A, k):
    weights = None if (A.data == 1).all() else np.ceil(100 * A.data).astype(np.int64)
    adjacency = pymetis.CSRAdjacency(A.indptr, A.indices)
    parts = pymetis.part_graph(k, adjacency, eweights=weights, recursive=False)
    return np.asarray(parts.vertex_part)


SPECTRAL = {
    "eigsh": eigsh_kmeans,
    "scikit-network": scikit_network,
    **{f"scikit-learn {s}": _scikit_learn(s) for s in ("amg", "lobpcg", "arpack")},
}
FIEDLER_METHODS = ("lobpcg", "lanczos", "tracemin_lu", "tracemin_pcg")
