"""The edge cut at 3% imbalance, against Mt-KaHyPar, METIS and known bisections.

All partitioners get the same threads and the same integer weights. The peers' times
exclude the conversion of the matrix; specgraph's times are those of the public call.
"""

import csv
import functools
import math
import time
from typing import NamedTuple

import mtkahypar
import networkx as nx
import numpy as np
import pymetis
from scipy import sparse

import specgraph as sg
from specgraph._runtime import get_thread_count
from tests import datasets
from tests.benchmarks import cases

IMBALANCE = 0.03
REAL_GRAPHS = (
    "mesh_4elt",
    "walshaw_t60k",
    "walshaw_wing_nodal",
    "power_grid",
    "district_pa_tract",
    "lastfm_asia",
    "ca_condmat",
    "deezer_europe",
    "fb100_johns_hopkins55",
    "credit_education",
    "github_musae",
)
# A call that is shorter than this many seconds is repeated, and its best time is used.
REPEAT_BELOW = 0.1


class Result(NamedTuple):
    cut: float
    seconds: float
    max_size: int


def generate_matrix(kind, edge_count, is_weighted):
    A = cases.synthetic(kind, edge_count, is_weighted)
    if is_weighted:
        A.data = np.ceil(10 * A.data)
    return A


def load_matrix(name):
    return sg.adjacency_matrix(cases.load_real_graph(name))


def iterate_cases(ks, edge_count, with_real=True):
    """Yield the selected cases: generated graphs, weighted and not, then real ones."""
    builders = {
        f"{kind} {edge_count:,}{' weighted' * is_weighted}": functools.partial(
            generate_matrix, kind, edge_count, is_weighted
        )
        for kind in ("mesh", "road", "power_law", "block_model")
        for is_weighted in (False, True)
    }
    side = math.isqrt(edge_count // 2)
    builders[f"grid {edge_count:,}"] = lambda: sg.adjacency_matrix(
        nx.grid_2d_graph(side, side)
    )
    for name in filter(cases.available, REAL_GRAPHS if with_real else ()):
        builders[name] = functools.partial(load_matrix, name)
    for name, build in builders.items():
        selected_ks = [k for k in ks if cases.selected(f"{name} k={k}")]
        A = build() if selected_ks else None
        yield from (cases.Case(f"{name} k={k}", A, k) for k in selected_ks)


def measure_call(A, partition, get_labels):
    """Time `partition`, and score the labels that `get_labels` reads from it."""
    times = []
    while len(times) < 3 and sum(times) < REPEAT_BELOW:
        start = time.perf_counter()
        result = partition()
        times.append(time.perf_counter() - start)
    labels = np.asarray(get_labels(result))
    is_cut = labels.repeat(np.diff(A.indptr)) != labels[A.indices]
    return Result(A.data[is_cut].sum() / 2, min(times), np.bincount(labels).max())


def run_specgraph(A, k, **options):
    seed = cases.selection["seed"]
    return measure_call(
        A,
        lambda: sg.spectral_partition(A, k, objective="edge", seed=seed, **options),
        lambda partition: partition.labels,
    )


@functools.cache
def initialize_mtkahypar():
    return mtkahypar.initialize(get_thread_count(), False)


def run_mtkahypar(A, k):
    initializer = initialize_mtkahypar()
    mtkahypar.set_seed(cases.selection["seed"])
    context = initializer.context_from_preset(mtkahypar.PresetType.QUALITY)
    context.set_partitioning_parameters(k, IMBALANCE, mtkahypar.Objective.CUT)
    context.logging = False
    n, upper = A.shape[0], sparse.triu(A).tocoo()
    edges = list(zip(upper.row.tolist(), upper.col.tolist(), strict=True))
    weights = upper.data.astype(int).tolist()
    graph = initializer.create_graph(context, n, len(edges), edges, [1] * n, weights)
    return measure_call(
        A, lambda: graph.partition(context), lambda result: result.get_partition()
    )


def run_metis(A, k):
    """Run k-way METIS, and for a bisection the recursive one if its cut is lower."""
    adjacency = pymetis.CSRAdjacency(
        A.indptr.astype(np.int64), A.indices.astype(np.int64)
    )
    partition = functools.partial(
        pymetis.part_graph,
        k,
        adjacency,
        eweights=None if (A.data == 1).all() else A.data.astype(np.int64),
        options=pymetis.Options(ufactor=round(1000 * IMBALANCE)),
    )
    return min(
        measure_call(
            A,
            functools.partial(partition, recursive=is_recursive),
            lambda result: result.vertex_part,
        )
        for is_recursive in {False, k == 2}
    )


def compare_with_peer(selected_cases, run_peer, effort):
    run_specgraph(generate_matrix("mesh", 20_000, False), 4)  # Loads the kernels.
    cases.show("", "      cut peer's cut   seconds    peer's")
    cut_ratios, time_ratios = [], []
    for case in selected_cases:
        actual = run_specgraph(case.matrix, case.k, effort=effort)
        assert actual.max_size <= (1 + IMBALANCE) * math.ceil(case.n / case.k)
        peer = run_peer(case.matrix, case.k)
        cuts = (f"{result.cut:9.0f}" for result in (actual, peer))
        cases.show(case.name, *cuts, actual.seconds, peer.seconds)
        cut_ratios.append(actual.cut / peer.cut)
        time_ratios.append(actual.seconds / peer.seconds)
    cases.summarize_ratios("cut over the peer's", cut_ratios)
    cases.summarize_ratios("time over the peer's", time_ratios)


def edge_cut_default():
    """The default effort against Mt-KaHyPar's quality preset."""
    compare_with_peer(iterate_cases((2, 16, 64), 100_000), run_mtkahypar, 1)


def edge_cut_fast():
    """effort=0.1 against METIS, from 50,000 edges up."""
    all_cases = iterate_cases((2, 16, 64), 100_000)
    large_cases = (case for case in all_cases if case.matrix.nnz >= 2 * 50_000)
    compare_with_peer(large_cases, run_metis, 0.1)


def edge_cut_many_clusters():
    """k=1,000 on a million edges against METIS."""
    compare_with_peer(iterate_cases((1000,), 1_000_000, with_real=False), run_metis, 1)


def edge_cut_bisections():
    """effort=10 against the bisections of the graph partitioning archive."""
    path = datasets.DATA_DIRECTORY / "best_bisections.csv"
    ratios = []
    for row in csv.DictReader(path.read_text().splitlines() if path.exists() else []):
        if cases.selected(row["graph"]):
            A = sg.adjacency_matrix(datasets.load(row["graph"]))
            actual = run_specgraph(A, 2, max_size=int(row["max_size"]), effort=10)
            best_cut = float(row["best_cut"])
            cases.show(row["graph"], actual.cut, best_cut, actual.seconds)
            ratios.append(actual.cut / best_cut)
    cases.summarize_ratios("cut over the best known", ratios)
