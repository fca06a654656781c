"""Spectra, neighbor graphs, the choice of k and the estimator, beside their peers."""

import contextlib
import itertools
import math
import tracemalloc
import warnings
from functools import partial

import igraph
import networkx as nx
import numpy as np
import pyamg
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh, lobpcg
from sklearn import cluster, datasets, metrics, neighbors

import specgraph as sg
from specgraph.estimators import FairSpectralClustering
from tests import matrices
from tests.benchmarks import peers
from tests.benchmarks.cases import (
    Case,
    generate_matrix,
    is_selected,
    print_row,
    selection,
)
from tests.benchmarks.inputs import measure_seconds
from tests.benchmarks.known_k import FAMILIES
from tests.benchmarks.timing import time_call


def measure_traced_megabytes(function):
    """Return the peak of Python's and NumPy's allocations during one call."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def list_growth_cases(rng):
    """Return by name a function from a parameter to a call, and two values of it."""

    def with_groups(function, adjacency, group_count):
        groups = rng.integers(group_count, size=adjacency.shape[0])
        return partial(function, adjacency, 4, groups=groups)

    def with_contiguous_groups(n):
        groups = np.arange(n) // 50
        return partial(sg.spectrum, matrices.build_path(n), 4, groups=groups)

    def with_weak_edges(weight):
        weights = np.where(np.arange(1499) % 5 == 4, weight, 1)
        return partial(sg.spectrum, matrices.build_weighted_path(weights), 310)

    def refuse_equal_points(points):
        with contextlib.suppress(sg.InvalidInput):
            sg.epsilon_graph(points, 1e-4)

    def with_hub(n):
        grid = matrices.build_grid(math.isqrt(n))
        return partial(sg.spectrum, matrices.add_hubs(grid), 6)

    def with_wheel(n):
        return partial(sg.fiedler_value, matrices.add_hubs(matrices.build_cycle(n)))

    def with_equal_points(n):
        points = rng.random((n, 2)) * (np.arange(n) % 2)[:, None]
        return partial(refuse_equal_points, points)

    blocks, mesh = (
        generate_matrix("block_model", 200_000),
        generate_matrix("mesh", 6000),
    )
    block_groups = partial(with_groups, sg.spectral_clustering, blocks)
    path_groups = partial(with_groups, sg.spectrum, matrices.build_path(20_000))
    return {
        "grid and hub": (with_hub, 4000, 40_000),
        "wheel": (with_wheel, 10_000, 100_000),
        "path, contiguous groups": (with_contiguous_groups, 2000, 20_000),
        "block model, groups": (block_groups, 300, 3000),
        "path, weak edges": (with_weak_edges, 1, 1e-9),
        "knn, 64 dimensions": (
            lambda n: partial(sg.knn_graph, rng.normal(size=(n, 64)), 10),
            2000,
            20_000,
        ),
        "knn, four values": (
            lambda n: partial(sg.knn_graph, rng.integers(4, size=(n, 1)), 10),
            10_000,
            100_000,
        ),
        "epsilon, equal points": (with_equal_points, 25_600, 256_000),
        "5% more: contiguous groups": (with_contiguous_groups, 5000, 5250),
        "5% more: 25 groups": (block_groups, 25, 26),
        "5% more: 33 groups": (path_groups, 33, 34),
        "5% more: 800 groups": (path_groups, 800, 840),
        "5% more: eigenvectors": (lambda k: partial(sg.spectrum, mesh, k), 192, 201),
    }


def spectral_growth():
    """Seconds and traced MB at two sizes, and the ratios of each."""
    cases = list_growth_cases(np.random.default_rng(selection["seed"]))
    for name in filter(is_selected, cases):
        build_call, *parameters = cases[name]
        calls = list(map(build_call, parameters))
        seconds = [measure_seconds(call, 0.3) for call in calls]
        sizes = list(map(measure_traced_megabytes, calls))
        print_row(name, *seconds, *sizes, seconds[1] / seconds[0], sizes[1] / sizes[0])


def neighbor_graphs():
    """knn_graph(X, 10): our seconds, kneighbors_graph's, and the ratio."""
    rng = np.random.default_rng(selection["seed"])
    builders = {
        f"{n:,} x {dimension}": partial(rng.normal, size=(n, dimension))
        for n, dimension in [
            *itertools.product([2000, 20_000], [1, 2, 4, 8, 20, 64]),
            *[(100_000, 1), (100_000, 2), (5000, 784)],
        ]
    } | {
        "four values": lambda: rng.normal(size=(4, 3))[rng.integers(4, size=20_000)],
        "five copies": lambda: rng.normal(size=(10_000, 3)).repeat(5, axis=0),
        "binary": lambda: rng.integers(2, size=(10_000, 64)).astype(float),
        "sparse cosine": lambda: sparse.random_array(
            (10_000, 5000), density=0.006, format="csr", rng=rng
        ),
    }
    for name in filter(is_selected, builders):
        points = builders[name]()
        metric = "cosine" if "cosine" in name else "euclidean"
        actual, peer = (
            measure_seconds(partial(function, points, 10, metric=metric), 0.6)
            for function in (sg.knn_graph, neighbors.kneighbors_graph)
        )
        print_row(name, actual, peer, actual / peer)


def find_widest_eigengap(adjacency):
    values = sg.spectrum(adjacency, min(21, adjacency.shape[0]), laplacian="symmetric")
    return int(np.diff(values.values).argmax()) + 1


def count_leiden_communities(adjacency):
    """Count the communities of igraph's Leiden method, without isolates."""
    upper = sparse.triu(adjacency, 1).tocoo()
    graph = igraph.Graph(adjacency.shape[0], np.transpose(upper.coords).tolist())
    result = graph.community_leiden("modularity", upper.data, n_iterations=-1)
    return sum(size > 1 for size in result.sizes())


def choosing_k():
    """Correct counts in 20 graphs: suggest_k, the widest eigengap, igraph's Leiden."""
    rules = (sg.suggest_k, find_widest_eigengap, count_leiden_communities)
    rng, totals = np.random.default_rng(selection["seed"]), []
    for name in filter(is_selected, FAMILIES):
        cases = [FAMILIES[name](rng) for _ in range(20)]
        cases = [(sg.adjacency_matrix(G), k) for G, k in cases]
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            totals.append([sum(rule(A) == k for A, k in cases) for rule in rules])
        print_row(name, *totals[-1])
    print_row("fraction correct", *np.mean(totals, axis=0) / 20)


def estimator():
    """50,000 points, k=8: seconds and ARI, plain, fair and with each peer solver."""
    for dimension in (2, 10, 50):
        if not is_selected(f"{dimension} dimensions"):
            continue
        points, blobs = datasets.make_blobs(
            50_000, dimension, centers=8, random_state=selection["seed"]
        )
        groups = np.random.default_rng(0).integers(3, size=len(points))
        fit = FairSpectralClustering(random_state=0).fit_predict
        runs = {
            "plain": time_call(partial(fit, points)),
            "fair": time_call(partial(fit, points, sensitive_features=groups)),
        }
        for solver in ("amg", "lobpcg", "arpack"):
            peer = cluster.SpectralClustering(
                affinity="nearest_neighbors",
                eigen_solver=solver,
                assign_labels="cluster_qr",
                n_jobs=-1,
                random_state=0,
            )
            cap = 4 * runs["fair"].seconds
            runs[solver] = time_call(partial(peer.fit_predict, points), cap, budget=0)
        for name, run in runs.items():
            cells = run and (
                run.seconds,
                metrics.adjusted_rand_score(blobs, run.result),
            )
            print_row(
                f"{dimension} dimensions, {name}", *(cells or [f"over {cap:.3g}"])
            )


def list_eigenvalue_peers(adjacency, k):
    """Return by name the calls that find the k smallest Laplacian eigenvalues."""
    n = adjacency.shape[0]
    block = np.random.default_rng(0).normal(size=(n, k))

    def solve_by_multigrid(laplacian):
        shifted = sparse.csr_array(laplacian + 1e-8 * sparse.eye_array(n))
        inverse = pyamg.smoothed_aggregation_solver(shifted).aspreconditioner()
        return lobpcg(laplacian, block, M=inverse, largest=False, tol=1e-6, maxiter=500)

    solvers = {
        "eigsh": partial(eigsh, k=k, which="SA", tol=1e-8),
        "shift-invert": partial(eigsh, k=k, sigma=-1e-6, tol=1e-8),
        "pyamg": solve_by_multigrid,
    }
    if n < 1000:
        solvers["eigh"] = lambda laplacian: np.linalg.eigh(laplacian.toarray())
    return {
        name: lambda solve=solve: np.sort(solve(csgraph.laplacian(adjacency))[0])[:k]
        for name, solve in solvers.items()
    }


def find_fastest_peer(calls, cap, is_correct):
    fastest = "none in time"
    for name, call in calls.items():
        run = time_call(call, cap + 0.1, budget=0.05)
        if run and run.seconds < cap and is_correct(run.result):
            fastest, cap = name, run.seconds
    return cap, fastest


def spectral_functions():
    """Seconds from a matrix, an ArrayGraph and a graph; a peer's from the matrix."""
    kinds = ("block_model", "power_law", "mesh")
    for edge_count, kind in itertools.product((100, 10_000, 1_000_000), kinds):
        if not is_selected(name := f"{kind} {edge_count:,}"):
            continue
        A = generate_matrix(kind, edge_count)
        G = Case(name, A, 5).graph()
        containers = (A, sg.ArrayGraph(G), G)
        for function, arguments in (
            (sg.spectrum, [6]),
            (sg.fiedler_value, []),
            (sg.spectral_clustering, [5]),
            (sg.suggest_k, []),
        ):
            function(A, *arguments)  # The first call after a fork copies pages.
            times = [
                measure_seconds(partial(function, graph, *arguments))
                for graph in containers
            ]
            peer = compare_with_peers(function, A, 3 * times[0])
            print_row(f"{name} {function.__name__}", *times, *peer)
        call = partial(nx.algebraic_connectivity, G, seed=0)
        calls = {each: partial(call, method=each) for each in peers.FIEDLER_METHODS}
        seconds = measure_seconds(partial(sg.fiedler_value, G))
        print_row(
            f"{name} NetworkX", seconds, *find_fastest_peer(calls, 3 * seconds, bool)
        )


def compare_with_peers(function, A, cap):
    """Return the seconds and the name of the fastest peer with as good a result."""
    if function is sg.suggest_k:
        return ()
    if function is sg.spectral_clustering:
        max_cut = 1.1 * function(A, 5).score
        calls = {name: partial(peer, A, 5) for name, peer in peers.SPECTRAL.items()}
        return find_fastest_peer(
            calls, cap, lambda labels: sg.normalized_cut(A, labels) <= max_cut
        )
    expected = sg.spectrum(A, 6 if function is sg.spectrum else 2).values
    return find_fastest_peer(
        list_eigenvalue_peers(A, len(expected)),
        cap,
        partial(np.allclose, expected, rtol=1e-6, atol=1e-10),
    )
