"""The reference for local clusters: a sweep of exact personalized PageRank."""

import numpy as np
from scipy import sparse


def sweep_pagerank(A, source, max_size, restart=0.1):
    """Return the prefix of lowest conductance, ordered by PageRank over degree."""
    degrees = A.sum(axis=1)
    pagerank = np.zeros(len(degrees))
    for _ in range(200):
        pagerank = (1 - restart) * (A @ (pagerank / degrees))
        pagerank[source] += restart
    order = np.argsort(-pagerank / degrees)[: min(max_size, len(degrees) - 1)]
    volumes = degrees[order].cumsum()
    cuts = volumes - 2 * sparse.tril(A[order][:, order]).sum(axis=1).cumsum()
    conductances = cuts / np.minimum(volumes, degrees.sum() - volumes)
    return set(order[: conductances.argmin() + 1].tolist())
