"""Fairness scores, reports and trade-offs."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import specgraph as sg
from tests import oracles
from tests.strategies import groups_for, seeds


@given(st.integers(1, 40), seeds)
def test_scores_against_their_definitions(n, seed):
    G, rng = nx.empty_graph(n), np.random.default_rng(seed)
    labels, groups = (
        np.unique(groups_for(n, seed + s, 3), return_inverse=True)[1] for s in (0, 1)
    )
    H, R = np.eye(labels.max() + 1)[labels], rng.random((n, n)) < 0.2
    counts = H.T @ np.eye(groups.max() + 1)[groups]
    q = counts / np.outer(counts.sum(axis=1), counts.sum(axis=0) / n)
    assert sg.group_balance(G, labels, groups) == pytest.approx(
        min(q.min(), 1 / q.max())
    )
    assert sg.average_balance(G, labels, groups) == pytest.approx(
        np.mean(counts.min(axis=1) / counts.max(axis=1))
    )
    each = [row.min() / row.max() if row.any() else 1 for row in R @ H]
    assert sg.individual_balance(G, labels, R, store_as="b") == pytest.approx(
        np.mean(each)
    )
    assert [b for _, b in G.nodes(data="b")] == pytest.approx(each)
    assert sg.representation_gap(G, labels, R) == pytest.approx(
        oracles.gap(R, labels), abs=1e-12
    )
    cells = sg.fairness_report(G, labels, groups=groups).attributes[0].shares
    assert {c.group for c in cells if not c.within} == oracles.unfair_groups(
        labels, groups, 0.2
    )


def test_the_report():
    G = nx.relabel_nodes(nx.karate_club_graph(), {33: "<b>$33</b>"})
    nx.set_node_attributes(
        G, {v: "<script>" if len(G[v]) > 3 else "a&b" for v in G}, "<i>"
    )
    p = sg.spectral_partition(G, 2)
    report = sg.fairness_report(G, p, groups=["club", "<i>"], representation=G)
    data = json.loads(json.dumps(report.to_dict()))
    assert data["sizes"] == p.sizes and data["normalized_cut"] == p.score
    assert data["attributes"][0]["group_balance"] == sg.group_balance(G, p, "club")
    assert sum(cell["count"] for cell in data["attributes"][1]["shares"]) == 34
    assert (
        data["representation"]["shuffled_gap"]
        < data["representation"]["gap"]
        == sg.representation_gap(G, p, G)
    )
    for text in ("<script>", "<b>$33</b>", "<i>", "a&b"):
        assert text in str(report) and text not in report._repr_html_()
    assert "&lt;script&gt;" in report._repr_html_()


def test_the_tradeoff():
    G = nx.connected_caveman_graph(6, 10)
    groups, R = [node // 30 for node in G], nx.cycle_graph(60)
    for options in (
        {"groups": groups},
        {"representation": R},
        {"groups": groups, "representation": R},
    ):
        tradeoff = sg.fairness_tradeoff(G, 3, slacks=[1, 0.5, 0, 0.2], **options)
        assert (
            tradeoff.cuts == sorted(tradeoff.cuts, reverse=True)
            and tradeoff.cuts[0] > tradeoff.cuts[-1]
        )
        assert tradeoff.cuts == pytest.approx(
            [sg.normalized_cut(G, p) for p in tradeoff.partitions]
        )
        for slack, balance in zip(
            tradeoff.slacks, tradeoff.balances or (), strict=False
        ):
            assert balance >= 1 - slack
        assert (
            len(str(tradeoff).splitlines()) == 6 and "<table>" in tradeoff._repr_html_()
        )
    for bad in ([], [2], 0.5):
        with pytest.raises(sg.InvalidInput, match="slacks"):
            sg.fairness_tradeoff(G, 3, groups=groups, slacks=bad)


@pytest.mark.parametrize("groups", [None, "club"])
def test_the_tradeoff_shares_work_without_changing_any_answer(groups):
    G, slacks = nx.connected_caveman_graph(10, 12), [0.2, 0.5, 1]
    nx.set_node_attributes(G, {node: node // 60 for node in G}, "club")
    options = {"groups": groups, "representation": nx.cycle_graph(120)}
    alone = [
        sg.fair_partition(G, 2, slack=x, representation_slack=x, **options).score
        for x in slacks
    ]
    together = sg.fairness_tradeoff(G, 2, slacks=slacks, **options).cuts
    assert together == np.minimum.accumulate(alone).tolist()


@pytest.mark.parametrize("k", [2, 3])
def test_slacks_searched_together_are_close_to_each_alone(k):
    G, slacks = nx.karate_club_graph(), np.arange(1, 21) / 20
    together = sg.fairness_tradeoff(G, k, groups="club", slacks=slacks)
    alone = [sg.fair_partition(G, k, groups="club", slack=x).score for x in slacks]
    assert np.divide(together.cuts, alone).mean() < 1.015
    assert np.all(np.add(together.balances, slacks) >= 1 - 1e-12)


def test_a_rounded_partition_is_not_passed_off_as_a_strict_one():
    G = nx.les_miserables_graph()
    groups = np.arange(len(G)) % 3 == 0
    with pytest.warns(sg.FairnessWarning):
        tradeoff = sg.fairness_tradeoff(G, 4, groups=groups, slacks=[0, 0.1, 0.2])
    assert tradeoff.balances[1] >= 0.9 and tradeoff.balances[2] >= 0.8
    assert tradeoff.cuts == sorted(tradeoff.cuts, reverse=True)


def test_messy_groups_show_in_the_report():
    groups = {0: "f", 1: " f", 2: ""}
    text = str(
        sg.fairness_report(nx.path_graph(4), [0] * 4, groups=groups, missing="ignore")
    )
    assert "' f'" in text and "''" in text and "not counted: 1" in text


def test_small_shares_get_enough_digits():
    groups, labels = np.arange(5000) < 2, np.arange(5000) < 2500
    text = str(sg.fairness_report(nx.empty_graph(5000), labels, groups=groups))
    assert "with 0.00% against 0.04%" in text and "0.03% to 0.1%" in text


def test_a_line_break_in_a_group_stays_within_its_row():
    report = sg.fairness_report(nx.path_graph(2), [0, 0], groups={0: "a\nb", 1: "c"})
    assert "a\\nb" in str(report)


def test_the_shares_and_the_tradeoff_are_tables():
    G = nx.karate_club_graph()
    tradeoff = sg.fairness_tradeoff(G, 2, groups="club", slacks=[0.2], weight=None)
    [p], [row] = tradeoff.partitions, pd.DataFrame(tradeoff.table).to_dict("records")
    plain = sg.spectral_partition(G, 2, weight=None)
    assert row["relative_cut"] == pytest.approx(p.score / plain.score)
    assert row["cut_fraction"] == pytest.approx(nx.cut_size(G, p.communities[0]) / 78)
    assert row["smallest_cluster"] == min(p.sizes)
    shares = pd.DataFrame(sg.fairness_report(G, p, groups="club").shares)
    assert shares.groupby("cluster")["count"].sum().tolist() == p.sizes


def test_balances_need_no_table_of_clusters_by_groups():
    labels = np.arange(200_000)
    A = sparse.csr_array((len(labels),) * 2)
    assert (
        sg.group_balance(A, labels, labels)
        == sg.average_balance(A, labels, labels)
        == 0
    )


def test_the_limit_on_groups_is_quoted():
    A = sparse.csr_array((5000, 5000))
    with pytest.raises(
        sg.InvalidInput, match=r"k=4097 \* group_count=4096.*16,?777,?216"
    ):
        sg.fair_partition(A, 4097, groups=np.arange(5000) % 4096)
