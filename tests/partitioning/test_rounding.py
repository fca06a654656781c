"""Groups are rounded only if integer counts force it, and as little as possible."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgraph as sg
from tests import oracles
from tests.oracles import unfair_groups, with_warnings
from tests.strategies import groups_for, seeds


def rank_rounding(labels, groups, slack, k):
    """Return the number of rounded groups, and minus the lowest balance of those."""
    labels, groups = np.array(labels), np.array(groups)
    unfair, balances = unfair_groups(labels, groups, slack), [Fraction(1)]
    for group in (x for x in unfair if (groups == x).sum() >= k):
        for cluster in range(k):
            actual = int(((labels == cluster) & (groups == group)).sum()) * len(labels)
            expected = int((labels == cluster).sum() * (groups == group).sum())
            balances.append(Fraction(min(actual, expected), max(actual, expected)))
    return len(unfair), -min(balances)


@given(
    st.integers(4, 9), st.integers(2, 3), st.sampled_from([0, 0.05, 0.2, 0.4]), seeds
)
def test_rounding_against_brute_force(n, k, slack, seed):
    groups = groups_for(n, seed, 4)
    p, _ = with_warnings(
        sg.fair_partition, nx.path_graph(n), k, groups=groups, slack=slack
    )
    expected = min(
        rank_rounding(labels, groups, slack, k)
        for labels in oracles.partitions(n, k)
        if not unfair_groups(labels, groups, slack, rounding=True)
    )
    assert rank_rounding(p.labels, groups, slack, k) == expected


def test_rounding_keeps_the_best_balance():
    G, groups = nx.path_graph(7), np.array(list("aabbccc"))
    with pytest.warns(sg.FairnessWarning, match="the group 'c'"):
        p = sg.fair_partition(G, 2, groups=groups)
    assert sg.group_balance(G, p, groups) == pytest.approx(7 / 9)


@pytest.mark.parametrize(("n", "k"), [(61, 4), (301, 5), (1201, 3)])
def test_one_rare_group_does_not_relax_the_others(n, k):
    G, groups = nx.connected_watts_strogatz_graph(n, 4, 0.2, seed=0), np.arange(n) // k
    p, messages = with_warnings(sg.fair_partition, G, k, groups=groups)
    assert unfair_groups(p.labels, groups, 0.2) == {n // k} and len(messages) == 1


def test_uneven_sizes_avoid_rounding():
    # Seven members are in proportion only if two of five clusters are twice as large.
    G = nx.connected_watts_strogatz_graph(701, 4, 0.2, seed=0)
    groups = np.repeat([0, 1, 2], [7, 1, 693])
    p, _ = with_warnings(sg.fair_partition, G, 5, groups=groups)
    assert unfair_groups(p.labels, groups, 0.2) == {1}


def test_a_warning_about_many_groups_is_short():
    G = nx.cycle_graph(90)
    _, [message] = with_warnings(sg.fair_partition, G, 5, groups=np.arange(90) // 3)
    assert "30 groups" in message and "merge_rare_groups" in message
    assert max(map(len, message.splitlines())) < 200


@pytest.mark.parametrize("seed", range(8))
def test_planted_solutions_for_several_attributes(seed):
    rng = np.random.default_rng(seed)
    k, size, attribute_count = (
        rng.integers(2, 9),
        rng.choice([6, 12, 60]),
        rng.integers(2, 5),
    )
    G = nx.connected_watts_strogatz_graph(k * size, 4, 0.2, seed=seed)
    order, names = rng.permutation(len(G)), list("abcd")[:attribute_count]
    for name in names:  # Each hidden cluster has the same counts.
        column = np.concatenate([rng.permutation(size) % 3 for _ in range(k)])
        nx.set_node_attributes(G, dict(enumerate(column[order].tolist())), name)
    slack = [0, 0.1][seed % 2]
    p = sg.fair_partition(G, k, groups=names, slack=slack, min_size=size // 2)
    assert sg.group_balance(G, p, names) >= 1 - slack


def test_many_attributes_on_a_large_graph_need_no_integer_program():
    G, rng = nx.grid_2d_graph(100, 100), np.random.default_rng(0)
    for name in "abcd":
        nx.set_node_attributes(
            G, dict(zip(G, rng.integers(8, size=len(G)).tolist(), strict=True)), name
        )
    p = sg.fair_partition(G, 40, groups=list("abcd"))
    assert sg.group_balance(G, p, list("abcd")) >= 0.8


def test_each_attribute_has_its_own_slack():
    G = nx.ring_of_cliques(4, 10)
    for node in G:
        G.nodes[node].update(side=node // 20, parity=node // 10 % 2)
    options = {"groups": ["side", "parity"], "slack": {"side": 0, "parity": 1}}
    p = sg.fair_partition(G, 2, **options)
    assert sg.group_balance(G, p, "side") == 1
    report = sg.fairness_report(G, p, **options)
    assert all(report.shares["within"]) and report.slack == options["slack"]
    with pytest.raises(sg.InvalidInput, match="parity"):
        sg.fair_partition(G, 2, groups=["side", "parity"], slack={"side": 0})
