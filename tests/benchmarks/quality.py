"""Cuts against published figures, and recovery of known clusters."""

import itertools
import statistics

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import specgraph as sg
from tests import datasets
from tests.benchmarks import peers
from tests.benchmarks.cases import (
    REAL,
    is_available,
    is_selected,
    load_real_graph,
    print_row,
    summarize_ratios,
)

SEEDS = range(5)
# FNM (Li, Wang and Merchant 2023) at k=5: its normalized cut and smallest cluster at
# slack 0.2 and 0.8. Each is the better of the authors' plot and a parameter search with
# their code.
FNM = {
    ("facebooknet_fnm", "gender"): ((1.5401, 18), (1.3783, 18)),
    ("german_credit", "gender"): ((1.4980, 181), (1.4285, 104)),
    ("dblp_fnm", "continent"): ((0.2360, 42), (0.0502, 54)),
    ("lastfm_6countries", "country"): ((1.9548, 9), (0.3863, 18)),
    ("lastfm_asia", "country_fnm"): ((0.6987, 95), (0.2651, 64)),
    ("deezer_europe", "gender"): ((0.2158, 22), (0.0380, 21)),
    ("credit_education", "education"): ((0.0492, 3665), (0.0338, 3677)),
}


def _median_cut(function, *arguments, **options):
    return statistics.median(
        function(*arguments, seed=s, **options).score for s in SEEDS
    )


def _real(names):
    return [name for name in names if is_available(name) and is_selected(name)]


def fair_cut():
    """Our median cut at k=5, FNM's, and their ratio."""
    for column, slack in enumerate((0.2, 0.8)):
        ratios = []
        for (name, groups), figures in FNM.items():
            if _real([name]):
                reference, smallest = figures[column]
                options = {"groups": groups, "slack": slack, "min_size": smallest}
                actual = _median_cut(
                    sg.fair_partition, load_real_graph(name), 5, **options
                )
                ratios.append(actual / reference)
                print_row(name, actual, reference, ratios[-1])
        summarize_ratios(f"cut over FNM's at slack {slack}", ratios)


def plain_cut():
    """Our median cut at k=10 and the peer's smallest cluster, the peer's, the ratio."""
    for peer in (peers.eigsh_kmeans_best_of_ten, peers.metis):
        ratios = []
        for name in _real(REAL):
            A = sg.adjacency_matrix(load_real_graph(name))
            labels = peer(A, 10)
            actual = _median_cut(
                sg.spectral_partition, A, 10, min_size=np.bincount(labels).min()
            )
            reference = sg.normalized_cut(A, labels)
            ratios.append(actual / reference)
            print_row(name, actual, reference, ratios[-1])
        summarize_ratios(f"cut over that of {peer.__name__}", ratios)


def _agreement(score, G, attribute, partition):
    return float(score([G.nodes[node][attribute] for node in G], partition.labels))


def recovery():
    """Agreement with known clusters under default options: median and worst."""
    known = {
        "polblogs": ("leaning", 2),
        "email_eu_core": ("department", 42),
        "football": ("conference", 12),
    }
    for name in _real(known):
        G, (attribute, k) = load_real_graph(name), known[name]
        results = [sg.spectral_partition(G, k, seed=seed) for seed in SEEDS]
        scores = [
            _agreement(adjusted_mutual_info_score, G, attribute, p) for p in results
        ]
        print_row(f"{name}, AMI", statistics.median(scores), min(scores))
    n, odds = 50_000, np.array([10, 7, 4, 1])
    probabilities = odds * 100 / (n / 25 * (odds @ [1, 4, 4, 16]))
    scores = []
    for seed in range(3 if is_selected("fair_sbm") else 0):
        G = sg.fair_sbm(n, 5, 5, probabilities, seed=seed)
        p = sg.fair_partition(G, 5, groups="group", seed=seed)
        scores.append(_agreement(adjusted_rand_score, G, "block", p))
    if scores:
        print_row("fair_sbm, degree 100, ARI", statistics.median(scores), min(scores))
    fair, plain = [], []
    for seed in SEEDS:
        G, R = sg.representation_sbm(1200, 5, 240, (0.4, 0.3, 0.2, 0.1), seed=seed)
        p = sg.fair_partition(G, 5, representation=R, seed=seed)
        fair.append(_agreement(adjusted_rand_score, G, "block", p))
        plain.append(
            _agreement(adjusted_rand_score, G, "block", sg.spectral_clustering(G, 5))
        )
    print_row("representation_sbm, ARI", statistics.median(fair), min(fair))
    print_row("  plain clustering there, ARI", statistics.median(plain))


def individual():
    """Cases in which some slack matches low-rank NRepSC on both cut and gap."""
    for name in _real(("lazega_lawyers", "cs_aarhus", "highschool_multiplex")):
        G, R = datasets.load(name), datasets.load(name, layer="representation")
        settings = list(itertools.product(range(2, 6), (10, 4, 2)))
        wins = sum(matches_nrepsc(G, R, k, len(G) // part) for k, part in settings)
        print_row(name, f"{wins} of {len(settings)}")


def matches_nrepsc(G, R, k, rank):
    reference = sg.spectral_clustering(G, k, representation=R, rank=rank)
    gap = sg.representation_gap(G, reference, R)
    results = (
        sg.fair_partition(
            G,
            k,
            representation=R,
            representation_slack=step / 10,
            min_size=min(reference.sizes),
        )
        for step in range(11)
    )
    return any(
        p.score <= reference.score + 1e-9
        and sg.representation_gap(G, p, R) <= gap + 1e-9
        for p in results
    )


def effort():
    """The median cut at k=10 with effort 1 and 10, and their ratio."""
    ratios = []
    for name in _real(REAL):
        A = sg.adjacency_matrix(load_real_graph(name))
        low, high = (
            _median_cut(sg.spectral_partition, A, 10, effort=e) for e in (1, 10)
        )
        ratios.append(high / low)
        print_row(name, low, high, ratios[-1])
    summarize_ratios("cut at effort 10 over effort 1", ratios)
