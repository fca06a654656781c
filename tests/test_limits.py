"""Requests past a documented limit are rejected before the work."""

import sys

import pytest

from tests.oracles import run_python

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's signals or limits"
)


@linux_only
def test_requests_that_cannot_fit_are_rejected_under_a_memory_cap():
    run_python("""
        import resource, numpy as np, pytest, specgraph as sg
        from scipy import sparse
        n = 10**6
        points = np.random.default_rng(0).random((n, 2))
        path, rows = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=-1), np.arange(n)
        sg.knn_graph(points[:9], 2)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**30,) * 2)
        for call in (
            lambda: sg.adjacency_matrix(np.broadcast_to(True, (46_342, 46_342))),
            lambda: sg.inverse_distance_graph(points),
            lambda: sg.epsilon_graph(points, 5),
            lambda: sg.knn_graph(points, n - 1),
            lambda: sg.kmeans(points, n // 2),
            lambda: sg.fair_sbm(n, 2, 2, [0.5] * 4),
            lambda: sg.representation_sbm(n, 2, 2, [0.5] * 4),
            lambda: sg.spectrum(path, n // 2),
            lambda: sg.spectrum(path.tocsr()[:20_000, :20_000], 5000),
            lambda: sg.spectral_clustering(path, 10_000),
            lambda: sg.cut_lower_bound(path, 10_000),
            lambda: sg.suggest_k(path, 10_000),
            lambda: sg.indicator_matrix(path, rows),
            lambda: sg.group_matrix(path, rows),
            lambda: sg.fairness_report(path, rows, groups=rows),
            lambda: sg.fair_partition(path, 10_000, groups=rows),
            lambda: sg.fair_partition(path, 10_000, representation=path),
            lambda: sg.spectral_partition(
                path, 10_000, constraints=[sg.CannotLink([range(10_000)])]
            ),
        ):
            with pytest.raises(sg.InvalidInput, match="limit of"):
                call()
    """)
