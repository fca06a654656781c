"""Communities, local clusters, summaries and comparisons, beside their peers."""

import random
import statistics
import time
from functools import partial

import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import specgraph as sg
from tests.benchmarks.cases import (
    cases,
    generate_matrix,
    is_available,
    is_selected,
    load_real_graph,
    print_row,
    summarize_ratios,
)
from tests.benchmarks.graphs import KINDS
from tests.benchmarks.timing import time_call
from tests.sweep.pagerank import sweep_pagerank

COMMUNITY_GRAPHS = (
    "mesh_4elt",
    "walshaw_t60k",
    "power_grid",
    "lastfm_asia",
    "ca_condmat",
    "deezer_europe",
    "fb100_johns_hopkins55",
    "github_musae",
)
FAIR_GRAPHS = {"lastfm_asia": "country_fnm", "dblp_fnm": "continent"}
LOCAL_GRAPHS = {"email_eu_core": 60, "lastfm_asia": 100, "ca_condmat": 100}


def select_names(names):
    return [name for name in names if is_available(name) and is_selected(name)]


def measure_call(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def build_igraph(A):
    upper = sparse.triu(A).tocoo()
    graph = igraph.Graph(A.shape[0], np.column_stack(upper.coords).tolist())
    return graph, None if (upper.data == 1).all() else upper.data.tolist()


def run_leiden(graph, weights, seed=0):
    """Run igraph's Leiden until it is stable, and return the modularity."""
    random.seed(seed)
    return graph.community_leiden("modularity", weights, n_iterations=-1).modularity


def communities():
    """Matrix, 3 seeds: seconds, igraph's; modularity, mean ratio, worst ratio."""
    makers = {
        name: lambda name=name: sg.adjacency_matrix(load_real_graph(name))
        for name in select_names(COMMUNITY_GRAPHS)
    } | {
        name: partial(generate_matrix, kind, edge_count, weighted=edge_count > 10_000)
        for edge_count in (10_000, 100_000)
        for kind in KINDS
        if is_selected(name := f"{kind} {edge_count:,}")
    }
    sg.find_communities(generate_matrix("mesh", 10_000))
    speedups, ratios = [], []
    for name, make in makers.items():
        A = make()
        graph, weights = build_igraph(A)
        runs = [measure_call(sg.find_communities, A, seed=seed) for seed in range(3)]
        seconds, scores = np.array([(t, result.score) for t, result in runs]).T
        peer_runs = [
            measure_call(run_leiden, graph, weights, seed) for seed in range(3)
        ]
        peer_seconds, peer_scores = np.array(peer_runs).T
        speedups.append(peer_seconds.mean() / seconds.mean())
        ratios.append(scores.mean() / peer_scores.mean())
        worst_ratio = scores.min() / peer_scores.max()
        times = seconds.mean(), peer_seconds.mean()
        print_row(
            name, *times, scores.mean(), f"{ratios[-1]:.4f}", f"{worst_ratio:.4f}"
        )
    summarize_ratios("times faster", speedups)
    if ratios:
        print(f"=> modularity over igraph's: {statistics.geometric_mean(ratios):.4f}")


def fair_communities():
    """Under the group guarantee at slack 0.2: seconds, modularity, balance and k."""
    for name in select_names(FAIR_GRAPHS):
        G, groups = load_real_graph(name), FAIR_GRAPHS[name]
        sg.find_communities(G, groups=groups)
        seconds, result = measure_call(sg.find_communities, G, groups=groups)
        print_row(
            name, seconds, result.score, sg.group_balance(G, result, groups), result.k
        )


def local_clusters():
    """Mean seconds and conductance of 20 sources: specgraph, PageRank, NetworkX."""
    for name in select_names(LOCAL_GRAPHS):
        A, max_size = sg.adjacency_matrix(load_real_graph(name)), LOCAL_GRAPHS[name]
        G = nx.Graph(A)
        sources = np.random.default_rng(0).choice(len(G), 20, replace=False).tolist()
        row = []
        for find_cluster in (
            partial(sg.find_local_cluster, G, max_size=max_size),
            partial(sweep_pagerank, A, max_size=max_size),
            lambda source, G=G, cutoff=max_size: nx.community.greedy_source_expansion(
                G, source=source, cutoff=cutoff
            ),
        ):
            seconds, clusters = measure_call(list, map(find_cluster, sources))
            conductances = [sg.conductance(A, cluster) for cluster in clusters]
            row += [seconds / len(sources), np.mean(conductances)]
        print_row(name, *row)


def locality():
    """Local clusters of up to 100: seconds at 10,000 and 1,000,000 nodes; ratio."""
    for kind, edges_per_node in (("mesh", 3), ("power_law", 5)):
        if not is_selected(kind):
            continue
        times = []
        for n in (10_000, 1_000_000):
            upper = sparse.triu(generate_matrix(kind, edges_per_node * n))
            G = nx.Graph(zip(upper.row.tolist(), upper.col.tolist(), strict=True))
            sources = np.random.default_rng(0).choice(len(G), 20).tolist()
            clusters = map(partial(sg.find_local_cluster, G, max_size=100), sources)
            times.append(measure_call(list, clusters)[0] / len(sources))
            del G, clusters
        print_row(kind, *times, times[1] / times[0])


def analysis_interfaces():
    """Seconds from a NetworkX graph, an ArrayGraph and a matrix; then of a peer."""
    for case in cases(ks=(10,), real=False):
        if "weighted" not in case.name and case.kind in ("block_model", "mesh"):
            time_interfaces(case)


def time_interfaces(case):
    G, k = case.graph(), case.k
    containers = G, sg.ArrayGraph(G), case.matrix
    partition = sg.spectral_partition(G, k)
    labels = partition.labels, sg.find_communities(case.matrix).labels
    values, sets = np.arange(case.n, dtype=float), partition.communities
    graph, weights = build_igraph(case.matrix)
    sg.describe_partition(case.matrix, labels[0])
    calls = {
        "spectral_partition": (lambda G: sg.spectral_partition(G, k), None),
        "find_communities": (sg.find_communities, lambda: run_leiden(graph, weights)),
        "find_local_cluster": (
            lambda G: sg.find_local_cluster(
                G, 0 if G is case.matrix else "node 0", max_size=100
            ),
            lambda: nx.community.greedy_source_expansion(
                G, source="node 0", cutoff=100
            ),
        ),
        "describe_partition": (
            lambda G: sg.describe_partition(G, labels[0]).nodes,
            lambda: nx.community.modularity(G, sets),
        ),
        "compare_partitions": (
            lambda G: sg.compare_partitions(G, labels).agreement,
            lambda: (
                adjusted_rand_score(*labels),
                normalized_mutual_info_score(*labels),
            ),
        ),
        "merge_rare_groups": (lambda G: sg.merge_rare_groups(G, labels[1], 20), None),
        "sweep_cut": (lambda G: sg.sweep_cut(G, values), None),
    }
    print(case.name)
    for name, (call, peer) in calls.items():
        functions = [partial(call, each) for each in containers] + [peer] * bool(peer)
        runs = [
            time_call(lambda f=f: f() is None, cap=10, budget=0.1) for f in functions
        ]
        print_row(f"  {name}", *(run.seconds if run else "     > 10" for run in runs))
