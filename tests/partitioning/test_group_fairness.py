"""The guarantee, checked in exact arithmetic."""

import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import specgraph as sg
from specgraph._partitioner import postprocessing
from specgraph._partitioner.multilevel import search
from specgraph._partitioner.refinement import annealing
from tests import datasets, oracles
from tests.oracles import unfair_groups, with_warnings
from tests.strategies import graphs, groups_for, seeds

slacks = st.sampled_from([0, 0.01, 0.1, 0.2, 0.3, 0.8, 1])


def assert_guaranteed(labels, groups, slack, messages):
    unfair = unfair_groups(labels, groups, slack)
    assert not unfair_groups(labels, groups, slack, rounding=True)
    assert len(messages) <= 1 and (messages or not unfair)
    if unfair and not re.search(r"and \d+ more", messages[0]):
        named = re.findall(r"([^ ]+)(?: of '\w+')? \(\d+ in all\)", messages[0])
        assert set(map(repr, unfair)) <= set(named)


def test_the_four_cycle():
    G = nx.Graph()
    G.add_weighted_edges_from([(0, 1, 10), (2, 3, 10), (1, 2, 2), (0, 3, 2)])
    p = sg.fair_partition(G, groups=[{0, 1}, {2, 3}])
    assert p.communities == [{0, 3}, {1, 2}] and p.score == pytest.approx(5 / 3)
    assert sg.spectral_partition(G).score == pytest.approx(1 / 3)


def test_neither_kind_of_fairness_is_an_error():
    with pytest.raises(sg.InvalidInput, match="spectral_partition"):
        sg.fair_partition(nx.path_graph(4))


@given(graphs(10), st.integers(2, 3), slacks, seeds, st.integers(1, 2))
def test_against_brute_force(G, k, slack, seed, min_size):
    n, W = len(G), sg.adjacency_matrix(G).toarray()
    k, groups = min(k, n), groups_for(n, seed, 3)
    min_size = min(min_size, n // k)
    p, messages = with_warnings(
        sg.fair_partition, G, k, groups=groups, slack=slack, min_size=min_size
    )
    assert_guaranteed(p.labels, groups, slack, messages)
    fair = [
        labels
        for labels in oracles.partitions(n, k)
        if np.bincount(labels).min() >= min_size
        and not unfair_groups(labels, groups, slack)
    ]
    assert bool(messages) == (not fair)
    if fair:
        assert p.score == pytest.approx(min(oracles.cut(W, x) for x in fair), rel=1e-5)


@given(graphs(400), slacks, seeds, st.data())
def test_one_attribute_always_has_an_answer(G, slack, seed, data):
    n = len(G)
    k = data.draw(st.integers(1, min(n, 8)) | st.integers(1, min(n, 60)))
    groups = groups_for(n, seed, data.draw(st.sampled_from([2, 5, 30, 300])))
    if data.draw(st.booleans()):
        groups = [None if row % 3 == 1 else group for row, group in enumerate(groups)]
    low = data.draw(st.just("auto") | st.integers(1, n // k))
    high = data.draw(st.none() | st.integers(-(-n // k), n))
    options = {
        "groups": groups,
        "slack": slack,
        "min_size": low,
        "max_size": high,
        "missing": "ignore",
    }
    p, messages = with_warnings(sg.fair_partition, G, k, **options)
    assert (
        p.k == k
        and min(p.sizes) >= (1 if low == "auto" else low)
        and max(p.sizes) <= (high or n)
    )
    assert_guaranteed(p.labels, groups, slack, messages)
    if low != "auto":
        refined, messages = with_warnings(sg.refine_partition, G, p, **options)
        assert refined.score <= p.score * (1 + 1e-12)
        assert_guaranteed(refined.labels, groups, slack, messages)


@given(graphs(200), st.integers(2, 5), slacks, seeds)
def test_several_attributes_at_once(G, k, slack, seed):
    columns = {
        name: groups_for(len(G), seed + number, 3) for number, name in enumerate("ab")
    }
    for name, groups in columns.items():
        nx.set_node_attributes(G, dict(zip(G, groups, strict=True)), name)
    try:
        p, messages = with_warnings(
            sg.fair_partition, G, min(k, len(G)), groups=["a", "b"], slack=slack
        )
    except sg.Infeasible:
        assert len(G) < 30
        return
    for groups in columns.values():
        assert_guaranteed(p.labels, groups, slack, messages)


def test_attributes_that_cannot_all_be_met():
    G = nx.path_graph(4)
    for name, groups in {"a": "0011", "b": "0101", "c": "0110"}.items():
        nx.set_node_attributes(G, dict(enumerate(groups)), name)
    with pytest.raises(sg.Infeasible, match="every attribute"):
        sg.fair_partition(G, 2, groups=["a", "b", "c"], min_size=2)


@pytest.mark.parametrize("slack", [0, 0.2])
def test_the_repair_alone_keeps_the_guarantee(slack, monkeypatch):
    def skip_annealing(problem, level, candidate, *_):
        return candidate._replace(penalized_objective=1)

    for module in (search, postprocessing, annealing):
        monkeypatch.setattr(module, "anneal", skip_annealing)
    G = nx.ring_of_cliques(12, 10)
    groups = [node // 40 for node in G]
    p = sg.fair_partition(G, 4, groups=groups, slack=slack, min_size=20)
    assert min(p.sizes) >= 20 and not unfair_groups(p.labels, groups, slack)


def test_exact_proportion_with_uneven_sizes():
    G = nx.connected_watts_strogatz_graph(3500, 6, 0.1, seed=0)
    groups = np.repeat([0, 1, 2], [500, 1000, 2000])
    assert (
        sg.group_balance(G, sg.fair_partition(G, 6, groups=groups, slack=0), groups)
        == 1
    )


def test_only_the_rare_group_is_rounded():
    G = datasets.load("highschool_facebook")
    groups = {node: gender or "unknown" for node, gender in G.nodes(data="gender")}
    p, messages = with_warnings(sg.fair_partition, G, 5, groups=groups)
    assert len(messages) == 1 and "'unknown'" in messages[0]
    assert unfair_groups(p.labels, groups.values(), 0.2) == {"unknown"}


def test_the_warning_points_at_the_caller():
    with pytest.warns(sg.FairnessWarning) as caught:
        sg.fair_partition(nx.path_graph(5), 2, groups=[0, 0, 0, 1, 1], slack=0)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "attribute"),
    [
        ("credit_education", "education"),
        ("dblp_fnm", "continent"),
        ("deezer_europe", "gender"),
        ("drugnet", "ethnicity"),
        ("drugnet", "gender"),
        ("email_eu_core", "department"),
        ("facebooknet_fnm", "gender"),
        ("football", "conference"),
        ("german_credit", "gender"),
        ("highschool_facebook", "class"),
        ("highschool_multiplex", "gender"),
        ("lastfm_6countries", "country"),
        ("lastfm_asia", "country"),
        ("lazega_lawyers", "office"),
        ("lazega_lawyers", "age"),
        ("pokec_region", "age_group"),
        ("polblogs", "leaning"),
    ],
)
def test_real_graphs(name, attribute):
    G = datasets.load(name)
    _, messages = with_warnings(
        sg.fair_partition, G, 5, groups=attribute, missing="ignore", store_as="cluster"
    )
    labels, groups = (
        [G.nodes[node].get(key) for node in G] for key in ("cluster", attribute)
    )
    assert set(labels) == set(range(5))
    assert_guaranteed(labels, groups, 0.2, messages)
    # A group with ten members for each cluster never needs rounding.
    assert all(groups.count(x) < 50 for x in unfair_groups(labels, groups, 0.2))


def test_weak_planted_blocks_are_recovered():
    G = sg.fair_sbm(5000, 5, 5, np.array([10, 7, 4, 1]) * 100 / 14_000, seed=1)
    p = sg.fair_partition(G, 5, groups="group")
    assert (
        adjusted_rand_score([block for _, block in G.nodes(data="block")], p.labels)
        > 0.97
    )
