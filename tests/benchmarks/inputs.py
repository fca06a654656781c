"""Reading graphs, and the matrices, traversals and cut scores, beside their peers."""

import gc
import time
import timeit
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh

import specgraph as sg
from tests.benchmarks import peers
from tests.benchmarks.cases import (
    Case,
    generate_matrix,
    is_selected,
    print_row,
    selection,
)


def measure_seconds(function, budget=0.1):
    """Return the best time of the runs that fit `budget` seconds, and at least one."""
    times = []
    while sum(times) < budget and len(times) < 20:
        times.append(
            timeit.timeit(function, "gc.enable()", number=1, globals={"gc": gc})
        )
    return min(times)


def measure_seconds_and_gigabytes(function):
    """Return the time of one call, and the growth of the peak resident memory."""

    def read_peak():
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024e-9

    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # Resets this process's peak.
    baseline, start = read_peak(), time.perf_counter()
    result = function()
    seconds = time.perf_counter() - start
    del result
    return seconds, read_peak() - baseline


def read_edge_tables():
    """10 million edges among a million string ids: seconds and peak GB."""
    rng = np.random.default_rng(selection["seed"])
    ids = pa.array([f"user-{i}" for i in rng.permutation(10**6).tolist()])
    source, target = (ids.take(rng.integers(len(ids), size=10**7)) for _ in range(2))
    weight = rng.random(len(source))
    converters = {
        "pandas": lambda column: column.to_pandas(),
        "pandas object": lambda column: column.to_pandas().astype(object),
        "pandas category": lambda column: column.dictionary_encode().to_pandas(),
        "arrow": lambda column: column,
        "polars": pl.Series,
        "list": lambda column: column.to_pylist(),
        "numpy": lambda column: column.to_numpy(zero_copy_only=False).astype(str),
    }
    for label, weights in (("weighted", weight), ("unit", None)):
        for name in filter(lambda name: is_selected(f"{name}, {label}"), converters):
            columns = *map(converters[name], (source, target)), weights
            call = partial(sg.ArrayGraph.from_edges, *columns, duplicates="sum")
            print_row(f"{name}, {label}", *measure_seconds_and_gigabytes(call))
            del columns, call
        if is_selected(f"networkx, {label}"):
            table = pa.table({"source": source, "target": target, "weight": weight})
            attribute = None if weights is None else "weight"
            call = partial(
                nx.from_pandas_edgelist, table.to_pandas(), edge_attr=attribute
            )
            print_row(f"networkx, {label}", *measure_seconds_and_gigabytes(call))


def cluster_by_pivoted_qr(A, k):
    """Lanczos on the normalized adjacency, rounded as by Damle, Minden and Ying."""
    scale = sparse.diags_array(1 / np.sqrt(A.sum(axis=1)))
    start = np.random.default_rng(0).normal(size=A.shape[0])
    vectors = eigsh(scale @ A @ scale, k, which="LA", tol=1e-5, v0=start)[1]
    pivots = linalg.qr(vectors.T, mode="r", pivoting=True)[1][:k]
    return np.abs(vectors @ linalg.polar(vectors[pivots].T)[0]).argmax(axis=1)


def read_networkx():
    """Seconds to read (and NetworkX's) and partition (plain, fair); the speedups."""
    for kind in filter(
        is_selected, ("clear", "block_model", "power_law", "neighbours")
    ):
        rng = np.random.default_rng(selection["seed"])
        if kind == "clear":  # With nearly equal weights, Lanczos converges fastest.
            upper = sparse.triu(generate_matrix("block_model", 10**6), format="csr")
            upper.data = rng.uniform(0.5, 1.5, upper.nnz)
            case = Case(kind, sparse.csr_array(upper + upper.T), 10)
        else:
            case = Case(kind, generate_matrix(kind, 10**6, weighted=True), 10)
        names = [f"node {row}" for row in range(case.n)]
        upper = sparse.triu(case.matrix).tocoo()
        table = pd.DataFrame({"source": upper.row, "target": upper.col})
        table = table.map(names.__getitem__).assign(weight=upper.data)
        G = nx.empty_graph(names)
        G.add_weighted_edges_from(
            table.sample(frac=1, random_state=rng).to_numpy().tolist()
        )
        A, groups = case.matrix, case.groups()
        nx.set_node_attributes(G, dict(zip(G, groups.tolist(), strict=True)), "group")
        read, plain, fair, peer_read, peer_plain, peer_fair = (
            measure_seconds(call, budget=1.5)
            for call in (
                partial(sg.adjacency_matrix, G),
                partial(sg.spectral_partition, G, 10),
                partial(sg.fair_partition, G, 10, groups="group"),
                partial(nx.to_scipy_sparse_array, G, dtype=float),
                partial(cluster_by_pivoted_qr, A, 10),
                partial(peers.eigsh_kmeans, A, 10, groups),
            )
        )
        speedups = (peer_read + peer_plain) / plain, (peer_read + peer_fair) / fair
        print_row(kind, read, peer_read, plain, fair, *speedups)


def read_large_matrix():
    """Validating a CSR matrix of 100 million edges: seconds, and GB beyond its own."""
    n, degree = 10**7, 20
    offsets = (
        np.random.default_rng(0).choice(n // 2 - 1, degree // 2, replace=False) + 1
    )
    indices = np.arange(n, dtype=np.int32)[:, None] + np.int32([*offsets, *-offsets])
    indices %= n
    indptr = np.arange(0, indices.size + 1, degree, dtype=np.int32)
    A = sparse.csr_array((np.ones(indices.size), indices.ravel(), indptr))
    print_row("unsorted", *measure_seconds_and_gigabytes(partial(sg.degree_matrix, A)))
    A.sort_indices()
    print_row("sorted", *measure_seconds_and_gigabytes(partial(sg.degree_matrix, A)))


def list_comparisons(G, A):
    """Yield each function, its arguments, and its peers on the graph and the matrix."""
    n, nodes, weight = len(G), list(G), {"weight": "weight"}
    rows, labels = np.arange(0, n, 4), (np.arange(n) % 4 > 0).astype(int)
    S, T = set(nodes[::4]), set(G) - set(nodes[::4])
    upper = sparse.triu(A).tocoo()
    H = igraph.Graph(n, np.column_stack(upper.coords))

    def score_matrix():
        indicator = sparse.csr_array((np.ones(n), (np.arange(n), labels)))
        quotient = (indicator.T @ A @ indicator).toarray()
        return (1 - quotient.diagonal() / quotient.sum(axis=1)).sum()

    def cut_rows():
        return A[rows].sum(axis=0) @ labels

    yield sg.adjacency_matrix, (), (), partial(nx.adjacency_matrix, G), A.copy
    yield (
        sg.laplacian_matrix,
        (),
        (),
        partial(nx.laplacian_matrix, G),
        partial(csgraph.laplacian, A),
    )
    yield (
        sg.degree_matrix,
        (),
        (),
        lambda: dict(G.degree(**weight)),
        lambda: sparse.diags_array(A.sum(axis=1), format="csr"),
    )
    yield (
        sg.incidence_matrix,
        (),
        (),
        partial(nx.incidence_matrix, G, oriented=True, **weight) if n < 10**4 else None,
        None,
    )
    yield (
        sg.connected_components,
        (),
        (),
        lambda: list(nx.connected_components(G)),
        lambda: list(map(set, H.connected_components())),
    )
    yield (
        sg.depth_first_search,
        (),
        (),
        lambda: list(nx.dfs_labeled_edges(G)),
        partial(csgraph.depth_first_order, A, 0),
    )
    yield (
        sg.volume,
        (S,),
        (rows,),
        partial(nx.volume, G, S, **weight),
        lambda: A[rows].sum(),
    )
    yield sg.cut_weight, (S,), (rows,), partial(nx.cut_size, G, S, **weight), cut_rows
    yield (
        sg.conductance,
        (S,),
        (rows,),
        partial(nx.conductance, G, S, **weight),
        score_matrix,
    )
    yield (
        sg.normalized_cut,
        ([S, T],),
        (labels,),
        partial(nx.normalized_cut_size, G, S, T, **weight),
        score_matrix,
    )


def compare_containers():
    """Milliseconds from a graph, ArrayGraph and matrix; NetworkX; SciPy or igraph."""
    for edge_count in (100, 10_000, 1_000_000):
        if not is_selected(f"{edge_count:,} edges"):
            continue
        A = generate_matrix("power_law", edge_count, weighted=True)
        G = Case("", A, 2).graph()
        stored = sg.ArrayGraph(G)
        for function, by_node, by_row, *peer_calls in list_comparisons(G, A):
            calls = [partial(function, each, *by_node) for each in (G, stored)]
            calls += [partial(function, A, *by_row), *peer_calls]
            times = [1e3 * measure_seconds(x) if x else "        -" for x in calls]
            print_row(f"{function.__name__}, {edge_count:,} edges", *times)
