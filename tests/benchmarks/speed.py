"""Time beside the peers, in the same run."""

import functools
from collections import defaultdict

import networkx as nx
import numpy as np

import specgraph as sg
from tests.benchmarks import peers
from tests.benchmarks.cases import cases, print_row, summarize_ratios
from tests.benchmarks.timing import time_call
from tests.calls import CALLS, Inputs

MILLION = (1_000_000,)


def compute_timeout(actual):
    """Return peers eight times our time, or in long cases a little over twice."""
    return float(max(np.clip(8 * actual.seconds, 2, 10), 2.5 * actual.seconds))


def time_candidates(candidates, order, cap, is_good=lambda result: True):
    """Time the candidates; stop each at `cap` or 1.5 times the best good one so far.

    The last winner starts, so that few runs are long. With no finisher, callers let the
    cap stand in for the peers' time, which understates our lead.
    """
    runs = {}
    for name in sorted(candidates, key=lambda name: -order[name]):
        if run := time_call(candidates[name], cap):
            runs[name] = run
            if is_good(run.result) and 1.5 * run.seconds + 0.3 < cap:
                cap, order[name] = 1.5 * run.seconds + 0.3, max(order.values()) + 1
    return runs


def find_best_peer(case, candidates, order, cap, reference_cut=np.inf):
    """Return the name, time and cut of the fastest whose cut is near the best.

    A peer whose cut is well above specgraph's does not shorten the others' time.
    """
    cut = functools.partial(sg.normalized_cut, case.matrix)
    runs = time_candidates(
        candidates, order, cap, lambda labels: cut(labels) <= 1.1 * reference_cut
    )
    cuts = {name: cut(run.result) for name, run in runs.items()}
    good = [name for name in runs if cuts[name] <= 1.1 * min(cuts.values())]
    name = min(good, key=lambda name: runs[name].seconds, default=None)
    return (
        (name, runs[name].seconds, cuts[name]) if name else ("none in time", cap, None)
    )


def clustering():
    """spectral_clustering from a matrix: our time, the best peer's, the cut ratio."""
    speedups, cuts, orders = [], [], defaultdict(lambda: defaultdict(int))
    for case in cases(min_nodes=10_000):
        arguments = case.matrix, case.k
        actual = time_call(functools.partial(sg.spectral_clustering, *arguments), 300)
        candidates = {
            name: functools.partial(f, *arguments) for name, f in peers.SPECTRAL.items()
        }
        name, seconds, cut = find_best_peer(
            case,
            candidates,
            orders[case.kind],
            compute_timeout(actual),
            actual.result.score,
        )
        speedups.append(seconds / actual.seconds)
        cuts += [actual.result.score / cut] if cut else []
        print_row(
            case.name, actual.seconds, seconds, cuts[-1] if cut else "        -", name
        )
    summarize_ratios("times faster", speedups)
    summarize_ratios("cut over the peer's", cuts)


def fair():
    """fair_partition from a matrix: our time and sparse FairSC's, and the balances."""
    speedups = []
    for case in cases(ks=(2, 10), min_nodes=20_000):
        A, k, groups = case.matrix, case.k, case.groups()
        actual = time_call(functools.partial(sg.fair_partition, A, k, groups=groups))
        peer = time_call(functools.partial(peers.eigsh_kmeans, A, k, groups), 3)
        balances = [
            sg.group_balance(A, run.result, groups) for run in (actual, peer) if run
        ]
        speedups.append((peer.seconds if peer else 3.0) / actual.seconds)
        print_row(
            case.name, actual.seconds, peer.seconds if peer else "      > 3", *balances
        )
    summarize_ratios("times faster", speedups)


def metis():
    """spectral_partition from a matrix: our time, METIS's, and the cut ratio."""
    times, cuts = defaultdict(list), []
    for case in cases():
        A, k = case.matrix, case.k
        actual = time_call(functools.partial(sg.spectral_partition, A, k))
        peer = time_call(functools.partial(peers.metis, A, k))
        smallest = np.bincount(peer.result, minlength=k).min()
        cut = "        -"
        if smallest:  # Cuts are compared at METIS's smallest cluster.
            like = sg.spectral_partition(A, k, min_size=smallest)
            cuts.append(cut := like.score / sg.normalized_cut(A, peer.result))
        size = "real" if case.name.split()[1].startswith("k") else case.name.split()[1]
        times[size].append(actual.seconds / peer.seconds)
        print_row(case.name, actual.seconds, peer.seconds, cut)
    for size, ratios in times.items():
        summarize_ratios(f"time over METIS's, {size}", ratios)
    summarize_ratios(
        "time over METIS's, all", [x for ratios in times.values() for x in ratios]
    )
    summarize_ratios("cut over METIS's", cuts)


def fiedler():
    """fiedler_value from a graph: our time, NetworkX's best, relative difference."""
    speedups, orders = [], defaultdict(lambda: defaultdict(int))
    for case in cases(ks=(2,), min_nodes=4000):
        G = case.graph()
        actual = time_call(functools.partial(sg.fiedler_value, G))
        candidates = {
            method: functools.partial(
                nx.algebraic_connectivity, G, method=method, seed=0
            )
            for method in peers.FIEDLER_METHODS
        }
        runs = time_candidates(candidates, orders[case.kind], compute_timeout(actual))
        name = min(runs, key=lambda name: runs[name].seconds, default=None)
        seconds = runs[name].seconds if name else compute_timeout(actual)
        speedups.append(seconds / actual.seconds)
        error = float(runs[name].result / actual.result - 1) if name else "        -"
        print_row(case.name, actual.seconds, seconds, error, name or "none in time")
    summarize_ratios("times faster", speedups)


def pipeline():
    """From a million edges: specgraph, the best pipeline; plain, then fair."""
    speedups, orders = defaultdict(list), defaultdict(lambda: defaultdict(int))
    for case in cases(ks=(10,), sizes=MILLION, real=False):
        G, A, k, groups = case.graph(), case.matrix, case.k, case.groups()
        nx.set_node_attributes(G, dict(zip(G, groups.tolist(), strict=True)), "group")
        # Every pipeline starts with the same conversion, so it is timed once.
        reading = time_call(
            lambda G=G: nx.to_scipy_sparse_array(G, dtype=float).nnz
        ).seconds
        candidates = {"METIS": peers.metis, **peers.SPECTRAL}
        candidates = {
            name: functools.partial(f, A, k) for name, f in candidates.items()
        }
        name, plain, _ = find_best_peer(case, candidates, orders[case.kind], 3.0)
        fairsc = time_call(functools.partial(peers.eigsh_kmeans, A, k, groups), 3)
        times = []
        for function, options, peer in (
            (sg.spectral_partition, {}, plain),
            (sg.fair_partition, {"groups": "group"}, fairsc.seconds if fairsc else 3),
        ):
            actual = time_call(functools.partial(function, G, k, **options)).seconds
            speedups[function.__name__].append((reading + peer) / actual)
            times += [actual, reading + peer]
        print_row(case.name, *times, name)
    for name, ratios in speedups.items():
        summarize_ratios(f"{name}, times faster", ratios)


def basics():
    """Matrices and cut scores from a graph: times faster than NetworkX."""
    speedups = defaultdict(list)
    for case in cases(ks=(2,), sizes=(10_000, 1_000_000), real=False):
        G, w = case.graph(), {"weight": "weight"}
        S, T = set(list(G)[::4]), set(G) - set(list(G)[::4])
        pairs = {
            "matrices": [
                (sg.adjacency_matrix, nx.adjacency_matrix, (), ()),
                (sg.laplacian_matrix, nx.laplacian_matrix, (), ()),
            ],
            "scores": [
                (sg.volume, nx.volume, (S,), (S,)),
                (sg.cut_weight, nx.cut_size, (S,), (S,)),
                (sg.conductance, nx.conductance, (S,), (S,)),
                (sg.normalized_cut, nx.normalized_cut_size, ([S, T],), (S, T)),
            ],
        }
        row = []
        for kind, entries in pairs.items():
            for actual, reference, *arguments in entries:
                mine, peer = (
                    time_call(
                        lambda f=f, a=a, G=G, w=w: f(G, *a, **w) is None, budget=0.2
                    ).seconds
                    for f, a in zip((actual, reference), arguments, strict=True)
                )
                speedups[kind].append(peer / mine)
                row += [actual.__name__, f"{peer / mine:.1f}"]
        print_row(case.name, *row)
    for kind, ratios in speedups.items():
        summarize_ratios(f"{kind}, times faster", ratios)


def functions():
    """Every function: seconds from a graph, then a matrix, at each size."""
    sized = [case for case in cases(ks=(2,), real=False) if "block_model" in case.name]
    rows = defaultdict(list)
    for case in (case for case in sized if "weighted" not in case.name):
        for G in (case.graph(), case.matrix):
            inputs = Inputs.of(G)
            for name, call in CALLS.items():
                run = time_call(
                    lambda c=call, G=G, x=inputs: c(G, x) is None, budget=0.05
                )
                rows[name].append(run.seconds)
    for name, seconds in rows.items():
        print_row(name, *seconds)
